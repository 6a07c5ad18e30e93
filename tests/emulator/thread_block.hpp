#pragma once

#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <functional>
#include <string>
#include <vector>

#include "fibra/emulator/machine.hpp"

namespace fibra::emulator {

/// Runs the threads of one block as fibers. A thread runs until it must wait for others; then one
/// that is ready is drawn at random. So a thread that relies on another without a barrier, or on
/// its warp moving in step, reads too early or too late.
class ThreadBlock {
 public:
  ThreadBlock(dim3 size, const std::function<void()>& body);

  /// Returns what went wrong, or nothing.
  std::string run();

  // For the running thread.
  unsigned lane() const { return current_ % 32; }
  void meetBlock(int line);
  std::uint64_t meetWarp(WarpCall call, unsigned mask, std::uint64_t value, unsigned source);
  /// Abandons the block. Device code has no destructors to run.
  [[noreturn]] void fail(const char* what);

 private:
  using Context = boost::context::detail::fcontext_t;

  struct Thread {
    Context context = nullptr;
    dim3 index;
    // Its latest call to the warp.
    WarpCall call = WarpCall::Sync;
    unsigned mask = 0;
    unsigned source = 0;
    std::uint64_t value = 0;
    std::uint64_t result = 0;
  };

  struct Warp {
    unsigned present = 0;  ///< Lanes that exist and have not returned.
    unsigned waiting = 0;
  };

  static void start(boost::context::detail::transfer_t from);
  void enterThread() const;
  [[noreturn]] void finishThread();
  void answerWarp(Thread* lanes, unsigned mask);
  /// Goes on with a thread that is ready, or else with the host. Returns when it is resumed.
  void yield();
  void jump(Context& from, Context to);

  const std::function<void()>& body_;
  std::vector<Thread> threads_;
  std::array<Warp, kMostThreads / 32> warps_;
  std::vector<unsigned> ready_;
  std::vector<unsigned> atBarrier_;
  int barrierLine_ = 0;
  unsigned current_ = 0;
  unsigned finished_ = 0;
  Context host_ = nullptr;
  Context* leaving_ = nullptr;  ///< Where the context that was just left is to be kept.
  std::string failure_;
};

}  // namespace fibra::emulator
