#include "fibra/cpu/products/spgemm_kernels.hpp"

#include <algorithm>

#include "fibra/base/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "products/spgemm_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fibra::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A row of B is asked for this many entries of A before it is needed, and its offset twice as
/// many.
constexpr std::size_t kAhead = 6;

/// Calls `visit(first + position)` for each set bit, in rising order.
template <class Visit>
HWY_INLINE void forEachBit(std::uint64_t bits, std::size_t first, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(first + hwy::Num0BitsBelowLS1Bit_Nonzero64(bits));
}

/// Clears 64 flags, and returns them as bits.
HWY_INLINE std::uint64_t takeFlags(std::uint8_t* flags) {
  constexpr hn::ScalableTag<std::uint8_t> kTag;
  std::uint64_t bits = 0;
  for (std::size_t k = 0; k < kWordBits; k += hn::Lanes(kTag)) {
    bits |= hn::BitsFromMask(kTag, hn::Ne(hn::Load(kTag, flags + k), hn::Zero(kTag))) << k;
    hn::Store(hn::Zero(kTag), kTag, flags + k);
  }
  return bits;
}

/// For each entry of A's row, calls `visit(key, A's value, value)` for all that its row of B holds.
template <class Value, class Visit>
HWY_INLINE void gatherRows(const SparseView& a, std::size_t row, const std::uint64_t* offsets,
                           const Index* keys, const Value* values, Visit visit) {
  const Index* columns = a.indices.data();
  const std::uint64_t end = a.offsets[row + 1];
  const std::size_t ahead = end + 2 * kAhead <= a.entries() ? kAhead : 0;
  for (std::uint64_t e = a.offsets[row]; e < end; ++e) {
    hwy::Prefetch(offsets + columns[e + 2 * ahead]);
    const std::uint64_t soon = offsets[columns[e + ahead]];
    hwy::Prefetch(keys + soon);
    hwy::Prefetch(values + soon);
    const double left = a.values[e];
    const std::size_t k = columns[e];
    for (std::uint64_t f = offsets[k], last = offsets[k + 1]; f < last; ++f) {
      visit(keys[f], left, values[f]);
    }
  }
}

/// Calls `visit(column, A's value, B's value)` for each term of a row, in the order of the sum.
template <class Visit>
HWY_INLINE void forEachTerm(const SpgemmOperands& operands, std::size_t row, Visit visit) {
  const SparseView& b = operands.b;
  gatherRows(operands.a, row, b.offsets.data(), b.indices.data(), b.values.data(), visit);
}

/// Calls `visit(word, bits)` for the columns of a row's terms.
template <class Visit>
HWY_INLINE void forEachWord(const SpgemmOperands& operands, std::size_t row, Visit visit) {
  const WordRows& b = operands.packedB;
  if (b.offsets.empty()) {
    forEachTerm(operands, row, [&](Index column, double, double) {
      visit(column / kWordBits, std::uint64_t{1} << column % kWordBits);
    });
  } else {
    gatherRows(operands.a, row, b.offsets.data(), b.words.data(), b.bits.data(),
               [&](Index word, double, std::uint64_t bits) { visit(word, bits); });
  }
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
  std::uint64_t* columnBits = work.columnBits.data();
  Index* rowOfWord = work.rowOfWord.data();
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    std::uint64_t length = 0;
    if (operands.sorting) {
      sortTerms(operands, row, work);
      for (std::size_t t = 0; t < work.terms.size(); ++t) {
        length += t == 0 || work.terms[t].first != work.terms[t - 1].first ? 1 : 0;
      }
    } else {
      const auto stamp = static_cast<Index>(row + 1);
      forEachWord(operands, row, [&](std::size_t word, std::uint64_t bits) {
        // A mask, where a branch would be mispredicted half of the time.
        const std::uint64_t known =
            columnBits[word] & (0 - static_cast<std::uint64_t>(rowOfWord[word] == stamp));
        length += hwy::PopCount(bits & ~known);
        columnBits[word] = known | bits;
        rowOfWord[word] = stamp;
      });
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

/// The sums are scattered over a dense row. Bits and two levels of flags give their columns in
/// order, at a cost that follows the entries and not the width.
template <class T>
HWY_INLINE void fillByBitmap(const SpgemmOperands& operands, std::size_t row, Accumulator<T>& work,
                             Index* indices, double* values) {
  T* sums = work.sums.data();
  forEachTerm(operands, row, [&](Index column, double left, double right) {
    sums[column] += static_cast<T>(left) * static_cast<T>(right);
  });
  std::uint64_t* columnBits = work.columnBits.data();
  std::uint8_t* wordFlags = work.wordFlags.data();
  std::uint8_t* groupFlags = work.groupFlags.data();
  // Flags are only stored. A list of the words would make each step wait for the one before.
  forEachWord(operands, row, [=](std::size_t word, std::uint64_t bits) {
    columnBits[word] |= bits;
    wordFlags[word] = 1;
    groupFlags[word / kWordBits] = 1;
  });
  for (std::size_t first = 0, groups = work.groupFlags.size(); first < groups; first += kWordBits) {
    forEachBit(takeFlags(groupFlags + first), first, [&](std::size_t group) {
      forEachBit(takeFlags(wordFlags + group * kWordBits), group * kWordBits,
                 [&](std::size_t word) {
                   forEachBit(std::exchange(columnBits[word], 0), word * kWordBits,
                              [&](std::size_t column) {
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
