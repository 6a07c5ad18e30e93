#pragma once

#include "fibra/compute/entry_workspace.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/cp/fitting.hpp"

namespace fibra {

/// A fitting whose factors are in a `CpWorkspace`, an `EntryWorkspace` or a `HostWorkspace`.
template <class Workspace>
class CpFittingOn : public CpFitting {
 public:
  MemoryPlan plan() const override { return workspace_->plan(); }
  void rankChanged() override;
  Matrix gram(std::size_t mode) override { return workspace_->gram(mode); }
  void begin(std::size_t start, const std::stop_token& stop) final;
  void resume(CpModel stored, const std::stop_token& stop) final;
  void beginNextFrom(CpModel stored) final { next_ = std::move(stored); }
  StoredModel setAside(bool lasting) override;
  bool update(std::size_t mode) final;
  bool overRelax(double step) override;
  bool extrapolate(double step) override;
  void retreat() override;

 protected:
  explicit CpFittingOn(const CpProblem& problem) : problem_(problem) {}

  const CpOptions& options() const { return problem_.options; }
  std::size_t order() const { return problem_.tensor->order(); }

  /// Forgets the last start, and heeds `stop` in the next.
  virtual void restart(const std::stop_token& stop) = 0;
  /// Calls `setStart` for each mode, and finds the weights.
  virtual void setFactors(std::size_t start) = 0;
  /// Takes the workspace's factors, which have changed, with these weights for its model.
  virtual void adopt(std::vector<double> weights) = 0;
  /// As `update`, without over-relaxation.
  virtual bool updateFactor(std::size_t mode) = 0;
  /// Says that the factor just updated has gone on by `step` times the model's change.
  virtual void relaxed(std::size_t /*mode*/, double /*step*/) {}
  virtual std::vector<double> storedWeights() const = 0;
  /// Of the stored columns. They follow any scaling that a method does between updates.
  virtual std::vector<double> columnSizes(std::size_t /*mode*/) const {
    return std::vector(options().rank, 1.0);
  }
  virtual Matrix takeFactor(std::size_t mode) { return workspace_->factor(mode); }

  /// Sets the start's factor, a random one where the workspace holds it. With `size`, its columns
  /// are brought to a size of 1, and the sizes that they had are returned.
  std::vector<double> setStart(std::size_t start, std::size_t mode, std::optional<ColumnSize> size);
  /// Brings a factor's columns to a size of 1, and returns the sizes that they had.
  std::vector<double> normalizeFactor(std::size_t mode, ColumnSize size);

  CpProblem problem_;
  double valueScale_ = 1;
  std::unique_ptr<Workspace> workspace_;

 private:
  /// How a stored model divides each component's size.
  struct Scaling {
    std::vector<double> weights;
    std::vector<std::vector<double>> sizes;  ///< For each mode.

    double total(std::size_t component) const;
  };

  Scaling scaling() const;
  /// Makes the look-ahead, if there is room.
  void copyFactors();

  std::optional<CpModel> next_;
  std::vector<Matrix> singularVectors_;  ///< While a start is made of them.
  std::unique_ptr<Lookahead> lookahead_;
  Scaling copied_;  ///< Of the look-ahead's copy.
  bool atCopy_ = false;
  double relaxation_ = 0;
};

}  // namespace fibra
