#include "broken_kernels.hpp"
#include "fibra/gpu/kernels/pack.cuh"

namespace fibra::gpu {
namespace {

template <unsigned kGroup, bool kBarrier>
__global__ void passRound(double* numbers) {
  const unsigned before = threadIdx.x / kGroup * kGroup + (threadIdx.x + kGroup - 1) % kGroup;
  sharedMemory<double>()[before] = before;
  if (kBarrier) kGroup == kWarpSize ? __syncwarp() : __syncthreads();
  numbers[threadIdx.x] = sharedMemory<double>()[threadIdx.x];
}

__global__ void skipBarrier(double* /*numbers*/) {
  if (threadIdx.x != 5) __syncthreads();
}

__global__ void splitBarrier(double* numbers) {
  if (threadIdx.x < kWarpSize) {
    __syncthreads();
    numbers[threadIdx.x] = 0;
  } else {
    __syncthreads();
  }
}

__global__ void waitForEachOther(double* /*numbers*/) {
  threadIdx.x % 2 == 0 ? __syncwarp() : __syncthreads();
}

__global__ void mixWarpCalls(double* numbers) {
  numbers[threadIdx.x] =
      threadIdx.x % 2 == 0 ? __ballot_sync(kAllLanes, true) : __match_any_sync(kAllLanes, 1);
}

__global__ void shuffleAfterReturn(double* numbers) {
  if (threadIdx.x != 7) numbers[threadIdx.x] = __shfl_sync(kAllLanes, 1.0, 0);
}

}  // namespace

std::vector<BrokenKernel> brokenKernels() {
  return {
      {"one thread skips a barrier", skipBarrier, "deadlock: 63 threads wait at __syncthreads"},
      {"two barriers for one block", splitBarrier, "different barriers"},
      {"a warp and a block wait for each other", waitForEachOther, "deadlock: 32 threads"},
      {"lanes make different calls", mixWarpCalls, "64 wait for their warp"},
      {"a mask names a lane that has returned", shuffleAfterReturn, "names an absent lane"},
      {"a mask lacks its caller", [](double*) { __syncwarp(1); }, "leaves out the calling lane"},
      {"a shuffle reads outside its mask",
       [](double*) { __shfl_sync(1U << threadIdx.x % kWarpSize, 1.0, 0); }, "outside its mask"},
      {"a store beyond the end", [](double* numbers) { numbers[threadIdx.x + 1] = 0; },
       "wrote beyond the end"},
      {"a store before the start", [](double* numbers) { *(numbers + threadIdx.x - 1) = 0; },
       "wrote before the start"},
      {"a load beyond the end", [](double* numbers) { __ldg(numbers + threadIdx.x + 1); },
       "a load outside every buffer"},
      {"a streaming store beyond the end",
       [](double* numbers) { __stcs(numbers + kTestNumbers, 1.0); },
       "a store outside every buffer"},
      {"an atomic beyond the end", [](double* numbers) { atomicAdd(numbers + kTestNumbers, 1.0); },
       "an atomic outside every buffer"},
      {"a store beyond shared memory", [](double*) { sharedMemory<double>()[threadIdx.x + 1] = 0; },
       "beyond its shared memory"},
      {"a misaligned constant load", [](double* numbers) { loadConstant<2>(numbers + 1); },
       "misaligned"},
      {"a misaligned shared load", [](double*) { load<4>(sharedMemory<float>() + 2); },
       "misaligned"},
      {"a misaligned store", [](double* numbers) { store(numbers + 1, Pack<double, 2>{}); },
       "misaligned"},
  };
}

TestKernel passRoundBlock(bool barrier) {
  return barrier ? passRound<kTestNumbers, true> : passRound<kTestNumbers, false>;
}

TestKernel passRoundWarp(bool barrier) {
  return barrier ? passRound<kWarpSize, true> : passRound<kWarpSize, false>;
}

__global__ void listBlocks(double* numbers) {
  if (threadIdx.x == 0) numbers[1 + static_cast<int>(atomicAdd(numbers, 1.0))] = blockIdx.x;
}

__global__ void copySharedMemory(double* numbers) {
  numbers[threadIdx.x] = sharedMemory<double>()[threadIdx.x];
  sharedMemory<double>()[threadIdx.x] = 1;
}

__global__ void addOne(double* numbers) { numbers[threadIdx.x] += 1; }

__global__ void useHalfWarps(double* numbers) {
  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned half = lane < 16 ? 0x0000ffffU : 0xffff0000U;
  double sum = __shfl_sync(half, lane, lane ^ 1);
  sum += __ballot_sync(half, lane % 4 == 0);
  sum += __match_any_sync(half, lane / 2);
  sum += __shfl_up_sync(kAllLanes, 100 * lane, 3);
  numbers[threadIdx.x] = sum + __shfl_down_sync(kAllLanes, 10'000 * lane, 2);
}

__global__ void addSubnormals(double* numbers) {
  float* global = reinterpret_cast<float*>(numbers + 2);
  float* shared = sharedMemory<float>();
  *shared = 0;
  atomicAdd(global, kSubnormal);
  atomicAdd(shared, kSubnormal);
  numbers[0] = *global;
  numbers[1] = *shared;
}

}  // namespace fibra::gpu
