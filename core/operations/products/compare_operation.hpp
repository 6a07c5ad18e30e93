#pragma once

#include <string>
#include <vector>

#include "fibra/operations/operation.hpp"

namespace fibra {

/// A decomposition is compared over this many iterations, from one start.
inline constexpr std::int64_t kComparedIterations = 5;

struct ComparedRun {
  DeviceKind device = DeviceKind::Cpu;
  Precision precision = Precision::Float64;
  std::string variant;  ///< "automatic", or the kernel variant that was forced.
  std::string problem;  ///< Why it could not run. Then what follows is empty.

  double prepareSeconds = 0;  ///< Of the median run, if it was quick enough to repeat.
  double computeSeconds = 0;
  /// From the first run: of a product, relative to the largest of |A| · |B|; of a model, in its
  /// fits.
  double difference = 0;
  bool agrees = false;  ///< The difference is within the rounding of this precision.
  Profile profile;
  TimelinePtr timeline;

  /// "CPU, FP64, automatic"
  std::string title() const;
};

/// Runs a call of a `comparable` operation on each device, in each precision and with each
/// kernel variant. The first run is the CPU's in FP64; what keeps that from running is thrown.
std::vector<ComparedRun> compareRuns(const Call& call, const Devices& devices, const Job& job = {});

}  // namespace fibra
