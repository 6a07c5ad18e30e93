#include "fibra/tensor/sparse_tensor.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <mutex>
#include <numeric>

#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/tensor/sorting.hpp"

namespace fibra {
namespace {

constexpr std::size_t kBlock = 1 << 14;

void checkModes(const Modes& modes) {
  if (modes.empty() || modes.size() > kMaxOrder) {
    throw Error(formatted("A tensor has 1 to {} modes, not {}.", kMaxOrder, modes.size()));
  }
  for (std::size_t n = 0; n < modes.size(); ++n) {
    if (modes[n].labels && modes[n].labels->size() != modes[n].length) {
      throw Error(formatted("Mode {} has {} labels for {} indices.", n + 1, modes[n].labels->size(),
                            modes[n].length));
    }
  }
}

void checkSizes(const Modes& modes, const Coordinates& entries) {
  const auto matchesValues = [&](const auto& column) {
    return column.size() == entries.values.size();
  };
  if (entries.indices.size() != modes.size() ||
      !std::ranges::all_of(entries.indices, matchesValues)) {
    throw Error("Each value needs one index for each mode.");
  }
}

struct Survey {
  std::atomic<bool> unsorted = false;
  std::atomic<bool> repeats = false;
};

/// Checks the indices' range, and compares each entry with the one before it, a mode at a time so
/// that the loops vectorise.
void survey(const Modes& modes, const Coordinates& entries, Survey& found) {
  parallelBlocks(entries.values.size(), kBlock, [&](std::size_t begin, std::size_t end) {
    const std::size_t first = std::max<std::size_t>(begin, 1);
    std::array<std::int32_t, kBlock> comparison{};
    for (std::size_t n = 0; n < modes.size(); ++n) {
      const Index* column = entries.indices[n].data();
      Index largest = 0;
      for (std::size_t e = begin; e < end; ++e) largest = std::max(largest, column[e]);
      if (largest >= modes[n].length) {
        throw Error(formatted("Index {} lies outside mode {}, whose length is {}.",
                              std::uint64_t{largest} + 1, n + 1, modes[n].length));
      }
      // Doubling lets the first mode that differs decide the sign.
      for (std::size_t e = first; e < end; ++e) {
        comparison[e - first] = 2 * comparison[e - first] +
                                static_cast<int>(column[e] > column[e - 1]) -
                                static_cast<int>(column[e] < column[e - 1]);
      }
    }
    std::int32_t least = 1;
    for (std::size_t k = 0; k < end - first; ++k) least = std::min(least, comparison[k]);
    if (least < 0) found.unsorted = true;
    if (least == 0) found.repeats = true;
  });
}

/// Sums each run of sorted entries that share a position.
void sumRepeats(Coordinates& entries) {
  std::size_t kept = 0;
  stoppableFor(entries.values.size(), [&](std::size_t e) {
    if (e == 0) return;
    if (std::ranges::all_of(entries.indices,
                            [&](const auto& column) { return column[e] == column[kept]; })) {
      const bool finite = std::isfinite(entries.values[kept]) && std::isfinite(entries.values[e]);
      entries.values[kept] += entries.values[e];
      if (finite && std::isinf(entries.values[kept])) {
        throw Error(
            "Entries at the same position add up to more than the largest number, 1.8e308.");
      }
      return;
    }
    ++kept;
    for (auto& column : entries.indices) column[kept] = column[e];
    entries.values[kept] = entries.values[e];
  });
  for (auto& column : entries.indices) column.resize(kept + 1);
  entries.values.resize(kept + 1);
}

}  // namespace

void Coordinates::add(std::span<const Index> position, double value) {
  for (std::size_t n = 0; n < indices.size(); ++n) indices[n].push_back(position[n]);
  values.push_back(value);
}

/// What is implied is made on one thread: a parallel loop could take up a task that waits for the
/// same flag.
struct SparseTensor::Positions {
  std::vector<Buffer<Index>> stored;
  std::array<std::once_flag, kMaxOrder> impliedMade;
  std::array<Buffer<Index>, kMaxOrder> implied;
  std::once_flag offsetsMade;
  Buffer<std::uint64_t> offsets;
};

std::shared_ptr<SparseTensor::Positions> SparseTensor::positionsOf(
    std::vector<Buffer<Index>> indices) {
  auto positions = std::make_shared<Positions>();
  positions->stored = std::move(indices);
  return positions;
}

SparseTensor::SparseTensor(Modes modes, std::shared_ptr<Positions> positions, Buffer<double> values)
    : modes_(std::move(modes)),
      positions_(std::move(positions)),
      indices_(positions_->stored.begin(), positions_->stored.end()),
      values_(values) {
  ownValues_ = std::make_shared<const Buffer<double>>(std::move(values));
  checkModes(modes_);
}

SparseTensor::SparseTensor(Modes modes, Coordinates entries, const Job& job)
    : SparseTensor(ordered(std::move(modes), std::move(entries), job)) {}

SparseTensor SparseTensor::ordered(Modes modes, Coordinates entries, const Job& job) {
  checkModes(modes);
  checkSizes(modes, entries);
  Survey found;
  survey(modes, entries, found);
  if (found.unsorted) {
    job.report({.activity = "Sorting"});
    sortEntries(entries, job);
  }
  if (found.unsorted || found.repeats) {
    const StopScope stoppable(job.stop);
    sumRepeats(entries);
  }
  return {std::move(modes), positionsOf(std::move(entries.indices)), std::move(entries.values)};
}

SparseTensor SparseTensor::full(Modes modes, Buffer<double> values) {
  const auto owner = std::make_shared<const Buffer<double>>(std::move(values));
  return borrowing(std::move(modes), *owner, owner);
}

SparseTensor SparseTensor::borrowing(Modes modes, std::span<const double> values,
                                     std::shared_ptr<const void> owner) {
  if (values.size() != cellsOf(shapeOf(modes)))
    throw Error("A full tensor needs one value for each cell.");
  auto positions = positionsOf(std::vector<Buffer<Index>>(modes.size()));
  SparseTensor tensor(std::move(modes), std::move(positions), {});
  tensor.values_ = values;
  tensor.ownValues_ = std::move(owner);
  return tensor;
}

SparseTensor SparseTensor::fromRows(Modes modes, CompressedRows rows) {
  if (modes.size() != 2 || rows.offsets.size() != std::size_t{modes[0].length} + 1 ||
      rows.columns != modes[1].length || rows.offsets.back() != rows.values.size() ||
      rows.indices.size() != rows.values.size()) {
    throw Error("The rows do not have the sizes of the matrix.");
  }
  std::vector<Buffer<Index>> indices(2);
  indices[1] = std::move(rows.indices);
  auto positions = positionsOf(std::move(indices));
  std::call_once(positions->offsetsMade, [&] { positions->offsets = std::move(rows.offsets); });
  return {std::move(modes), std::move(positions), std::move(rows.values)};
}

SparseTensor SparseTensor::withModes(Modes modes) const {
  checkModes(modes);
  SparseTensor other = *this;
  if (shapeOf(modes) != shape()) {
    if (!isFull() || cellsOf(shapeOf(modes)) != entryCount()) {
      throw Error("The modes do not have the sizes of the tensor.");
    }
    other.positions_ = positionsOf(std::vector<Buffer<Index>>(modes.size()));
    other.indices_.assign(modes.size(), {});
  }
  other.modes_ = std::move(modes);
  return other;
}

SparseTensor SparseTensor::withValues(Buffer<double> values) const {
  if (values.size() != entryCount()) throw Error("Each entry needs one value.");
  return SparseTensor(modes_, positions_, std::move(values)).withAbsentUnknown(absentUnknown_);
}

SparseTensor SparseTensor::withAbsentUnknown(bool unknown) const {
  SparseTensor other = *this;
  other.absentUnknown_ = unknown;
  return other;
}

TensorPtr withAbsentUnknown(const TensorPtr& tensor, bool unknown) {
  if (tensor->absentUnknown() == unknown) return tensor;
  return std::make_shared<const SparseTensor>(tensor->withAbsentUnknown(unknown));
}

std::span<const Index> SparseTensor::impliedIndices(std::size_t mode) const {
  if (entryCount() == 0) return {};
  Buffer<Index>& indices = positions_->implied[mode];
  std::call_once(positions_->impliedMade[mode], [&] {
    indices.resize(entryCount());
    if (mode == 0) {
      const auto offsets = sliceOffsets();
      for (Index i = 0; i < length(0); ++i) {
        std::fill(indices.data() + offsets[i], indices.data() + offsets[i + 1], i);
      }
      return;
    }
    std::size_t run = 1;
    for (std::size_t n = mode + 1; n < order(); ++n) run *= length(n);
    Index index = 0;
    for (std::size_t e = 0; e < indices.size(); e += run) {
      std::fill_n(&indices[e], run, index);
      if (++index == length(mode)) index = 0;
    }
  });
  return indices;
}

std::span<const std::uint64_t> SparseTensor::sliceOffsets() const {
  Buffer<std::uint64_t>& offsets = positions_->offsets;
  std::call_once(positions_->offsetsMade, [&] {
    offsets.assign(std::size_t{length(0)} + 1, 0);
    if (isFull()) {
      std::fill(offsets.begin() + 1, offsets.end(), entryCount() / length(0));
    } else {
      for (const Index index : indices_[0]) ++offsets[std::size_t{index} + 1];
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  });
  return offsets;
}

}  // namespace fibra
