#include "fibra/emulator/races/pinned_watch.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "fibra/emulator/heap.hpp"

namespace fibra::emulator::races {
namespace {

using Bytes = std::span<const std::byte>;

Bytes bytesOf(const Span& span) {
  return {static_cast<const std::byte*>(span.address), span.bytes};
}

Bytes overlap(Bytes a, Bytes b) {
  const std::byte* first = std::max(a.data(), b.data(), std::less());
  const std::byte* end = std::min(a.data() + a.size(), b.data() + b.size(), std::less());
  return std::less()(first, end) ? Bytes(first, end) : Bytes();
}

}  // namespace

void PinnedWatch::copyQueued(WorkId copy, const Span& span) {
  const Bytes bytes = bytesOf(span);
  const auto needsThem = [&](const Snapshot& other) {
    return !overlap(bytes, {other.start, other.bytes.size()}).empty();
  };
  if (span.kind == AccessKind::Write && std::ranges::none_of(snapshots_, needsThem)) {
    std::memset(const_cast<void*>(span.address), kPoison, span.bytes);
  }
  snapshots_.push_back({copy, bytes.data(), {bytes.begin(), bytes.end()}});
}

WorkId PinnedWatch::beforeCopy(const Span& span) const {
  for (const auto& [copy, start, bytes] : snapshots_) {
    const Bytes part = overlap(bytesOf(span), {start, bytes.size()});
    if (part.empty()) continue;
    if (std::memcmp(part.data(), &bytes[part.data() - start], part.size()) != 0) return copy;
  }
  return 0;
}

void PinnedWatch::afterDownload(const Span& span) {
  for (auto& [copy, start, bytes] : snapshots_) {
    const Bytes part = overlap(bytesOf(span), {start, bytes.size()});
    if (!part.empty()) std::ranges::copy(part, &bytes[part.data() - start]);
  }
}

WorkId PinnedWatch::hostWaited(const StreamOrder& order) {
  WorkId disturbed = 0;
  std::erase_if(snapshots_, [&](const Snapshot& each) {
    if (!order.hostHasWaitedFor(each.copy)) return false;
    if (std::memcmp(each.start, each.bytes.data(), each.bytes.size()) != 0) disturbed = each.copy;
    return true;
  });
  return disturbed;
}

}  // namespace fibra::emulator::races
