#include "fibra/gpu/products/products.hpp"

namespace fibra::gpu {
namespace {

/// A product needs all of a smaller budget for itself.
constexpr std::uint64_t kLeastBytesToKeep = 1 << 20;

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
    const std::unique_lock planning = beginProduct(setup);
    return prepareSparse(contextOf(setup), kernel, a, width, job);
  }

  std::unique_ptr<SparseProduct> prepare(const SparseView& a, const SparseView& b,
                                         const ProductSetup& setup, const Job& job) const override {
    std::unique_lock planning = beginProduct(setup);
    return prepareSpgemm(contextOf(setup), a, b, job, std::move(planning));
  }

  MemoryPlan multiply(DenseView a, bool transposeA, DenseView b, std::span<double> c,
                      const ProductSetup& setup, const Job& job) const override {
    std::unique_lock planning = beginProduct(setup);
    return multiplyDense(contextOf(setup), a, transposeA, b, c, job, std::move(planning));
  }

  MemoryPlan planMasked(const ProductSizes& sizes, std::uint64_t maskEntries,
                        const ProductSetup& setup) const override {
    return estimateMasked(contextOf(setup), sizes, maskEntries);
  }

  MemoryPlan multiplyMasked(const SparseView& mask, const SparseView& x, const SparseView& y,
                            std::span<double> out, const ProductSetup& setup,
                            const Job& job) const override {
    std::unique_lock planning = beginProduct(setup);
    return gpu::multiplyMasked(contextOf(setup), mask, x, y, out, job, std::move(planning));
  }

  std::unique_ptr<KeptArrays> keptArrays(const ProductSetup& setup, Trace* trace) const override {
    const ProductContext context = contextOf(setup);
    if (context.budget.bytes < kLeastBytesToKeep) return nullptr;
    return std::make_unique<Mirrors>(context.budget.bytes, context.valueBytes, trace);
  }

 private:
  std::unique_lock<std::mutex> beginProduct(const ProductSetup& setup) const {
    return beginPlanning(std::min(limitOf(setup).value_or(UINT64_MAX), options_.mostProductBytes));
  }

  ProductContext contextOf(const ProductSetup& setup) const {
    return {device_, options_,
            setup.precision == Precision::Float64 ? sizeof(double) : sizeof(float),
            Budget(std::min(freeDeviceMemory(), options_.mostProductBytes), limitOf(setup)),
            mirrorsOf(setup)};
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
