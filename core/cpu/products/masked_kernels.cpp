#include "fibra/cpu/products/masked_kernels.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "products/masked_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "fibra/cpu/simd_tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace fibra::cpu::HWY_NAMESPACE {
namespace {

/// Postponing an entry costs about as much as gathering this many numbers.
constexpr std::uint64_t kPostponingCost = 64;
/// A row of Y is asked for this many entries before its use, and its offset twice as many.
constexpr std::uint64_t kAhead = 8;
/// From the start of that row.
constexpr std::size_t kPrefetchedEntries = 24;

struct Row {
  const Index* indices;
  const double* values;
  std::size_t length;
};

HWY_INLINE Row rowOf(const SparseView& matrix, std::size_t row) {
  const std::uint64_t first = matrix.offsets[row];
  return {matrix.indices.data() + first, matrix.values.data() + first,
          matrix.offsets[row + 1] - first};
}

/// scale · ⟨a, b⟩, or 0 if they share no column. Steps that double find each column in the longer
/// row, so like rows are merged and unlike ones searched.
template <class T>
double searchedProduct(double scale, Row a, Row b) {
  if (a.length > b.length) std::swap(a, b);
  T sum = 0;
  bool shared = false;
  for (std::size_t e = 0, f = 0; e < a.length; ++e) {
    const Index column = a.indices[e];
    std::size_t step = 1;
    for (; f + step <= b.length && b.indices[f + step - 1] < column; step *= 2) f += step;
    f = std::lower_bound(b.indices + f, b.indices + std::min(f + step - 1, b.length), column) -
        b.indices;
    if (f == b.length) break;
    if (b.indices[f] != column) continue;
    sum += static_cast<T>(a.values[e]) * static_cast<T>(b.values[f++]);
    shared = true;
  }
  return shared ? scale * sum : 0;
}

/// Four scalar sums, which on a Xeon take half the time of AVX-512's gathers.
template <class T>
HWY_INLINE T gatheredDot(const T* dense, Row row) {
  constexpr std::size_t kSums = 4;
  const auto term = [&](std::size_t f) {
    return dense[row.indices[f]] * static_cast<T>(row.values[f]);
  };
  T sums[kSums] = {};
  std::size_t f = 0;
  for (; f + kSums <= row.length; f += kSums) {
    for (std::size_t k = 0; k < kSums; ++k) sums[k] += term(f + k);
  }
  for (; f < row.length; ++f) sums[0] += term(f);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

template <class T>
HWY_INLINE void scatter(Row row, MaskedWork<T>& work) {
  if (work.scattered.data() == row.indices && work.scattered.size() == row.length) return;
  T* dense = work.denseRow.data();
  for (const Index column : work.scattered) dense[column] = 0;
  for (std::size_t e = 0; e < row.length; ++e)
    dense[row.indices[e]] = static_cast<T>(row.values[e]);
  work.scattered = {row.indices, row.length};
}

template <class T, bool Gathers>
void sampleEntries(const MaskedOperands& shared, std::uint64_t begin, std::uint64_t end,
                   MaskedWork<T>& work) {
  const auto [mask, x, y, out] = shared;  // Copies, which the stores cannot alias.
  const T* dense = work.denseRow.data();
  std::uint64_t terms = 0;
  std::size_t i = std::ranges::upper_bound(mask.offsets, begin) - mask.offsets.begin() - 1;
  for (std::uint64_t e = begin; e < end; ++i) {
    const std::uint64_t rowEnd = std::min(end, mask.offsets[i + 1]);
    if (e == rowEnd) continue;
    const Row left = rowOf(x, i);
    if constexpr (Gathers) scatter(left, work);
    for (; e < rowEnd; ++e) {
      if (e + 2 * kAhead < mask.entries()) {
        hwy::Prefetch(&y.offsets[mask.indices[e + 2 * kAhead]]);
        const std::uint64_t next = y.offsets[mask.indices[e + kAhead]];
        if (next + kPrefetchedEntries <= y.entries()) {
          prefetchValues(&y.indices[next], kPrefetchedEntries);
          prefetchValues(&y.values[next], kPrefetchedEntries);
        }
      }
      const Row right = rowOf(y, mask.indices[e]);
      if constexpr (!Gathers) {
        terms += std::min(left.length, right.length);
        out[e] = searchedProduct<T>(mask.values[e], left, right);
      } else if (right.length > 2 * left.length + kPostponingCost) {
        work.postponed.push_back({e, static_cast<Index>(i), mask.indices[e]});
      } else {
        terms += right.length;
        // Adding 0 turns −0 into 0. A NaN may come from a zero that stands for an absent cell.
        const double product = mask.values[e] * gatheredDot(dense, right) + 0.0;
        out[e] = std::isnan(product) ? searchedProduct<T>(mask.values[e], left, right) : product;
      }
    }
  }
  work.terms += terms;
}

MaskedKernels<double> doubleMaskedKernels() {
  return {&sampleEntries<double, true>, &sampleEntries<double, false>};
}
MaskedKernels<float> floatMaskedKernels() {
  return {&sampleEntries<float, true>, &sampleEntries<float, false>};
}

}  // namespace
}  // namespace fibra::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fibra::cpu {

HWY_EXPORT(doubleMaskedKernels);
HWY_EXPORT(floatMaskedKernels);

template <>
MaskedKernels<double> maskedKernels() {
  return HWY_DYNAMIC_DISPATCH(doubleMaskedKernels)();
}

template <>
MaskedKernels<float> maskedKernels() {
  return HWY_DYNAMIC_DISPATCH(floatMaskedKernels)();
}

}  // namespace fibra::cpu
#endif
