#include "fibra/distributed/cost_model.hpp"

#include <algorithm>
#include <numeric>

namespace fibra::distributed {
namespace {

constexpr double kEntryBytes = sizeof(double) + sizeof(Index);
/// Stealing evens out the work only to within a product or so.
constexpr double kUnevenEnd = 1.1;

double real(std::uint64_t count) { return static_cast<double>(count); }

double computeSeconds(const Census& census, const Task& task, const Rates& rates) {
  const Census::Product& product = census.of(task);
  // A partial product is written, and then read and added. A sparse term is read in both passes.
  const double bytes =
      real(census.left[task.i].size.bytes()) +
      (census.dense ? sizeof(double) * (real(product.needed) + 3 * product.partial)
                    : kEntryBytes * (2 * real(product.terms) + 3 * product.partial));
  return std::max(2 * real(product.terms) / rates.flops, bytes / rates.memoryBytes);
}

}  // namespace

Rates assumedRates(bool onGpu, int threads, bool sharedMemory) {
  Rates rates = onGpu ? Rates{2e12, 50e9} : Rates{4e9 * threads, std::min(8e9 * threads, 100e9)};
  rates.networkBytes = sharedMemory ? 4e9 : 25e9;
  rates.messages = sharedMemory ? 1e7 : 5e6;
  rates.overlaps = !sharedMemory;
  return rates;
}

std::vector<Method> candidates(std::size_t processes, std::optional<std::size_t> gridRows,
                               std::optional<Schedule> schedule, bool wholeTiles) {
  using enum Schedule;
  const std::vector schedules =
      schedule ? std::vector{*schedule}
               : std::vector{StationaryC, StationaryA, StationaryB, StealLocal};
  std::vector<Method> methods;
  for (std::size_t rows = processes; rows > 0; --rows) {
    if (processes % rows != 0 || gridRows.value_or(rows) != rows) continue;
    for (const Schedule each : schedules) methods.push_back({rows, each, wholeTiles});
  }
  return methods;
}

Traffic trafficOf(const Tiling& tiling, const Census& census, const Task& task, int process,
                  const Method& method) {
  const auto& [left, runs] = census.left[task.i];
  const TileSize& right = census.right[task.j];
  const Census::Product& product = census.of(task);
  const bool broadcast = method.schedule == Schedule::Summa;
  if (!broadcast && (left.entries == 0 || right.entries == 0)) return {};

  Traffic traffic;
  const auto add = [&](int owner, double bytes, std::uint64_t messages) {
    if (owner != process) traffic = {traffic.bytes + bytes, traffic.messages + real(messages)};
  };
  add(tiling.ownerOfA(task), real(left.bytes()), 2);
  if (broadcast || method.wholeTiles) {
    add(tiling.ownerOfB(task), real(census.dense ? right.entries * sizeof(double) : right.bytes()),
        1);
  } else if (census.dense) {
    add(tiling.ownerOfB(task), real(product.needed * sizeof(double)), runs);
  } else {
    add(tiling.ownerOfB(task),
        real(product.needed) * kEntryBytes + real((left.columns + runs) * sizeof(std::uint64_t)),
        3 * runs);
  }
  if (census.dense) {
    add(tiling.ownerOfC(task), product.partial * sizeof(double), left.rows / 2 + 1);
  } else if (product.terms > 0) {
    add(tiling.ownerOfC(task),
        product.partial * kEntryBytes + real(TileSize{left.rows}.columnsAt()), 4);
  }
  return traffic;
}

Forecast::Forecast(std::size_t processes, const Method& method, const Rates& rates)
    : method_(method), rates_(rates), sums_(kProcesses + 2 * processes) {}

double Forecast::together(double computing, double transfers) const {
  return rates_.overlaps && method_.schedule != Schedule::Summa ? std::max(computing, transfers)
                                                                : computing + transfers;
}

void Forecast::add(const Tiling& tiling, const Census& census) {
  const auto secondsOf = [&](const Traffic& traffic) {
    return traffic.bytes / rates_.networkBytes + traffic.messages / rates_.messages;
  };
  double slowest = 0;
  for (Task task{.k = census.k}; task.i < tiling.rowTiles(); ++task.i) {
    for (task.j = 0; task.j < tiling.gridColumns; ++task.j) {
      const int home = tiling.homeOf(task, method_.schedule);
      const Traffic traffic = trafficOf(tiling, census, task, home, method_);
      const double computing = computeSeconds(census, task, rates_);
      sums_[kBytes] += traffic.bytes;
      sums_[kProcesses + 2 * home] += computing;
      sums_[kProcesses + 2 * home + 1] += secondsOf(traffic);
      slowest = std::max(slowest, together(computing, secondsOf(traffic)));
      if (!steals(method_.schedule)) continue;
      sums_[kIfAllStolen] +=
          together(computing, secondsOf(trafficOf(tiling, census, task, -1, method_)));
    }
  }
  sums_[kSlowestOfStages] += slowest;
}

double Forecast::seconds() const {
  // SUMMA pays for the worst product of every inner panel, and the others for the worst total.
  if (method_.schedule == Schedule::Summa) return sums_[kSlowestOfStages];
  std::vector<double> totals;
  for (std::size_t place = kProcesses; place < sums_.size(); place += 2)
    totals.push_back(together(sums_[place], sums_[place + 1]));
  const double all = std::accumulate(totals.begin(), totals.end(), 0.0);
  if (!steals(method_.schedule) || all == 0) return std::ranges::max(totals);

  // The work above the mean moves, and then all three of its tiles are remote.
  const double processes = real(totals.size());
  double stolen = 0;
  for (const double total : totals) stolen += std::max(total - all / processes, 0.0) / all;
  return kUnevenEnd * ((1 - stolen) * all + stolen * sums_[kIfAllStolen]) / processes;
}

}  // namespace fibra::distributed
