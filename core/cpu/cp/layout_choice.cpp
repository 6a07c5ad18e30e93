#include "fibra/cpu/cp/layout_choice.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/system.hpp"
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

/// To start a sum and mispredict the end of its loop, in the units of `rowCost`.
constexpr double kShortSumCost = 8;

/// The relative time to read or write one row of a table of this size, by the cache that it fits.
double rowCost(std::uint64_t tableBytes) {
  if (tableBytes <= std::uint64_t{32} << 10) return 0.6;
  if (tableBytes <= std::uint64_t{1} << 20) return 1;
  return tableBytes <= std::uint64_t{16} << 20 ? 2 : 5;
}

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
  std::size_t rowBytes;
};

Candidate sorted(const Sizes& sizes) {
  const std::size_t others = sizes.shape.size() - 1;
  Candidate candidate{.layout = CpuLayout::Sorted, .description = "a sorted copy for each mode"};
  const std::uint64_t rows = factorRows(sizes.shape);
  std::uint64_t panels = 0;
  for (const Index length : sizes.shape) {
    const Gathering mttkrp{length, rows - length, sizes.entries * others, sizes.rowBytes};
    panels = std::max(panels, mttkrp.panelBytes());
    candidate.cost +=
        static_cast<double>(sizes.entries * others) * rowCost(length * sizes.rowBytes);
    candidate.bytes += rowSumsBytes(length, sizes.entries, others, sizes.valueBytes);
  }
  candidate.bytes += panels;
  return candidate;
}

Candidate split(const Sizes& sizes, const Split& at) {
  Candidate candidate{.layout = CpuLayout::Split,
                      .split = at,
                      .description = formatted("split after mode {}", at.point)};
  std::uint64_t panels = 0;
  const auto addSide = [&](std::uint64_t tuples, std::span<const Index> lengths) {
    const std::size_t width = lengths.size();
    const Gathering contraction{tuples, at.leftTuples + at.rightTuples - tuples, sizes.entries,
                                sizes.rowBytes};
    panels = std::max(panels, contraction.panelBytes());
    // The entries gather from the table. Each tuple's row is written twice and read by each mode.
    candidate.cost += static_cast<double>(sizes.entries + tuples * (width + 2)) *
                      rowCost(tuples * sizes.rowBytes);
    candidate.cost += static_cast<double>(2 * tuples) * kShortSumCost;
    candidate.bytes += tuples * (sizes.rowBytes + width * sizeof(Index)) +
                       sizes.entries * sizeof(Index) +
                       rowSumsBytes(tuples, sizes.entries, 1, sizes.valueBytes) +
                       rowSumsBytes(tuples, tuples, width, sizes.valueBytes);
    for (const Index length : lengths) {
      candidate.cost += static_cast<double>(tuples * width) * rowCost(length * sizes.rowBytes);
      candidate.bytes += rowSumsBytes(length, tuples, width, sizes.valueBytes);
    }
  };
  addSide(at.leftTuples, std::span(sizes.shape).first(at.point));
  addSide(at.rightTuples, std::span(sizes.shape).subspan(at.point));
  candidate.bytes += panels;
  return candidate;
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
  const Sizes sizes{shape, entries, valueBytes, stride * valueBytes};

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
                                    sorted(sizes)};
  for (const Split& at : splits) candidates.push_back(split(sizes, at));
  if (density(shape, entries) >= kLeastArrayDensity) candidates.push_back(array(sizes, setup));
  std::erase_if(candidates, [&](const Candidate& candidate) {
    return fixedBytes + candidate.bytes > available;
  });
  const Candidate& best =
      *std::ranges::min_element(candidates, {}, [&](const Candidate& candidate) {
        return std::pair(candidate.layout != wanted, candidate.cost);
      });
  return {best.layout,
          best.split,
          maxTasks,
          {fixedBytes + best.bytes, available, false, best.description}};
}

}  // namespace fibra::cpu
