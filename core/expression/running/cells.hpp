#pragma once

#include "fibra/expression/language/index_variables.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::expression {

/// A pass takes this many cells at a time, so that its buffers stay in the first-level cache.
inline constexpr std::size_t kBlockCells = 512;

/// What a pass visits, in order: each entry of the driver, if there is one, with each cell of the
/// variables that follow the driver's.
struct Domain {
  Domain(const IndexVariables& variables, const SparseTensor* sparse);

  const IndexVariables& loop;
  const SparseTensor* driver;
  std::size_t driverOrder;
  /// For each variable, how many cells in a row have the same index.
  std::vector<std::uint64_t> runs;
  std::uint64_t cellsPerEntry = 1;
  std::uint64_t cells = 0;
};

/// How to find a cell of the loop in a dense array.
struct Strides {
  /// `variables` are the array's and may repeat. One that the loop lacks stays at 0.
  Strides(const IndexVariables& loop, const IndexVariables& variables);

  std::vector<std::pair<std::size_t, std::uint64_t>> steps;  ///< By place in the loop.
};

/// Some consecutive cells of a domain. Their indices are made when they are first asked for.
class Block {
 public:
  explicit Block(const Domain& domain);

  void moveTo(std::uint64_t first, std::size_t count);
  std::uint64_t first() const { return first_; }
  std::size_t count() const { return count_; }

  /// Of the variable at this place in the loop.
  const Index* indices(std::size_t place);
  void offsets(const Strides& strides, std::uint64_t* out);

  /// From values that stand beside the driver's entries. Returns them in place, or `out`.
  const double* ofEntries(const double* values, double* out) const;
  void gather(const double* values, const Strides& strides, double* out);
  /// `places` are those of the tensor's variables in the loop.
  void search(const SparseTensor& tensor, std::span<const std::size_t> places, double* out);

 private:
  const Domain& domain_;
  std::uint64_t first_ = 0;
  std::size_t count_ = 0;
  std::vector<const Index*> made_;
  Buffer<Index> indices_;
  Buffer<std::uint64_t> offsets_;
};

}  // namespace fibra::expression
