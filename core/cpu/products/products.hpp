#pragma once

#include <functional>

#include "fibra/compute/multiplier.hpp"

namespace fibra {
class SparseTensor;
}

/// The CPU's products: how each is planned and shared among the threads.
namespace fibra::cpu {

/// What a variant of the back end is held to.
enum class Method {
  Automatic,
  Prefetching,  ///< SpMM and SDDMM
  NoPrefetching,
  Bitmap,  ///< SpGEMM
  Sorting,
  Tiles,  ///< Dense products
  Blocks,
};

std::unique_ptr<Multiplier> makeMultiplier(Method method);

MemoryPlan planSparseOperand(const ProductSizes& sizes, const ProductSetup& setup);
std::unique_ptr<SparseOperand> makeSparseOperand(Kernel kernel, const SparseView& a,
                                                 std::size_t width, const ProductSetup& setup,
                                                 Method method, const Job& job);

MemoryPlan planSpgemm(const ProductSizes& sizes, const ProductSetup& setup, Method method);
std::unique_ptr<SparseProduct> makeSpgemm(const SparseView& a, const SparseView& b,
                                          const ProductSetup& setup, Method method, const Job& job);

MemoryPlan planMasked(const ProductSizes& sizes, std::uint64_t maskEntries,
                      const ProductSetup& setup);
MemoryPlan multiplyMasked(const SparseView& mask, const SparseView& x, const SparseView& y,
                          std::span<double> out, const ProductSetup& setup, const Job& job);

/// As `Backend::mttkrp`.
MemoryPlan mttkrp(const SparseTensor& tensor, std::size_t mode, std::span<const DenseView> factors,
                  std::span<double> result, const ProductSetup& setup, const Job& job);

MemoryPlan planDense(const ProductSizes& sizes, const ProductSetup& setup, Method method);
MemoryPlan multiplyDense(DenseView a, bool transposeA, DenseView b, std::span<double> c,
                         const ProductSetup& setup, Method method, const Job& job);

/// The lesser of the limit and what is free.
std::uint64_t memoryFor(const ProductSetup& setup);
/// Throws `DoesNotFit` unless a result and the work beside it fit.
MemoryPlan checkedPlan(std::uint64_t resultBytes, std::uint64_t workBytes,
                       const ProductSetup& setup, std::string layout);

/// Whether a result is so large, and so aligned, that it is best written past the caches.
bool suitsStreaming(std::span<const double> result, std::size_t width);

/// `parallelFor` that heeds a stop and reports progress.
void runTasks(const Job& job, const char* activity, std::size_t count,
              const std::function<void(std::size_t)>& task);

}  // namespace fibra::cpu
