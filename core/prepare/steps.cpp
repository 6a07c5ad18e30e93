#include "fibra/prepare/steps.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/tensor/occupancy.hpp"

namespace fibra::prepare {
namespace {

constexpr Index kLeftOut = UINT32_MAX;
constexpr std::size_t kBlock = 1 << 16;
constexpr std::uint64_t kMostFilledCells = 50'000'000;
constexpr Index kMostNumberLabels = 10'000'000;

/// Numbers the indices of some runs from 0.
class Renumbering {
 public:
  explicit Renumbering(const Runs& runs) : runs_(runs) {
    for (const Run& run : runs) starts_.push_back(starts_.back() + (run.end - run.first));
  }

  Index length() const { return starts_.back(); }

  Index operator()(Index index) const {
    const auto run = std::ranges::upper_bound(runs_, index, {}, &Run::end);
    if (run == runs_.end() || index < run->first) return kLeftOut;
    return starts_[run - runs_.begin()] + (index - run->first);
  }

 private:
  const Runs& runs_;
  std::vector<Index> starts_{0};
};

Mode keptOf(const Mode& mode, const Runs& runs) {
  const Index length = Renumbering(runs).length();
  if (length == mode.length) return mode;
  const bool keepsNumbers = runs.empty() || runs.back().end == length;
  if (!mode.labels && (keepsNumbers || length > kMostNumberLabels)) return {length, mode.name};
  auto labels = std::make_shared<std::vector<std::string>>();
  for (const Run& run : runs) {
    for (Index index = run.first; index < run.end; ++index) labels->push_back(mode.label(index));
  }
  return {length, mode.name, std::move(labels), mode.kind, mode.unit};
}

Runs runsOf(const std::vector<bool>& used) {
  Runs runs;
  for (Index index = 0; index < used.size(); ++index) {
    if (used[index]) append(runs, index);
  }
  return runs;
}

template <class T>
Buffer<T> copyOf(std::span<const T> items) {
  Buffer<T> copy(items.size());
  parallelBlocks(items.size(), kBlock, [&](std::size_t begin, std::size_t end) {
    std::copy(&items[begin], items.data() + end, &copy[begin]);
  });
  return copy;
}

}  // namespace

void append(Runs& runs, Index index) {
  if (runs.empty() || runs.back().end != index) runs.push_back({index, index});
  ++runs.back().end;
}

Runs usedRuns(const SparseTensor& tensor, std::size_t mode) {
  Runs runs;
  for (const Index index : usedIndices(tensor, mode)) append(runs, index);
  return runs;
}

Runs nonZeroRuns(const SparseTensor& tensor, std::size_t mode) {
  std::vector<bool> used(tensor.length(mode));
  stoppableFor(tensor.entryCount(), [&](std::size_t e) {
    if (tensor.values()[e] != 0) used[tensor.indices(mode)[e]] = true;
  });
  return runsOf(used);
}

SparseTensor keepIndices(const SparseTensor& tensor, std::span<const Runs> kept, const Job& job) {
  Modes modes;
  Coordinates entries(tensor.order());
  for (std::size_t n = 0; n < tensor.order(); ++n) {
    job.throwIfStopped();
    modes.push_back(keptOf(tensor.modes()[n], kept[n]));
    const Renumbering renumber(kept[n]);
    Buffer<Index>& indices = entries.indices[n] = copyOf(tensor.indices(n));
    parallelBlocks(indices.size(), kBlock, [&](std::size_t begin, std::size_t end) {
      for (std::size_t e = begin; e < end; ++e) indices[e] = renumber(indices[e]);
    });
  }
  stoppableFor(tensor.entryCount(), [&](std::size_t e) {
    if (std::ranges::any_of(entries.indices,
                            [&](const auto& indices) { return indices[e] == kLeftOut; }))
      return;
    for (Buffer<Index>& indices : entries.indices) indices[entries.values.size()] = indices[e];
    entries.values.push_back(tensor.values()[e]);
  });
  const bool unknown = tensor.absentUnknown();
  if (tensor.isArray())
    return SparseTensor::full(std::move(modes), std::move(entries.values))
        .withAbsentUnknown(unknown);
  for (Buffer<Index>& indices : entries.indices)
    indices = copyOf(std::span<const Index>(indices).first(entries.values.size()));
  return SparseTensor(std::move(modes), std::move(entries), job).withAbsentUnknown(unknown);
}

SparseTensor permuted(const SparseTensor& tensor, std::span<const std::span<const Index>> positions,
                      const Job& job) {
  Modes modes = tensor.modes();
  Coordinates entries(tensor.order());
  entries.values = copyOf(tensor.values());
  for (std::size_t n = 0; n < modes.size(); ++n) {
    entries.indices[n] = copyOf(tensor.indices(n));
    if (positions[n].empty()) continue;
    for (Index& index : entries.indices[n]) index = positions[n][index];
    auto labels = std::make_shared<std::vector<std::string>>(modes[n].length);
    stoppableFor(labels->size(), [&](std::size_t i) {
      (*labels)[positions[n][i]] = modes[n].label(static_cast<Index>(i));
    });
    modes[n].labels = std::move(labels);
    modes[n].kind = LabelKind::Category;
  }
  return SparseTensor(std::move(modes), std::move(entries), job)
      .withAbsentUnknown(tensor.absentUnknown());
}

SparseTensor keepModes(const SparseTensor& tensor, std::span<const std::size_t> modes,
                       const Job& job) {
  Modes kept;
  Coordinates entries;
  for (const std::size_t n : modes) {
    kept.push_back(tensor.modes()[n]);
    entries.indices.push_back(copyOf(tensor.indices(n)));
  }
  entries.values = copyOf(tensor.values());
  SparseTensor result(std::move(kept), std::move(entries), job);
  if (tensor.isArray()) result = SparseTensor::full(result.modes(), copyOf(result.values()));
  return result.withAbsentUnknown(tensor.absentUnknown());
}

SparseTensor withEveryCell(const SparseTensor& tensor) {
  if (tensor.isFull() || tensor.absentUnknown()) return tensor;
  const Shape shape = tensor.shape();
  const std::uint64_t cells = cellsOf(shape);
  if (cells > std::max<std::uint64_t>(kMostFilledCells, 4 * tensor.entryCount())) {
    throw Error(formatted(
        "This step would store all of the {} cells, {}, where the data has {}. The limit is {} "
        "cells.",
        formatShape(shape), formatBytes(saturatedProduct(cells, sizeof(double))),
        formatCount(tensor.entryCount(), "entry", "entries"), formatCount(kMostFilledCells)));
  }
  Buffer<double> values(cells, 0);
  stoppableFor(tensor.entryCount(), [&](std::size_t e) {
    std::uint64_t cell = 0;
    for (std::size_t n = 0; n < shape.size(); ++n) cell = cell * shape[n] + tensor.indices(n)[e];
    values[cell] = tensor.values()[e];
  });
  return SparseTensor::full(tensor.modes(), std::move(values));
}

}  // namespace fibra::prepare
