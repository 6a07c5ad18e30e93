#include "fibra/cpu/methods/entry_kernels.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "methods/poisson_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/contrib/math/math-inl.h>

#include "fibra/cpu/simd_packs.hpp"

HWY_BEFORE_NAMESPACE();
namespace fibra::cpu::HWY_NAMESPACE {
namespace {

constexpr std::size_t kNarrowVectors = 4;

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
    for (std::size_t k = 0; products.prefetch != 0 && k < Width; ++k)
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

/// Σ x log max(m, floor), in FP64.
template <class T>
double sumValueTimesLog(const T* values, const T* models, std::size_t count, double floor) {
  constexpr Tag<double> kTag;
  HWY_ALIGN double x[kChunkEntries];
  HWY_ALIGN double m[kChunkEntries];
  std::copy_n(values, count, x);
  std::copy_n(models, count, m);
  auto sum = hn::Zero(kTag);
  for (std::size_t e = 0; e < count; e += kLanes<double>) {
    const auto model = hn::Max(hn::LoadN(kTag, m + e, count - e), hn::Set(kTag, floor));
    sum = hn::MulAdd(hn::LoadN(kTag, x + e, count - e), hn::Log(kTag, model), sum);
  }
  return hn::ReduceSum(kTag, sum);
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
    }
    if (floor > 0)
      own.valueTimesLog += sumValueTimesLog(products.values + first, models, count, floor);
  });
  sums[0] += own.valueTimesModel;
  sums[1] += own.squaredResidual;
  sums[2] += own.valueTimesLog;
}

template <class T>
PoissonKernels<T> kernelTable() {
  return {&poissonRows<T>, &sumRatios<T>, &addEntrySums<T>};
}

PoissonKernels<double> doublePoissonKernels() { return kernelTable<double>(); }
PoissonKernels<float> floatPoissonKernels() { return kernelTable<float>(); }

}  // namespace
}  // namespace fibra::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fibra::cpu {

HWY_EXPORT(doublePoissonKernels);
HWY_EXPORT(floatPoissonKernels);

template <>
PoissonKernels<double> poissonKernels() {
  return HWY_DYNAMIC_DISPATCH(doublePoissonKernels)();
}

template <>
PoissonKernels<float> poissonKernels() {
  return HWY_DYNAMIC_DISPATCH(floatPoissonKernels)();
}

}  // namespace fibra::cpu
#endif
