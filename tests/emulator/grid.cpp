#include <cstring>
#include <numeric>

#include "fibra/emulator/thread_block.hpp"

namespace fibra::emulator {
constexpr std::size_t kSharedGuardBytes = 4096;
}

/// What the kernels declare as `extern __shared__`.
namespace fibra::gpu {
alignas(16) thread_local unsigned char sharedBytes[emulator::kH100Limits.sharedBytes +
                                                   emulator::kSharedGuardBytes];
}

namespace fibra::emulator {
namespace {

ThreadBlock* running = nullptr;
std::size_t sharedInUse = 0;

}  // namespace

std::string runGrid(const cudaLaunchConfig_t& launch, const std::function<void()>& thread) {
  gridDim = launch.gridDim;
  blockDim = launch.blockDim;
  sharedInUse = launch.dynamicSmemBytes;
  ThreadBlock block(blockDim, thread);
  running = &block;

  std::vector<unsigned> waiting(std::size_t{gridDim.x} * gridDim.y * gridDim.z);
  std::iota(waiting.begin(), waiting.end(), 0);
  std::string failure;
  for (; failure.empty() && !waiting.empty(); waiting.pop_back()) {
    std::swap(waiting[machine().draw(waiting.size())], waiting.back());
    const unsigned b = waiting.back();
    blockIdx = {b % gridDim.x, b / gridDim.x % gridDim.y, b / gridDim.x / gridDim.y};
    std::memset(gpu::sharedBytes, kPoison, sharedInUse + kSharedGuardBytes);
    failure = block.run();
    if (!isPoisoned(gpu::sharedBytes + sharedInUse, kSharedGuardBytes)) {
      failure = "a kernel wrote beyond its shared memory";
    }
    if (!failure.empty()) failure += " (block " + std::to_string(b) + ")";
  }
  running = nullptr;
  return failure;
}

unsigned currentLane() { return running->lane(); }

std::uint64_t meetWarp(WarpCall call, unsigned mask, std::uint64_t value, unsigned source) {
  return running->meetWarp(call, mask, value, source);
}

void meetBlock(int line) { running->meetBlock(line); }

void checkAlignment(const void* address, std::size_t bytes) {
  if ((reinterpret_cast<std::uintptr_t>(address) & (bytes - 1)) != 0) {
    running->fail("a misaligned access");
  }
}

void checkGlobalLoad(const void* address, std::size_t bytes) {
  checkAlignment(address, bytes);
  if (!machine().device.holds(address, bytes)) running->fail("a load outside every buffer");
  machine().usage.loadedBytes += bytes;
}

void checkGlobalStore(const void* address, std::size_t bytes) {
  checkAlignment(address, bytes);
  if (!machine().device.holds(address, bytes)) running->fail("a store outside every buffer");
}

double checkAtomic(const void* address, std::size_t bytes) {
  checkAlignment(address, bytes);
  const std::uintptr_t sharedOffset = reinterpret_cast<std::uintptr_t>(address) -
                                      reinterpret_cast<std::uintptr_t>(gpu::sharedBytes);
  if (sharedOffset >= sharedInUse) {
    if (!machine().device.holds(address, bytes)) running->fail("an atomic outside every buffer");
    ++machine().usage.globalAtomics;
  }
  return machine().settings.fault == Fault::WrongSums ? 1.01 : 1;
}

}  // namespace fibra::emulator
