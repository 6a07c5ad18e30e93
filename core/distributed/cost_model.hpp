#pragma once

#include <string>

#include "fibra/distributed/inner_panel.hpp"

/// A roofline for each product of two tiles, whose bandwidth is the network's and whose ceiling is
/// the local kernel.
namespace fibra::distributed {

/// What one process is assumed to do in a second.
struct Rates {
  double flops = 0;
  double memoryBytes = 0;  ///< To and from the kernel. For a GPU, over its link to the host.
  double networkBytes = 0;
  double messages = 0;
  bool overlaps = false;  ///< A get goes on while the process computes.
};

Rates assumedRates(bool onGpu, int threads, bool sharedMemory);

struct Method {
  std::size_t gridRows = 1;
  Schedule schedule = Schedule::StationaryC;
  bool wholeTiles = false;
};

/// Every grid that `gridRows` allows, with `schedule` or else each one-sided one.
std::vector<Method> candidates(std::size_t processes, std::optional<std::size_t> gridRows,
                               std::optional<Schedule> schedule, bool wholeTiles);

struct Traffic {
  double bytes = 0;
  double messages = 0;
};

/// What crosses the network if `process` computes the product.
Traffic trafficOf(const Tiling& tiling, const Census& census, const Task& task, int process,
                  const Method& method);

/// The cost of a method. It is a sum over the inner panels, so each process can add its own.
class Forecast {
 public:
  Forecast(std::size_t processes, const Method& method, const Rates& rates);

  void add(const Tiling& tiling, const Census& census);
  /// To be added up over those who have added inner panels.
  std::span<double> sums() { return sums_; }

  /// If nothing is stolen.
  double bytes() const { return sums_[kBytes]; }
  double seconds() const;

 private:
  /// Then come the seconds of computing and of transfers for each process.
  enum Sum : std::size_t { kBytes, kSlowestOfStages, kIfAllStolen, kProcesses };

  double together(double computing, double transfers) const;

  Method method_;
  Rates rates_;
  std::vector<double> sums_;
};

}  // namespace fibra::distributed
