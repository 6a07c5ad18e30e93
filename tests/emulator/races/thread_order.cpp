#include "fibra/emulator/races/thread_order.hpp"

#include <algorithm>

namespace fibra::emulator::races {

void ThreadOrder::beginLaunch() {
  thread_ = now_ = blockBeganAt_ = blockMetAt_ = 0;
  laneMetAt_.clear();
  blocks_.clear();
}

void ThreadOrder::beginBlock(unsigned block) {
  blockBeganAt_ = ++now_;
  blocks_.push_back({now_, block});
}

void ThreadOrder::lanesMet(unsigned mask) {
  const std::size_t first = thread_ / kLanes * kLanes;
  laneMetAt_.resize(std::max(laneMetAt_.size(), first + kLanes));
  ++now_;
  LaneTimes joined{};
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    if ((mask >> lane & 1) == 0) continue;
    const LaneTimes& known = laneMetAt_[first + lane];
    for (unsigned k = 0; k < kLanes; ++k) joined[k] = std::max(joined[k], known[k]);
    joined[lane] = now_;
  }
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    if ((mask >> lane & 1) != 0) laneMetAt_[first + lane] = joined;
  }
}

unsigned ThreadOrder::blockAt(std::uint32_t time) const {
  return std::prev(std::ranges::upper_bound(blocks_, time, {}, &Block::beganAt))->number;
}

}  // namespace fibra::emulator::races
