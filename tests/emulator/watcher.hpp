#pragma once

#include <string>

#include "fibra/emulator/work.hpp"

namespace fibra::emulator {

/// A point in CUDA's order of events: for each stream, its latest work that comes before.
using Clock = std::vector<WorkId>;

/// Is told of all that touches or orders memory, with the machine's mutex held. It may fail the
/// machine in `hostWaited`, `endWork` and `access`.
class Watcher {
 public:
  virtual ~Watcher() = default;

  // As the host calls the runtime.
  virtual void allocated(const void* address, std::size_t bytes, bool onDevice) = 0;
  virtual void released(const void* address) = 0;
  virtual WorkId queued(cudaStream_t stream, const Work& work, const std::string& name) = 0;
  virtual Clock clockOf(cudaStream_t stream) = 0;
  virtual void streamWaits(cudaStream_t stream, const Clock& clock) = 0;
  virtual void hostWaited(const Clock& clock) = 0;
  virtual void destroyed(cudaStream_t stream) = 0;

  // As work runs.
  virtual void beginWork(const Work& work) = 0;
  virtual void endWork(const Work& work) = 0;
  virtual void droppedAllWork() = 0;

  // Within a kernel.
  virtual void beginBlock(unsigned block, const void* shared, std::size_t sharedBytes) = 0;
  virtual void enterThread(unsigned thread, const void* stack, std::size_t stackBytes) = 0;
  virtual void blockMet() = 0;
  /// At __syncwarp, in the running thread's warp.
  virtual void lanesMet(unsigned mask) = 0;
  /// `caller` is a return address in the kernel.
  virtual void access(const void* address, std::size_t bytes, AccessKind kind,
                      const void* caller) = 0;
};

/// The race detector, in a program whose kernels are instrumented. It is set before `main`.
inline Watcher* watcher = nullptr;

}  // namespace fibra::emulator
