#include "fibra/expression/running/matrix_forms.hpp"

#include <algorithm>
#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/tensor/sorting.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra::expression {
namespace {

constexpr std::size_t kFormTaskEntries = 1 << 14;

using Columns = std::vector<std::span<const Index>>;

/// Calls `start(e)` for each entry that differs from the one before, and adds it to the tuples.
template <class Start>
Tuples distinctOf(const Columns& columns, std::size_t count, Start start) {
  Tuples tuples(columns.size());
  for (std::size_t e = 0; e < count; ++e) {
    const auto differs = [e](std::span<const Index> column) { return column[e] != column[e - 1]; };
    if (e > 0 && std::ranges::none_of(columns, differs)) continue;
    for (std::size_t n = 0; n < columns.size(); ++n) tuples[n].push_back(columns[n][e]);
    start(e);
  }
  if (!tuples.empty() && tuples[0].size() >= kNoIndex)
    throw DoesNotFit("An operand has more than 4 billion fibres.");
  return tuples;
}

/// There is one tuple of no modes.
std::size_t countOf(const Tuples& tuples) { return tuples.empty() ? 1 : tuples[0].size(); }

/// Each row's tuple, once for each of its entries.
Coordinates withRowTuples(std::span<const std::uint64_t> offsets, const Tuples& rows) {
  Coordinates entries(rows.size());
  parallelFor(rows.size(), [&](std::size_t n) {
    entries.indices[n].resize(offsets.back());
    Index* column = entries.indices[n].data();
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row)
      std::fill(column + offsets[row], column + offsets[row + 1], rows[n][row]);
  });
  return entries;
}

}  // namespace

Runs runsOf(const SparseTensor& tensor, std::size_t modes) {
  Columns columns;
  for (std::size_t n = 0; n < modes; ++n) columns.push_back(tensor.indices(n));
  Runs runs;
  runs.tuples =
      distinctOf(columns, tensor.entryCount(), [&](std::size_t e) { runs.offsets.push_back(e); });
  if (modes == 0) runs.offsets = {0};
  runs.offsets.push_back(tensor.entryCount());
  return runs;
}

Buffer<Index> denseColumns(const SparseTensor& tensor, std::span<const std::size_t> modes) {
  Buffer<Index> columns(tensor.entryCount());
  parallelBlocks(columns.size(), kFormTaskEntries, [&](std::size_t begin, std::size_t end) {
    std::fill(&columns[begin], columns.data() + end, 0);
    for (const std::size_t mode : modes) {
      const auto indices = tensor.indices(mode);
      const Index length = tensor.length(mode);
      for (std::size_t e = begin; e < end; ++e) columns[e] = columns[e] * length + indices[e];
    }
  });
  return columns;
}

Buffer<Index> findTuples(const SparseTensor& tensor, std::span<const std::size_t> modes,
                         const Tuples& tuples) {
  Columns own;
  for (const std::size_t mode : modes) own.push_back(tensor.indices(mode));
  Buffer<Index> found(tensor.entryCount());
  parallelBlocks(found.size(), kFormTaskEntries, [&](std::size_t begin, std::size_t end) {
    for (std::size_t e = begin; e < end; ++e) {
      std::size_t low = 0;
      std::size_t high = countOf(tuples);
      for (std::size_t n = 0; n < own.size(); ++n) {
        const Index* column = tuples[n].data();
        const auto [first, last] = std::equal_range(column + low, column + high, own[n][e]);
        low = first - column;
        high = last - column;
      }
      found[e] = low < high ? static_cast<Index>(low) : kNoIndex;
    }
  });
  return found;
}

CompressedRows matchedColumns(const SparseTensor& tensor, const Runs& rows,
                              std::span<const std::size_t> modes, const Tuples& tuples) {
  const Buffer<Index> found = findTuples(tensor, modes, tuples);
  CompressedRows matrix{countOf(tuples), {0}, {}, {}};
  for (std::size_t row = 0; row + 1 < rows.offsets.size(); ++row) {
    for (std::uint64_t e = rows.offsets[row]; e < rows.offsets[row + 1]; ++e) {
      if (found[e] == kNoIndex) continue;
      matrix.indices.push_back(found[e]);
      matrix.values.push_back(tensor.values()[e]);
    }
    matrix.offsets.push_back(matrix.values.size());
  }
  return matrix;
}

Numbering numberedColumns(const SparseTensor& tensor, std::size_t first, const Job& job) {
  // The values carry each entry's number through the sort.
  Coordinates sorted;
  for (std::size_t n = first; n < tensor.order(); ++n)
    sorted.indices.emplace_back(tensor.indices(n).begin(), tensor.indices(n).end());
  sorted.values.resize(tensor.entryCount());
  std::iota(sorted.values.begin(), sorted.values.end(), 0.0);
  sortEntries(sorted, job);

  Numbering numbering{Buffer<Index>(tensor.entryCount()), {}};
  std::vector<std::size_t> starts;
  numbering.tuples = distinctOf({sorted.indices.begin(), sorted.indices.end()}, tensor.entryCount(),
                                [&](std::size_t e) { starts.push_back(e); });
  starts.push_back(tensor.entryCount());
  for (Index column = 0; column + 1 < starts.size(); ++column) {
    for (std::size_t e = starts[column]; e < starts[column + 1]; ++e)
      numbering.columns[static_cast<std::size_t>(sorted.values[e])] = column;
  }
  return numbering;
}

Coordinates fromMatrix(CompressedRows matrix, const Tuples& rows, const Tuples& columns) {
  Coordinates entries = withRowTuples(matrix.offsets, rows);
  for (const Buffer<Index>& tuple : columns) {
    Buffer<Index>& column = entries.indices.emplace_back(matrix.indices.size());
    parallelBlocks(column.size(), kFormTaskEntries, [&](std::size_t begin, std::size_t end) {
      for (std::size_t e = begin; e < end; ++e) column[e] = tuple[matrix.indices[e]];
    });
  }
  entries.values = std::move(matrix.values);
  return entries;
}

Coordinates fromDenseRows(Buffer<double> values, const Tuples& rows, const Shape& shape) {
  const std::uint64_t width = cellsOf(shape);
  Buffer<std::uint64_t> offsets(values.size() / width + 1);
  for (std::size_t row = 0; row < offsets.size(); ++row) offsets[row] = row * width;
  Coordinates entries = withRowTuples(offsets, rows);
  std::uint64_t run = width;
  for (const Index length : shape) {
    run /= length;
    Buffer<Index>& column = entries.indices.emplace_back(values.size());
    for (std::size_t e = 0; e < column.size(); ++e)
      column[e] = e < width ? static_cast<Index>(e / run % length) : column[e - width];
  }
  entries.values = std::move(values);
  return entries;
}

}  // namespace fibra::expression
