#include <QTest>

#include "fibra/base/formatted.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/expression/evaluate.hpp"
#include "fibra/gpu/gpu_backend.hpp"
#include "random_case.hpp"

using namespace fibra;
using namespace fibra::expression;
using namespace fibra::testing;

namespace {

struct Setting {
  std::uint64_t firstSeed = 0;
  std::uint64_t cases = 0;
  bool optimize = true;
  bool otherRates = false;
  bool large = false;
  Options options;
};

struct Tally {
  double compared = 0;
  double undecided = 0;
  std::map<std::string, int> seen;  ///< Kernels and rewrites.
};

/// Empty if they agree.
std::string difference(const SparseTensor& tensor, const Cells& expected, double tolerance,
                       Tally& tally) {
  if (tensor.shape() != (expected.shape.empty() ? Shape{1} : expected.shape))
    return "another shape";
  std::vector<double> values(expected.cells.size());
  std::size_t next = 0;
  for (std::size_t e = 0; e < tensor.entryCount(); ++e) {
    std::size_t offset = 0;
    for (std::size_t n = 0; n < tensor.order(); ++n)
      offset = offset * tensor.length(n) + tensor.indices(n)[e];
    if (std::exchange(next, offset + 1) > offset) return "entries out of order";
    values[offset] = tensor.values()[e];
  }
  for (std::size_t offset = 0; offset < values.size(); ++offset) {
    const auto [value, scale] = expected.cells[offset];
    ++(std::isinf(scale) ? tally.undecided : tally.compared);
    const bool agrees = std::isfinite(value)
                            ? std::abs(values[offset] - value) <= tolerance * (scale + 1)
                            : !std::isfinite(values[offset]);
    if (!agrees && !std::isinf(scale))
      return formatted("cell {} is {}, not {}", offset, values[offset], value);
  }
  return "";
}

/// Runs ever more of the statements, so that later runs find results of the earlier ones.
std::string faultOf(std::uint64_t seed, const Setting& setting, Tally& tally) {
  const RandomCase made = randomCase(seed, setting.large);
  Options options = setting.options;
  if (setting.otherRates) options.rates = randomRates(seed);
  Lineage lineage(seed % 2 == 0 ? 0 : 1 << 24);
  std::string text;
  for (std::size_t n = 0; n < made.statements.size(); ++n) {
    text += made.statements[n] + "\n";
    std::string fault;
    try {
      const Program program = makeProgram(text, made.sources, setting.optimize, &lineage.store());
      const auto [tensor, run, warnings] = evaluate(program, options, lineage);
      fault = difference(*tensor, made.expected[n], 1e-11, tally);
      for (const std::string& rewrite : run.rewrites) ++tally.seen[rewrite];
      tally.seen["planned again"] += static_cast<int>(run.replans.size());
      for (const PlanStep& step : run.steps) {
        ++tally.seen[step.kernel + (step.onGpu ? " on the GPU" : "")];
        if (!fault.empty()) fault += formatted("\n  {}: {}", step.kernel, step.formula);
      }
    } catch (const std::exception& error) {
      fault = error.what();
    }
    if (!fault.empty()) return formatted("Seed {}:\n{}{}\n", seed, text, fault);
  }
  return "";
}

}  // namespace

/// FIBRA_TEST_SEEDS multiplies the number of cases.
class PropertyTest : public QObject {
  Q_OBJECT

  static void check(const Setting& setting, const std::vector<std::string>& mustBeSeen) {
    const std::uint64_t cases =
        setting.cases * std::max(1, qEnvironmentVariableIntValue("FIBRA_TEST_SEEDS"));
    Tally tally;
    std::string faults;
    for (std::uint64_t n = 0; n < cases && faults.size() < 2500; ++n)
      faults += faultOf(setting.firstSeed + n, setting, tally);
    QVERIFY2(faults.empty(), faults.c_str());
    QCOMPARE_GT(tally.compared, 9 * tally.undecided);
    for (const std::string& name : mustBeSeen) QVERIFY2(tally.seen[name] >= 2, name.c_str());
  }

  const Options cpu_{makeCpuBackend()};

 private slots:
  void optimizedExpressionsAgreeWithTheOracle() {
    check({0, 2000, true, false, false, cpu_}, {"Element-wise", "Reused", "planned again"});
  }

  void expressionsAsWrittenAgreeWithTheOracle() {
    check({0, 2000, false, false, false, cpu_}, {"Element-wise", "Sum", "SpGEMM"});
  }

  void everyKindOfPlanAgreesWithTheOracle() {
    std::vector<std::string> all{"SpMV",
                                 "SpMM",
                                 "SpGEMM",
                                 "Masked SpGEMM",
                                 "SDDMM",
                                 "MTTKRP",
                                 "Tensor times matrix",
                                 "Tensor times vector",
                                 "General contraction",
                                 "Gram",
                                 "TSM2L",
                                 "Fused dot products",
                                 "Union",
                                 "Diagonal",
                                 "Identity",
                                 "Transpose",
                                 "Reorder modes"};
    for (int rewrite = 0; rewrite <= static_cast<int>(Rewrite::Shared); ++rewrite)
      all.push_back(sentenceFor(static_cast<Rewrite>(rewrite)));
    check({1'000'000, 4000, true, true, false, cpu_}, all);
  }

  void longModesAgreeWithTheOracle() {
    check({2'000'000, 60, true, true, true, cpu_}, {"Element-wise and sum"});
    check({3'000'000, 30, false, false, true, cpu_}, {"Element-wise"});
  }

  void theEmulatedGpuAgreesWithTheOracle() {
#ifdef FIBRA_NO_EMULATOR
    QSKIP("There is no emulator on this system");
#endif
    check({4'000'000, 500, true, false, false, {cpu_.cpu, openGpuBackend(), true}},
          {"SpMM on the GPU", "SpGEMM on the GPU", "Masked SpGEMM on the GPU", "SDDMM on the GPU",
           "MTTKRP on the GPU", "General contraction on the GPU", "Gram on the GPU"});
  }
};

QTEST_APPLESS_MAIN(PropertyTest)
#include "property_test.moc"
