#pragma once

#include <array>

#include "fibra/emulator/races/access.hpp"

namespace fibra::emulator::races {

/// Which accesses of a launch come before the running thread's. Blocks run one after another, and
/// time advances whenever one begins or threads meet.
class ThreadOrder {
 public:
  void beginLaunch();
  void beginBlock(unsigned block);
  void enterThread(unsigned thread) { thread_ = thread; }
  void blockMet() { blockMetAt_ = ++now_; }
  void lanesMet(unsigned mask);

  std::uint32_t now() const { return now_; }
  unsigned thread() const { return thread_; }
  unsigned blockAt(std::uint32_t time) const;

  Gap gapTo(const Access& earlier) const {
    if (earlier.time < blockBeganAt_) return Gap::Blocks;
    if (earlier.thread == thread_ || earlier.time < blockMetAt_) return Gap::Ordered;
    if (earlier.thread / kLanes != thread_ / kLanes) return Gap::Warps;
    const bool met =
        thread_ < laneMetAt_.size() && earlier.time < laneMetAt_[thread_][earlier.thread % kLanes];
    return met ? Gap::Ordered : Gap::Lanes;
  }

 private:
  static constexpr unsigned kLanes = 32;
  using LaneTimes = std::array<std::uint32_t, kLanes>;

  struct Block {
    std::uint32_t beganAt;
    unsigned number;
  };

  unsigned thread_ = 0;
  std::uint32_t now_ = 0;
  std::uint32_t blockBeganAt_ = 0;
  std::uint32_t blockMetAt_ = 0;
  /// When a thread last heard from each lane of its warp, perhaps through a third.
  std::vector<LaneTimes> laneMetAt_;
  std::vector<Block> blocks_;
};

}  // namespace fibra::emulator::races
