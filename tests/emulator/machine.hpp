#pragma once

#include <map>
#include <mutex>
#include <string>

#include "fibra/base/random.hpp"
#include "fibra/emulator/cuda_host.hpp"
#include "fibra/emulator/emulator.hpp"
#include "fibra/emulator/heap.hpp"
#include "fibra/emulator/watcher.hpp"

namespace fibra::emulator {

inline constexpr unsigned kMostThreads = 1024;
inline constexpr std::size_t kSharedBytesUnasked = 48 << 10;
inline constexpr std::size_t kSharedGuardBytes = 4096;

/// What differs between the models of device.
struct Limits {
  int capability;  ///< 75 is compute capability 7.5.
  int multiprocessors;
  int threadsPerMultiprocessor;
  std::size_t sharedBytes;
};

inline constexpr Limits kSmallLimits{75, 3, 1024, 64 << 10};
inline constexpr Limits kH100Limits{90, 132, 2048, 227 << 10};

/// The emulated GPU. Each call into the runtime holds the mutex, also while queued work runs.
struct Machine {
  std::mutex mutex;
  Settings settings = settingsFromEnvironment();
  Random random{settings.seed};
  Usage usage;
  Heap device;
  Heap pinned;
  std::map<AnyKernel, std::size_t> allowedSharedBytes;
  std::string failure;  ///< Of queued work. As on a GPU, every later call fails with it.

  const Limits& limits() const {
    return settings.device == DeviceModel::H100 ? kH100Limits : kSmallLimits;
  }
  /// Refuses the call if queued work has failed.
  cudaError_t status() const;
  /// Counts a call, and refuses the one that the settings name.
  cudaError_t countCall();
  /// Uniform in [0, count).
  unsigned draw(std::size_t count) { return (random.bits() >> 32) * count >> 32; }
};

/// Never destroyed, since its users may keep memory and streams until the process ends.
inline Machine& machine() {
  static Machine& instance = *new Machine;
  return instance;
}

/// Returns `status`, for which `cudaGetErrorString` then gives `reason`.
cudaError_t refuse(cudaError_t status, std::string reason);

/// Appends to the stream's work.
void enqueue(cudaStream_t stream, Work work);
/// Queues a kernel or a sort, which is counted, and faults if the settings name it.
void enqueueLaunch(cudaStream_t stream, Work work);
/// Waits for the work of all streams.
cudaError_t waitForDevice();

/// Runs every thread of the grid. Returns what went wrong, or nothing.
std::string runGrid(const cudaLaunchConfig_t& launch, const std::function<void()>& thread);
/// From within a kernel: ends the launch with a fault.
[[noreturn]] void failKernel(const char* what);

}  // namespace fibra::emulator
