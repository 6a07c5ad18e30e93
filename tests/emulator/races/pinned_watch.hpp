#pragma once

#include <cstddef>

#include "fibra/emulator/races/stream_order.hpp"

namespace fibra::emulator::races {

/// A copy owns its pinned memory from when it is queued until the host has waited for it. The
/// host's code is not instrumented, so its writes in that time are found by comparing with a
/// snapshot. Its reads cannot be seen, but they get poison.
class PinnedWatch {
 public:
  void copyQueued(WorkId copy, const Span& span);
  /// Returns a copy whose memory the host has changed, or 0. A download is about to hide that,
  /// and an upload to pass it to a kernel, whose fault would not tell the cause.
  WorkId beforeCopy(const Span& span) const;
  void afterDownload(const Span& span);
  /// Ends the watch over the copies that the host has waited for. Returns as `beforeCopy` does.
  WorkId hostWaited(const StreamOrder& order);
  void clear() { snapshots_.clear(); }

 private:
  struct Snapshot {
    WorkId copy;
    const std::byte* start;
    std::vector<std::byte> bytes;
  };

  std::vector<Snapshot> snapshots_;
};

}  // namespace fibra::emulator::races
