#pragma once

#include <functional>

#include "fibra/gpu/kernels/method_arguments.hpp"
#include "fibra/gpu/methods/sorted_plan.hpp"

namespace fibra::gpu {

/// A piece's parts of rows that lie in one panel, longest first.
struct PartRun {
  std::uint64_t panel = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::uint32_t entries = 0;
  std::uint32_t wholeRows = 0;
};

/// A run of the entries, sorted by one mode, that goes in one copy. Its bytes are the values and
/// the indices of a `SortedView`, and then the parts of its rows, if the plan cuts them.
struct SortedPiece {
  Buffer<std::byte> bytes;
  std::uint32_t entries = 0;
  std::uint32_t rows = 0;
  std::vector<PartRun> runs;
  PartRun ends;  ///< Of the rows that wait in a slot, and have no entries in later pieces.
};

inline std::uint64_t indicesAt(const SortedPlan& plan, std::uint64_t entries) {
  return divideUp(entries, kQuad) * kQuad * plan.valueBytes;
}
inline std::uint64_t partsAt(const SortedPlan& plan, std::uint64_t entries) {
  return divideUp(entries, kQuad) * kQuad * (plan.valueBytes + plan.shape.size() * sizeof(Index));
}

/// Counting through the copies in the modes' order, so many pieces have a slot to themselves. The
/// other slots, enough for one copy at most, serve whichever mode is being worked on.
inline std::uint64_t permanentPieces(const SortedPlan& plan) {
  if (plan.slots == plan.pieces * plan.shape.size()) return plan.slots;
  return plan.slots - std::min(plan.slots, plan.pieces);
}

/// The mode in place k of the copy for `target`.
inline std::size_t modeInPlace(std::size_t k, std::size_t target) {
  return k == 0 ? target : k - (k <= target ? 1 : 0);
}

/// Gives `take` the pieces of the mode's copy, in order. Throws `Stopped`.
void sortIntoPieces(const SparseTensor& tensor, std::size_t mode, const SortedPlan& plan,
                    double valueScale, const Job& job,
                    const std::function<void(SortedPiece)>& take);

}  // namespace fibra::gpu
