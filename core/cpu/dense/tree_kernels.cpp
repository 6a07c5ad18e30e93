#include "fibra/cpu/dense/tree_kernels.hpp"

#include <algorithm>
#include <tuple>

#include "fibra/base/buffer.hpp"
#include "fibra/base/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/tree_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "fibra/cpu/simd_tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace fibra::cpu::HWY_NAMESPACE {
namespace {

/// A register tile has up to so many components, by so many rows or vectors of cells.
constexpr std::size_t kTileRank = 4;
constexpr std::size_t kTileCells = 3;
/// Of a row. A tile's rows stay in the first-level cache while the components take turns.
constexpr std::size_t kBlockBytes = 4096;
/// The rows that are summed in registers, and a block's columns, which are whole tiles.
constexpr std::size_t kSumRows = 16;
constexpr std::size_t kSumColumns = 192;

template <class T>
using Vector = hn::Vec<Tag<T>>;

template <class T>
HWY_INLINE hn::Mask<Tag<T>> holesOf(Vector<T> cells) {
  constexpr Tag<T> kTag;
  constexpr hn::RebindToUnsigned<Tag<T>> kBits;
  return hn::RebindMask(kTag,
                        hn::Eq(hn::BitCast(kBits, cells), hn::BitCast(kBits, hn::SignBit(kTag))));
}

/// Unless it is `Whole`, only `count` lanes are read, and the others are 0.
template <bool Whole, class T>
HWY_INLINE Vector<T> loadSome(const T* values, std::size_t count) {
  return Whole ? hn::LoadU(Tag<T>(), values) : hn::LoadN(Tag<T>(), values, count);
}

template <class T, bool Whole, std::size_t Rows, std::size_t Rank>
HWY_INLINE void addDotStep(const Cells<T>& x, Strands<const T> k, std::size_t j,
                           Vector<T> (&sums)[Rows][Rank]) {
  Vector<T> cells[Rows];
  for (std::size_t i = 0; i < Rows; ++i)
    cells[i] = loadSome<Whole>(x.values + i * x.stride + j, x.columns - j);
  for (std::size_t r = 0; r < Rank; ++r) {
    const Vector<T> factor = loadSome<Whole>(k[r] + j, x.columns - j);
    for (std::size_t i = 0; i < Rows; ++i) sums[i][r] = hn::MulAdd(cells[i], factor, sums[i][r]);
  }
}

/// For the first `Rows` rows and `Rank` components. It asks for the cells `ahead` of those it
/// reads.
template <class T, std::size_t Rows, std::size_t Rank>
HWY_INLINE void addDotTile(const Cells<T>& x, Strands<const T> k, Strands<T> out,
                           const Cells<T>& ahead) {
  constexpr Tag<T> kTag;
  Vector<T> sums[Rows][Rank];
  for (auto& row : sums) {
    for (auto& sum : row) sum = hn::Zero(kTag);
  }
  const auto [next, step, asked] = std::tuple(ahead.values, ahead.stride, ahead.rows);
  std::size_t j = 0;
  for (; j + kLanes<T> <= x.columns; j += kLanes<T>) {
    for (std::size_t i = 0; i < asked; ++i) hwy::Prefetch(next + i * step + j);
    addDotStep<T, true>(x, k, j, sums);
  }
  if (j < x.columns) addDotStep<T, false>(x, k, j, sums);
  for (std::size_t r = 0; r < Rank; ++r) {
    for (std::size_t i = 0; i < Rows; ++i) out[r][i] += hn::ReduceSum(kTag, sums[i][r]);
  }
}

template <class T, std::size_t Rank>
void addDotsOfRank(Cells<T> x, Strands<const T> k, Strands<T> out, const Cells<T>& ahead) {
  if (x.rows == kTileCells) return addDotTile<T, kTileCells, Rank>(x, k, out, ahead);
  for (std::size_t i = 0; i < x.rows; ++i, x.values += x.stride)
    addDotTile<T, 1, Rank>(x, k, out.from(i), {});
}

template <class T, bool Whole, std::size_t Vectors, std::size_t Rank>
HWY_INLINE void addSumTile(const Cells<T>& x, Strands<const T> k, Strands<T> out, std::size_t j,
                           const Cells<T>& ahead) {
  constexpr Tag<T> kTag;
  const std::size_t count = x.columns - j;
  for (std::size_t i = 0; i < ahead.rows; ++i)
    prefetchValues(ahead.values + i * ahead.stride + j, Vectors * kLanes<T>);
  Vector<T> sums[Rank][Vectors];
  for (std::size_t r = 0; r < Rank; ++r) {
    for (std::size_t v = 0; v < Vectors; ++v)
      sums[r][v] = loadSome<Whole>(out[r] + j + v * kLanes<T>, count);
  }
  for (std::size_t i = 0; i < x.rows; ++i) {
    const T* row = x.values + i * x.stride + j;
    Vector<T> cells[Vectors];
    for (std::size_t v = 0; v < Vectors; ++v)
      cells[v] = loadSome<Whole>(row + v * kLanes<T>, count);
    for (std::size_t r = 0; r < Rank; ++r) {
      const Vector<T> factor = hn::Set(kTag, k[r][i]);
      for (std::size_t v = 0; v < Vectors; ++v)
        sums[r][v] = hn::MulAdd(cells[v], factor, sums[r][v]);
    }
  }
  for (std::size_t r = 0; r < Rank; ++r) {
    for (std::size_t v = 0; Whole && v < Vectors; ++v)
      hn::StoreU(sums[r][v], kTag, out[r] + j + v * kLanes<T>);
    if (!Whole) hn::StoreN(sums[r][0], kTag, out[r] + j, count);
  }
}

template <class T, std::size_t Rank>
void addSumsOfRank(Cells<T> x, Strands<const T> k, Strands<T> out, const Cells<T>& ahead) {
  std::size_t j = 0;
  for (; j + kTileCells * kLanes<T> <= x.columns; j += kTileCells * kLanes<T>)
    addSumTile<T, true, kTileCells, Rank>(x, k, out, j, ahead);
  for (; j < x.columns; j += kLanes<T>) addSumTile<T, false, 1, Rank>(x, k, out, j, ahead);
}

template <class T, bool Dots, std::size_t Rank = kTileRank>
auto tileKernel(std::size_t rank) {
  if constexpr (Rank > 1) {
    if (rank < Rank) return tileKernel<T, Dots, Rank - 1>(rank);
  }
  return Dots ? &addDotsOfRank<T, Rank> : &addSumsOfRank<T, Rank>;
}

/// Each block of cells meets the components in groups of even size. The groups share the asking
/// for the next block.
template <class T, bool Dots>
void contract(const Cells<T>& x, Strands<const T> k, std::size_t rank, Strands<T> out) {
  [[maybe_unused]] const FlushSubnormals flush;
  constexpr std::size_t kRows = Dots ? kTileCells : kSumRows;
  constexpr std::size_t kColumns = Dots ? kBlockBytes / sizeof(T) : kSumColumns;
  const std::size_t groups = (rank + kTileRank - 1) / kTileRank;
  for (std::size_t j = 0; j < x.columns; j += kColumns) {
    for (std::size_t i = 0; i < x.rows; i += kRows) {
      const Cells<T> cells{x.values + i * x.stride + j, x.stride, std::min(kRows, x.rows - i),
                           std::min(kColumns, x.columns - j)};
      const std::size_t next = std::min(kRows, x.rows - i - cells.rows);
      for (std::size_t group = 0, r = 0; group < groups; ++group) {
        const std::size_t count = (rank - r + groups - group - 1) / (groups - group);
        const std::size_t asked = next * group / groups;
        const Cells<T> ahead{cells.values + (kRows + asked) * x.stride, x.stride,
                             next * (group + 1) / groups - asked, cells.columns};
        tileKernel<T, Dots>(count)(cells, {k[r] + (Dots ? j : i), k.stride},
                                   {out[r] + (Dots ? i : j), out.stride}, ahead);
        r += count;
      }
    }
  }
}

template <class T, bool Whole, std::size_t Vectors>
HWY_INLINE void addResidualTile(const T* cells, std::size_t count, Strands<const T> left,
                                Strands<const T> right, std::size_t rank, Vector<T>& products,
                                Vector<T>& squares) {
  constexpr Tag<T> kTag;
  Vector<T> model[Vectors];
  for (auto& part : model) part = hn::Zero(kTag);
  for (std::size_t r = 0; r < rank; ++r) {
    const Vector<T> factor = hn::Set(kTag, *left[r]);
    for (std::size_t v = 0; v < Vectors; ++v)
      model[v] = hn::MulAdd(factor, loadSome<Whole>(right[r] + v * kLanes<T>, count), model[v]);
  }
  Vector<T> product = hn::Zero(kTag);
  Vector<T> square = hn::Zero(kTag);
  for (std::size_t v = 0; v < Vectors; ++v) {
    const Vector<T> x = loadSome<Whole>(cells + v * kLanes<T>, count);
    const Vector<T> residual = hn::IfThenZeroElse(holesOf<T>(x), hn::Sub(x, model[v]));
    product = hn::MulAdd(x, model[v], product);
    square = hn::MulAdd(residual, residual, square);
  }
  products = hn::Add(products, product);
  squares = hn::Add(squares, square);
}

template <class T>
void addResiduals(const Cells<T>& x, Strands<const T> left, Strands<const T> right,
                  std::size_t rank, double* sums) {
  [[maybe_unused]] const FlushSubnormals flush;
  constexpr Tag<T> kTag;
  constexpr std::size_t kVectors = 8;
  constexpr std::size_t kColumns = kBlockBytes / sizeof(T);
  for (std::size_t first = 0; first < x.columns; first += kColumns) {
    const std::size_t end = std::min(first + kColumns, x.columns);
    Vector<T> products = hn::Zero(kTag);
    Vector<T> squares = hn::Zero(kTag);
    for (std::size_t i = 0; i < x.rows; ++i) {
      const T* row = x.values + i * x.stride;
      std::size_t j = first;
      for (; j + kVectors * kLanes<T> <= end; j += kVectors * kLanes<T>) {
        if (i + 2 < x.rows) prefetchValues(row + 2 * x.stride + j, kVectors * kLanes<T>);
        addResidualTile<T, true, kVectors>(row + j, 0, left.from(i), right.from(j), rank, products,
                                           squares);
      }
      for (; j < end; j += kLanes<T>)
        addResidualTile<T, false, 1>(row + j, end - j, left.from(i), right.from(j), rank, products,
                                     squares);
    }
    sums[0] += hn::ReduceSum(kTag, products);
    sums[1] += hn::ReduceSum(kTag, squares);
  }
}

/// The method of the Four Russians: the sums of all 16 subsets of 4 columns are tabled, so that a
/// row adds once for 4 cells.
template <class T, std::size_t Vectors>
void sumSubsetPanel(const Bits& x, Strands<const T> k, std::size_t rank, Strands<T> out) {
  if constexpr (Vectors > 1) {
    if (rank <= (Vectors - 1) * kLanes<T>) return sumSubsetPanel<T, Vectors - 1>(x, k, rank, out);
  }
  constexpr Tag<T> kTag;
  constexpr std::size_t kWidth = Vectors * kLanes<T>;
  constexpr std::size_t kNibbles = Bits::kWordBits / 4;
  HWY_ALIGN T subsets[kNibbles][16][kWidth] = {};
  Buffer<T> sums(x.rows * kWidth, 0);
  for (std::size_t first = 0; first < x.columns; first += Bits::kWordBits) {
    const std::size_t count = std::min(Bits::kWordBits, x.columns - first);
    for (std::size_t r = 0; r < rank; ++r) {
      for (std::size_t j = 0; j < count; ++j) subsets[j / 4][1U << (j % 4)][r] = k[r][first + j];
    }
    for (auto& table : subsets) {
      for (const unsigned subset : {3U, 5U, 6U, 7U, 9U, 10U, 11U, 12U, 13U, 14U, 15U}) {
        const unsigned rest = subset & (subset - 1);
        for (std::size_t c = 0; c < kWidth; c += kLanes<T>) {
          hn::Store(
              hn::Add(hn::Load(kTag, table[rest] + c), hn::Load(kTag, table[subset - rest] + c)),
              kTag, table[subset] + c);
        }
      }
    }
    const std::uint32_t* words = x.words + first / Bits::kWordBits * x.stride;
    T* HWY_RESTRICT row = sums.data();
    for (std::size_t i = 0, rows = x.rows; i < rows; ++i, row += kWidth) {
      const std::uint32_t word = words[i];
      Vector<T> sum[Vectors];
      for (std::size_t v = 0; v < Vectors; ++v) sum[v] = hn::Load(kTag, row + v * kLanes<T>);
      for (std::size_t n = 0; n < kNibbles; ++n) {
        const T* subset = subsets[n][word >> (4 * n) & 15U];
        for (std::size_t v = 0; v < Vectors; ++v)
          sum[v] = hn::Add(sum[v], hn::Load(kTag, subset + v * kLanes<T>));
      }
      for (std::size_t v = 0; v < Vectors; ++v) hn::Store(sum[v], kTag, row + v * kLanes<T>);
    }
  }
  for (std::size_t r = 0; r < rank; ++r) {
    for (std::size_t i = 0; i < x.rows; ++i) out[r][i] = sums[i * kWidth + r];
  }
}

/// A panel's tables take up to 24 KiB.
template <class T>
void sumSubsets(const Bits& x, Strands<const T> k, std::size_t rank, Strands<T> out) {
  [[maybe_unused]] const FlushSubnormals flush;
  constexpr std::size_t kVectors = std::min<std::size_t>(192 / (kLanes<T> * sizeof(T)), 6);
  const std::size_t vectors = hwy::DivCeil(rank, kLanes<T>);
  const std::size_t width = hwy::DivCeil(vectors, hwy::DivCeil(vectors, kVectors)) * kLanes<T>;
  for (std::size_t r = 0; r < rank; r += width)
    sumSubsetPanel<T, kVectors>(x, {k[r], k.stride}, std::min(width, rank - r),
                                {out[r], out.stride});
}

template <class T>
TreeKernels<T> treeTable() {
  return {&contract<T, true>, &contract<T, false>, &sumSubsets<T>, &addResiduals<T>};
}

TreeKernels<double> doubleTreeKernels() { return treeTable<double>(); }
TreeKernels<float> floatTreeKernels() { return treeTable<float>(); }

}  // namespace
}  // namespace fibra::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fibra::cpu {

HWY_EXPORT(doubleTreeKernels);
HWY_EXPORT(floatTreeKernels);

template <>
TreeKernels<double> treeKernels() {
  return HWY_DYNAMIC_DISPATCH(doubleTreeKernels)();
}

template <>
TreeKernels<float> treeKernels() {
  return HWY_DYNAMIC_DISPATCH(floatTreeKernels)();
}

}  // namespace fibra::cpu
#endif
