#pragma once

#include <cstdint>

/// The controls of the emulated GPU. A process has one, which any thread may use.
namespace fibra::emulator {

enum class Fault {
  None,
  WrongSums,     ///< Floating-point atomics add 1% too much.
  WeakBarriers,  ///< __syncthreads orders no memory, which only the race detector can tell.
  NoDriver,
  OldDriver,
  NoDevice,
};

/// Whose limits the device has.
enum class DeviceModel {
  Small,  ///< Compute capability 7.5, the tightest that Fibra runs on, with 3 multiprocessors.
  H100,
};

/// When queued work runs.
enum class Pace {
  Lazy,   ///< Only once the host waits for it. This shows a result that is read too early.
  Eager,  ///< Before the call returns. This shows work that is queued too early.
};

/// FIBRA_EMULATOR_DEVICE: small or h100.
DeviceModel deviceFromEnvironment();
/// FIBRA_EMULATOR_PACE: lazy or eager.
Pace paceFromEnvironment();

struct Settings {
  std::uint64_t memoryBytes = 1 << 30;  ///< FIBRA_EMULATOR_MEMORY, in bytes.
  std::uint64_t seed = 1;               ///< FIBRA_EMULATOR_SEED: the order of all that is parallel.
  /// FIBRA_EMULATOR_FAULT: wrong-sums, weak-barriers, no-driver, old-driver or no-device.
  Fault fault = Fault::None;
  /// FIBRA_EMULATOR_FAILING_ALLOCATION: counting `Usage::allocations` from 1, the one that finds
  /// no memory. 0 is none.
  std::uint64_t failingAllocation = 0;
  /// FIBRA_EMULATOR_FAILING_LAUNCH: likewise among `Usage::launches`, the one that faults.
  std::uint64_t failingLaunch = 0;
  /// The number, among `Usage::calls`, of the call that is refused.
  std::uint64_t failingCall = 0;
  // These two follow the environment unless they are named, so that any test runs either way.
  DeviceModel device = deviceFromEnvironment();
  Pace pace = paceFromEnvironment();
  /// A finding of the race detector is a kernel's fault. Otherwise it ends the process, so that no
  /// fallback can hide it.
  bool survivesFindings = false;
};

/// The defaults, changed by the environment. A process starts with them.
Settings settingsFromEnvironment();

/// Applies the settings, starts `Usage`'s peak and counts anew, and revives a device on which a
/// kernel has faulted.
void configure(const Settings& settings);

struct Usage {
  std::uint64_t deviceBytes = 0;  ///< Each allocation is rounded up to 256, as on a GPU.
  std::uint64_t peakDeviceBytes = 0;
  std::uint64_t pinnedBytes = 0;
  std::uint64_t handles = 0;  ///< Streams and events.

  std::uint64_t allocations = 0;  ///< Of device and of pinned memory.
  std::uint64_t launches = 0;     ///< Kernels and sorts.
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
  std::uint64_t hostWaits = 0;        ///< Synchronisations with a stream or an event.
  std::uint64_t checkedAccesses = 0;  ///< Of kernels, by the race detector.
};

Usage usage();

}  // namespace fibra::emulator
