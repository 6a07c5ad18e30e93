#pragma once

#include "fibra/gpu/products/products.hpp"
#include "fibra/gpu/products/transfers.hpp"

/// How the operands of a masked SpGEMM are cut, on the host.
namespace fibra::gpu {

/// Y stays on the device if it fits in half of the memory, and X if it fits in half of the rest.
struct MaskedPlan {
  /// If X is Y, and stays, it is there once.
  MaskedPlan(const ProductContext& context, const ProductSizes& sizes, std::uint64_t maskEntries,
             bool oneOperand);

  BufferPlan x;  ///< No buffers if Y's serves.
  BufferPlan y;
  BufferPlan pairs;
  BufferPlan sums;
  std::uint64_t batch;       ///< The most pairs of one launch.
  std::uint64_t mostProbes;  ///< A launch takes no more pairs once it has so many.
  MemoryPlan summary;
};

/// Whole rows of a sparse matrix, or part of a row that is too long for a buffer.
struct RowPanel {
  Range rows;
  Range entries;
  Range columns;  ///< It has none outside these.

  std::uint64_t lengthOf(const SparseView& matrix, std::uint64_t row) const {
    return rows.count == 1 ? entries.count : matrix.offsets[row + 1] - matrix.offsets[row];
  }
  bool mayMeet(const RowPanel& other) const {
    return columns.first < other.columns.end() && other.columns.first < columns.end();
  }
};

/// Each takes at most `bytes` in the `RowsFormat`. They are in order, and cover all rows.
std::vector<RowPanel> cutRowPanels(const SparseView& matrix, std::uint64_t bytes,
                                   std::uint64_t valueBytes);

}  // namespace fibra::gpu
