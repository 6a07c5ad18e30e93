#include "fibra/distributed/local_product.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/system.hpp"
#include "fibra/multiply/multiply.hpp"

namespace fibra::distributed {
namespace {

/// For each thread. So much of a dense product is still in the cache when it is added to C.
constexpr std::size_t kSlabNumbers = 1 << 18;

}  // namespace

LocalProduct::LocalProduct(TileStore& store, ResultTiles& result, const Backend& backend,
                           const ProductSetup& setup, const Job& job)
    : store_(store),
      result_(result),
      multiplier_(multiplierOf(backend)),
      onCpu_(backend.kind() == DeviceKind::Cpu),
      setup_(setup),
      job_{.stop = job.stop} {}

void LocalProduct::run(const TilePair& tiles) {
  store_.dense() ? multiplyDense(tiles) : multiplySparse(tiles);
}

SparseView LocalProduct::leftRows(const TilePair& tiles, std::size_t first, std::size_t last) {
  const TileView tile = tiles.left();
  SparseView rows = sliceOf(tile.matrix, first, last, offsets_);
  if (tiles.gathered()) return rows;
  indices_.resize(rows.entries());
  std::ranges::transform(rows.indices, indices_.begin(),
                         [&](Index place) { return tile.columns[place]; });
  rows.indices = indices_;
  rows.columns = store_.right(tiles.task()).size.rows;
  return rows;
}

void LocalProduct::multiplyDense(const TilePair& tiles) {
  const std::span rows = tiles.left().rows;
  const DenseView right = tiles.denseRight();
  // A GPU, and FP32 on the CPU, would copy B again for every slab.
  const std::size_t step = onCpu_ && setup_.precision == Precision::Float64
                               ? kSlabNumbers * availableThreads() / right.columns + 1
                               : rows.size();
  for (std::size_t first = 0; first < rows.size(); first += step) {
    const SparseView left = leftRows(tiles, first, std::min(first + step, rows.size()));
    product_.resize(left.rows() * right.columns);
    {
      const std::uint64_t terms = left.entries() * right.columns;
      const Ledger::Scope scope(
          store_.ledger(), Step::Spmm,
          compressedBytes(left.rows(), left.entries()) + (terms + product_.size()) * sizeof(double),
          2 * terms);
      const auto prepared = multiplier_.prepare(Kernel::Spmm, left, right.columns, setup_, job_);
      prepared->multiply(right, product_, job_);
      streamed_ |= prepared->plan().streamed;
    }
    result_.add(tiles.task(), rows.subspan(first, left.rows()), product_.data());
  }
}

void LocalProduct::multiplySparse(const TilePair& tiles) {
  const std::span rows = tiles.left().rows;
  const SparseView left = leftRows(tiles, 0, rows.size());
  const SparseView right = tiles.sparseRight();
  std::uint64_t terms = 0;
  for (const Index inner : left.indices) terms += right.offsets[inner + 1] - right.offsets[inner];
  if (terms == 0) return;

  Tile product{{rows.begin(), rows.end()}, {}, {right.columns, {}, {}, {}}};
  {
    const Ledger::Scope scope(store_.ledger(), Step::Spgemm,
                              compressedBytes(left.rows(), left.entries() + terms), 2 * terms);
    const auto prepared = multiplier_.prepare(left, right, setup_, job_);
    CompressedRows& matrix = product.matrix;
    matrix.offsets = prepared->count(job_);
    const std::uint64_t entries = matrix.offsets.back();
    // It is copied when it is sent or merged, and the host's other processes need room too.
    const std::uint64_t room =
        std::min(availableMemory() / (2 * store_.team().sizeOnHost()),
                 onCpu_ ? setup_.memoryLimit.value_or(UINT64_MAX) : UINT64_MAX);
    if (compressedBytes(rows.size(), entries) > room) {
      throw DoesNotFit(formatted(
          "The result does not fit in memory. One product of two tiles has {}, which take {}, "
          "and its process has room for {}.",
          formatCount(entries, "entry", "entries"),
          formatBytes(compressedBytes(rows.size(), entries)), formatBytes(room)));
    }
    matrix.indices.resize(entries);
    matrix.values.resize(entries);
    prepared->fill(matrix, job_);
    streamed_ |= prepared->plan().streamed;
  }
  result_.add(tiles.task(), std::move(product));
}

}  // namespace fibra::distributed
