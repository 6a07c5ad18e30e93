#include "fibra/emulator/thread_block.hpp"

#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstdlib>

namespace fibra::emulator {
namespace {

namespace fibers = boost::context::detail;

constexpr std::size_t kStackBytes = 64 << 10;

/// Stacks are made once and kept. Their tops are staggered, or all would share a few cache sets.
void* stackTop(unsigned thread) {
  static std::array<void*, kMostThreads> tops{};
  if (tops[thread] == nullptr) {
    void* top = boost::context::protected_fixedsize_stack(kStackBytes + 4096).allocate().sp;
    tops[thread] = static_cast<char*>(top) - thread * 448 % 4096;
  }
  return tops[thread];
}

template <class Visit>
void forEachLane(unsigned mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<unsigned>(std::countr_zero(mask)));
}

}  // namespace

ThreadBlock::ThreadBlock(dim3 size, const std::function<void()>& body)
    : body_(body), threads_(size.x * size.y * size.z) {
  for (unsigned t = 0; t < threads_.size(); ++t) {
    threads_[t].index = {t % size.x, t / size.x % size.y, t / size.x / size.y};
  }
}

std::string ThreadBlock::run() {
  warps_ = {};
  for (unsigned t = 0; t < threads_.size(); ++t) {
    threads_[t].context = fibers::make_fcontext(stackTop(t), kStackBytes, start);
    warps_[t / 32].present |= 1U << t % 32;
  }
  ready_.resize(threads_.size() - 1);
  current_ = machine().draw(threads_.size());
  for (unsigned k = 0; k < ready_.size(); ++k) ready_[k] = k < current_ ? k : k + 1;
  finished_ = 0;

  enterThread();
  jump(host_, threads_[current_].context);
  if (failure_.empty() && finished_ < threads_.size()) {
    failure_ = "deadlock: " + std::to_string(atBarrier_.size()) +
               " threads wait at __syncthreads, " +
               std::to_string(threads_.size() - finished_ - atBarrier_.size()) +
               " wait for their warp, and " + std::to_string(finished_) + " have returned";
  }
  return failure_;
}

void ThreadBlock::start(fibers::transfer_t from) {
  auto& block = *static_cast<ThreadBlock*>(from.data);
  *block.leaving_ = from.fctx;
  block.body_();
  block.finishThread();
}

inline void ThreadBlock::enterThread() const {
  threadIdx = threads_[current_].index;
  if (watcher == nullptr) return;
  watcher->enterThread(current_, static_cast<char*>(stackTop(current_)) - kStackBytes, kStackBytes);
}

void ThreadBlock::finishThread() {
  Warp& warp = warps_[current_ / 32];
  warp.present &= ~(1U << lane());
  forEachLane(warp.waiting, [&](unsigned other) {
    if ((threads_[current_ - lane() + other].mask & ~warp.present) != 0) {
      fail("a mask names an absent lane");
    }
  });
  ++finished_;
  yield();
  std::abort();  // It is never ready again.
}

void ThreadBlock::jump(Context& from, Context to) {
  leaving_ = &from;
  const Context left = fibers::jump_fcontext(to, this).fctx;
  *leaving_ = left;
}

void ThreadBlock::yield() {
  const unsigned self = current_;
  if (ready_.empty()) return jump(threads_[self].context, host_);
  std::swap(ready_[machine().draw(ready_.size())], ready_.back());
  current_ = ready_.back();
  ready_.pop_back();
  enterThread();
  if (current_ != self) jump(threads_[self].context, threads_[current_].context);
}

void ThreadBlock::fail(const char* what) {
  failure_ = std::string(what) + ", in thread " + std::to_string(current_);
  jump(threads_[current_].context, host_);
  std::abort();
}

void ThreadBlock::meetBlock(int line) {
  if (!atBarrier_.empty() && line != barrierLine_) fail("threads wait at different barriers");
  barrierLine_ = line;
  atBarrier_.push_back(current_);
  if (atBarrier_.size() == threads_.size()) {
    ready_.swap(atBarrier_);
    if (watcher != nullptr) watcher->blockMet();
  }
  yield();
}

std::uint64_t ThreadBlock::meetWarp(WarpCall call, unsigned mask, std::uint64_t value,
                                    unsigned source) {
  Warp& warp = warps_[current_ / 32];
  if ((mask >> lane() & 1) == 0) fail("a mask leaves out the calling lane");
  if ((mask & ~warp.present) != 0) fail("a mask names an absent lane");
  if (call == WarpCall::Shuffle && (mask >> source & 1) == 0) {
    fail("a shuffle reads a lane outside its mask");
  }

  Thread& self = threads_[current_];
  self.call = call;
  self.mask = mask;
  self.source = source;
  self.value = value;
  warp.waiting |= 1U << lane();
  if ((warp.waiting & mask) == mask) {
    Thread* lanes = &self - lane();
    bool agreed = true;
    forEachLane(mask,
                [&](unsigned k) { agreed &= lanes[k].call == call && lanes[k].mask == mask; });
    if (agreed) answerWarp(lanes, mask);
  }
  yield();
  return self.result;
}

void ThreadBlock::answerWarp(Thread* lanes, unsigned mask) {
  const auto lanesWith = [&](std::uint64_t value) {
    unsigned found = 0;
    forEachLane(mask, [&](unsigned k) { found |= lanes[k].value == value ? 1U << k : 0; });
    return found;
  };
  const WarpCall call = lanes[lane()].call;
  // Shuffles and votes order no memory.
  if (watcher != nullptr && call == WarpCall::Sync) watcher->lanesMet(mask);
  const unsigned votes = call == WarpCall::Ballot ? lanesWith(1) : 0;
  forEachLane(mask, [&](unsigned k) {
    Thread& thread = lanes[k];
    thread.result = call == WarpCall::Shuffle ? lanes[thread.source].value : votes;
    if (call == WarpCall::Match) thread.result = lanesWith(thread.value);
    ready_.push_back(current_ - lane() + k);
  });
  warps_[current_ / 32].waiting &= ~mask;
}

}  // namespace fibra::emulator
