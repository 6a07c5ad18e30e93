#pragma once

#include "fibra/base/job.hpp"
#include "fibra/tensor/compressed_rows.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra {

/// A tensor of three modes as one matrix: each slice's rows that have entries, one slice after
/// another.
struct StackedSlices {
  CompressedRows matrix;
  std::vector<std::size_t> starts;  ///< Each slice's first row, and then the number of rows.
  std::vector<Index> indices;       ///< Each row's, in the varying mode.

  /// The values are multiplied by `scale`.
  StackedSlices(const SparseTensor& tensor, std::size_t slices, std::size_t varying, double scale,
                const Job& job);

  std::size_t count() const { return starts.size() - 1; }
};

}  // namespace fibra
