#include <QTest>
#include <future>

#include "fibra/compute/compare_products.hpp"
#include "fibra/compute/entry_workspace.hpp"
#include "fibra/compute/factor_set.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/compute/tucker_workspace.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/decompose/cp_als.hpp"
#include "fibra/decompose/tucker.hpp"
#include "fibra/expression/evaluate.hpp"
#include "fibra/gpu/gpu_backend.hpp"
#include "fibra/gpu/runtime/memory.hpp"
#include "fibra/gpu/runtime/stream.hpp"
#include "fibra/testing/support.hpp"
#include "usage.hpp"

using namespace fibra;
using namespace fibra::testing;
using emulator::usage;

namespace {

TensorPtr countsOf(const Shape& shape, std::size_t draws, std::uint64_t seed) {
  const TensorPtr tensor = randomTensor(shape, draws, Spread::Skewed, seed);
  Buffer<double> values(tensor->entryCount());
  for (std::size_t e = 0; e < values.size(); ++e) values[e] = 1 + e * e % 5;
  return std::make_shared<const SparseTensor>(tensor->withValues(std::move(values)));
}

/// Over half of each mode's slices hold an entry, so that a fit leaves none out.
TensorPtr occupiedCountsOf(const Shape& shape) {
  Coordinates entries(shape.size());
  for (Index e = 0; e < shape[0] * 0.55; ++e) {
    for (std::size_t n = 0; n < shape.size(); ++n)
      entries.indices[n].push_back(e * (n == 0 ? 1 : 7) % shape[n]);
    entries.values.push_back(1 + std::uint64_t{e} * e % 11);
  }
  return std::make_shared<const SparseTensor>(unlabelledModes(shape), std::move(entries));
}

TensorPtr denseOf(Index rows, Index columns, std::uint64_t seed) {
  return std::make_shared<const SparseTensor>(SparseTensor::full(
      unlabelledModes({rows, columns}), randomMatrix(rows, columns, seed).release()));
}

SparseView viewOf(const SparseTensor& matrix) {
  return {matrix.length(1), matrix.sliceOffsets(), matrix.indices(1), matrix.values()};
}

/// One plan may store a result's zeros, and another not.
std::vector<double> nonzerosOf(const SparseTensor& tensor) {
  std::vector values(tensor.values().begin(), tensor.values().end());
  std::erase(values, 0);
  return values;
}

using Operands = std::map<std::string, TensorPtr>;

/// As it is written, so that the products are the ones that the test names.
expression::Evaluation evaluated(const std::string& text, const Operands& operands,
                                 const expression::Options& options, Trace* trace = nullptr) {
  std::vector<expression::NamedSource> sources;
  for (const auto& [name, tensor] : operands)
    sources.push_back({name, [held = tensor] { return expression::Source(held); }});
  expression::Lineage lineage(0);
  return evaluate(makeProgram(text, sources, false, &lineage.store()), options, lineage,
                  {.trace = trace});
}

}  // namespace

/// What crosses the link, and what is allocated, by the emulator's counts.
class GpuResidencyTest : public QObject {
  Q_OBJECT

  const BackendPtr cpu_ = makeCpuBackend();
  const BackendPtr gpu_ = openGpuBackend();
  const Operands operands_{{"A", countsOf({900, 700}, 6000, 1)},
                           {"B", countsOf({700, 800}, 5000, 2)},
                           {"C", countsOf({800, 600}, 900, 3)},
                           {"D", countsOf({600, 500}, 700, 4)},
                           {"L", countsOf({20'000, 700}, 60'000, 5)},
                           {"T", countsOf({50, 800, 700}, 4000, 6)},
                           {"X", denseOf(800, 7, 7)},
                           {"Y", denseOf(700, 7, 8)},
                           {"W", denseOf(7, 12, 9)},
                           {"V", denseOf(12, 5, 10)}};

 private slots:
  void init() { startAfresh(); }
  void cleanup() { QCOMPARE(heldByJobs(), 0U); }

  void aSecondProductOfTheSameSizeAllocatesAndPinsNothing() {
    const Multiplier& gpu = *gpu_->multiplier();
    const Multiplier& cpu = *cpu_->multiplier();
    const SparseView a = viewOf(*operands_.at("A"));
    const SparseView b = viewOf(*operands_.at("B"));
    const std::vector<std::function<void(std::uint64_t)>> products{
        [&](auto seed) { compareSpmm(gpu, cpu, a, randomMatrix(700, 9, seed), {}); },
        [&](auto seed) {
          compareSddmm(gpu, cpu, a, randomMatrix(900, 9, seed), randomMatrix(700, 9, 3), {});
        },
        [&](auto /*seed*/) { compareSpgemm(gpu, cpu, a, b, {}); },
        [&](auto /*seed*/) {
          compareMasked(gpu, cpu, b, b, viewOf(*countsOf({800, 800}, 900, 1)), {});
        },
        [&](auto seed) {
          compareDense(gpu, cpu, randomMatrix(300, 90, seed), false, randomMatrix(90, 8, 3), {});
        }};
    for (const auto& product : products) {
      startAfresh();
      product(1);
      const emulator::Usage first = usage();
      QCOMPARE_GT(first.allocations, 3U);
      emulator::configure({});
      product(2);
      QCOMPARE(usage().allocations, 0U);
      QCOMPARE(usage().pinnedBytes, first.pinnedBytes);
      QCOMPARE(usage().handles, first.handles);
      QCOMPARE(first.deviceWaits + usage().deviceWaits, 0U);
    }
  }

  void aJobThatEndsDoesNotWaitForAnothersWork() {
    const gpu::Memory memory(gpu::Place::Device, 4, "test", nullptr);
    *memory.data<int>() =
        1;  // The emulator's memory is the host's, and its work runs only if awaited.
    gpu::Stream stream(gpu::openDevice(), nullptr, 1);
    stream.zero(memory.data(), 4, "Clear");
    std::async(std::launch::async, [&] {
      for (std::uint64_t bytes = 1; bytes < 200; ++bytes)
        gpu::Memory(gpu::Place::Device, bytes, "test", nullptr);
      compareSpmm(*gpu_->multiplier(), *cpu_->multiplier(), viewOf(*operands_.at("A")),
                  Matrix(700, 3, 1), {});
    }).get();
    QCOMPARE(*memory.data<int>(), 1);
    QCOMPARE(usage().deviceWaits, 0U);
    stream.synchronize();
    QCOMPARE(*memory.data<int>(), 0);
  }

  void idleMemoryCountsAsFreeAndMakesWay() {
    startAfresh({.memoryBytes = 4 << 20});
    const std::uint64_t free = gpu::freeDeviceMemory();
    gpu::limitPool({});
    const auto takeAndGiveBack = [](std::uint64_t bytes) {
      const gpu::Memory memory(gpu::Place::Device, bytes, "test", nullptr);
    };
    takeAndGiveBack(1 << 20);
    QCOMPARE(usage().deviceBytes, 1U << 20);
    QCOMPARE(gpu::freeDeviceMemory(), free);
    takeAndGiveBack(free);
    QCOMPARE(usage().deviceBytes, 0U);  // It is more than may stay idle.
  }

  void ofSeveralStartsOnlyTheBestModelsFactorsCrossTheLink_data() {
    QTest::addColumn<QString>("method");
    QTest::addColumn<bool>("unknown");
    QTest::newRow("least squares") << "als" << false;
    QTest::newRow("non-negative") << "nonneg" << false;
    QTest::newRow("Poisson") << "poisson" << false;
    QTest::newRow("unknown cells") << "als" << true;
  }
  void ofSeveralStartsOnlyTheBestModelsFactorsCrossTheLink() {
    QFETCH(QString, method);
    QFETCH(bool, unknown);
    constexpr std::uint64_t kRowBytes = 4 * sizeof(double);
    constexpr std::uint64_t kStarts = 4;
    const TensorPtr tensor = occupiedCountsOf({70'000, 50'000, 20});
    const CpOptions options{.rank = 4,
                            .maxIterations = 2,
                            .tolerance = 0,
                            .starts = kStarts,
                            .method = method.toStdString(),
                            .innerIterations = 1,
                            .absentUnknown = unknown,
                            .ridge = 0.1};
    Trace trace;
    const CpResult result = fitCp(*gpu_, tensor, options, {.trace = &trace});
    const std::uint64_t model = 120'020 * kRowBytes;
    const std::uint64_t sketches = kStarts * (2 * kSketchRows + 20) * kRowBytes;
    qInfo("One model has %zu bytes. Down: %zu. Up: %zu.", model, usage().downloadedBytes,
          usage().uploadedBytes);
    QCOMPARE(totalsOf(trace)["Download factor"].bytes, model + sketches);
    QCOMPARE_LT(usage().downloadedBytes, model * 3 / 2);
    QVERIFY(!totalsOf(trace).contains("Upload factor"));

    const CpResult expected = fitCp(*cpu_, tensor, options);
    QCOMPARE_LT(relativeDifference(result.run.startFits, expected.run.startFits), 1e-8);
    VERIFY_NEAR(result.run.stability.value(), expected.run.stability.value(), 1e-6);
    QCOMPARE_LT(relativeDifference(result.model.weights, expected.model.weights), 1e-8);
    for (std::size_t n = 0; n < 3; ++n)
      QCOMPARE_LT(
          relativeDifference(result.model.factors[n].values(), expected.model.factors[n].values()),
          1e-7);
  }

  void extrapolationStaysOnTheDevice_data() {
    ofSeveralStartsOnlyTheBestModelsFactorsCrossTheLink_data();
  }

  void extrapolationStaysOnTheDevice() {
    QFETCH(QString, method);
    QFETCH(bool, unknown);
    const TensorPtr tensor = occupiedCountsOf({700, 500, 20});
    CpOptions options{.rank = 3,
                      .maxIterations = 1,
                      .plain = true,
                      .method = method.toStdString(),
                      .absentUnknown = unknown,
                      .ridge = 0.1};
    options.initial = std::make_shared<const CpModel>(fitCp(*cpu_, tensor, options).model);
    options.plain = false;
    options.maxIterations = 8;
    Trace trace;
    const CpResult result = fitCp(*gpu_, tensor, options, {.trace = &trace});
    QCOMPARE_GT(totalsOf(trace)["Extrapolate"].calls, 0U);
    QCOMPARE(totalsOf(trace)["Download factor"].bytes, sizeof(double) * 4 * 1220);
    QCOMPARE_LT(relativeDifference(result.run.fits, fitCp(*cpu_, tensor, options).run.fits), 1e-7);
  }

  void tuckerStartsOnTheDeviceToo() {
    const TensorPtr tensor = occupiedCountsOf({9000, 5000, 40});
    const TuckerOptions options{.ranks = {4, 4, 4}, .maxIterations = 1, .starts = 3, .plain = true};
    Trace trace;
    const TuckerResult result = fitTucker(*gpu_, tensor, options, {.trace = &trace});
    QCOMPARE(totalsOf(trace)["Download factor"].bytes, 14'040 * 4 * sizeof(double));
    QVERIFY(!totalsOf(trace).contains("Upload factor"));
    QCOMPARE_LT(relativeDifference(result.model.core, fitTucker(*cpu_, tensor, options).model.core),
                1e-6);
  }

  void withoutRoomForASecondSetTheBestStartWaitsOnTheHost() {
    const TensorPtr tensor = occupiedCountsOf({9000, 5000, 20});
    CpOptions options{.rank = 4, .maxIterations = 2, .starts = 4};
    const CpResult expected = fitCp(*cpu_, tensor, options);
    options.memoryLimit =
        planCp(*gpu_, tensor->shape(), statisticsOf(tensor->values()), options).bytes;
    const CpResult result = fitCp(*gpu_, tensor, options);
    QCOMPARE_LE(usage().peakDeviceBytes, *options.memoryLimit);
    QCOMPARE_LT(
        relativeDifference(result.model.factors[0].values(), expected.model.factors[0].values()),
        1e-7);
  }

  void aChainOfThreeProductsUploadsEachOperandOnce_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("names");
    QTest::newRow("SpMM, then dense")
        << "P[i,r] = A[i,j] * Y[j,r]; Q[i,s] = P[i,r] * W[r,s]; R[i,t] = Q[i,s] * V[s,t]" << "AYWV";
    QTest::newRow("in panels that overlap")
        << "P[i,r] = L[i,j] * Y[j,r]; Q[i,s] = P[i,r] * W[r,s]; R[r,s] = P[i,r] * Q[i,s]" << "LYW";
    QTest::newRow("SpGEMM")
        << "P[i,k] = A[i,j] * B[j,k]; Q[i,l] = P[i,k] * C[k,l]; R[i,m] = Q[i,l] * D[l,m]" << "ABCD";
    QTest::newRow("one matrix at two widths")
        << "P[j,r] = B[j,k] * X[k,r]; Q[k,s] = X[k,r] * W[r,s]; S[j,s] = B[j,k] * Q[k,s]; R[j,r,s] "
           "= P[j,r] * S[j,s]"
        << "BXW";
    QTest::newRow("SpGEMM, then SpMM")
        << "P[i,k] = A[i,j] * B[j,k]; Q[i,r] = P[i,k] * X[k,r]; R[i,s] = Q[i,r] * W[r,s]" << "ABXW";
  }
  void aChainOfThreeProductsUploadsEachOperandOnce() {
    QFETCH(QString, text);
    QFETCH(QString, names);
    const TensorPtr expected = evaluated(text.toStdString(), operands_, {cpu_}).tensor;
    for (const Precision precision : {Precision::Float64, Precision::Float32}) {
      const std::uint64_t valueBytes = precision == Precision::Float64 ? 8 : 4;
      std::uint64_t once = 0;
      for (const char name : names.toStdString()) {
        const SparseTensor& operand = *operands_.at({name});
        const std::uint64_t rows = operand.length(0);
        once += operand.isFull() ? rows * ((operand.length(1) * valueBytes + 15) / 16 * 16)
                                 : 8 * (rows + 1) + operand.entryCount() * (4 + valueBytes);
      }
      startAfresh();
      Trace trace;
      const auto [tensor, run, warnings] =
          evaluated(text.toStdString(), operands_, {cpu_, gpu_, true, {precision}}, &trace);
      QCOMPARE_GE(std::ranges::count(run.steps, true, &PlanStep::onGpu), 3);
      // Beside the operands, the kernels are sent only which rows to take, and where to put them.
      const std::uint64_t sent = usage().uploadedBytes - totalsOf(trace)["Upload row plan"].bytes;
      qInfo("The operands have %zu bytes. Sent: %zu.", once, sent);
      QCOMPARE_GE(sent, once);
      QCOMPARE_LE(sent, once + 200);  // Neighbouring panels share an offset.
      QCOMPARE_LT(productDifference(nonzerosOf(*tensor), nonzerosOf(*expected)),
                  productTolerance(precision));
    }
  }

  void oneMttkrpBuildsOneCopy() {
    const std::string text = "M[i,r] = T[i,k,j] * X[k,r] * Y[j,r]";
    std::vector<DenseView> factors{{0, 7},
                                   {800, 7, operands_.at("X")->values().data()},
                                   {700, 7, operands_.at("Y")->values().data()}};
    Buffer<double> values(std::size_t{50} * 7);
    QCOMPARE(gpu_->mttkrp(operands_.at("T"), 0, factors, values, {}, {}).layout, "one sorted copy");
    QCOMPARE_LT(productDifference(values, evaluated(text, operands_, {cpu_}).tensor->values()),
                1e-12);
  }

  void anExpressionFinishesOnTheCpuWhicheverAllocationFails() {
    const std::string text = "P[i,k] = A[i,j] * B[j,k]; Q[i,r] = P[i,k] * X[k,r]";
    const TensorPtr expected = evaluated(text, operands_, {cpu_}).tensor;
    // On so slow a processor, the GPU is the quicker for every product.
    expression::Options options{cpu_, gpu_};
    options.rates.cell = 1e15;
    options.rates.products.spgemmTerm = options.rates.products.spmmColumn = 1e12;
    QVERIFY(evaluated(text, operands_, options).run.usesGpu());
    int moved = 0;
    for (std::uint64_t failing = usage().allocations; failing > 0; --failing) {
      startAfresh({.failingAllocation = failing});
      const auto [tensor, run, warnings] = evaluated(text, operands_, options);
      QCOMPARE_LT(productDifference(tensor->values(), expected->values()), 1e-12);
      QCOMPARE(run.steps.back().onGpu, warnings.empty());
      if (warnings.empty()) continue;
      VERIFY_CONTAINS(warnings[0], "Finished on the CPU");
      ++moved;
    }
    QCOMPARE_GE(moved, 2);
  }

  void noSortRunsOnTheHostForResidentData() {
    const TensorPtr tensor = countsOf({300, 200, 100}, 30'000, 1);
    const std::vector<std::function<MemoryPlan(const CpSetup&, const Job&)>> methods{
        [&](auto& setup, auto& job) { return gpu_->prepareCp(tensor, setup, job)->plan(); },
        [&](auto& setup, auto& job) {
          return gpu_->prepareEntries(tensor, EntryUse::Poisson, setup, job)->plan();
        },
        [&](auto& setup, auto& job) {
          return gpu_->prepareEntries(tensor, EntryUse::RowSolves, setup, job)->plan();
        },
        [&](auto& setup, auto& job) {
          return gpu_
              ->prepareTucker(tensor, {{3, 3, 3}, setup.precision, 1, setup.memoryLimit}, job)
              ->plan();
        }};
    const auto sortsOnHost = [](const Trace& trace) {
      return std::ranges::any_of(trace.totals(), [](const KernelTotal& total) {
        return total.name.starts_with("Sort") && !total.onGpu;
      });
    };
    for (const auto& prepare : methods) {
      startAfresh();
      Trace resident;
      QVERIFY(!prepare({.rank = 3}, {.trace = &resident}).streamed);
      QVERIFY(!sortsOnHost(resident));
      // Three sorted copies were made of the one that came, and no entry went back.
      QCOMPARE_LT(usage().uploadedBytes, 21 * tensor->entryCount());
      QCOMPARE_LE(usage().downloadedBytes, 4U * 603);

      Trace streamed;
      QVERIFY(prepare({.rank = 3, .memoryLimit = 200 << 10}, {.trace = &streamed}).streamed);
      QVERIFY(sortsOnHost(streamed));
    }
  }

  void theMttkrpIsQueuedBeforeTheHostInverts() {
    const TensorPtr tensor = countsOf({30, 20, 10}, 3000, 1);
    Trace trace;
    fitCp(*gpu_, tensor, {.rank = 2, .maxIterations = 1}, {.trace = &trace});
    const std::vector<TraceEvent> events = trace.events();
    const auto inverse = std::ranges::find(events, "Invert Gram product", &TraceEvent::name);
    QVERIFY(inverse != events.end());
    QVERIFY(std::ranges::find(events, "MTTKRP: clear result", &TraceEvent::name) < inverse);

    // The update then does not queue it again.
    const auto workspace = gpu_->prepareCp(tensor, {.rank = 2}, {});
    for (std::size_t n = 0; n < 3; ++n)
      workspace->setFactor(n, randomMatrix(tensor->length(n), 2, n));
    const Matrix transform = randomMatrix(2, 2, 5);
    const Matrix expected = workspace->updateFactor(0, transform).gram;
    workspace->beginMttkrp(0);
    emulator::configure({});
    QCOMPARE_LT(
        relativeDifference(workspace->updateFactor(0, transform).gram.values(), expected.values()),
        1e-12);
    QCOMPARE(usage().launches, 1U);
    QCOMPARE(usage().hostWaits, 1U);
  }
};

QTEST_GUILESS_MAIN(GpuResidencyTest)
#include "residency_test.moc"
