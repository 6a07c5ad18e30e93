#include "fibra/gpu_check/measure.hpp"

#include <algorithm>

#include "fibra/base/trace.hpp"
#include "fibra/decompose/cp_als.hpp"

namespace fibra::gpu {

double Samples::median() const {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

double Samples::spread() const {
  const auto [smallest, largest] = std::ranges::minmax(values);
  return (largest - smallest) / median();
}

void timeCpAls(const Backend& backend, const TensorPtr& tensor, const CpSetup& setup,
               std::size_t iterations, Timing& timing) {
  Trace trace;
  std::vector<double> ends;
  const CpOptions options{
      .rank = setup.rank,
      .maxIterations = iterations + 1,
      .tolerance = 0,
      .precision = setup.precision,
      .memoryLimit = setup.memoryLimit,
      .onIteration = [&](const LiveCurves& /*curves*/) { ends.push_back(trace.now()); }};
  const FitRun run = fitCp(backend, tensor, options, {.trace = &trace}).run;
  timing.prepareSeconds.values.push_back(run.prepareSeconds);

  const std::vector<TraceEvent> events = trace.events();
  for (std::size_t k = 1; k < ends.size(); ++k) {
    double mttkrp = 0;
    double streamed = 0;
    for (const TraceEvent& event : events) {
      if (event.start < ends[k - 1] || event.start >= ends[k]) continue;
      if (event.name.starts_with("MTTKRP")) mttkrp += event.seconds;
      if (event.name == "Stream piece") streamed += event.bytes;
    }
    timing.iterationSeconds.values.push_back(run.iterationSeconds[k]);
    timing.mttkrpSeconds.values.push_back(mttkrp);
    timing.streamedRate.values.push_back(streamed / run.iterationSeconds[k]);
  }
}

double leastSweepBytes(const SparseTensor& tensor, std::size_t rank, Precision precision) {
  const double valueBytes = precision == Precision::Float64 ? sizeof(double) : sizeof(float);
  const double order = tensor.order();
  double rows = 0;
  for (std::size_t mode = 0; mode < tensor.order(); ++mode) {
    std::vector<bool> used(tensor.length(mode));
    for (const Index index : tensor.indices(mode)) used[index] = true;
    rows += (order - 1) * std::ranges::count(used, true) + tensor.length(mode);
  }
  return order * (8 + valueBytes) * tensor.entryCount() + rows * rank * valueBytes;
}

}  // namespace fibra::gpu
