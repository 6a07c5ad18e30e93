#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "fibra/base/buffer.hpp"
#include "fibra/base/parallel.hpp"

namespace fibra {

struct Coordinates;
struct Job;

/// A stable parallel counting sort. Calls `place(item, position)` once for each of `count` items,
/// whose `bucketOf(item)` is below `buckets`. Returns where each bucket starts, and then `count`.
template <class BucketOf, class Place>
Buffer<std::uint64_t> countingSort(std::size_t count, std::size_t buckets, BucketOf bucketOf,
                                   Place place) {
  // Each part has its own counters, so there are no more parts than the items can pay for.
  const std::size_t parts = std::clamp<std::size_t>(count / std::max<std::size_t>(buckets, 1 << 15),
                                                    1, availableThreads());
  const auto partStart = [&](std::size_t part) {
    return count / parts * part + std::min(part, count % parts);
  };
  const auto forItems = [&](std::size_t part, auto visit) {
    constexpr std::size_t kBetweenChecks = 1 << 20;
    const std::size_t last = partStart(part + 1);
    for (std::size_t item = partStart(part); item < last; StopScope::check()) {
      for (const std::size_t end = std::min(last, item + kBetweenChecks); item < end; ++item)
        visit(item);
    }
  };
  const std::size_t pitch = buckets + 8;  // Keeps the parts' counters on separate cache lines.
  Buffer<std::uint64_t> cursors(parts * pitch, 0);
  parallelFor(parts, [&](std::size_t part) {
    std::uint64_t* counts = &cursors[part * pitch];
    forItems(part, [&](std::size_t item) { ++counts[bucketOf(item)]; });
  });

  Buffer<std::uint64_t> starts(buckets + 1);
  std::uint64_t total = 0;
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    starts[bucket] = total;
    for (std::size_t part = 0; part < parts; ++part) {
      total += std::exchange(cursors[part * pitch + bucket], total);
    }
  }
  starts[buckets] = total;

  parallelFor(parts, [&](std::size_t part) {
    std::uint64_t* next = &cursors[part * pitch];
    forItems(part, [&](std::size_t item) { place(item, next[bucketOf(item)]++); });
  });
  return starts;
}

/// Sorts the entries with mode 0 varying slowest. Entries at one position keep their order.
/// After `Stopped` the entries are of no use.
void sortEntries(Coordinates& entries, const Job& job);

}  // namespace fibra
