#pragma once

#include "fibra/base/job.hpp"
#include "fibra/gpu/kernels/list_arguments.hpp"
#include "fibra/gpu/lists/list_plan.hpp"
#include "fibra/gpu/runtime/memory.hpp"
#include "fibra/gpu/runtime/stream.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::gpu {

/// Holds a tensor's entries on the device, and makes sorted copies of them there.
template <class T>
class EntrySorter {
 public:
  /// Allocates `ListPlan::sortingBytes`.
  EntrySorter(Shape shape, std::uint32_t entries, Trace* trace);

  void upload(const SparseTensor& tensor, double valueScale, const Job& job, Stream& stream);
  /// Queues the filling of `list`.
  void sortInto(const RowList<T>& list, const CopyKeys& keys, Stream& stream);

 private:
  TupleKey keyOf(ModeRun run) const;

  Shape shape_;
  std::uint32_t entries_;
  Memory indices_;
  Memory values_;
  Memory arrays_;
  Memory space_;
};

}  // namespace fibra::gpu
