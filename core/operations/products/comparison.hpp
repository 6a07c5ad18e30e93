#pragma once

#include "fibra/operations/operation.hpp"
#include "fibra/records/bench_run.hpp"

namespace fibra {

/// A decomposition is compared over this many iterations, from one start.
inline constexpr std::int64_t kComparedIterations = 5;

/// The ways in which a call is run. Without a device or a precision, it is each of them.
struct Ways {
  std::optional<DeviceKind> device{};
  std::optional<Precision> precision{};
  bool variants = true;         ///< Otherwise only each device's own choice.
  std::vector<int> threads{0};  ///< 0 is as many as the call may use.
  std::size_t repeats = 9;
};

/// Runs a call of a `comparable` operation in each way, and compares each result with the first.
/// What keeps the first from running is thrown.
std::vector<BenchedRun> compareRuns(const Call& call, const Devices& devices, const Ways& ways = {},
                                    const Job& job = {});

}  // namespace fibra
