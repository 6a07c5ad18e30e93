#include <QTest>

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

constexpr std::size_t kRank = 32;

struct Traffic {
  double loadedBytes;
  double atomics;
};

/// For each entry and mode, in the MTTKRPs of a sweep during which every factor changes.
Traffic sweep(const TensorPtr& tensor, GpuLayout layout) {
  const auto workspace = openGpuBackend({.layout = layout})->prepareCp(tensor, {.rank = kRank}, {});
  const auto set = [&](std::size_t n) {
    workspace->setFactor(n, randomMatrix(tensor->length(n), kRank, n));
  };
  for (std::size_t n = 0; n < tensor->order(); ++n) set(n);
  startAfresh();
  for (std::size_t n = 0; n < tensor->order(); ++n) {
    workspace->mttkrp(n);
    set(n);
  }
  const auto visits = static_cast<double>(tensor->order() * tensor->entryCount());
  const Traffic traffic{usage().loadedBytes / visits, usage().globalAtomics / visits};
  qInfo("%-28s %4.0f bytes loaded, %5.2f atomics", workspace->plan().layout.c_str(),
        traffic.loadedBytes, traffic.atomics);
  return traffic;
}

std::string layoutFor(const Shape& shape, std::uint64_t entries, std::uint64_t freeBytes) {
  return gpu::makePlan(shape, entries, {.rank = kRank}, {}, gpu::openDevice(),
                       {freeBytes, UINT64_MAX})
      .summary.layout;
}

}  // namespace

/// CP on sorted copies and on a split tensor, on the emulator.
class GpuListsTest : public QObject {
  Q_OBJECT

 private slots:
  void init() { startAfresh(); }
  void cleanup() { QCOMPARE(heldByJobs(), 0U); }

  void sortedCopiesSaveAtomicsAndTheLoadsAlongFibres() {
    const TensorPtr tensor = randomTensor({1500, 24, 1500}, 60'000, Spread::Skewed, 1);
    const Traffic single = sweep(tensor, GpuLayout::Blco);
    const Traffic copies = sweep(tensor, GpuLayout::Automatic);
    QCOMPARE_LT(copies.loadedBytes, 0.7 * single.loadedBytes);
    QCOMPARE_LT(copies.atomics, 0.3 * single.atomics);
  }

  void aSplitServesAllModesFromTwoPasses() {
    const TensorPtr tensor = randomTensor({120, 12, 10, 130}, 60'000, Spread::Uniform, 2);
    const Traffic single = sweep(tensor, GpuLayout::Blco);
    const Traffic split = sweep(tensor, GpuLayout::Automatic);
    QCOMPARE_LT(split.loadedBytes, 0.25 * single.loadedBytes);
    QCOMPARE_LT(split.atomics, single.atomics);
  }

  void theShapeAndTheMemoryPickTheLayout() {
    constexpr std::uint64_t kGiB = 1 << 30;
    QCOMPARE(layoutFor({182, 24, 229, 228}, 2'607'931, kGiB), "split after mode 2");
    const Shape nell{12'092, 9'184, 28'818};
    QCOMPARE(layoutFor(nell, 76'879'419, 16 * kGiB), "a sorted copy for each mode");
    QCOMPARE(layoutFor(nell, 76'879'419, 4 * kGiB), "BLCO, resident");
    VERIFY_CONTAINS(layoutFor(nell, 76'879'419, kGiB), "pieces resident");
    QCOMPARE(layoutFor(nell, std::uint64_t{1} << 31, 1024 * kGiB), "BLCO, resident");
  }

  void thePlanIsThePeakAndTheSortsShareIsFreed() {
    const TensorPtr tensor = randomTensor({9, 31, 7, 20}, 5000, Spread::Skewed, 3);
    for (const GpuLayout layout : {GpuLayout::Sorted, GpuLayout::Split}) {
      for (const Precision precision : {Precision::Float64, Precision::Float32}) {
        startAfresh();
        const auto workspace = openGpuBackend({.layout = layout})
                                   ->prepareCp(tensor, {.rank = 5, .precision = precision}, {});
        QCOMPARE(usage().peakDeviceBytes, workspace->plan().bytes);
        QCOMPARE_LT(usageWithoutIdle().deviceBytes + 36 * tensor->entryCount(),
                    usage().peakDeviceBytes);
      }
    }
  }

  void theTensorCrossesTheBusOnceAndUnsorted() {
    const TensorPtr tensor = randomTensor({90, 300, 70}, 5000, Spread::Skewed, 4);
    openGpuBackend({.layout = GpuLayout::Sorted})->prepareCp(tensor, {.rank = 5}, {});
    QCOMPARE(usage().uploadedBytes, 20 * tensor->entryCount());
    QCOMPARE(usage().downloadedBytes, 0U);
  }

  void aSplitAtEveryPointIsRightInAnyOrderOfWork() {
    for (std::size_t point = 1; point < 5; ++point) {
      // The long modes lie on either side of the cheapest point.
      Shape shape(5, 2);
      shape[point - 1] = shape[point] = 70;
      startAfresh({.seed = point});
      const TensorPtr tensor = randomTensor(shape, 3000, Spread::Skewed, point);
      const MemoryPlan plan = compareBackends(*openGpuBackend({.layout = GpuLayout::Split}),
                                              *makeReferenceBackend(), tensor, {.rank = 7});
      QCOMPARE(plan.layout, "split after mode " + std::to_string(point));
    }
  }

  void aDenseTensorIsAnArrayWithoutIndices() {
    // The rows of X end within a pack, and the ranks take each of the dense kernels.
    for (const Shape& shape : {Shape{9, 11, 7}, Shape{5, 21, 3, 27}, Shape{130, 75}}) {
      const TensorPtr tensor = randomTensor(shape, cellsOf(shape), Spread::Uniform, 1);
      for (const CpSetup setup :
           {CpSetup{.rank = 3}, CpSetup{.rank = 37, .precision = Precision::Float32}}) {
        QCOMPARE(compareBackends(*openGpuBackend({.launchCost = 20'000}), *makeReferenceBackend(),
                                 tensor, setup)
                     .layout,
                 "a dense array");
      }
    }
    const Matrix cells = randomMatrix(40, 30 * 20, 1);
    const auto full = std::make_shared<const SparseTensor>(SparseTensor::full(
        unlabelledModes({40, 30, 20}), {cells.values().begin(), cells.values().end()}));
    QCOMPARE_LT(sweep(full, GpuLayout::Automatic).loadedBytes,
                0.5 * sweep(full, GpuLayout::Split).loadedBytes);
    startAfresh();
    const auto workspace = openGpuBackend()->prepareCp(full, {.rank = 5}, {});
    QCOMPARE(usage().peakDeviceBytes, workspace->plan().bytes);
    QCOMPARE(compareBackends(*openGpuBackend(), *makeReferenceBackend(), full, {.rank = 5}).layout,
             "a dense array");
  }

  void aStopDuringPreparationIsHeeded() {
    std::stop_source source;
    const Job job{.stop = source.get_token(),
                  .onProgress = [&](const Progress&) { source.request_stop(); }};
    const TensorPtr tensor = randomTensor({9, 30, 7}, 500, Spread::Skewed, 4);
    QVERIFY_THROWS_EXCEPTION(
        Stopped,
        openGpuBackend({.layout = GpuLayout::Sorted})->prepareCp(tensor, {.rank = 3}, job));
  }
};

QTEST_GUILESS_MAIN(GpuListsTest)
#include "lists_test.moc"
