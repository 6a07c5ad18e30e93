#include "fibra/cpu/cp/layout_choice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/system.hpp"
#include "fibra/cpu/caches.hpp"
#include "fibra/cpu/cp/row_sums.hpp"
#include "fibra/cpu/dense/dense_tree.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra::cpu {
namespace {

/// Each task has a Gram matrix of its own. Together they stay within this, as far as they can.
constexpr std::uint64_t kTaskGramBytes = std::uint64_t{64} << 20;

/// The share of the cells with an entry from which an array is the quickest layout, the same for
/// row solves, and the share from which one can be asked for.
constexpr double kArrayDensity = 0.4;
constexpr double kHoledDensity = 0.15;
constexpr double kLeastArrayDensity = 1.0 / 16;

std::uint64_t factorRows(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{0});
}

struct Candidate {
  CpuLayout layout;
  Split split{};
  double cost = 0;  ///< Of a sweep over all modes.
  std::uint64_t bytes = 0;
  std::string description{};
};

struct Sizes {
  const Shape& shape;
  std::uint64_t entries;
  std::size_t valueBytes;
  std::size_t rowBytes;  ///< 0 for copies that are never tiled.
  std::size_t panelBytes = 0;
};

/// One `RowSums` of a layout.
struct Sum {
  std::uint64_t rows;
  std::uint64_t entries;
  std::vector<std::uint64_t> tableRows;
  bool stored = false;       ///< Its rows go to a table, and not straight into an update.
  std::uint64_t fibres = 0;  ///< If its entries are kept so.
};

/// Nanoseconds, fitted to `./run bench --only layouts` on an AMD EPYC. Only their ratios matter.
constexpr double kEntryCost = 0.4;
constexpr double kRowCost = 4;
constexpr double kFibreCost = 1;
constexpr double kRunLineCost = 0.12;
/// Of a line from each cache, and from memory.
constexpr std::array kLineCosts{0.2, 0.3, 0.55, 1.7};

/// Each cache holds as much of a table as it can.
double lineCost(std::uint64_t tableBytes) {
  double cost = kLineCosts[0];
  std::size_t level = 0;
  // Others use the shared cache too.
  for (const std::uint64_t bytes : {caches().first, caches().second, caches().shared / 2}) {
    const double missed =
        1 - static_cast<double>(bytes) / static_cast<double>(std::max(bytes, tableBytes));
    cost += missed * (kLineCosts[level + 1] - kLineCosts[level]);
    ++level;
  }
  return cost;
}

double costOf(const Sum& sum, const std::optional<Tiling>& tiling, const Sizes& sizes) {
  const auto entries = static_cast<double>(sum.entries);
  const auto rows = static_cast<double>(sum.rows);
  const auto fibres = static_cast<double>(sum.fibres);
  double lines = sum.stored ? rows * lineCost(sum.rows * sizes.rowBytes) : 0;
  for (std::size_t k = 0; k < sum.tableRows.size(); ++k) {
    const double whole = lineCost(sum.tableRows[k] * sizes.rowBytes);
    if (!tiling || tiling->table != k) {
      lines += (fibres > 0 && k + 1 < sum.tableRows.size() ? fibres : entries) * whole;
      continue;
    }
    const auto loads = static_cast<double>(std::min(
        sum.entries, tiling->tableRows * std::max<std::uint64_t>(16, sum.rows / tiling->bandRows)));
    const double runs = std::min(entries / 8, rows * static_cast<double>(tiling->tableRows) /
                                                  static_cast<double>(tiling->stripRows));
    lines += loads * whole + runs * kRunLineCost +
             entries * lineCost(tiling->needsNoPrefetch ? caches().first : caches().second);
  }
  return lines * static_cast<double>(sizes.rowBytes) / 64 +
         std::ceil(static_cast<double>(sizes.rowBytes) / static_cast<double>(sizes.panelBytes)) *
             (entries * kEntryCost + fibres * kFibreCost + rows * kRowCost);
}

/// Adds the sums' time and memory.
Candidate with(Candidate candidate, std::span<const Sum> sums, const Sizes& sizes) {
  std::uint64_t passing = 0;
  for (const Sum& sum : sums) {
    const std::size_t width = sum.tableRows.size();
    candidate.bytes += rowSumsBytes(sum.rows, sum.entries, width, sizes.valueBytes);
    if (sizes.rowBytes == 0) continue;
    const auto tiling = sum.fibres > 0
                            ? std::nullopt
                            : Tiling::of(sum.rows, sum.entries, sum.tableRows, sizes.panelBytes);
    candidate.cost += costOf(sum, tiling, sizes);
    const Gathering gathering{sum.rows, std::reduce(sum.tableRows.begin(), sum.tableRows.end()),
                              sum.entries * width, sizes.rowBytes};
    passing = std::max(
        {passing, gathering.panelBytes(), tiling && !sum.stored ? sum.rows * sizes.rowBytes : 0,
         // Fibres take less than the entries that they are made from, but both exist for a moment.
         sum.fibres > 0 ? sum.entries * width * sizeof(Index) : 0});
    if (tiling) candidate.bytes += sum.entries;  // The runs.
  }
  candidate.bytes += passing;
  return candidate;
}

/// Of the mode's sorted copy. All but the last mode's are the left tuples of the last split. The
/// last mode's are estimated, as if its indices fell evenly in each tuple of the first N − 2 modes.
std::uint64_t fibreCount(const Sizes& sizes, std::span<const Split> splits, std::size_t mode) {
  const std::size_t last = sizes.shape.size() - 1;
  if (sizes.entries == 0 || splits.empty() || splits.back().point != last) return sizes.entries;
  if (mode != last) return splits.back().leftTuples;
  double tuples = 1;
  for (std::size_t n = 0; n + 1 < last; ++n) tuples *= sizes.shape[n];
  const double places =
      std::min(tuples, static_cast<double>(splits.back().leftTuples)) * sizes.shape[last];
  return static_cast<std::uint64_t>(-places *
                                    std::expm1(-static_cast<double>(sizes.entries) / places));
}

Candidate sorted(const Sizes& sizes, std::span<const Split> splits = {}) {
  std::vector<Sum> sums;
  for (std::size_t mode = 0; mode < sizes.shape.size(); ++mode) {
    Sum& sum = sums.emplace_back(Sum{sizes.shape[mode], sizes.entries, {}});
    for (const std::size_t n : modeRange(0, sizes.shape.size(), mode))
      sum.tableRows.push_back(sizes.shape[n]);
    const std::uint64_t fibres = fibreCount(sizes, splits, mode);
    if (fibresPay(sizes.entries, fibres, sum.tableRows.size())) sum.fibres = fibres;
  }
  return with({.layout = CpuLayout::Sorted, .description = "a sorted copy for each mode"}, sums,
              sizes);
}

Candidate split(const Sizes& sizes, const Split& at) {
  Candidate candidate{.layout = CpuLayout::Split,
                      .split = at,
                      .description = formatted("split after mode {}", at.point)};
  std::vector<Sum> sums;
  const auto addSide = [&](std::uint64_t tuples, std::span<const Index> modes) {
    const std::vector<std::uint64_t> lengths(modes.begin(), modes.end());
    candidate.bytes +=
        tuples * (sizes.rowBytes + modes.size() * sizeof(Index)) + sizes.entries * sizeof(Index);
    sums.push_back({tuples, tuples, lengths, true});
    sums.push_back({tuples, sizes.entries, {at.leftTuples + at.rightTuples - tuples}, true});
    for (std::size_t k = 0; k < lengths.size(); ++k)
      sums.emplace_back(Sum{lengths[k], tuples, lengths}).tableRows[k] = tuples;
  };
  addSide(at.leftTuples, std::span(sizes.shape).first(at.point));
  addSide(at.rightTuples, std::span(sizes.shape).subspan(at.point));
  return with(candidate, sums, sizes);
}

Candidate array(const Sizes& sizes, const CpSetup& setup) {
  const bool inPlace = fillsShape(sizes.shape, sizes.entries) &&
                       sizes.valueBytes == sizeof(double) && canDeferScale(setup.valueScale);
  return {.layout = CpuLayout::Dense,
          .cost = density(sizes.shape, sizes.entries) >= kArrayDensity
                      ? 0
                      : std::numeric_limits<double>::max(),
          .bytes = ((inPlace ? 0 : cellsOf(sizes.shape)) + treeNumbers(sizes.shape) * setup.rank) *
                   sizes.valueBytes,
          .description = "a dense array"};
}

std::uint64_t memoryFor(const CpSetup& setup) {
  return std::min(availableMemory(),
                  setup.memoryLimit.value_or(std::numeric_limits<std::uint64_t>::max()));
}

std::size_t tasksFor(const Shape& shape, std::uint64_t entries, std::uint64_t taskBytes) {
  const std::uint64_t rows = factorRows(shape);
  return std::clamp<std::uint64_t>(
      std::min(kTaskGramBytes / taskBytes, (entries + rows) * shape.size() >> 11), 8, 1024);
}

/// The factors, and their FP64 copy in the finished model.
std::uint64_t factorBytes(const Shape& shape, const Shape& ranks, Precision precision) {
  std::uint64_t bytes = 0;
  for (std::size_t n = 0; n < shape.size(); ++n)
    bytes +=
        shape[n] * (strideOf(ranks[n], precision) * bytesOf(precision) + ranks[n] * sizeof(double));
  return bytes;
}

/// Returns what is available.
std::uint64_t checkFits(std::uint64_t bytes, const std::string& need, const CpSetup& setup) {
  const std::uint64_t available = memoryFor(setup);
  if (bytes <= available) return available;
  throw DoesNotFit(
      formatted("{}, but {} {}. Lower the rank, or allow more memory.", need,
                setup.memoryLimit == available ? "the memory limit is" : "free memory is only",
                formatBytes(available)));
}

}  // namespace

std::size_t bytesOf(Precision precision) {
  return precision == Precision::Float64 ? sizeof(double) : sizeof(float);
}

std::size_t strideOf(std::size_t rank, Precision precision) {
  return precision == Precision::Float64 ? kernels<double>().strideFor(rank)
                                         : kernels<float>().strideFor(rank);
}

LayoutChoice planSorted(const Shape& shape, std::uint64_t entries, const Shape& ranks,
                        const CpSetup& setup, std::uint64_t taskBytes, std::uint64_t moreBytes) {
  const Candidate copies = sorted({shape, entries, bytesOf(setup.precision), 0});
  const std::size_t maxTasks = tasksFor(shape, entries, taskBytes);
  const std::uint64_t bytes = factorBytes(shape, ranks, setup.precision) + copies.bytes +
                              (maxTasks + shape.size()) * taskBytes + moreBytes;
  const std::uint64_t available = checkFits(bytes, "The run needs " + formatBytes(bytes), setup);
  return {CpuLayout::Sorted, {}, maxTasks, {bytes, available, false, copies.description}};
}

std::optional<LayoutChoice> planHoled(const Shape& shape, std::uint64_t entries,
                                      const CpSetup& setup, CpuLayout wanted) {
  const bool asked = wanted == CpuLayout::Dense;
  if ((!asked && wanted != CpuLayout::Automatic) ||
      density(shape, entries) < (asked ? kLeastArrayDensity : kHoledDensity))
    return std::nullopt;
  const std::uint64_t rank = setup.rank;
  const std::uint64_t arrays =
      (cellsOf(shape) * 3 / 2 + treeNumbers(shape) * (rank + rank * (rank + 1) / 2)) *
      sizeof(double);
  constexpr std::uint64_t kSlight = 4 << 20;
  if (!asked && arrays > kSlight + sorted({shape, entries, bytesOf(setup.precision), 0}).bytes)
    return std::nullopt;
  const std::uint64_t stride = strideOf(rank, Precision::Float64);
  const std::uint64_t taskBytes = (stride + 1) * stride * sizeof(double);
  const std::size_t maxTasks = tasksFor(shape, entries, taskBytes);
  const std::uint64_t bytes = arrays +
                              factorBytes(shape, Shape(shape.size(), rank), Precision::Float64) +
                              (maxTasks + shape.size()) * taskBytes;
  const std::uint64_t available = memoryFor(setup);
  if (bytes > available) return std::nullopt;
  return LayoutChoice{
      CpuLayout::Dense, {}, maxTasks, {bytes, available, false, "a dense array with holes"}};
}

LayoutChoice chooseLayout(const Shape& shape, std::uint64_t entries, std::span<const Split> splits,
                          const CpSetup& setup, CpuLayout wanted) {
  const std::size_t valueBytes = bytesOf(setup.precision);
  const std::size_t stride = strideOf(setup.rank, setup.precision);
  const Sizes sizes{shape, entries, valueBytes, stride * valueBytes,
                    std::min(stride, kPanelVectors * strideOf(1, setup.precision)) * valueBytes};

  // The tasks and the modes each have a Gram.
  const std::uint64_t taskBytes = (stride + 1) * stride * sizeof(double);
  const std::size_t maxTasks = tasksFor(shape, entries, taskBytes);
  const std::uint64_t fixedBytes =
      factorBytes(shape, Shape(shape.size(), setup.rank), setup.precision) +
      (maxTasks + shape.size()) * taskBytes;
  const std::uint64_t available = checkFits(
      fixedBytes,
      formatted("The factors alone need {} at rank {}", formatBytes(fixedBytes), setup.rank),
      setup);

  std::vector<Candidate> candidates{{.layout = CpuLayout::Lean,
                                     .cost = std::numeric_limits<double>::infinity(),
                                     .description = "no copy of the tensor"},
                                    sorted(sizes, splits)};
  for (const Split& at : splits) candidates.push_back(split(sizes, at));
  if (density(shape, entries) >= kLeastArrayDensity) candidates.push_back(array(sizes, setup));
  std::erase_if(candidates, [&](const Candidate& candidate) {
    return fixedBytes + candidate.bytes > available;
  });
  const Candidate& best =
      *std::ranges::min_element(candidates, {}, [&](const Candidate& candidate) {
        return std::pair(candidate.layout != wanted, candidate.cost);
      });
  LayoutChoice choice{best.layout,
                      best.split,
                      maxTasks,
                      {fixedBytes + best.bytes, available, false, best.description}};
  // The array and the layout without a copy are chosen by rule, and have no estimate.
  const auto isTimed = [](const Candidate& each) {
    return each.cost > 0 && each.cost < std::numeric_limits<double>::max();
  };
  for (const Candidate& each : candidates) {
    choice.estimates.push_back(
        {each.description, fixedBytes + each.bytes,
         isTimed(each) && isTimed(best) ? std::optional(each.cost / best.cost) : std::nullopt,
         &each == &best});
  }
  return choice;
}

}  // namespace fibra::cpu
