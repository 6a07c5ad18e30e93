#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "fibra/emulator/machine.hpp"

namespace fibra::emulator {
namespace {

/// Arguments carry no types, so a word is taken for a pointer if it names a page of this process.
/// Counts and masks do not: the lowest 4 GiB are left out, and the rest is nearly all unmapped.
bool isHostPointer(std::uintptr_t word) {
  // NOLINTBEGIN(performance-no-int-to-ptr)
  if (word >> 32 == 0 || machine().device.holds(reinterpret_cast<void*>(word), 0)) return false;
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  return msync(reinterpret_cast<void*>(word / page * page), page, MS_ASYNC) == 0;
  // NOLINTEND(performance-no-int-to-ptr)
}

bool within(dim3 size, dim3 most) {
  return size.x - 1 < most.x && size.y - 1 < most.y && size.z - 1 < most.z;
}

const char* objectionTo(const cudaLaunchConfig_t& launch, AnyKernel kernel) {
  const dim3 block = launch.blockDim;
  if (!within(launch.gridDim, {0x7fffffff, 65535, 65535})) return "the grid is empty or too large";
  if (!within(block, {kMostThreads, kMostThreads, 64}) ||
      block.x * block.y * block.z > kMostThreads) {
    return "the thread block is empty or too large";
  }
  const auto allowed = machine().allowedSharedBytes.try_emplace(kernel, kSharedBytesUnasked).first;
  if (launch.dynamicSmemBytes > std::min(allowed->second, machine().limits().sharedBytes)) {
    return "too much shared memory for this kernel";
  }
  return nullptr;
}

}  // namespace

cudaError_t allowSharedBytes(AnyKernel kernel, int bytes) {
  const std::scoped_lock lock(machine().mutex);
  if (static_cast<std::size_t>(bytes) > machine().limits().sharedBytes) {
    return refuse(cudaErrorInvalidValue, "too much shared memory for this device");
  }
  machine().allowedSharedBytes[kernel] = bytes;
  return machine().status();
}

cudaError_t findOccupancy(int* blocks, int threads, std::size_t sharedBytes) {
  const std::scoped_lock lock(machine().mutex);
  const Limits& limits = machine().limits();
  *blocks = std::min<int>(limits.threadsPerMultiprocessor / threads,
                          limits.sharedBytes / std::max<std::size_t>(sharedBytes, 4096));
  return machine().status();
}

void enqueueLaunch(cudaStream_t stream, Work work) {
  Machine& gpu = machine();
  if (++gpu.usage.launches == gpu.settings.failingLaunch) {
    work.run = [&gpu] { gpu.failure = "a fault that was asked for"; };
  }
  enqueue(stream, std::move(work));
}

cudaError_t queueKernel(const cudaLaunchConfig_t& launch, AnyKernel kernel,
                        const std::vector<std::uintptr_t>& words, std::function<void()> thread) {
  Machine& gpu = machine();
  const std::scoped_lock lock(gpu.mutex);
  if (const cudaError_t status = gpu.countCall(); status != cudaSuccess) return status;
  if (const char* objection = objectionTo(launch, kernel)) {
    return refuse(cudaErrorInvalidValue, objection);
  }
  if (std::ranges::any_of(words, isHostPointer)) {
    return refuse(cudaErrorInvalidValue, "a kernel was given a host pointer");
  }
  auto run = [&gpu, launch, thread = std::move(thread)] {
    gpu.failure = runGrid(launch, thread);
    if (const char* end = gpu.device.mendGuards()) {
      gpu.failure = std::string("a kernel wrote ") + end + " of a buffer";
    }
  };
  enqueueLaunch(launch.stream, {.run = std::move(run), .kernel = kernel});
  return cudaSuccess;
}

}  // namespace fibra::emulator
