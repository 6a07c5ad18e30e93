#include "fibra/cpu/spgemm_kernels.hpp"

#include <algorithm>

#include "fibra/cpu/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spgemm_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fibra::cpu::HWY_NAMESPACE {
namespace {

constexpr std::uint64_t bitOf(std::size_t position) {
  return std::uint64_t{1} << position % kWordBits;
}

/// Calls `visit(position)` for each bit of the word, in rising order, and clears it.
template <class Visit>
HWY_INLINE void takeBits(std::uint64_t* words, std::size_t word, Visit visit) {
  for (std::uint64_t bits = std::exchange(words[word], 0); bits != 0; bits &= bits - 1) {
    visit(word * kWordBits + hwy::Num0BitsBelowLS1Bit_Nonzero64(bits));
  }
}

/// Calls `visit(column, A's value, B's value)` for each term of a row, in the order of the sum.
template <class Visit>
HWY_INLINE void forEachTerm(const SpgemmOperands& operands, std::size_t row, Visit visit) {
  const SparseView a = operands.a;
  const SparseView b = operands.b;
  for (std::uint64_t e = a.offsets[row], end = a.offsets[row + 1]; e < end; ++e) {
    const double left = a.values[e];
    const std::size_t k = a.indices[e];
    for (std::uint64_t f = b.offsets[k], last = b.offsets[k + 1]; f < last; ++f) {
      visit(b.indices[f], left, b.values[f]);
    }
  }
}

/// Sets the bits of a row's columns, and returns the words that hold any.
template <class T>
HWY_INLINE std::span<const Index> markColumns(const SpgemmOperands& operands, std::size_t row,
                                              Accumulator<T>& work) {
  std::uint64_t* columns = work.levels[0].data();
  Index* touched = work.touchedWords.data();
  std::size_t count = 0;
  // Without a branch, which would be mispredicted half of the time.
  const auto mark = [&](Index word, std::uint64_t bits) {
    touched[count] = word;
    count += columns[word] == 0 ? 1 : 0;
    columns[word] |= bits;
  };
  const WordRows& packed = operands.packedB;
  if (packed.offsets.empty()) {
    forEachTerm(operands, row,
                [&](Index column, double, double) { mark(column / kWordBits, bitOf(column)); });
    return {touched, count};
  }
  const Index* words = packed.words.data();
  const std::uint64_t* bits = packed.bits.data();
  for (std::uint64_t e = operands.a.offsets[row], end = operands.a.offsets[row + 1]; e < end; ++e) {
    const std::size_t k = operands.a.indices[e];
    for (std::uint64_t f = packed.offsets[k], last = packed.offsets[k + 1]; f < last; ++f) {
      mark(words[f], bits[f]);
    }
  }
  return {touched, count};
}

template <class T>
void sortTerms(const SpgemmOperands& operands, std::size_t row, Accumulator<T>& work) {
  work.terms.clear();
  forEachTerm(operands, row, [&](Index column, double left, double right) {
    work.terms.emplace_back(column, static_cast<T>(left) * static_cast<T>(right));
  });
  std::ranges::sort(work.terms, {}, &std::pair<Index, T>::first);
}

template <class T>
void countRows(const SpgemmOperands& operands, Range rows, Accumulator<T>& work,
               std::uint64_t* lengths) {
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    std::uint64_t length = 0;
    if (operands.sorting) {
      sortTerms(operands, row, work);
      for (std::size_t t = 0; t < work.terms.size(); ++t) {
        length += t == 0 || work.terms[t].first != work.terms[t - 1].first ? 1 : 0;
      }
    } else {
      for (const Index word : markColumns(operands, row, work)) {
        length += hwy::PopCount(std::exchange(work.levels[0][word], 0));
      }
    }
    lengths[row] = length;
  }
}

template <class T>
void fillBySorting(const SpgemmOperands& operands, std::size_t row, Accumulator<T>& work,
                   Index* indices, double* values) {
  sortTerms(operands, row, work);
  for (auto term = work.terms.begin(); term != work.terms.end();) {
    const Index column = *indices++ = term->first;
    T sum = 0;
    for (; term != work.terms.end() && term->first == column; ++term) sum += term->second;
    *values++ = sum;
  }
}

/// The sums are scattered over a dense row. Three levels of bits give their columns in order, at a
/// cost that follows the entries and not the width.
template <class T>
HWY_INLINE void fillByBitmap(const SpgemmOperands& operands, std::size_t row, Accumulator<T>& work,
                             Index* indices, double* values) {
  T* sums = work.sums.data();
  forEachTerm(operands, row, [&](Index column, double left, double right) {
    sums[column] += static_cast<T>(left) * static_cast<T>(right);
  });
  std::uint64_t* columns = work.levels[0].data();
  std::uint64_t* words = work.levels[1].data();
  std::uint64_t* groups = work.levels[2].data();
  for (const Index word : markColumns(operands, row, work)) {
    words[word / kWordBits] |= bitOf(word);
    groups[word / kWordBits / kWordBits] |= bitOf(word / kWordBits);
  }
  for (std::size_t top = 0, tops = work.levels[2].size(); top < tops; ++top) {
    takeBits(groups, top, [&](std::size_t group) {
      takeBits(words, group, [&](std::size_t word) {
        takeBits(columns, word, [&](std::size_t column) {
          *indices++ = static_cast<Index>(column);
          *values++ = std::exchange(sums[column], 0);
        });
      });
    });
  }
}

template <class T>
void fillRows(const SpgemmOperands& operands, Range rows, Accumulator<T>& work,
              CompressedRows& result) {
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    const std::uint64_t first = result.offsets[row];
    if (first == result.offsets[row + 1]) continue;
    if (operands.sorting) {
      fillBySorting(operands, row, work, &result.indices[first], &result.values[first]);
    } else {
      fillByBitmap(operands, row, work, &result.indices[first], &result.values[first]);
    }
  }
}

SpgemmKernels<double> doubleSpgemmKernels() { return {&countRows<double>, &fillRows<double>}; }
SpgemmKernels<float> floatSpgemmKernels() { return {&countRows<float>, &fillRows<float>}; }

}  // namespace
}  // namespace fibra::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fibra::cpu {

HWY_EXPORT(doubleSpgemmKernels);
HWY_EXPORT(floatSpgemmKernels);

template <>
SpgemmKernels<double> spgemmKernels() {
  return HWY_DYNAMIC_DISPATCH(doubleSpgemmKernels)();
}

template <>
SpgemmKernels<float> spgemmKernels() {
  return HWY_DYNAMIC_DISPATCH(floatSpgemmKernels)();
}

}  // namespace fibra::cpu
#endif
