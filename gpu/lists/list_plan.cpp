#include "fibra/gpu/lists/list_plan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fibra/base/formatted.hpp"
#include "fibra/gpu/cp/launchers.hpp"
#include "fibra/gpu/runtime/memory.hpp"
#include "fibra/gpu/runtime/sort.hpp"

namespace fibra::gpu {
namespace {

constexpr std::uint64_t kMostItems = (std::uint64_t{1} << 31) - 1;
constexpr std::uint64_t kFewTuples = 4096;
constexpr double kFewCells = 1 << 16;
constexpr double kArrayDensity = 0.4;
constexpr double kLeastArrayDensity = 1.0 / 16;
constexpr double kNever = std::numeric_limits<double>::infinity();

/// The share of `draws` that are distinct, among so many equally likely `places`.
double distinctShare(double places, double draws) {
  return -std::expm1(-draws / places) * places / draws;
}

/// Adds a list's traffic: its items are read, each gathers `rows`, and the output is cleared and
/// written.
void addList(ListPlan& plan, const ListSizes& sizes, std::uint64_t items, std::uint64_t width,
             std::uint64_t valueBytes, double rows, std::uint64_t outputRows) {
  plan.listBytes += allocatedBytes(items * 4 * (width + 1)) + allocatedBytes(items * valueBytes);
  plan.cost += items * (4 * (width + 1) + valueBytes + rows * sizes.rowBytes) +
               2.0 * outputRows * sizes.rowBytes;
}

void addCopy(ListPlan& plan, const ListSizes& sizes, CopyKeys keys) {
  const std::uint64_t rows = keys[0].tuples(sizes.shape);
  const double fibres = static_cast<double>(rows) * keys[1].tuples(sizes.shape);
  const std::uint64_t width = keys.size() - 1;
  addList(plan, sizes, sizes.entries, width, sizes.valueBytes,
          width - 1 + distinctShare(fibres, sizes.entries), rows);
  plan.copies.push_back(std::move(keys));
}

/// The shortest other mode makes the longest fibres.
ListPlan sortedCopies(const ListSizes& sizes, std::optional<unsigned> onlyMode) {
  ListPlan plan{.copies = {},
                .description = onlyMode ? "one sorted copy" : "a sorted copy for each mode"};
  for (unsigned mode = 0; mode < sizes.shape.size(); ++mode) {
    if (mode != onlyMode.value_or(mode)) continue;
    CopyKeys keys;
    for (unsigned n = 0; n < sizes.shape.size(); ++n) keys.push_back({n});
    std::ranges::stable_sort(keys, {}, [&](ModeRun run) {
      return std::pair(run.first != mode, sizes.shape[run.first]);
    });
    addCopy(plan, sizes, keys);
  }
  return plan;
}

/// With the sides' tables, and the lists between those and the factors.
ListPlan withSides(ListPlan plan, const ListSizes& sizes) {
  for (const CopyKeys& keys : plan.copies) {
    const ModeRun side = keys[0];
    const std::uint64_t tuples = side.tuples(sizes.shape);
    plan.listBytes += allocatedBytes(tuples * sizes.rowBytes);
    addList(plan, sizes, tuples, side.count, 0, side.count, tuples);
    for (unsigned k = 0; k < side.count; ++k)
      addList(plan, sizes, tuples, side.count, 0, side.count, sizes.shape[side.first + k]);
  }
  return plan;
}

ListPlan splitBetween(const ListSizes& sizes, ModeRun left, ModeRun right) {
  ListPlan plan{.copies = {},
                .layout = GpuLayout::Split,
                .description = formatted("split after mode {}", left.count)};
  addCopy(plan, sizes, {left, right});
  addCopy(plan, sizes, {right, left});
  return withSides(std::move(plan), sizes);
}

/// Below `kArrayDensity` its arithmetic on zeros may cost more than the gathers that it saves.
ListPlan arrayBetween(const ListSizes& sizes, ModeRun left, ModeRun right, double density) {
  const std::uint64_t bytes =
      left.tuples(sizes.shape) * divideUp(right.tuples(sizes.shape) * sizes.valueBytes, 16) * 16;
  return withSides({.copies = {{left, right}, {right, left}},
                    .layout = GpuLayout::Dense,
                    .listBytes = allocatedBytes(bytes),
                    .cost = density >= kArrayDensity ? 2.0 * bytes : kNever,
                    .description = "a dense array"},
                   sizes);
}

}  // namespace

std::uint64_t ModeRun::tuples(const Shape& shape) const {
  std::uint64_t product = 1;
  for (unsigned k = 0; k < count; ++k)
    product = std::min(product * shape[first + k], std::uint64_t{1} << 32);
  return product;
}

std::optional<std::uint64_t> sorterBytes(std::size_t order, std::uint64_t entries,
                                         std::uint64_t valueBytes) {
  if (entries == 0 || entries > kMostItems) return std::nullopt;
  // The tensor as it is, two arrays each of keys and of places, and the sort's own.
  return allocatedBytes(entries * 4 * order) + allocatedBytes(entries * valueBytes) +
         allocatedBytes(entries * 4 * 4) + allocatedBytes(sortingSpace(entries));
}

std::vector<ListPlan> listPlans(const ListSizes& sizes, std::optional<unsigned> onlyMode) {
  const auto order = static_cast<unsigned>(sizes.shape.size());
  const std::optional sortingBytes = sorterBytes(order, sizes.entries, sizes.valueBytes);
  if (!sortingBytes) return {};
  std::vector plans{sortedCopies(sizes, onlyMode)};
  for (unsigned point = 1; point < order && !onlyMode; ++point) {
    const ModeRun left{0, point};
    const ModeRun right{point, order - point};
    if (std::max(left.tuples(sizes.shape), right.tuples(sizes.shape)) >
        std::max(sizes.entries, kFewTuples))
      continue;
    plans.push_back(splitBetween(sizes, left, right));
    const double cells = static_cast<double>(left.tuples(sizes.shape)) * right.tuples(sizes.shape);
    if (cells <= std::max(sizes.entries / kLeastArrayDensity, kFewCells))
      plans.push_back(arrayBetween(sizes, left, right, sizes.entries / cells));
  }
  for (ListPlan& plan : plans)
    plan.sortingBytes = plan.layout == GpuLayout::Dense ? 0 : *sortingBytes;
  return plans;
}

}  // namespace fibra::gpu
