#pragma once

#include <cstddef>
#include <functional>

#include "fibra/tensor/compressed_rows.hpp"

namespace fibra::distributed {

/// A packed tile is its values, offsets, indices, rows and columns, one after the other.
struct TileSize {
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  std::uint64_t entries = 0;

  std::uint64_t offsetsAt() const { return entries * sizeof(double); }
  std::uint64_t indicesAt() const { return offsetsAt() + (rows + 1) * sizeof(std::uint64_t); }
  std::uint64_t rowsAt() const { return indicesAt() + entries * sizeof(Index); }
  std::uint64_t columnsAt() const { return rowsAt() + rows * sizeof(Index); }
  /// A tile without entries is never stored or sent.
  std::uint64_t bytes() const { return entries > 0 ? columnsAt() + columns * sizeof(Index) : 0; }
};

/// A sparse tile, which need not hold its empty rows and columns.
struct TileView {
  std::span<const Index> rows;  ///< Rising: the tile's row for each row of `matrix`.
  /// Rising. For a tile of A, its column for each column of `matrix`. Otherwise empty.
  std::span<const Index> columns;
  SparseView matrix;

  TileSize size() const { return {rows.size(), columns.size(), matrix.entries()}; }
};

struct Tile {
  Buffer<Index> rows;
  Buffer<Index> columns;
  CompressedRows matrix;

  TileView view() const { return {rows, columns, matrix.view()}; }
};

/// Appends the tile to `bytes`, whose size is a multiple of 8.
void pack(const TileView& tile, Buffer<std::byte>& bytes);
/// Of a tile with entries. `width` is that of its matrix.
TileView viewOf(const std::byte* packed, const TileSize& size, std::size_t width);
Tile copyOf(const TileView& tile);

/// The rows of `matrix` from `first` up to `last`, with offsets that `offsets` holds.
SparseView sliceOf(const SparseView& matrix, std::size_t first, std::size_t last,
                   Buffer<std::uint64_t>& offsets);

/// Calls `run(place, count)` for each longest stretch of consecutive numbers in `indices`.
void forEachRun(std::span<const Index> indices,
                const std::function<void(std::size_t place, std::size_t count)>& run);

}  // namespace fibra::distributed
