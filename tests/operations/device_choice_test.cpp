#include <QTest>
#include <atomic>

#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/multiply/multiply.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/fit/fitting.hpp"
#include "fibra/operations/fit/tucker_operation.hpp"
#include "fibra/operations/products/expression_operation.hpp"
#include "fibra/operations/products/product_operation.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/testing/calls.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

using Whole = std::int64_t;

/// From their data sheets.
constexpr Card kH100{{3.35e12, 34e12, 67e12, 55e9}, std::uint64_t{80} << 30};
constexpr Card kRtx4060{{272e9, 236e9, 15.1e12, 13e9}, std::uint64_t{8} << 30};

/// How a `MockGpu` behaves, and what has been asked of it.
struct Script {
  Card card = kH100;
  std::string driver = "1";
  double valueError = 0;
  std::size_t mostRank = 1000;
  std::atomic<int> fullOpens = 0;          ///< So many more find it full.
  std::atomic<int> workspacesLeft = 1000;  ///< After these, an allocation fails.
  std::atomic<int> opens = 0;
  std::atomic<int> measures = 0;
};

/// The CPU's kernels with a card's name and rates.
class MockGpu final : public Backend {
 public:
  explicit MockGpu(Script& script) : script_(script) {}

  DeviceKind kind() const override { return DeviceKind::Gpu; }
  std::string description() const override { return "Mock GPU"; }
  std::string identity() const override { return "Mock GPU, driver " + script_.driver; }
  std::uint64_t memoryBytes() const override { return script_.card.memoryBytes; }
  std::optional<Ceilings> measureCeilings() const override {
    ++script_.measures;
    return script_.card.ceilings;
  }
  const Multiplier* multiplier() const override { return cpu_->multiplier(); }

  MemoryPlan planCp(const Shape& /*shape*/, std::uint64_t /*entries*/,
                    const CpSetup& setup) const override {
    if (setup.rank > script_.mostRank) throw DoesNotFit("The factors do not fit.");
    return {};
  }
  std::unique_ptr<CpWorkspace> prepareCp(TensorPtr tensor, const CpSetup& setup,
                                         const Job& job) const override {
    if (--script_.workspacesLeft < 0) throw DoesNotFit("There is no memory left.");
    return cpu_->prepareCp(
        tensor, {setup.rank, setup.precision, setup.valueScale + script_.valueError}, job);
  }

 private:
  Script& script_;
  BackendPtr cpu_ = makeCpuBackend();
};

Devices devicesOf(Script& script, const std::filesystem::path& cardFile = {}) {
  const auto open = [&script]() -> BackendPtr {
    ++script.opens;
    if (--script.fullOpens >= 0) throw DoesNotFit("the GPU is full");
    return std::make_shared<MockGpu>(script);
  };
  return {makeCpuBackend(), open, "", cardFile};
}

/// A small data set that says it has these sizes, which are all that a placement looks at.
Item posingAs(const Shape& shape, std::uint64_t entries, const Shape& real = {9, 8, 7}) {
  Item item = makeDataItem("data", randomTensor(real, 200, Spread::Uniform, 1));
  item.shape = shape;
  std::get<DataFacts>(item.facts).statistics.entries = entries;
  return item;
}

Item mid3() { return posingAs({12'092, 9'184, 28'818}, 9'561'146); }
Item long3() { return posingAs({1'000'000, 1'000'000, 1'000'000}, 10'000'000); }

Arguments rank32(Arguments more = {}) {
  more.insert({{"rank", Whole{32}}, {"iters", Whole{100}}, {"tol", 0.0}, {"threads", Whole{1}}});
  return more;
}

bool onGpu(const BackendPtr& backend) { return backend->kind() == DeviceKind::Gpu; }

/// So many threads, which this computer need not have, make the CPU's seconds so much fewer.
double secondsWith(const DeviceReason& reason, int threads) {
  return reason.cpuSeconds.value() * speedupOf(1) / speedupOf(threads);
}

ExpressionRun plannedOn(const Devices& devices, const std::string& text,
                        const Arguments& arguments) {
  Call call("eval", {}, arguments);
  call.text = text;
  return *estimate(call, {devices}).plan;
}

}  // namespace

class DeviceChoiceTest : public QObject {
  Q_OBJECT

 private slots:
  void smallAndMemoryBoundWorkStaysOnTheCpuAndALongFitDoesNot_data() {
    QTest::addColumn<bool>("isH100");
    QTest::addColumn<bool>("isOpen");
    QTest::newRow("H100") << true << false;
    QTest::newRow("RTX 4060") << false << false;
    QTest::newRow("H100, open already") << true << true;
    QTest::newRow("RTX 4060, open already") << false << true;
  }
  void smallAndMemoryBoundWorkStaysOnTheCpuAndALongFitDoesNot() {
    QFETCH(bool, isH100);
    QFETCH(bool, isOpen);
    Script script{.card = isH100 ? kH100 : kRtx4060};
    const Devices devices = devicesOf(script);
    if (isOpen) devices.card();

    const std::array<Operand, 2> dblp{posingAs({326'186, 326'186}, 1'615'400, {9, 8}),
                                      RandomOperand{326'186, 32}};
    const Estimate spmm = estimateOf("multiply", {dblp[0], dblp[1]}, {}, devices);
    const Placement amino =
        estimateOf("cp", {posingAs({5, 201, 61}, 61'305)}, {{"rank", Whole{5}}}, devices);
    QVERIFY(!onGpu(spmm.backend) && !onGpu(amino.backend));
    QCOMPARE(spmm.reason.text, "moving the data to a GPU would cost more than it saves");
    QCOMPARE(amino.reason.text, "too small to gain from a GPU");
    QCOMPARE(script.opens.load(), isOpen ? 1 : 0);

    const Placement fit = estimateOf("cp", {mid3()}, rank32(), devices);
    QVERIFY(onGpu(fit.backend));
    VERIFY_CONTAINS(fit.reason.text, " on the CPU");
    QCOMPARE_LT(fit.reason.gpuSeconds.value() + 1, secondsWith(fit.reason, 8));
    for (const DeviceReason& reason : {spmm.reason, amino.reason, fit.reason})
      qInfo("CPU %.3g s, GPU %.3g s: %s", reason.cpuSeconds.value(), reason.gpuSeconds.value(),
            reason.text.c_str());
  }

  void aDesktopCardsDoublePrecisionCounts() {
    const auto secondsOn = [](const Card& card, Precision precision) {
      const CpOptions options{.rank = 32, .precision = precision, .absentUnknown = true};
      return secondsOnGpu(cpWork(long3().shape, 10'000'000, options, 32), card).total();
    };
    QCOMPARE_GT(secondsOn(kRtx4060, Precision::Float64),
                8 * secondsOn(kRtx4060, Precision::Float32));
    QCOMPARE_LT(secondsOn(kH100, Precision::Float64), 3 * secondsOn(kH100, Precision::Float32));

    Script script{.card = kRtx4060};
    script.card.ceilings.doubleFlops /= 100;
    QCOMPARE(estimateOf("cp", {mid3()}, rank32(), devicesOf(script)).reason.text,
             "the GPU is slow in double precision");
  }

  void aTensorThatWouldBeStreamedAtLowRankStaysOnTheCpu() {
    Script script{.card = kRtx4060};
    script.card.ceilings.linkBytesPerSecond = 3e9;
    const Item data = posingAs({9000, 9000, 9000}, 100'000'000);
    const Devices devices = devicesOf(script);
    QVERIFY(onGpu(estimateOf("cp", {data}, rank32({{"rank", Whole{4}}}), devices).backend));
    script.card.memoryBytes = 100 << 20;
    QCOMPARE(estimateOf("cp", {data}, rank32({{"rank", Whole{4}}}), devicesOf(script)).reason.text,
             "moving the data to a GPU would cost more than it saves");
  }

  void anExpressionOpensTheGpuOnlyForProductsThatWouldGain() {
    Script script;
    const Devices devices = devicesOf(script);
    const auto planOf = [&](const std::string& text) {
      return plannedOn(devices, text, {{"threads", Whole{1}}});
    };
    QCOMPARE(planOf(R"(s = abs("random:30x30"[i,j]))").deviceReason.text,
             "a GPU would get little of the work");
    QVERIFY(!planOf(R"(C[i,k] = "random:300x300"[i,j] * "random:300x8"[j,k])").usesGpu());
    QCOMPARE(script.opens.load(), 0);
    QVERIFY(planOf(R"(C[i,k] = "random:3000x2000"[i,j] * "random:2000x3001"[j,k])").usesGpu());
  }

  void anExpressionBeyondTheLimitRunsOnTheGpuOrNotAtAll() {
    Script script;
    const Devices devices = devicesOf(script);
    const ExpressionRun plan =
        plannedOn(devices, R"(C[i,k] = "random:300x30"[i,j] * "random:30x100"[j,k])",
                  {{"memory-limit", Whole{200} << 10}});
    QVERIFY(plan.usesGpu() != !plan.refusal.empty());
    QCOMPARE(plan.usesGpu(), plan.deviceReason.text == "it does not fit the CPU's memory");
  }

  void aBandedProductIsNotTakenForOneWhoseTermsFallAtRandom() {
    Coordinates band(2);
    for (Index i = 0; i < 8000; ++i) {
      for (Index j = i; j < std::min(i + 60, Index{8000}); ++j) band.add(std::array{i, j}, 1);
    }
    const SparseTensor a(unlabelledModes({8000, 8000}), std::move(band));
    for (const bool transposed : {false, true}) {
      const SpgemmCounts counts =
          estimateSpgemm(*makeCpuBackend(), a, a, {.transposeA = transposed});
      VERIFY_NEAR(counts.terms / (8000 * 3600), 1, 0.02);
      VERIFY_NEAR(counts.resultEntries / (8000 * 119), 1, 0.05);
    }
  }

  void aCardIsTestedAndMeasuredOnceForItsDriver() {
    const Scratch scratch;
    const std::filesystem::path file = scratch.path("fibra/cards.json");
    Script script{.card = kRtx4060};
    QVERIFY(devicesOf(script, file).card());
    const int afterTest = script.workspacesLeft;
    QCOMPARE_LT(afterTest, 1000);

    const Devices later = devicesOf(script, file);
    QCOMPARE(later.knownCards().at(0).ceilings.doubleFlops, 236e9);
    QCOMPARE_LT(later.startUpSeconds(), devicesOf(script).startUpSeconds());
    QCOMPARE(script.opens.load(), 1);
    QVERIFY(later.card());
    QVERIFY(script.workspacesLeft == afterTest && script.measures == 1);

    script.driver = "2";
    script.valueError = 0.01;
    QVERIFY(devicesOf(script, file).gpu().failedSelfTest);
    QVERIFY(devicesOf(script, file).gpu().failedSelfTest);
  }

  void recordsThatCannotBeReadOrWrittenCostOnlyTime() {
    const Scratch scratch;
    Script script;
    for (const char* text : {"", "[{", "[1]", R"([{"identity": 3, "ceilings": null}])"})
      QVERIFY(devicesOf(script, scratch.write("cards.json", text)).card());
    QVERIFY(devicesOf(script, scratch.path("cards.json") / "beneath a file").card());
    QCOMPARE(script.measures.load(), 5);
  }

  void theCardIsOpenedWhileALargeFileIsRead() {
    Script script;
    const auto opensFor = [&](std::uint64_t bytes) {
      anticipateFit(Call("cp", {}, rank32()), bytes, devicesOf(script));
      return script.opens.load();
    };
    QCOMPARE(opensFor(200'000), 0);
    anticipateFit(Call("cp", {}, {{"rank", Whole{32}}, {"starts", Whole{10}}}), 80'000,
                  devicesOf(script));
    QCOMPARE(opensFor(3'000'000'000), 1);
    QCOMPARE(script.measures.load(), 1);
  }

  void aCardThatWasBrieflyFullIsTriedAgain() {
    Script script{.fullOpens = 1, .workspacesLeft = 0};
    const Devices devices = devicesOf(script);
    VERIFY_CONTAINS(estimateOf("cp", {mid3()}, rank32(), devices).warnings.at(0),
                    "the GPU is full");
    VERIFY_CONTAINS(estimateOf("cp", {mid3()}, rank32(), devices).warnings.at(0),
                    "Mock GPU is full");
    script.workspacesLeft = 1000;
    QVERIFY(onGpu(estimateOf("cp", {mid3()}, rank32(), devices).backend));
  }

  void whatDoesNotFitOneDeviceGoesToTheOther() {
    Script script{.mostRank = 4};
    const Devices devices = devicesOf(script);
    const Placement large = estimateOf("cp", {mid3()}, rank32(), devices);
    QVERIFY(!onGpu(large.backend));
    VERIFY_CONTAINS(large.warnings.at(0), "cannot take the run. The factors do not fit");
    QVERIFY_THROWS_EXCEPTION(DoesNotFit,
                             estimateOf("cp", {mid3()}, rank32({{"device", "gpu"}}), devices));

    const Arguments limited{
        {"rank", Whole{2}}, {"iters", Whole{1}}, {"memory-limit", Whole{1} << 20}};
    QCOMPARE(estimateOf("cp", {mid3()}, limited, devices).reason.text,
             "it does not fit the CPU's memory");
  }

  void aGpuThatFailsItsSelfTestIsNotUsed() {
    Script script{.valueError = 0.01};
    const Devices devices = devicesOf(script);
    const Placement placement = estimateOf("cp", {mid3()}, rank32(), devices);
    QVERIFY(!onGpu(placement.backend));
    VERIFY_CONTAINS(placement.warnings.at(0), "Mock GPU failed its self-test");
    VERIFY_CONTAINS(
        errorOf([&] { estimateOf("cp", {mid3()}, rank32({{"device", "gpu"}}), devices); }),
        "self-test");
  }

  void afterAFailedAllocationAutoFinishesOnTheCpuAndSaysSo() {
    Script script;
    const Devices devices = devicesOf(script);
    devices.card();
    const Item data = posingAs({9, 8, 7}, 100'000'000);
    const Arguments arguments{{"rank", Whole{2}}, {"split-half", "1"}};
    const auto runWith = [&](int workspaces, const char* device) {
      script.workspacesLeft = workspaces;
      Arguments all = arguments;
      all["device"] = device;
      return resultOf("cp", {data}, all, devices);
    };
    const FitRun expected = runWith(0, "cpu").modelFacts()->run.value();

    const Item moved = runWith(0, "auto");
    QVERIFY(!moved.modelFacts()->run->onGpu && moved.modelFacts()->run->fit == expected.fit);
    VERIFY_CONTAINS(moved.warnings.at(0),
                    "Finished on the CPU, as the GPU could not. There is no memory");
    QCOMPARE(moved.record.profile->deviceReason.text, "the GPU could not finish");

    const Item halves = runWith(2, "auto");
    QVERIFY(halves.modelFacts()->run->onGpu &&
            halves.modelFacts()->run->splitHalf == expected.splitHalf);
    VERIFY_CONTAINS(halves.warnings.back(), "Split-half ran on the CPU");
    QVERIFY_THROWS_EXCEPTION(DoesNotFit, runWith(0, "gpu"));
  }

  void aProjectKeepsTheReason() {
    const Scratch scratch;
    Script script;
    const Item data = posingAs({9, 8, 7}, 200);
    const Item model = resultOf("tucker", {data}, {{"ranks", "2,2,2"}}, devicesOf(script));
    exportItem(model, scratch.path("p.fibra").string());
    const DeviceReason reason =
        openProject(scratch.path("p.fibra")).project.items().back().record.profile->deviceReason;
    QCOMPARE(reason.text, "too small to gain from a GPU");
    QVERIFY(reason.cpuSeconds == model.record.profile->deviceReason.cpuSeconds &&
            reason.gpuSeconds > reason.cpuSeconds);
  }
};

QTEST_GUILESS_MAIN(DeviceChoiceTest)
#include "device_choice_test.moc"
