#include "fibra/emulator/heap.hpp"

#include <algorithm>
#include <cstring>
#include <new>

namespace fibra::emulator {
namespace {

constexpr std::align_val_t kAlignment{256};

bool mend(std::byte* guard) {
  if (isPoisoned(guard, kGuardBytes)) return false;
  std::memset(guard, kPoison, kGuardBytes);
  return true;
}

}  // namespace

bool isPoisoned(const void* address, std::size_t bytes) {
  const auto* first = static_cast<const unsigned char*>(address);
  return *first == kPoison && std::memcmp(first, first + 1, bytes - 1) == 0;
}

void* Heap::allocate(std::size_t bytes) {
  auto* memory = static_cast<std::byte*>(::operator new(bytes + 2 * kGuardBytes, kAlignment));
  std::memset(memory, kPoison, bytes + 2 * kGuardBytes);
  allocations_.push_back({memory + kGuardBytes, bytes});
  taken_ += rounded(bytes);
  return memory + kGuardBytes;
}

bool Heap::release(void* address) {
  const auto found =
      std::ranges::find(allocations_, static_cast<std::byte*>(address), &Allocation::start);
  if (found == allocations_.end()) return false;
  taken_ -= rounded(found->bytes);
  ::operator delete(found->start - kGuardBytes, kAlignment);
  allocations_.erase(found);
  lastHits_ = {};
  return true;
}

Heap::Allocation Heap::find(std::uintptr_t address) const {
  for (const Allocation& allocation : allocations_) {
    if (allocation.reaches(address)) return allocation;
  }
  return {};
}

const char* Heap::mendGuards() {
  const char* broken = nullptr;
  for (const Allocation& allocation : allocations_) {
    if (mend(allocation.start - kGuardBytes)) broken = "before the start";
    if (mend(allocation.start + allocation.bytes)) broken = "beyond the end";
  }
  return broken;
}

}  // namespace fibra::emulator
