#include "fibra/gpu_check/method_bench.hpp"

#include <algorithm>

#include "fibra/compute/compare_methods.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/gpu/ceilings.hpp"
#include "fibra/gpu_check/device_checks.hpp"
#include "fibra/gpu_check/inputs.hpp"
#include "fibra/gpu_check/measure.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra::gpu {
namespace {

constexpr std::size_t kInnerIterations = 3;
constexpr std::uint64_t kMostTuckerCells = 4096;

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

std::vector<Method> methodsFor(const TensorPtr& tensor, std::size_t rank, Precision precision) {
  const CpSetup setup{.rank = rank,
                      .precision = precision,
                      .valueScale = unitScale(statisticsOf(tensor->values()).largestMagnitude())};
  const std::vector<double> ones(rank, 1);
  NonNegativeStep hals{ones, ones, Matrix(rank, rank, 0.5 / rank), 3};
  for (std::size_t r = 0; r < rank; ++r) hals.coupling(r, r) = 0;
  Index side = rank;
  while (cellsOf(Shape(tensor->order(), side)) > kMostTuckerCells) --side;
  const TuckerSetup tucker{.ranks = Shape(tensor->order(), side),
                           .precision = precision,
                           .valueScale = setup.valueScale};
  const Matrix directions = randomMatrix(cellsOf(tucker.ranks) / side, side, 1);

  return {
      {"non-negative", rank, 1,
       [=](const Backend& backend) {
         return stepperOf(backend.prepareCp(tensor, setup, {}),
                          [=](CpWorkspace& on, std::size_t n) { on.updateNonNegative(n, hals); });
       }},
      {"Poisson", rank, kInnerIterations,
       [=](const Backend& backend) {
         return stepperOf(backend.prepareEntries(tensor, EntryUse::Poisson, setup, {}),
                          [=](EntryWorkspace& on, std::size_t n) {
                            on.updatePoisson(n, {ones, kInnerIterations, 0});
                          });
       }},
      {"row solves", rank, 1,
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

void timeMethod(const Report& report, Table& table, const std::string& input,
                const SparseTensor& tensor, const Method& method, Precision precision,
                double bandwidth) {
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
    expectClose("factor", n, gpu.factor(n).values(), expected[n].values(),
                precision == Precision::Float64 ? 1e-9 : 1e-2);
  });

  Samples onGpu;
  for (int k = 0; k < (report.quick() ? 1 : 5); ++k) onGpu.values.push_back(sweep(gpu, start));
  const double ours = onGpu.median() / method.passes;
  const double onCpu = sweep(cpu, start) / method.passes;
  table.add(
      {input, method.name, Cell::count(method.rank), typeName(precision),
       report.figure(1e3 * ours, 2), report.figure(100 * onGpu.spread(), 0),
       report.figure(1e3 * onCpu, 1), report.figure(onCpu / ours, 1),
       report.figure(100 * leastSweepBytes(tensor, method.rank, precision) / bandwidth / ours, 1)});
}

}  // namespace

void benchmarkMethods(Report& report) {
  openCard(report);
  const double bandwidth = measureCeilings(openDevice()).bytesPerSecond;
  print("One pass over all modes, in ms");
  Table table(report, "methods",
              {{"input", "input", -20},
               {"method", "method", -12},
               {"rank", "rank", 4},
               {"type", "precision", -4},
               {"GPU", "gpu_ms", 9},
               {"spread %", "spread_percent", 8},
               {"CPU", "cpu_ms", 9},
               {"CPU / GPU", "cpu_over_gpu", 9},
               {"bandwidth %", "bandwidth_percent", 11}});
  std::vector<Input> inputs = fileInputs(report.options().files);
  for (Input& input : methodInputs(report.quick())) inputs.push_back(std::move(input));
  const auto timeAll = [&](const Input& input, Precision precision) {
    if (!report.inTime()) throw Skipped("lack of time");
    const TensorPtr tensor = magnitudesOf(*input.make());
    for (const std::size_t rank : report.options().ranksOr({16})) {
      for (const Method& method : methodsFor(tensor, rank, precision)) {
        report.attemptInTime(
            formatted("{} {} rank {} {}", input.name, method.name, rank, typeName(precision)),
            [&] { timeMethod(report, table, input.name, *tensor, method, precision, bandwidth); });
      }
    }
  };
  for (const Precision precision : report.options().precisions) {
    for (const Input& input : inputs)
      report.prepare(input.name, [&] { timeAll(input, precision); });
  }
}

}  // namespace fibra::gpu
