#include "fibra/gpu/kernels/pack.cuh"
#include "racy_kernels.hpp"

namespace fibra::emulator::races {
namespace {

volatile double sink = 0;  // It keeps the reads from being optimised away.

constexpr int kFirstAccessLine = __LINE__ + 2;
__device__ void touch(double* number, AccessKind kind) {
  if (kind == AccessKind::Read) sink = *number;
  if (kind == AccessKind::ReadOnlyLoad) sink = __ldg(number);
  if (kind == AccessKind::Atomic) atomicAdd(number, 1.0);
  if (kind == AccessKind::Write) *number = 1;
}

__device__ void meet(Meeting meeting) {
  const unsigned lane = threadIdx.x % gpu::kWarpSize;
  if (meeting == Meeting::Shuffle) __shfl_sync(gpu::kAllLanes, lane, 0);
  if (meeting == Meeting::Warp) __syncwarp();
  if (meeting == Meeting::HalfWarps) __syncwarp(lane < 16 ? 0x0000ffffU : 0xffff0000U);
  if (meeting == Meeting::Relay && lane < 2) __syncwarp(0b11);
  if (meeting == Meeting::Relay && (lane == 1 || lane == 20)) __syncwarp(1U << 1 | 1U << 20);
  if (meeting == Meeting::Block) __syncthreads();
}

}  // namespace

int lineOf(AccessKind kind) { return kFirstAccessLine + static_cast<int>(kind); }

__global__ void duel(double* numbers, Duel plan) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) gpu::sharedMemory<double>()[0] = 0;
  __syncthreads();
  double* number = plan.shared ? gpu::sharedMemory<double>() : numbers;
  if (thread == 0) touch(number, plan.first);
  meet(plan.meeting);
  if (thread == plan.secondThread) touch(number, plan.second);
}

__global__ void touchOnce(double* numbers, int index, AccessKind kind) {
  if (numbers == nullptr) numbers = gpu::sharedMemory<double>();
  if (threadIdx.x == 0) touch(numbers + index, kind);
}

__global__ void writeBytes(unsigned char* bytes, unsigned sharing) {
  bytes[threadIdx.x / sharing] = 1;
}

__global__ void writeVectorAndNumber(double* numbers, unsigned index) {
  if (threadIdx.x == 0) gpu::store(numbers, gpu::Pack<double, 2>{});
  if (threadIdx.x == 1) numbers[index] = 1;
}

}  // namespace fibra::emulator::races
