#pragma once

#include "fibra/distributed/tile_store.hpp"
#include "fibra/tensor/matrix.hpp"

namespace fibra::distributed {

/// The two tiles of a product, in the arena or in buffers that serve one product after another.
class TilePair {
 public:
  explicit TilePair(TileStore& store) : store_(store) {}

  /// Begins the gets, which `Arena::finish` completes. It waits only for the short lists that say
  /// which rows of B to ask for.
  void fetch(const Task& task, bool wholeTiles);
  /// SUMMA's broadcasts, along this process's row and column of the grid.
  void broadcast(const Task& task, const Team& gridRow, const Team& gridColumn);

  const Task& task() const { return task_; }
  TileView left() const;
  /// Whether B's tile has only the rows that A's names, so that A's indices need no translation.
  bool gathered() const { return gathered_; }
  DenseView denseRight() const;
  SparseView sparseRight() const;

 private:
  /// Where the tile is or will be.
  std::byte* roomFor(const TilePlace& place, std::uint64_t bytes, Buffer<std::byte>& buffer);
  void gatherDense(std::span<const Index> rows);
  void gatherSparse(std::span<const Index> rows);

  TileStore& store_;
  Task task_;
  bool gathered_ = false;
  std::byte* left_ = nullptr;
  std::byte* right_ = nullptr;
  Buffer<std::byte> leftBuffer_;
  Buffer<std::byte> rightBuffer_;
  CompressedRows rightRows_;
};

}  // namespace fibra::distributed
