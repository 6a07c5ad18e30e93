#include "fibra/reference/reference_backend.hpp"

#include "fibra/base/system.hpp"
#include "fibra/reference/reference_multiplier.hpp"

namespace fibra {
namespace {

class ReferenceWorkspace final : public CpWorkspace {
 public:
  ReferenceWorkspace(TensorPtr tensor, const CpSetup& setup, MemoryPlan plan)
      : tensor_(std::move(tensor)),
        setup_(setup),
        plan_(std::move(plan)),
        factors_(tensor_->order()) {}

  MemoryPlan plan() const override { return plan_; }
  void setFactor(std::size_t mode, const Matrix& factor) override { factors_[mode] = factor; }
  Matrix factor(std::size_t mode) override { return factors_[mode]; }

  Matrix gram(std::size_t mode) override {
    const Matrix& u = factors_[mode];
    Matrix result(setup_.rank, setup_.rank);
    for (std::size_t i = 0; i < u.rows(); ++i) {
      for (std::size_t r = 0; r < setup_.rank; ++r) {
        for (std::size_t s = 0; s < setup_.rank; ++s) result(r, s) += u(i, r) * u(i, s);
      }
    }
    return result;
  }

  void scaleColumns(std::size_t mode, std::span<const double> scales) override {
    for (std::size_t i = 0; i < factors_[mode].rows(); ++i) {
      for (std::size_t r = 0; r < setup_.rank; ++r) factors_[mode](i, r) *= scales[r];
    }
  }

  Matrix mttkrp(std::size_t mode) override {
    Matrix result(tensor_->length(mode), setup_.rank);
    for (std::size_t e = 0; e < tensor_->entryCount(); ++e) {
      for (std::size_t r = 0; r < setup_.rank; ++r) {
        double product = tensor_->values()[e] * setup_.valueScale;
        for (std::size_t n = 0; n < tensor_->order(); ++n) {
          if (n != mode) product *= factors_[n](tensor_->indices(n)[e], r);
        }
        result(tensor_->indices(mode)[e], r) += product;
      }
    }
    return result;
  }

  FactorUpdate updateFactor(std::size_t mode, const Matrix& transform) override {
    const Matrix m = mttkrp(mode);
    Matrix u(m.rows(), setup_.rank);
    std::vector<double> innerProducts(setup_.rank);
    for (std::size_t i = 0; i < m.rows(); ++i) {
      for (std::size_t r = 0; r < setup_.rank; ++r) {
        for (std::size_t s = 0; s < setup_.rank; ++s) u(i, r) += m(i, s) * transform(s, r);
        innerProducts[r] += u(i, r) * m(i, r);
      }
    }
    factors_[mode] = std::move(u);
    return {gram(mode), innerProducts};
  }

 private:
  TensorPtr tensor_;
  CpSetup setup_;
  MemoryPlan plan_;
  std::vector<Matrix> factors_;
};

class ReferenceBackend final : public Backend {
 public:
  DeviceKind kind() const override { return DeviceKind::Cpu; }
  std::string description() const override { return "CPU, reference kernels"; }
  const Multiplier* multiplier() const override { return &reference::multiplier(); }

  MemoryPlan planCp(const Shape& shape, std::uint64_t /*entries*/,
                    const CpSetup& setup) const override {
    MemoryPlan plan{.availableBytes = availableMemory(), .layout = "coordinates"};
    for (const Index length : shape) plan.bytes += length * setup.rank * sizeof(double);
    return plan;
  }

  std::unique_ptr<CpWorkspace> prepareCp(TensorPtr tensor, const CpSetup& setup,
                                         const Job& /*job*/) const override {
    MemoryPlan plan = planCp(tensor->shape(), tensor->entryCount(), setup);
    return std::make_unique<ReferenceWorkspace>(std::move(tensor), setup, std::move(plan));
  }
};

}  // namespace

BackendPtr makeReferenceBackend() { return std::make_shared<const ReferenceBackend>(); }

}  // namespace fibra
