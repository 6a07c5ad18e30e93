#pragma once

#include <functional>
#include <vector>

#include "fibra/base/parallel.hpp"

namespace fibra {

/// `runPipeline` on the numbers of its slots.
void runStages(std::size_t slots, const std::function<bool(std::size_t)>& read,
               const std::function<void(std::size_t)>& process,
               const std::function<void(std::size_t)>& collect);

/// `read` fills one `Slot` after another until it returns false. Each is then processed on any
/// thread, and collected in the order of reading. The slots are used again, as they were left.
template <class Slot, class Read, class Process, class Collect>
void runPipeline(Read read, Process process, Collect collect) {
  std::vector<Slot> slots(2 * static_cast<std::size_t>(availableThreads()));
  runStages(
      slots.size(), [&](std::size_t k) { return read(slots[k]); },
      [&](std::size_t k) { process(slots[k]); }, [&](std::size_t k) { collect(slots[k]); });
}

}  // namespace fibra
