#include "fibra/cpu/products/sparse_kernels.hpp"

#include <algorithm>

#include "fibra/base/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "products/sparse_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "fibra/cpu/simd_tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace fibra::cpu::HWY_NAMESPACE {
namespace {

/// Vectors of a row that are summed in registers at once.
constexpr std::size_t kStripVectors = 8;
constexpr std::size_t kBlockVectors = 4;
constexpr std::uint64_t kLeastBlockLength = 8;
/// How far ahead of its use a gathered row is asked for, in bytes of such rows.
constexpr std::size_t kPrefetchBytes = 4096;

template <class T>
std::size_t prefetchDistance(std::size_t width) {
  return std::clamp<std::size_t>(kPrefetchBytes / (width * sizeof(T) + 1), 4, 24);
}

template <class D>
HWY_INLINE void storeAsDoubles(D tag, hn::Vec<D> sums, double* to, bool stream) {
  if constexpr (hn::MaxLanes(tag) == 1) {
    *to = hn::GetLane(sums);
  } else if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
    constexpr Tag<double> kWide;
    storeAsDoubles(kWide, hn::PromoteLowerTo(kWide, sums), to, stream);
    storeAsDoubles(kWide, hn::PromoteUpperTo(kWide, sums), to + kLanes<double>, stream);
  } else if (stream) {
    hn::Stream(sums, tag, to);
  } else {
    hn::StoreU(sums, tag, to);
  }
}

/// One row's sums for `columns` columns from `column` on. If those are not whole vectors, the last
/// vector overlaps the one before it, so that nothing needs a mask.
template <class D, std::size_t Vectors, bool Further, class T = hn::TFromD<D>>
HWY_INLINE void sumStrip(const SpmmPanel<T>& panel, std::uint64_t begin, std::uint64_t end,
                         std::size_t column, std::size_t columns, std::size_t ahead, double* row) {
  constexpr D kTag;
  constexpr std::size_t kStep = hn::MaxLanes(kTag);
  const Index* indices = panel.a.indices.data();
  const double* values = panel.a.values.data();
  const T* b = panel.b.values + column;
  const std::size_t stride = panel.b.stride;
  // Negative where the only vector overlaps the strip before.
  const auto placeOf = [&](std::size_t v) {
    return static_cast<std::ptrdiff_t>(v + 1 < Vectors ? v * kStep : columns - kStep);
  };

  hn::Vec<D> sums[Vectors];
  for (auto& sum : sums) sum = hn::Zero(kTag);
  for (std::uint64_t e = begin; e < end; ++e) {
    if (ahead != 0) prefetchValues(b + indices[e + ahead] * stride, Vectors * kStep);
    hn::Vec<D> scales[Vectors];
    for (auto& scale : scales) scale = hn::Set(kTag, static_cast<T>(values[e]));
    if constexpr (Further) {
      for (const auto& [rowOf, factor, prefetch] : panel.further) {
        const T* strip = factor.values + column;
        if (prefetch) prefetchValues(strip + rowOf[e + ahead] * factor.stride, Vectors * kStep);
        const T* gathered = strip + rowOf[e] * factor.stride;
        for (std::size_t v = 0; v < Vectors; ++v) {
          scales[v] = hn::Mul(scales[v], hn::LoadU(kTag, gathered + placeOf(v)));
        }
      }
    }
    const T* gathered = b + indices[e] * stride;
    for (std::size_t v = 0; v < Vectors; ++v) {
      sums[v] = hn::MulAdd(scales[v], hn::LoadU(kTag, gathered + placeOf(v)), sums[v]);
    }
  }
  for (std::size_t v = 0; v < Vectors; ++v) {
    storeAsDoubles(kTag, sums[v], row + column + placeOf(v), panel.stream);
  }
}

/// A register block: `Rows` rows with the same columns share each load of B. They are `length`
/// entries long, from `begin` on. The last strip overlaps the one before it.
template <std::size_t Rows, class T>
void sumBlock(const SpmmPanel<T>& panel, std::uint64_t begin, std::uint64_t length,
              Columns<double> c) {
  constexpr Tag<T> kTag;
  constexpr std::size_t kStrip = kBlockVectors * kLanes<T>;
  const Index* indices = &panel.a.indices[begin];
  const double* values = &panel.a.values[begin];
  const std::size_t stride = panel.b.stride;
  for (std::size_t next = 0; next < panel.width; next += kStrip) {
    const std::size_t column = std::min(next, panel.width - kStrip);
    const T* b = panel.b.values + column;
    hn::Vec<Tag<T>> sums[Rows][kBlockVectors];
    for (auto& row : sums) {
      for (auto& sum : row) sum = hn::Zero(kTag);
    }
    for (std::uint64_t e = 0; e < length; ++e) {
      hn::Vec<Tag<T>> scales[Rows];
      for (std::size_t r = 0; r < Rows; ++r)
        scales[r] = hn::Set(kTag, static_cast<T>(values[r * length + e]));
      const T* gathered = b + indices[e] * stride;
      for (std::size_t v = 0; v < kBlockVectors; ++v) {
        const auto part = hn::LoadU(kTag, gathered + v * kLanes<T>);
        for (std::size_t r = 0; r < Rows; ++r) sums[r][v] = hn::MulAdd(scales[r], part, sums[r][v]);
      }
    }
    for (std::size_t r = 0; r < Rows; ++r) {
      for (std::size_t v = 0; v < kBlockVectors; ++v)
        storeAsDoubles(kTag, sums[r][v], c.values + r * c.stride + column + v * kLanes<T>,
                       panel.stream);
    }
  }
}

/// How many rows from the first on have its columns, up to 3, as the unknowns of a mesh's node do.
HWY_INLINE std::size_t rowsAlike(const Index* indices, std::span<const std::uint64_t> bounds) {
  const std::uint64_t length = bounds[1] - bounds[0];
  std::size_t rows = 1;
  while (rows < 3 && rows + 1 < bounds.size() && length >= kLeastBlockLength &&
         bounds[rows + 1] - bounds[rows] == length && indices[bounds[0]] == indices[bounds[rows]] &&
         std::equal(indices + bounds[0], indices + bounds[1], indices + bounds[rows]))
    ++rows;
  return rows;
}

/// Each row as strips of `kStripVectors`, and a last one of `LastVectors`.
template <class D, std::size_t LastVectors, bool Further, class T = hn::TFromD<D>>
void sumRows(const SpmmPanel<T>& shared, std::span<const std::uint64_t> bounds, Columns<double> c) {
  constexpr std::size_t kStrip = kStripVectors * hn::MaxLanes(D());
  const SpmmPanel<T> panel = shared;  // A copy, which the stores cannot alias.
  const std::size_t lastColumn = (panel.width - 1) / kStrip * kStrip;
  const std::size_t distance = panel.prefetch ? prefetchDistance<T>(panel.width) : 0;
  // Blocks do not prefetch, and their overlap may waste a quarter.
  const bool blocks = !Further && !panel.prefetch && panel.width >= kBlockVectors * kLanes<T> &&
                      4 * hwy::RoundUpTo(panel.width, kBlockVectors * kLanes<T>) <= 5 * panel.width;
  for (std::size_t r = 0; r + 1 < bounds.size(); ++r) {
    double* row = c.values + r * c.stride;
    const std::uint64_t begin = bounds[r];
    const std::uint64_t end = bounds[r + 1];
    if (const std::size_t alike = blocks ? rowsAlike(panel.a.indices.data(), bounds.subspan(r)) : 1;
        alike > 1) {
      (alike == 3 ? sumBlock<3, T> : sumBlock<2, T>)(shared, begin, end - begin, {row, c.stride});
      r += alike - 1;
      continue;
    }
    const std::size_t ahead = end + distance <= panel.a.entries() ? distance : 0;
    for (std::size_t column = 0; column < lastColumn; column += kStrip) {
      sumStrip<D, kStripVectors, Further>(panel, begin, end, column, kStrip, ahead, row);
    }
    sumStrip<D, LastVectors, Further>(panel, begin, end, lastColumn, panel.width - lastColumn,
                                      ahead, row);
  }
}

template <class D, std::size_t Vectors = kStripVectors>
auto rowKernel(std::size_t width, bool further) {
  if constexpr (Vectors > 1) {
    if ((width - 1) / hn::MaxLanes(D()) % kStripVectors + 1 < Vectors) {
      return rowKernel<D, Vectors - 1>(width, further);
    }
  }
  return further ? &sumRows<D, Vectors, true> : &sumRows<D, Vectors, false>;
}

template <class T>
void spmm(const SpmmPanel<T>& panel, std::span<const std::uint64_t> bounds, Columns<double> c) {
  const bool further = !panel.further.empty();
  (panel.width < kLanes<T> ? rowKernel<hn::CappedTag<T, 1>>(panel.width, further)
                           : rowKernel<Tag<T>>(panel.width, further))(panel, bounds, c);
  if (panel.stream) hwy::FlushStream();
}

/// `Count` entries of one row from `first` on, which share the loads of X.
template <std::size_t Count, class T>
HWY_INLINE void sampleEntries(const SddmmPanel<T>& panel, const T* x, std::uint64_t first,
                              std::size_t ahead, double* out) {
  constexpr Tag<T> kTag;
  const T* y[Count];
  hn::Vec<Tag<T>> sums[Count];
  for (std::size_t n = 0; n < Count; ++n) {
    y[n] = panel.y.values + panel.s.indices[first + n] * panel.y.stride;
    sums[n] = hn::Zero(kTag);
    if (ahead != 0) {
      prefetchValues(panel.y.values + panel.s.indices[first + n + ahead] * panel.y.stride,
                     panel.width);
    }
  }
  std::size_t k = 0;
  for (; k + kLanes<T> <= panel.width; k += kLanes<T>) {
    const auto left = hn::LoadU(kTag, x + k);
    for (std::size_t n = 0; n < Count; ++n) {
      sums[n] = hn::MulAdd(left, hn::LoadU(kTag, y[n] + k), sums[n]);
    }
  }
  for (std::size_t n = 0; n < Count; ++n) {
    T dot = hn::ReduceSum(kTag, sums[n]);
    for (std::size_t rest = k; rest < panel.width; ++rest) dot += x[rest] * y[n][rest];
    const double sum = panel.first ? dot : out[first + n] + dot;
    out[first + n] = panel.last ? panel.s.values[first + n] * sum : sum;
  }
}

template <class T>
void sddmm(const SddmmPanel<T>& shared, std::uint64_t begin, std::uint64_t end, double* out) {
  constexpr std::size_t kTogether = 4;
  const SddmmPanel<T> panel = shared;
  const auto& offsets = panel.s.offsets;
  const std::size_t distance = panel.prefetch ? prefetchDistance<T>(panel.width) : 0;
  std::size_t row = std::ranges::upper_bound(offsets, begin) - offsets.begin() - 1;
  for (std::uint64_t e = begin; e < end; ++row) {
    const std::uint64_t rowEnd = std::min(end, offsets[row + 1]);
    const std::size_t ahead = rowEnd + distance <= panel.s.entries() ? distance : 0;
    const T* x = panel.x.values + row * panel.x.stride;
    for (; e + kTogether <= rowEnd; e += kTogether)
      sampleEntries<kTogether>(panel, x, e, ahead, out);
    for (; e < rowEnd; ++e) sampleEntries<1>(panel, x, e, ahead, out);
  }
}

SparseKernels<double> doubleSparseKernels() { return {&spmm<double>, &sddmm<double>}; }
SparseKernels<float> floatSparseKernels() { return {&spmm<float>, &sddmm<float>}; }

}  // namespace
}  // namespace fibra::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fibra::cpu {

HWY_EXPORT(doubleSparseKernels);
HWY_EXPORT(floatSparseKernels);

template <>
SparseKernels<double> sparseKernels() {
  return HWY_DYNAMIC_DISPATCH(doubleSparseKernels)();
}

template <>
SparseKernels<float> sparseKernels() {
  return HWY_DYNAMIC_DISPATCH(floatSparseKernels)();
}

}  // namespace fibra::cpu
#endif
