#pragma once

#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/cp/start.hpp"
#include "fibra/decompose/iteration.hpp"

namespace fibra {

/// A CP method on its prepared tensor.
class CpFitting : public Fitting {
 public:
  /// Takes the rank of the options, which has changed.
  virtual void rankChanged() = 0;
  virtual Matrix gram(std::size_t mode) = 0;
  /// Ends a start: only `begin` or `rankChanged` may follow. Unless it is `lasting`, those spoil
  /// it.
  virtual StoredModel setAside(bool lasting) = 0;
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
void checkPoisson(const Shape& shape, const Statistics& statistics, const CpOptions& options);
/// Least squares over the stored entries, row by row.
std::unique_ptr<CpFitting> prepareCompletion(const CpProblem& problem, const Job& job);

/// A fitting whose factors are in a `Workspace`.
template <class Workspace>
class CpFittingOn : public CpFitting {
 public:
  MemoryPlan plan() const override { return workspace_->plan(); }
  void rankChanged() override { workspace_->setRank(problem_.options.rank); }
  Matrix gram(std::size_t mode) override { return workspace_->gram(mode); }

  StoredModel setAside(bool lasting) override {
    return {storedWeights(),
            fibra::setAside(workspace_->deviceFactors(), lasting, order(),
                            [&](std::size_t mode) { return takeFactor(mode); }),
            valueScale_};
  }

 protected:
  explicit CpFittingOn(const CpProblem& problem) : problem_(problem) {}

  const CpOptions& options() const { return problem_.options; }
  std::size_t order() const { return problem_.tensor->order(); }
  virtual std::vector<double> storedWeights() const = 0;
  virtual Matrix takeFactor(std::size_t mode) { return workspace_->factor(mode); }

  /// Sets the start's factor, a random one where the workspace holds it. With `size`, its columns
  /// are brought to a size of 1, and the sizes that they had are returned.
  std::vector<double> setStart(std::size_t start, std::size_t mode,
                               std::optional<ColumnSize> size) {
    const Modes& modes = problem_.tensor->modes();
    DeviceFactors* const device = workspace_->deviceFactors();
    const auto seed = seedOfFactor(modes, options(), start, mode);
    if (device == nullptr || !seed) {
      Matrix factor = startingFactor(modes, options(), start, mode);
      std::vector<double> sizes = size ? normalizeColumns(factor, *size) : std::vector<double>();
      workspace_->setFactor(mode, std::move(factor));
      return sizes;
    }
    device->draw(mode, {Random(*seed), 0, options().rank});
    if (!size) return {};
    const UnitColumns unit(device->measure(mode), *size);
    workspace_->scaleColumns(mode, unit.multipliers);
    return unit.sizes;
  }

  CpProblem problem_;
  double valueScale_ = 1;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace fibra
