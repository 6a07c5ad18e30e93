#pragma once

#include "fibra/base/job.hpp"
#include "fibra/gpu/kernels/list_arguments.hpp"
#include "fibra/gpu/link.hpp"
#include "fibra/gpu/lists/list_plan.hpp"
#include "fibra/gpu/runtime/sort.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::gpu {

/// Holds a tensor's entries on the device, and makes sorted copies of them there.
template <class T>
class EntrySorter {
 public:
  /// Allocates `sorterBytes`.
  EntrySorter(Shape shape, std::uint32_t entries, Trace* trace);

  void upload(const SparseTensor& tensor, double valueScale, const Job& job, Link& link);
  /// Queues the filling of `list`.
  void sortInto(const RowList<T>& list, const CopyKeys& keys, Stream& stream);

  /// Queues a stable sort by the mode, which writes where each of its rows starts, and then the
  /// count.
  void sortBy(unsigned mode, std::uint32_t* starts, Stream& stream);
  /// Queues the filling of a piece, as `SortedView` lays it out, with entries of that sort.
  void fillPiece(unsigned mode, std::uint32_t first, std::uint32_t count, T* values, Index* indices,
                 Stream& stream);

 private:
  void sort(ModeRun run, bool restart, Stream& stream);
  TupleKey keyOf(ModeRun run) const;

  Shape shape_;
  std::uint32_t entries_;
  Memory indices_;
  Memory values_;
  Memory arrays_;
  Memory space_;
  SortedArray keys_;
  SortedArray order_;
};

}  // namespace fibra::gpu
