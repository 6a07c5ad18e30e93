#include "fibra/prepare/steps.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/tensor/occupancy.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra::prepare {
namespace {

constexpr Index kLeftOut = UINT32_MAX;
constexpr std::size_t kBlock = 1 << 16;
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
  return {length, mode.name, std::move(labels)};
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

/// `change(value, entry)` gives each new value.
template <class Change>
SparseTensor mapValues(const SparseTensor& tensor, Change change) {
  Buffer<double> values(tensor.entryCount());
  parallelBlocks(values.size(), kBlock, [&](std::size_t begin, std::size_t end) {
    for (std::size_t e = begin; e < end; ++e) values[e] = change(tensor.values()[e], e);
  });
  return tensor.withValues(std::move(values));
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

SparseTensor logOfOnePlus(const SparseTensor& tensor) {
  const auto values = tensor.values();
  if (const auto low = std::ranges::find_if(values, [](double x) { return x <= -1; });
      low != values.end()) {
    std::string cell;
    for (std::size_t n = 0; n < tensor.order(); ++n)
      cell +=
          (n == 0 ? "" : ", ") + tensor.modes()[n].label(tensor.indices(n)[low - values.begin()]);
    throw Error(formatted("log(1 + x) needs values above -1, and the cell ({}) holds {}.", cell,
                          formatNumber(*low)));
  }
  return mapValues(tensor, [](double value, std::size_t /*entry*/) { return std::log1p(value); });
}

SparseTensor presence(const SparseTensor& tensor) {
  return mapValues(tensor, [](double value, std::size_t /*entry*/) {
    return value == 0 || std::isnan(value) ? value : 1;
  });
}

SparseTensor scaleSlices(const SparseTensor& tensor, std::size_t mode, SliceSize size) {
  const Runs used = usedRuns(tensor, mode);
  const Renumbering sliceOf(used);
  const auto indices = tensor.indices(mode);
  const auto values = tensor.values();
  // Each slice is first brought near 1, so that its sums neither overflow nor underflow.
  std::vector<double> units(sliceOf.length());
  stoppableFor(values.size(), [&](std::size_t e) {
    if (!std::isfinite(values[e]))
      throw Error("Data with NaN or infinite values cannot be scaled.");
    double& largest = units[sliceOf(indices[e])];
    largest = std::max(largest, std::abs(values[e]));
  });
  std::ranges::transform(units, units.begin(), unitScale);
  std::vector<double> sizes(units.size());
  stoppableFor(values.size(), [&](std::size_t e) {
    const Index slice = sliceOf(indices[e]);
    const double x = values[e] * units[slice];
    sizes[slice] = size == SliceSize::LargestMagnitude
                       ? std::max(sizes[slice], std::abs(x))
                       : sizes[slice] + (size == SliceSize::Sum ? x : x * x);
  });
  if (size == SliceSize::Norm)
    std::ranges::transform(sizes, sizes.begin(), [](double x) { return std::sqrt(x); });
  return mapValues(tensor, [&](double value, std::size_t entry) {
    const Index slice = sliceOf(indices[entry]);
    if (value != 0 && sizes[slice] == 0) {
      const Mode& along = tensor.modes()[mode];
      throw Error(formatted("The values at {} of {} add up to 0. Scale by the norm instead.",
                            along.label(indices[entry]), along.title(mode)));
    }
    return value == 0 ? value : value * units[slice] / sizes[slice];
  });
}

}  // namespace fibra::prepare
