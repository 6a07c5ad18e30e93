#include "fibra/gpu_check/check.hpp"

#include <algorithm>
#include <iostream>

#include "fibra/conformance/suite.hpp"
#include "fibra/gpu_check/cp_bench.hpp"
#include "fibra/gpu_check/device_checks.hpp"
#include "fibra/gpu_check/method_bench.hpp"
#include "fibra/gpu_check/product_bench.hpp"
#include "fibra/gpu_check/run_bench.hpp"
#include "fibra/gpu_check/start_bench.hpp"

namespace fibra::gpu {
namespace {

/// What one process does: after a fault on the device, CUDA serves that process no more.
struct Part {
  std::string name;
  std::function<void(Report&)> run;
};

std::vector<Part> allParts() {
  std::vector<Part> parts{{"start/card", timeCard}, {"start/program", timeProgramStart}};
  const auto addSuite = [&](const char* name, auto cases, std::span<const Variant> variants) {
    for (const Variant& variant : variants) {
      parts.push_back({formatted("conformance/{}/{}", name, variant.name),
                       [=](Report& report) { runConformance(report, cases(), variant); }});
    }
  };
  addSuite("cp", conformance::suite, kVariants);
  addSuite("methods", conformance::methodSuite, kMethodVariants);
  addSuite("products", conformance::productSuite, kProductVariants);
  parts.insert(parts.end(), {{"benchmarks/cp", benchmarkCp},
                             {"benchmarks/products", benchmarkProducts},
                             {"benchmarks/methods", benchmarkMethods},
                             {"benchmarks/streaming", benchmarkStreaming},
                             {"runs/cp", runCpJobs},
                             {"runs/methods", runMethodJobs},
                             {"runs/products", runProductJobs},
                             {"files/cp", runFiles},
                             {"device", nameCard},
                             {"self-test", runSelfTest},
                             {"hot-kernels", runHotKernels}});
  return parts;
}

int runPart(const Part& part, Report& report) {
  report.prepare(part.name, [&] { part.run(report); });
  if (report.passes() + report.failures() == 0) {
    print("Nothing ran.");
    return 77;
  }
  print(formatted("{} of {} passed.", report.passes(), report.passes() + report.failures()));
  return report.failures() == 0 ? 0 : 1;
}

}  // namespace

int runCheck(int argc, char** argv, Times times) {
  try {
    Options options = parseOptions({argv + 1, argv + argc});
    // The real libraries would take the emulator's memory for a GPU's.
    if (times == Times::Shown && !options.libraries) options.libraries.emplace();
    const std::vector<Part> parts = allParts();
    if (options.help) {
      std::cout << usage();
      return 0;
    }
    if (options.list) {
      for (const Part& part : parts) print(part.name);
      return 0;
    }
    const auto part = std::ranges::find(parts, options.part, &Part::name);
    if (part == parts.end())
      throw Error(options.part.empty() ? "Name a part" : "There is no part " + options.part);
    Report report(std::move(options), times);
    return runPart(*part, report);
  } catch (const std::exception& error) {
    std::cerr << error.what() << ".\n\n" << usage();
    return 2;
  }
}

}  // namespace fibra::gpu
