#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/decompose/cp/fitting_on.hpp"

namespace fibra {
namespace {

constexpr std::size_t kRampIterations = 10;
/// A search spends no iterations on growing a ridge up to this.
constexpr double kGentleRidge = 0.05;

/// The factors carry the weights, because the ridge is on their squares.
class Completion final : public CpFittingOn<EntryWorkspace> {
 public:
  Completion(const CpProblem& problem, const Job& job) : CpFittingOn(problem) {
    valueScale_ = std::sqrt(entries()) / problem.statistics.norm;
    workspace_ = problem.backend.prepareEntries(problem.tensor, EntryUse::RowSolves,
                                                problem.setup(valueScale_), job);
  }

  void restart(const std::stop_token& stop) override {
    stop_ = stop;
    iteration_ = rampIterations_ = 0;
  }

  void setFactors(std::size_t start) override {
    const std::size_t rank = options().rank;
    const bool fromModel = startsFromModel(problem_.tensor->modes(), options(), start);
    // A random start has about the data's root mean square, which is 1.
    double randomWeight = 1.0 / static_cast<double>(rank);
    for (const Mode& mode : problem_.tensor->modes()) randomWeight *= std::sqrt(mode.length);
    std::vector<double> weights =
        fromModel ? startingWeights(options()) : std::vector(rank, randomWeight);
    for (std::size_t n = 0; n < order(); ++n) {
      const std::vector<double> norms = setStart(start, n, ColumnSize::Norm);
      for (std::size_t r = 0; fromModel && r < rank; ++r) weights[r] *= norms[r];
    }
    for (double& weight : weights)
      weight = std::pow(std::abs(weight) * (fromModel ? valueScale_ : 1), 1.0 / order());
    for (std::size_t n = 0; n < order(); ++n) workspace_->scaleColumns(n, weights);
    if (!fromModel && options().ridge > (options().isPlain() ? 0 : kGentleRidge))
      rampIterations_ = std::min(kRampIterations, options().maxIterations / 2);
  }

  void adopt(std::vector<double> weights) override {
    if (weights == storedWeights()) return;
    for (double& weight : weights) weight = std::pow(weight, 1.0 / order());
    for (std::size_t n = 0; n < order(); ++n) workspace_->scaleColumns(n, weights);
  }

  bool updateFactor(std::size_t mode) override {
    const Penalty penalty = penaltyFor(options(), mode);
    RowSolve solve{.ridge = penalty.ridge, .stop = stop_};
    if (penalty.nonNegative) solve.nonNegativeSweeps = options().innerIterations.value_or(10);
    // The ridge grows a hundredfold to its value. In full, it could pull a random start to zero.
    if (iteration_ < rampIterations_)
      solve.ridge *= std::pow(
          0.01, 1 - static_cast<double>(iteration_) / static_cast<double>(rampIterations_));
    workspace_->solveRows(mode, solve);
    return !stop_.stop_requested();
  }

  IterationResult endIteration() override {
    const double squares = balance();
    const EntrySums sums = workspace_->entrySums(storedWeights(), 0);
    if (!std::isfinite(sums.squaredResidual))
      throw Error("The factors grew past the range of the numbers. Try a ridge, or a lower rank.");
    const bool ramping = iteration_++ < rampIterations_;
    const double error = std::sqrt(sums.squaredResidual / entries());
    IterationResult result = IterationResult::ofFit(1 - error, options().precision, ramping);
    result.unexplained += options().ridge.value_or(0) * squares / entries();
    result.rounding = roundingOf(options().precision) * error / 4 + roundingOf(Precision::Float64);
    return result;
  }

 private:
  std::vector<double> storedWeights() const override { return std::vector(options().rank, 1.0); }
  std::vector<double> columnSizes(std::size_t mode) const override {
    const Matrix squares = workspace_->gram(mode);
    std::vector<double> norms(squares.rows());
    for (std::size_t r = 0; r < norms.size(); ++r) norms[r] = std::sqrt(squares(r, r));
    return norms;
  }
  double entries() const { return static_cast<double>(problem_.statistics.entries); }

  /// Gives a component's free columns one norm, which keeps the model and lowers the ridge's term.
  /// Returns the sum of their squares.
  double balance() {
    const std::size_t rank = options().rank;
    const std::size_t free = order() - options().fixedModes.size();
    Matrix norms(order(), rank);
    std::vector<double> means(rank, 1);
    for (std::size_t n = 0; n < order(); ++n) {
      if (isFixed(options(), n)) continue;
      std::ranges::copy(columnSizes(n), norms.row(n).begin());
      for (std::size_t r = 0; r < rank; ++r) means[r] *= std::pow(norms(n, r), 1.0 / free);
    }
    for (std::size_t n = 0; n < order(); ++n) {
      if (isFixed(options(), n)) continue;
      for (std::size_t r = 0; r < rank; ++r)
        norms(n, r) = means[r] > 0 ? means[r] / norms(n, r) : 1;
      workspace_->scaleColumns(n, norms.row(n));
    }
    return static_cast<double>(free) *
           std::inner_product(means.begin(), means.end(), means.begin(), 0.0);
  }

  std::stop_token stop_;
  std::size_t iteration_ = 0;
  std::size_t rampIterations_ = 0;
};

}  // namespace

std::unique_ptr<CpFitting> prepareCompletion(const CpProblem& problem, const Job& job) {
  return std::make_unique<Completion>(problem, job);
}

}  // namespace fibra
