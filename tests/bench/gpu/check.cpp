#include "fibra/gpu_check/check.hpp"

#include <algorithm>
#include <set>

#include "fibra/base/format.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/conformance/suite.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/gpu/ceilings.hpp"
#include "fibra/gpu/kernels/arguments.hpp"
#include "fibra/gpu/variants.hpp"
#include "fibra/gpu_check/baselines.hpp"
#include "fibra/gpu_check/inputs.hpp"
#include "fibra/gpu_check/measure.hpp"
#include "fibra/gpu_check/method_bench.hpp"
#include "fibra/gpu_check/product_bench.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra::gpu {
namespace {

constexpr const char* kUsage = R"(Usage: fibra-gpu-check [OPTION...] [FILE...]

Tests the CUDA back end on this machine's first GPU, and times it on generated inputs and FILEs.

  --quick           tiny inputs and few repeats, for a run under compute-sanitizer
  --no-conformance  only the benchmarks, each checked against the CPU before it is timed
  --no-products     leave out the multiplications
  --no-cp           leave out CP-ALS, and the other methods too
  --no-methods      leave out non-negative and Poisson CP, CP with unknown cells, and Tucker
  --libraries DIR   where cuSPARSE and cuBLAS are, if the loader does not find them
)";

struct Options {
  bool quick = false;
  bool conformance = true;
  bool products = true;
  bool cp = true;
  bool methods = true;
  std::optional<std::filesystem::path> libraries;
  std::vector<Input> files;
};

constexpr std::size_t kRank = 32;
/// No input is started after this, which leaves the other methods some of the five minutes.
constexpr double kLatestStartSeconds = 220;

struct Contender {
  const char* name;
  BackendPtr backend;
  Timing timing{};
};

class Check : public Report {
 public:
  Check(Options options, Times times)
      : Report(options.quick, times), options_(std::move(options)), gpu_(openGpuBackend()) {
    print(gpu_->description());
  }

  void run() {
    if (options_.conformance && options_.cp) {
      runConformance("Conformance", conformance::suite(), kVariants);
    }
    if (options_.conformance && options_.methods) {
      runConformance("Conformance of other methods", conformance::methodSuite(), kMethodVariants);
    }
    if (options_.conformance && options_.products) {
      runConformance("Conformance of products", conformance::productSuite(), kProductVariants);
    }
    attempt("ceilings", [&] { ceilings_ = measureCeilings(openDevice()); });
    if (failures() > 0) return print("Nothing is timed after a failure.");
    print(formatted("\nMeasured bandwidth: {} GB/s on the device, {} GB/s from the host",
                    figure(ceilings_.bytesPerSecond / 1e9, 0),
                    figure(ceilings_.linkBytesPerSecond / 1e9, 1)));
    print(formatted("Measured arithmetic: {} GFLOP/s in FP64, {} in FP32",
                    figure(ceilings_.doubleFlops / 1e9, 0),
                    figure(ceilings_.singleFlops / 1e9, 0)));
    if (options_.products) {
      attempt("products", [&] {
        benchmarkProducts(*this, options_.files, ceilings_.bytesPerSecond, options_.libraries);
      });
    }
    if (options_.cp) benchmarkCp();
    if (options_.methods) benchmarkMethods(*this, options_.files, ceilings_.bytesPerSecond);
  }

 private:
  void runConformance(const char* title, const std::vector<conformance::Case>& cases,
                      std::span<const Variant> variants) {
    for (const Variant& variant : variants.first(quick() ? 2 : variants.size())) {
      const BackendPtr backend = openGpuBackend(variant.options);
      const std::size_t before = failures();
      for (const auto& each : cases) attempt(each.name, [&] { each.check(*backend); });
      print(formatted("{}, {}: {} of {} passed", title, variant.name,
                      cases.size() - (failures() - before), cases.size()));
    }
  }

  void benchmarkCp() {
    print("");
    runOn(streamingInput(quick()), &Check::timeStreaming);
    print(formatted("\nCP-ALS at rank {} in FP64: medians, in ms, for all modes", kRank));
    printRow({"input", "entries", "kernel", "prepare", "iteration", "MTTKRP", "spread %", "/ Fibra",
              "bandwidth %"});
    for (const Input& input : options_.files) runOn(input, &Check::timeKernels);
    for (const Input& input : generatedInputs(quick())) runOn(input, &Check::timeKernels);
  }

  void runOn(const Input& input, void (Check::*benchmark)(const std::string&, const TensorPtr&)) {
    attemptInTime(input.name, kLatestStartSeconds,
                  [&] { (this->*benchmark)(input.name, input.make()); });
  }

  static void printRow(const std::array<std::string, 9>& cells) {
    print(formatted("{:<20.20} {:>11}  {:<14} {:>8} {:>9} {:>8} {:>8} {:>7} {:>11}", cells[0],
                    cells[1], cells[2], cells[3], cells[4], cells[5], cells[6], cells[7],
                    cells[8]));
  }

  /// Checks each against the CPU, then times them in turns.
  void race(std::span<Contender> contenders, const TensorPtr& tensor, CpSetup setup) const {
    setup.valueScale = unitScale(statisticsOf(tensor->values()).largestMagnitude());
    for (const Contender& contender : contenders) {
      try {
        compareBackends(*contender.backend, *makeCpuBackend(), tensor, setup);
      } catch (const Error& error) {
        throw Error(formatted("{}: {}", contender.name, error.what()));
      }
    }
    for (int round = 0; round < (quick() ? 1 : 2); ++round) {
      for (Contender& contender : contenders) {
        timeCpAls(*contender.backend, tensor, setup, quick() ? 1 : 5, contender.timing);
      }
    }
  }

  void timeKernels(const std::string& name, const TensorPtr& tensor) {
    std::vector<Contender> contenders{{"Fibra", gpu_}};
    // These rows show whether the cost model chose well.
    const auto planOf = [&](const Backend& backend) {
      return backend.planCp(tensor->shape(), tensor->entryCount(), {.rank = kRank});
    };
    std::set layouts{planOf(*gpu_).layout};
    for (const auto& [kernel, layout] : {std::pair{"one copy", GpuLayout::Blco},
                                         {"sorted copies", GpuLayout::Sorted},
                                         {"split", GpuLayout::Split}}) {
      const BackendPtr backend = openGpuBackend({.layout = layout});
      if (layouts.insert(planOf(*backend).layout).second) contenders.push_back({kernel, backend});
    }
    // With a short mode, this row shows whether the hierarchical path was the right choice.
    if (std::ranges::min(tensor->shape()) <= kRowCacheBytes / (kRank * sizeof(double))) {
      contenders.push_back(
          {"register only", openGpuBackend({.resolution = ConflictResolution::Register})});
    }
    if (!planOf(*gpu_).streamed) {
      contenders.push_back({"published BLCO", openBaseline(Baseline::PublishedBlco)});
      contenders.push_back({"plain atomic", openBaseline(Baseline::PlainAtomic)});
    }
    race(contenders, tensor, {.rank = kRank});

    const double floor = leastSweepBytes(*tensor, kRank) / ceilings_.bytesPerSecond;
    const double ours = contenders[0].timing.mttkrpSeconds.median();
    for (const auto& [kernel, backend, timing] : contenders) {
      const bool first = backend == gpu_;
      const double mttkrp = timing.mttkrpSeconds.median();
      printRow({first ? name : "", first ? formatCount(tensor->entryCount()) : "", kernel,
                figure(1e3 * timing.prepareSeconds.median(), 0),
                figure(1e3 * timing.iterationSeconds.median(), 2), figure(1e3 * mttkrp, 2),
                figure(100 * timing.mttkrpSeconds.spread(), 0), figure(mttkrp / ours, 2),
                figure(100 * floor / mttkrp, 1)});
    }
  }

  /// With room for about a third of the tensor.
  void timeStreaming(const std::string& name, const TensorPtr& tensor) {
    CpSetup setup{.rank = kRank};
    const BackendPtr withoutCopies = openGpuBackend({.resolution = ConflictResolution::Register});
    const std::uint64_t factorBytes = withoutCopies->planCp(tensor->shape(), 0, setup).bytes;
    setup.memoryLimit = factorBytes + tensor->entryCount() * 5;
    const MemoryPlan plan = gpu_->planCp(tensor->shape(), tensor->entryCount(), setup);
    Contender streamed{"Fibra", gpu_};
    race({&streamed, 1}, tensor, setup);
    const double rate = streamed.timing.streamedRate.median();
    if (rate == 0) throw Error("nothing was streamed");
    print(formatted("Streamed {} ({} entries; {}): {} ms an iteration, {} GB/s, {}% of the link",
                    name, formatCount(tensor->entryCount()), plan.layout,
                    figure(1e3 * streamed.timing.iterationSeconds.median(), 1),
                    figure(rate / 1e9, 1), figure(100 * rate / ceilings_.linkBytesPerSecond, 0)));
  }

  Options options_;
  BackendPtr gpu_;
  Ceilings ceilings_;
};

}  // namespace

int runCheck(int argc, char** argv, Times times) {
  Options options;
  // The real libraries would take the emulator's memory for a GPU's.
  if (times == Times::Shown) options.libraries.emplace();
  for (int k = 1; k < argc; ++k) {
    const std::string argument = argv[k];
    if (argument == "--help" || argument == "-h") {
      std::cout << kUsage;
      return 0;
    }
    if (argument == "--quick") {
      options.quick = true;
    } else if (argument == "--no-conformance") {
      options.conformance = false;
    } else if (argument == "--no-products") {
      options.products = false;
    } else if (argument == "--no-cp") {
      options.cp = options.methods = false;
    } else if (argument == "--no-methods") {
      options.methods = false;
    } else if (argument == "--libraries" && k + 1 < argc) {
      options.libraries = argv[++k];
    } else if (argument.starts_with('-')) {
      std::cerr << (argument == "--libraries" ? "--libraries needs a folder"
                                              : "There is no option " + argument)
                << ".\n\n"
                << kUsage;
      return 2;
    } else {
      options.files.push_back(fileInput(argument));
    }
  }

  try {
    Check check(std::move(options), times);
    check.run();
    print(check.failures() == 0 ? "\nAll checks passed." : "\nSome checks FAILED.");
    return check.failures() == 0 ? 0 : 1;
  } catch (const Error& error) {
    std::cerr << "fibra-gpu-check needs an NVIDIA GPU: " << error.what() << ".\n";
    return 2;
  }
}

}  // namespace fibra::gpu
