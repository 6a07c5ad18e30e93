#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace fibra::emulator {

/// Fresh memory and guards are full of it: NaN as a number, and far too large as an index.
inline constexpr unsigned char kPoison = 0xff;
inline constexpr std::size_t kGuardBytes = 1024;

bool isPoisoned(const void* address, std::size_t bytes);

/// Allocations that start poisoned and have a guard at each end.
class Heap {
 public:
  /// What an allocation counts as, and where it starts.
  static std::uint64_t rounded(std::uint64_t bytes) { return (bytes + 255) / 256 * 256; }

  void* allocate(std::size_t bytes);
  /// False if no allocation starts there.
  bool release(void* address);
  std::uint64_t bytesTaken() const { return taken_; }

  /// Whether one allocation holds all of the bytes. With no bytes, its end counts too.
  bool holds(const void* address, std::size_t bytes) const {
    const auto first = reinterpret_cast<std::uintptr_t>(address);
    Allocation& hit = lastHits_[first / kGuardBytes % lastHits_.size()];
    if (!hit.reaches(first)) hit = find(first);
    return hit.start != nullptr && bytes <= hit.bytes - hit.offsetOf(first);
  }

  /// Poisons the guards again. Says which end of a buffer was written beyond, or returns null.
  const char* mendGuards();

 private:
  struct Allocation {
    std::byte* start = nullptr;
    std::size_t bytes = 0;

    std::uintptr_t offsetOf(std::uintptr_t address) const {
      return address - reinterpret_cast<std::uintptr_t>(start);
    }
    bool reaches(std::uintptr_t address) const { return offsetOf(address) <= bytes; }
  };

  /// An empty one if none reaches the address.
  Allocation find(std::uintptr_t address) const;

  std::vector<Allocation> allocations_;
  /// By address, since a kernel takes turns among its buffers.
  mutable std::array<Allocation, 256> lastHits_{};
  std::uint64_t taken_ = 0;
};

}  // namespace fibra::emulator
