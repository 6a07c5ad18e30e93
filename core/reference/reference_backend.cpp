#include "fibra/reference/reference_backend.hpp"

#include <algorithm>

#include "fibra/base/system.hpp"
#include "fibra/reference/factors.hpp"
#include "fibra/reference/reference_multiplier.hpp"

namespace fibra {
namespace {

class ReferenceWorkspace final : public reference::Factors<CpWorkspace> {
 public:
  using Factors::Factors;

  Matrix mttkrp(std::size_t mode) override {
    Matrix result(tensor().length(mode), rank());
    for (std::size_t e = 0; e < tensor().entryCount(); ++e) {
      const std::vector<double> others = rowProduct(e, mode);
      for (std::size_t r = 0; r < rank(); ++r)
        result(tensor().indices(mode)[e], r) += value(e) * others[r];
    }
    return result;
  }

  FactorUpdate updateFactor(std::size_t mode, const Matrix& transform) override {
    const Matrix m = mttkrp(mode);
    setFactor(mode, reference::product(m, transform));
    return sumsWith(m, mode);
  }

  FactorUpdate updateNonNegative(std::size_t mode, const NonNegativeStep& step) override {
    const Matrix m = mttkrp(mode);
    scaleColumns(mode, step.startScales);
    Matrix& u = stored(mode);
    for (std::size_t i = 0; i < u.rows(); ++i) {
      for (std::size_t sweep = 0; sweep < step.sweeps; ++sweep) {
        for (std::size_t r = 0; r < rank(); ++r) {
          double best = m(i, r) * step.mttkrpScales[r];
          for (std::size_t q = 0; q < rank(); ++q) best -= u(i, q) * step.coupling(r, q);
          u(i, r) = std::max(0.0, best);
        }
      }
    }
    return sumsWith(m, mode);
  }

 private:
  FactorUpdate sumsWith(const Matrix& m, std::size_t mode) {
    std::vector<double> innerProducts(rank());
    for (std::size_t i = 0; i < m.rows(); ++i) {
      for (std::size_t r = 0; r < rank(); ++r) innerProducts[r] += stored(mode)(i, r) * m(i, r);
    }
    return {gram(mode), innerProducts};
  }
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

  MemoryPlan planEntries(const Shape& shape, std::uint64_t entries, EntryUse /*use*/,
                         const CpSetup& setup) const override {
    return planCp(shape, entries, setup);
  }

  std::unique_ptr<EntryWorkspace> prepareEntries(const TensorPtr& tensor, EntryUse use,
                                                 const CpSetup& setup,
                                                 const Job& /*job*/) const override {
    return reference::makeEntryWorkspace(tensor, use, setup,
                                         planCp(tensor->shape(), tensor->entryCount(), setup));
  }

  MemoryPlan planTucker(const Shape& shape, std::uint64_t entries,
                        const TuckerSetup& setup) const override {
    return planCp(shape, entries, {.rank = cellsOf(setup.ranks)});
  }

  std::unique_ptr<TuckerWorkspace> prepareTucker(const TensorPtr& tensor, const TuckerSetup& setup,
                                                 const Job& /*job*/) const override {
    return reference::makeTuckerWorkspace(tensor, setup,
                                          planTucker(tensor->shape(), tensor->entryCount(), setup));
  }
};

}  // namespace

Matrix reference::product(const Matrix& a, const Matrix& b, bool transposeA) {
  Matrix c(transposeA ? a.columns() : a.rows(), b.columns());
  multiplier().multiply(a.view(), transposeA, b.view(), c.values(), {}, {});
  return c;
}

BackendPtr makeReferenceBackend() { return std::make_shared<const ReferenceBackend>(); }

}  // namespace fibra
