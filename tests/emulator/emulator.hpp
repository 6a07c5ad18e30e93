#pragma once

#include <cstdint>

/// The controls of the emulated GPU. A process has one, which any thread may use.
namespace fibra::emulator {

enum class Fault {
  None,
  WrongSums,  ///< Floating-point atomics add 1% too much.
  NoDriver,
  OldDriver,
  NoDevice,
  SpoiltContext,  ///< As after a kernel has failed, its memory cannot be asked about.
};

/// Whose limits the device has.
enum class DeviceModel {
  Small,  ///< Compute capability 7.5, the tightest that Fibra runs on, with 3 multiprocessors.
  H100,
};

struct Settings {
  std::uint64_t memoryBytes = 1 << 30;  ///< FIBRA_EMULATOR_MEMORY, in bytes.
  std::uint64_t seed = 1;               ///< FIBRA_EMULATOR_SEED: the order of all that is parallel.
  /// FIBRA_EMULATOR_FAULT: wrong-sums, no-driver, old-driver or no-device.
  Fault fault = Fault::None;
  /// Counting device and pinned allocations from 1, the one that finds no memory. 0 is none.
  std::uint64_t failingAllocation = 0;
  /// Likewise among `Usage::calls`, the one that is refused.
  std::uint64_t failingCall = 0;
  DeviceModel device = DeviceModel::Small;  ///< FIBRA_EMULATOR_DEVICE: small or h100.
};

/// The defaults, changed by the environment. A process starts with them.
Settings settingsFromEnvironment();

/// Also starts `Usage`'s peak and counts anew.
void configure(const Settings& settings);

struct Usage {
  std::uint64_t deviceBytes = 0;  ///< Each allocation is rounded up to 256, as on a GPU.
  std::uint64_t peakDeviceBytes = 0;
  std::uint64_t pinnedBytes = 0;
  std::uint64_t handles = 0;  ///< Streams and events.

  std::uint64_t allocations = 0;
  std::uint64_t launches = 0;
  std::uint64_t globalAtomics = 0;
  std::uint64_t uploadedBytes = 0;
  std::uint64_t downloadedBytes = 0;
  std::uint64_t pageableBytes = 0;  ///< Of those two, what was not pinned, and so cannot overlap.
  /// Copies that were free to run at the same time as a kernel.
  std::uint64_t overlappedUploads = 0;
  std::uint64_t overlappedDownloads = 0;
  std::uint64_t loadedBytes = 0;  ///< By kernels, of memory that they only read.
  std::uint64_t calls = 0;  ///< Launches, copies, clearings, and the making of streams and events.
  std::uint64_t opens = 0;  ///< Calls of cudaGetDeviceCount.
  /// Calls of cudaDeviceSynchronize, cudaFree and cudaFreeHost, which on a GPU wait for all jobs.
  std::uint64_t deviceWaits = 0;
  std::uint64_t hostWaits = 0;  ///< Synchronisations with a stream or an event.
};

Usage usage();

}  // namespace fibra::emulator
