#include <QTest>

#include "fibra/compute/entry_workspace.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/compute/tucker_workspace.hpp"
#include "fibra/gpu/gpu_backend.hpp"
#include "fibra/gpu/runtime/device.hpp"
#include "fibra/testing/support.hpp"
#include "usage.hpp"

using namespace fibra;
using namespace fibra::testing;
using emulator::usage;

namespace {

constexpr std::uint64_t kLaunchCost = 300'000;
constexpr std::size_t kRank = 8;

template <class Workspace>
std::unique_ptr<Workspace> withFactors(std::unique_ptr<Workspace> workspace,
                                       const SparseTensor& tensor) {
  for (std::size_t n = 0; n < tensor.order(); ++n)
    workspace->setFactor(n, randomMatrix(tensor.length(n), kRank, n, 0.1));
  return workspace;
}

}  // namespace

/// How work is cut into launches, for Stop, a display's watchdog, and copies that overlap.
class GpuLaunchesTest : public QObject {
  Q_OBJECT

  using Run = std::function<void(const Backend&, const Job&)>;

  const TensorPtr tensor_ = randomTensor({6000, 300, 9}, 20'000, Spread::Skewed, 1);
  const TensorPtr matrix_ = randomTensor({3000, 3000}, 30'000, Spread::Uniform, 2);
  const SparseView a_{3000, matrix_->sliceOffsets(), matrix_->indices(1), matrix_->values()};
  const Matrix tall_ = randomMatrix(3000, 48, 3);
  const std::vector<double> ones_ = std::vector<double>(kRank, 1);

  static Run dense(std::size_t rows, std::size_t columns, bool transposed, std::size_t width) {
    return [=](const Backend& gpu, const Job& job) {
      Matrix c(transposed ? columns : rows, width);
      gpu.multiplier()->multiply(Matrix(rows, columns, 1).view(), transposed,
                                 Matrix(transposed ? rows : columns, width, 1).view(), c.values(),
                                 {}, job);
    };
  }

  std::map<std::string, Run> products() const {
    return {{"SpMM",
             [&](const Backend& gpu, const Job& job) {
               Matrix c(3000, 48);
               gpu.multiplier()
                   ->prepare(Kernel::Spmm, a_, 48, {}, job)
                   ->multiply(tall_.view(), c.values(), job);
             }},
            {"SDDMM",
             [&](const Backend& gpu, const Job& job) {
               std::vector<double> out(a_.entries());
               gpu.multiplier()
                   ->prepare(Kernel::Sddmm, a_, 48, {}, job)
                   ->sample(tall_.view(), tall_.view(), out, job);
             }},
            {"SpGEMM",
             [&](const Backend& gpu, const Job& job) {
               const auto product = gpu.multiplier()->prepare(a_, a_, {}, job);
               CompressedRows c{3000, product->count(job), {}, {}};
               c.indices.resize(c.offsets.back());
               c.values.resize(c.offsets.back());
               product->fill(c, job);
             }},
            {"TSM2", dense(600, 400, false, 8)},
            {"TSM2L", dense(20'000, 8, false, 8)},
            {"Gram", dense(20'000, 16, true, 16)},
            {"Dense", dense(2600, 100, false, 70)}};
  }

  std::map<std::string, Run> everyKindOfWork() const {
    const auto entries = [&](const Backend& gpu, EntryUse use, const Job& job) {
      return withFactors(gpu.prepareEntries(tensor_, use, {.rank = kRank}, job), *tensor_);
    };
    std::map<std::string, Run> all = products();
    all.insert({{"masked SpGEMM",
                 [&](const Backend& gpu, const Job& job) {
                   std::vector<double> out(a_.entries());
                   gpu.multiplier()->multiplyMasked(a_, a_, a_, out, {}, job);
                 }},
                {"CP",
                 [&](const Backend& gpu, const Job& job) {
                   const auto workspace =
                       withFactors(gpu.prepareCp(tensor_, {.rank = kRank}, job), *tensor_);
                   workspace->updateFactor(0, Matrix(kRank, kRank, 1));
                   workspace->updateNonNegative(0, {ones_, ones_, Matrix(kRank, kRank), 3});
                 }},
                {"Poisson",
                 [=, this](const Backend& gpu, const Job& job) {
                   entries(gpu, EntryUse::Poisson, job)->updatePoisson(2, {ones_, 2, 0});
                 }},
                {"row solves",
                 [=](const Backend& gpu, const Job& job) {
                   entries(gpu, EntryUse::RowSolves, job)->solveRows(1, {.ridge = 1});
                 }},
                {"Tucker", [&](const Backend& gpu, const Job& job) {
                   withFactors(gpu.prepareTucker(tensor_, {Shape(3, kRank)}, job), *tensor_)
                       ->project(1, Matrix(kRank * kRank, kRank, 1));
                 }}});
    return all;
  }

  /// Of the kernels that do more than pass over memory, which the card's size bounds.
  static std::uint64_t dearestLaunch(const Run& run, const GpuOptions& options) {
    Trace trace;
    run(*openGpuBackend(options), {.trace = &trace});
    const gpu::Device device = gpu::openDevice();
    std::uint64_t dearest = 0;
    for (const TraceEvent& event : trace.events()) {
      if (event.lane != "CPU" && event.flops > 0)
        dearest = std::max(dearest, device.costOf(event.bytes, event.flops, sizeof(double)));
    }
    return dearest;
  }

 private slots:
  void init() { startAfresh(); }
  void cleanup() { QCOMPARE(heldByJobs(), 0U); }

  void aLaunchIsPlannedForUnderATenthOfASecondOnDesktopCards() {
    const gpu::Device device = gpu::openDevice();
    const double each = static_cast<double>(device.launchCost) / device.multiprocessors;
    // Multiprocessors, and the lesser of bytes and FP64 flops in a second: RTX 2060, 4060 and 4090.
    for (const auto& [multiprocessors, rate] : {std::pair(30, 202e9), {24, 236e9}, {128, 1008e9}})
      QCOMPARE_LT(each * multiprocessors / rate, 0.1);
  }

  void noLaunchCostsMoreThanIsPlanned() {
    for (const auto& [name, run] : everyKindOfWork()) {
      QVERIFY2(dearestLaunch(run, {}) > kLaunchCost, name.c_str());
      const std::uint64_t dearest = dearestLaunch(run, {.launchCost = kLaunchCost});
      QVERIFY2(dearest <= kLaunchCost, (name + ": " + std::to_string(dearest)).c_str());
    }
    QCOMPARE_LE(dearestLaunch(everyKindOfWork().at("CP"),
                              {.layout = GpuLayout::Blco, .launchCost = kLaunchCost}),
                kLaunchCost);
  }

  void aProductThatFitsIsStoppedBetweenLaunches() {
    const BackendPtr gpu = openGpuBackend({.launchCost = kLaunchCost});
    for (const auto& [name, run] : products()) {
      startAfresh();
      run(*gpu, {});
      const std::uint64_t whole = usage().launches;
      std::stop_source source;
      const auto stopSoon = [&](const Progress& /*progress*/) {
        if (usage().launches > 0) source.request_stop();
      };
      startAfresh();
      QVERIFY_THROWS_EXCEPTION(Stopped, run(*gpu, {source.get_token(), stopSoon}));
      QVERIFY2(usage().launches < whole / 2, name.c_str());
    }
  }

  void copiesOverlapKernelsEvenWhenAllFits() {
    for (const auto& [name, run] : products()) {
      // Whether a copy is seen beside a kernel depends on the order of work, which is random.
      startAfresh();
      for (int turn = 0; turn < 4; ++turn) run(*openGpuBackend(), {});
      QVERIFY2(usage().overlappedUploads > 0, name.c_str());
      // A Gram kernel's one result leaves at the end.
      QVERIFY2(name == "Gram" || usage().overlappedDownloads > 0, name.c_str());
    }
  }

  void theHostStaysNearTheDeviceSoThatAStopLeavesLaunchesOut() {
    const auto workspace = withFactors(
        openGpuBackend({.launchCost = kLaunchCost})->prepareCp(tensor_, {.rank = kRank}, {}),
        *tensor_);
    const std::stop_source source;
    workspace->heed(source.get_token());
    emulator::configure({});
    workspace->beginMttkrp(1);
    // The emulator runs only what the host has waited for.
    const std::uint64_t ran = usage().launches;
    workspace->mttkrp(1);
    QCOMPARE_GE(ran, 3U);
    QCOMPARE_LE(usage().launches - ran, 3U);
  }

  void aStoppedUpdateLeavesAWholeModel() {
    const BackendPtr gpu = openGpuBackend({.launchCost = kLaunchCost});
    const Matrix before = randomMatrix(300, kRank, 1, 0.1);
    std::stop_source source;
    source.request_stop();

    const auto cp = withFactors(gpu->prepareCp(tensor_, {.rank = kRank}, {}), *tensor_);
    cp->heed(source.get_token());
    QVERIFY_THROWS_EXCEPTION(Stopped, cp->updateFactor(1, Matrix(kRank, kRank)));
    QVERIFY(cp->factor(1) == before);

    const auto tucker = withFactors(gpu->prepareTucker(tensor_, {Shape(3, kRank)}, {}), *tensor_);
    tucker->heed(source.get_token());
    QVERIFY_THROWS_EXCEPTION(Stopped, tucker->project(1, Matrix(kRank * kRank, kRank)));
    QVERIFY(tucker->factor(1) == before);

    const auto solves = withFactors(
        gpu->prepareEntries(tensor_, EntryUse::RowSolves, {.rank = kRank}, {}), *tensor_);
    solves->solveRows(1, {.stop = source.get_token()});
    QVERIFY(solves->factor(1) == before);

    const auto poisson =
        withFactors(gpu->prepareEntries(tensor_, EntryUse::Poisson, {.rank = kRank}, {}), *tensor_);
    const PoissonUpdate update =
        poisson->updatePoisson(1, {.weights = ones_, .stop = source.get_token()});
    QCOMPARE(update.updates, 0U);
    VERIFY_NEAR(poisson->factor(1)(7, 2) * update.weights[2], before(7, 2), 1e-12);
  }
};

QTEST_GUILESS_MAIN(GpuLaunchesTest)
#include "launches_test.moc"
