#pragma once

#include "fibra/gpu/products/spgemm_panels.hpp"

namespace fibra::gpu {

/// Rows of A · B that are too large for a panel, as a product of smaller rows. Each of those has a
/// run of one row's products, which may begin and end within rows of B.
class RowPieces {
 public:
  /// Takes the first of `rows`, and as many more as the host should hold at once.
  RowPieces(const Factors& factors, std::span<const Index> rows, std::uint64_t productsInPiece);

  std::span<const Index> rows() const { return rows_; }
  SparseView left() const { return left_.view(); }
  SparseView right() const { return right_.view(); }

  using Entries = std::vector<std::pair<Index, double>>;
  /// Row `rows()[number]` of A · B, by rising column, from `left()` · `right()`.
  Entries merge(std::size_t number, const SparseView& product) const;

 private:
  std::span<const Index> rows_;
  std::vector<std::uint64_t> firstPieces_{0};
  CompressedRows left_;
  CompressedRows right_;
};

}  // namespace fibra::gpu
