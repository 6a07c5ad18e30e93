#include "fibra/cpu/cpu_backend.hpp"

#include <hwy/targets.h>

#include <QTest>
#include <set>

#include "fibra/base/parallel.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/conformance/suite.hpp"
#include "fibra/cpu/cp/row_sums.hpp"
#include "fibra/decompose/cp_als.hpp"
#include "fibra/reference/reference_backend.hpp"
#include "fibra/tensor/subset.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

constexpr std::array kLayouts{CpuLayout::Split, CpuLayout::Sorted, CpuLayout::Dense,
                              CpuLayout::Lean};

std::string layoutFor(const TensorPtr& tensor, const CpSetup& setup) {
  return compareBackends(*makeCpuBackend(), *makeReferenceBackend(), tensor, setup).layout;
}

/// Against the reference, and on one thread against all, for real values and for counts.
void checkSums(CpuLayout layout, const TensorPtr& real) {
  Coordinates entries = entriesWhere(*real, [](std::size_t) { return true; });
  for (double& value : entries.values) value = std::ceil(4 * std::abs(value));
  const auto counts = std::make_shared<const SparseTensor>(real->modes(), std::move(entries));
  for (const TensorPtr& tensor : {real, counts}) {
    for (const CpSetup setup :
         {CpSetup{.rank = 47}, CpSetup{.rank = 70, .precision = Precision::Float32}})
      compareBackends(*makeCpuBackend(layout), *makeReferenceBackend(), tensor, setup);
    std::array<CpModel, 2> models;
    for (const int threads : {0, 1}) {
      withThreads(threads, [&] {
        models[threads] =
            fitCp(*makeCpuBackend(layout), tensor, {.rank = 32, .maxIterations = 2, .tolerance = 0})
                .model;
      });
    }
    QVERIFY(models[0].factors == models[1].factors);
  }
}

/// Right in all but the scale of the values.
class SlightlyWrongBackend final : public Backend {
 public:
  DeviceKind kind() const override { return DeviceKind::Cpu; }
  std::string description() const override { return {}; }
  MemoryPlan planCp(const Shape&, std::uint64_t, const CpSetup&) const override { return {}; }
  std::unique_ptr<CpWorkspace> prepareCp(TensorPtr tensor, const CpSetup& setup,
                                         const Job& job) const override {
    CpSetup wrong = setup;
    wrong.valueScale *= 1.001;
    return makeReferenceBackend()->prepareCp(tensor, wrong, job);
  }
};

}  // namespace

class CpuBackendTest : public QObject {
  Q_OBJECT

 private slots:
  void cleanup() { hwy::SetSupportedTargetsForTest(0); }

  void everyLayoutConformsOnEveryInstructionSet_data() {
    QTest::addColumn<qint64>("target");
    QTest::addColumn<int>("layout");
    std::set<std::string> seen;
    for (std::int64_t rest = hwy::SupportedTargets(); rest != 0; rest &= rest - 1) {
      const std::int64_t targets = rest;
      hwy::SetSupportedTargetsForTest(targets);
      const std::string name = makeCpuBackend()->description();
      if (!seen.insert(name).second) continue;
      for (const CpuLayout layout : kLayouts) {
        QTest::addRow("%s, layout %d", name.c_str(), static_cast<int>(layout))
            << qint64{targets} << static_cast<int>(layout);
      }
    }
  }

  void everyLayoutConformsOnEveryInstructionSet() {
    QFETCH(qint64, target);
    QFETCH(int, layout);
    hwy::SetSupportedTargetsForTest(target);
    const BackendPtr backend = makeCpuBackend(static_cast<CpuLayout>(layout));
    std::vector<conformance::Case> cases = conformance::suite();
    for (const conformance::Case& item : conformance::methodSuite()) {
      // The other kernels have at most these two layouts.
      if (item.name.starts_with("non-negative") || CpuLayout{layout} == CpuLayout::Sorted ||
          CpuLayout{layout} == CpuLayout::Dense)
        cases.push_back(item);
    }
    for (const conformance::Case& item : cases) {
      QCOMPARE(item.name + ": " + errorOf([&] { item.check(*backend); }),
               item.name + ": (no error)");
    }
  }

  void theSuiteAndTheSelfTestCatchASmallError() {
    const SlightlyWrongBackend wrong;
    for (const conformance::Case& item : conformance::suite()) {
      if (item.name.starts_with("0 entries")) continue;
      QVERIFY2(errorOf([&] { item.check(wrong); }) != "(no error)", item.name.c_str());
    }
    VERIFY_CONTAINS(errorOf([&] { selfTest(wrong, *makeCpuBackend()); }),
                    "MTTKRP of mode 1 is off");
  }

  void theLayoutFollowsTheData() {
    QCOMPARE(layoutFor(randomTensor({30, 24, 20, 25}, 100'000, Spread::Uniform, 1), {.rank = 8}),
             "split after mode 2");
    QCOMPARE(layoutFor(randomTensor({900, 900, 900}, 50'000, Spread::Uniform, 1), {.rank = 8}),
             "a sorted copy for each mode");
  }

  void wideTablesThatOutgrowTheCacheGiveTheSameSumsInPanels() {
    const auto check = [](CpuLayout layout, const TensorPtr& tensor, const CpSetup& setup) {
      return compareBackends(*makeCpuBackend(layout), *makeReferenceBackend(), tensor, setup)
          .layout;
    };
    // The short mode has rows that are summed in pieces. No rank here is whole panels.
    const TensorPtr tall = randomTensor({40, 6000, 6000}, 250'000, Spread::Uniform, 1);
    QVERIFY((cpu::Gathering{40, 12'000, 2 * tall->entryCount(), 800}.suitsPanels()));
    QCOMPARE(check(CpuLayout::Sorted, tall, {.rank = 100}), "a sorted copy for each mode");
    QCOMPARE(check(CpuLayout::Sorted, tall, {.rank = 200, .precision = Precision::Float32}),
             "a sorted copy for each mode");

    const TensorPtr flat = randomTensor({12'000, 12, 12}, 500'000, Spread::Uniform, 1);
    QVERIFY((cpu::Gathering{144, 12'000, flat->entryCount(), 800}.suitsPanels()));
    QCOMPARE(check(CpuLayout::Split, flat, {.rank = 100}), "split after mode 1");
  }

  void tilesGiveTheSumsOfRowsOnAnyNumberOfThreads() {
    const auto tiled = [](std::uint64_t rows, std::uint64_t entries,
                          const std::vector<std::uint64_t>& tables) {
      return cpu::Tiling::of(rows, entries, tables, 256).has_value();
    };
    // Both have rows that are summed in pieces, and empty ones.
    const TensorPtr longModes = randomTensor({60'000, 50, 300}, 150'000, Spread::Skewed, 1);
    const TensorPtr shortModes = randomTensor({40, 9, 50, 30}, 400'000, Spread::Skewed, 2);
    QVERIFY(tiled(50, longModes->entryCount(), {60'000, 300}));
    QVERIFY(tiled(360, shortModes->entryCount(), {1500}));
    checkSums(CpuLayout::Sorted, longModes);
    // Here the copy in the tensor's own order has the tiles.
    checkSums(CpuLayout::Sorted, randomTensor({50, 60'000, 300}, 150'000, Spread::Skewed, 1));
    checkSums(CpuLayout::Split, shortModes);
  }

  void longFibresShareTheirRowsAndGiveTheSameSums() {
    const auto flopsOfAnEntry = [](const TensorPtr& tensor) {
      Trace trace;
      const auto workspace =
          makeCpuBackend(CpuLayout::Sorted)->prepareCp(tensor, {.rank = 8}, {.trace = &trace});
      for (std::size_t n = 0; n < tensor->order(); ++n)
        workspace->setFactor(n, randomMatrix(tensor->length(n), 8, n, 0));
      workspace->mttkrp(1);
      const std::vector<KernelTotal> totals = trace.totals();
      const auto isMttkrp = [](const KernelTotal& each) { return each.name.starts_with("MTTKRP"); };
      return std::ranges::find_if(totals, isMttkrp)->flops / (8 * tensor->entryCount());
    };
    QCOMPARE(flopsOfAnEntry(randomTensor({90, 900, 900}, 50'000, Spread::Uniform, 1)), 3U);
    QVERIFY((cpu::Gathering{6, 30'040, 1'000'000, 384}.suitsPanels()));
    // The first is prefetched and summed in panels. All have rows that are summed in pieces.
    for (const TensorPtr& tensor : {randomTensor({40, 6, 30'000}, 1'200'000, Spread::Uniform, 1),
                                    randomTensor({50, 9, 400}, 60'000, Spread::Skewed, 2),
                                    randomTensor({7, 5, 3, 8, 90}, 40'000, Spread::Skewed, 3)}) {
      QCOMPARE(flopsOfAnEntry(tensor), 2U);
      for (std::int64_t rest = hwy::SupportedTargets(); rest != 0; rest &= rest - 1) {
        hwy::SetSupportedTargetsForTest(rest);
        checkSums(CpuLayout::Sorted, tensor);
        if (tensor->length(2) > 1000) break;
      }
      cleanup();
    }
  }

  void aTightLimitGivesTheLeanLayout() {
    const TensorPtr tensor = randomTensor({900, 900, 900}, 50'000, Spread::Skewed, 1);
    const CpSetup setup{.rank = 8, .memoryLimit = 600'000};
    QCOMPARE(layoutFor(tensor, setup), "no copy of the tensor");
    QCOMPARE_LE(makeCpuBackend()->planCp(tensor->shape(), tensor->entryCount(), setup).bytes,
                600'000U);
  }

  void aFactorChangesHandsWithoutACopyWhereItNeedsNoPadding() {
    const TensorPtr tensor = randomTensor({50, 40}, 300, Spread::Uniform, 1);
    for (const std::size_t rank : {16, 7}) {
      const auto workspace = makeCpuBackend()->prepareCp(tensor, {.rank = rank}, {});
      const Matrix factor = randomMatrix(40, rank, 1, 0);
      // The second round shows that a taken factor can be set again.
      for (int round = 0; round < 2; ++round) {
        Matrix given = factor;
        const double* memory = given.values().data();
        workspace->setFactor(1, std::move(given));
        const Matrix taken = workspace->takeFactor(1);
        QVERIFY(taken == factor);
        if (rank == 16) QCOMPARE(taken.values().data(), memory);
      }
    }
  }

  void sharedValuesGiveTheBitsOfCopiedOnes() {
    const TensorPtr tensor = randomTensor({30, 240, 20}, 5000, Spread::Uniform, 3);
    for (const CpuLayout layout : {CpuLayout::Split, CpuLayout::Sorted}) {
      const auto unscaledMttkrp = [&](double scale) {
        const auto workspace =
            makeCpuBackend(layout)->prepareCp(tensor, {.rank = 5, .valueScale = scale}, {});
        for (std::size_t n = 0; n < 3; ++n)
          workspace->setFactor(n, randomMatrix(tensor->length(n), 5, n, 0));
        Matrix result = workspace->mttkrp(0);
        for (double& value : result.values()) value /= scale;
        return result;
      };
      // The values are shared under the first scale, and copied under the second.
      QVERIFY(unscaledMttkrp(0x1p-10) == unscaledMttkrp(0x1p-100));
    }
  }

  void theBitsDoNotDependOnTheThreads() {
    if (availableThreads() < 2) QSKIP("This machine has one thread");
    const TensorPtr tensor = randomTensor({3, 5000, 40, 30}, 150'000, Spread::Skewed, 2);
    for (const CpuLayout layout : kLayouts) {
      std::array<CpModel, 2> models;
      for (const int threads : {0, 1}) {
        withThreads(threads, [&] {
          models[threads] =
              fitCp(*makeCpuBackend(layout), tensor, {.rank = 7, .maxIterations = 3}).model;
        });
      }
      QVERIFY(models[0].weights == models[1].weights);
      QVERIFY(models[0].factors == models[1].factors);
    }
  }
};

QTEST_APPLESS_MAIN(CpuBackendTest)
#include "cpu_backend_test.moc"
