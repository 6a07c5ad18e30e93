#pragma once

#include <vector>

/// Kernels with one deliberate defect each, and the smallest correct ones beside them.
namespace fibra::gpu {

/// Each expects a buffer of so many numbers.
inline constexpr unsigned kTestNumbers = 64;

using TestKernel = void (*)(double* numbers);

struct BrokenKernel {
  const char* name;
  TestKernel kernel;
  const char* complaint;
};

/// Those that the emulator must stop.
std::vector<BrokenKernel> brokenKernels();

/// numbers[t] = t, through shared memory from the next thread; right only with a barrier.
TestKernel passRoundBlock(bool barrier);
/// Passes numbers round within each warp.
TestKernel passRoundWarp(bool barrier);
/// The first thread of each block appends the block's number; numbers[0] counts them.
void listBlocks(double* numbers);
void copySharedMemory(double* numbers);
void addOne(double* numbers);
/// For each lane: the sum of a shuffle each way, a ballot and a match, within half a warp.
void useHalfWarps(double* numbers);

inline constexpr float kSubnormal = 1e-40F;
/// For one thread: numbers[0] and numbers[1] are its atomic sums in global and in shared memory.
void addSubnormals(double* numbers);

}  // namespace fibra::gpu
