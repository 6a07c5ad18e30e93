#pragma once

#include "fibra/distributed/tile.hpp"
#include "fibra/distributed/tiling.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::distributed {

/// The columns of A and the rows of B in one inner tile, from which all of that tile's products
/// can be measured and cut, for any grid. Its inner indices count from 0.
struct InnerPanel {
  std::size_t k = 0;
  TensorPtr left;
  TensorPtr right;  ///< Null if B is dense.

  /// A(i, k), without its empty rows and columns.
  Tile leftTile(const Tiling& tiling, std::size_t i) const;
  /// A sparse B(k, j), with all its rows, and the columns that they have in B.
  Tile rightTile(const Tiling& tiling, std::size_t j) const;
};

/// The sizes of an inner panel's tiles and products.
struct Census {
  struct Left {
    TileSize size;
    std::uint64_t runs = 0;  ///< Of consecutive columns: each takes a get of its own.
  };
  /// Counted in numbers for a dense B, and in entries for a sparse one.
  struct Product {
    std::uint64_t terms = 0;   ///< Multiply-adds.
    std::uint64_t needed = 0;  ///< In the rows of B(k, j) that A(i, k) touches.
    double partial = 0;        ///< In the product. Estimated if it is sparse.
  };

  std::size_t k = 0;
  bool dense = false;
  std::vector<Left> left;       ///< By i.
  std::vector<TileSize> right;  ///< By j. A dense tile has rows × columns entries.
  std::vector<Product> products;

  const Product& of(const Task& task) const { return products[task.i * right.size() + task.j]; }
};

/// How far the terms of a sparse product fall together is counted on about `samples` rows of each
/// tile, drawn in proportion to their terms.
Census takeCensus(const InnerPanel& innerPanel, const Tiling& tiling, std::size_t samples);

}  // namespace fibra::distributed
