#pragma once

#include <cuda_runtime.h>

#include "fibra/gpu/kernels/arguments.hpp"

/// Vector loads and stores, and the block's shared memory.
namespace fibra::gpu {

inline constexpr unsigned kAllLanes = 0xffffffffU;

/// As large as the launch asked for.
extern __shared__ __align__(16) unsigned char sharedBytes[];

template <class T>
__device__ T* sharedMemory() {
  return reinterpret_cast<T*>(sharedBytes);
}

/// Consecutive numbers, held in registers.
template <class T, unsigned N>
struct Pack {
  T at[N];
};

inline __device__ Pack<double, 1> unpack(double v) { return {{v}}; }
inline __device__ Pack<float, 1> unpack(float v) { return {{v}}; }
inline __device__ Pack<double, 2> unpack(const double2& v) { return {{v.x, v.y}}; }
inline __device__ Pack<float, 2> unpack(const float2& v) { return {{v.x, v.y}}; }
inline __device__ Pack<float, 4> unpack(const float4& v) { return {{v.x, v.y, v.z, v.w}}; }
inline __device__ Pack<unsigned, 4> unpack(const uint4& v) { return {{v.x, v.y, v.z, v.w}}; }

inline __device__ double vectorOf(Pack<double, 1> p) { return p.at[0]; }
inline __device__ float vectorOf(Pack<float, 1> p) { return p.at[0]; }
inline __device__ double2 vectorOf(Pack<double, 2> p) { return {p.at[0], p.at[1]}; }
inline __device__ float2 vectorOf(Pack<float, 2> p) { return {p.at[0], p.at[1]}; }
inline __device__ float4 vectorOf(Pack<float, 4> p) { return {p.at[0], p.at[1], p.at[2], p.at[3]}; }
inline __device__ uint4 vectorOf(Pack<unsigned, 4> p) {
  return {p.at[0], p.at[1], p.at[2], p.at[3]};
}

template <class T, unsigned N>
using Vector = decltype(vectorOf(Pack<T, N>{}));

/// From global memory that the kernel does not write. Addresses are aligned to the pack's size.
template <unsigned N, class T>
__device__ Pack<T, N> loadConstant(const T* address) {
  return unpack(__ldg(reinterpret_cast<const Vector<T, N>*>(address)));
}

template <unsigned N, class T>
__device__ Pack<T, N> load(const T* address) {
  const Vector<T, N> vector = *reinterpret_cast<const Vector<T, N>*>(address);
  return unpack(vector);
}

template <class T, unsigned N>
__device__ void store(T* address, Pack<T, N> pack) {
  *reinterpret_cast<Vector<T, N>*>(address) = vectorOf(pack);
}

/// Adds atomically, or else stores past the caches, which the operands need.
template <class T, unsigned N>
__device__ void writeResult(T* address, Pack<T, N> pack, bool adds) {
  if (!adds) return __stcs(reinterpret_cast<Vector<T, N>*>(address), vectorOf(pack));
#pragma unroll
  for (unsigned j = 0; j < N; ++j) atomicAdd(address + j, pack.at[j]);
}

/// Calls `visit(k)` for this thread's share of so many items.
template <class Visit>
__device__ void forOwnItems(std::uint64_t items, Visit visit) {
  for (std::uint64_t k = std::uint64_t{blockIdx.x} * kThreads + threadIdx.x; k < items;
       k += std::uint64_t{gridDim.x} * kThreads) {
    visit(k);
  }
}

/// The aligned run of `width` lanes, a power of two up to 32, that holds this thread.
inline __device__ unsigned lanesAround(unsigned width) {
  return kAllLanes >> (kWarpSize - width) << (threadIdx.x % kWarpSize & ~(width - 1));
}

}  // namespace fibra::gpu
