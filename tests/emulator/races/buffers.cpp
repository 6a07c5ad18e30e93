#include "fibra/emulator/races/buffers.hpp"

#include "fibra/emulator/heap.hpp"

namespace fibra::emulator::races {

void Buffers::add(const void* address, std::size_t bytes, Space space) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  Buffer& buffer = buffers_[start] = {space, start, bytes};
  buffer.shadow.reset(bytes);
  answers_ = {};
}

void Buffers::remove(const void* address) {
  buffers_.erase(reinterpret_cast<std::uintptr_t>(address));
  answers_ = {};
}

Buffer* Buffers::search(std::uintptr_t lineStart) {
  const auto next = buffers_.upper_bound(lineStart + kGuardBytes);
  if (next == buffers_.begin()) return nullptr;
  Buffer& buffer = std::prev(next)->second;
  return lineStart + kLineBytes <= buffer.start + buffer.bytes + kGuardBytes ? &buffer : nullptr;
}

}  // namespace fibra::emulator::races
