#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fibra/cpu/cp/kernels.hpp"

namespace fibra::cpu {

/// Whole rows, or one row so heavy that it is summed in `pieces` parallel parts.
struct Task {
  std::size_t firstRow;
  std::size_t endRow;
  std::size_t pieces;
};

/// The longest table is cut into strips that stay in a cache while a band of output rows gathers
/// from them. The entries of one band and one strip are a tile.
struct Tiling {
  std::size_t table = 0;
  std::uint64_t tableRows = 0;
  std::uint64_t stripRows = 0;
  std::size_t bandRows = 0;
  /// A shorter run takes its next entries from beyond its strip.
  std::size_t leastRun = 1;
  /// The strips are read from the first cache, so that asking for their rows would only cost.
  bool needsNoPrefetch = false;

  /// None where the rows are too short, or the tables are in the cache as they are. `panelBytes`
  /// of each table's row are read in one pass.
  static std::optional<Tiling> of(std::uint64_t rows, std::uint64_t entries,
                                  std::span<const std::uint64_t> tableRows, std::size_t panelBytes);
};

/// Some rows, whose entries lie tile by tile. A heavy row has no runs, and keeps its order.
struct TiledBand {
  Task task;
  Buffer<Run> runs{};
};

/// Reorders entries that are grouped by row. The order within a row, and so its sum, does not
/// depend on the bands, whose size follows the threads.
template <class Value>
std::vector<TiledBand> cutIntoTiles(const Tiling& tiling, std::span<const std::uint64_t> offsets,
                                    std::size_t width, Index* indices, Value* values);

}  // namespace fibra::cpu
