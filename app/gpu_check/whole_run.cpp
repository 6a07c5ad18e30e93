#include "fibra/gpu_check/whole_run.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/gpu_check/measure.hpp"

namespace fibra::gpu {
namespace {

constexpr double kSlowestAuto = 1.2;

Json describe(const std::optional<CliRun>& run, const char* measure, Times times) {
  if (!run) return {};
  const Json& result = run->result;
  Json row{{"seconds", nullptr}, {"stages", nullptr}, {"iteration_seconds", nullptr}};
  if (times == Times::Shown) {
    row["seconds"] = run->seconds;
    row["stages"] = result.value("seconds", Json());
    const Samples iterations{result.value("iteration_seconds", std::vector<double>())};
    if (!iterations.values.empty()) row["iteration_seconds"] = iterations.median();
  }
  for (const char* key : {measure, "device", "device_reason", "device_estimate", "layout",
                          "streamed", "iterations"}) {
    row[key] = result.value(key, Json());
  }
  return row;
}

/// Relative to the larger. Infinite unless both are numbers.
double differenceOf(const Json& first, const Json& second) {
  if (!first.is_number() || !second.is_number()) return HUGE_VAL;
  const double a = first;
  const double b = second;
  return a == b ? 0 : std::abs(a - b) / std::max(std::abs(a), std::abs(b));
}

}  // namespace

Json judge(const WholeRun& run, Times times) {
  Json row{{"cpu", describe(run.cpu, run.measure, times)},
           {"gpu", describe(run.gpu, run.measure, times)},
           {"auto", describe(run.automatic, run.measure, times)},
           {"measure", run.measure},
           {"difference", nullptr},
           {"agrees", nullptr},
           {"auto_ratio", nullptr},
           {"auto_slow", nullptr}};
  if (run.cpu && run.gpu) {
    const Json expected = row["cpu"][run.measure];
    double difference = differenceOf(expected, row["gpu"][run.measure]);
    if (run.automatic)
      difference = std::max(difference, differenceOf(expected, row["auto"][run.measure]));
    row["difference"] = difference;
    // Iterations amplify rounding, so this is looser than the conformance suites.
    row["agrees"] = difference <= (run.precision == Precision::Float64 ? 1e-6 : 1e-3);
  }
  if (run.cpu && run.automatic && times == Times::Shown) {
    const double best = run.gpu ? std::min(run.cpu->seconds, run.gpu->seconds) : run.cpu->seconds;
    row["auto_ratio"] = run.automatic->seconds / best;
    row["auto_slow"] = run.automatic->seconds > kSlowestAuto * best;
  }
  return row;
}

}  // namespace fibra::gpu
