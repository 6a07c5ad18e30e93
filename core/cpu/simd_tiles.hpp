// Highway reads this file once for each instruction set, which flips the guard.
#if defined(FIBRA_SIMD_TILES) == defined(HWY_TARGET_TOGGLE)
#ifdef FIBRA_SIMD_TILES
#undef FIBRA_SIMD_TILES
#else
#define FIBRA_SIMD_TILES
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fibra::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
constexpr std::size_t kLanes = hn::MaxLanes(Tag<T>());

inline constexpr std::size_t kCacheLine = 64;
inline constexpr std::size_t kTileRows = 4;

/// The unimportant rows of a converging factor sink towards zero, and subnormal arithmetic is up to
/// a hundred times slower on x86. Values that small are far below the rounding of any sum.
class FlushSubnormals {
#if HWY_ARCH_X86
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | kFlushInputsAndResults); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned kFlushInputsAndResults = 0x8040;
  unsigned saved_ = _mm_getcsr();
#endif
};

template <class T>
HWY_INLINE void prefetchValues(const T* values, std::size_t count) {
  for (std::size_t k = 0; k < count; k += kCacheLine / sizeof(T)) hwy::Prefetch(values + k);
}

/// A small product C = A · B, where A(i, k) is a[i · rowStep + k · depthStep]. The rows of B and C
/// are `width` long, which is whole vectors.
template <class T>
struct Band {
  const T* a;
  std::size_t rowStep;
  std::size_t depthStep;
  const T* b;
  std::size_t depth;
  std::size_t width;
  T* c;
};

/// A register tile of `kTileRows` × `Vectors` vectors, from `column` on.
template <class T, std::size_t Vectors, bool Accumulate>
HWY_INLINE void multiplyTile(const Band<T>& band, std::size_t column) {
  constexpr Tag<T> kTag;
  const auto [a, rowStep, depthStep, b, depth, width, c] = band;
  hn::Vec<Tag<T>> sums[kTileRows][Vectors];
  for (std::size_t i = 0; i < kTileRows; ++i) {
    for (std::size_t v = 0; v < Vectors; ++v) {
      sums[i][v] =
          Accumulate ? hn::LoadU(kTag, c + i * width + column + v * kLanes<T>) : hn::Zero(kTag);
    }
  }
  for (std::size_t k = 0; k < depth; ++k) {
    for (std::size_t i = 0; i < kTileRows; ++i) {
      const auto left = hn::Set(kTag, a[i * rowStep + k * depthStep]);
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[i][v] =
            hn::MulAdd(left, hn::LoadU(kTag, b + k * width + column + v * kLanes<T>), sums[i][v]);
      }
    }
  }
  for (std::size_t i = 0; i < kTileRows; ++i) {
    for (std::size_t v = 0; v < Vectors; ++v) {
      hn::StoreU(sums[i][v], kTag, c + i * width + column + v * kLanes<T>);
    }
  }
}

/// `kTileRows` rows of C, set or added to, from `column` to the end.
template <class T, bool Accumulate>
HWY_INLINE void multiplyBand(const Band<T>& band, std::size_t column = 0) {
  constexpr std::size_t kStep = kLanes<T>;
  // Three vectors keep twelve sums in flight; four left over are better taken as two and two.
  for (; column + 3 * kStep <= band.width && column + 4 * kStep != band.width;
       column += 3 * kStep) {
    multiplyTile<T, 3, Accumulate>(band, column);
  }
  for (; column + 2 * kStep <= band.width; column += 2 * kStep) {
    multiplyTile<T, 2, Accumulate>(band, column);
  }
  if (column < band.width) multiplyTile<T, 1, Accumulate>(band, column);
}

}  // namespace fibra::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
