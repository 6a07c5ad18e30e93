#pragma once

#include "fibra/gpu/kernels/pack.cuh"

namespace fibra::gpu {

/// The sum of `own` over the threads before this one. All threads must come. It leaves each warp's
/// sum in `warpTotals`, which no thread may still be reading.
inline __device__ unsigned sumBefore(unsigned own, unsigned* warpTotals) {
  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned warp = threadIdx.x / kWarpSize;
  unsigned running = own;
  for (unsigned distance = 1; distance < kWarpSize; distance *= 2) {
    const unsigned below = __shfl_up_sync(kAllLanes, running, distance);
    if (lane >= distance) running += below;
  }
  if (lane == kWarpSize - 1) warpTotals[warp] = running;
  __syncthreads();

  running -= own;
  for (unsigned other = 0; other < kWarps; ++other) {
    if (other < warp) running += warpTotals[other];
  }
  return running;
}

}  // namespace fibra::gpu
