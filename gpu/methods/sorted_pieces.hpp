#pragma once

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

/// Cuts a sorted copy into pieces, and their rows into parts, from where each row starts.
class RowCutter {
 public:
  RowCutter(const SortedPlan& plan, std::size_t mode, std::span<const std::uint64_t> starts)
      : plan_(plan), mode_(mode), starts_(starts) {}

  /// Describes the next piece, and returns its parts and ends.
  std::vector<RowPart> cut(SortedPiece& piece);

 private:
  const SortedPlan& plan_;
  std::size_t mode_;
  std::span<const std::uint64_t> starts_;
  std::uint64_t begin_ = 0;
  std::uint64_t row_ = 0;
  std::uint64_t endedRows_ = 0;  ///< Rows of several parts take the slots in turn.
};

/// Sorts a copy on the host, for a tensor that the device has no room to sort.
class HostSorter {
 public:
  HostSorter(const SparseTensor& tensor, std::size_t mode, Trace* trace);

  std::span<const std::uint64_t> starts() const { return starts_; }
  /// Of the piece with so many entries from `begin`, and with these parts.
  Buffer<std::byte> bytesOf(const SortedPlan& plan, std::uint64_t begin, std::uint64_t entries,
                            std::span<const RowPart> parts, double valueScale) const;

 private:
  template <class T>
  void gather(std::uint64_t begin, std::uint64_t entries, double valueScale, T* values) const;

  const SparseTensor& tensor_;
  std::size_t mode_;
  Buffer<std::uint64_t> order_;
  Buffer<std::uint64_t> starts_;
};

}  // namespace fibra::gpu
