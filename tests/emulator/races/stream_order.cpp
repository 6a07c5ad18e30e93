#include "fibra/emulator/races/stream_order.hpp"

#include <algorithm>

namespace fibra::emulator::races {
namespace {

void join(Clock& clock, const Clock& other) {
  clock.resize(std::max(clock.size(), other.size()));
  for (std::size_t k = 0; k < other.size(); ++k) clock[k] = std::max(clock[k], other[k]);
}

}  // namespace

std::size_t StreamOrder::slotFor(cudaStream_t stream) {
  const auto own = std::ranges::find(slots_, stream, &Slot::stream);
  if (own != slots_.end()) return own - slots_.begin();
  // A slot's new work comes after its old, which is true only once the host has waited for that.
  const auto spare = std::ranges::find_if(slots_, [&](const Slot& slot) {
    return slot.stream == nullptr && hostHasWaitedFor(slot.latest);
  });
  if (spare != slots_.end()) {
    *spare = {.stream = stream};
    return spare - slots_.begin();
  }
  slots_.push_back({.stream = stream});
  host_.push_back(0);
  return slots_.size() - 1;
}

WorkId StreamOrder::queue(cudaStream_t stream) {
  const std::size_t index = slotFor(stream);
  const auto work = static_cast<WorkId>(slotOf_.size());
  slotOf_.push_back(index);
  Slot& slot = slots_[index];
  join(slot.clock, host_);
  slot.latest = slot.clock[index] = work;
  queued_[work] = slot.clock;
  return work;
}

Clock StreamOrder::clockOf(cudaStream_t stream) { return slots_[slotFor(stream)].clock; }

void StreamOrder::streamWaits(cudaStream_t stream, const Clock& clock) {
  join(slots_[slotFor(stream)].clock, clock);
}

void StreamOrder::hostWaited(const Clock& clock) { join(host_, clock); }

void StreamOrder::destroy(cudaStream_t stream) { slots_[slotFor(stream)].stream = nullptr; }

void StreamOrder::settle() {
  for (const Slot& slot : slots_) join(host_, slot.clock);
  queued_.clear();
}

void StreamOrder::run(WorkId work) {
  running_ = std::move(queued_.extract(work).mapped());
  running_.resize(slots_.size());  // Streams that were made later may have run already.
}

}  // namespace fibra::emulator::races
