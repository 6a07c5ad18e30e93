#include "fibra/cpu/products/dense_kernels.hpp"

#include <algorithm>

#include "fibra/base/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "products/dense_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "fibra/cpu/simd_tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace fibra::cpu::HWY_NAMESPACE {
namespace {

/// The rows of B, or of a Gram's operands, that stay in the first-level cache together.
constexpr std::size_t kInnerBlock = 64;
constexpr std::size_t kGramBlock = 32;
/// The rows of A that share such a block of B, where there are several.
constexpr std::size_t kRowBlock = 32;
/// A Gram's sums pass to FP64 after this many rows.
constexpr std::size_t kGramRun = 4096;
/// A narrow operand is asked for this many values before they are needed.
constexpr std::size_t kValuesAhead = 512;

template <class T>
struct Block {
  const T* values;
  std::size_t stride;
};

/// A block of a matrix with at least `paddedRows` rows and `paddedColumns` columns. It is copied to
/// `scratch` only if it must be converted or padded. Results that read the padding are dropped.
template <class T>
HWY_INLINE Block<T> blockOf(DenseView matrix, Range rows, Range columns, std::size_t paddedRows,
                            std::size_t paddedColumns, T* scratch) {
  const std::size_t width = columns.end - columns.begin;
  if constexpr (std::is_same_v<T, double>) {
    if (rows.end - rows.begin == paddedRows && width == paddedColumns) {
      return {matrix.row(rows.begin) + columns.begin, matrix.columns};
    }
  }
  for (std::size_t i = rows.begin; i < rows.end; ++i) {
    const double* from = matrix.row(i) + columns.begin;
    T* to = scratch + (i - rows.begin) * paddedColumns;
    for (std::size_t j = 0; j < width; ++j) to[j] = static_cast<T>(from[j]);
  }
  return {scratch, paddedColumns};
}

/// The `count` values that lie `kValuesAhead` past `first`.
HWY_INLINE void prefetchAhead(DenseView matrix, std::size_t first, std::size_t count) {
  if (first + kValuesAhead + count > matrix.rows * matrix.columns) return;
  prefetchValues(matrix.values + first + kValuesAhead, count);
}

HWY_INLINE void streamLines(const double* from, std::size_t count, double* to) {
  constexpr Tag<double> kTag;
  for (std::size_t k = 0; k < count; k += kLanes<double>) {
    hn::Stream(hn::LoadU(kTag, from + k), kTag, to + k);
  }
}

template <class T>
HWY_INLINE void writeRows(const T* sums, std::size_t rows, Packed<T> b, double* c, bool stream) {
  if constexpr (std::is_same_v<T, double>) {
    if (stream) return streamLines(sums, rows * b.width, c);
  }
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < b.width; ++j) c[i * b.width + j] = sums[i * b.stride + j];
  }
}

template <class T>
void timesThin(DenseView a, Range rows, Range inner, Packed<T> b, double* c, bool stream) {
  // With all of B in the cache, a band at a time lets reading, summing and writing overlap.
  const bool tiny = a.columns <= kInnerBlock;
  const std::size_t step = tiny ? kTileRows : kRowBlock;
  Buffer<T> sums(step * b.stride);
  Buffer<T> scratch(kTileRows * kInnerBlock, 0);
  for (std::size_t top = rows.begin; top < rows.end; top += step) {
    const std::size_t bottom = std::min(rows.end, top + step);
    if (tiny) prefetchAhead(a, top * a.columns, step * a.columns);
    for (std::size_t k = inner.begin; k < inner.end; k += kInnerBlock) {
      const std::size_t depth = std::min(kInnerBlock, inner.end - k);
      for (std::size_t i = top; i < bottom; i += kTileRows) {
        const Range band{i, std::min(bottom, i + kTileRows)};
        for (std::size_t r = band.begin; r < band.end && k + 2 * kInnerBlock <= inner.end; ++r) {
          prefetchValues(a.row(r) + k + kInnerBlock, kInnerBlock);
        }
        const Block<T> left = blockOf(a, band, {k, k + depth}, kTileRows, depth, scratch.data());
        const Band<T> product{left.values,
                              left.stride,
                              1,
                              b.values + k * b.stride,
                              depth,
                              b.stride,
                              &sums[(i - top) * b.stride]};
        k == inner.begin ? multiplyBand<T, false>(product) : multiplyBand<T, true>(product);
      }
    }
    writeRows(sums.data(), bottom - top, b, c + (top - rows.begin) * b.width, stream);
  }
  if (stream) hwy::FlushStream();
}

template <class T>
void addGram(DenseView a, DenseView b, Range rows, double* c) {
  const bool symmetric = a.values == b.values && a.columns == b.columns;
  const std::size_t width = hwy::RoundUpTo(b.columns, std::max(kLanes<T>, kTileRows));
  const std::size_t height = hwy::RoundUpTo(a.columns, kTileRows);
  Buffer<T> sums(height * width);
  Buffer<T> scratch(kGramBlock * (height + width), 0);
  for (std::size_t run = rows.begin; run < rows.end; run += kGramRun) {
    std::ranges::fill(sums, 0);
    for (std::size_t top = run; top < std::min(rows.end, run + kGramRun); top += kGramBlock) {
      const Range block{top, std::min(rows.end, top + kGramBlock)};
      const std::size_t depth = block.end - top;
      const Block<T> right = blockOf(b, block, {0, b.columns}, depth, width, scratch.data());
      const Block<T> left = symmetric ? right
                                      : blockOf(a, block, {0, a.columns}, depth, height,
                                                &scratch[kGramBlock * width]);
      for (std::size_t i = 0; i < height; i += kTileRows) {
        // Each band asks for its share of the next block.
        const auto prefetchShare = [&](DenseView matrix) {
          const std::size_t share = kGramBlock * matrix.columns * kTileRows / height;
          prefetchAhead(matrix, block.end * matrix.columns + i / kTileRows * share, share);
        };
        prefetchShare(a);
        if (!symmetric) prefetchShare(b);
        multiplyBand<T, true>(
            {left.values + i, 1, left.stride, right.values, depth, width, &sums[i * width]},
            symmetric ? hwy::RoundDownTo(i, kLanes<T>) : 0);
      }
    }
    for (std::size_t i = 0; i < a.columns; ++i) {
      for (std::size_t j = 0; j < b.columns; ++j) c[i * b.columns + j] += sums[i * width + j];
    }
  }
}

/// Copies a block of A, or of its transpose, so that the `kTileRows` rows of a band lie together
/// at each depth.
template <class T>
void packBands(DenseView a, bool transposed, Range rows, Range inner, T* HWY_RESTRICT packed) {
  const std::size_t depth = inner.end - inner.begin;
  for (std::size_t top = 0; top < rows.end - rows.begin; top += kTileRows) {
    const std::size_t height = std::min(kTileRows, rows.end - rows.begin - top);
    for (std::size_t k = 0; k < depth; ++k) {
      for (std::size_t i = 0; i < height; ++i) {
        const std::size_t row = rows.begin + top + i;
        packed[top * depth + k * kTileRows + i] =
            static_cast<T>(transposed ? a.row(inner.begin + k)[row] : a.row(row)[inner.begin + k]);
      }
    }
  }
}

/// A strip of B stays in the first-level cache while the bands of A pass it from the second.
template <class T>
void multiplyBlock(DenseView a, bool transposeA, DenseView b, Range rows, Range columns, double* c,
                   const Job& job) {
  constexpr std::size_t kStrip = 3 * kLanes<T>;
  constexpr std::size_t kDepth = 128;
  const std::size_t height = hwy::RoundUpTo(rows.end - rows.begin, kTileRows);
  const std::size_t width = hwy::RoundUpTo(columns.end - columns.begin, kStrip);
  // Strip after strip. Results that read the padding are dropped.
  Buffer<T> sums(height * width, 0);
  Buffer<T> bands(height * kDepth, 0);
  Buffer<T> strips(kDepth * width, 0);
  const auto forEachStrip = [&](auto visit) {
    for (std::size_t j = 0; j < width; j += kStrip)
      visit(j, std::min(kStrip, columns.end - columns.begin - j));
  };
  for (std::size_t first = 0; first < b.rows; first += kDepth) {
    job.throwIfStopped();
    const std::size_t depth = std::min(kDepth, b.rows - first);
    packBands(a, transposeA, rows, {first, first + depth}, bands.data());
    for (std::size_t k = 0; k < depth; ++k) {
      forEachStrip([&](std::size_t j, std::size_t count) {
        std::copy_n(b.row(first + k) + columns.begin + j, count, &strips[j * kDepth + k * kStrip]);
      });
    }
    forEachStrip([&](std::size_t j, std::size_t /*count*/) {
      for (std::size_t i = 0; i < height; i += kTileRows)
        multiplyTile<T, 3, true>({&bands[i * depth], 1, kTileRows, &strips[j * kDepth], depth,
                                  kStrip, &sums[j * height + i * kStrip]},
                                 0);
    });
  }
  for (std::size_t i = 0; i < rows.end - rows.begin; ++i) {
    forEachStrip([&](std::size_t j, std::size_t count) {
      std::copy_n(&sums[j * height + i * kStrip], count,
                  c + (rows.begin + i) * b.columns + columns.begin + j);
    });
  }
}

template <class T>
double spin(std::size_t rounds) {
  constexpr Tag<T> kTag;
  constexpr std::size_t kChains = 12;
  hn::Vec<Tag<T>> sums[kChains];
  for (std::size_t n = 0; n < kChains; ++n) sums[n] = hn::Iota(kTag, n + rounds % 3);
  const auto half = hn::Set(kTag, T{0.5});
  for (std::size_t round = 0; round < rounds; ++round) {
    for (auto& sum : sums) sum = hn::MulAdd(sum, half, half);
  }
  for (std::size_t n = 1; n < kChains; ++n) sums[0] = hn::Add(sums[0], sums[n]);
  // Each lane of each chain converges to 1, so their sum counts them.
  return 2.0 * static_cast<double>(rounds) * hn::ReduceSum(kTag, sums[0]);
}

void streamAll(const double* from, std::size_t count, double* to) {
  streamLines(from, count, to);
  hwy::FlushStream();
}

double sumAll(const double* values, std::size_t count) {
  constexpr Tag<double> kTag;
  hn::Vec<Tag<double>> sums[kCacheLine / sizeof(double) / kLanes<double>];
  for (auto& sum : sums) sum = hn::Zero(kTag);
  for (const double* end = values + count; values < end;) {
    for (auto& sum : sums) {
      sum = hn::Add(sum, hn::Load(kTag, values));
      values += kLanes<double>;
    }
  }
  double total = 0;
  for (const auto& sum : sums) total += hn::ReduceSum(kTag, sum);
  return total;
}

template <class T>
DenseKernels<T> denseTable() {
  return {kLanes<T>, &timesThin<T>, &addGram<T>, &multiplyBlock<T>, &spin<T>};
}

DenseKernels<double> doubleDenseKernels() { return denseTable<double>(); }
DenseKernels<float> floatDenseKernels() { return denseTable<float>(); }

}  // namespace
}  // namespace fibra::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fibra::cpu {

HWY_EXPORT(doubleDenseKernels);
HWY_EXPORT(floatDenseKernels);
HWY_EXPORT(streamAll);
HWY_EXPORT(sumAll);

template <>
DenseKernels<double> denseKernels() {
  return HWY_DYNAMIC_DISPATCH(doubleDenseKernels)();
}

template <>
DenseKernels<float> denseKernels() {
  return HWY_DYNAMIC_DISPATCH(floatDenseKernels)();
}

void streamValues(const double* from, std::size_t count, double* to) {
  HWY_DYNAMIC_DISPATCH(streamAll)(from, count, to);
}

double sumValues(const double* values, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(sumAll)(values, count);
}

}  // namespace fibra::cpu
#endif
