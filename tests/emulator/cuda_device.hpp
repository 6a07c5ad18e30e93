#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

// CUDA's device language, for a host compiler. The names are CUDA's.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define __host__
#define __device__
#define __global__
#define __grid_constant__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// One thread block runs at a time, and all its threads are fibers of one host thread.
#define __shared__ thread_local

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned inX = 1, unsigned inY = 1, unsigned inZ = 1) : x(inX), y(inY), z(inZ) {}
};

inline dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace fibra::emulator {

enum class WarpCall { Sync, Shuffle, Ballot, Match };

unsigned currentLane();
/// Waits for the lanes of `mask`. `source` is the lane that a shuffle reads.
std::uint64_t meetWarp(WarpCall call, unsigned mask, std::uint64_t value, unsigned source = 0);
void meetBlock(int line);

void checkAlignment(const void* address, std::size_t bytes);
/// `readOnly` is the path of __ldg, whose cache sees no write of the same launch.
void checkGlobalLoad(const void* address, std::size_t bytes, bool readOnly);
void checkGlobalStore(const void* address, std::size_t bytes);

struct AtomicRules {
  double weight;  ///< Of a floating-point addend: 1, unless a fault was asked for.
  /// In global memory, every GPU's FP32 atomic takes subnormal numbers for zero. Other arithmetic
  /// keeps them, since nvcc is not given -ftz.
  bool flushes;

  template <class T>
  T sum(T old, T value) const {
    if constexpr (std::is_floating_point_v<T>) value = static_cast<T>(value * weight);
    if constexpr (std::is_same_v<T, float>) {
      const auto flush = [](float x) {
        return std::abs(x) < 0x1p-126F ? std::copysign(0.0F, x) : x;
      };
      if (flushes) return flush(flush(old) + flush(value));
    }
    return old + value;
  }
};

AtomicRules checkAtomic(const void* address, std::size_t bytes);

// The race detector must not take the two halves of an atomic for plain accesses. `volatile` keeps
// the compiler from moving them out to the caller, where they would be instrumented.
template <class T>
[[gnu::no_sanitize("thread")]] inline T loadUnwatched(const volatile T* address) {
  return *address;
}

template <class T>
[[gnu::no_sanitize("thread")]] inline void storeUnwatched(volatile T* address, T value) {
  *address = value;
}

template <class T, class Change>
[[gnu::always_inline]] inline T atomically(T* address, Change change) {
  const AtomicRules rules = checkAtomic(address, sizeof(T));
  const T old = loadUnwatched(address);
  storeUnwatched<T>(address, change(old, rules));
  return old;
}

/// A vector type's first base. Copying it checks the alignment that the GPU's vector loads need.
template <std::size_t kBytes>
struct AlignmentCheck {
  AlignmentCheck() = default;
  AlignmentCheck(const AlignmentCheck& other) { checkAlignment(&other, kBytes); }
  AlignmentCheck& operator=(const AlignmentCheck& other) {  // NOLINT(bugprone-unhandled-self-*)
    checkAlignment(this, kBytes);
    checkAlignment(&other, kBytes);
    return *this;
  }
};

template <class T>
struct alignas(2 * sizeof(T)) Vector2 : AlignmentCheck<2 * sizeof(T)> {
  Vector2(T inX, T inY) : x(inX), y(inY) {}
  T x, y;
};

template <class T>
struct alignas(4 * sizeof(T)) Vector4 : AlignmentCheck<4 * sizeof(T)> {
  Vector4(T inX, T inY, T inZ, T inW) : x(inX), y(inY), z(inZ), w(inW) {}
  T x, y, z, w;
};

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
T shuffle(unsigned mask, T value, unsigned source) {
  const std::uint64_t bits =
      meetWarp(WarpCall::Shuffle, mask, std::bit_cast<BitsOf<T>>(value), source);
  return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
}

}  // namespace fibra::emulator

using double2 = fibra::emulator::Vector2<double>;
using float2 = fibra::emulator::Vector2<float>;
using float4 = fibra::emulator::Vector4<float>;
using uint4 = fibra::emulator::Vector4<unsigned>;

inline unsigned min(unsigned a, unsigned b) { return a < b ? a : b; }
inline unsigned max(unsigned a, unsigned b) { return a < b ? b : a; }
inline double rsqrt(double value) { return 1 / std::sqrt(value); }
inline float rsqrtf(float value) { return 1 / std::sqrt(value); }
inline float __fmaf_rn(float a, float b, float c) { return std::fma(a, b, c); }
/// Rounds on its own: `volatile` keeps the compiler from fusing it with a product.
inline float __fadd_rn(float a, float b) {
  const volatile float terms[] = {a, b};
  return terms[0] + terms[1];
}
inline long long __double_as_longlong(double value) { return std::bit_cast<long long>(value); }
inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __ffs(unsigned bits) { return bits == 0 ? 0 : std::countr_zero(bits) + 1; }

// Loads and atomics are always inlined, so that the race detector can name their caller's line.
template <class T>
[[gnu::always_inline]] inline T __ldg(const T* address) {
  fibra::emulator::checkGlobalLoad(address, sizeof(T), true);
  return *address;
}

template <class T>
[[gnu::always_inline]] inline T __ldcs(const T* address) {
  fibra::emulator::checkGlobalLoad(address, sizeof(T), false);
  return *address;
}

template <class T>
[[gnu::always_inline]] inline void __stcs(T* address, const T& value) {
  fibra::emulator::checkGlobalStore(address, sizeof(T));
  *address = value;
}

template <class T>
[[gnu::always_inline]] inline T atomicAdd(T* address, T value) {
  return fibra::emulator::atomically(
      address, [=](T old, fibra::emulator::AtomicRules rules) { return rules.sum(old, value); });
}

[[gnu::always_inline]] inline unsigned atomicCAS(unsigned* address, unsigned expected,
                                                 unsigned value) {
  return fibra::emulator::atomically(
      address, [=](unsigned old, auto) { return old == expected ? value : old; });
}

[[gnu::always_inline]] inline unsigned atomicOr(unsigned* address, unsigned bits) {
  return fibra::emulator::atomically(address, [=](unsigned old, auto) { return old | bits; });
}

template <std::integral T>
[[gnu::always_inline]] inline T atomicMin(T* address, std::type_identity_t<T> value) {
  return fibra::emulator::atomically(address,
                                     [=](T old, auto) { return value < old ? value : old; });
}

template <std::integral T>
[[gnu::always_inline]] inline T atomicMax(T* address, std::type_identity_t<T> value) {
  return fibra::emulator::atomically(address,
                                     [=](T old, auto) { return old < value ? value : old; });
}

inline void __syncthreads(int line = __builtin_LINE()) { fibra::emulator::meetBlock(line); }

inline void __syncwarp(unsigned mask = ~0U) {
  fibra::emulator::meetWarp(fibra::emulator::WarpCall::Sync, mask, 0);
}

inline unsigned __ballot_sync(unsigned mask, bool vote) {
  return fibra::emulator::meetWarp(fibra::emulator::WarpCall::Ballot, mask, vote ? 1 : 0);
}

inline unsigned __match_any_sync(unsigned mask, unsigned value) {
  return fibra::emulator::meetWarp(fibra::emulator::WarpCall::Match, mask, value);
}

template <class T>
T __shfl_sync(unsigned mask, T value, unsigned source) {
  return fibra::emulator::shuffle(mask, value, source % 32);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, unsigned flipped) {
  return __shfl_sync(mask, value, fibra::emulator::currentLane() ^ flipped);
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance) {
  const unsigned lane = fibra::emulator::currentLane();
  return fibra::emulator::shuffle(mask, value, lane < distance % 32 ? lane : lane - distance % 32);
}

template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance) {
  const unsigned source = fibra::emulator::currentLane() + distance % 32;
  return fibra::emulator::shuffle(mask, value, source < 32 ? source : source - distance % 32);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
