#include "fibra/cpu/products/products.hpp"

#include <algorithm>
#include <atomic>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/system.hpp"

namespace fibra::cpu {
namespace {

class CpuMultiplier final : public Multiplier {
 public:
  explicit CpuMultiplier(Method method) : method_(method) {}

  MemoryPlan plan(const ProductSizes& sizes, const ProductSetup& setup) const override {
    if (sizes.kernel == Kernel::Spmm || sizes.kernel == Kernel::Sddmm) {
      return planSparseOperand(sizes, setup);
    }
    return (sizes.kernel == Kernel::Spgemm ? planSpgemm : planDense)(sizes, setup, method_);
  }

  std::unique_ptr<SparseOperand> prepare(Kernel kernel, const SparseView& a, std::size_t width,
                                         const ProductSetup& setup, const Job& job) const override {
    return makeSparseOperand(kernel, a, width, setup, method_, job);
  }

  std::unique_ptr<SparseProduct> prepare(const SparseView& a, const SparseView& b,
                                         const ProductSetup& setup, const Job& job) const override {
    return makeSpgemm(a, b, setup, method_, job);
  }

  MemoryPlan multiply(DenseView a, bool transposeA, DenseView b, std::span<double> c,
                      const ProductSetup& setup, const Job& job) const override {
    return multiplyDense(a, transposeA, b, c, setup, method_, job);
  }

  MemoryPlan planMasked(const ProductSizes& sizes, std::uint64_t maskEntries,
                        const ProductSetup& setup) const override {
    return cpu::planMasked(sizes, maskEntries, setup);
  }

  MemoryPlan multiplyMasked(const SparseView& mask, const SparseView& x, const SparseView& y,
                            std::span<double> out, const ProductSetup& setup,
                            const Job& job) const override {
    return cpu::multiplyMasked(mask, x, y, out, setup, job);
  }

 private:
  Method method_;
};

}  // namespace

std::unique_ptr<Multiplier> makeMultiplier(Method method) {
  return std::make_unique<CpuMultiplier>(method);
}

std::uint64_t memoryFor(const ProductSetup& setup) {
  return std::min(availableMemory(), setup.memoryLimit.value_or(UINT64_MAX));
}

MemoryPlan checkedPlan(std::uint64_t resultBytes, std::uint64_t workBytes,
                       const ProductSetup& setup, std::string layout) {
  const std::uint64_t available = memoryFor(setup);
  if (resultBytes > available || workBytes > available - resultBytes) {
    throw DoesNotFit(formatted(
        "The product needs {} of working memory{}, and {} is available.", formatBytes(workBytes),
        resultBytes > 0 ? " beside " + formatBytes(resultBytes) + " for its result" : "",
        formatBytes(available)));
  }
  return {resultBytes + workBytes, available, false, std::move(layout)};
}

bool suitsStreaming(std::span<const double> result, std::size_t width) {
  constexpr std::size_t kCacheLine = 64;
  constexpr std::size_t kCachedBytes = std::size_t{16} << 20;
  return result.size_bytes() > kCachedBytes && width * sizeof(double) % kCacheLine == 0 &&
         reinterpret_cast<std::uintptr_t>(result.data()) % kCacheLine == 0;
}

void runTasks(const Job& job, const char* activity, std::size_t count,
              const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> done = 0;
  parallelFor(count, [&](std::size_t index) {
    job.throwIfStopped();
    task(index);
    if (!job.onProgress) return;
    const std::size_t finished = ++done;
    // One thread reports for all.
    if (threadIndex() != 0) return;
    job.report({activity, static_cast<double>(finished) / static_cast<double>(count)});
  });
}

}  // namespace fibra::cpu
