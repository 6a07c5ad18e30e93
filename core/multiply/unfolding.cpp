#include "fibra/multiply/unfolding.hpp"

#include <algorithm>
#include <numeric>

#include "fibra/base/trace.hpp"
#include "fibra/tensor/sorting.hpp"

namespace fibra {
namespace {

constexpr std::size_t kTile = 32;
constexpr std::size_t kBlockCells = 1 << 15;

std::size_t cellsAfter(const Modes& modes, std::size_t mode) {
  std::size_t cells = 1;
  for (std::size_t n = mode + 1; n < modes.size(); ++n) cells *= modes[n].length;
  return cells;
}

template <class Columns>
bool sameIn(const Columns& columns, std::size_t count, std::size_t first, std::size_t second) {
  for (std::size_t n = 0; n < count; ++n) {
    if (columns[n][first] != columns[n][second]) return false;
  }
  return true;
}

/// The mode of the result that is the n-th of those that the fibres name.
std::size_t placeOf(std::size_t n, std::optional<std::size_t> newMode) {
  return newMode && n >= *newMode ? n + 1 : n;
}

}  // namespace

Buffer<double> transposedBlocks(std::span<const double> values, std::size_t rows,
                                std::size_t columns) {
  Buffer<double> result(values.size());
  if (values.empty()) return result;
  const std::size_t across = (columns + kTile - 1) / kTile;
  const std::size_t tiles = (rows + kTile - 1) / kTile * across;
  const std::size_t blocks = values.size() / (rows * columns);
  parallelBlocks(blocks * tiles, kBlockCells / kTile, [&](std::size_t begin, std::size_t end) {
    for (std::size_t tile = begin; tile < end; ++tile) {
      const std::size_t origin = tile / tiles * rows * columns;
      const std::size_t top = tile % tiles / across * kTile;
      const std::size_t left = tile % across * kTile;
      for (std::size_t j = left; j < std::min(columns, left + kTile); ++j) {
        for (std::size_t i = top; i < std::min(rows, top + kTile); ++i) {
          result[origin + j * rows + i] = values[origin + i * columns + j];
        }
      }
    }
  });
  return result;
}

Unfolding::Unfolding(const SparseTensor& tensor, std::size_t mode, Rows rows, const Job& job) {
  const std::size_t length = tensor.length(mode);
  const bool isLast = mode + 1 == tensor.order();
  TraceScope scope(job.trace, {.name = tensor.order() > 2 ? "Unfold tensor"
                                       : isLast           ? "Find rows"
                                                          : "Transpose",
                               .kind = EventKind::Copy});
  if (tensor.isFull()) {
    if (cellsAfter(tensor.modes(), mode) > 1) {
      ownValues_ = transposedBlocks(tensor.values(), length, cellsAfter(tensor.modes(), mode));
    }
    dense_ = {tensor.entryCount() / length, length,
              ownValues_.empty() ? tensor.values().data() : ownValues_.data()};
  } else if (rows == Rows::NonEmpty || tensor.order() == 1) {
    groupFibres(tensor, mode, job);
  } else {
    sparse_ = {tensor.length(1), tensor.sliceOffsets(), tensor.indices(1), tensor.values()};
    if (!isLast) {
      ownRows_ = transposed(sparse_);
      sparse_ = ownRows_.view();
    }
  }
  scope.event().bytes = 2 * (ownValues_.size() * sizeof(double) +
                             ownRows_.values.size() * (sizeof(double) + sizeof(Index)));
}

void Unfolding::groupFibres(const SparseTensor& tensor, std::size_t mode, const Job& job) {
  const std::size_t others = tensor.order() - 1;
  std::vector<std::span<const Index>> columns;
  columns.reserve(tensor.order());
  for (std::size_t n = 0; n < others; ++n) columns.push_back(tensor.indices(placeOf(n, mode)));
  columns.push_back(tensor.indices(mode));
  std::span<const double> values = tensor.values();

  Coordinates sorted;
  if (mode != others) {
    for (const auto& column : columns) sorted.indices.emplace_back(column.begin(), column.end());
    sorted.values.assign(values.begin(), values.end());
    sortEntries(sorted, job);
    ownRows_.indices = std::move(sorted.indices.back());
    ownRows_.values = std::move(sorted.values);
    std::copy_n(sorted.indices.begin(), others, columns.begin());
    columns.back() = ownRows_.indices;
    values = ownRows_.values;
  }

  fibres_.resize(others);
  for (std::size_t e = 0; e < values.size(); ++e) {
    if (e > 0 && sameIn(columns, others, e - 1, e)) continue;
    ownRows_.offsets.push_back(e);
    for (std::size_t n = 0; n < others; ++n) fibres_[n].push_back(columns[n][e]);
  }
  // A vector is one row, even if that is empty.
  if (others == 0 && values.empty()) ownRows_.offsets.push_back(0);
  ownRows_.offsets.push_back(values.size());
  sparse_ = {tensor.length(mode), ownRows_.offsets, columns.back(), values};
}

void Unfolding::keepColumns(std::span<const Index> columns) {
  CompressedRows kept{columns.size(), {0}, {}, {}};
  for (std::size_t i = 0; i < sparse_.rows(); ++i) {
    for (std::uint64_t e = sparse_.offsets[i]; e < sparse_.offsets[i + 1]; ++e) {
      const auto found = std::ranges::lower_bound(columns, sparse_.indices[e]);
      if (found == columns.end() || *found != sparse_.indices[e]) continue;
      kept.indices.push_back(static_cast<Index>(found - columns.begin()));
      kept.values.push_back(sparse_.values[e]);
    }
    kept.offsets.push_back(kept.values.size());
  }
  ownRows_ = std::move(kept);
  sparse_ = ownRows_.view();
}

TensorPtr foldDense(Modes modes, std::optional<std::size_t> newMode,
                    const std::vector<Buffer<Index>>& fibres, Buffer<double> values) {
  const std::size_t width = newMode ? modes[*newMode].length : 1;
  if (fibres.empty()) {
    if (newMode && cellsAfter(modes, *newMode) > 1) {
      values = transposedBlocks(values, cellsAfter(modes, *newMode), width);
    }
    return std::make_shared<const SparseTensor>(
        SparseTensor::full(std::move(modes), std::move(values)));
  }

  // Fibres that agree before the new mode form a run, whose block of the product is transposed.
  const std::size_t count = fibres.front().size();
  std::vector<std::size_t> runStarts;
  for (std::size_t f = 0; f < count; ++f) {
    if (f == 0 || !sameIn(fibres, newMode.value_or(0), f - 1, f)) runStarts.push_back(f);
  }
  runStarts.push_back(count);
  Coordinates entries(modes.size());
  for (auto& column : entries.indices) column.resize(values.size());
  entries.values.resize(values.size());
  parallelBlocks(count, kBlockCells / width + 1, [&](std::size_t begin, std::size_t end) {
    auto run = std::ranges::upper_bound(runStarts, begin) - 1;
    for (std::size_t f = begin; f < end; ++f) {
      if (f == run[1]) ++run;
      for (std::size_t j = 0; j < width; ++j) {
        const std::size_t e = run[0] * width + j * (run[1] - run[0]) + (f - run[0]);
        for (std::size_t n = 0; n < fibres.size(); ++n) {
          entries.indices[placeOf(n, newMode)][e] = fibres[n][f];
        }
        if (newMode) entries.indices[*newMode][e] = static_cast<Index>(j);
        entries.values[e] = values[f * width + j];
      }
    }
  });
  return std::make_shared<const SparseTensor>(std::move(modes), std::move(entries));
}

TensorPtr foldSparse(Modes modes, std::optional<std::size_t> newMode,
                     const std::vector<Buffer<Index>>& fibres, CompressedRows rows,
                     const Job& job) {
  if (fibres.empty() && newMode == 1) {
    return std::make_shared<const SparseTensor>(
        SparseTensor::fromRows(std::move(modes), std::move(rows)));
  }
  Coordinates entries(modes.size());
  for (std::size_t n = 0; n < modes.size() - (newMode ? 1 : 0); ++n) {
    Buffer<Index>& column = entries.indices[placeOf(n, newMode)];
    column.resize(rows.values.size());
    for (std::size_t i = 0; i + 1 < rows.offsets.size(); ++i) {
      std::fill(column.data() + rows.offsets[i], column.data() + rows.offsets[i + 1],
                fibres.empty() ? static_cast<Index>(i) : fibres[n][i]);
    }
  }
  if (newMode) entries.indices[*newMode] = std::move(rows.indices);
  entries.values = std::move(rows.values);
  return std::make_shared<const SparseTensor>(std::move(modes), std::move(entries), job);
}

}  // namespace fibra
