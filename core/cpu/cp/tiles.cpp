#include "fibra/cpu/cp/tiles.hpp"

#include <algorithm>
#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/cpu/caches.hpp"

namespace fibra::cpu {
namespace {

/// Each run loads and stores its row, and ends in a mispredicted branch.
constexpr std::uint64_t kLeastMeanRun = 8;
constexpr std::uint64_t kLeastMeanRow = 32;
constexpr std::uint64_t kLeastStrips = 4;
/// Prefetching hides the wait for smaller tables as well as sparse tiles do.
constexpr std::uint64_t kLeastTableBytes = 5 << 20;
/// A band has this many entries to spread the loading of the strips over, if the threads allow.
constexpr std::uint64_t kBandEntries = 1 << 19;
constexpr std::uint64_t kLeastBandEntries = 1 << 13;
/// A row with more than one in so many entries is summed in pieces.
constexpr std::uint64_t kHeavyShare = 64;

std::vector<TiledBand> bandsOf(const Tiling& tiling, std::span<const std::uint64_t> offsets) {
  const std::size_t rows = offsets.size() - 1;
  const std::uint64_t heavy =
      std::clamp(offsets.back() / kHeavyShare, kLeastBandEntries, kBandEntries);
  const std::uint64_t target = std::clamp<std::uint64_t>(
      offsets.back() / (8 * static_cast<std::uint64_t>(availableThreads())), kLeastBandEntries,
      kBandEntries);
  const auto piecesOf = [&](std::size_t row) {
    return static_cast<std::size_t>((offsets[row + 1] - offsets[row]) / heavy + 1);
  };
  std::vector<TiledBand> bands;
  for (std::size_t first = 0, end = 0; first < rows; first = end) {
    end = first + 1;
    while (end < std::min(rows, first + tiling.bandRows) && piecesOf(first) == 1 &&
           piecesOf(end) == 1 && offsets[end + 1] - offsets[first] <= target)
      ++end;
    bands.push_back({{first, end, piecesOf(first)}});
  }
  return bands;
}

/// Calls `use(entry, row, strip)` for a band's entries, in their order.
template <class Use>
void forEachEntry(const Tiling& tiling, const Task& task, std::span<const std::uint64_t> offsets,
                  std::size_t width, const Index* indices, Use use) {
  const float perRow = 1 / static_cast<float>(tiling.stripRows);  // Quicker than dividing.
  const std::uint64_t first = offsets[task.firstRow];
  for (std::size_t row = task.firstRow; row < task.endRow; ++row) {
    std::size_t strip = 0;
    std::size_t run = tiling.leastRun;
    for (std::uint64_t e = offsets[row] - first; e < offsets[row + 1] - first; ++e, ++run) {
      const auto own =
          static_cast<Index>(static_cast<float>(indices[e * width + tiling.table]) * perRow);
      const bool starts = run >= tiling.leastRun && own != strip;
      strip = starts ? own : strip;
      run = starts ? 0 : run;
      use(e, static_cast<Index>(row), strip);
    }
  }
}

/// A stable counting sort by strip. Then a tile's runs are sorted by length, so that the ends of
/// their loops can be predicted.
template <class Value>
Buffer<Run> tileBand(const Tiling& tiling, const Task& task, std::span<const std::uint64_t> offsets,
                     std::size_t width, Index* indices, Value* values) {
  std::vector<std::uint32_t> next(tiling.tableRows / tiling.stripRows + 3);
  forEachEntry(tiling, task, offsets, width, indices,
               [&](std::uint64_t, Index, std::size_t strip) { ++next[strip + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());

  struct Placed {
    Index row;
    std::uint32_t entry;
  };
  Buffer<Placed> byStrip(next.back());
  forEachEntry(tiling, task, offsets, width, indices,
               [&](std::uint64_t e, Index row, std::size_t strip) {
                 byStrip[next[strip]++] = {row, static_cast<std::uint32_t>(e)};
               });

  const std::vector oldIndices(indices, indices + byStrip.size() * width);
  const std::vector oldValues(values, values + byStrip.size());
  Buffer<Run> runs;
  std::vector<std::uint64_t> tile;  // Each run's length, and below that its start.
  std::uint64_t begin = 0;
  for (const std::uint32_t tileEnd : std::span(next).first(next.size() - 1)) {
    tile.clear();
    for (std::uint64_t end = begin; begin < tileEnd; begin = end) {
      while (end < tileEnd && byStrip[end].row == byStrip[begin].row) ++end;
      tile.push_back((end - begin) << 32 | begin);
    }
    std::ranges::sort(tile);
    for (const std::uint64_t run : tile) {
      const std::span entries(&byStrip[static_cast<std::uint32_t>(run)], run >> 32);
      runs.push_back({entries[0].row, static_cast<std::uint32_t>(entries.size())});
      for (const Placed placed : entries) {
        for (std::size_t k = 0; k < width; ++k) *indices++ = oldIndices[placed.entry * width + k];
        *values++ = oldValues[placed.entry];
      }
    }
  }
  runs.shrink_to_fit();
  return runs;
}

}  // namespace

std::optional<Tiling> Tiling::of(std::uint64_t rows, std::uint64_t entries,
                                 std::span<const std::uint64_t> tableRows, std::size_t panelBytes) {
  const std::uint64_t meanRow = entries / std::max<std::uint64_t>(rows, 1);
  if (meanRow < kLeastMeanRow) return std::nullopt;
  const auto longest = std::ranges::max_element(tableRows);
  Tiling tiling{.table = static_cast<std::size_t>(longest - tableRows.begin()),
                .tableRows = *longest,
                .bandRows = std::max<std::size_t>(caches().second / 2 / panelBytes, 1)};
  if (tableRows.size() == 1) {
    tiling.stripRows = caches().first * 3 / 4 / panelBytes;
    tiling.leastRun = kLeastMeanRun;
    tiling.needsNoPrefetch = meanRow * tiling.stripRows >= kLeastMeanRun * tiling.tableRows;
  } else {
    tiling.stripRows = caches().second / 2 / panelBytes;
    if (meanRow * tiling.stripRows < kLeastMeanRun * tiling.tableRows) return std::nullopt;
  }
  const std::uint64_t bytes = std::reduce(tableRows.begin(), tableRows.end()) * panelBytes;
  if (!tiling.needsNoPrefetch && bytes < std::max(2 * caches().second, kLeastTableBytes))
    return std::nullopt;
  return kLeastStrips * tiling.stripRows <= tiling.tableRows ? std::optional(tiling) : std::nullopt;
}

template <class Value>
std::vector<TiledBand> cutIntoTiles(const Tiling& tiling, std::span<const std::uint64_t> offsets,
                                    std::size_t width, Index* indices, Value* values) {
  std::vector<TiledBand> bands = bandsOf(tiling, offsets);
  parallelFor(bands.size(), [&](std::size_t index) {
    TiledBand& band = bands[index];
    const std::uint64_t first = offsets[band.task.firstRow];
    if (band.task.pieces == 1)
      band.runs =
          tileBand(tiling, band.task, offsets, width, indices + first * width, values + first);
  });
  return bands;
}

template std::vector<TiledBand> cutIntoTiles(const Tiling&, std::span<const std::uint64_t>,
                                             std::size_t, Index*, float*);
template std::vector<TiledBand> cutIntoTiles(const Tiling&, std::span<const std::uint64_t>,
                                             std::size_t, Index*, double*);

}  // namespace fibra::cpu
