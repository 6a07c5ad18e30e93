#pragma once

#include "fibra/gpu/kernels/pack.cuh"

namespace fibra::gpu {

/// Each exchange halves the sums that a lane holds. The team's lane `member` is left with the total
/// of sum `member` % 4 over its four aligned lanes.
template <class T>
__device__ T transposeAndAdd(const T (&sums)[kQuad], unsigned member, unsigned mask) {
  const auto exchange = [&](T low, T high, unsigned distance) {
    const bool upper = (member & distance) != 0;
    return (upper ? high : low) + __shfl_xor_sync(mask, upper ? low : high, distance);
  };
  const T even = exchange(sums[0], sums[2], 2);
  const T odd = exchange(sums[1], sums[3], 2);
  return exchange(even, odd, 1);
}

}  // namespace fibra::gpu
