#include <QTest>

#include "fibra/compute/compare_methods.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/emulator/emulator.hpp"
#include "fibra/gpu/gpu_backend.hpp"
#include "fibra/reference/reference_backend.hpp"
#include "fibra/testing/support.hpp"
#include "usage.hpp"

using namespace fibra;
using namespace fibra::testing;
using emulator::usage;

namespace {

enum class Method { NonNegative, Poisson, RowSolves, Tucker };

EntryUse useOf(Method method) {
  return method == Method::Poisson ? EntryUse::Poisson : EntryUse::RowSolves;
}

/// With the setup's rank in every mode.
TuckerSetup tuckerOf(const SparseTensor& tensor, const CpSetup& setup) {
  return {Shape(tensor.order(), setup.rank), setup.precision, 1, setup.memoryLimit};
}

MemoryPlan compare(Method method, const TensorPtr& tensor, const CpSetup& setup) {
  const BackendPtr gpu = openGpuBackend();
  const BackendPtr reference = makeReferenceBackend();
  if (method == Method::Tucker)
    return compareTucker(*gpu, *reference, tensor, tuckerOf(*tensor, setup));
  if (method == Method::NonNegative) return compareNonNegative(*gpu, *reference, tensor, setup);
  return (method == Method::Poisson ? comparePoisson : compareRowSolves)(*gpu, *reference, tensor,
                                                                         setup);
}

/// A workspace on sorted copies, of either kind.
std::shared_ptr<void> prepare(Method method, const TensorPtr& tensor, const CpSetup& setup,
                              const Job& job = {}) {
  const BackendPtr gpu = openGpuBackend();
  if (method == Method::Tucker) return gpu->prepareTucker(tensor, tuckerOf(*tensor, setup), job);
  return gpu->prepareEntries(tensor, useOf(method), setup, job);
}

MemoryPlan plan(Method method, const SparseTensor& tensor, const CpSetup& setup) {
  const BackendPtr gpu = openGpuBackend();
  return method == Method::Tucker
             ? gpu->planTucker(tensor.shape(), tensor.entryCount(), tuckerOf(tensor, setup))
             : gpu->planEntries(tensor.shape(), tensor.entryCount(), useOf(method), setup);
}

}  // namespace

/// Non-negative CP, Poisson CP, the row solves and Tucker, on the emulator.
class GpuMethodsTest : public QObject {
  Q_OBJECT

  static constexpr std::size_t kRank = 4;
  static constexpr std::array kSortedMethods{Method::Poisson, Method::RowSolves, Method::Tucker};
  /// A copy takes about 110 KB. Mode 0 has rows of several parts.
  const TensorPtr tensor_ = randomTensor({5, 201, 61}, 6000, Spread::Uniform, 1);
  const PoissonStep step_{.weights = std::vector<double>(kRank, 1), .tolerance = 0};
  const Matrix directions_ = randomMatrix(kRank * kRank, kRank, 1);

  template <class Workspace>
  std::unique_ptr<Workspace> withFactors(std::unique_ptr<Workspace> workspace) const {
    for (std::size_t n = 0; n < tensor_->order(); ++n) {
      workspace->setFactor(n, randomMatrix(tensor_->length(n), kRank, n, 0.1));
    }
    return workspace;
  }
  std::unique_ptr<EntryWorkspace> ready(EntryUse use, std::optional<std::uint64_t> limit = {},
                                        Trace* trace = nullptr) const {
    return withFactors(openGpuBackend()->prepareEntries(
        tensor_, use, {.rank = kRank, .memoryLimit = limit}, {.trace = trace}));
  }
  std::unique_ptr<TuckerWorkspace> readyTucker(std::optional<std::uint64_t> limit,
                                               Trace* trace) const {
    return withFactors(openGpuBackend()->prepareTucker(
        tensor_, tuckerOf(*tensor_, {.rank = kRank, .memoryLimit = limit}), {.trace = trace}));
  }

 private slots:
  void init() { startAfresh(); }
  void cleanup() { QCOMPARE(heldByJobs(), 0U); }

  void aLimitStreamsTheTensorAndGivesTheSameResult_data() {
    QTest::addColumn<Method>("method");
    QTest::addColumn<int>("kib");
    QTest::newRow("non-negative") << Method::NonNegative << 64;
    for (const Method method : kSortedMethods) {
      // Room for two copies, for a little more than one, for part of one, and for very little.
      for (const int kib : {280, 170, 64, 22}) {
        QTest::addRow("method %d, %d KiB", static_cast<int>(method), kib) << method << kib;
      }
    }
  }
  void aLimitStreamsTheTensorAndGivesTheSameResult() {
    QFETCH(Method, method);
    QFETCH(int, kib);
    const std::uint64_t limit = kib << 10;
    startAfresh({.seed = limit});
    QVERIFY(compare(method, tensor_, {.rank = 2, .memoryLimit = limit}).streamed);
    QCOMPARE_LE(usage().peakDeviceBytes, limit);
    QCOMPARE_GT(usage().overlappedUploads, 0U);
  }

  void thePlanIsExactlyWhatIsAllocated() {
    for (const Method method : kSortedMethods) {
      for (const Precision precision : {Precision::Float64, Precision::Float32}) {
        std::array<int, 2> outcomes{};
        for (std::uint64_t limit = 4000; limit < 900'000; limit += limit / 7) {
          const CpSetup setup{.rank = 3, .precision = precision, .memoryLimit = limit};
          try {
            const MemoryPlan planned = plan(method, *tensor_, setup);
            startAfresh();
            const auto workspace = prepare(method, tensor_, setup);
            QCOMPARE(usage().peakDeviceBytes, planned.bytes);
            QCOMPARE_LE(planned.bytes, limit);
            ++outcomes[planned.streamed ? 1 : 0];
          } catch (const DoesNotFit&) {
            QCOMPARE(outcomes[0] + outcomes[1], 0);
          }
        }
        QVERIFY(outcomes[0] > 0 && outcomes[1] > 3);
      }
    }
  }

  void tuckerOnLongModesPlansInModestMemory() {
    startAfresh({.memoryBytes = std::uint64_t{80} << 30});
    // One Y alone has 2 GB.
    const TuckerSetup setup{.ranks = {16, 16, 16}, .memoryLimit = 1'400'000'000};
    QVERIFY(!openGpuBackend()->planTucker(Shape(3, 1'000'000), 10'000'000, setup).streamed);
  }

  void whatCannotFitIsRefusedBeforeAnyAllocation() {
    startAfresh({.device = emulator::DeviceModel::Small});
    const auto errorWith = [&](Method method, const CpSetup& setup) {
      try {
        prepare(method, tensor_, setup);
      } catch (const DoesNotFit& error) {
        return std::string(error.what());
      }
      return std::string();
    };
    for (const Method method : kSortedMethods) {
      VERIFY_CONTAINS(errorWith(method, {.rank = 32, .memoryLimit = 64 << 10}),
                      "the factors and their work space need");
    }
    VERIFY_CONTAINS(errorWith(Method::RowSolves, {.rank = 3, .memoryLimit = 11 << 10}),
                    "least room for the tensor");
    VERIFY_CONTAINS(errorWith(Method::RowSolves, {.rank = 112}), "takes ranks up to 111");
    VERIFY_CONTAINS(errorWith(Method::Poisson, {.rank = std::size_t{1} << 40}), "lower the rank");
    QCOMPARE(usage().allocations, 0U);
  }

  void ranksBeyondOneRoundOfLanesAreRight() {
    const TensorPtr tensor = randomTensor({4, 5}, 30, Spread::Uniform, 1);
    compare(Method::NonNegative, tensor, {.rank = 301});
    compare(Method::Poisson, tensor, {.rank = 530});
    compare(Method::RowSolves, tensor, {.rank = 111});
  }

  void aWorkspaceRefusesWhatItWasNotPreparedFor() {
    VERIFY_CONTAINS(errorOf([&] { ready(EntryUse::Poisson)->setRank(5); }), "ranks from 1 to 4");
    VERIFY_CONTAINS(errorOf([&] { ready(EntryUse::Poisson)->solveRows(0, {}); }), "another method");
  }

  void onlyVectorsCrossTheBusInAPoissonUpdate() {
    const auto workspace = ready(EntryUse::Poisson);
    startAfresh();
    QCOMPARE(workspace->updatePoisson(1, step_).updates, 10U);
    QCOMPARE(usage().uploadedBytes, 2 * kRank * sizeof(double));
    QCOMPARE(usage().downloadedBytes, (10 + kRank) * sizeof(double));
    QCOMPARE_LT(usage().globalAtomics, 10 * kRank * tensor_->entryCount() / 8);
  }

  void manyInnerIterationsStopWhereTheReferenceDoes() {
    const TensorPtr counts = std::make_shared<const SparseTensor>(
        SparseTensor::full(unlabelledModes({3, 4}), {2, 5, 2, 0, 3, 3, 9, 1, 4, 2, 6, 7}));
    const auto updatesOn = [&](const BackendPtr& backend) {
      const auto workspace = backend->prepareEntries(counts, EntryUse::Poisson, {.rank = 2}, {});
      Matrix columns(4, 2, 0.125);
      columns(0, 0) = columns(1, 1) = 0.625;
      workspace->setFactor(0, Matrix(3, 2, 1));
      workspace->setFactor(1, columns);
      return workspace->updatePoisson(0, {{1, 2}, 500, 1e-5}).updates;
    };
    const std::size_t expected = updatesOn(makeReferenceBackend());
    QCOMPARE_GT(expected, 16U);
    QCOMPARE_LT(expected, 500U);
    QCOMPARE(updatesOn(openGpuBackend()), expected);
  }

  void skippedIterationsCountNoWork() {
    Trace trace;
    PoissonStep met = step_;
    met.tolerance = INFINITY;
    QCOMPARE(ready(EntryUse::Poisson, {}, &trace)->updatePoisson(0, met).updates, 0U);
    auto totals = totalsOf(trace);
    QCOMPARE(totals["Poisson: Phi"].calls, 1U);
    QCOMPARE(totals["Poisson: update"].calls, 0U);
    QCOMPARE(totals["Skipped kernel"].calls, 28U);
    QCOMPARE(totals["Skipped kernel"].bytes, 0U);
  }

  void aCopyThatFitsIsSentOnceForAllInnerIterations() {
    const auto workspace = ready(EntryUse::Poisson, 170 << 10);
    QVERIFY(workspace->plan().streamed);
    startAfresh();
    workspace->updatePoisson(2, step_);
    VERIFY_NEAR(usage().uploadedBytes, 20.0 * tensor_->entryCount(), 1000);
  }

  void aSmallYIsKeptBetweenCallsForOneMode() {
    Trace trace;
    const auto workspace = readyTucker({}, &trace);
    for (const std::size_t mode : {1, 1, 1, 2, 1}) workspace->project(mode, directions_);
    QCOMPARE(totalsOf(trace)["TTMc"].calls, 3U);
  }

  void everyKernelCopyAndAllocationIsTraced() {
    Trace trace;
    const std::uint64_t limit = 64 << 10;
    const auto poisson = ready(EntryUse::Poisson, limit, &trace);
    for (int turn = 0; turn < 2; ++turn) poisson->updatePoisson(0, {step_.weights, 2, 0});
    poisson->entrySums(step_.weights, 1e-10);
    ready(EntryUse::RowSolves, limit, &trace)->solveRows(0, {});
    const auto tucker = readyTucker(limit, &trace);
    tucker->project(1, directions_);
    withFactors(openGpuBackend()->prepareCp(tensor_, {.rank = kRank}, {.trace = &trace}))
        ->updateNonNegative(1, {step_.weights, step_.weights, Matrix(kRank, kRank)});

    const emulator::Usage traced = usageIn(trace);
    QCOMPARE(traced.allocations, usage().allocations);
    QCOMPARE(traced.launches, usage().launches);
    QCOMPARE(traced.uploadedBytes, usage().uploadedBytes + usage().downloadedBytes);
  }

  void aStopDuringPreparationIsHeeded() {
    std::stop_source source;
    source.request_stop();
    for (const Method method : kSortedMethods) {
      QVERIFY_THROWS_EXCEPTION(Stopped, prepare(method, tensor_, {}, {source.get_token()}));
    }
  }

  void nothingLeaksWhicheverAllocationFails() {
    for (const Method method : kSortedMethods) {
      startAfresh();
      prepare(method, tensor_, {});
      for (std::uint64_t failing = usage().allocations; failing > 0; --failing) {
        startAfresh({.failingAllocation = failing});
        QVERIFY_THROWS_EXCEPTION(DoesNotFit, prepare(method, tensor_, {}));
        cleanup();
      }
    }
  }
};

QTEST_GUILESS_MAIN(GpuMethodsTest)
#include "methods_test.moc"
