#include "fibra/gpu/runtime/memory.hpp"

#include <algorithm>

#include "fibra/base/error.hpp"
#include "fibra/base/format.hpp"

namespace fibra::gpu {

void Memory::Release::operator()(void* address) const {
  giveBlock(place, bytes, address);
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
  void* address = reuseBlock(place, bytes);
  if (address == nullptr) {
    const TraceScope scope(trace, {.name = (onDevice ? "Allocate " : "Pin ") + purpose,
                                   .kind = EventKind::Allocation,
                                   .bytes = bytes});
    address = allocateBlock(place, bytes);
  }
  if (address == nullptr) {
    throw DoesNotFit("There is not " + formatBytes(bytes) + " of " +
                     (onDevice ? "GPU" : "pinned host") + " memory left for the " + purpose +
                     ". Another program may have taken it: try again with a memory limit.");
  }
  address_.reset(address);
  address_.get_deleter().track(1);
}

std::optional<Memory> spareMemory(Place place, std::uint64_t bytes, const std::string& purpose,
                                  Trace* trace) {
  try {
    return Memory(place, bytes, purpose, trace);
  } catch (const DoesNotFit&) {
    return std::nullopt;
  }
}

StreamedBytes::StreamedBytes(Buffer<std::byte> bytes, Trace* trace)
    : pinned_(spareMemory(Place::Pinned, bytes.size(), "streamed piece", trace)) {
  if (pinned_) {
    std::ranges::copy(bytes, pinned_->data());
  } else {
    ordinary_ = std::move(bytes);
  }
}

}  // namespace fibra::gpu
