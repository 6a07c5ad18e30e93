#include "fibra/prepare/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra::prepare {
namespace {

using CellAt = std::span<const Index>;

/// `change(value, entry)` gives each new value.
template <class Change>
SparseTensor mapValues(const SparseTensor& tensor, Change change) {
  Buffer<double> values(tensor.entryCount());
  parallelBlocks(values.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t e = begin; e < end; ++e) values[e] = change(tensor.values()[e], e);
  });
  return tensor.withValues(std::move(values));
}

void requireAbove(const SparseTensor& tensor, double bound, const char* step, const char* advice) {
  const auto values = tensor.values();
  const auto low = std::ranges::find_if(values, [=](double x) { return x <= bound; });
  if (low == values.end()) return;
  std::string cell;
  for (std::size_t n = 0; n < tensor.order(); ++n)
    cell += (n == 0 ? "" : ", ") + tensor.modes()[n].label(tensor.indices(n)[low - values.begin()]);
  throw Error(formatted("{} needs values above {}, and the cell ({}) holds {}.{}", step, bound,
                        cell, formatNumber(*low), advice));
}

void requireFinite(const SparseTensor& tensor, const char* made) {
  if (!std::ranges::all_of(tensor.values(), [](double x) { return std::isfinite(x); }))
    throw Error(formatted("Data with NaN or infinite values cannot be {}.", made));
}

/// Numbers the groups of entries that agree in some modes, in memory that follows the entries.
class Groups {
 public:
  Groups(const SparseTensor& tensor, const std::function<bool(std::size_t)>& agreesIn)
      : ofEntry(tensor.entryCount(), 0) {
    for (std::size_t n = 0; n < tensor.order(); ++n) {
      if (!agreesIn(n)) continue;
      Level& level = levels_.emplace_back(Level{n, tensor.length(n), {}});
      const std::span indices = tensor.indices(n);
      stoppableFor(ofEntry.size(),
                   [&](std::size_t e) { ofEntry[e] = ofEntry[e] * level.length + indices[e]; });
      count *= level.length;
      if (count <= ofEntry.size()) continue;
      level.used.assign(ofEntry.begin(), ofEntry.end());
      std::ranges::sort(level.used);
      level.used.erase(std::ranges::unique(level.used).begin(), level.used.end());
      stoppableFor(ofEntry.size(), [&](std::size_t e) {
        ofEntry[e] = std::ranges::lower_bound(level.used, ofEntry[e]) - level.used.begin();
      });
      count = level.used.size();
    }
  }

  /// Gives that of `numbers` which belongs to a cell's group, or `otherwise` if that has no entry.
  auto lookUp(std::vector<double> numbers, double otherwise) const {
    return [levels = levels_, numbers = std::move(numbers), otherwise](CellAt cell) {
      std::uint64_t group = 0;
      for (const auto& [mode, length, used] : levels) {
        group = group * length + cell[mode];
        if (used.empty()) continue;
        const auto found = std::ranges::lower_bound(used, group);
        if (found == used.end() || *found != group) return otherwise;
        group = found - used.begin();
      }
      return group < numbers.size() ? numbers[group] : otherwise;
    };
  }

  Buffer<std::uint64_t> ofEntry;
  std::uint64_t count = 1;

 private:
  struct Level {
    std::size_t mode;
    std::uint64_t length;
    std::vector<std::uint64_t> used;  ///< Empty where all numbers are kept.
  };

  std::vector<Level> levels_;
};

/// Of values that are near 1. Each slice has `cells`, or if that is 0 only its entries.
std::vector<double> deviationsOf(const Groups& slices,
                                 const std::function<double(std::size_t)>& valueOf, double cells) {
  std::vector<double> entries(slices.count);
  std::vector<double> means(slices.count);
  std::vector<double> squares(slices.count);
  // Welford's, so that a constant slice gives exactly 0.
  stoppableFor(slices.ofEntry.size(), [&](std::size_t e) {
    const std::uint64_t s = slices.ofEntry[e];
    const double before = valueOf(e) - means[s];
    means[s] += before / ++entries[s];
    squares[s] += before * (valueOf(e) - means[s]);
  });
  for (std::size_t s = 0; s < slices.count; ++s) {
    const double all = std::max(cells, entries[s]);
    squares[s] =
        all < 2
            ? 0
            : std::sqrt((squares[s] + means[s] * means[s] * entries[s] * (all - entries[s]) / all) /
                        (all - 1));
  }
  return squares;
}

}  // namespace

Scaled logOfOnePlus(const SparseTensor& tensor) {
  requireAbove(tensor, -1, "log(1 + x)", "");
  return {mapValues(tensor, [](double value, std::size_t /*entry*/) { return std::log1p(value); }),
          [](CellAt /*cell*/, double value) { return std::expm1(value); }};
}

Scaled logToTen(const SparseTensor& tensor, std::optional<double> floor) {
  if (!floor && !tensor.isFull() && !tensor.absentUnknown())
    throw Error(
        "log10 needs values above 0, and the cells without an entry are 0. Give a floor, such as "
        "1.");
  if (!floor) requireAbove(tensor, 0, "log10", " Give a floor, such as 1.");
  const auto logOf = [low = floor.value_or(0)](double value, std::size_t /*entry*/) {
    return std::log10(std::max(value, low));
  };
  return {mapValues(floor == 1 ? tensor : withEveryCell(tensor), logOf),
          [](CellAt /*cell*/, double value) { return std::pow(10.0, value); }};
}

Scaled presence(const SparseTensor& tensor) {
  return {mapValues(tensor, [](double value, std::size_t /*entry*/) {
    return value == 0 || std::isnan(value) ? value : 1;
  })};
}

Scaled scaleSlices(const SparseTensor& tensor, std::size_t mode, SliceSize size) {
  requireFinite(tensor, "scaled");
  const Groups slices(tensor, [=](std::size_t n) { return n == mode; });
  const auto values = tensor.values();
  // Each slice is first brought near 1, so that its sums neither overflow nor underflow.
  std::vector<double> units(slices.count);
  stoppableFor(values.size(), [&](std::size_t e) {
    units[slices.ofEntry[e]] = std::max(units[slices.ofEntry[e]], std::abs(values[e]));
  });
  std::ranges::transform(units, units.begin(), unitScale);
  const auto nearOne = [&](std::size_t e) { return values[e] * units[slices.ofEntry[e]]; };
  std::vector<double> sizes(units.size());
  if (size == SliceSize::StandardDeviation) {
    Shape others = tensor.shape();
    others[mode] = 1;
    sizes = deviationsOf(slices, nearOne,
                         tensor.absentUnknown() ? 0 : static_cast<double>(cellsOf(others)));
    std::ranges::transform(sizes, units, sizes.begin(), [](double deviation, double unit) {
      return deviation > 0 ? deviation : unit;
    });
  } else {
    stoppableFor(values.size(), [&](std::size_t e) {
      double& sum = sizes[slices.ofEntry[e]];
      const double x = nearOne(e);
      sum = size == SliceSize::LargestMagnitude ? std::max(sum, std::abs(x))
                                                : sum + (size == SliceSize::Sum ? x : x * x);
    });
  }
  if (size == SliceSize::Norm)
    std::ranges::transform(sizes, sizes.begin(), [](double x) { return std::sqrt(x); });
  SparseTensor scaled = mapValues(tensor, [&](double value, std::size_t e) {
    if (value != 0 && sizes[slices.ofEntry[e]] == 0) {
      const Mode& along = tensor.modes()[mode];
      throw Error(formatted("The values at {} of {} add up to 0. Scale by the norm instead.",
                            along.label(tensor.indices(mode)[e]), along.title(mode)));
    }
    return value == 0 ? value : nearOne(e) / sizes[slices.ofEntry[e]];
  });
  std::ranges::transform(sizes, units, sizes.begin(),
                         [](double near, double unit) { return near != 0 ? near / unit : 1; });
  return {std::move(scaled), [sizeAt = slices.lookUp(std::move(sizes), 1)](
                                 CellAt cell, double value) { return value * sizeAt(cell); }};
}

Scaled centreAcross(const SparseTensor& tensor, std::size_t mode) {
  requireFinite(tensor, "centred");
  const SparseTensor known = withEveryCell(tensor);
  const Groups fibres(known, [=](std::size_t n) { return n != mode; });
  std::vector<double> counts(fibres.count);
  std::vector<double> means(fibres.count);
  stoppableFor(known.entryCount(), [&](std::size_t e) {
    const std::uint64_t fibre = fibres.ofEntry[e];
    means[fibre] += (known.values()[e] - means[fibre]) / ++counts[fibre];
  });
  SparseTensor centred = mapValues(
      known, [&](double value, std::size_t e) { return value - means[fibres.ofEntry[e]]; });
  // A fibre that was never measured has no mean to go back to.
  std::ranges::transform(means, counts, means.begin(),
                         [](double mean, double count) { return count > 0 ? mean : NAN; });
  return {std::move(centred), [meanAt = fibres.lookUp(std::move(means), NAN)](
                                  CellAt cell, double value) { return value + meanAt(cell); }};
}

Scaled centredLogRatio(const SparseTensor& tensor, std::size_t mode) {
  Scaled centred = centreAcross(logOfOnePlus(tensor).tensor, mode);
  return {std::move(centred.tensor), [undo = std::move(centred.undo)](CellAt cell, double value) {
            return std::expm1(undo(cell, value));
          }};
}

}  // namespace fibra::prepare
