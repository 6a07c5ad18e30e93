#pragma once

#include "fibra/gpu/kernels/pack.cuh"

namespace fibra::gpu {

/// Independent chains hide a multiply-add's latency, and long rounds the loop's own instructions.
inline constexpr unsigned kChains = 8;
inline constexpr unsigned kRoundOperations = 16 * kChains;

/// Nothing but multiply-adds in registers. With a factor from 0 to 1 it never writes to `sink`,
/// which the compiler cannot know.
template <class T>
__global__ void __launch_bounds__(kThreads) arithmeticKernel(unsigned rounds, T factor, T* sink) {
  T chains[kChains];
#pragma unroll
  for (unsigned k = 0; k < kChains; ++k) chains[k] = static_cast<T>(threadIdx.x + k);
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (unsigned k = 0; k < kRoundOperations; ++k) {
      chains[k % kChains] = chains[k % kChains] * factor + T{1};
    }
  }
  T total = 0;
  for (const T chain : chains) total += chain;
  if (total < 0) *sink = total;
}

}  // namespace fibra::gpu
