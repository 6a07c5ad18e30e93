#pragma once

#include <cstdint>
#include <span>

#include "fibra/base/buffer.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra {

/// A sparse matrix by rows (CSR), in memory that someone else owns. Row i holds the entries from
/// `offsets[i]` up to `offsets[i + 1]`, with rising columns. The first offset is 0.
struct SparseView {
  std::size_t columns = 0;
  std::span<const std::uint64_t> offsets;
  std::span<const Index> indices;
  std::span<const double> values;

  std::size_t rows() const { return offsets.size() - 1; }
  std::size_t entries() const { return values.size(); }
};

struct CompressedRows {
  std::size_t columns = 0;
  Buffer<std::uint64_t> offsets;
  Buffer<Index> indices;
  Buffer<double> values;

  SparseView view() const { return {columns, offsets, indices, values}; }
};

/// The memory of a `CompressedRows`.
inline std::uint64_t compressedBytes(std::uint64_t rows, std::uint64_t entries) {
  return (rows + 1) * sizeof(std::uint64_t) + entries * (sizeof(Index) + sizeof(double));
}

CompressedRows transposed(const SparseView& matrix);

}  // namespace fibra
