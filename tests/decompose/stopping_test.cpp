#include <QTest>
#include <atomic>
#include <thread>

#include "fibra/base/parallel.hpp"
#include "fibra/compute/tucker_workspace.hpp"
#include "fibra/decompose/tucker.hpp"
#include "planted.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

/// Stops the job in the middle of the update after `updates` whole ones.
struct Countdown {
  int updates = 0;
  std::stop_source stop{};

  void tick() {
    if (updates-- != 0) return;
    stop.request_stop();
    throw Stopped();
  }
};

class StoppingCp final : public CpWorkspace {
 public:
  StoppingCp(std::unique_ptr<CpWorkspace> real, Countdown& countdown)
      : real_(std::move(real)), countdown_(countdown) {}

  MemoryPlan plan() const override { return real_->plan(); }
  void setFactor(std::size_t n, Matrix factor) override { real_->setFactor(n, factor); }
  Matrix factor(std::size_t n) override { return real_->factor(n); }
  Matrix gram(std::size_t n) override { return real_->gram(n); }
  Matrix mttkrp(std::size_t n) override { return real_->mttkrp(n); }
  void scaleColumns(std::size_t n, std::span<const double> scales) override {
    real_->scaleColumns(n, scales);
  }
  FactorUpdate updateFactor(std::size_t n, const Matrix& transform) override {
    countdown_.tick();
    return real_->updateFactor(n, transform);
  }
  FactorUpdate updateNonNegative(std::size_t n, const NonNegativeStep& step) override {
    countdown_.tick();
    return real_->updateNonNegative(n, step);
  }

 private:
  std::unique_ptr<CpWorkspace> real_;
  Countdown& countdown_;
};

class StoppingTucker final : public TuckerWorkspace {
 public:
  StoppingTucker(std::unique_ptr<TuckerWorkspace> real, Countdown& countdown)
      : real_(std::move(real)), countdown_(countdown) {}

  MemoryPlan plan() const override { return real_->plan(); }
  void setFactor(std::size_t n, const Matrix& factor) override { real_->setFactor(n, factor); }
  Matrix factor(std::size_t n) override { return real_->factor(n); }
  void transformFactor(std::size_t n, const Matrix& transform) override {
    real_->transformFactor(n, transform);
  }
  Projection project(std::size_t n, const Matrix& directions) override {
    countdown_.tick();
    return real_->project(n, directions);
  }

 private:
  std::unique_ptr<TuckerWorkspace> real_;
  Countdown& countdown_;
};

class StoppingBackend final : public Backend {
 public:
  explicit StoppingBackend(Countdown& countdown) : countdown_(countdown) {}

  DeviceKind kind() const override { return cpu_->kind(); }
  std::string description() const override { return cpu_->description(); }
  MemoryPlan planCp(const Shape& shape, std::uint64_t entries,
                    const CpSetup& setup) const override {
    return cpu_->planCp(shape, entries, setup);
  }
  std::unique_ptr<CpWorkspace> prepareCp(TensorPtr tensor, const CpSetup& setup,
                                         const Job& job) const override {
    return std::make_unique<StoppingCp>(cpu_->prepareCp(tensor, setup, job), countdown_);
  }
  std::unique_ptr<TuckerWorkspace> prepareTucker(const TensorPtr& tensor, const TuckerSetup& setup,
                                                 const Job& job) const override {
    return std::make_unique<StoppingTucker>(cpu_->prepareTucker(tensor, setup, job), countdown_);
  }

 private:
  BackendPtr cpu_ = makeCpuBackend();
  Countdown& countdown_;
};

/// Just large enough for an update at rank 256 to count as long.
TensorPtr largeTensor() {
  const Shape shape{128, 128, 128};
  return std::make_shared<const SparseTensor>(
      SparseTensor::full(unlabelledModes(shape), randomMatrix(cellsOf(shape), 1, 1).release()));
}

bool same(const Matrix& first, const Matrix& second) {
  return std::ranges::equal(first.values(), second.values());
}

/// Requests a stop ever sooner in an `update` of mode 1, until one comes in time. The workspace
/// must then be as it was, and give what it would have given.
template <class Workspace>
void verifyGivingUp(Workspace& workspace, std::size_t rank, const std::function<void()>& update) {
  const auto start = [&](std::size_t n) { return randomMatrix(128, rank, n); };
  const auto begin = [&] {
    for (std::size_t n = 0; n < 3; ++n) workspace.setFactor(n, start(n));
  };
  begin();
  update();
  const Matrix whole = workspace.factor(1);

  for (int delay = 32;; delay /= 2) {
    begin();
    std::stop_source stop;
    workspace.heed(stop.get_token());
    std::jthread stopper([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(delay));
      stop.request_stop();
    });
    if (delay == 0) stopper.join();
    if (errorOf(update) == Stopped().what()) break;
    QVERIFY(delay > 0);
  }
  QVERIFY(same(workspace.factor(1), start(1)));
  workspace.heed({});
  update();
  QVERIFY(same(workspace.factor(1), whole));
}

}  // namespace

class StoppingTest : public QObject {
  Q_OBJECT

 private slots:
  void loopsWithinAStopScopeEndEarlyAndOthersDoNot() {
    std::stop_source stop;
    std::atomic<int> done = 0;
    const auto nestedLoops = [&] {
      parallelFor(1, [&](std::size_t) {
        parallelFor(100'000, [&](std::size_t) {
          stop.request_stop();
          ++done;
        });
      });
    };
    {
      const StopScope stoppable(stop.get_token());
      QVERIFY_THROWS_EXCEPTION(Stopped, nestedLoops());
    }
    QCOMPARE_LE(done.exchange(0), availableThreads());
    nestedLoops();
    QCOMPARE(done.load(), 100'000);
  }

  void aStoppableLoopTakesEveryStepOrEndsEarly() {
    constexpr std::size_t kSteps = 1'000'003;
    std::stop_source stop;
    std::size_t next = 0;
    const auto loop = [&] {
      stoppableFor(kSteps, [&](std::size_t step) {
        stop.request_stop();
        next += step == next ? 1 : 0;
      });
    };
    {
      const StopScope stoppable(stop.get_token());
      QVERIFY_THROWS_EXCEPTION(Stopped, loop());
    }
    QCOMPARE_LT(std::exchange(next, 0), kSteps / 10);
    loop();
    QCOMPARE(next, kSteps);
  }

  void aLongUpdateGivesUpAndLeavesTheFactor() {
    const TensorPtr tensor = largeTensor();
    const Matrix transform = randomMatrix(256, 256, 9);
    for (const CpuLayout layout : {CpuLayout::Split, CpuLayout::Sorted, CpuLayout::Lean}) {
      const auto workspace = makeCpuBackend(layout)->prepareCp(tensor, {.rank = 256}, {});
      verifyGivingUp(*workspace, 256, [&] { workspace->updateFactor(1, transform); });
    }
  }

  void aLongProjectionGivesUpAndLeavesTheFactor() {
    const auto workspace = makeCpuBackend()->prepareTucker(largeTensor(), {{24, 24, 24}}, {});
    const Matrix directions = randomMatrix(std::size_t{24} * 24, 24, 9);
    verifyGivingUp(*workspace, 24, [&] { workspace->project(1, directions); });
  }

  void cpStoppedInAnyUpdateReportsTheFitOfItsModel() {
    const TensorPtr tensor = observed(plantedModel({7, 6, 5}, 4, 1, true), 0.1);
    for (const char* method : {"als", "nonneg"}) {
      const CpOptions options{
          .rank = 3, .maxIterations = 2, .tolerance = 0, .starts = 2, .method = method};
      // HALS first weighs its start, which is no update of the model.
      const int withoutModel = options.method == "nonneg" ? 2 : 1;
      for (int updates = 0; updates < 12; ++updates) {
        Countdown countdown{updates};
        const auto run = [&] {
          return fitCp(StoppingBackend(countdown), tensor, options, {countdown.stop.get_token()});
        };
        if (updates < withoutModel) {
          QVERIFY_THROWS_EXCEPTION(Stopped, run());
          continue;
        }
        const CpResult result = run();
        QCOMPARE(result.run.stop, StopReason::StoppedByUser);
        VERIFY_NEAR(result.run.fit, trueFit(*tensor, result.model), 1e-8);
      }
    }
  }

  void tuckerStoppedInAnyPassReportsTheFitOfItsModel() {
    const TensorPtr tensor = observed(plantedModel({7, 6, 5}, 4), 0.1);
    for (int passes = 1; passes < 40; ++passes) {
      Countdown countdown{passes};
      const TuckerResult result =
          fitTucker(StoppingBackend(countdown), tensor, {.ranks = {3, 3, 2}, .tolerance = 0},
                    {countdown.stop.get_token()});
      QCOMPARE(result.run.stop, StopReason::StoppedByUser);
      VERIFY_NEAR(result.run.fit, trueFit(*tensor, result.model), 1e-8);
    }
  }
};

QTEST_APPLESS_MAIN(StoppingTest)
#include "stopping_test.moc"
