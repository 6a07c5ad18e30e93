#pragma once

#include <memory>

#include "fibra/gpu/cp/device_tensor.hpp"
#include "fibra/gpu/cp/plan.hpp"
#include "fibra/gpu/factors.hpp"

namespace fibra::gpu {

/// The steps of ALS and HALS, on factors that stay on the device. T is `float` or `double`.
template <class T>
class Workspace final : public CpWorkspace {
 public:
  /// Allocates the rest of what the plan names. Call `load` next.
  Workspace(Plan plan, std::unique_ptr<DeviceTensor<T>> tensor, const Device& device, Trace* trace,
            Mirrors* mirrors = nullptr);
  void load(const SparseTensor& tensor, double valueScale, const Job& job);

  MemoryPlan plan() const override { return plan_.summary; }
  void setRank(std::size_t rank) override { factors_.setRank(rank); }
  void setFactor(std::size_t mode, Matrix factor) override { factors_.set(mode, factor.view()); }
  Matrix factor(std::size_t mode) override { return factors_.take(mode, nullptr); }
  Matrix gram(std::size_t mode) override { return factors_.gram(mode); }
  void scaleColumns(std::size_t mode, std::span<const double> scales) override {
    factorChanged(mode);
    factors_.scaleColumns(mode, scales);
  }
  Matrix mttkrp(std::size_t mode) override;
  void beginMttkrp(std::size_t mode) override;
  FactorUpdate updateFactor(std::size_t mode, const Matrix& transform) override;
  FactorUpdate updateNonNegative(std::size_t mode, const NonNegativeStep& step) override;
  DeviceFactors* deviceFactors() override { return &factors_; }
  std::unique_ptr<Lookahead> lookahead() override {
    return factors_.lookahead([this](std::size_t mode) { factorChanged(mode); });
  }
  void heed(const std::stop_token& stop) override { stop_ = stop; }

  /// As `Backend::mttkrp`.
  void multiply(std::size_t mode, std::span<const DenseView> factors, std::span<double> result,
                const Job& job);

 private:
  void factorChanged(std::size_t mode);
  /// Unless it has been begun. Throws `Stopped`, and the device is then idle.
  void queueMttkrp(std::size_t mode);
  void fetchMttkrp(std::size_t mode, std::span<double> result);
  /// Padded with zeros to `side` × `side`.
  void uploadTransform(const Matrix& matrix, std::size_t side, bool transposed);
  FactorUpdate finishUpdate(std::size_t mode);

  Plan plan_;
  std::unique_ptr<DeviceTensor<T>> tensor_;
  Memory result_;
  Memory transform_;
  Memory hostTransform_;
  Factors<T> factors_;
  std::stop_token stop_;
  std::optional<std::size_t> begun_;  ///< The mode whose MTTKRP is queued, and not yet used.
};

}  // namespace fibra::gpu
