#include "fibra/gpu_check/race.hpp"

#include <algorithm>

#include "fibra/compute/compare_products.hpp"

namespace fibra::gpu {
namespace {

constexpr double kSpeedUpAim = 1.2;
constexpr double kBandwidthAim = 0.8;
constexpr double kSampleSeconds = 5e-3;

void printRow(const std::array<std::string, 11>& cells) {
  print(formatted("{:<16.16} {:<17} {:>5} {:<4} {:>8} {:>8} {:>11}  {:<11} {:>8} {:>8} {:>8}",
                  cells[0], cells[1], cells[2], cells[3], cells[4], cells[5], cells[6], cells[7],
                  cells[8], cells[9], cells[10]));
}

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

Race::Race(const Report& report, double bandwidth,
           const std::optional<std::filesystem::path>& folder)
    : report_(report),
      bandwidth_(bandwidth),
      conveyor_(report.quick() ? 1 << 16 : UINT64_MAX, openDevice(), nullptr) {
  print("\nProducts, with their operands on the device: medians, in ms");
  load(cusparse_, "cuSPARSE", folder, stream());
  load(cublas_, "cuBLAS", folder, stream());
  printRow({"input", "product", "width", "type", "Fibra", "spread %", "bandwidth %", "peer's best",
            "peer", "spread %", "/ Fibra"});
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
  std::array<std::string, 11> cells{heat.input,
                                    heat.product,
                                    heat.width == 0 ? "" : std::to_string(heat.width),
                                    heat.single ? "FP32" : "FP64",
                                    report_.figure(1e3 * ours.median(), 3),
                                    report_.figure(100 * ours.spread(), 0),
                                    report_.figure(100 * share, 1)};
  if (runners.size() > 1) {
    const Runner& best = *std::ranges::min_element(
        runners.begin() + 1, runners.end(), {}, [](const Runner& r) { return r.samples.median(); });
    const double speedUp = best.samples.median() / ours.median();
    speedUps_[heat.kernel].push_back(speedUp);
    cells[7] = report_.measured(best.name);
    cells[8] = report_.figure(1e3 * best.samples.median(), 3);
    cells[9] = report_.figure(100 * best.samples.spread(), 0);
    cells[10] = report_.figure(speedUp, 2);
  }
  printRow(cells);
}

void Race::printAims() const {
  const auto verdict = [&](bool met) { return report_.measured(met ? "met" : "missed"); };
  print("");
  for (const Kernel kernel : {Kernel::Spmm, Kernel::Sddmm}) {
    const std::string aim =
        formatted("Aim for {}, {} times cuSPARSE: ", nameOf(kernel), kSpeedUpAim);
    if (!speedUps_.contains(kernel)) {
      print(aim + "open, for want of its times");
      continue;
    }
    const std::vector<double>& all = speedUps_.at(kernel);
    double mean = 1;
    for (const double each : all) mean *= std::pow(each, 1.0 / all.size());
    print(formatted("{}{} (geometric mean {} over {} rows)", aim, verdict(mean >= kSpeedUpAim),
                    report_.figure(mean, 2), all.size()));
  }
  for (const Kernel kernel : {Kernel::Tsm2, Kernel::Tsm2L, Kernel::Gram}) {
    if (!bandwidthShares_.contains(kernel)) continue;
    const double least = std::ranges::min(bandwidthShares_.at(kernel));
    print(formatted("Aim for {}, {:.0f}% of copy bandwidth: {} (at least {}%)", nameOf(kernel),
                    100 * kBandwidthAim, verdict(least >= kBandwidthAim),
                    report_.figure(100 * least, 0)));
  }
}

}  // namespace fibra::gpu
