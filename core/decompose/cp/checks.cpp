#include "fibra/decompose/cp/checks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/decompose/cp/start.hpp"
#include "fibra/tensor/occupancy.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

constexpr double kLeastStability = 0.8;

bool hasNegative(std::span<const double> values) {
  return std::ranges::any_of(values, [](double value) { return value < 0; });
}

}  // namespace

void checkData(const char* method, const Shape& shape, const Statistics& statistics) {
  if (shape.size() < kMinCpOrder || shape.size() > kMaxCpOrder) {
    throw Error(formatted("{} needs data with {} to {} modes, and this has {}.", method,
                          kMinCpOrder, kMaxCpOrder, shape.size()));
  }
  if (statistics.largestMagnitude() == 0 && statistics.nonFinite == 0)
    throw Error("There is nothing to fit: every value is zero.");
  if (!std::isfinite(statistics.norm)) {
    throw Error(
        "The data's norm is not a finite number: a value is NaN or infinite, or the values "
        "are too near the largest number, 1.8e308.");
  }
}

void checkMethod(const Shape& shape, const Statistics& statistics, const CpOptions& options) {
  if (options.rank == 0 || options.maxIterations == 0 || options.starts == 0U ||
      options.innerIterations == 0U)
    throw Error("CP needs a rank, a number of iterations and a number of starts of at least 1.");
  if (const auto check = findMethod(options.method).check) check(shape, statistics, options);
  algorithmFor(options);

  std::size_t fixed = 0;
  std::size_t nonNegative = 0;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    fixed += isFixed(options, n) ? 1 : 0;
    nonNegative += penaltyFor(options, n).nonNegative ? 1 : 0;
  }
  if (nonNegative == shape.size() && statistics.maximum <= 0)
    throw Error(
        "No value is above zero, so a non-negative model can explain nothing. Use least squares.");
  if (fixed != options.fixedModes.size())
    throw Error("A fixed mode is not one of the data's, or is named twice.");
  if (fixed == shape.size())
    throw Error("Every mode is fixed, so there is nothing to fit. Leave one free.");
  if (!options.coupled.empty() && (fixed > 0 || options.splitHalfMode))
    throw Error(
        "Coupled data sets share their loadings, so no mode can be held fixed or split in halves.");

  if (const auto split = options.splitHalfMode) {
    if (fixed > 0) throw Error("Split-half compares free fits, so no mode can be fixed.");
    if (*split >= shape.size() || shape[*split] < 2)
      throw Error("Split-half needs a mode with at least 2 indices to divide.");
  }
}

void checkStart(const Modes& modes, const CpOptions& options) {
  if (!options.initial) {
    if (options.fixedModes.empty()) return;
    throw Error(
        "Modes can be held fixed only at a model's factors. Name a model to start from (--init).");
  }
  const CpModel& start = *options.initial;
  bool suits = start.order() == modes.size();
  for (std::size_t n = 0; suits && n < modes.size(); ++n) {
    const bool mayDiffer =
        isFixed(options, n) ? labelsDiffer(modes[n], start.modes[n]) : !options.fixedModes.empty();
    suits = mayDiffer || start.modes[n].length == modes[n].length;
  }
  if (!suits) {
    throw Error(formatted("The starting model is {}, but the data is {}.{}",
                          formatShape(shapeOf(start.modes)), formatShape(shapeOf(modes)),
                          options.fixedModes.empty()
                              ? ""
                              : " A fixed mode needs the same length, or labels in both."));
  }
  if (start.rank() != options.rank) {
    throw Error(formatted("The starting model has rank {}, but rank {} was asked for.",
                          start.rank(), options.rank));
  }
  const auto isSigned = [](const Matrix& factor) { return hasNegative(factor.values()); };
  const Method& method = findMethod(options.method);
  if (method.loss->lowerBound == 0 &&
      (hasNegative(start.weights) || std::ranges::any_of(start.factors, isSigned))) {
    throw Error(
        formatted("{} cannot start from a model with negative numbers. Start from a "
                  "non-negative or a Poisson model.",
                  method.title));
  }
}

std::vector<std::string> modelWarnings(const FitRun& run, bool singular, std::size_t order,
                                       const CpOptions& options) {
  if (run.fit <= 0 && singular && options.initial) {
    return {
        "The model is empty, because the starting model is zero wherever the data has an entry. "
        "Use another start."};
  }
  if (singular) {
    return {
        formatted("Rank {} is too high for this data{}: some components repeat others or are "
                  "empty. Try a lower rank.",
                  options.rank, options.ridge > 0 ? " and ridge" : "")};
  }
  if (run.degenerate()) {
    return {
        formatted("The model is degenerate: two components largely cancel each other "
                  "(congruence {:.2f}), so neither can be read alone. Try a lower rank or "
                  "another seed.",
                  run.congruence.value_or(0))};
  }
  if (auto unfinished = convergenceWarnings(run); !unfinished.empty()) return unfinished;
  if (run.search && run.stability && *run.stability < kLeastStability && order > 2) {
    return {
        formatted("Other starts fit as well with other components (stability {:.2f}), so these "
                  "cannot all be trusted. Try a lower rank.",
                  *run.stability)};
  }
  if (run.logLikelihood || options.absentUnknown || options.isStructured()) return {};
  return precisionWarnings(run, options.precision, options.tolerance);
}

std::vector<std::string> convergenceWarnings(const FitRun& run) {
  // Whoever asks for a few iterations does not expect more of them.
  if (!run.search || run.stop != StopReason::IterationLimit || run.iterations() <= 10) return {};
  return {formatted(
      "The fit had not converged after {} iterations. Allow more (--iters), or try a lower rank.",
      formatCount(run.iterations()))};
}

std::vector<std::string> precisionWarnings(const FitRun& run, Precision precision,
                                           double tolerance) {
  // The squared residual is known to a rounding of ‖X‖², and its root magnifies that near a fit
  // of 1.
  constexpr double kRounding = std::numeric_limits<float>::epsilon();
  const double noise = kRounding / std::max(1 - run.fit, std::sqrt(kRounding));
  if (precision == Precision::Float32 && run.stop == StopReason::Converged && noise > tolerance) {
    return {formatted(
        "In single precision a fit this high is known only to about {:.0e}, which is coarser than "
        "the tolerance, so the run may have stopped early. Use double precision to go on.",
        noise)};
  }
  return {};
}

void warnOfLabels(const Modes& data, const Modes& start, std::vector<std::string>& warnings) {
  for (std::size_t n = 0; n < data.size(); ++n) {
    if (!labelsDiffer(data[n], start[n])) continue;
    warnings.push_back(
        formatted("The starting model has none of the data's labels of {}. Its rows were "
                  "taken by position.",
                  data[n].title(n)));
  }
}

std::size_t warnOfEmptySlices(const SparseTensor& tensor, std::size_t mode,
                              std::vector<std::string>& warnings) {
  const std::vector<Index> used = usedIndices(tensor, mode);
  const Mode& along = tensor.modes()[mode];
  if (used.size() == along.length) return used.size();
  Index empty = 0;
  while (empty < used.size() && used[empty] == empty) ++empty;
  warnings.push_back(
      formatted("The fit has no entry in {} of {}, such as {}. The model is zero there.",
                formatCount(along.length - used.size(), "slice", "slices"), along.title(mode),
                along.label(empty)));
  return used.size();
}

void warnOfData(const SparseTensor& tensor, const Statistics& statistics, const CpOptions& options,
                std::vector<std::string>& warnings) {
  if (findMethod(options.method).loss == &kPoissonDeviance && !statistics.wholeNumbers) {
    warnings.emplace_back(
        "Some values are not whole numbers. Poisson CP fits them, but its "
        "log-likelihood is a probability's only for counts.");
  }
  if (!options.absentUnknown) return;
  std::uint64_t numbers = 0;
  for (std::size_t n = 0; n < tensor.order(); ++n) {
    if (isFixed(options, n)) continue;
    const bool filled =
        options.find(Constraint::Kind::Smooth, n) != nullptr || !options.coupled.empty();
    numbers += (filled ? usedIndices(tensor, n).size() : warnOfEmptySlices(tensor, n, warnings)) *
               options.rank;
  }
  if (options.ridge.value_or(0) == 0 && numbers > statistics.entries) {
    warnings.push_back(
        formatted("The model has {} numbers for {}, so it can match them and still "
                  "predict badly. Use a ridge or a lower rank.",
                  formatCount(numbers), formatCount(statistics.entries, "entry", "entries")));
  }
}

}  // namespace fibra
