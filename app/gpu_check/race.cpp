#include "fibra/gpu_check/race.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/compute/compare_products.hpp"

namespace fibra::gpu {
namespace {

constexpr double kSpeedUpAim = 1.2;
constexpr double kBandwidthAim = 0.8;
constexpr double kSampleSeconds = 5e-3;

template <class Peer>
void load(std::optional<Peer>& peer, const char* name,
          const std::optional<std::filesystem::path>& folder, Stream& stream) {
  try {
    if (!folder) throw Error("--libraries names no folder");
    peer.emplace(*folder, stream);
  } catch (const Error& error) {
    print(formatted("{} was not loaded ({}). Fibra is timed alone.", name, error.what()));
  }
}

void expectSmall(double error, bool single) {
  if (error <= productTolerance(single ? Precision::Float32 : Precision::Float64)) return;
  throw Error(formatted("the result is off by {:.2g}, relative to its largest value", error));
}

}  // namespace

Race::Race(Report& report, double bandwidth)
    : report_(report),
      table_(report, "products",
             {{"input", "input", -16},
              {"product", "product", -17},
              {"width", "width", 5},
              {"type", "precision", -4},
              {"Fibra", "gpu_ms", 8},
              {"spread %", "spread_percent", 8},
              {"bandwidth %", "bandwidth_percent", 11},
              {"CPU", "cpu_ms", 8},
              {"peer's best", "peer", -11},
              {"peer", "peer_ms", 8},
              {"spread %", "peer_spread_percent", 8},
              {"/ Fibra", "peer_over_gpu", 8}}),
      bandwidth_(bandwidth),
      conveyor_(openDevice(), nullptr) {
  print("With the operands on the device: medians, in ms");
  load(cusparse_, "cuSPARSE", report.options().libraries, stream());
  load(cublas_, "cuBLAS", report.options().libraries, stream());
}

std::function<double()> Race::timerOf(Algorithm::Enqueue enqueue) {
  return [this, enqueue = std::move(enqueue), runs = 1]() mutable {
    const Event start(true);
    const Event end(true);
    stream().record(start);
    for (int k = 0; k < runs; ++k) enqueue();
    stream().record(end);
    stream().synchronize();
    const double seconds = end.secondsSince(start) / runs;
    if (!report_.quick()) runs = static_cast<int>(std::clamp(kSampleSeconds / seconds, 1.0, 100.0));
    return seconds;
  };
}

std::vector<Race::Runner> Race::checkedRunners(const Heat& heat) {
  std::vector<Runner> runners{{"Fibra", heat.fibra}};
  try {
    runners[0].seconds();
    expectSmall(heat.fibraError(), heat.single);
  } catch (const Error& error) {
    throw Error(
        formatted("{} in {}: {}", heat.product, heat.single ? "FP32" : "FP64", error.what()));
  }
  for (const Algorithm& algorithm : heat.peers) {
    try {
      Runner runner{algorithm.name, timerOf(algorithm.prepare())};
      runner.seconds();
      expectSmall(heat.peerError(), heat.single);
      runners.push_back(std::move(runner));
    } catch (const Error& error) {
      print(formatted("  (The peer's {} is left out below: {})", algorithm.name, error.what()));
    }
  }
  return runners;
}

void Race::run(const Heat& heat) {
  std::vector<Runner> runners = checkedRunners(heat);
  for (Runner& runner : runners) {
    if (!report_.quick()) runner.seconds();  // Warms up, and settles the runs in a sample.
  }
  for (int round = 0; round < (report_.quick() ? 1 : 7); ++round) {
    for (Runner& runner : runners) runner.samples.values.push_back(runner.seconds());
  }

  const Samples& ours = runners[0].samples;
  const double share = heat.leastBytes / ours.median() / bandwidth_;
  bandwidthShares_[heat.kernel].push_back(share);
  const Stopwatch onCpu;
  heat.cpu();
  const double cpuSeconds = onCpu.seconds();
  std::vector<Cell> cells{heat.input,
                          heat.product,
                          heat.width == 0 ? Cell() : Cell::count(heat.width),
                          heat.single ? "FP32" : "FP64",
                          report_.figure(1e3 * ours.median(), 3),
                          report_.figure(100 * ours.spread(), 0),
                          report_.figure(100 * share, 1),
                          report_.figure(1e3 * cpuSeconds, 2)};
  if (runners.size() > 1) {
    const Runner& best = *std::ranges::min_element(
        runners.begin() + 1, runners.end(), {}, [](const Runner& r) { return r.samples.median(); });
    const double speedUp = best.samples.median() / ours.median();
    speedUps_[heat.kernel].push_back(speedUp);
    cells.insert(cells.end(),
                 {report_.measured(best.name), report_.figure(1e3 * best.samples.median(), 3),
                  report_.figure(100 * best.samples.spread(), 0), report_.figure(speedUp, 2)});
  }
  table_.add(cells);
}

void Race::printAims() {
  print("");
  Table aims(report_, "aims",
             {{"kernel", "kernel", -6},
              {"aim", "aim", -42},
              {"target", "target", 6},
              {"reached", "reached", 7},
              {"state", "state", -6}});
  const auto add = [&](Kernel kernel, const char* aim, double target, std::optional<double> value) {
    Cell goal(formatted("{}", target));
    goal.value = target;
    aims.add({std::string(nameOf(kernel)), aim, goal, value ? report_.figure(*value, 2) : Cell(),
              value ? report_.measured(*value >= target ? "met" : "missed") : Cell("open")});
  };
  for (const Kernel kernel : {Kernel::Spmm, Kernel::Sddmm}) {
    std::optional<double> mean;
    const std::vector<double>& all = speedUps_[kernel];
    for (const double each : all) mean = mean.value_or(1) * std::pow(each, 1.0 / all.size());
    add(kernel, "geometric mean of speed-ups over cuSPARSE", kSpeedUpAim, mean);
  }
  for (const Kernel kernel : {Kernel::Tsm2, Kernel::Tsm2L, Kernel::Gram}) {
    const std::vector<double>& all = bandwidthShares_[kernel];
    add(kernel, "least share of copy bandwidth", kBandwidthAim,
        all.empty() ? std::nullopt : std::optional(std::ranges::min(all)));
  }
}

}  // namespace fibra::gpu
