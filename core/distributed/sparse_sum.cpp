#include "fibra/distributed/sparse_sum.hpp"

#include <algorithm>

namespace fibra::distributed {
namespace {

/// The rest of a row.
struct Entries {
  const Index* index = nullptr;
  const Index* end = nullptr;
  const double* value = nullptr;
};

/// Takes the tile's next row, if that is `row`.
Entries takeRow(const Tile& tile, std::size_t& next, Index row) {
  if (next == tile.rows.size() || tile.rows[next] != row) return {};
  const CompressedRows& matrix = tile.matrix;
  const std::uint64_t first = matrix.offsets[next++];
  return {matrix.indices.data() + first, matrix.indices.data() + matrix.offsets[next],
          matrix.values.data() + first};
}

/// Returns the number of entries written.
std::size_t mergeRows(Entries a, Entries b, Index* indices, double* values) {
  std::size_t count = 0;
  for (; a.index != a.end && b.index != b.end; ++count) {
    const bool fromA = *a.index <= *b.index;
    const bool fromB = *b.index <= *a.index;
    indices[count] = std::min(*a.index, *b.index);
    values[count] = (fromA ? *a.value : 0) + (fromB ? *b.value : 0);
    a = {a.index + fromA, a.end, a.value + fromA};
    b = {b.index + fromB, b.end, b.value + fromB};
  }
  const Entries& rest = a.index != a.end ? a : b;
  const auto left = static_cast<std::size_t>(rest.end - rest.index);
  std::copy_n(rest.index, left, indices + count);
  std::copy_n(rest.value, left, values + count);
  return count + left;
}

Tile merged(const Tile& a, const Tile& b) {
  // What the shared entries leave unused is never touched, and so takes no memory.
  const std::size_t most = a.matrix.values.size() + b.matrix.values.size();
  Tile sum{{}, {}, {a.matrix.columns, {0}, Buffer<Index>(most), Buffer<double>(most)}};
  std::ranges::set_union(a.rows, b.rows, std::back_inserter(sum.rows));
  CompressedRows& matrix = sum.matrix;
  std::size_t nextOfA = 0;
  std::size_t nextOfB = 0;
  for (const Index row : sum.rows) {
    const std::uint64_t start = matrix.offsets.back();
    matrix.offsets.push_back(start + mergeRows(takeRow(a, nextOfA, row), takeRow(b, nextOfB, row),
                                               matrix.indices.data() + start,
                                               matrix.values.data() + start));
  }
  matrix.indices.resize(matrix.offsets.back());
  matrix.values.resize(matrix.offsets.back());
  return sum;
}

}  // namespace

void SparseSum::mergeLastTwo() {
  const Tile last = std::move(parts_.back());
  parts_.pop_back();
  parts_.back() = merged(parts_.back(), last);
}

void SparseSum::add(Tile tile) {
  if (tile.matrix.values.empty()) return;
  parts_.push_back(std::move(tile));
  while (parts_.size() > 1 &&
         2 * parts_.back().matrix.values.size() >= parts_[parts_.size() - 2].matrix.values.size()) {
    mergeLastTwo();
  }
}

Tile SparseSum::take() {
  if (parts_.empty()) return {{}, {}, {0, {0}, {}, {}}};
  while (parts_.size() > 1) mergeLastTwo();
  Tile sum = std::move(parts_.back());
  parts_.clear();
  return sum;
}

}  // namespace fibra::distributed
