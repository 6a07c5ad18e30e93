#include <QTest>
#include <future>
#include <map>

#include "fibra/base/trace.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/emulator/emulator.hpp"
#include "fibra/gpu/cp/plan.hpp"
#include "fibra/reference/reference_backend.hpp"
#include "fibra/testing/support.hpp"
#include "usage.hpp"

using namespace fibra;
using namespace fibra::testing;
using emulator::usage;

namespace {

constexpr GpuOptions kBlco{.layout = GpuLayout::Blco};

MemoryPlan compare(const TensorPtr& tensor, const CpSetup& setup,
                   const GpuOptions& options = kBlco) {
  return compareBackends(*openGpuBackend(options), *makeReferenceBackend(), tensor, setup);
}

/// A workspace with all its factors set. The emulator's counts start after that.
std::unique_ptr<CpWorkspace> ready(const TensorPtr& tensor, const CpSetup& setup,
                                   const GpuOptions& options = kBlco, Trace* trace = nullptr) {
  auto workspace = openGpuBackend(options)->prepareCp(tensor, setup, {.trace = trace});
  for (std::size_t n = 0; n < tensor->order(); ++n) {
    workspace->setFactor(n, randomMatrix(tensor->length(n), setup.rank, n));
  }
  startAfresh();
  return workspace;
}

}  // namespace

/// The GPU back end with one copy in BLCO, on the emulator.
class GpuBackendTest : public QObject {
  Q_OBJECT

  /// About 270 KB in BLCO.
  const TensorPtr tensor_ = randomTensor({5, 201, 61}, 20'000, Spread::Uniform, 1);

 private slots:
  void init() { startAfresh(); }
  void cleanup() { QCOMPARE(heldByJobs(), 0U); }

  void withoutAGpuTheErrorSaysWhy() {
    const auto errorWith = [](emulator::Fault fault) {
      startAfresh({.fault = fault});
      return errorOf([] { openGpuBackend(); });
    };
    QCOMPARE(errorWith(emulator::Fault::NoDriver), "no CUDA driver found");
    QCOMPARE(errorWith(emulator::Fault::NoDevice), "no CUDA device found");
    QCOMPARE(errorWith(emulator::Fault::OldDriver),
             "the driver supports CUDA 12.4, and 13.0 is needed");
  }

  void theSelfTestPassesOnlyOnAGpuThatComputesRightly() {
    const auto test = [] { selfTest(*openGpuBackend(), *makeReferenceBackend()); };
    QCOMPARE(errorOf(test), "(no error)");
    startAfresh({.fault = emulator::Fault::WrongSums});
    VERIFY_CONTAINS(errorOf(test), "is off by");
  }

  void aLimitStreamsTheTensorAndGivesTheSameResult_data() {
    QTest::addColumn<std::uint64_t>("limit");
    for (const std::uint64_t kib : {256, 128, 64, 24, 18}) {
      QTest::addRow("%d KiB", static_cast<int>(kib)) << (kib << 10);
    }
  }
  void aLimitStreamsTheTensorAndGivesTheSameResult() {
    QFETCH(std::uint64_t, limit);
    const MemoryPlan plan = compare(tensor_, {.rank = 3, .memoryLimit = limit});
    QVERIFY(plan.streamed);
    QCOMPARE_LE(usage().peakDeviceBytes, limit);
    QCOMPARE_GE(usage().peakDeviceBytes, limit * 7 / 8);
  }

  void aTensorBeyondFreeMemoryIsStreamedInAnyOrderOfWork() {
    for (std::uint64_t seed = 1; seed <= 6; ++seed) {
      startAfresh({.memoryBytes = 200 << 10, .seed = seed});
      QVERIFY(compare(tensor_, {.rank = 4}).streamed);
    }
  }

  void thePlanIsExactlyWhatIsAllocated() {
    const BackendPtr backend = openGpuBackend(kBlco);
    const TensorPtr wide = randomTensor(Shape(8, 600), 3000, Spread::Uniform, 2);
    for (const TensorPtr& tensor : {tensor_, wide}) {
      for (const Precision precision : {Precision::Float64, Precision::Float32}) {
        int streamed = 0;
        for (std::uint64_t limit = 10'000; limit < 600'000; limit += limit / 9) {
          const CpSetup setup{.rank = 2, .precision = precision, .memoryLimit = limit};
          try {
            const MemoryPlan plan = backend->planCp(tensor->shape(), tensor->entryCount(), setup);
            const auto workspace = backend->prepareCp(tensor, setup, {});
            QCOMPARE(usageWithoutIdle().deviceBytes, plan.bytes);
            QCOMPARE(workspace->plan().layout, plan.layout);
            QCOMPARE_LE(plan.bytes, limit);
            streamed += plan.streamed ? 1 : 0;
          } catch (const DoesNotFit&) {
            QCOMPARE(streamed, 0);
          }
        }
        QCOMPARE_GT(streamed, 3);
      }
    }
  }

  void billionsOfEntriesArePlannedIfTheHostHasRoom() {
    const auto planWith = [](std::uint64_t hostGiB) {
      gpu::Device device = gpu::openDevice();
      device.launchCost = 50'000'000'000;
      return gpu::makePlan({8'211'298, 176'962, 8'116'559}, 4'687'474'081, {.rank = 32}, {}, device,
                           {std::uint64_t{40} << 30, hostGiB << 30})
          .summary;
    };
    const MemoryPlan plan = planWith(128);
    VERIFY_CONTAINS(plan.layout, "of 2,236 pieces resident");
    QCOMPARE_LE(plan.bytes, plan.availableBytes);
    QCOMPARE_GT(plan.bytes, std::uint64_t{39} << 30);
    VERIFY_CONTAINS(errorOf([&] { planWith(100); }), "of main memory, and 100");
  }

  void factorsThatDoNotFitAreRefusedBeforeAnyAllocation() {
    const auto errorWith = [&](const CpSetup& setup) {
      return errorOf([&] { openGpuBackend()->prepareCp(tensor_, setup, {}); });
    };
    const CpSetup limited{.rank = 32, .memoryLimit = 64 << 10};
    VERIFY_CONTAINS(errorWith(limited), "need 133");
    VERIFY_CONTAINS(errorWith(limited), "the memory limit is 64");
    VERIFY_CONTAINS(errorWith({.rank = 3, .memoryLimit = 16 << 10}), "least room for the tensor");
    VERIFY_CONTAINS(errorWith({.rank = 20'000}), "it has only 960");
    VERIFY_CONTAINS(errorWith({.rank = std::size_t{1} << 40}), "Gram matrix alone");
    QCOMPARE(usage().allocations, 0U);
  }

  void whatFitsStaysResidentAndTheRestIsPinnedOnce() {
    const auto workspace = ready(tensor_, {.rank = 3, .memoryLimit = 256 << 10});
    workspace->mttkrp(0);
    startAfresh();
    workspace->mttkrp(1);
    QCOMPARE_GT(usage().uploadedBytes, 0U);
    QCOMPARE_LT(usage().uploadedBytes, 16 * tensor_->entryCount() / 4);
    QCOMPARE(usage().allocations + usage().pageableBytes, 0U);
  }

  void onlySmallMatricesCrossTheBusInAnUpdate() {
    ready(tensor_, {.rank = 8})->updateFactor(1, randomMatrix(8, 8, 1));
    QCOMPARE(usage().uploadedBytes, 8 * 8 * sizeof(double));
    QCOMPARE(usage().downloadedBytes, 9 * 8 * sizeof(double));
  }

  void shortModesAreHierarchicalAndLongOnesAreNot() {
    Trace trace;
    const auto workspace = ready(tensor_, {.rank = 32}, kBlco, &trace);
    workspace->mttkrp(1);
    QVERIFY(!totalsOf(trace).contains("MTTKRP (hierarchical)"));
    workspace->mttkrp(2);
    QCOMPARE(totalsOf(trace)["MTTKRP (register)"].calls, 1U);
    QCOMPARE(totalsOf(trace)["MTTKRP (hierarchical)"].calls, 1U);
  }

  void eachLevelOfConflictResolutionSavesAtomics() {
    const auto atomicsWith = [&](ConflictResolution resolution) {
      // On a larger device each thread block would have only one tile to sum.
      const emulator::Settings small{.device = emulator::DeviceModel::Small};
      startAfresh(small);
      const auto workspace = ready(tensor_, {.rank = 4}, {.resolution = resolution});
      startAfresh(small);
      workspace->mttkrp(0);
      return usage().globalAtomics;
    };
    const std::uint64_t inRegisters = atomicsWith(ConflictResolution::Register);
    QCOMPARE_LT(inRegisters, 4 * tensor_->entryCount() / 40);
    QCOMPARE_LT(atomicsWith(ConflictResolution::Hierarchical), inRegisters / 4);
  }

  void thousandsOfBlocksGoInOneLaunch() {
    const TensorPtr tensor = randomTensor(Shape(8, 70'000), 3000, Spread::Uniform, 5);
    ready(tensor, {.rank = 1})->mttkrp(7);
    QCOMPARE(usage().launches, 1U);
    compare(tensor, {.rank = 1});
  }

  void aRankOfManyPanelsIsRight() {
    compare(randomTensor({9, 70}, 200, Spread::Uniform, 1), {.rank = 777});
  }

  void everyKernelCopyAndAllocationIsTraced() {
    Trace trace;
    const CpSetup setup{.rank = 3, .memoryLimit = 128 << 10};
    const auto workspace = openGpuBackend()->prepareCp(tensor_, setup, {.trace = &trace});
    for (std::size_t n = 0; n < 3; ++n) workspace->setFactor(n, Matrix(tensor_->length(n), 3, 1));
    workspace->gram(0);
    workspace->mttkrp(2);
    workspace->scaleColumns(0, std::vector<double>(3, 2));
    workspace->updateFactor(0, Matrix(3, 3, 1));

    const emulator::Usage traced = usageIn(trace);
    std::map<std::string, double> laneEnds;
    for (const TraceEvent& event : trace.events()) {
      QCOMPARE_GT(event.bytes, 0U);
      QCOMPARE_GE(event.start, laneEnds[event.lane]);
      laneEnds[event.lane] = event.start + event.seconds;
    }
    QCOMPARE(traced.allocations, usage().allocations);
    QCOMPARE(traced.launches, usage().launches);
    QCOMPARE(traced.uploadedBytes, usage().uploadedBytes + usage().downloadedBytes);
    QCOMPARE(laneEnds.size(), 5U);  // The host, the main stream, and three for slots and the link.
  }

  void anMttkrpsLeastBytesAreTheTensorAndEachFactorOnce() {
    Trace trace;
    ready(tensor_, {.rank = 4}, kBlco, &trace)->mttkrp(1);
    VERIFY_NEAR(totalsOf(trace)["MTTKRP (hierarchical)"].leastBytes(),
                16.0 * tensor_->entryCount() + (5 + 201 + 61) * 32, 256);
  }

  void aStopDuringPreparationIsHeeded() {
    std::stop_source source;
    const Job job{.stop = source.get_token(),
                  .onProgress = [&](const Progress&) { source.request_stop(); }};
    QVERIFY_THROWS_EXCEPTION(Stopped, openGpuBackend()->prepareCp(tensor_, {.rank = 3}, job));
  }

  void piecesThatCannotBePinnedAreStreamedAllTheSame() {
    const CpSetup setup{.rank = 3, .memoryLimit = 128 << 10};
    openGpuBackend()->prepareCp(tensor_, setup, {});
    startAfresh({.failingAllocation = usage().allocations});
    compare(tensor_, setup, {});
    QCOMPARE_GT(usage().pageableBytes, 0U);
  }

  void twoJobsShareTheBackEnd() {
    const BackendPtr backend = openGpuBackend();
    const auto job = [&](const CpSetup& setup) {
      return errorOf([&] { compareBackends(*backend, *makeReferenceBackend(), tensor_, setup); });
    };
    auto other = std::async(std::launch::async, job, CpSetup{.rank = 3, .memoryLimit = 64 << 10});
    QCOMPARE(job({.rank = 9, .precision = Precision::Float32}), "(no error)");
    QCOMPARE(other.get(), "(no error)");
  }
};

QTEST_GUILESS_MAIN(GpuBackendTest)
#include "backend_test.moc"
