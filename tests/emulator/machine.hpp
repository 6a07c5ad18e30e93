#pragma once

#include <map>
#include <mutex>
#include <string>

#include "fibra/base/random.hpp"
#include "fibra/emulator/cuda_host.hpp"
#include "fibra/emulator/emulator.hpp"
#include "fibra/emulator/heap.hpp"

namespace fibra::emulator {

/// The limits of compute capability 7.5, the tightest that Fibra runs on.
inline constexpr unsigned kMostThreads = 1024;
inline constexpr std::size_t kSharedBytesUnasked = 48 << 10;
inline constexpr std::size_t kMostSharedBytes = 64 << 10;
inline constexpr int kMultiprocessors = 3;

/// The emulated GPU. Each call into the runtime holds the mutex, also while queued work runs.
struct Machine {
  std::mutex mutex;
  Settings settings = settingsFromEnvironment();
  Random random{settings.seed};
  Usage usage;
  Heap device;
  Heap pinned;
  std::map<AnyKernel, std::size_t> allowedSharedBytes;
  std::string failure;  ///< Of queued work. The next wait reports it, once.

  /// Refuses the call that the settings name.
  cudaError_t countCall();
  /// Uniform in [0, count).
  unsigned draw(std::size_t count) { return (random.bits() >> 32) * count >> 32; }
};

inline Machine& machine() {
  static Machine instance;
  return instance;
}

/// Returns `status`, for which `cudaGetErrorString` then gives `reason`.
cudaError_t refuse(cudaError_t status, std::string reason);

enum class Engine { Compute, Upload, Download };

/// Appends to the stream's work, which runs when something waits for it.
void enqueue(cudaStream_t stream, std::function<void()> work, Engine engine = Engine::Compute);

/// Runs every thread of the grid. Returns what went wrong, or nothing.
std::string runGrid(const cudaLaunchConfig_t& launch, const std::function<void()>& thread);

}  // namespace fibra::emulator
