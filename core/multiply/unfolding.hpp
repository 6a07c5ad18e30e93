#pragma once

#include <optional>
#include <vector>

#include "fibra/tensor/matrix.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra {

/// A tensor as a matrix with a row for each fibre along one mode, in the order of the other modes.
/// It may refer to the tensor.
class Unfolding {
 public:
  enum class Rows { All, NonEmpty };

  /// A full tensor gives a dense matrix. A sparse one of three or more modes needs `NonEmpty`.
  Unfolding(const SparseTensor& tensor, std::size_t mode, Rows rows, const Job& job);
  Unfolding(const Unfolding&) = delete;
  Unfolding& operator=(const Unfolding&) = delete;

  DenseView dense() const { return dense_; }
  const SparseView& sparse() const { return sparse_; }
  /// For `NonEmpty`, each row's index in each of the other modes. Else empty.
  const std::vector<Buffer<Index>>& fibres() const { return fibres_; }

  /// Keeps these columns alone, which rise, and numbers them from 0.
  void keepColumns(std::span<const Index> columns);

 private:
  void groupFibres(const SparseTensor& tensor, std::size_t mode, const Job& job);

  DenseView dense_;
  SparseView sparse_;
  Buffer<double> ownValues_;
  CompressedRows ownRows_;
  std::vector<Buffer<Index>> fibres_;
};

/// Transposes each of the consecutive `rows` × `columns` matrices in `values`.
Buffer<double> transposedBlocks(std::span<const double> values, std::size_t rows,
                                std::size_t columns);

/// The inverse of unfolding, for a product. Its rows are those of `fibres`, or all if that is
/// empty. Its columns run along `newMode` of `modes`; without one, there is one column.
TensorPtr foldDense(Modes modes, std::optional<std::size_t> newMode,
                    const std::vector<Buffer<Index>>& fibres, Buffer<double> values);
TensorPtr foldSparse(Modes modes, std::optional<std::size_t> newMode,
                     const std::vector<Buffer<Index>>& fibres, CompressedRows rows, const Job& job);

}  // namespace fibra
