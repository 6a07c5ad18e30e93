#include <QTest>

#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/expression/planning/sketch.hpp"
#include "fibra/gpu/gpu_backend.hpp"
#include "fibra/io/read.hpp"
#include "fibra/multiply/multiply.hpp"
#include "fibra/tensor/statistics.hpp"
#include "fixture.hpp"

using namespace fibra;
using namespace fibra::expression;
using namespace fibra::testing;

namespace {

using Pairs = std::initializer_list<std::pair<std::string, std::string>>;

constexpr Index kLong = 3000;

TensorPtr publicMatrix(const std::string& name) {
  return std::get<TensorPtr>(readFile(testData() / "matrices" / name).content);
}

/// Seven diagonals, so that its square has 13 where a random matrix's would have 49.
TensorPtr band(Index length) {
  Coordinates entries(2);
  for (Index i = 0; i < length; ++i) {
    for (Index j = std::max<Index>(i, 3) - 3; j < std::min(i + 4, length); ++j)
      entries.add(std::array{i, j}, 1);
  }
  return std::make_shared<const SparseTensor>(unlabelledModes({length, length}),
                                              std::move(entries));
}

void addOperands(Workbench& bench) {
  bench.add("A", randomTensor({kLong, kLong}, 30'000, Spread::Uniform, 1));
  bench.add("X", randomTensor({kLong, 200, kLong}, 50'000, Spread::Skewed, 2));
  bench.add("U", denseTensor({kLong, 32}, 3));
  bench.add("V", denseTensor({kLong, 32}, 4));
  bench.add("B", denseTensor({200, 32}, 5));
  bench.add("D", denseTensor({200, kLong}, 6));
  bench.add("x", denseTensor({kLong}, 7));
  bench.add("E", tensorOf({kLong, kLong}, {}));
}

double largestStep(const ExpressionRun& run) {
  double entries = 0;
  for (const PlanStep& step : run.steps)
    entries = std::max(entries, step.real ? step.real->entries : 0);
  return entries;
}

}  // namespace

class OptimizerTest : public QObject {
  Q_OBJECT

  Workbench bench_;

 private slots:
  void initTestCase() { addOperands(bench_); }

  void aSketchCountsIndicesAndFibresInAnyOrder() {
    const TensorPtr tensor = randomTensor({50, 4'000'000'000, 60, 7}, 20'000, Spread::Skewed, 1);
    const Sketch sketch = sketchOf(*tensor);
    for (std::size_t n = 0; n < tensor->order(); ++n) {
      const std::set<Index> used(tensor->indices(n).begin(), tensor->indices(n).end());
      QCOMPARE(sketch.modes[n].used, static_cast<double>(used.size()));
      VERIFY_NEAR(sketch.modes[n].fibres / static_cast<double>(countFibres(*tensor, n)), 1.0, 0.03);
    }
  }

  void estimatesOfContractionsAreNearTheTruth() {
    for (const char* text : {"C[i,k] = A[i,j] * A[j,k]", "C[j,m] = X[i,j,k] * X[i,m,k]",
                             "T[i,j,l] = X[i,j,k] * A[k,l]", "T[i,k,r] = X[i,j,k] * B[j,r]",
                             "C[i,l] = A[i,j] * A[j,k] * A[k,l]", "C[i,j] = A[i,j] + A[j,i]"}) {
      const double ratio = bench_.plan(text).steps.back().estimate.entries /
                           static_cast<double>(bench_.run(text).tensor->entryCount());
      QVERIFY2(ratio > 0.5 && ratio < 2, formatted("{}: {}", text, ratio).c_str());
    }
  }

  void aSampleCorrectsTheSketchOfABand() {
    Workbench bench;
    bench.add("A", band(50'000));
    const PlanStep square = bench.plan("C[i,k] = A[i,j] * A[j,k]").steps.back();
    QCOMPARE(square.basis, "sample");
    VERIFY_NEAR(square.estimate.entries / 50'000, 13.0, 0.5);
  }

  void rewritesThatAlwaysPayAreApplied() {
    for (const auto& [text, rewritten] :
         Pairs{{"y[i] = 2 * x[i]^1 * (1 + 2) + 0", "y[i] = 6 · x[i]"},
               {"y[i] = x[i] + E[i,j] * exp(A[i,j])", "y[i] = x[i]"},
               {"t = 2 * (A[i,j] - x[i])", "t = 2 · (Σ_{i,j} A[i,j] − 3000 · Σ_i x[i])"},
               {"S[i,i] = x[i]; C[i,k] = S[i,j] * A[j,k]", "C[i,k] = x[i] · A[i,k]"},
               {"C[i,k] = A[i,j] * A[j,k]; y[i] = C[i,k] * x[k]",
                "y[i] = Σ_{k,j} A[i,j] · A[j,k] · x[k]"}}) {
      QCOMPARE(bench_.plan(text).rewritten, rewritten);
    }
  }

  void eachFormGetsItsKernel() {
    for (const auto& [text, kernels] :
         Pairs{{"C[i,k] = A[i,j] * A[j,k]", "SpGEMM"},
               {"C[i,r] = A[i,j] * U[j,r]", "SpMM"},
               {"M[i,r] = X[i,j,k] * B[j,r] * V[k,r]", "MTTKRP"},
               {"M[k,r] = B[j,r] * U[i,r] * X[i,j,k]", "MTTKRP"},
               {"P[i,j] = U[i,r] * V[j,r] * A[i,j]", "SDDMM"},
               {"P[i,j] = A[i,k] * A[j,k] * A[i,j]", "Masked SpGEMM"},
               {"R[i,l] = A[i,l] * X[i,j,k] * X[l,j,k]", "Masked SpGEMM"},
               {"T[i,j,r] = X[i,j,k] * V[k,r]", "Tensor times matrix"},
               {"G[r,s] = U[i,r] * U[i,s]", "Gram"},
               {"C[j,r] = D[j,i] * U[i,r]", "TSM2"},
               {"s[i] = sqrt(abs(A[i,j])) * 2^A[i,j] / x[j]", "Element-wise and sum"},
               {"y[i] = A[i,j] * A[j,k] * A[k,l] * x[l]", "SpMV, SpMV, SpMV"},
               {"d[i] = A[i,j]; N[i,j] = A[i,j] / sqrt(d[i] * d[j])", "Sum, Element-wise"},
               {"t = A[i,j] * A[j,k]", "Sum, Sum, Element-wise and sum"}}) {
      QCOMPARE(kernelsOf(bench_.plan(text)), kernels);
    }
  }

  void asWrittenItGoesFromLeftToRight() {
    Workbench bench{.sources = bench_.sources, .optimize = false};
    const ExpressionRun plan = bench.plan("y[i] = A[i,j] * A[j,k] * A[k,l] * x[l]");
    QCOMPARE(kernelsOf(plan), "SpGEMM, SpGEMM, SpMV");
    QVERIFY(plan.rewrites.empty());
  }

  void aLongChainIsOrderedGreedily() {
    std::string text = "y[i0] = ";
    for (int n = 0; n < 60; ++n) text += formatted("A[i{},i{}] * ", n, n + 1);
    const ExpressionRun plan = bench_.plan(text + "x[i60]");
    QCOMPARE(plan.steps.size(), 62U);
    QCOMPARE(std::ranges::count(plan.steps, "SpMV", &PlanStep::kernel), 60);
  }

  void aCommonSubexpressionIsComputedOnce() {
    QCOMPARE(kernelsOf(bench_.plan("y[i] = exp(A[i,j] * x[j]) / (1 + exp(x[k] * A[i,k]))")),
             "SpMV, Element-wise");
    const ExpressionRun plan = bench_.plan("H[r,q] = U[i,r] * U[i,s] * U[j,s] * U[j,q]");
    QCOMPARE(std::ranges::count(plan.steps, "Gram", &PlanStep::kernel), 1);
    QCOMPARE(plan.rewrites.back(), sentenceFor(Rewrite::Shared));
  }

  void sumsOverAllCellsOfAVastTensorVisitOnlyItsEntries() {
    Workbench bench;
    bench.add("X", tensorOf({4'000'000'000, 4'000'000'000, 1000}, {{1, 2, 3, 4}, {4e9, 2, 3, -1}}));
    VERIFY_NEAR(bench.run("t = (X[i,j,k] - 2)^2").tensor->values()[0] / 6.4e22, 1.0, 1e-12);
    QCOMPARE(bench.result("G[i,l] = X[i,j,k] * X[l,j,k]; t = abs(G[i,l] - G[l,i] / 2)"),
             "1: 1 12.5");
    VERIFY_CONTAINS(errorOf([&] { bench.run("t = 1 / X[i,j,k]"); }), "would visit 1.6e+22 cells");
  }

  void aPlanThatCannotFitIsRefusedBeforeItStarts() {
    Workbench bench{.sources = bench_.sources};
    bench.options.setup.memoryLimit = 1 << 20;
    const std::string text = "P[i,j] = log1p(U[i,r] * V[j,r])";
    const ExpressionRun plan = bench.plan(text);
    VERIFY_CONTAINS(plan.refusal, "3,000 × 3,000 with 9,000,000 entries, which take 68.7 MiB");
    VERIFY_CONTAINS(plan.refusal, plan.steps.at(plan.refusedStep.value()).formula);
    QCOMPARE(errorOf([&] { bench.run(text); }), plan.refusal);
    // Its sum needs no room.
    QCOMPARE(kernelsOf(bench.run("t = log1p(U[i,r] * V[j,r])").run), "Fused dot products");
  }

  void placementCountsTransfersAndMemory() {
#ifdef FIBRA_NO_EMULATOR
    QSKIP("There is no emulator on this system");
#endif
    Workbench bench{.sources = bench_.sources};
    bench.options.gpu = openGpuBackend();
    withThreads(1, [&] {
      QVERIFY(!bench.plan("y[i] = A[i,j] * x[j]").usesGpu());
      QVERIFY(bench.plan("G[i,j] = D[k,i] * D[k,j]").usesGpu());
    });
    const std::string text = "C[i,r] = A[i,j] * U[j,r]";
    bench.options.onlyGpu = true;
    QVERIFY(!bench.plan(text).steps.back().streamed);
    bench.options.setup.memoryLimit = 1 << 20;
    QVERIFY(bench.plan(text).steps.back().streamed);
    const auto [tensor, run, warnings] = bench.run(text);
    QVERIFY(run.steps.back().onGpu && run.steps.back().streamed);
    VERIFY_NEAR(statisticsOf(tensor->values()).norm,
                statisticsOf(bench_.run(text).tensor->values()).norm, 1e-8);
  }

  void aSizeFarFromItsEstimateBringsANewPlan() {
    // Two random patterns have far fewer cells in common than either has.
    const auto [tensor, run, warnings] = bench_.run("C[i,l] = A[i,j] * A[j,i] * A[j,l]");
    VERIFY_CONTAINS(run.replans.at(0), "were expected");
    Workbench plain{.sources = bench_.sources, .optimize = false};
    QCOMPARE(textOf(*tensor), plain.result("C[i,l] = A[i,j] * A[j,i] * A[j,l]"));
  }

  void anEstimateOfAnEstimateRefusesNothingUntilItIsSettled() {
    // The rows of a band share their columns, which the sketch of its square cannot know.
    Workbench bench;
    bench.add("A", band(20'000));
    const std::string text = "F[i,l] = abs(A[i,j] * A[j,k]) * abs(A[k,m] * A[m,l])";
    const double expected = bench.plan(text).peakBytes;
    bench.options.setup.memoryLimit = static_cast<std::uint64_t>(0.95 * expected);
    const auto [tensor, run, warnings] = bench.run(text);
    QCOMPARE(tensor->entryCount(), 25 * 20'000U - 12 * 13);
    QVERIFY(!run.replans.empty());
  }

  void afterAnEditOnlyWhatChangedIsComputed() {
    Workbench bench{.sources = bench_.sources, .lineage = Lineage(1 << 26)};
    bench.run("C[i,k] = A[i,j] * A[j,k]; s[i] = abs(C[i,k])");
    const std::string edited = "Q[a,c] = A[a,b] * A[b,c]; s[a] = Q[a,c]^2";
    const auto [tensor, run, warnings] = bench.run(edited);
    QCOMPARE(kernelsOf(run), "Reused, Element-wise and sum");
    QCOMPARE(run.steps[0].formula, "Q[a,c] = Σ_b A[a,b] · A[b,c]");
    QCOMPARE(textOf(*tensor), bench_.result(edited));
    QCOMPARE(kernelsOf(bench.plan(edited)), "Reused");
    bench.options.setup.precision = Precision::Float32;
    QCOMPARE(kernelsOf(bench.plan(edited)), "SpGEMM, Element-wise and sum");
    bench.options.setup = {};
    bench.sources.clear();
    bench.add("A", band(kLong));
    QCOMPARE(kernelsOf(bench.plan(edited)), "SpGEMM, Element-wise and sum");
  }

  void reuseKeepsToItsBudget() {
    Workbench bench{.sources = bench_.sources, .lineage = Lineage(2 << 20)};
    for (int n = 2; n < 10; ++n) {
      bench.run(formatted("C[i,r] = U[i,r] * {}", n));
      QVERIFY(bench.lineage.heldBytes() > 0 && bench.lineage.heldBytes() <= 2 << 20);
    }
  }

  void theBitsDoNotDependOnTheThreads() {
    for (const char* text : {"t = exp(U[i,r])", "s[r] = sqrt(U[i,r])", "s[i] = X[i,j,k] / 3"}) {
      TensorPtr alone;
      withThreads(1, [&] { alone = bench_.run(text).tensor; });
      QVERIFY(std::ranges::equal(alone->values(), bench_.run(text).tensor->values()));
    }
  }

  void aStopEndsALongPass() {
    std::stop_source stop;
    const Job job{stop.get_token(), [&](const Progress& progress) {
                    if (progress.fraction > 0) stop.request_stop();
                  }};
    const Program program = bench_.program("t = sqrt(x[i] + x[j] + x[k] + x[l] * 0)");
    QVERIFY_THROWS_EXCEPTION(Stopped, evaluate(program, bench_.options, bench_.lineage, job));
  }

  void enronsTrianglesAreCountedWithoutItsSquare() {
    SKIP_WITHOUT_TEST_DATA();
    Workbench bench;
    bench.add("A", publicMatrix("email-Enron.mtx.gz"));
    const auto [tensor, run, warnings] = bench.run("t = A[i,j] * A[j,k] * A[i,k] / 6");
    QCOMPARE(textOf(*tensor), "1: 1 727044");
    QCOMPARE(largestStep(run), 367'662.0);
  }

  void modelsOfDblpAreNeverFormed() {
    SKIP_WITHOUT_TEST_DATA();
    Workbench bench;
    const TensorPtr graph = publicMatrix("dblp-2010.mtx.gz");
    bench.add("S", graph);
    bench.add("U", denseTensor({graph->length(0), 32}, 1));
    bench.add("V", denseTensor({graph->length(0), 32}, 2));
    for (const char* text :
         {"P[i,j] = S[i,j] * U[i,r] * V[j,r]", "e = (S[i,j] - U[i,r] * V[j,r])^2",
          "M[i,j] = U[i,r] * V[j,r]; l = S[i,j] * log(M[i,j]) - M[i,j]"}) {
      QCOMPARE_LE(largestStep(bench.run(text).run), 1'615'400.0);
    }
  }

  void squaresOfRealMatricesAreEstimatedWithinAFactorOfTwo() {
    SKIP_WITHOUT_TEST_DATA();
    for (const char* name : {"karate.mtx", "west0479.mtx", "rajat01.mtx.gz", "bcsstk16.mtx.gz",
                             "email-Enron.mtx.gz", "dblp-2010.mtx.gz"}) {
      Workbench bench;
      const TensorPtr a = publicMatrix(name);
      bench.add("A", a);
      const double ratio = bench.plan("C[i,k] = A[i,j] * A[j,k]").steps.back().estimate.entries /
                           static_cast<double>(countProduct(*bench.options.cpu, *a, *a, {}));
      QVERIFY2(ratio > 0.5 && ratio < 2, formatted("{}: {}", name, ratio).c_str());
    }
  }
};

QTEST_APPLESS_MAIN(OptimizerTest)
#include "optimizer_test.moc"
