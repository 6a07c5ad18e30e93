#include "fibra/gpu/products/sparse_tiles.hpp"

#include <bit>

#include "fibra/base/system.hpp"
#include "fibra/tensor/row_split.hpp"
#include "fibra/tensor/sorting.hpp"

namespace fibra::gpu {
namespace {

/// A row's last segment takes its residue too, so a row of one segment has one owner.
void splitRows(SparseTile& tile, bool plainRows) {
  const std::span offsets = tile.matrix.offsets;
  RowCounts& counts = tile.counts;
  Buffer<Segment> segments;
  for (Index row = 0; row < tile.rows.count && !plainRows; ++row) {
    const std::uint64_t begin = offsets[row] - offsets[0];
    const std::uint64_t end = offsets[row + 1] - offsets[0];
    const RowSplit split = splitRow(begin, end);
    const std::uint64_t count = split.segments();
    if (count == 0) continue;
    counts.longRows += 1;
    counts.longEntries += end - begin;
    if (count > 1) tile.sharedRows.push_back(row);
    for (std::uint64_t k = 1, from = begin; k <= count; ++k) {
      const std::uint64_t to = k == count ? end : begin - split.padding + k * kSegmentEntries;
      segments.push_back({from, row, static_cast<std::uint16_t>(to - from), count > 1});
      from = to;
    }
  }
  counts.segments = segments.size();
  counts.sharedRows = tile.sharedRows.size();
  counts.shortRows = tile.rows.count - counts.longRows;
  counts.shortEntries = tile.matrix.entries() - counts.longEntries;

  constexpr std::size_t kLengthBits = std::bit_width(kSegmentEntries);
  tile.segments.resize(segments.size());
  countingSort(
      segments.size(), kLengthBits,
      [&](std::size_t k) { return kLengthBits - std::bit_width(segments[k].length); },
      [&](std::size_t k, std::size_t place) { tile.segments[place] = segments[k]; });
}

/// Whole rows where they fit, and else runs of one row's entries.
std::vector<SparseTile> cutByRows(const SparseView& matrix, const TileLimits& limits) {
  std::vector<SparseTile> tiles;
  for (std::uint64_t row = 0; row < matrix.rows(); row = tiles.back().rows.end()) {
    const std::uint64_t begin = matrix.offsets[row];
    const auto ends = matrix.offsets.subspan(row + 1, std::min(limits.rows, matrix.rows() - row));
    const auto fits = [&](std::uint64_t end) { return end - begin <= limits.entries; };
    const Range rows{
        row, static_cast<std::uint64_t>(std::ranges::partition_point(ends, fits) - ends.begin())};
    if (rows.count > 0) {
      tiles.push_back({.rows = rows, .matrix = sliceOf(matrix, rows)});
      continue;
    }
    for (std::uint64_t from = begin; from < ends[0]; from += limits.entries) {
      SparseTile& tile = tiles.emplace_back(SparseTile{{row, 1}, from > begin});
      tile.storage.offsets = {from, std::min(ends[0], from + limits.entries)};
      tile.matrix =
          sliceOf({matrix.columns, tile.storage.offsets, matrix.indices, matrix.values}, {0, 1});
    }
  }
  return tiles;
}

/// Moves the entries in the tile's columns from the rows' `cursors` to the tile.
void takeColumns(SparseTile& tile, const SparseView& matrix, std::span<std::uint64_t> cursors) {
  CompressedRows& own = tile.storage;
  own.columns = tile.picked.size();
  own.offsets.push_back(0);
  for (std::uint64_t i = 0; i < tile.rows.count; ++i) {
    const std::uint64_t end = matrix.offsets[tile.rows.first + i + 1];
    for (std::uint64_t& e = cursors[i]; e < end && matrix.indices[e] <= tile.picked.back(); ++e) {
      own.indices.push_back(std::ranges::lower_bound(tile.picked, matrix.indices[e]) -
                            tile.picked.begin());
      own.values.push_back(matrix.values[e]);
      tile.places.push_back(e);
    }
    own.offsets.push_back(own.values.size());
  }
  tile.matrix = own.view();
}

/// Deals the columns that these rows use to tiles, in order. So each dense row crosses the link at
/// most once for them, and only if it is needed. A tile has room for any one column's entries.
std::vector<SparseTile> cutByColumns(const SparseView& matrix, Range rows,
                                     const TileLimits& limits) {
  const SparseView slice = sliceOf(matrix, rows);
  Buffer<Index> columns(slice.indices.begin(), slice.indices.end());
  std::ranges::sort(columns);
  std::vector<SparseTile> tiles;
  tiles.push_back({.rows = rows});
  for (std::uint64_t begin = 0, end = 0, first = 0; begin < columns.size(); begin = end) {
    while (end < columns.size() && columns[end] == columns[begin]) ++end;
    if (tiles.back().picked.size() == limits.columns || end - first > limits.entries) {
      tiles.push_back({.rows = rows, .continues = true});
      first = begin;
    }
    tiles.back().picked.push_back(columns[begin]);
  }
  Buffer<std::uint64_t> cursors(slice.offsets.begin(), slice.offsets.end());
  for (SparseTile& tile : tiles) takeColumns(tile, matrix, cursors);
  return tiles;
}

std::vector<SparseTile> cutForGathering(const SparseView& matrix, const TileLimits& limits,
                                        const Job& job) {
  // An entry's index, value, place and picked column, with room for the vectors to grow.
  const std::uint64_t need = 32 * matrix.entries();
  if (need > availableMemory()) {
    throw DoesNotFit("Cutting the sparse matrix into panels for the GPU needs " +
                     formatBytes(need) + " of main memory, and " + formatBytes(availableMemory()) +
                     " is free. Compute on the CPU.");
  }
  std::vector<std::vector<SparseTile>> panels(divideUp(matrix.rows(), limits.rows));
  parallelFor(panels.size(), [&](std::size_t k) {
    job.throwIfStopped();
    panels[k] = cutByColumns(matrix, Range::part(k, limits.rows, matrix.rows()), limits);
  });
  std::vector<SparseTile> tiles;
  for (auto& panel : panels) std::ranges::move(panel, std::back_inserter(tiles));
  return tiles;
}

}  // namespace

// A tile that were copied would still point into the original.
static_assert(std::is_nothrow_move_constructible_v<SparseTile>);

std::vector<SparseTile> cutTiles(const SparseView& matrix, const TileLimits& limits, bool plainRows,
                                 const Job& job) {
  const TraceScope scope(job.trace, {.name = "Split rows", .bytes = matrix.offsets.size_bytes()});
  std::vector<SparseTile> tiles =
      limits.columns > 0 ? cutForGathering(matrix, limits, job) : cutByRows(matrix, limits);
  parallelFor(tiles.size(), [&](std::size_t k) { splitRows(tiles[k], plainRows); });
  return tiles;
}

}  // namespace fibra::gpu
