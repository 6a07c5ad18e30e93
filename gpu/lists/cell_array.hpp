#pragma once

#include "fibra/gpu/cp/device_tensor.hpp"
#include "fibra/gpu/runtime/memory.hpp"

namespace fibra::gpu {

/// A tensor as a dense row-major matrix X on the device, whose rows are padded to whole packs.
template <class T>
class CellArray {
 public:
  CellArray(std::uint64_t rows, std::uint64_t columns, Trace* trace);

  void load(const SparseTensor& tensor, double valueScale, Link& link);
  /// Queues `result` = X · `table`, or Xᵀ · `table`. The rows of both are `stride` long.
  void multiply(bool transposed, const T* table, T* result, std::uint64_t stride,
                Stream& stream) const;

 private:
  std::uint64_t rows_;
  std::uint64_t columns_;
  std::uint64_t pitch_;
  Memory cells_;
};

}  // namespace fibra::gpu
