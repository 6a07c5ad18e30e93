#include <algorithm>
#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/cpu/products/products.hpp"
#include "fibra/cpu/products/spgemm_kernels.hpp"

namespace fibra::cpu {
namespace {

constexpr std::uint64_t kTaskTerms = 1 << 17;
constexpr std::size_t kBlockRows = 1 << 12;
/// Dense rows for all threads may take this much, or as much as the operands.
constexpr std::uint64_t kModestBytes = std::uint64_t{64} << 20;
/// Packing B pays if it leaves at most this share of the entries.
constexpr double kPackedShare = 0.6;

std::size_t wordsFor(std::size_t bits) { return (bits + kWordBits - 1) / kWordBits; }

struct Choice {
  bool sorting;
  MemoryPlan plan;
};

Choice choose(const ProductSizes& sizes, const ProductSetup& setup, Method method) {
  const std::uint64_t operands = compressedBytes(sizes.rows, sizes.leftEntries) +
                                 compressedBytes(sizes.inner, sizes.rightEntries);
  const std::uint64_t denseRows =
      (sizes.columns * sizeof(double) + 2 * wordsFor(sizes.columns) * sizeof(std::uint64_t)) *
      availableThreads();
  const std::uint64_t packed = compressedBytes(
      sizes.inner,
      static_cast<std::uint64_t>(kPackedShare * static_cast<double>(sizes.rightEntries)));
  const std::uint64_t offsets = compressedBytes(sizes.rows, 0);
  // Half of the memory is left for the result.
  const bool fits = offsets + denseRows + packed <= memoryFor(setup) / 2;
  const bool modest = denseRows <= std::max(kModestBytes, operands);
  if (method == Method::Sorting || !fits || (!modest && method != Method::Bitmap)) {
    return {true, checkedPlan(0, offsets, setup, "each row's terms sorted")};
  }
  return {false,
          checkedPlan(0, offsets + denseRows + packed, setup, "a dense row for each thread")};
}

/// Offsets from the lengths that `lengthOf(row)` gives.
template <class LengthOf>
Buffer<std::uint64_t> offsetsOf(std::size_t rows, LengthOf lengthOf) {
  Buffer<std::uint64_t> offsets(rows + 1);
  offsets[0] = 0;
  parallelBlocks(rows, kBlockRows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) offsets[row + 1] = lengthOf(row);
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

WordRows packedIfItPays(const SparseView& b) {
  const auto startsWord = [&](std::size_t row, std::uint64_t e) {
    return e == b.offsets[row] || b.indices[e] / kWordBits != b.indices[e - 1] / kWordBits;
  };
  WordRows packed;
  packed.offsets = offsetsOf(b.rows(), [&](std::size_t row) {
    std::uint64_t words = 0;
    for (std::uint64_t e = b.offsets[row]; e < b.offsets[row + 1]; ++e) {
      words += startsWord(row, e) ? 1 : 0;
    }
    return words;
  });
  const std::uint64_t words = packed.offsets.back();
  if (static_cast<double>(words) > kPackedShare * static_cast<double>(b.entries())) return {};
  packed.words.resize(words);
  packed.bits.resize(words);
  parallelBlocks(b.rows(), kBlockRows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      std::uint64_t next = packed.offsets[row];
      std::uint64_t bits = 0;
      for (std::uint64_t e = b.offsets[row]; e < b.offsets[row + 1]; ++e) {
        const bool starts = startsWord(row, e);
        next += starts ? 1 : 0;
        bits = (starts ? 0 : bits) | std::uint64_t{1} << b.indices[e] % kWordBits;
        packed.words[next - 1] = b.indices[e] / kWordBits;
        packed.bits[next - 1] = bits;
      }
    }
  });
  return packed;
}

template <class T>
class Product final : public SparseProduct {
 public:
  Product(const SparseView& a, const SparseView& b, Choice choice, const Job& job)
      : operands_{a, b, {}, choice.sorting}, plan_(std::move(choice.plan)) {
    const TraceScope scope(job.trace, {.name = "Plan rows", .bytes = operandBytes()});
    const Buffer<std::uint64_t> terms = offsetsOf(a.rows(), [&](std::size_t row) {
      std::uint64_t sum = 0;
      for (std::uint64_t e = a.offsets[row]; e < a.offsets[row + 1]; ++e) {
        sum += b.offsets[std::size_t{a.indices[e]} + 1] - b.offsets[a.indices[e]];
      }
      return sum;
    });
    terms_ = terms.back();
    while (cuts_.back() < a.rows()) {
      const std::size_t end =
          std::ranges::lower_bound(terms, terms[cuts_.back()] + kTaskTerms) - terms.begin();
      cuts_.push_back(std::min(end, a.rows()));
    }
    if (!choice.sorting) operands_.packedB = packedIfItPays(b);
  }

  MemoryPlan plan() const override { return plan_; }

  Buffer<std::uint64_t> count(const Job& job) override {
    const TraceScope scope(job.trace, event("SpGEMM, symbolic", sizeof(Index), 0));
    Buffer<std::uint64_t> offsets(operands_.a.rows() + 1);
    offsets[0] = 0;
    forEachTask(job, "Counting the result's entries", [&](Range rows, Accumulator<T>& work) {
      work.rowOfWord.resize(work.columnBits.size(), 0);
      kernels_.count(operands_, rows, work, offsets.data() + 1);
    });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    return offsets;
  }

  void fill(CompressedRows& result, const Job& job) override {
    TraceScope scope(
        job.trace, event("SpGEMM, numeric", sizeof(Index) + sizeof(double), result.values.size()));
    scope.event().flops = 2 * terms_;
    forEachTask(job, "Multiplying", [&](Range rows, Accumulator<T>& work) {
      const std::size_t groups = wordsFor(work.columnBits.size());
      work.sums.resize(work.columnBits.size() * kWordBits, 0);
      work.wordFlags.resize(groups * kWordBits, 0);
      work.groupFlags.resize(wordsFor(groups) * kWordBits, 0);
      kernels_.fill(operands_, rows, work, result);
    });
  }

 private:
  std::uint64_t operandBytes() const {
    return operands_.a.indices.size_bytes() + operands_.b.indices.size_bytes();
  }

  TraceEvent event(const char* name, std::uint64_t entryBytes, std::uint64_t written) const {
    return {.name = name,
            .bytes = (operands_.a.entries() + terms_ + written) * entryBytes +
                     2 * operands_.a.offsets.size_bytes() + operands_.b.offsets.size_bytes(),
            .rereadBytes =
                (terms_ - std::min<std::uint64_t>(terms_, operands_.b.entries())) * entryBytes,
            .tableBytes = operands_.b.entries() * entryBytes};
  }

  void forEachTask(const Job& job, const char* activity,
                   const std::function<void(Range, Accumulator<T>&)>& task) const {
    std::vector<Accumulator<T>> accumulators(availableThreads());
    runTasks(job, activity, cuts_.size() - 1, [&](std::size_t index) {
      Accumulator<T>& work = accumulators[threadIndex()];
      work.columnBits.resize(operands_.sorting ? 0 : wordsFor(operands_.b.columns), 0);
      task({cuts_[index], cuts_[index + 1]}, work);
    });
  }

  SpgemmKernels<T> kernels_ = spgemmKernels<T>();
  SpgemmOperands operands_;
  MemoryPlan plan_;
  std::uint64_t terms_ = 0;
  std::vector<std::size_t> cuts_{0};  ///< The first row of each task, and then the rows.
};

}  // namespace

MemoryPlan planSpgemm(const ProductSizes& sizes, const ProductSetup& setup, Method method) {
  return choose(sizes, setup, method).plan;
}

std::unique_ptr<SparseProduct> makeSpgemm(const SparseView& a, const SparseView& b,
                                          const ProductSetup& setup, Method method,
                                          const Job& job) {
  const Choice choice = choose(
      {Kernel::Spgemm, a.rows(), b.rows(), b.columns, a.entries(), b.entries()}, setup, method);
  if (setup.precision == Precision::Float32) {
    return std::make_unique<Product<float>>(a, b, choice, job);
  }
  return std::make_unique<Product<double>>(a, b, choice, job);
}

}  // namespace fibra::cpu
