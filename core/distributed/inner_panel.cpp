#include "fibra/distributed/inner_panel.hpp"

#include <algorithm>
#include <numeric>

namespace fibra::distributed {
namespace {

/// Where a tile of A lies among the inner panel's entries, and what it touches.
struct Footprint {
  Buffer<Index> rows;
  Buffer<std::uint64_t> starts;  ///< Of each of those rows, and then the end.
  Buffer<Index> columns;
  std::vector<Index> uses;  ///< For each of the inner panel's columns, the tile's entries in it.

  Footprint(const SparseTensor& left, const Tiling& tiling, std::size_t i) {
    const std::span rowOf = left.indices(0);
    const std::span columnOf = left.indices(1);
    const std::size_t first = std::ranges::lower_bound(rowOf, tiling.rows[i]) - rowOf.begin();
    const std::size_t last = std::ranges::lower_bound(rowOf, tiling.rows[i + 1]) - rowOf.begin();
    uses.resize(first < last ? left.length(1) : 0);
    for (std::size_t e = first; e < last; ++e) {
      ++uses[columnOf[e]];
      if (e > first && rowOf[e] == rowOf[e - 1]) continue;
      rows.push_back(rowOf[e] - tiling.rows[i]);
      starts.push_back(e);
    }
    starts.push_back(last);
    for (std::size_t column = 0; column < uses.size(); ++column) {
      if (uses[column] > 0) columns.push_back(static_cast<Index>(column));
    }
  }

  TileSize size() const { return {rows.size(), columns.size(), starts.back() - starts.front()}; }
};

/// Counts a sparse B's part in the products.
class SparseCounter {
 public:
  SparseCounter(const InnerPanel& innerPanel, const Tiling& tiling)
      : stage_(innerPanel),
        cuts_(tiling.columns),
        tiles_(tiling.gridColumns),
        offsets_(innerPanel.right->sliceOffsets()),
        lengths_(innerPanel.right->length(0) * tiles_),
        seen_(innerPanel.right->length(1)) {
    const std::span rowOf = innerPanel.right->indices(0);
    const std::span columnOf = innerPanel.right->indices(1);
    for (std::size_t e = 0; e < rowOf.size(); ++e)
      ++lengths_[rowOf[e] * tiles_ + partOf(cuts_, columnOf[e])];
  }

  void sizeTiles(std::span<TileSize> tiles) const {
    std::ranges::fill(tiles, TileSize{.rows = stage_.right->length(0)});
    for (std::size_t place = 0; place < lengths_.size(); ++place)
      tiles[place % tiles_].entries += lengths_[place];
  }

  void count(const Footprint& tile, std::size_t samples, std::span<Census::Product> products) {
    double terms = 0;
    for (const Index column : tile.columns) {
      for (std::size_t j = 0; j < tiles_; ++j) {
        products[j].needed += lengths_[column * tiles_ + j];
        products[j].terms += std::uint64_t{lengths_[column * tiles_ + j]} * tile.uses[column];
      }
      terms += static_cast<double>(offsets_[column + 1] - offsets_[column]) * tile.uses[column];
    }
    if (terms == 0) return;

    // A row is drawn whenever the terms pass a multiple of the step, and stands for that many.
    const double step = terms / static_cast<double>(samples);
    std::vector<Drawn> drawn(tiles_);
    double untilNext = step / 2;
    for (std::size_t r = 0; r < tile.rows.size(); ++r) {
      const std::span row =
          stage_.left->indices(1).subspan(tile.starts[r], tile.starts[r + 1] - tile.starts[r]);
      double own = 0;
      for (const Index column : row)
        own += static_cast<double>(offsets_[column + 1] - offsets_[column]);
      untilNext -= std::min(own, step);
      if (untilNext >= 0) continue;
      untilNext += step;
      draw(row, std::max(step / own, 1.0), drawn);
    }
    for (std::size_t j = 0; j < tiles_; ++j) {
      products[j].partial = static_cast<double>(products[j].terms) *
                            (drawn[j].terms > 0 ? drawn[j].entries / drawn[j].terms : 1);
    }
  }

 private:
  struct Drawn {
    double terms = 0;
    double entries = 0;
  };

  void draw(std::span<const Index> row, double weight, std::span<Drawn> drawn) {
    const std::span columnOf = stage_.right->indices(1);
    std::vector<Index> found;
    for (const Index inner : row) {
      for (std::size_t j = 0; j < tiles_; ++j)
        drawn[j].terms += weight * lengths_[inner * tiles_ + j];
      for (std::uint64_t e = offsets_[inner]; e < offsets_[inner + 1]; ++e) {
        if (seen_[columnOf[e]]) continue;
        seen_[columnOf[e]] = true;
        found.push_back(columnOf[e]);
      }
    }
    for (const Index column : found) {
      seen_[column] = false;
      drawn[partOf(cuts_, column)].entries += weight;
    }
  }

  const InnerPanel& stage_;
  const Cuts& cuts_;
  std::size_t tiles_;
  std::span<const std::uint64_t> offsets_;
  std::vector<Index> lengths_;  ///< Of each row of B within each column tile.
  std::vector<bool> seen_;
};

}  // namespace

Tile InnerPanel::leftTile(const Tiling& tiling, std::size_t i) const {
  Footprint tile(*left, tiling, i);
  const TileSize size = tile.size();
  const std::uint64_t first = tile.starts.front();
  CompressedRows matrix{size.columns, std::move(tile.starts), Buffer<Index>(size.entries),
                        Buffer<double>(size.entries)};
  for (std::uint64_t& offset : matrix.offsets) offset -= first;
  std::vector<Index>& placeOf = tile.uses;
  for (Index place = 0; place < size.columns; ++place) placeOf[tile.columns[place]] = place;
  std::ranges::transform(left->indices(1).subspan(first, size.entries), matrix.indices.begin(),
                         [&](Index column) { return placeOf[column]; });
  std::ranges::copy(left->values().subspan(first, size.entries), matrix.values.begin());
  return {std::move(tile.rows), std::move(tile.columns), std::move(matrix)};
}

Tile InnerPanel::rightTile(const Tiling& tiling, std::size_t j) const {
  Tile tile{Buffer<Index>(right->length(0)), {}, {right->length(1), {0}, {}, {}}};
  std::iota(tile.rows.begin(), tile.rows.end(), 0);
  const std::span offsets = right->sliceOffsets();
  const Index* columnOf = right->indices(1).data();
  const double* values = right->values().data();
  CompressedRows& matrix = tile.matrix;
  for (const Index row : tile.rows) {
    const Index* end = columnOf + offsets[row + 1];
    const Index* first = std::lower_bound(columnOf + offsets[row], end, tiling.columns[j]);
    const Index* last = std::lower_bound(first, end, tiling.columns[j + 1]);
    matrix.indices.insert(matrix.indices.end(), first, last);
    matrix.values.insert(matrix.values.end(), values + (first - columnOf),
                         values + (last - columnOf));
    matrix.offsets.push_back(matrix.values.size());
  }
  return tile;
}

Census takeCensus(const InnerPanel& innerPanel, const Tiling& tiling, std::size_t samples) {
  const std::size_t across = tiling.gridColumns;
  Census census{innerPanel.k, !innerPanel.right, std::vector<Census::Left>(tiling.rowTiles()),
                std::vector<TileSize>(across),
                std::vector<Census::Product>(tiling.rowTiles() * across)};
  std::optional<SparseCounter> sparse;
  if (innerPanel.right) sparse.emplace(innerPanel, tiling).sizeTiles(census.right);
  for (std::size_t j = 0; census.dense && j < across; ++j) {
    const std::uint64_t height = innerPanel.left->length(1);
    census.right[j] = {height, lengthOf(tiling.columns, j), height * lengthOf(tiling.columns, j)};
  }
  for (std::size_t i = 0; i < tiling.rowTiles(); ++i) {
    const Footprint tile(*innerPanel.left, tiling, i);
    Census::Left& left = census.left[i] = {tile.size()};
    forEachRun(tile.columns, [&](std::size_t, std::size_t) { ++left.runs; });
    const std::span products = std::span(census.products).subspan(i * across, across);
    if (sparse) sparse->count(tile, samples, products);
    for (std::size_t j = 0; census.dense && j < across; ++j) {
      const std::uint64_t width = census.right[j].columns;
      products[j] = {left.size.entries * width, left.size.columns * width,
                     static_cast<double>(left.size.rows * width)};
    }
  }
  return census;
}

}  // namespace fibra::distributed
