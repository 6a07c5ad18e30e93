#include "fibra/gpu/products/masked_plan.hpp"

#include <ranges>

namespace fibra::gpu {
namespace {

constexpr std::uint64_t kMostPairs = kMostPanelBytes / sizeof(RowPair);

/// Takes up to half of `room`.
BufferPlan takeHalf(std::uint64_t bytes, std::uint64_t& room) {
  const BufferPlan plan = allocatedBytes(bytes) <= room / 2
                              ? BufferPlan{1, bytes}
                              : BufferPlan{2, largestBufferIn(room / 4)};
  room -= plan.total();
  return plan;
}

}  // namespace

MaskedPlan::MaskedPlan(const ProductContext& context, const ProductSizes& sizes,
                       std::uint64_t maskEntries, bool oneOperand)
    : batch(maskEntries),
      // A step of a search reads a sector.
      mostProbes(context.device.itemsInLaunch(32, 2, context.valueBytes)) {
  context.requirePanels(Kernel::Spgemm);
  const std::uint64_t valueBytes = context.valueBytes;
  const std::uint64_t xBytes = RowsFormat(sizes.rows, sizes.leftEntries, valueBytes).bytes;
  const auto planBatches = [&](unsigned count) {
    pairs = {count, batch * sizeof(RowPair)};
    sums = {count, batch * valueBytes};
    return x.total() + y.total() + pairs.total() + sums.total();
  };
  x = oneOperand ? BufferPlan{} : BufferPlan{1, xBytes};
  y = {1, RowsFormat(sizes.columns, sizes.rightEntries, valueBytes).bytes};
  const std::uint64_t panels = context.device.overlapPanels(batch * (sizeof(RowPair) + valueBytes));
  batch = divideUp(batch, panels);
  summary = {planBatches(panels > 1 ? 2 : 1), context.budget.bytes, false,
             "pairs of rows, resident"};
  if (summary.bytes <= context.budget.bytes && batch <= kMostPairs) return;

  std::uint64_t room = context.budget.bytes;
  y = takeHalf(y.bytes, room);
  if (!oneOperand || y.count > 1) x = takeHalf(xBytes, room);
  const std::uint64_t fitting = (room / 2 - 2 * allocatedBytes(1)) / (sizeof(RowPair) + valueBytes);
  batch = std::min({batch, kMostPairs, fitting});
  summary.bytes = planBatches(2);
  summary.streamed = true;
  summary.layout = std::string("pairs of rows, in panels of the mask") +
                   (x.count > 1 ? ", of X" : "") + (y.count > 1 ? ", of Y" : "");
}

std::vector<RowPanel> cutRowPanels(const SparseView& matrix, std::uint64_t bytes,
                                   std::uint64_t valueBytes) {
  std::vector<RowPanel> panels;
  for (std::uint64_t row = 0; row < matrix.rows();) {
    const std::uint64_t first = matrix.offsets[row];
    const auto counts = std::views::iota(std::size_t{1}, matrix.rows() - row + 1);
    const auto fits = [&](std::size_t count) {
      return RowsFormat(count, matrix.offsets[row + count] - first, valueBytes).bytes <= bytes;
    };
    const auto rows =
        static_cast<std::uint64_t>(std::ranges::partition_point(counts, fits) - counts.begin());
    if (rows > 0) {
      panels.push_back(
          {{row, rows}, {first, matrix.offsets[row + rows] - first}, {0, matrix.columns}});
      row += rows;
      continue;
    }
    const std::uint64_t most = (bytes - 3 * kArrayAlignment) / (sizeof(Index) + valueBytes);
    for (std::uint64_t e = first; e < matrix.offsets[row + 1]; e += most) {
      const Range entries{e, std::min(most, matrix.offsets[row + 1] - e)};
      const std::uint64_t column = matrix.indices[e];
      panels.push_back(
          {{row, 1}, entries, {column, matrix.indices[entries.end() - 1] - column + 1}});
    }
    ++row;
  }
  return panels;
}

}  // namespace fibra::gpu
