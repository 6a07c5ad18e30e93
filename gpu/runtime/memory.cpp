#include "fibra/gpu/runtime/memory.hpp"

#include "fibra/base/format.hpp"
#include "fibra/gpu/runtime/check.hpp"

namespace fibra::gpu {

void Memory::Release::operator()(void* address) const {
  // A failure here can only repeat an error that has been reported.
  cudaDeviceSynchronize();
  place == Place::Device ? cudaFree(address) : cudaFreeHost(address);
  track(-1);
}

void Memory::Release::track(std::int64_t sign) const {
  if (trace == nullptr || place != Place::Device) return;
  trace->changeMemory(kGpuMemory, sign * static_cast<std::int64_t>(allocatedBytes(bytes)));
}

Memory::Memory(Place place, std::uint64_t bytes, const std::string& purpose, Trace* trace)
    : address_(nullptr, {place, bytes, trace}) {
  if (bytes == 0) return;
  const bool onDevice = place == Place::Device;
  const TraceScope scope(trace, {.name = (onDevice ? "Allocate " : "Pin ") + purpose,
                                 .kind = EventKind::Allocation,
                                 .bytes = bytes});
  void* address = nullptr;
  const cudaError_t status =
      onDevice ? cudaMalloc(&address, bytes) : cudaMallocHost(&address, bytes);
  if (status == cudaErrorMemoryAllocation) {
    throw DoesNotFit("There is not " + formatBytes(bytes) + " of " +
                     (onDevice ? "GPU" : "pinned host") + " memory left for the " + purpose +
                     ". Another program may have taken it: try again with a memory limit.");
  }
  check(status, "allocating memory");
  address_.reset(address);
  address_.get_deleter().track(1);
}

}  // namespace fibra::gpu
