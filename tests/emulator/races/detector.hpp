#pragma once

#include <set>

#include "fibra/emulator/races/buffers.hpp"
#include "fibra/emulator/races/pinned_watch.hpp"
#include "fibra/emulator/races/symbols.hpp"
#include "fibra/emulator/races/thread_order.hpp"

namespace fibra::emulator::races {

/// The exit status after a finding, which is ThreadSanitizer's too.
inline constexpr int kFoundStatus = 66;

/// A happens-before detector: two accesses to one byte race unless CUDA's rules order them, or both
/// are reads, or both are atomics. So it finds a race also when the result comes out right.
class Detector final : public Watcher {
 public:
  /// The detector while this host thread runs a kernel's code, and else null. The host's code is
  /// instrumented too where it shares a file or an inline function with a kernel.
  static constinit thread_local Detector* inKernel;

  void allocated(const void* address, std::size_t bytes, bool onDevice) override;
  void released(const void* address) override { buffers_.remove(address); }
  WorkId queued(cudaStream_t stream, const Work& work, const std::string& name) override;
  Clock clockOf(cudaStream_t stream) override { return streams_.clockOf(stream); }
  void streamWaits(cudaStream_t stream, const Clock& clock) override {
    streams_.streamWaits(stream, clock);
  }
  void hostWaited(const Clock& clock) override;
  void destroyed(cudaStream_t stream) override { streams_.destroy(stream); }

  void beginWork(const Work& work) override;
  void endWork(const Work& work) override;
  void droppedAllWork() override;

  void beginBlock(unsigned block, const void* shared, std::size_t sharedBytes) override;
  void enterThread(unsigned thread, const void* stack, std::size_t stackBytes) override;
  void blockMet() override;
  void lanesMet(unsigned mask) override { threads_.lanesMet(mask); }
  void access(const void* address, std::size_t bytes, AccessKind kind, const void* caller) override;

  /// What has been checked since the process began.
  std::string summary() const;

 private:
  struct Origin {
    const std::string* name = nullptr;
    std::uint32_t kernel = 0;
  };

  struct Range {
    std::uintptr_t start = 0;
    std::size_t bytes = 0;

    bool holds(std::uintptr_t address, std::size_t count) const {
      return count <= bytes && address - start <= bytes - count;
    }
  };

  std::uint32_t codeOf(std::uintptr_t address) const { return address - loadOffset_; }
  Buffer* bufferOf(const Span& span);
  Gap gapTo(const Access& earlier) const;
  void touch(Buffer& buffer, std::size_t offset, std::size_t bytes, const Access& access);
  void touch(Cell& cell, const Access& access, Space space, std::size_t offset);
  void remember(Witnesses& witnesses, const Access& access) const;
  void note(const Finding& finding);
  void noteHostWrite(WorkId copy);
  Culprit culpritOf(const Access& access) const;
  void report();

  StreamOrder streams_;
  ThreadOrder threads_;
  Buffers buffers_;
  Buffer shared_;
  PinnedWatch pinned_;

  std::uintptr_t loadOffset_ = loadOffset();
  std::set<std::string> names_;
  std::vector<Origin> origins_{{}};  ///< By work.

  WorkId running_ = 0;
  Range stack_;
  Range justLoaded_;  ///< By __ldg, whose plain read of the same bytes follows.
  std::optional<Finding> finding_;

  std::uint64_t accesses_ = 0;
  std::uint64_t accessesBefore_ = 0;  ///< The running work.
  std::uint64_t kernels_ = 0;
  std::uint64_t findings_ = 0;
};

}  // namespace fibra::emulator::races
