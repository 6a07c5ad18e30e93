#include "fibra/distributed/tile_store.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/distributed/mailbox.hpp"

namespace fibra::distributed {
namespace {

constexpr std::uint64_t kWordBytes = sizeof(std::uint64_t);
constexpr std::uint64_t kStoredSlabNumbers = 1 << 19;

std::uint64_t aligned(std::uint64_t bytes) { return (bytes + 63) / 64 * 64; }

/// Rows of a dense factor.
Buffer<double> readRows(const Factor& factor, std::uint64_t first, std::uint64_t rows) {
  const std::uint64_t width = factor.columns();
  if (!factor.transposed) return factor.source.read(first * width, rows * width).values;
  Buffer<double> values(rows * width);
  for (std::uint64_t j = 0; j < width; ++j) {
    const Buffer<double> column = factor.source.read(j * factor.rows() + first, rows).values;
    for (std::uint64_t i = 0; i < rows; ++i) values[i * width + j] = column[i];
  }
  return values;
}

}  // namespace

TileStore::TileStore(const Team& team, Ledger& ledger, Tiling tiling, InnerPanel innerPanel,
                     const Census& census, const Factor& b, std::optional<std::uint64_t> limit)
    : team_(team), ledger_(ledger), tiling_(std::move(tiling)), dense_(census.dense) {
  const Ledger::Scope scope(ledger, Step::Deal);
  const std::uint64_t bytes = makeDirectory(census);
  if (bytes > limit.value_or(bytes)) {
    throw DoesNotFit(
        formatted("A process's tiles take {}, and the memory limit is {}. Use more processes.",
                  formatBytes(bytes), formatBytes(*limit)));
  }
  arena_.emplace(team, ledger, bytes, dense_ ? resultEnd(team.rank()) : wordsEnd());

  const auto put = [&](const Tile& tile, const TilePlace& place) {
    Buffer<std::byte> packed;
    pack(tile.view(), packed);
    arena_->put(packed.data(), place.address, packed.size());
    arena_->finish();
  };
  for (Task task{.k = innerPanel.k}; task.i < tiling_.rowTiles(); ++task.i)
    put(innerPanel.leftTile(tiling_, task.i), left(task));
  for (Task task{.k = innerPanel.k}; !dense_ && task.j < tiling_.gridColumns; ++task.j)
    put(innerPanel.rightTile(tiling_, task.j), right(task));
  innerPanel = {};
  if (dense_) putDense(b);
  arena_->publish();
  team.barrier();
  arena_->publish();
}

std::uint64_t TileStore::makeDirectory(const Census& census) {
  std::vector<TileSize> own(census.left.size());
  std::ranges::transform(census.left, own.begin(), &Census::Left::size);
  own.insert(own.end(), census.right.begin(), census.right.end());
  std::vector<TileSize> sizes(own.size() * team_.size());
  team_.allGather(std::as_bytes(std::span(own)), std::as_writable_bytes(std::span(sizes)));

  Counts ends(team_.size());
  for (int process = 0; process < std::ssize(ends); ++process)
    ends[process] = dense_ ? resultEnd(process) : wordsEnd() + Mailbox::slotBytes();
  for (std::size_t tile = 0; tile < sizes.size(); ++tile) {
    const std::size_t place = tile % pitch();
    const bool ofA = place < tiling_.rowTiles();
    const Task task{ofA ? place : 0, ofA ? 0 : place - tiling_.rowTiles(), tile / pitch()};
    const int owner = ofA ? tiling_.ownerOfA(task) : tiling_.ownerOfB(task);
    places_.push_back({{owner, aligned(ends[owner])}, sizes[tile]});
    ends[owner] = aligned(ends[owner]) + (ofA ? sizes[tile].bytes() : bytesOfRight(task));
  }
  return aligned(ends[team_.rank()]);
}

void TileStore::putDense(const Factor& b) {
  const std::size_t k = team_.rank();
  const std::uint64_t height = lengthOf(tiling_.inner, k);
  // A transposed factor takes a read for each column of a slab, so its slabs are taller.
  const std::uint64_t step =
      std::max<std::uint64_t>(kStoredSlabNumbers / b.columns(), b.transposed ? 1 << 14 : 1);
  Buffer<double> panel;
  for (std::uint64_t first = 0; first < height; first += step) {
    const std::uint64_t rows = std::min(step, height - first);
    const Buffer<double> slab = readRows(b, tiling_.inner[k] + first, rows);
    for (Task task{.k = k}; task.j < tiling_.gridColumns; ++task.j) {
      const std::uint64_t width = lengthOf(tiling_.columns, task.j);
      panel.resize(rows * width);
      for (std::uint64_t i = 0; i < rows; ++i) {
        std::copy_n(slab.data() + i * b.columns() + tiling_.columns[task.j], width,
                    panel.data() + i * width);
      }
      arena_->put(panel.data(), right(task).address + first * width * sizeof(double),
                  panel.size() * sizeof(double));
      arena_->finish();
    }
  }
}

std::uint64_t TileStore::bytesOfRight(const Task& task) const {
  const TileSize& size = right(task).size;
  return dense_ ? size.entries * sizeof(double) : size.bytes();
}

Address TileStore::counter(const Task& task) const {
  const std::size_t across = tiling_.gridColumns;
  const std::size_t place =
      task.i % tiling_.tilesInGridRow() * team_.size() + task.k / across * across + task.j;
  return {tiling_.ownerOfA(task), kWordBytes * (1 + place)};
}

std::uint64_t TileStore::mailboxWords() const {
  return kWordBytes * (1 + tiling_.tilesInGridRow() * team_.size());
}

std::uint64_t TileStore::wordsEnd() const {
  return aligned(mailboxWords() + Mailbox::wordBytes(team_.size()));
}

// A process's tiles of C are neighbours, and are stored as one.
Address TileStore::resultRow(const Task& task, std::uint64_t row) const {
  const Index above = tiling_.rows[task.i - task.i % tiling_.tilesInGridRow()];
  return {tiling_.ownerOfC(task), wordsEnd() + (tiling_.rows[task.i] - above + row) *
                                                   lengthOf(tiling_.columns, task.j) *
                                                   sizeof(double)};
}

std::uint64_t TileStore::resultEnd(int process) const {
  const Task last{(process / tiling_.gridColumns + 1) * tiling_.tilesInGridRow() - 1,
                  process % tiling_.gridColumns};
  return resultRow(last, lengthOf(tiling_.rows, last.i)).offset;
}

}  // namespace fibra::distributed
