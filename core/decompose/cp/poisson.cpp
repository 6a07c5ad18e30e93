#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/decompose/cp/fitting_on.hpp"

namespace fibra {
namespace {

/// Σ x log x, of the values that are not 0.
double entropySum(std::span<const double> values) {
  double sum = 0;
  for (const double x : values) sum += x > 0 && x != 1 ? x * std::log(x) : 0;
  return sum;
}

LikelihoodRange likelihoodRangeOf(const SparseTensor& tensor, double total) {
  std::vector<double> sums(tensor.order() + 1);
  parallelFor(sums.size(), [&](std::size_t n) {
    std::vector<double> margin(n < tensor.order() ? tensor.length(n) : 0);
    const std::span values = tensor.values();
    for (std::size_t e = 0;
         const Index index : margin.empty() ? std::span<const Index>() : tensor.indices(n))
      margin[index] += values[e++];
    sums[n] = entropySum(margin.empty() ? values : margin);
  });
  const double saturated = sums.back() - total;
  const double rankOne = std::accumulate(sums.begin(), sums.end() - 1, -total) -
                         static_cast<double>(tensor.order() - 1) * total * std::log(total);
  // Data of rank 1 would leave nothing to explain.
  return {std::min(rankOne, saturated - 1e-6 * total), saturated};
}

class Poisson final : public CpFittingOn<EntryWorkspace> {
 public:
  Poisson(const CpProblem& problem, const Job& job) : CpFittingOn(problem) {
    // The constants of CP-APR are meant for counts, which are therefore taken as they are.
    const double largest = problem.statistics.maximum;
    valueScale_ = largest >= 1 && largest < 0x1p40 ? 1 : unitScale(largest);
    workspace_ = problem.backend.prepareEntries(problem.tensor, EntryUse::Poisson,
                                                problem.setup(valueScale_), job);
    step_.tolerance = options().tolerance;
    // Changing modes often gains more, and a small lift does not set the model back.
    if (!options().isPlain())
      step_ = {
          .weights = {}, .innerIterations = 2, .tolerance = 0, .lift = 1e-4, .stuckBelow = 1e-6};
    step_.innerIterations = options().innerIterations.value_or(step_.innerIterations);
    range_ = likelihoodRangeOf(*problem.tensor, problem.statistics.sum);
    // In a very sparse tensor, a start is below the usual floor in every cell.
    double meanCell = total();
    for (const Mode& mode : problem.tensor->modes()) meanCell /= mode.length;
    const double least = options().precision == Precision::Float32 ? 1e-30 : 1e-200;
    step_.floor = std::clamp(1e-6 * meanCell, least, step_.floor);
  }

  void restart(const std::stop_token& stop) override {
    step_.stop = stop;
    innerIterations_ = 0;
    changed_ = false;
  }

  void setFactors(std::size_t start) override {
    const bool fromModel = startsFromModel(problem_.tensor->modes(), options(), start);
    step_.weights = fromModel
                        ? startingWeights(options())
                        : std::vector(options().rank, problem_.statistics.sum / options().rank);
    for (double& weight : step_.weights) weight *= valueScale_;
    for (std::size_t n = 0; n < order(); ++n) {
      const std::vector<double> sums = setStart(start, n, ColumnSize::Sum);
      for (std::size_t r = 0; fromModel && r < sums.size(); ++r) step_.weights[r] *= sums[r];
    }
  }

  void adopt(std::vector<double> weights) override {
    for (std::size_t n = 0; n < order(); ++n)
      std::ranges::transform(weights, normalizeFactor(n, ColumnSize::Sum), weights.begin(),
                             std::multiplies());
    step_.weights = std::move(weights);
  }

  bool updateFactor(std::size_t mode) override {
    PoissonUpdate update = workspace_->updatePoisson(mode, step_);
    step_.weights = std::move(update.weights);
    innerIterations_ += std::min(update.updates + 1, step_.innerIterations);
    changed_ |= update.updates > 0;
    return !step_.stop.stop_requested();
  }

  IterationResult endIteration() override {
    const std::vector<double>& weights = step_.weights;
    const EntrySums sums = workspace_->entrySums(weights, step_.floor);
    // With columns of unit sum, Σ m is the sum of the weights.
    const double logLikelihood = (sums.valueTimesLog - total() * std::log(valueScale_) -
                                  std::accumulate(weights.begin(), weights.end(), 0.0)) /
                                 valueScale_;
    if (!std::isfinite(logLikelihood))
      throw Error(
          "The likelihood is beyond the range of the numbers. Try FP64, or scale the data.");

    Matrix terms(weights.size(), weights.size());
    for (std::size_t r = 0; r < weights.size(); ++r) {
      for (std::size_t s = 0; s < weights.size(); ++s) terms(r, s) = weights[r] * weights[s];
    }
    for (std::size_t n = 0; n < order(); ++n) multiplyElements(terms, gram(n));
    const double modelSquare = std::accumulate(terms.values().begin(), terms.values().end(), 0.0);
    const double norm = problem_.statistics.norm * valueScale_;
    const bool changed = std::exchange(changed_, false);
    return {.unexplained = 1 - range_.devianceExplained(logLikelihood),
            .rounding = (roundingOf(options().precision) * problem_.statistics.sum / 4 +
                         4 * roundingOf(Precision::Float64) * std::abs(logLikelihood)) /
                        (range_.saturated - range_.rankOne),
            .fit = fitOfShare(1 + (modelSquare - 2 * sums.valueTimesModel) / (norm * norm)),
            .logLikelihood = logLikelihood,
            .likelihoodRange = range_,
            .settled = options().isPlain() ? std::optional(!changed) : std::nullopt,
            .innerIterations = innerIterations_};
  }

 private:
  std::vector<double> storedWeights() const override { return step_.weights; }
  double total() const { return problem_.statistics.sum * valueScale_; }

  PoissonStep step_;
  LikelihoodRange range_;
  std::uint64_t innerIterations_ = 0;
  bool changed_ = false;
};

}  // namespace

void checkPoisson(const Shape& shape, const Statistics& statistics, const CpOptions& options) {
  if (statistics.minimum < 0) {
    throw Error(
        formatted("Poisson CP is for counts, which cannot be negative, but the data has "
                  "values down to {}. Use non-negative CP if those are noise, or least squares.",
                  formatNumber(statistics.minimum)));
  }
  double cells = 1;
  for (const Index length : shape) cells *= length;
  if (options.precision == Precision::Float32 && cells > 1e28) {
    throw Error(
        formatted("Among {:.0e} cells, a Poisson model's values are too small for single "
                  "precision. Use double precision.",
                  cells));
  }
}

std::unique_ptr<CpFitting> preparePoisson(const CpProblem& problem, const Job& job) {
  return std::make_unique<Poisson>(problem, job);
}

}  // namespace fibra
