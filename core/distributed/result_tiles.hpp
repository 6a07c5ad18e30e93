#pragma once

#include "fibra/distributed/mailbox.hpp"
#include "fibra/distributed/sparse_sum.hpp"
#include "fibra/distributed/tile_store.hpp"

namespace fibra::distributed {

/// The tiles of C, to which any process can add. Dense sums go straight into the owner's arena.
/// Sparse ones go through its mailbox, and it merges them between its own products.
class ResultTiles {
 public:
  /// `shared`: others may add to this process's tiles.
  ResultTiles(TileStore& store, bool shared);

  /// Some rows of a dense product.
  void add(const Task& task, std::span<const Index> rows, const double* values);
  void add(const Task& task, Tile product);
  /// Takes in what others have sent.
  void poll();
  /// All call it when they have added all.
  void finish();
  /// All call it. The root's sink gets the result, of which the root holds a slab at a time.
  void collect(const Sink& sink, const Job& job);

 private:
  void addOwn(std::size_t i, Tile product);
  void collectDense(const Sink& sink, const Job& job);
  void collectSparse(const Sink& sink, const Job& job);
  /// On the root: all columns of the rows from `first` up to `last` of row tile i.
  Tile gatherRows(std::size_t i, Index first, Index last);

  TileStore& store_;
  const Tiling& tiling_;
  bool shared_;
  std::optional<Mailbox> mailbox_;
  std::vector<SparseSum> sums_;  ///< By i.
  std::vector<Tile> finished_;
};

}  // namespace fibra::distributed
