#pragma once

#include <memory>

#include "fibra/gpu/device_tensor.hpp"
#include "fibra/gpu/factors.hpp"
#include "fibra/gpu/plan.hpp"

namespace fibra::gpu {

/// The steps of ALS and HALS, on factors that stay on the device. T is `float` or `double`.
template <class T>
class Workspace final : public CpWorkspace {
 public:
  /// Allocates the rest of what the plan names. Call `load` next.
  Workspace(Plan plan, std::unique_ptr<DeviceTensor<T>> tensor, const Device& device, Trace* trace);
  void load(const SparseTensor& tensor, double valueScale, const Job& job);

  MemoryPlan plan() const override { return plan_.summary; }
  void setRank(std::size_t rank) override { factors_.setRank(rank); }
  void setFactor(std::size_t mode, const Matrix& factor) override {
    tensor_->factorChanged(mode);
    factors_.set(mode, factor);
  }
  Matrix factor(std::size_t mode) override { return factors_.get(mode); }
  Matrix gram(std::size_t mode) override { return factors_.gram(mode); }
  void scaleColumns(std::size_t mode, std::span<const double> scales) override {
    tensor_->factorChanged(mode);
    factors_.scaleColumns(mode, scales);
  }
  Matrix mttkrp(std::size_t mode) override;
  FactorUpdate updateFactor(std::size_t mode, const Matrix& transform) override;
  FactorUpdate updateNonNegative(std::size_t mode, const NonNegativeStep& step) override;

 private:
  void queueMttkrp(std::size_t mode);
  /// Padded with zeros to `side` × `side`.
  void uploadTransform(const Matrix& matrix, std::size_t side, bool transposed);
  FactorUpdate finishUpdate(std::size_t mode);

  Plan plan_;
  std::unique_ptr<DeviceTensor<T>> tensor_;
  Memory result_;
  Memory transform_;
  Memory hostTransform_;
  Factors<T> factors_;
};

}  // namespace fibra::gpu
