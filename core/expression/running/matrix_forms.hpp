#pragma once

#include "fibra/tensor/sparse_tensor.hpp"

/// Any product of two tensors is one of matrices, whose rows and columns are tuples of indices.
/// A sparse operand's are numbered by those that occur, so no product of lengths is ever formed.
namespace fibra::expression {

/// For each mode, the index of each tuple.
using Tuples = std::vector<Buffer<Index>>;

/// The runs of entries that agree in the first `modes` modes. With none, all entries are one run.
struct Runs {
  Buffer<std::uint64_t> offsets;
  Tuples tuples;
};

Runs runsOf(const SparseTensor& tensor, std::size_t modes);

/// Each entry's position in some modes, as an offset into a dense array of those.
Buffer<Index> denseColumns(const SparseTensor& tensor, std::span<const std::size_t> modes);

/// The number of each entry's position in `modes` among the sorted `tuples`, or `kNoIndex`.
Buffer<Index> findTuples(const SparseTensor& tensor, std::span<const std::size_t> modes,
                         const Tuples& tuples);

/// The entries whose position in `modes` is one of the sorted `tuples`, whose numbers are the
/// columns.
CompressedRows matchedColumns(const SparseTensor& tensor, const Runs& rows,
                              std::span<const std::size_t> modes, const Tuples& tuples);

/// Numbers the entries' positions in the modes from `first` on, in sorted order.
struct Numbering {
  Buffer<Index> columns;
  Tuples tuples;
};

Numbering numberedColumns(const SparseTensor& tensor, std::size_t first, const Job& job);

/// The tensor whose modes are those of the rows' tuples, and then those of the columns'.
Coordinates fromMatrix(CompressedRows matrix, const Tuples& rows, const Tuples& columns);
/// The entries of dense rows, whose columns are all cells of `shape`.
Coordinates fromDenseRows(Buffer<double> values, const Tuples& rows, const Shape& shape);

}  // namespace fibra::expression
