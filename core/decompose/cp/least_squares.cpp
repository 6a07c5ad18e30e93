#include <algorithm>
#include <cmath>

#include "fibra/decompose/cp/als_state.hpp"
#include "fibra/decompose/cp/fitting_on.hpp"

namespace fibra {
namespace {

class LeastSquares final : public CpFittingOn<CpWorkspace> {
 public:
  LeastSquares(const CpProblem& problem, const Job& job) : CpFittingOn(problem), trace_(job.trace) {
    valueScale_ = unitScale(problem.statistics.largestMagnitude());
    workspace_ = problem.backend.prepareCp(problem.tensor, problem.setup(valueScale_), job);
  }

  void restart(const std::stop_token& stop) override {
    workspace_->heed(stop);
    state_ = std::make_unique<AlsState>(*workspace_, order(), options().precision,
                                        problem_.statistics.norm * valueScale_, trace_);
    singular_ = false;
  }

  void setFactors(std::size_t start) override {
    // HALS moves on from the start's weights, of which only the ratios matter.
    const bool fromModel = startsFromModel(problem_.tensor->modes(), options(), start);
    std::vector<double> weights =
        fromModel ? startingWeights(options()) : std::vector(options().rank, 1.0);
    for (std::size_t n = 0; n < order(); ++n) {
      const std::vector<double> norms =
          setStart(start, n, options().initial ? std::optional(ColumnSize::Norm) : std::nullopt);
      for (std::size_t r = 0; fromModel && r < norms.size(); ++r)
        weights[r] = std::abs(weights[r]) * norms[r];
      const double scale = options().initial ? unitScale(std::ranges::max(weights)) : 1;
      for (double& weight : weights) weight *= scale;
    }
    state_->adopt(std::vector(options().rank, 0.0));
    if (findMethod(options().method).nonNegative) state_->weigh(0, weights);
  }

  void adopt(std::vector<double> weights) override { state_->adopt(std::move(weights)); }

  bool updateFactor(std::size_t mode) override {
    if (penaltyFor(options(), mode).nonNegative) {
      state_->updateNonNegative(mode, options().innerIterations.value_or(sweepsFor(mode)));
    } else {
      singular_ |= state_->update(mode);
    }
    return true;
  }

  void relaxed(std::size_t mode, double step) override { state_->relax(mode, step); }

  IterationResult endIteration() override {
    wasSingular_ = std::exchange(singular_, false);
    return IterationResult::ofFit(state_->fit(), options().precision);
  }

  std::optional<bool> singular() const override {
    return findMethod(options().method).hasFreeSigns() ? std::optional(wasSingular_) : std::nullopt;
  }

 private:
  std::vector<double> storedWeights() const override { return state_->storedWeights(); }
  std::vector<double> columnSizes(std::size_t mode) const override { return state_->norms(mode); }
  Matrix takeFactor(std::size_t mode) override { return workspace_->takeFactor(mode); }

  /// As many as cost about a quarter of the mode's MTTKRP (after Gillis and Glineur).
  std::size_t sweepsFor(std::size_t mode) const {
    const std::size_t sweepCost = problem_.tensor->length(mode) * options().rank;
    return std::clamp<std::size_t>(problem_.tensor->entryCount() / (2 * sweepCost), 2, 10);
  }

  Trace* trace_;
  std::unique_ptr<AlsState> state_;
  bool singular_ = false;
  bool wasSingular_ = false;
};

}  // namespace

std::unique_ptr<CpFitting> prepareLeastSquares(const CpProblem& problem, const Job& job) {
  return std::make_unique<LeastSquares>(problem, job);
}

}  // namespace fibra
