#include "fibra/gpu/products/sparse_plan.hpp"

#include "fibra/gpu/products/sparse_tiles.hpp"

namespace fibra::gpu {
namespace {

/// The grid's y, which divides the columns, is short.
constexpr std::uint64_t kMostWidth = 1 << 20;
/// Panels are made narrower until they hold this many dense rows.
constexpr std::uint64_t kLeastRows = 32;
/// Gathers of shorter rows waste bandwidth, so B is not cut into narrower panels for its own sake.
constexpr std::uint64_t kNarrowestPanel = 32;

}  // namespace

SparsePlan::SparsePlan(const ProductContext& context, const ProductSizes& sizes)
    : wholeWidth(sizes.kernel == Kernel::Spmm ? sizes.columns : sizes.inner),
      width(std::min(wholeWidth, kMostWidth)),
      sizes_(sizes),
      rightRows_(sizes.kernel == Kernel::Spmm ? sizes.inner : sizes.columns),
      valueBytes_(context.valueBytes),
      available_(context.budget.bytes) {
  if (sizes.leftEntries == 0 || width == 0) return;
  const std::uint64_t matrixBytes = mostTileBytes(sizes.rows, sizes.leftEntries, valueBytes_);
  right = {1, rightRows_ * rowBytes(width)};
  left = {1, sizes.rows * rowBytes(width)};
  if (sizes.kernel == Kernel::Sddmm) sampled = {1, sizes.leftEntries * valueBytes_};
  tiles = {1, matrixBytes};
  if (width == wholeWidth && planResident(context.device)) return;

  context.requirePanels(sizes.kernel);
  streamed_ = true;
  planRight();
  planTiles(itemsInLaunch(context.device));
  placeTiles(matrixBytes, mostTileBytes(limits.rows, limits.entries, valueBytes_));
}

std::uint64_t SparsePlan::rowBytes(std::uint64_t columns) const {
  return strideOf(sizes_.kernel, columns, valueBytes_) * valueBytes_;
}

/// Of a tile's rows, and of its entries, which each move a dense row.
std::uint64_t SparsePlan::itemsInLaunch(const Device& device) const {
  return device.itemsInLaunch(2 * (rowBytes(width) + 3 * valueBytes_), 4 * width, valueBytes_);
}

/// Even where all fits, a large matrix goes in tiles, whose copies overlap their kernels.
bool SparsePlan::planResident(const Device& device) {
  const std::uint64_t longer = std::max(sizes_.rows, sizes_.leftEntries);
  const std::uint64_t launches = divideUp(longer, itemsInLaunch(device));
  const std::uint64_t panels =
      std::max(device.overlapPanels(left.total() + sampled.total() + tiles.total()),
               launches > 1 ? std::max(launches, Device::kFewestPanels) : 1);
  if (panels > 1) {
    limits = {divideUp(sizes_.rows, panels), divideUp(sizes_.leftEntries, panels)};
    left = {limits.rows < sizes_.rows ? 2U : 1U, limits.rows * rowBytes(width)};
    if (sampled.count > 0) sampled = {2, limits.entries * valueBytes_};
    // A tile ends at one of the two limits, or before a row that would pass them.
    tiles.bytes += 4 * panels * mostTileBytes(1, 0, valueBytes_);
  }
  return denseBytes() + tiles.total() <= available_;
}

/// In half of the memory: all of it, else panels of its columns, else the rows that a tile needs.
void SparsePlan::planRight() {
  while (kLeastRows * rowBytes(width) > available_ / 8) width = roundUp(divideUp(width, 2), kQuad);
  right = {width < wholeWidth ? 2U : 1U, rightRows_ * rowBytes(width)};
  if (right.total() <= available_ / 2) return;

  const std::uint64_t fitting =
      largestBufferIn(available_ / 4) / (rightRows_ * rowBytes(kNarrowestPanel));
  if (fitting > 0) {
    width = fitting * kNarrowestPanel;
    right = {2, rightRows_ * rowBytes(width)};
  } else {
    limits.columns = std::min(largestBufferIn(available_ / 6), kMostPanelBytes) / rowBytes(width);
    right = {2, limits.columns * rowBytes(width)};
  }
}

/// Half of the rest is for two panels of C or X, and half for two tiles and what they sample.
void SparsePlan::planTiles(std::uint64_t inLaunch) {
  const std::uint64_t share = largestBufferIn((available_ - right.total()) / 4);
  const std::uint64_t tileBytes = std::min(share, kMostPanelBytes);
  // Rows of B that are gathered serve a whole panel of rows, so then that is as long as can be.
  const std::uint64_t leftBytes = limits.columns > 0 ? share : tileBytes;
  limits.rows = std::min({sizes_.rows, leftBytes / rowBytes(width), tileBytes / 64, inLaunch});

  const std::uint64_t fixed = mostTileBytes(limits.rows, 0, valueBytes_);
  const std::uint64_t each =
      mostTileBytes(limits.rows, 1, valueBytes_) - fixed + (sampled.count > 0 ? valueBytes_ : 0);
  limits.entries =
      std::min({sizes_.leftEntries, (tileBytes - fixed - 2 * allocatedBytes(1)) / each, inLaunch});
  left = {limits.rows < sizes_.rows || width < wholeWidth ? 2U : 1U, limits.rows * rowBytes(width)};
  if (sampled.count > 0) sampled = {2, limits.entries * valueBytes_};
}

void SparsePlan::placeTiles(std::uint64_t allBytes, std::uint64_t largestBytes) {
  tiles = {1, allBytes};
  if (denseBytes() + tiles.total() > available_) tiles = {2, largestBytes};
}

MemoryPlan SparsePlan::summary() const {
  const bool sampling = sizes_.kernel == Kernel::Sddmm;
  std::string layout = "RoDe, resident";
  if (streamed_) {
    layout = "RoDe, in panels of up to " + formatCount(limits.rows, "row", "rows");
    if (width < wholeWidth) layout += " and " + formatCount(width) + " columns";
    if (limits.columns > 0) layout += sampling ? ", gathering rows of Y" : ", gathering rows of B";
    if (tiles.count == 1) layout += "; sparse matrix resident";
  }
  return {denseBytes() + tiles.total(), available_, streamed_, layout};
}

MemoryPlan estimateSparse(const ProductContext& context, const ProductSizes& sizes) {
  return SparsePlan(context, sizes).summary();
}

}  // namespace fibra::gpu
