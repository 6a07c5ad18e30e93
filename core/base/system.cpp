#include "fibra/base/system.hpp"

#include <algorithm>
#include <utility>

#include "fibra/base/buffer.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/base/recycler.hpp"
#include "fibra/base/zeros.hpp"

namespace fibra {
namespace {

constexpr std::align_val_t kCacheLine{64};
/// From this size a buffer is mapped by itself, so that freeing it returns it to the system.
constexpr std::size_t kMappedBytes = std::size_t{2} << 20;

thread_local Recycler* recycler = nullptr;

}  // namespace

std::string version() { return FIBRA_VERSION; }

Recycler::Recycler(std::size_t most) : enclosing_(recycler), most_(most) {
  kept_.reserve(most);
  recycler = this;
}

Recycler::~Recycler() {
  for (const auto& [memory, bytes] : kept_) platform::unmapMemory(memory, bytes);
  recycler = enclosing_;
}

void Recycler::makeRoom() {
  if (kept_.size() < most_) return;
  platform::unmapMemory(kept_[0].first, kept_[0].second);
  kept_.erase(kept_.begin());
}

void Recycler::keep(void* memory, std::size_t bytes) {
  makeRoom();
  kept_.emplace_back(memory, bytes);
}

void* Recycler::take(std::size_t bytes) {
  const auto found = std::ranges::find(kept_, bytes, &std::pair<void*, std::size_t>::second);
  if (found == kept_.end()) {
    makeRoom();
    return nullptr;
  }
  void* memory = found->first;
  kept_.erase(found);
  return memory;
}

void* allocateBuffer(std::size_t bytes) {
  if (bytes < kMappedBytes) return ::operator new(bytes, kCacheLine);
  if (void* kept = recycler != nullptr ? recycler->take(bytes) : nullptr) return kept;
  return platform::mapMemory(bytes);
}

Buffer<double> untouchedZeros(std::size_t count) {
  const Recycler empty;  // So that the pages are fresh from the system, which clears them.
  return count * sizeof(double) < kMappedBytes ? Buffer<double>(count, 0) : Buffer<double>(count);
}

void freeBuffer(void* memory, std::size_t bytes) noexcept {
  if (bytes < kMappedBytes) {
    ::operator delete(memory, kCacheLine);
  } else if (recycler != nullptr) {
    recycler->keep(memory, bytes);
  } else {
    platform::unmapMemory(memory, bytes);
  }
}

}  // namespace fibra
