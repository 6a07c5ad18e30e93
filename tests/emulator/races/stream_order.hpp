#pragma once

#include <map>

#include "fibra/emulator/watcher.hpp"

namespace fibra::emulator::races {

/// Which work comes before which by CUDA's rules, whenever it happens to run: vector clocks.
///
/// All host threads share one clock. Their locks are unseen, and a pool hands memory from a thread
/// that has waited to one that has not.
class StreamOrder {
 public:
  WorkId queue(cudaStream_t stream);
  Clock clockOf(cudaStream_t stream);
  void streamWaits(cudaStream_t stream, const Clock& clock);
  void hostWaited(const Clock& clock);
  void destroy(cudaStream_t stream);
  /// As if all queued work had run, and the host had waited for it.
  void settle();
  bool hostHasWaitedFor(WorkId work) const { return work <= host_[slotOf_[work]]; }

  void run(WorkId work);
  bool precedesRunning(WorkId work) const { return work <= running_[slotOf_[work]]; }

 private:
  /// A stream's place in every clock.
  struct Slot {
    cudaStream_t stream = nullptr;  ///< Null once it is destroyed.
    WorkId latest = 0;
    Clock clock{};
  };

  std::size_t slotFor(cudaStream_t stream);

  std::vector<Slot> slots_;
  std::vector<std::uint32_t> slotOf_{0};  ///< By work.
  std::map<WorkId, Clock> queued_;
  Clock host_;
  Clock running_;
};

}  // namespace fibra::emulator::races
