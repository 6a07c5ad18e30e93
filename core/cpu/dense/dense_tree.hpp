#pragma once

#include <array>
#include <functional>
#include <optional>

#include "fibra/base/trace.hpp"
#include "fibra/cpu/dense/tree_kernels.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::cpu {

/// The tensor's values times `scale` as an array, with `absent` in the cells that have no entry.
template <class T>
Buffer<T> denseCells(const SparseTensor& tensor, double scale, T absent);

/// The numbers that a tree takes for each component, beside its cells.
std::uint64_t treeNumbers(const Shape& shape);

/// MTTKRPs of a dense array, by a dimension tree of two branches. The array is a matrix X between
/// its left and its right modes. With K the Khatri-Rao product of one side's factors, X · K serves
/// every mode of the other side. So a sweep reads the cells twice, and no index.
template <class T>
class DenseTree {
 public:
  /// The cells must outlive it. `asMask`: a hole counts as 0, and any other cell as 1.
  DenseTree(const T* cells, Shape shape, bool asMask, Trace* trace);

  /// Room for a mode's factor, column after column. Every mode needs one, of the same rank.
  Strands<T> editFactor(std::size_t mode, std::size_t rank);
  /// From a table whose rows are `stride` apart.
  void setFactor(std::size_t mode, const T* rows, std::size_t stride, std::size_t rank);

  /// Its columns, until the next call. It does not need the mode's own factor.
  Strands<const T> mttkrp(std::size_t mode, std::size_t rank);
  /// Σ x m and Σ (x − m)² over the known cells, for the model with these weights.
  std::array<double, 2> residuals(std::span<const double> weights);

 private:
  struct Side {
    std::size_t first;  ///< Its modes, up to `end`.
    std::size_t end;
    std::size_t tuples;
    Buffer<T> table{};  ///< For each component: X · K on the contracted side, and K on the other.
    Buffer<std::uint32_t> known{};  ///< Of a mask: `Bits`, whose rows are this side's tuples.
  };

  /// Column r of the Khatri-Rao product of the modes from `first` up to `end`, times `weight`.
  void khatriRao(std::size_t first, std::size_t end, std::size_t r, T weight, T* out) const;
  void fillTable(Side& side, std::size_t rank, std::span<const double> weights = {});
  void contract(std::size_t side, std::size_t rank);
  /// Both write X · K in parts, one after the other, and return how many there are to add.
  std::size_t contractCells(std::size_t side, std::size_t rank);
  std::size_t contractMask(std::size_t side, std::size_t rank);
  /// Calls `column(r)`, in parallel if each has that much work.
  static void forEachColumn(std::size_t rank, std::size_t work,
                            const std::function<void(std::size_t)>& column);

  TreeKernels<T> kernels_ = treeKernels<T>();
  Shape shape_;
  Trace* trace_;
  std::array<Side, 2> sides_;
  Cells<T> cells_;
  std::vector<Buffer<T>> factors_;
  Buffer<T> result_;
  std::optional<std::size_t> contracted_;
};

}  // namespace fibra::cpu
