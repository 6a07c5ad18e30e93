#include <algorithm>
#include <cstring>

#include "fibra/emulator/machine.hpp"

using namespace fibra::emulator;

namespace {

std::uint64_t freeBytes(const Machine& gpu) {
  return gpu.settings.memoryBytes - std::min(gpu.settings.memoryBytes, gpu.device.bytesTaken());
}

cudaError_t allocate(Heap& heap, void** address, std::size_t bytes) {
  Machine& gpu = machine();
  const std::scoped_lock lock(gpu.mutex);
  if (const cudaError_t status = gpu.status(); status != cudaSuccess) return status;
  if (++gpu.usage.allocations == gpu.settings.failingAllocation ||
      (&heap == &gpu.device && Heap::rounded(bytes) > freeBytes(gpu))) {
    return refuse(cudaErrorMemoryAllocation, "out of memory");
  }
  *address = heap.allocate(bytes);
  if (watcher != nullptr) watcher->allocated(*address, bytes, &heap == &gpu.device);
  gpu.usage.peakDeviceBytes = std::max(gpu.usage.peakDeviceBytes, gpu.device.bytesTaken());
  return cudaSuccess;
}

/// After a fault it fails like any call, but frees all the same, so that tests can look for leaks.
cudaError_t release(Heap& heap, void* address) {
  const std::scoped_lock lock(machine().mutex);
  const cudaError_t status = waitForDevice();
  if (!heap.release(address)) return refuse(cudaErrorInvalidValue, "no such memory to free");
  if (watcher != nullptr) watcher->released(address);
  return status;
}

/// Device memory must lie within one buffer, and host memory within none.
bool liesWhereStated(const void* address, std::size_t bytes, bool onDevice) {
  const Machine& gpu = machine();
  if (onDevice) return gpu.device.holds(address, bytes);
  if (gpu.pinned.holds(address, 1)) return gpu.pinned.holds(address, bytes);
  return !gpu.device.holds(address, 1);
}

}  // namespace

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const std::scoped_lock lock(machine().mutex);
  if (const cudaError_t status = machine().status(); status != cudaSuccess) return status;
  *free = freeBytes(machine());
  *total = machine().settings.memoryBytes;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** address, std::size_t bytes) {
  return allocate(machine().device, address, bytes);
}

cudaError_t cudaMallocHost(void** address, std::size_t bytes) {
  return allocate(machine().pinned, address, bytes);
}

cudaError_t cudaFree(void* address) { return release(machine().device, address); }

cudaError_t cudaFreeHost(void* address) { return release(machine().pinned, address); }

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction,
                            cudaStream_t stream) {
  Machine& gpu = machine();
  const std::scoped_lock lock(gpu.mutex);
  if (const cudaError_t status = gpu.countCall(); status != cudaSuccess) return status;
  if (!liesWhereStated(to, bytes, direction != cudaMemcpyDeviceToHost) ||
      !liesWhereStated(from, bytes, direction != cudaMemcpyHostToDevice)) {
    return refuse(cudaErrorInvalidValue, "a copy leaves its buffer or goes the wrong way");
  }
  if (direction == cudaMemcpyHostToDevice) gpu.usage.uploadedBytes += bytes;
  if (direction == cudaMemcpyDeviceToHost) gpu.usage.downloadedBytes += bytes;
  const bool up = direction == cudaMemcpyHostToDevice;
  const bool crosses = direction != cudaMemcpyDeviceToDevice;
  if (crosses && !gpu.pinned.holds(up ? from : to, bytes)) gpu.usage.pageableBytes += bytes;
  const Engine link = up ? Engine::Upload : Engine::Download;
  enqueue(stream, {.run = [=] { std::memcpy(to, from, bytes); },
                   .engine = crosses ? link : Engine::Compute,
                   .spans = {{from, bytes, AccessKind::Read}, {to, bytes, AccessKind::Write}}});
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* address, int value, std::size_t bytes, cudaStream_t stream) {
  const std::scoped_lock lock(machine().mutex);
  if (const cudaError_t status = machine().countCall(); status != cudaSuccess) return status;
  if (!liesWhereStated(address, bytes, true)) {
    return refuse(cudaErrorInvalidValue, "a memset leaves its buffer");
  }
  enqueue(stream, {.run = [=] { std::memset(address, value, bytes); },
                   .spans = {{address, bytes, AccessKind::Write}}});
  return cudaSuccess;
}
