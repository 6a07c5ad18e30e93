#include "fibra/distributed/tiling.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace fibra::distributed {
namespace {

constexpr std::array<std::string_view, 6> kKeys{"stationary-c", "stationary-a", "stationary-b",
                                                "steal",        "steal-local",  "summa"};
constexpr Index kMostBuckets = 1 << 18;
constexpr std::size_t kTilesToSteal = 4;

}  // namespace

std::string_view keyOf(Schedule schedule) { return kKeys.at(static_cast<std::size_t>(schedule)); }

std::optional<Schedule> parseSchedule(std::string_view key) {
  const auto place = static_cast<std::size_t>(std::ranges::find(kKeys, key) - kKeys.begin());
  return place < kKeys.size() ? std::optional(static_cast<Schedule>(place)) : std::nullopt;
}

std::size_t partOf(const Cuts& cuts, Index index) {
  return std::ranges::upper_bound(cuts, index) - cuts.begin() - 1;
}

Histogram::Histogram(Index length) : length_(length) {
  while (length >> shift_ > kMostBuckets) ++shift_;
  counts_.resize((length >> shift_) + 1);
}

void Histogram::add(std::span<const Index> indices) {
  for (const Index index : indices) ++counts_[index >> shift_];
}

Cuts Histogram::cut(std::size_t parts, double indexWeight) const {
  const auto startOf = [&](std::size_t bucket) {
    return static_cast<Index>(std::min<std::uint64_t>(std::uint64_t{bucket} << shift_, length_));
  };
  const double total = std::accumulate(counts_.begin(), counts_.end(), indexWeight * length_);
  Cuts cuts{0};
  double before = 0;
  for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    const double weight = static_cast<double>(counts_[bucket]) +
                          indexWeight * (startOf(bucket + 1) - startOf(bucket));
    // A bucket goes to the part that its middle lies in.
    while (cuts.size() < parts && (before + weight / 2) * static_cast<double>(parts) >
                                      total * static_cast<double>(cuts.size())) {
      cuts.push_back(startOf(bucket));
    }
    before += weight;
  }
  cuts.resize(parts + 1, length_);
  return cuts;
}

int Tiling::homeOf(const Task& task, Schedule schedule) const {
  if (keepsC(schedule)) return ownerOfC(task);
  return schedule == Schedule::StationaryB ? ownerOfB(task) : ownerOfA(task);
}

std::vector<Task> Tiling::tasksOf(int process, Schedule schedule) const {
  const std::size_t row = process / gridColumns;
  const std::size_t column = process % gridColumns;
  std::vector<Task> tasks;
  if (schedule == Schedule::StationaryB) {
    for (std::size_t k = row * gridColumns; k < (row + 1) * gridColumns; ++k) {
      for (std::size_t step = 0; step < rowTiles(); ++step)
        tasks.push_back({(k + column + step) % rowTiles(), column, k});
    }
    return tasks;
  }
  for (std::size_t i = row * tilesInGridRow(); i < (row + 1) * tilesInGridRow(); ++i) {
    for (std::size_t step = 0; step < processes(); ++step) {
      if (keepsC(schedule)) {
        // The offset i + j, with i counted in inner tiles: each process starts at another.
        tasks.push_back({i, column, (process + step) % processes()});
      } else {
        const std::size_t k = (row + step / gridColumns) % gridRows * gridColumns + column;
        tasks.push_back({i, (i + k + step) % gridColumns, k});
      }
    }
  }
  return tasks;
}

Tiling Weights::tiling(std::size_t processes, std::size_t gridRows, bool stealing) const {
  return {gridRows, processes / gridRows,
          rows.cut(gridRows * (stealing ? kTilesToSteal : 1), kRowWeight), innerCuts(processes),
          columns.cut(processes / gridRows, 1)};
}

}  // namespace fibra::distributed
