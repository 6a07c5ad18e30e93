#pragma once

#include <optional>

#include "fibra/gpu/link.hpp"
#include "fibra/gpu/products/launchers.hpp"

namespace fibra::gpu {

/// Larger panels would gain nothing, and delay the first kernel.
inline constexpr std::uint64_t kMostPanelBytes = 256 << 20;

/// Room on the device for an operand or a result: one buffer, or two that panels take in turns.
struct BufferPlan {
  unsigned count = 0;
  std::uint64_t bytes = 0;

  std::uint64_t total() const { return count * allocatedBytes(bytes); }
};

class Buffers {
 public:
  Buffers(BufferPlan plan, const std::string& purpose, Trace* trace);

 private:
  friend class Conveyor;

  struct Slot {
    Memory memory;
    Event filled{};
    Event emptied{};
    /// The run and the panel whose operand it holds.
    std::optional<std::pair<std::uint64_t, std::uint64_t>> held{};
  };

  Slot& current() { return slots_[turn_ % slots_.size()]; }

  std::vector<Slot> slots_;
  std::size_t turn_ = 0;
};

/// Moves panels through the device. While the kernels of one run, the operands of the next arrive
/// and the result of the last leaves, each on its own stream.
class Conveyor {
 public:
  Conveyor(const Device& device, Trace* trace, Mirrors* mirrors = nullptr)
      : link_(device, trace, mirrors), streams_(device, trace) {}

  Link& link() { return link_; }
  ComputeStreams& streams() { return streams_; }

  /// All that follows is for use within `work`. On return the results are on the host. Even after
  /// an exception the device is idle, and the trace complete.
  void run(const Job& job, const std::function<void()>& work);
  /// Before each panel: reports progress, and heeds a stop.
  void beginPanel(const char* activity, std::uint64_t done, std::uint64_t total) {
    beginPanelAt(activity, done, static_cast<double>(done) / static_cast<double>(total));
  }
  /// Begins a panel, where their number is not known beforehand.
  void beginPanelAt(const char* activity, std::uint64_t done, double fraction);

  /// A buffer with the operand's panel `key`, for kernels that are queued from now on. Unless it is
  /// there already, `send` puts it there through the link.
  std::byte* bring(Buffers& buffers, std::uint64_t key,
                   const std::function<void(std::byte*)>& send);
  /// Kernels that are queued from now on start after all that has been sent.
  void awaitSent();
  /// A buffer that kernels queued from now on may write a result's panel to.
  std::byte* vacate(Buffers& buffers);
  /// Once the kernels queued so far have run, `fetch` takes that panel through the link. It is
  /// called after the next panel's kernels are queued, since it may keep the host waiting.
  void deliver(Buffers& buffers, std::function<void(const std::byte*)> fetch);

 private:
  void fetchDelivered();
  void synchronize();

  Link link_;
  ComputeStreams streams_;
  Event sent_;
  const Job* job_ = nullptr;
  std::uint64_t runs_ = 0;
  Buffers::Slot* delivered_ = nullptr;
  std::function<void(const std::byte*)> fetch_;
};

}  // namespace fibra::gpu
