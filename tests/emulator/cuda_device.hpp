#pragma once

#include <bit>
#include <cmath>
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
void checkGlobalLoad(const void* address, std::size_t bytes);
void checkGlobalStore(const void* address, std::size_t bytes);
/// Returns what a floating-point addend is multiplied by: 1, unless a fault was asked for.
double checkAtomic(const void* address, std::size_t bytes);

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

template <class T>
T __ldg(const T* address) {
  fibra::emulator::checkGlobalLoad(address, sizeof(T));
  return *address;
}

template <class T>
T __ldcs(const T* address) {
  return __ldg(address);
}

template <class T>
void __stcs(T* address, const T& value) {
  fibra::emulator::checkGlobalStore(address, sizeof(T));
  *address = value;
}

template <class T>
T atomicAdd(T* address, T value) {
  const double weight = fibra::emulator::checkAtomic(address, sizeof(T));
  const T old = *address;
  *address += std::is_floating_point_v<T> ? static_cast<T>(value * weight) : value;
  return old;
}

inline unsigned atomicCAS(unsigned* address, unsigned expected, unsigned value) {
  fibra::emulator::checkAtomic(address, sizeof(unsigned));
  return std::exchange(*address, *address == expected ? value : *address);
}

inline unsigned atomicOr(unsigned* address, unsigned bits) {
  return atomicCAS(address, *address, *address | bits);
}

inline unsigned atomicMin(unsigned* address, unsigned value) {
  return atomicCAS(address, *address, min(*address, value));
}

inline unsigned atomicMax(unsigned* address, unsigned value) {
  return atomicCAS(address, *address, max(*address, value));
}

inline unsigned long long atomicMax(unsigned long long* address, unsigned long long value) {
  fibra::emulator::checkAtomic(address, sizeof(value));
  return std::exchange(*address, *address < value ? value : *address);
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
