#pragma once

#include "fibra/compute/multiplier.hpp"
#include "fibra/gpu/budget.hpp"
#include "fibra/gpu/gpu_backend.hpp"
#include "fibra/gpu/mirrors.hpp"
#include "fibra/gpu/runtime/device.hpp"

/// The parts of the GPU's `Multiplier`.
namespace fibra::gpu {

/// Every product can go through in panels of this much memory.
inline constexpr std::uint64_t kLeastProductBytes = 16 << 10;

/// What a product is planned for.
struct ProductContext {
  Device device;
  GpuOptions options;
  std::uint64_t valueBytes;
  Budget budget;
  Mirrors* mirrors;

  /// Throws `DoesNotFit` if the budget is too small for panels.
  void requirePanels(Kernel kernel) const;
};

std::unique_ptr<Multiplier> makeMultiplier(const Device& device, const GpuOptions& options);

/// These allocate, and release `planning` before they copy or compute.
std::unique_ptr<SparseOperand> prepareSparse(const ProductContext& context, Kernel kernel,
                                             const SparseView& a, std::size_t width,
                                             const Job& job);
std::unique_ptr<SparseProduct> prepareSpgemm(const ProductContext& context, const SparseView& a,
                                             const SparseView& b, const Job& job,
                                             std::unique_lock<std::mutex> planning);
MemoryPlan multiplyDense(const ProductContext& context, DenseView a, bool transposeA, DenseView b,
                         std::span<double> c, const Job& job,
                         std::unique_lock<std::mutex> planning);
MemoryPlan multiplyMasked(const ProductContext& context, const SparseView& mask,
                          const SparseView& x, const SparseView& y, std::span<double> out,
                          const Job& job, std::unique_lock<std::mutex> planning);

MemoryPlan estimateSparse(const ProductContext& context, const ProductSizes& sizes);
MemoryPlan estimateSpgemm(const ProductContext& context, const ProductSizes& sizes);
MemoryPlan estimateDense(const ProductContext& context, const ProductSizes& sizes);
MemoryPlan estimateMasked(const ProductContext& context, const ProductSizes& sizes,
                          std::uint64_t maskEntries);

}  // namespace fibra::gpu
