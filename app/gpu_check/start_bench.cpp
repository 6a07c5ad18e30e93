#include "fibra/gpu_check/start_bench.hpp"

#include "fibra/compute/self_test.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/gpu/ceilings.hpp"
#include "fibra/gpu_check/cli.hpp"
#include "fibra/gpu_check/device_checks.hpp"
#include "fibra/gpu_check/measure.hpp"
#include "fibra/gpu_check/run_inputs.hpp"

namespace fibra::gpu {
namespace {

/// Long enough for a driver to compile the kernels.
constexpr double kHungAfter = 120;

double secondsOf(const std::function<void()>& action) {
  const Stopwatch watch;
  action();
  return watch.seconds();
}

}  // namespace

void timeCard(Report& report) {
  BackendPtr gpu;
  const double opening = secondsOf([&] { gpu = openCard(report); });
  const BackendPtr cpu = makeCpuBackend();
  print(gpu->description());

  Table stages(report, "stages", {{"stage", "stage", -16}, {"ms", "ms", 9}});
  stages.add({"opening", report.figure(1e3 * opening, 1)});
  const auto stage = [&](const char* name, const std::function<void()>& action) {
    report.attempt(name, [&] { stages.add({name, report.figure(1e3 * secondsOf(action), 1)}); });
  };
  stage("self-test", [&] { selfTest(*gpu, *cpu); });
  stage("self-test again", [&] { selfTest(*gpu, *cpu); });
  std::optional<Ceilings> ceilings;
  stage("ceilings", [&] { ceilings = measureCeilings(openDevice()); });
  if (!ceilings) return;

  print("");
  Table table(report, "ceilings",
              {{"device", "device", -6},
               {"memory GB/s", "gigabytes_per_second", 11},
               {"FP64 GFLOP/s", "fp64_gigaflops", 12},
               {"FP32 GFLOP/s", "fp32_gigaflops", 12},
               {"link GB/s", "link_gigabytes_per_second", 9}});
  const auto add = [&](const char* device, const Ceilings& of) {
    table.add({device, report.figure(of.bytesPerSecond / 1e9, 0),
               report.figure(of.doubleFlops / 1e9, 0), report.figure(of.singleFlops / 1e9, 0),
               of.linkBytesPerSecond > 0 ? report.figure(of.linkBytesPerSecond / 1e9, 1) : Cell()});
  };
  add("gpu", *ceilings);
  if (const std::optional<Ceilings> host = cpu->measureCeilings()) add("cpu", *host);
}

void timeProgramStart(Report& report) {
  Cli cli(report);
  const bool hasGpu = cli.findGpu();
  const std::string file = writeInput(Family::Mid3, 1000, cli.folder()).path.string();
  Table table(report, "starts",
              {{"--device", "device", -8},
               {"ran on", "ran_on", -6},
               {"first ms", "first_ms", 9},
               {"remembered ms", "remembered_ms", 13},
               {"spread %", "spread_percent", 8}});
  for (const std::string device : {"cpu", "gpu", "auto"}) {
    if (device == "gpu" && !hasGpu) continue;
    report.attempt("--device " + device, [&] {
      const Words command{"cp", file, "--rank", "2", "--iters", "1", "--device", device};
      cli.forget();
      const CliRun first = cli.run(command, kHungAfter);
      Samples later;
      for (int k = 0; k < (report.quick() ? 1 : 5); ++k)
        later.values.push_back(cli.run(command, kHungAfter).seconds);
      table.add({device, first.result.at("device").get<std::string>(),
                 report.figure(1e3 * first.seconds, 0), report.figure(1e3 * later.median(), 0),
                 report.figure(100 * later.spread(), 0)});
    });
  }
}

}  // namespace fibra::gpu
