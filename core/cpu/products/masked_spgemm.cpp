#include <algorithm>

#include "fibra/base/trace.hpp"
#include "fibra/cpu/products/masked_kernels.hpp"
#include "fibra/cpu/products/products.hpp"
#include "fibra/tensor/sorting.hpp"

namespace fibra::cpu {
namespace {

constexpr std::uint64_t kMaskedTaskTerms = 1 << 18;
constexpr std::uint64_t kLeastTaskEntries = 16;
/// What an entry of the mask costs beside the terms of its sum.
constexpr std::uint64_t kMaskEntryCost = 32;
/// A dense row may have this many columns, or four for each of the operands' entries.
constexpr std::uint64_t kModestColumns = 1 << 16;
/// A postponed entry, in its list and in the turned mask.
constexpr std::uint64_t kPostponedBytes = 4 * sizeof(MaskEntry);

struct MaskedChoice {
  int denseRows;  ///< One for each thread that takes part, or 0 if rows are searched.
  MemoryPlan plan;
};

/// A tight limit takes threads away before it changes the method, and with it the bits.
MaskedChoice choose(const ProductSizes& sizes, std::uint64_t maskEntries,
                    const ProductSetup& setup) {
  const std::uint64_t result = maskEntries * sizeof(double);
  MemoryPlan plan = checkedPlan(result, 0, setup, "the shorter row sought in the longer");
  const std::uint64_t room = plan.availableBytes - result;
  const std::uint64_t turned =
      maskEntries * kPostponedBytes + 2 * compressedBytes(sizes.columns, 0);
  const std::uint64_t rowBytes =
      sizes.inner * (setup.precision == Precision::Float32 ? sizeof(float) : sizeof(double));
  const std::uint64_t mostColumns =
      std::max(4 * (sizes.leftEntries + sizes.rightEntries), kModestColumns);
  if (sizes.inner == 0 || sizes.inner > mostColumns || turned + rowBytes > room) return {0, plan};

  const std::uint64_t rows =
      std::min<std::uint64_t>(availableThreads(), (room - turned) / rowBytes);
  plan.bytes += turned + rows * rowBytes;
  plan.layout = "a dense row for each thread";
  return {static_cast<int>(rows), plan};
}

/// The first entry of each task, and then the entries. No entry walks a row much longer than its
/// row of X, so that length bounds its work, and Y need not be read.
std::vector<std::uint64_t> cutEntries(const SparseView& mask, const SparseView& x) {
  std::vector<std::uint64_t> cuts{0};
  std::uint64_t room = kMaskedTaskTerms;
  for (std::size_t i = 0; i < mask.rows(); ++i) {
    const std::uint64_t cost = std::min(x.offsets[i + 1] - x.offsets[i] + kMaskEntryCost,
                                        kMaskedTaskTerms / kLeastTaskEntries);
    std::uint64_t e = mask.offsets[i];
    for (; (mask.offsets[i + 1] - e) * cost > room; room = kMaskedTaskTerms) {
      e += room / cost;
      cuts.push_back(e);
    }
    room -= (mask.offsets[i + 1] - e) * cost;
  }
  cuts.push_back(mask.entries());
  return cuts;
}

template <class T>
class MaskedProduct {
 public:
  MaskedProduct(bool gathers, const Job& job)
      : gathers_(gathers), job_(job), work_(availableThreads()) {}

  void run(const MaskedOperands& operands) {
    TraceScope scope(job_.trace, {.name = "Masked SpGEMM"});
    pass(operands, "Multiplying");
    passPostponed(operands);

    std::uint64_t terms = 0;
    for (const MaskedWork<T>& work : work_) terms += work.terms;
    const auto& [mask, x, y, out] = operands;
    scope.event().flops = 2 * terms;
    scope.event().bytes = compressedBytes(mask.rows(), mask.entries()) + mask.values.size_bytes() +
                          compressedBytes(x.rows() + y.rows(), x.entries() + terms);
    scope.event().rereadBytes =
        (terms - std::min<std::uint64_t>(terms, y.entries())) * (sizeof(Index) + sizeof(double));
  }

 private:
  void pass(const MaskedOperands& operands, const char* activity) {
    const std::vector<std::uint64_t> cuts = cutEntries(operands.mask, operands.x);
    const MaskedKernel<T> kernel = gathers_ ? kernels_.gathering : kernels_.searching;
    runTasks(job_, activity, cuts.size() - 1, [&](std::size_t task) {
      MaskedWork<T>& work = work_[threadIndex()];
      if (gathers_) work.denseRow.resize(operands.x.columns, 0);
      kernel(operands, cuts[task], cuts[task + 1], work);
    });
  }

  /// The postponed entries, by column, are a mask for Y · Xᵀ in which the shorter row is walked.
  void passPostponed(const MaskedOperands& operands) {
    std::size_t count = 0;
    for (const MaskedWork<T>& work : work_) count += work.postponed.size();
    if (count == 0) return;
    Buffer<MaskEntry> entries(count);
    auto next = entries.begin();
    for (MaskedWork<T>& work : work_) {
      next = std::ranges::copy(std::exchange(work.postponed, {}), next).out;
    }

    CompressedRows turned{operands.mask.rows(), {}, Buffer<Index>(count), Buffer<double>(count)};
    Buffer<std::uint64_t> numbers(count);
    turned.offsets = countingSort(
        count, operands.y.rows(), [&](std::size_t k) { return entries[k].column; },
        [&](std::size_t k, std::size_t place) {
          numbers[place] = entries[k].number;
          turned.indices[place] = entries[k].row;
          turned.values[place] = operands.mask.values[entries[k].number];
        });
    pass({turned.view(), operands.y, operands.x, turned.values.data()},
         "Multiplying the longest rows");
    parallelBlocks(count, kMaskedTaskTerms / kMaskEntryCost,
                   [&](std::size_t begin, std::size_t end) {
                     for (std::size_t k = begin; k < end; ++k)
                       operands.out[numbers[k]] = turned.values[k];
                   });
  }

  MaskedKernels<T> kernels_ = maskedKernels<T>();
  bool gathers_;
  const Job& job_;
  std::vector<MaskedWork<T>> work_;
};

}  // namespace

MemoryPlan planMasked(const ProductSizes& sizes, std::uint64_t maskEntries,
                      const ProductSetup& setup) {
  return choose(sizes, maskEntries, setup).plan;
}

MemoryPlan multiplyMasked(const SparseView& mask, const SparseView& x, const SparseView& y,
                          std::span<double> out, const ProductSetup& setup, const Job& job) {
  const MaskedChoice choice = choose(
      {Kernel::Spgemm, x.rows(), x.columns, y.rows(), x.entries(), y.entries()}, out.size(), setup);
  const bool gathers = choice.denseRows > 0;
  const auto run = [&] {
    if (setup.precision == Precision::Float32) {
      return MaskedProduct<float>(gathers, job).run({mask, x, y, out.data()});
    }
    MaskedProduct<double>(gathers, job).run({mask, x, y, out.data()});
  };
  if (gathers && choice.denseRows < availableThreads()) {
    withThreads(choice.denseRows, run);
  } else {
    run();
  }
  return choice.plan;
}

}  // namespace fibra::cpu
