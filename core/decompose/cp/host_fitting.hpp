#pragma once

#include "fibra/decompose/cp/fitting_on.hpp"

namespace fibra {

/// Factors in main memory, for a method that hands them to a back end's kernels as it needs them.
class HostWorkspace {
 public:
  explicit HostWorkspace(std::size_t order) : factors(order) {}

  MemoryPlan plan() const { return memory; }
  void setRank(std::size_t /*rank*/) {}
  void setFactor(std::size_t mode, Matrix own) { factors[mode] = std::move(own); }
  Matrix factor(std::size_t mode) const { return factors[mode]; }
  Matrix gram(std::size_t mode) const;
  void scaleColumns(std::size_t mode, std::span<const double> scales);
  static DeviceFactors* deviceFactors() { return nullptr; }
  std::unique_ptr<Lookahead> lookahead();

  std::vector<Matrix> factors;
  MemoryPlan memory;
};

/// A fitting whose factors carry the weights, and lie in main memory.
class HostFitting : public CpFittingOn<HostWorkspace> {
 public:
  bool overRelax(double /*step*/) final { return false; }

 protected:
  explicit HostFitting(const CpProblem& problem);

  std::vector<Matrix>& factors() const { return workspace_->factors; }
  std::size_t rank() const { return factors()[0].columns(); }
  /// A start's factors, with the weights of its model, or else of `size` 1. Returns whether it has
  /// a model.
  bool setStartingFactors(std::size_t start, ColumnSize size);
  /// The rank-1 model that is `value` in every cell.
  void setConstant(double value);
  void absorb(std::vector<double> weights);
  /// Gives a component's free columns one norm. Returns the sum of their squares.
  double balance();
  /// ‖M‖², over all cells.
  double modelSquare() const;

  std::vector<double> storedWeights() const final { return std::vector(rank(), 1.0); }
  std::vector<double> columnSizes(std::size_t mode) const final;
};

std::vector<double> columnNorms(const Matrix& factor);

}  // namespace fibra
