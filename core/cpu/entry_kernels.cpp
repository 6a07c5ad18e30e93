#include "fibra/cpu/entry_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fibra/cpu/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "entry_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "fibra/cpu/simd_tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace fibra::cpu::HWY_NAMESPACE {
namespace {

/// Entries are taken so many at a time, and a pack is filled up with zeros.
constexpr std::size_t kGroup = 4;
constexpr std::size_t kNarrowVectors = 4;

/// `Width` 0 stands for any width.
template <class T, class Packed, std::size_t Width>
void packWide(const Products<T>& products, EntryRange entries, Packed* HWY_RESTRICT out) {
  constexpr Tag<Packed> kOut;
  constexpr hn::Rebind<T, Tag<Packed>> kTag;
  const std::size_t width = Width != 0 ? Width : products.width;
  const std::size_t stride = products.stride;
  const auto tables = products.tables;
  const bool prefetch = products.prefetch;
  const Index* index = products.indices + entries.begin * width;
  for (std::uint64_t e = entries.begin; e < entries.end; ++e, index += width, out += stride) {
    for (std::size_t k = 0; prefetch && k < width; ++k)
      prefetchValues(tables[k] + index[kPrefetchEntries * width + k] * stride, stride);
    const T* rows[Width != 0 ? Width : kMaxCpOrder];
    rows[0] = tables[0] + index[0] * stride;
    for (std::size_t k = 1; k < width; ++k) rows[k] = tables[k] + index[k] * stride;
    for (std::size_t c = 0; c < stride; c += kLanes<Packed>) {
      auto product = hn::Load(kTag, rows[0] + c);
      for (std::size_t k = 1; k < width; ++k)
        product = hn::Mul(product, hn::Load(kTag, rows[k] + c));
      if constexpr (std::is_same_v<T, Packed>) {
        hn::Store(product, kOut, out + c);
      } else {
        hn::Store(hn::PromoteTo(kOut, product), kOut, out + c);
      }
    }
  }
  const std::size_t count = entries.end - entries.begin;
  std::fill_n(out, (hwy::RoundUpTo(count, kGroup) - count) * stride, Packed{0});
}

/// Writes each entry's π.
template <class T, class Packed>
void packProducts(const Products<T>& products, EntryRange entries, Packed* out) {
  (products.width == 2   ? packWide<T, Packed, 2>
   : products.width == 3 ? packWide<T, Packed, 3>
   : products.width == 4 ? packWide<T, Packed, 4>
                         : packWide<T, Packed, 0>)(products, entries, out);
}

/// Calls `use(first entry, count)` for each chunk, once it is packed.
template <class T, class Packed, class Use>
HWY_INLINE void forEachChunk(const Products<T>& products, EntryRange entries, Packed* pack,
                             Use use) {
  for (std::uint64_t first = entries.begin; first < entries.end; first += kChunkEntries) {
    const std::size_t count = std::min<std::uint64_t>(kChunkEntries, entries.end - first);
    packProducts(products, {first, first + count}, pack);
    use(first, count);
  }
}

/// out[e] = b · π_e, for whole groups.
template <class T>
HWY_INLINE void dotRows(const T* pack, std::size_t count, std::size_t stride, const T* b, T* out) {
  constexpr Tag<T> kTag;
  for (std::size_t e = 0; e < count; e += kGroup) {
    hn::Vec<Tag<T>> sums[kGroup];
    for (auto& sum : sums) sum = hn::Zero(kTag);
    for (std::size_t c = 0; c < stride; c += kLanes<T>) {
      const auto part = hn::Load(kTag, b + c);
      for (std::size_t g = 0; g < kGroup; ++g)
        sums[g] = hn::MulAdd(part, hn::Load(kTag, pack + (e + g) * stride + c), sums[g]);
    }
    for (std::size_t g = 0; g < kGroup; ++g) out[e + g] = hn::ReduceSum(kTag, sums[g]);
  }
}

/// out += Σ weights[e] π_e, for whole groups.
template <class T>
HWY_INLINE void addRows(const T* pack, std::size_t count, std::size_t stride, const T* weights,
                        T* out) {
  constexpr Tag<T> kTag;
  for (std::size_t c = 0; c < stride; c += kLanes<T>) {
    hn::Vec<Tag<T>> sums[kGroup] = {hn::Load(kTag, out + c), hn::Zero(kTag), hn::Zero(kTag),
                                    hn::Zero(kTag)};
    for (std::size_t e = 0; e < count; e += kGroup) {
      for (std::size_t g = 0; g < kGroup; ++g) {
        sums[g] = hn::MulAdd(hn::Set(kTag, weights[e + g]),
                             hn::Load(kTag, pack + (e + g) * stride + c), sums[g]);
      }
    }
    hn::Store(hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3])), kTag, out + c);
  }
}

/// Adds a chunk's part of Φ.
template <class T>
HWY_INLINE void addRatios(const T* pack, const T* values, std::size_t count, std::size_t stride,
                          const T* b, T floor, T* phi) {
  constexpr hn::CappedTag<T, kGroup> kTag;
  HWY_ALIGN T ratios[kChunkEntries];
  dotRows(pack, count, stride, b, ratios);
  for (std::size_t e = 0; e < hwy::RoundUpTo(count, kGroup); e += hn::Lanes(kTag)) {
    const auto x = hn::LoadN(kTag, values + std::min(e, count), count - std::min(e, count));
    hn::Store(hn::Div(x, hn::Max(hn::Load(kTag, ratios + e), hn::Set(kTag, floor))), kTag,
              ratios + e);
  }
  addRows(pack, count, stride, ratios, phi);
}

/// `sumRatios` for rows of so few vectors that π stays in registers, and needs no pack.
template <class T, std::size_t Vectors, std::size_t Width>
void sumNarrowRatios(const Products<T>& products, EntryRange entries, const T* b, T floor, T* phi) {
  constexpr Tag<T> kTag;
  constexpr std::size_t kStride = Vectors * kLanes<T>;
  hn::Vec<Tag<T>> sums[Vectors];
  for (auto& sum : sums) sum = hn::Zero(kTag);
  const Index* index = products.indices + entries.begin * Width;
  for (std::uint64_t e = entries.begin; e < entries.end; ++e, index += Width) {
    for (std::size_t k = 0; products.prefetch && k < Width; ++k)
      prefetchValues(products.tables[k] + index[kPrefetchEntries * Width + k] * kStride, kStride);
    hn::Vec<Tag<T>> product[Vectors];
    for (std::size_t k = 0; k < Width; ++k) {
      const T* row = products.tables[k] + index[k] * kStride;
      for (std::size_t v = 0; v < Vectors; ++v) {
        const auto part = hn::Load(kTag, row + v * kLanes<T>);
        product[v] = k == 0 ? part : hn::Mul(product[v], part);
      }
    }
    auto model = hn::Mul(product[0], hn::Load(kTag, b));
    for (std::size_t v = 1; v < Vectors; ++v)
      model = hn::MulAdd(product[v], hn::Load(kTag, b + v * kLanes<T>), model);
    const auto ratio =
        hn::Set(kTag, products.values[e] / std::max(hn::ReduceSum(kTag, model), floor));
    for (std::size_t v = 0; v < Vectors; ++v) sums[v] = hn::MulAdd(ratio, product[v], sums[v]);
  }
  for (std::size_t v = 0; v < Vectors; ++v) hn::Store(sums[v], kTag, phi + v * kLanes<T>);
}

template <class T, std::size_t Vectors = kNarrowVectors>
auto narrowKernel(std::size_t vectors, std::size_t width) {
  if constexpr (Vectors > 1) {
    if (vectors < Vectors) return narrowKernel<T, Vectors - 1>(vectors, width);
  }
  if (width == 2) return &sumNarrowRatios<T, Vectors, 2>;
  return width == 3 ? &sumNarrowRatios<T, Vectors, 3> : &sumNarrowRatios<T, Vectors, 4>;
}

template <class T>
void sumRatios(const Products<T>& products, EntryRange entries, const T* b, T floor, Pack<T>& pack,
               T* phi) {
  [[maybe_unused]] const FlushSubnormals flush;
  const std::size_t vectors = products.stride / kLanes<T>;
  if (vectors <= kNarrowVectors && products.width >= 2 && products.width <= 4)
    return narrowKernel<T>(vectors, products.width)(products, entries, b, floor, phi);
  std::fill_n(phi, products.stride, T{0});
  forEachChunk(products, entries, pack.rows.data(), [&](std::uint64_t first, std::size_t count) {
    addRatios(pack.rows.data(), products.values + first, count, products.stride, b, floor, phi);
  });
}

/// B = B ∘ Φ. Returns the violation from before, and leaves Φ zero if `clear`.
template <class T>
HWY_INLINE T multiplyRow(T* b, T* phi, std::size_t stride, T valueUnit, bool clear) {
  constexpr Tag<T> kTag;
  auto violation = hn::Zero(kTag);
  for (std::size_t c = 0; c < stride; c += kLanes<T>) {
    const auto old = hn::Load(kTag, b + c);
    const auto ratio = hn::Load(kTag, phi + c);
    const auto slack =
        hn::Min(hn::Mul(old, hn::Set(kTag, valueUnit)), hn::Sub(hn::Set(kTag, 1), ratio));
    violation = hn::Max(violation, hn::Abs(slack));
    hn::Store(hn::Mul(old, ratio), kTag, b + c);
    if (clear) hn::Store(hn::Zero(kTag), kTag, phi + c);
  }
  return hn::ReduceMax(kTag, violation);
}

template <class T>
void poissonRows(const Products<T>& products, const std::uint64_t* offsets, std::size_t rows,
                 const PoissonPass<T>& pass, Pack<T>& pack) {
  [[maybe_unused]] const FlushSubnormals flush;
  const std::size_t stride = products.stride;
  const std::size_t iterations = pass.violations.size();
  T* packed = pack.rows.data();
  T* phi = packed + (pack.entries + kGroup) * stride;
  for (std::size_t row = 0; row < rows; ++row) {
    const EntryRange entries{offsets[row], offsets[row + 1]};
    const std::size_t count = entries.end - entries.begin;
    // A row's π are gathered once for all its iterations, if they fit.
    const bool kept = count <= pack.entries && !pass.phiOf;
    if (kept) packProducts(products, entries, packed);
    T* b = pass.to + row * stride;
    std::copy_n(pass.from + row * stride, stride, b);
    std::fill_n(phi, stride, T{0});
    for (std::size_t k = 0; k < iterations; ++k) {
      if (kept) {
        for (std::size_t e = 0; e < count; e += kChunkEntries) {
          addRatios(packed + e * stride, products.values + entries.begin + e,
                    std::min(kChunkEntries, count - e), stride, b, pass.floor, phi);
        }
      } else if (pass.phiOf) {
        pass.phiOf(b, phi);
      } else {
        sumRatios(products, entries, b, pass.floor, pack, phi);
      }
      pass.violations[k] = std::max<double>(
          pass.violations[k], multiplyRow(b, phi, stride, pass.valueUnit, k + 1 < iterations));
    }
    std::uint8_t* HWY_RESTRICT rising = pass.rising + row * stride;
    for (std::size_t c = 0; c < stride; ++c) rising[c] = phi[c] > 1 ? 1 : 0;
  }
}

template <class T>
void addEntrySums(const Products<T>& products, EntryRange entries, const T* b, double floor,
                  Pack<T>& pack, double* sums) {
  [[maybe_unused]] const FlushSubnormals flush;
  EntrySums own;
  forEachChunk(products, entries, pack.rows.data(), [&](std::uint64_t first, std::size_t count) {
    HWY_ALIGN T models[kChunkEntries];
    dotRows(pack.rows.data(), count, products.stride, b, models);
    for (std::size_t e = 0; e < count; ++e) {
      const double x = products.values[first + e];
      const double m = models[e];
      own.valueTimesModel += x * m;
      own.squaredResidual += (x - m) * (x - m);
      if (floor > 0) own.valueTimesLog += x * std::log(std::max(m, floor));
    }
  });
  sums[0] += own.valueTimesModel;
  sums[1] += own.squaredResidual;
  sums[2] += own.valueTimesLog;
}

template <class T>
void addNormalEquations(const Products<T>& products, EntryRange entries, Pack<double>& pack,
                        double* system) {
  const std::size_t stride = products.stride;
  double* packed = pack.rows.data();
  forEachChunk(products, entries, packed, [&](std::uint64_t first, std::size_t count) {
    for (std::size_t i = 0; i < stride; i += kTileRows) {
      multiplyBand<double, true>(
          {packed + i, 1, stride, packed, count, stride, system + i * stride},
          hwy::RoundDownTo(i, kLanes<double>));
    }
    double values[kChunkEntries] = {};
    std::copy_n(products.values + first, count, values);
    addRows(packed, count, stride, values, system + stride * stride);
  });
}

/// Adds the ridge and the jitter to the diagonal, and returns them; 0 for a system of zeros.
double addRidge(double* system, std::size_t size, std::size_t stride, const RowSolve& solve) {
  double trace = 0;
  for (std::size_t r = 0; r < size; ++r) trace += system[r * stride + r];
  if (trace == 0) return 0;
  const double ridge = std::max(solve.ridge + solve.jitter * trace, 1e-300);
  for (std::size_t r = 0; r < size; ++r) system[r * stride + r] += ridge;
  return ridge;
}

/// Elimination on the upper triangle of a symmetric system (LDLᵀ). No pivot is below the ridge.
void eliminate(double* system, std::size_t size, std::size_t stride, double ridge, double* x) {
  constexpr Tag<double> kTag;
  for (std::size_t k = 0; k < size; ++k) {
    double* pivotRow = system + k * stride;
    const double inverse = pivotRow[k] = 1 / std::max(pivotRow[k], ridge);
    for (std::size_t r = k + 1; r < size; ++r) {
      const double multiple = pivotRow[r] * inverse;
      x[r] -= multiple * x[k];
      double* row = system + r * stride;
      for (std::size_t c = hwy::RoundDownTo(r, kLanes<double>); c < size; c += kLanes<double>) {
        hn::Store(hn::NegMulAdd(hn::Set(kTag, multiple), hn::Load(kTag, pivotRow + c),
                                hn::Load(kTag, row + c)),
                  kTag, row + c);
      }
    }
  }
  for (std::size_t r = size; r-- > 0;) {
    x[r] *= system[r * stride + r];
    for (std::size_t k = 0; k < r; ++k) x[k] -= system[k * stride + r] * x[r];
  }
}

/// Coordinate descent, which keeps the gradient b − G u in place of b.
template <class T>
void descendRow(double* system, std::size_t rank, std::size_t stride, std::size_t sweeps, T* u) {
  double* HWY_RESTRICT gradient = system + stride * stride;
  const auto moveBy = [&](std::size_t r, double step) {
    for (std::size_t c = 0; step != 0 && c < rank; ++c)
      gradient[c] -= step * system[r * stride + c];
  };
  for (std::size_t r = 0; r < rank; ++r) {
    for (std::size_t c = 0; c < r; ++c) system[r * stride + c] = system[c * stride + r];
    moveBy(r, u[r]);
  }
  for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
    for (std::size_t r = 0; r < rank; ++r) {
      const double old = u[r];
      u[r] = static_cast<T>(std::max(0.0, old + gradient[r] / system[r * stride + r]));
      moveBy(r, u[r] - old);
    }
  }
}

template <class T>
void solveSystem(double* system, std::size_t rank, std::size_t stride, const RowSolve& solve,
                 T* u) {
  const double ridge = addRidge(system, rank, stride, solve);
  if (ridge == 0) {
    std::fill_n(u, rank, T{0});
  } else if (solve.nonNegativeSweeps > 0) {
    descendRow(system, rank, stride, solve.nonNegativeSweeps, u);
  } else {
    double* x = system + stride * stride;
    eliminate(system, rank, stride, ridge, x);
    for (std::size_t r = 0; r < rank; ++r) u[r] = static_cast<T>(x[r]);
  }
}

/// For fewer entries than the rank: u = Πᵀ (Π Πᵀ + ρ I)⁻¹ x, which is the smaller system.
template <class T>
void solveByEntries(const Products<T>& products, EntryRange entries, const RowSolve& solve,
                    double* packed, double* system, T* u) {
  const std::size_t stride = products.stride;
  const std::size_t count = entries.end - entries.begin;
  packProducts(products, entries, packed);
  std::fill_n(system, count * stride, 0.0);
  for (std::size_t e = 0; e < count; ++e)
    dotRows(packed, count, stride, packed + e * stride, system + e * stride);
  double* row = system + stride * stride;
  std::fill_n(row, stride, 0.0);
  if (const double ridge = addRidge(system, count, stride, solve); ridge > 0) {
    double x[kChunkEntries] = {};
    std::copy_n(products.values + entries.begin, count, x);
    eliminate(system, count, stride, ridge, x);
    addRows(packed, count, stride, x, row);
  }
  for (std::size_t r = 0; r < stride; ++r) u[r] = static_cast<T>(row[r]);
}

template <class T>
void solveRows(const Products<T>& products, const std::uint64_t* offsets, std::size_t rows,
               std::size_t rank, const RowSolve& solve, Pack<double>& pack, double* system, T* u) {
  [[maybe_unused]] const FlushSubnormals flush;
  const std::size_t stride = products.stride;
  for (std::size_t row = 0; row < rows; ++row, u += stride) {
    const EntryRange entries{offsets[row], offsets[row + 1]};
    const std::size_t count = entries.end - entries.begin;
    if (count == 0 || (count < std::min(rank, kChunkEntries) && solve.nonNegativeSweeps == 0)) {
      solveByEntries(products, entries, solve, pack.rows.data(), system, u);
      continue;
    }
    std::fill_n(system, (stride + 1) * stride, 0.0);
    addNormalEquations(products, entries, pack, system);
    solveSystem(system, rank, stride, solve, u);
  }
}

template <class T>
EntryKernels<T> kernelTable() {
  return {&poissonRows<T>,        &sumRatios<T>,   &addEntrySums<T>,
          &addNormalEquations<T>, &solveSystem<T>, &solveRows<T>};
}

EntryKernels<double> doubleEntryKernels() { return kernelTable<double>(); }
EntryKernels<float> floatEntryKernels() { return kernelTable<float>(); }

}  // namespace
}  // namespace fibra::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fibra::cpu {

HWY_EXPORT(doubleEntryKernels);
HWY_EXPORT(floatEntryKernels);

template <>
EntryKernels<double> entryKernels() {
  return HWY_DYNAMIC_DISPATCH(doubleEntryKernels)();
}

template <>
EntryKernels<float> entryKernels() {
  return HWY_DYNAMIC_DISPATCH(floatEntryKernels)();
}

}  // namespace fibra::cpu
#endif
