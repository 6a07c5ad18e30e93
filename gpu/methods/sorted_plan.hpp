#pragma once

#include "fibra/compute/tucker_workspace.hpp"
#include "fibra/gpu/cp/plan.hpp"

namespace fibra::gpu {

/// Streamed pieces that are not kept take turns in so many slots.
inline constexpr std::uint64_t kRotatingSlots = 3;

/// The size of every allocation of a workspace that keeps a sorted copy of the tensor for each
/// mode.
struct SortedPlan {
  Shape shape;
  std::vector<Columns> columns;  ///< Of each mode.
  std::uint64_t valueBytes;
  std::uint64_t entries;

  std::uint64_t pieceEntries = 0;
  std::uint64_t pieces = 0;  ///< Of each copy.
  std::uint64_t slots = 0;   ///< Each holds a piece. They share an allocation.
  std::uint64_t slotBytes = 0;
  std::uint64_t partEntries = 0;  ///< The most in a part of a row; 0 if rows are not cut.
  std::uint64_t pendingRows = 0;  ///< Slots for the equations of rows of several parts.

  std::uint64_t workBytes = 0;  ///< Φ, those equations, or a panel of Y.
  std::vector<std::uint64_t>
      markBytes{};  ///< For each mode: where Φ was above 1, or its used rows.
  std::vector<std::uint64_t> panelRows{};  ///< For each mode's Y.
  std::uint64_t directionCells = 0;        ///< Of the largest padded directions or transform.
  std::uint64_t backupBytes = 0;   ///< For a factor, so that Tucker can stop within a long mode.
  std::uint64_t sortingBytes = 0;  ///< Only while it loads. With none, the host sorts.

  MemoryPlan summary{};

  /// Of the budget, once the tensor is loaded.
  std::uint64_t spareBytes() const { return summary.availableBytes - summary.bytes + sortingBytes; }

  /// The rank that pads the rows of a mode's Y: that of the last other mode.
  Columns innerColumns(std::size_t mode) const {
    return columns[columns.size() - (mode + 1 == columns.size() ? 2 : 1)];
  }
  /// Of a row of the mode's Y, with that padding.
  std::uint64_t widthOfY(std::size_t mode) const;
};

/// Of a matrix that is `width` wide, for its product with a factor's columns.
inline std::uint64_t rowsInLaunch(const Device& device, std::uint64_t width, Columns columns,
                                  std::uint64_t valueBytes) {
  // Each tile of 64 columns reads the row again.
  const std::uint64_t reads = divideUp(columns.stride(), 64) + 1;
  return device.itemsInLaunch((reads * width + columns.stride()) * valueBytes,
                              2 * width * columns.stride(), valueBytes);
}

/// What a plan follows from, beside the method's setup.
struct PlanSizes {
  Shape shape;
  std::uint64_t entries;
  GpuOptions options;
  Device device;
  FreeMemory free;
};

/// Both throw `DoesNotFit`.
SortedPlan makeEntryPlan(const PlanSizes& sizes, EntryUse use, const CpSetup& setup);
SortedPlan makeTuckerPlan(const PlanSizes& sizes, const TuckerSetup& setup);

}  // namespace fibra::gpu
