#include "fibra/gpu/mirrors.hpp"

#include <algorithm>

namespace fibra::gpu {

void Mirrors::keep(HostArray array, const void* holder) {
  if (array.count == 0) return;
  Mirror* mirror = mirrorOf(array).first;
  if (mirror == nullptr) mirror = &mirrors_.emplace_back(Mirror{array, {}});
  mirror->holders.push_back(holder);
}

void Mirrors::forget(const void* holder) {
  std::erase_if(mirrors_, [&](Mirror& mirror) {
    std::erase(mirror.holders, holder);
    if (mirror.holders.empty() && mirror.memory) room_ += allocatedBytes(mirror.memory->bytes());
    return mirror.holders.empty();
  });
}

std::pair<Mirrors::Mirror*, std::size_t> Mirrors::mirrorOf(HostArray part) {
  for (Mirror& mirror : mirrors_) {
    // Below the array's start, the difference wraps round.
    const std::size_t first = (reinterpret_cast<std::uintptr_t>(part.start) -
                               reinterpret_cast<std::uintptr_t>(mirror.array.start)) /
                              mirror.array.elementBytes;
    if (first < mirror.array.count && part.count <= mirror.array.count - first)
      return {&mirror, first};
  }
  return {};
}

const void* Mirrors::find(HostArray part) {
  const auto [mirror, first] = mirrorOf(part);
  if (mirror == nullptr || !mirror->memory || first + part.count > mirror->filled) return nullptr;
  return mirror->memory->data() + first * elementBytes(part);
}

void* Mirrors::extend(HostArray part) {
  const auto [mirror, first] = mirrorOf(part);
  if (mirror == nullptr || first > mirror->filled) return nullptr;
  const std::uint64_t bytes = mirror->array.count * elementBytes(part);
  if (!mirror->memory && allocatedBytes(bytes) <= room_) {
    mirror->memory = spareMemory(Place::Device, bytes, "kept operand", trace_);
    if (mirror->memory) room_ -= allocatedBytes(bytes);
  }
  if (!mirror->memory) return nullptr;
  mirror->filled = std::max(mirror->filled, first + part.count);
  return mirror->memory->data() + first * elementBytes(part);
}

}  // namespace fibra::gpu
