#pragma once

#include "fibra/compute/backend.hpp"
#include "fibra/distributed/result_tiles.hpp"
#include "fibra/distributed/tile_pair.hpp"

namespace fibra::distributed {

/// Multiplies two tiles on this process's back end, and adds the product to C.
class LocalProduct {
 public:
  LocalProduct(TileStore& store, ResultTiles& result, const Backend& backend,
               const ProductSetup& setup, const Job& job);

  void run(const TilePair& tiles);
  /// Whether a product went through the device in panels.
  bool streamed() const { return streamed_; }

 private:
  /// Rows of A's tile, with indices into B's tile as the pair holds it.
  SparseView leftRows(const TilePair& tiles, std::size_t first, std::size_t last);
  void multiplyDense(const TilePair& tiles);
  void multiplySparse(const TilePair& tiles);

  TileStore& store_;
  ResultTiles& result_;
  const Multiplier& multiplier_;
  bool onCpu_;
  ProductSetup setup_;
  Job job_;
  bool streamed_ = false;
  Buffer<std::uint64_t> offsets_;
  Buffer<Index> indices_;
  Buffer<double> product_;
};

}  // namespace fibra::distributed
