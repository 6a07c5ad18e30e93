#include <cmath>

#include "fibra/compute/synthetic.hpp"
#include "fibra/decompose/cp/constraints.hpp"
#include "fibra/decompose/cp/coupling.hpp"
#include "fibra/decompose/cp/host_fitting.hpp"
#include "fibra/decompose/cp/huber_errors.hpp"

namespace fibra {
namespace {

/// A start runs so many iterations without its constraints, which would wipe out a random
/// component.
constexpr std::size_t kFreeIterations = 10;
/// The first is also what their strengths are chosen from.
constexpr std::size_t kFirstFreeIterations = 25;

/// With Q the loss and the smooth penalties, and L the sparse one, it lowers Q / 2σ + a n σ + L
/// over the factors and the noise σ. For least squares a is ½, so that without L it lowers Q.
class Structured final : public HostFitting {
 public:
  Structured(const CpProblem& problem, const Job& job)
      : HostFitting(problem),
        constraints_(options(), problem.tensor->shape(),
                     options().absentUnknown
                         ? density(problem.tensor->shape(), problem.statistics.entries)
                         : 1) {
    valueScale_ = std::sqrt(entries()) / problem.statistics.norm;
    squares_ = entries();
    if (findMethod(options().method).loss == &kHuberLoss) {
      huber_ = std::make_unique<HuberErrors>(problem, valueScale_, job);
      workspace_->memory = huber_->plan();
      fitRankOne(job);
      return;
    }
    errors_ = std::make_unique<SquaredErrors>(
        problem.backend, problem.tensor, options().absentUnknown, problem.setup(valueScale_), job);
    workspace_->memory = errors_->plan();
    for (const CoupledData& data : options().coupled)
      squares_ += couplings_.emplace_back(data, problem, job).squares();
  }

  void rankChanged() override {
    HostFitting::rankChanged();
    constraints_.forget();
  }

  void restart(const std::stop_token& /*stop*/) override {
    freeLeft_ = 0;
    fresh_ = true;
  }

  void setFactors(std::size_t start) override {
    const bool fromModel = setStartingFactors(start, ColumnSize::Norm);
    // Huber's first weights are then those of a model of zero, which does not know the wild cells.
    if (!fromModel)
      absorb(std::vector(rank(),
                         std::sqrt(cells() / static_cast<double>(rank())) * (huber_ ? 1e-3 : 0.3)));
    if (!options().constraints.empty() && (!fromModel || !constraints_.areSettled()))
      freeLeft_ = std::min(constraints_.areSettled() ? kFreeIterations : kFirstFreeIterations,
                           options().maxIterations / 2);
    adopt(storedWeights());
  }

  void adopt(std::vector<double> weights) override {
    absorb(std::move(weights));
    const bool afresh = std::exchange(fresh_, false);
    if (afresh && freeLeft_ == 0) constraints_.settle(factors());
    for (Coupling& coupling : couplings_) coupling.follow(factors(), afresh);
    if (!afresh) return;
    misfit_ = huber_ ? 0 : entries() + equationsOf(0).misfit(factors()[0]);
    measure();
  }

  bool updateFactor(std::size_t mode) override {
    const RowEquations own = equationsOf(mode);
    RowEquations joint = couplings_.empty() ? RowEquations() : own;
    for (Coupling& coupling : couplings_) coupling.addTo(joint, factors(), mode);
    constraints_.update(factors(), mode, couplings_.empty() ? own : joint,
                        freeLeft_ == 0 ? std::optional(noise_) : std::nullopt);
    if (!huber_) misfit_ = entries() + own.misfit(factors()[mode]);
    return true;
  }

  IterationResult endIteration() override {
    const bool free = freeLeft_ > 0;
    if (free && --freeLeft_ == 0) constraints_.settle(factors());
    const double ridge = options().ridge.value_or(0) * balance();
    for (Coupling& coupling : couplings_) coupling.follow(factors(), false);
    const double objective = measure(ridge);
    if (!std::isfinite(objective))
      throw Error("The factors grew past the range of the numbers. Try a ridge, or a lower rank.");
    IterationResult result =
        IterationResult::ofFit(fitOfShare(jointMisfit() / squares_), options().precision, free);
    // A model without its constraints must not pass for better than any with them.
    result.unexplained = objective / (huber_ ? rankOne_ : squares_) + (free ? 1 : 0);
    result.rounding += 8 * roundingOf(Precision::Float64);
    if (huber_) {
      result.logLikelihood = -objective / 2;
      result.likelihoodRange = {-rankOne_ / 2, 0};
    }
    return result;
  }

  bool extrapolate(double step) override {
    return freeLeft_ == 0 && HostFitting::extrapolate(step);
  }

  void conclude(CpResult& result) override {
    FitRun& run = result.run;
    run.constraints = constraints_.applied(result.model.modes);
    if (!huber_ && couplings_.empty()) return;
    factors() = result.model.factors;
    std::vector<double> weights = result.model.weights;
    for (double& weight : weights) weight *= valueScale_;
    workspace_->scaleColumns(0, weights);
    if (huber_) {
      run.dispersion = measure() / entries();
      run.lossShape = HuberErrors::kThreshold * noise_ / valueScale_;
      run.constantLikelihood = -constant_ / 2;
      return;
    }
    run.shares = {{"", 1, -equationsOf(0).misfit(factors()[0]) / entries()}};
    for (std::size_t k = 0; k < couplings_.size(); ++k) {
      result.coupled.push_back(couplings_[k].modelBeside(result.model));
      run.shares.push_back({options().coupled[k].name, options().coupled[k].weight,
                            1 - couplings_[k].misfit() / couplings_[k].squares()});
    }
  }

 private:
  double entries() const { return static_cast<double>(problem_.statistics.entries); }
  double cells() const {
    return entries() / density(problem_.tensor->shape(), problem_.statistics.entries);
  }

  RowEquations equationsOf(std::size_t mode) const {
    if (huber_) return huber_->of(mode, factors(), noise_);
    std::vector<const Matrix*> all(order());
    for (std::size_t n = 0; n < all.size(); ++n) all[n] = &factors()[n];
    return errors_->of(mode, all);
  }

  double jointMisfit() const {
    double sum = std::max(misfit_, 0.0);
    for (const Coupling& coupling : couplings_) sum += coupling.misfit();
    return sum;
  }

  /// Finds the noise, and returns the objective squared over n, which is on the scale of a squared
  /// error.
  double measure(double ridge = 0) {
    const auto [smoothing, sparsity] = freeLeft_ == 0 && constraints_.areSettled()
                                           ? constraints_.penalties(factors())
                                           : Constraints::Sums();
    const double count = huber_ || options().absentUnknown ? entries() : cells();
    if (!huber_) {
      noise_ = std::sqrt((jointMisfit() + smoothing + ridge) / count);
      return count * std::pow(noise_ + sparsity / count, 2);
    }
    const auto [noise, loss, squares] =
        huber_->measure(factors(), modelSquare(), smoothing, noise_);
    noise_ = noise;
    misfit_ = squares;
    return count * std::pow(((loss + smoothing) / (2 * noise) + sparsity) / count +
                                HuberErrors::kNoiseTerm * noise,
                            2);
  }

  void fitRankOne(const Job& job) {
    constexpr int kIterations = 8;
    setConstant(problem_.statistics.sum * valueScale_ /
                (options().absentUnknown ? entries() : cells()));
    constant_ = measure();
    for (std::size_t n = 0; n < order(); ++n)
      factors()[n] = randomMatrix(factors()[n].rows(), 1, n + 1, 0.5);
    for (int k = 0; k < kIterations; ++k) {
      job.throwIfStopped();
      for (std::size_t n = 0; n < order(); ++n) equationsOf(n).solve(factors()[n], std::array{0.0});
      rankOne_ = std::max(std::min(measure(), constant_), 1e-9 * entries());
    }
  }

  Constraints constraints_;
  std::unique_ptr<SquaredErrors> errors_;
  std::unique_ptr<HuberErrors> huber_;  ///< In its place.
  std::vector<Coupling> couplings_;
  double squares_ = 0;  ///< Of all the data sets.
  double misfit_ = 0;   ///< The squared error of the first.
  double noise_ = 1;
  double constant_ = 0;  ///< Huber's objective for the mean…
  double rankOne_ = 1;   ///< …and for the rank-1 model.
  std::size_t freeLeft_ = 0;
  bool fresh_ = true;
};

}  // namespace

std::unique_ptr<CpFitting> prepareStructured(const CpProblem& problem, const Job& job) {
  return std::make_unique<Structured>(problem, job);
}

}  // namespace fibra
