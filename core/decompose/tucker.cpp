#include "fibra/decompose/tucker.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/compute/tucker_workspace.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/cp/checks.hpp"
#include "fibra/decompose/effort.hpp"
#include "fibra/decompose/empty_slices.hpp"
#include "fibra/decompose/pseudo_inverse.hpp"
#include "fibra/decompose/singular_start.hpp"
#include "fibra/decompose/start_rows.hpp"
#include "fibra/decompose/tucker/fitting.hpp"

namespace fibra {
namespace {

/// Turns it so that the core's slices are orthogonal and fall, with columns that lean positive.
void turnToPrincipalAxes(TuckerModel& model) {
  const Shape ranks = model.ranks();
  for (std::size_t n = 0; n < model.order(); ++n) {
    const Matrix cross = unfolded(model.core, ranks, n);
    Matrix rotation = solveEigensystem(crossProduct(cross, cross)).vectors;
    Matrix& factor = model.factors[n] = product(model.factors[n], rotation);
    std::vector<double> signs(factor.columns());
    for (std::size_t i = 0; i < factor.rows(); ++i) {
      for (std::size_t r = 0; r < signs.size(); ++r)
        signs[r] += factor(i, r) * std::abs(factor(i, r));
    }
    for (double& sign : signs) sign = sign < 0 ? -1 : 1;
    scaleColumns(factor, signs);
    scaleColumns(rotation, signs);
    foldInto(model.core, ranks, n, product(cross, rotation));
  }
}

void checkRanks(const Modes& modes, const Statistics& statistics, const TuckerOptions& options) {
  checkData("Tucker", shapeOf(modes), statistics);
  const Shape& ranks = options.ranks;
  if (ranks.size() != modes.size()) {
    throw Error(formatted("Tucker needs a rank for each of the {} modes, but {} given.",
                          modes.size(), formatCount(ranks.size(), "was", "were")));
  }
  const std::uint64_t cells = cellsOf(ranks);
  if (cells == 0 || options.maxIterations == 0 || options.starts == 0U)
    throw Error("Tucker needs ranks, a number of iterations and a number of starts of at least 1.");
  for (std::size_t n = 0; n < ranks.size(); ++n) {
    if (ranks[n] <= modes[n].length) continue;
    throw Error(formatted("Rank {} is too high for {}: the mode has only {}.", ranks[n],
                          modes[n].title(n), formatCount(modes[n].length, "row", "rows")));
  }
  if (cells > kMaxCoreCells) {
    throw Error(
        formatted("A core of {} has more than the {} cells that are allowed. Lower the ranks.",
                  formatShape(ranks), formatCount(kMaxCoreCells)));
  }
  for (std::size_t n = 0; n < ranks.size(); ++n) {
    if (ranks[n] <= cells / ranks[n]) continue;
    throw Error(formatted(
        "Rank {} is too high for {}: it cannot exceed the product of the other ranks, {}.",
        ranks[n], modes[n].title(n), cells / ranks[n]));
  }
  const TuckerPtr& start = options.initial;
  if (start && (shapeOf(start->modes) != shapeOf(modes) || start->ranks() != ranks)) {
    throw Error(
        formatted("The starting model is {} with a core of {}, but {} with a core of {} is needed.",
                  formatShape(shapeOf(start->modes)), formatShape(start->ranks()),
                  formatShape(shapeOf(modes)), formatShape(ranks)));
  }
}

std::vector<std::string> warningsFor(const TuckerModel& model) {
  for (std::size_t n = 0; n < model.order(); ++n) {
    const std::vector<double> norms = model.sliceNorms(n);
    const auto used =
        std::ranges::count_if(norms, [&](double norm) { return norm > 1e-6 * norms[0]; });
    if (std::cmp_equal(used, norms.size())) continue;
    return {formatted("Rank {} is too high for {}: the model uses only {}. Try lower ranks.",
                      norms.size(), model.modes[n].title(n),
                      formatCount(used, "component", "components"))};
  }
  return {};
}

void warnOfGaps(const SparseTensor& tensor, const Shape& ranks,
                std::vector<std::string>& warnings) {
  Shape used;
  for (std::size_t n = 0; n < ranks.size(); ++n)
    used.push_back(warnOfEmptySlices(tensor, n, warnings));
  const auto numbers = static_cast<std::uint64_t>(freeNumbers(used, ranks));
  if (numbers <= tensor.entryCount()) return;
  warnings.push_back(formatted(
      "The model has {} numbers for {}, so it can match them and still predict badly. Use lower "
      "ranks.",
      formatCount(numbers), formatCount(tensor.entryCount(), "entry", "entries")));
}

}  // namespace

std::vector<Matrix> singularFactors(const SparseTensor& tensor, const TuckerOptions& options,
                                    std::size_t start, const std::stop_token& stop) {
  if (start > 0 || options.isPlain() || options.initial ||
      !hasRoomForCopies({FitKernel::Ttmc, tensor.shape(), tensor.entryCount(), options.ranks}))
    return {};
  const StopScope stoppable(stop);
  std::vector<Matrix> factors =
      FibreSample(tensor, statisticsOf(tensor.values())).leadingVectors(options.ranks);
  for (std::size_t n = 0; n < factors.size(); ++n)
    factors[n] = startFromVectors(factors[n], options.ranks[n], false,
                                  density(tensor.shape(), tensor.entryCount()),
                                  Random(options.seed).bitsAt(n));
  return factors;
}

double freeNumbers(const Shape& shape, const Shape& ranks) {
  auto numbers = static_cast<double>(cellsOf(ranks));
  for (std::size_t n = 0; n < ranks.size(); ++n)
    numbers += 1.0 * (shape[n] - std::min(shape[n], ranks[n])) * ranks[n];
  return numbers;
}

MemoryPlan planTucker(const Backend& backend, const Shape& shape, const Statistics& statistics,
                      const TuckerOptions& options) {
  checkRanks(unlabelledModes(shape), statistics, options);
  const Shape fitted = plannedShape(shape, statistics.entries, options.ranks);
  if (options.absentUnknown)
    return planTuckerCompletion(backend, fitted, statistics.entries, options);
  return backend.planTucker(fitted, statistics.entries,
                            {options.ranks, options.precision, 1, options.memoryLimit});
}

TuckerResult fitTucker(const Backend& backend, const TensorPtr& tensor, TuckerOptions options,
                       const Job& job) {
  const Stopwatch watch;
  options.absentUnknown |= tensor->hasUnknownCells();
  options.initial = startAlong(options.initial, tensor->modes());
  const Statistics statistics = statisticsOf(tensor->values());
  checkRanks(tensor->modes(), statistics, options);
  job.report({.activity = "Preparing"});
  const OccupiedSlices occupied(tensor, options.initial ? Shape() : options.ranks, job);
  const auto fitting = (options.absentUnknown ? prepareTuckerCompletion : prepareHooi)(
      backend, occupied.tensor(), statistics, options, job);
  const double prepareSeconds = watch.seconds();

  Schedule schedule{std::vector<std::size_t>(tensor->order()),
                    options.maxIterations,
                    options.tolerance,
                    options.initial ? options.starts.value_or(1) : options.starts,
                    options.isPlain(),
                    0,
                    options.onIteration};
  std::iota(schedule.modes.begin(), schedule.modes.end(), 0);
  const FitSizes sizes{FitKernel::Ttmc, occupied.tensor()->shape(), statistics.entries,
                       options.ranks};
  // A pass over known cells costs more than HOOI's.
  if (!schedule.plain && !schedule.starts && hasRoomForCopies(sizes))
    schedule.budget = searchBudget(sizes, options.maxIterations) / (options.absentUnknown ? 16 : 1);
  TuckerResult result;
  result.run = Search(*fitting, schedule, job)
                   .runStarts({options.tolerance, options.maxIterations}, 1,
                              [&](const FitRun& /*run*/, bool best, bool last) {
                                if (best) fitting->setAside(!last);
                              });
  result.model = fitting->takeModel();
  turnToPrincipalAxes(result.model);
  for (double& value : result.model.core) value /= fitting->valueScale();
  occupied.restore(result.model.factors);
  result.model.modes = tensor->modes();
  result.run.absentUnknown = options.absentUnknown;
  result.run.computeSeconds = watch.seconds() - prepareSeconds;
  result.run.prepareSeconds = prepareSeconds;
  recordDevice(result.run, backend, fitting->plan(), job);
  result.warnings = warningsFor(result.model);
  if (options.absentUnknown) {
    warnOfGaps(*tensor, options.ranks, result.warnings);
  } else if (result.warnings.empty()) {
    result.warnings = precisionWarnings(result.run, options.precision, options.tolerance);
  }
  std::ranges::move(convergenceWarnings(result.run), std::back_inserter(result.warnings));
  if (options.initial) warnOfLabels(tensor->modes(), options.initial->modes, result.warnings);
  return result;
}

}  // namespace fibra
