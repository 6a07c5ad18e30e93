#pragma once

#include "fibra/gpu/products/sparse_plan.hpp"
#include "fibra/gpu/products/transfers.hpp"

namespace fibra::gpu {

/// A tile's bytes on the device are at most these. Its segments take under one for each entry.
constexpr std::uint64_t mostTileBytes(std::uint64_t rows, std::uint64_t entries,
                                      std::uint64_t valueBytes) {
  return 6 * kArrayAlignment + rows * sizeof(std::uint64_t) +
         entries * (sizeof(Index) + valueBytes + 1);
}

/// Some entries of consecutive rows of a sparse matrix, with their row decomposition.
struct SparseTile {
  Range rows;
  bool continues = false;  ///< The tile before it has other entries of the same rows.
  SparseView matrix{};     ///< Into the whole matrix or `storage`. See `sliceOf`.
  CompressedRows storage{};

  /// The columns of the whole matrix that the tile's stand for, if its dense rows are gathered.
  Buffer<Index> picked{};
  /// Then also each entry's place in the whole matrix. Else they follow from its first offset.
  Buffer<std::uint64_t> places{};

  Buffer<Segment> segments{};  ///< The longest first, so that a thread block's are alike.
  Buffer<Index> sharedRows{};
  RowCounts counts{};

  std::uint64_t placeOf(std::uint64_t entry) const {
    return places.empty() ? matrix.offsets[0] + entry : places[entry];
  }
};

/// Every row is in a tile. With `plainRows` no row is split.
std::vector<SparseTile> cutTiles(const SparseView& matrix, const TileLimits& limits, bool plainRows,
                                 const Job& job);

/// Where a tile's arrays lie in a buffer.
template <class T>
class TileFormat {
 public:
  explicit TileFormat(const SparseTile& tile)
      : tile_(tile),
        rows_(tile.rows.count, tile.matrix.entries(), sizeof(T)),
        sharedRows_(rows_.bytes + tile.segments.size() * sizeof(Segment)) {}

  std::uint64_t bytes() const {
    return roundUp(sharedRows_ + tile_.sharedRows.size() * sizeof(Index), kArrayAlignment);
  }

  void send(Link& link, std::byte* buffer) const {
    rows_.send<T>(link, buffer, tile_.matrix, "sparse matrix");
    link.send(reinterpret_cast<Segment*>(buffer + rows_.bytes), std::span(tile_.segments),
              "row plan");
    link.send(reinterpret_cast<Index*>(buffer + sharedRows_), std::span(tile_.sharedRows),
              "row plan");
  }

  /// A kernel's arguments, less the dense operands and the result.
  SparseArguments<T> argumentsAt(const std::byte* buffer) const {
    SparseArguments<T> arguments{};
    arguments.matrix = rows_.viewAt<T>(buffer);
    arguments.segments = reinterpret_cast<const Segment*>(buffer + rows_.bytes);
    arguments.sharedRows = reinterpret_cast<const Index*>(buffer + sharedRows_);
    return arguments;
  }

 private:
  const SparseTile& tile_;
  RowsFormat rows_;
  std::uint64_t sharedRows_;
};

}  // namespace fibra::gpu
