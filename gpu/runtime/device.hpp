#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace fibra::gpu {

/// The first GPU that CUDA shows to the process.
struct Device {
  std::string name;
  std::string identity;  ///< Of this very card, and its driver.
  std::uint64_t memoryBytes = 0;
  unsigned multiprocessors = 0;
  unsigned sharedBytesLimit = 0;  ///< The most shared memory that a thread block can ask for.
  bool slowDoubles = true;        ///< FP64 runs at 1/32 or 1/64 of the rate of FP32.

  /// The most `costOf` that is planned for one launch: about 50 ms on a desktop card, whose display
  /// waits for a launch to end, as Stop does.
  std::uint64_t launchCost = 0;
  /// An FP32 factor of so many rows has its Gram summed in FP32: the errors then average out.
  std::uint64_t leastNarrowRows = 1 << 14;

  /// In bytes of memory traffic. A desktop card does about one FP64 flop in the time of a byte.
  std::uint64_t costOf(std::uint64_t bytes, std::uint64_t flops, std::uint64_t valueBytes) const {
    return bytes + (slowDoubles && valueBytes == sizeof(double) ? flops : flops / 16);
  }
  /// How many items of these bytes and flops one launch may take.
  std::uint64_t itemsInLaunch(std::uint64_t bytes, std::uint64_t flops,
                              std::uint64_t valueBytes) const {
    return std::max<std::uint64_t>(1, launchCost / (costOf(bytes, flops, valueBytes) + 1));
  }

  /// Of the pinned ring that data crosses the link in.
  std::uint64_t chunkBytes() const {
    return std::clamp<std::uint64_t>(memoryBytes >> 20 << 8, 64 << 10, 4 << 20);
  }
  /// The panels into which to cut so many bytes that would all fit, so that their copies overlap
  /// the kernels. It is 1, or enough that two panels are no more than half.
  std::uint64_t overlapPanels(std::uint64_t bytes) const {
    const std::uint64_t panels = std::min<std::uint64_t>(bytes / chunkBytes(), 8);
    return panels < kFewestPanels ? 1 : panels;
  }
  static constexpr std::uint64_t kFewestPanels = 4;
};

/// Throws an `Error` that says why, as a phrase, if there is none to compute on: `NoGpu` if there
/// is none that Fibra can use, and `DoesNotFit` for one that is full or taken.
Device openDevice();

/// With what the pool holds idle.
std::uint64_t freeDeviceMemory();

}  // namespace fibra::gpu
