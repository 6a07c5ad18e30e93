#include "fibra/gpu_check/method_bench.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/compute/compare_methods.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/gpu/gpu_backend.hpp"
#include "fibra/gpu_check/measure.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra::gpu {
namespace {

constexpr std::size_t kRank = 16;
constexpr std::size_t kInnerIterations = 3;
constexpr std::uint64_t kMostTuckerCells = 4096;
/// This part comes last, and a run is to end within five minutes.
constexpr double kLatestStartSeconds = 270;

/// A method's step on one back end.
struct Stepper {
  std::function<void(std::size_t, const Matrix&)> setFactor;
  std::function<Matrix(std::size_t)> factor;
  std::function<void(std::size_t)> step;
};

template <class Workspace, class Step>
Stepper stepperOf(std::unique_ptr<Workspace> made, const Step& step) {
  const std::shared_ptr<Workspace> workspace = std::move(made);
  return {[=](std::size_t mode, const Matrix& factor) { workspace->setFactor(mode, factor); },
          [=](std::size_t mode) { return workspace->factor(mode); },
          [=](std::size_t mode) { step(*workspace, mode); }};
}

struct Method {
  const char* name;
  std::size_t rank;
  std::size_t passes;  ///< Over the tensor, in a step.
  std::function<Stepper(const Backend&)> prepare;
};

std::vector<Method> methodsFor(const TensorPtr& tensor) {
  const CpSetup setup{.rank = kRank,
                      .valueScale = unitScale(statisticsOf(tensor->values()).largestMagnitude())};
  const std::vector<double> ones(kRank, 1);
  NonNegativeStep hals{ones, ones, Matrix(kRank, kRank, 0.5 / kRank), 3};
  for (std::size_t r = 0; r < kRank; ++r) hals.coupling(r, r) = 0;
  Index side = kRank;
  while (cellsOf(Shape(tensor->order(), side)) > kMostTuckerCells) --side;
  const TuckerSetup tucker{.ranks = Shape(tensor->order(), side), .valueScale = setup.valueScale};
  const Matrix directions = randomMatrix(cellsOf(tucker.ranks) / side, side, 1);

  return {
      {"non-negative", kRank, 1,
       [=](const Backend& backend) {
         return stepperOf(backend.prepareCp(tensor, setup, {}),
                          [=](CpWorkspace& on, std::size_t n) { on.updateNonNegative(n, hals); });
       }},
      {"Poisson", kRank, kInnerIterations,
       [=](const Backend& backend) {
         return stepperOf(backend.prepareEntries(tensor, EntryUse::Poisson, setup, {}),
                          [=](EntryWorkspace& on, std::size_t n) {
                            on.updatePoisson(n, {ones, kInnerIterations, 0});
                          });
       }},
      {"row solves", kRank, 1,
       [=](const Backend& backend) {
         return stepperOf(backend.prepareEntries(tensor, EntryUse::RowSolves, setup, {}),
                          [](EntryWorkspace& on, std::size_t n) { on.solveRows(n, {0.1, 1e-3}); });
       }},
      {"Tucker", side, 1, [=](const Backend& backend) {
         return stepperOf(backend.prepareTucker(tensor, tucker, {}),
                          [=](TuckerWorkspace& on, std::size_t n) { on.project(n, directions); });
       }}};
}

/// Steps each mode from the same factors, and returns the seconds of the steps alone. `inspect` is
/// given the mode after its step.
double sweep(const Stepper& stepper, std::span<const Matrix> start,
             const std::function<void(std::size_t)>& inspect = {}) {
  double seconds = 0;
  for (std::size_t n = 0; n < start.size(); ++n) {
    const Stopwatch watch;
    stepper.step(n);
    seconds += watch.seconds();
    if (inspect) inspect(n);
    stepper.setFactor(n, start[n]);
  }
  return seconds;
}

void printRow(const std::array<std::string, 8>& cells) {
  print(formatted("{:<20.20} {:<12} {:>4} {:>9} {:>8} {:>9} {:>9} {:>11}", cells[0], cells[1],
                  cells[2], cells[3], cells[4], cells[5], cells[6], cells[7]));
}

void timeMethod(const Report& report, const std::string& input, const SparseTensor& tensor,
                const Method& method, double bandwidth) {
  const std::array backends{openGpuBackend(), makeCpuBackend()};
  const Stepper gpu = method.prepare(*backends[0]);
  const Stepper cpu = method.prepare(*backends[1]);
  std::vector<Matrix> start;
  for (std::size_t n = 0; n < tensor.order(); ++n) {
    start.push_back(randomMatrix(tensor.length(n), method.rank, n + 1, 0.1));
    gpu.setFactor(n, start[n]);
    cpu.setFactor(n, start[n]);
  }

  std::vector<Matrix> expected;
  sweep(cpu, start, [&](std::size_t n) { expected.push_back(cpu.factor(n)); });
  sweep(gpu, start, [&](std::size_t n) {
    expectClose("factor", n, gpu.factor(n).values(), expected[n].values(), 1e-9);
  });

  Samples onGpu;
  for (int k = 0; k < (report.quick() ? 1 : 5); ++k) onGpu.values.push_back(sweep(gpu, start));
  const double ours = onGpu.median() / method.passes;
  const double onCpu = sweep(cpu, start) / method.passes;
  printRow({input, method.name, formatCount(method.rank), report.figure(1e3 * ours, 2),
            report.figure(100 * onGpu.spread(), 0), report.figure(1e3 * onCpu, 1),
            report.figure(onCpu / ours, 1),
            report.figure(100 * leastSweepBytes(tensor, method.rank) / bandwidth / ours, 1)});
}

}  // namespace

void benchmarkMethods(Report& report, std::span<const Input> files, double bandwidth) {
  print("\nThe other methods in FP64: one pass over all modes, in ms");
  printRow({"input", "method", "rank", "GPU", "spread %", "CPU", "CPU / GPU", "bandwidth %"});
  std::vector<Input> inputs(files.begin(), files.end());
  for (Input& input : methodInputs(report.quick())) inputs.push_back(std::move(input));
  for (const Input& input : inputs) {
    report.attemptInTime(input.name, kLatestStartSeconds, [&] {
      const TensorPtr tensor = magnitudesOf(*input.make());
      for (const Method& method : methodsFor(tensor)) {
        report.attemptInTime(input.name + ": " + method.name, kLatestStartSeconds,
                             [&] { timeMethod(report, input.name, *tensor, method, bandwidth); });
      }
    });
  }
}

}  // namespace fibra::gpu
