#include <cstring>
#include <numeric>

#include "fibra/emulator/thread_block.hpp"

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
    if (watcher != nullptr) watcher->beginBlock(b, gpu::sharedBytes, sharedInUse);
    failure = block.run();
    if (!isPoisoned(gpu::sharedBytes + sharedInUse, kSharedGuardBytes)) {
      failure = "a kernel wrote beyond its shared memory";
    }
    if (!failure.empty()) failure += " (block " + std::to_string(b) + ")";
  }
  running = nullptr;
  return failure;
}

void failKernel(const char* what) { running->fail(what); }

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

void checkGlobalLoad(const void* address, std::size_t bytes, bool readOnly) {
  checkAlignment(address, bytes);
  if (!machine().device.holds(address, bytes)) running->fail("a load outside every buffer");
  machine().usage.loadedBytes += bytes;
  if (watcher != nullptr && readOnly) {
    watcher->access(address, bytes, AccessKind::ReadOnlyLoad, __builtin_return_address(0));
  }
}

void checkGlobalStore(const void* address, std::size_t bytes) {
  checkAlignment(address, bytes);
  if (!machine().device.holds(address, bytes)) running->fail("a store outside every buffer");
}

AtomicRules checkAtomic(const void* address, std::size_t bytes) {
  checkAlignment(address, bytes);
  const std::uintptr_t sharedOffset = reinterpret_cast<std::uintptr_t>(address) -
                                      reinterpret_cast<std::uintptr_t>(gpu::sharedBytes);
  const bool global = sharedOffset >= sharedInUse;
  if (global) {
    if (!machine().device.holds(address, bytes)) running->fail("an atomic outside every buffer");
    ++machine().usage.globalAtomics;
  }
  if (watcher != nullptr) {
    watcher->access(address, bytes, AccessKind::Atomic, __builtin_return_address(0));
  }
  return {.weight = machine().settings.fault == Fault::WrongSums ? 1.01 : 1, .flushes = global};
}

}  // namespace fibra::emulator
