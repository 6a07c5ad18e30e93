#pragma once

#include "fibra/decompose/cp_start.hpp"
#include "fibra/decompose/iteration.hpp"

namespace fibra {

/// A CP method on its prepared tensor.
class CpFitting : public Fitting {
 public:
  /// Takes the rank of the options, which has changed.
  virtual void rankChanged() = 0;
  virtual Matrix gram(std::size_t mode) = 0;
  /// With the tensor's modes and scale, as `finishedModel` leaves it.
  virtual CpModel model() = 0;
  /// The same, which may use up the factors. Only `begin` or `rankChanged` may follow.
  virtual CpModel takeModel() { return model(); }
  /// Whether the last iteration met singular normal equations, if the method would know.
  virtual std::optional<bool> singular() const { return std::nullopt; }
};

/// What a fitting refers to, all of which must outlive it.
struct CpProblem {
  const Backend& backend;
  const TensorPtr& tensor;
  const Statistics& statistics;
  const CpOptions& options;

  CpSetup setup(double valueScale) const {
    return {options.rank, options.precision, valueScale, options.memoryLimit};
  }
};

/// ALS, and HALS for the modes that are non-negative.
std::unique_ptr<CpFitting> prepareLeastSquares(const CpProblem& problem, const Job& job);
/// CP-APR, by multiplicative updates.
std::unique_ptr<CpFitting> preparePoisson(const CpProblem& problem, const Job& job);
/// Least squares over the stored entries, row by row.
std::unique_ptr<CpFitting> prepareCompletion(const CpProblem& problem, const Job& job);

/// A fitting whose factors are in a `Workspace`.
template <class Workspace>
class CpFittingOn : public CpFitting {
 public:
  MemoryPlan plan() const override { return workspace_->plan(); }
  void rankChanged() override { workspace_->setRank(problem_.options.rank); }
  Matrix gram(std::size_t mode) override { return workspace_->gram(mode); }

 protected:
  explicit CpFittingOn(const CpProblem& problem) : problem_(problem) {}

  const CpOptions& options() const { return problem_.options; }
  std::size_t order() const { return problem_.tensor->order(); }
  Matrix startOf(std::size_t start, std::size_t mode) const {
    return startingFactor(problem_.tensor->modes(), options(), start, mode);
  }
  /// Of the stored factors with these weights.
  CpModel finished(std::vector<double> weights) {
    CpModel model{problem_.tensor->modes(), std::move(weights), {}};
    for (std::size_t n = 0; n < order(); ++n) model.factors.push_back(workspace_->factor(n));
    return finishedModel(std::move(model), options(), valueScale_);
  }

  CpProblem problem_;
  double valueScale_ = 1;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace fibra
