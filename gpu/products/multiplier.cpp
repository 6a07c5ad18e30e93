#include "fibra/gpu/products/products.hpp"

namespace fibra::gpu {
namespace {

class GpuMultiplier final : public Multiplier {
 public:
  GpuMultiplier(Device device, const GpuOptions& options)
      : device_(std::move(device)), options_(options) {}

  MemoryPlan plan(const ProductSizes& sizes, const ProductSetup& setup) const override {
    switch (sizes.kernel) {
      case Kernel::Spmm:
      case Kernel::Sddmm:
        return estimateSparse(contextOf(setup), sizes);
      case Kernel::Spgemm:
        return estimateSpgemm(contextOf(setup), sizes);
      default:
        return estimateDense(contextOf(setup), sizes);
    }
  }

  std::unique_ptr<SparseOperand> prepare(Kernel kernel, const SparseView& a, std::size_t width,
                                         const ProductSetup& setup, const Job& job) const override {
    std::unique_lock planning(planningMutex);
    return prepareSparse(contextOf(setup), kernel, a, width, job, std::move(planning));
  }

  std::unique_ptr<SparseProduct> prepare(const SparseView& a, const SparseView& b,
                                         const ProductSetup& setup, const Job& job) const override {
    std::unique_lock planning(planningMutex);
    return prepareSpgemm(contextOf(setup), a, b, job, std::move(planning));
  }

  MemoryPlan multiply(DenseView a, bool transposeA, DenseView b, std::span<double> c,
                      const ProductSetup& setup, const Job& job) const override {
    std::unique_lock planning(planningMutex);
    return multiplyDense(contextOf(setup), a, transposeA, b, c, job, std::move(planning));
  }

  MemoryPlan planMasked(const ProductSizes& sizes, std::uint64_t maskEntries,
                        const ProductSetup& setup) const override {
    return estimateMasked(contextOf(setup), sizes, maskEntries);
  }

  MemoryPlan multiplyMasked(const SparseView& mask, const SparseView& x, const SparseView& y,
                            std::span<double> out, const ProductSetup& setup,
                            const Job& job) const override {
    std::unique_lock planning(planningMutex);
    return gpu::multiplyMasked(contextOf(setup), mask, x, y, out, job, std::move(planning));
  }

 private:
  ProductContext contextOf(const ProductSetup& setup) const {
    return {device_, options_,
            setup.precision == Precision::Float64 ? sizeof(double) : sizeof(float),
            Budget(std::min(freeDeviceMemory(), options_.mostProductBytes), setup.memoryLimit)};
  }

  Device device_;
  GpuOptions options_;
};

}  // namespace

void ProductContext::requirePanels(Kernel kernel) const {
  if (budget.bytes >= kLeastProductBytes) return;
  throw DoesNotFit(std::string(nameOf(kernel)) + " in panels needs " +
                   formatBytes(kLeastProductBytes) + " on the GPU, but " + budget.shortfall() +
                   ".");
}

std::unique_ptr<Multiplier> makeMultiplier(const Device& device, const GpuOptions& options) {
  return std::make_unique<GpuMultiplier>(device, options);
}

}  // namespace fibra::gpu
