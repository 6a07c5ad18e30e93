// kernels_test INSTRUCTION-SET: the SIMD kernels against the reference, on that instruction set.

#include <array>
#include <cmath>
#include <numeric>

#include "checks.hpp"
#include "fibra/base/random.hpp"
#include "fibra/conformance/suite.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/expression/language/arithmetic.hpp"
#include "fibra/expression/running/block_kernels.hpp"

using namespace fibra;
using namespace fibra::expression;
using namespace fibra::portability;

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// An odd number of them, so that the last vector is partly filled.
const std::vector<double> kValues{0.0,  -0.0, 1,         -1,         0.3,
                                  -0.7, 2.5,  1e-20,     1e-300,     699,
                                  720,  -760, kInfinity, -kInfinity, std::nan("")};

void expectNear(double actual, double expected) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return;
  if (!std::isfinite(expected) || !(std::abs(actual - expected) <= 1e-13 * std::abs(expected)))
    throw Error(formatted("{} is not {}", actual, expected));
}

void blocksCombineAsNumbersDo() {
  const BlockKernels kernels = blockKernels();
  std::vector<double> out(kValues.size());
  const auto compare = [&](BlockKernels::Binary kernel, double b, double (*plain)(double, double)) {
    kernel(kValues.data(), std::vector(out.size(), b).data(), out.size(), out.data());
    for (std::size_t k = 0; k < out.size(); ++k) expectNear(out[k], plain(kValues[k], b));
  };
  for (const double b : kValues) {
    compare(kernels.add, b, [](double x, double y) { return x + y; });
    compare(kernels.multiply, b, times);
    compare(kernels.divide, b, over);
  }
}

void blocksTakeFunctionsAsNumbersDo() {
  using enum Function;
  std::vector<double> out(kValues.size());
  for (const Function function : {Abs, Sqrt, Exp, Log, Log1p}) {
    blockKernels().apply(function, kValues.data(), out.size(), out.data());
    for (std::size_t k = 0; k < out.size(); ++k) expectNear(out[k], valueOf(function, kValues[k]));
  }
}

void blocksSumAtEveryWidth() {
  const Random random(1);
  std::vector<double> values(64);
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = random.uniformAt(k);
  const std::array<std::uint64_t, 3> starts{0, 21, 42};
  const std::array rows{Rows{values.data(), &starts[0]}, Rows{values.data(), &starts[1]},
                        Rows{values.data(), &starts[2]}};
  for (std::size_t width = 1; width <= 21; ++width) {
    expectNear(blockKernels().sum(values.data(), width),
               std::accumulate(values.data(), &values[width], 0.0));
    for (const std::size_t factors : {2, 3}) {
      double expected = 0;
      for (std::size_t k = 0; k < width; ++k)
        expected += values[k] * values[21 + k] * (factors == 3 ? values[42 + k] : 1);
      double actual = 0;
      blockKernels().dots(std::span(rows).first(factors), width, 1, &actual);
      expectNear(actual, expected);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string wanted = argc > 1 ? argv[1] : "";
  const std::string device = makeCpuBackend()->description();
  std::vector<Check> checks{
      {device, [&] { expectEqual(device.substr(device.rfind(' ') + 1), wanted); }},
      {"blocks combine as numbers do", blocksCombineAsNumbersDo},
      {"blocks take functions as numbers do", blocksTakeFunctionsAsNumbersDo},
      {"blocks sum at every width", blocksSumAtEveryWidth}};
  const auto add = [&](const std::string& group, CpuLayout layout, const conformance::Case& item) {
    checks.push_back({group + ": " + item.name, [=] { item.check(*makeCpuBackend(layout)); }});
  };
  for (const conformance::Case& item : conformance::suite()) {
    add("split", CpuLayout::Split, item);
    add("sorted", CpuLayout::Sorted, item);
    add("dense", CpuLayout::Dense, item);
    add("lean", CpuLayout::Lean, item);
  }
  for (const auto& item : conformance::methodSuite()) add("methods", CpuLayout::Sorted, item);
  for (const auto& item : conformance::productSuite()) add("products", CpuLayout::Automatic, item);
  return runAll(checks);
}
