// Highway reads this file once for each instruction set, which flips the guard.
#if defined(FIBRA_SIMD_PACKS) == defined(HWY_TARGET_TOGGLE)
#ifdef FIBRA_SIMD_PACKS
#undef FIBRA_SIMD_PACKS
#else
#define FIBRA_SIMD_PACKS
#endif

#include <algorithm>

#include "fibra/cpu/methods/entry_kernels.hpp"
#include "fibra/cpu/simd_tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace fibra::cpu::HWY_NAMESPACE {

/// Entries are taken so many at a time, and a pack is filled up with zeros.
inline constexpr std::size_t kGroup = 4;

/// `Width` 0 stands for any width.
template <class T, class Packed, std::size_t Width>
void packWide(const Products<T>& products, EntryRange entries, Packed* HWY_RESTRICT out) {
  constexpr Tag<Packed> kOut;
  constexpr hn::Rebind<T, Tag<Packed>> kTag;
  const std::size_t width = Width != 0 ? Width : products.width;
  const std::size_t stride = products.stride;
  const auto tables = products.tables;
  const bool prefetch = products.prefetch != 0;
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

}  // namespace fibra::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
