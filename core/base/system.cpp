#include "fibra/base/system.hpp"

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

Recycler::Recycler() : enclosing_(std::exchange(recycler, this)) {}

Recycler::~Recycler() {
  exchange(nullptr, 0, 0);
  recycler = enclosing_;
}

void* Recycler::exchange(void* memory, std::size_t bytes, std::size_t wanted) {
  std::swap(memory, memory_);
  std::swap(bytes, bytes_);
  if (bytes == wanted) return memory;
  if (memory != nullptr) platform::unmapMemory(memory, bytes);
  return nullptr;
}

void* allocateBuffer(std::size_t bytes) {
  if (bytes < kMappedBytes) return ::operator new(bytes, kCacheLine);
  if (void* kept = recycler != nullptr ? recycler->exchange(nullptr, 0, bytes) : nullptr)
    return kept;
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
    recycler->exchange(memory, bytes, 0);
  } else {
    platform::unmapMemory(memory, bytes);
  }
}

}  // namespace fibra
