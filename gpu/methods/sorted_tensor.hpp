#pragma once

#include "fibra/gpu/factors.hpp"
#include "fibra/gpu/lists/entry_sorter.hpp"
#include "fibra/gpu/methods/sorted_pieces.hpp"

namespace fibra::gpu {

/// A piece while it is on the device.
template <class T>
struct PieceInUse {
  const SortedPiece& piece;
  SortedView<T> view;
  const RowPart* parts;
  double freshShare;  ///< Of the other modes' rows that it gathers.

  Parts partsOf(const PartRun& run) const {
    return {parts + run.first, run.count, run.entries, run.wholeRows};
  }
};

/// A sorted copy of the tensor for each mode, in pieces. T is `float` or `double`.
template <class T>
class SortedTensor {
 public:
  /// Allocates the slots, and the room to sort in. The plan and the factors must outlive it.
  SortedTensor(const SortedPlan& plan, Factors<T>& factors, Trace* trace);

  /// Is given where each row of a mode starts among the sorted entries, and then their count.
  using SeeStarts = std::function<void(std::size_t mode, std::span<const std::uint64_t> starts)>;
  /// Overwrites the factors.
  void load(const SparseTensor& tensor, double valueScale, const Job& job,
            const SeeStarts& seeStarts = {});

  /// Gives `queue` the pieces of the mode's copy, by rising rows, for work on the factors' stream.
  /// A piece that is not on the device is sent while that work goes on.
  void forEachPiece(std::size_t mode, const std::function<void(const PieceInUse<T>&)>& queue);
  /// The mode whose copy is cheapest to visit.
  std::size_t lastMode() const { return lastMode_; }
  /// Waits for the uploads, and traces them.
  void synchronize() { link().up().synchronize(); }

 private:
  /// One that several pieces use.
  struct Slot {
    const SortedPiece* held = nullptr;
    Event computed;
  };

  Link& link() { return factors_.link(); }
  Buffer<std::uint64_t> sortOnDevice(EntrySorter<T>& sorter, unsigned mode);
  Buffer<std::uint64_t> sortOnHost(const SparseTensor& tensor, unsigned mode, double valueScale,
                                   const Job& job);
  std::byte* addressOf(std::uint64_t slot) const { return memory_.data() + slot * plan_.slotBytes; }
  PieceInUse<T> inUse(const SortedPiece& piece, std::size_t mode, const std::byte* address) const;

  const SortedPlan& plan_;
  Factors<T>& factors_;
  std::uint64_t permanent_;
  std::vector<SortedPiece> pieces_;
  std::vector<StreamedBytes> streamed_;  ///< Of the pieces after the permanent ones.
  std::vector<Slot> slots_;
  std::size_t lastMode_ = 0;
  Memory memory_;
  std::optional<EntrySorter<T>> sorter_;
  Event sent_;
};

}  // namespace fibra::gpu
