#include "fibra/gpu_check/cp_bench.hpp"

#include <algorithm>
#include <set>

#include "fibra/compute/self_test.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/gpu/ceilings.hpp"
#include "fibra/gpu/kernels/arguments.hpp"
#include "fibra/gpu_check/baselines.hpp"
#include "fibra/gpu_check/device_checks.hpp"
#include "fibra/gpu_check/inputs.hpp"
#include "fibra/gpu_check/measure.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra::gpu {
namespace {

struct Contender {
  const char* name;
  BackendPtr backend;
  Timing timing{};
};

/// Checks each against the CPU, then times them in turns.
void race(std::span<Contender> contenders, const TensorPtr& tensor, CpSetup setup, bool quick) {
  setup.valueScale = unitScale(statisticsOf(tensor->values()).largestMagnitude());
  for (const Contender& contender : contenders) {
    try {
      compareBackends(*contender.backend, *makeCpuBackend(), tensor, setup);
    } catch (const Error& error) {
      throw Error(formatted("{}: {}", contender.name, error.what()));
    }
  }
  for (int round = 0; round < (quick ? 1 : 2); ++round) {
    for (Contender& contender : contenders)
      timeCpAls(*contender.backend, tensor, setup, quick ? 1 : 5, contender.timing);
  }
}

/// The ways that the back end did not choose, which show whether it chose well, and the baselines.
void addRivals(std::vector<Contender>& contenders, const SparseTensor& tensor,
               const CpSetup& setup) {
  const auto planOf = [&](const Backend& backend) {
    return backend.planCp(tensor.shape(), tensor.entryCount(), setup);
  };
  const MemoryPlan chosen = planOf(*contenders[0].backend);
  std::set layouts{chosen.layout};
  for (const auto& [kernel, layout] : {std::pair{"one copy", GpuLayout::Blco},
                                       {"sorted copies", GpuLayout::Sorted},
                                       {"split", GpuLayout::Split},
                                       {"array", GpuLayout::Dense}}) {
    const BackendPtr backend = openGpuBackend({.layout = layout});
    if (layouts.insert(planOf(*backend).layout).second) contenders.push_back({kernel, backend});
  }
  if (std::ranges::min(tensor.shape()) <= kRowCacheBytes / (setup.rank * sizeof(double))) {
    contenders.push_back(
        {"register only", openGpuBackend({.resolution = ConflictResolution::Register})});
  }
  if (!chosen.streamed && setup.precision == Precision::Float64) {
    contenders.push_back({"published BLCO", openBaseline(Baseline::PublishedBlco)});
    contenders.push_back({"plain atomic", openBaseline(Baseline::PlainAtomic)});
  }
}

class CpBench {
 public:
  explicit CpBench(Report& report)
      : report_(report),
        gpu_(openCard(report)),
        bandwidth_(measureCeilings(openDevice()).bytesPerSecond),
        table_(report, "cp",
               {{"input", "input", -20},
                {"entries", "entries", 11},
                {"rank", "rank", 4},
                {"type", "precision", -4},
                {"kernel", "kernel", -14},
                {"prepare", "prepare_ms", 8},
                {"iteration", "iteration_ms", 9},
                {"CPU", "cpu_iteration_ms", 8},
                {"MTTKRP", "mttkrp_ms", 8},
                {"spread %", "spread_percent", 8},
                {"/ Fibra", "over_fibra", 7},
                {"bandwidth %", "bandwidth_percent", 11}}) {}

  /// Rivals take most of the time, so only the first rank and precision have them.
  void run() {
    print("CP-ALS: medians, in ms, for all modes");
    std::vector<Input> inputs = fileInputs(report_.options().files);
    for (Input& input : generatedInputs(report_.quick())) inputs.push_back(std::move(input));
    bool rivals = true;
    for (const std::size_t rank : report_.options().ranksOr({32, 10, 5})) {
      for (const Precision precision : report_.options().precisions) {
        for (const Input& input : inputs) {
          report_.attemptInTime(formatted("{} rank {} {}", input.name, rank, typeName(precision)),
                                [&] { time(input, {rank, precision}, rivals); });
        }
        rivals = false;
      }
    }
  }

 private:
  void time(const Input& input, const CpSetup& setup, bool rivals) {
    const TensorPtr tensor = input.make();
    std::vector<Contender> contenders{{"Fibra", gpu_}};
    if (rivals) addRivals(contenders, *tensor, setup);
    race(contenders, tensor, setup, report_.quick());
    Timing cpu;
    timeCpAls(*makeCpuBackend(), tensor, setup, report_.quick() ? 1 : 3, cpu);

    const double floor = leastSweepBytes(*tensor, setup.rank, setup.precision) / bandwidth_;
    const double ours = contenders[0].timing.mttkrpSeconds.median();
    for (const auto& [kernel, backend, timing] : contenders) {
      const double mttkrp = timing.mttkrpSeconds.median();
      table_.add({input.name, Cell::count(tensor->entryCount()), Cell::count(setup.rank),
                  typeName(setup.precision), kernel,
                  report_.figure(1e3 * timing.prepareSeconds.median(), 0),
                  report_.figure(1e3 * timing.iterationSeconds.median(), 2),
                  report_.figure(1e3 * cpu.iterationSeconds.median(), 1),
                  report_.figure(1e3 * mttkrp, 2),
                  report_.figure(100 * timing.mttkrpSeconds.spread(), 0),
                  report_.figure(mttkrp / ours, 2), report_.figure(100 * floor / mttkrp, 1)});
    }
  }

  Report& report_;
  BackendPtr gpu_;
  double bandwidth_;
  Table table_;
};

}  // namespace

void benchmarkCp(Report& report) { CpBench(report).run(); }

void benchmarkStreaming(Report& report) {
  const BackendPtr gpu = openCard(report);
  const double link = measureCeilings(openDevice()).linkBytesPerSecond;
  Table table(report, "streaming",
              {{"input", "input", -9},
               {"entries", "entries", 11},
               {"rank", "rank", 4},
               {"type", "precision", -4},
               {"iteration ms", "iteration_ms", 12},
               {"CPU ms", "cpu_iteration_ms", 8},
               {"GB/s", "gigabytes_per_second", 6},
               {"link %", "link_percent", 6},
               {"layout", "layout", -6}});
  const Input input = streamingInput(report.quick());
  TensorPtr tensor;
  const auto time = [&](CpSetup setup) {
    if (!tensor) tensor = input.make();
    Timing cpu;
    timeCpAls(*makeCpuBackend(), tensor, setup, 1, cpu);
    const BackendPtr withoutCopies = openGpuBackend({.resolution = ConflictResolution::Register});
    const std::uint64_t factorBytes = withoutCopies->planCp(tensor->shape(), 0, setup).bytes;
    setup.memoryLimit = factorBytes + tensor->entryCount() * 5;
    const MemoryPlan plan = gpu->planCp(tensor->shape(), tensor->entryCount(), setup);
    Contender streamed{"Fibra", gpu};
    race({&streamed, 1}, tensor, setup, report.quick());
    const double rate = streamed.timing.streamedRate.median();
    if (rate == 0) throw Error("nothing was streamed");
    table.add({input.name, Cell::count(tensor->entryCount()), Cell::count(setup.rank),
               typeName(setup.precision),
               report.figure(1e3 * streamed.timing.iterationSeconds.median(), 1),
               report.figure(1e3 * cpu.iterationSeconds.median(), 1), report.figure(rate / 1e9, 1),
               report.figure(100 * rate / link, 0), plan.layout});
  };
  for (const std::size_t rank : report.options().ranksOr({32, 5})) {
    for (const Precision precision : report.options().precisions) {
      report.attemptInTime(formatted("{} rank {} {}", input.name, rank, typeName(precision)),
                           [&] { time({rank, precision}); });
    }
  }
}

}  // namespace fibra::gpu
