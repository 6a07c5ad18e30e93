#include <QTest>
#include <map>

#include "fibra/compute/compare_methods.hpp"
#include "fibra/compute/compare_products.hpp"
#include "fibra/compute/self_test.hpp"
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

/// A check throws unless the first back end agrees with the second.
using Check = std::function<void(const Backend&, const Backend&)>;

struct Work {
  GpuOptions options;
  Check check;
};

std::map<std::string, Work> everyKindOfWork() {
  const TensorPtr tensor = randomTensor({4, 9, 6}, 90, Spread::Uniform, 1);
  const auto fit = [=](auto compare, const auto& setup) -> Check {
    return
        [=](const Backend& gpu, const Backend& trusted) { compare(gpu, trusted, tensor, setup); };
  };
  const TensorPtr matrix = randomTensor({70, 70}, 500, Spread::Skewed, 2);
  const auto product = [=](auto compare) -> Check {
    return [=](const Backend& gpu, const Backend& trusted) {
      const SparseView a{70, matrix->sliceOffsets(), matrix->indices(1), matrix->values()};
      compare(*gpu.multiplier(), *trusted.multiplier(), a, randomMatrix(70, 20, 3));
    };
  };
  const CpSetup cp{.rank = 2};
  const GpuOptions streamed{.mostPieceEntries = 32, .mostResidentPieces = 1};
  const GpuOptions panels{.mostProductBytes = 20 << 10};
  using Device = const Multiplier&;
  using Sparse = const SparseView&;
  using Dense = const Matrix&;
  return {
      {"CP, streamed", {streamed, fit(compareBackends, cp)}},
      {"CP, sorted copies", {{.layout = GpuLayout::Sorted}, fit(compareBackends, cp)}},
      {"CP, split", {{.layout = GpuLayout::Split}, fit(compareBackends, cp)}},
      {"non-negative CP", {{.layout = GpuLayout::Blco}, fit(compareNonNegative, cp)}},
      {"Poisson CP", {{}, fit(comparePoisson, cp)}},
      {"unknown cells, streamed", {streamed, fit(compareRowSolves, cp)}},
      {"Tucker", {{}, fit(compareTucker, TuckerSetup{.ranks = {2, 2, 2}})}},
      {"SpMM", {panels, product([](Device g, Device t, Sparse a, Dense x) {
                  compareSpmm(g, t, a, x, {});
                })}},
      {"SDDMM", {{}, product([](Device g, Device t, Sparse a, Dense x) {
                   compareSddmm(g, t, a, x, x, {});
                 })}},
      {"SpGEMM", {panels, product([](Device g, Device t, Sparse a, Dense) {
                    compareSpgemm(g, t, a, a, {});
                  })}},
      {"masked SpGEMM", {{}, product([](Device g, Device t, Sparse a, Dense) {
                           compareMasked(g, t, a, a, a, {});
                         })}},
      {"Gram", {panels, product([](Device g, Device t, Sparse, Dense x) {
                  compareDense(g, t, x, true, x, {});
                })}},
  };
}

}  // namespace

/// Each allocation, launch and copy of each kind of work fails in turn, on the emulator.
class GpuFailuresTest : public QObject {
  Q_OBJECT

 private slots:
  void aFailureIsToldLeaksNothingAndTheNextJobRuns_data() {
    QTest::addColumn<std::string>("name");
    for (const auto& [name, work] : everyKindOfWork()) QTest::newRow(name.c_str()) << name;
  }
  void aFailureIsToldLeaksNothingAndTheNextJobRuns() {
    QFETCH(std::string, name);
    const Work work = everyKindOfWork().at(name);
    const BackendPtr gpu = openGpuBackend(work.options);
    const auto errorWith = [&](const emulator::Settings& settings) {
      startAfresh(settings);
      const auto error = errorOf([&] { work.check(*gpu, *makeReferenceBackend()); });
      return heldByJobs() == 0 ? error : "A leak";
    };
    QCOMPARE(errorWith({}), "(no error)");
    const emulator::Usage whole = usage();
    QVERIFY(whole.allocations > 0 && whole.calls > 0);
    // The work goes on, to the right result, if idle memory makes way or it can do without.
    std::uint64_t refusals = 0;
    for (std::uint64_t k = 1; k <= whole.allocations; ++k) {
      const std::string error = errorWith({.failingAllocation = k});
      if (error == "(no error)") continue;
      VERIFY_CONTAINS(error, "memory left for the");
      ++refusals;
    }
    QCOMPARE_GE(refusals, 3U);
    // Each run gets one call further, so it also shows that the failure before it did no harm.
    for (std::uint64_t k = 1; k <= whole.calls; ++k)
      VERIFY_CONTAINS(errorWith({.failingCall = k}), "a failure that was asked for");
    QCOMPARE(errorWith({}), "(no error)");
  }

  /// On `DoesNotFit`, an automatic job goes to the CPU.
  void nothingFitsAGpuWhoseContextIsSpoilt() {
    const BackendPtr gpu = openGpuBackend();
    startAfresh({.failingLaunch = 1});
    VERIFY_CONTAINS(errorOf([&] { selfTest(*gpu, *makeReferenceBackend()); }), "a fault that was");
    QVERIFY_THROWS_EXCEPTION(DoesNotFit, gpu->planCp({9, 9}, 9, {}));
    VERIFY_CONTAINS(errorOf([&] { gpu->multiplier()->plan({}, {}); }), "Start Fibra again");
    startAfresh();
  }
};

QTEST_GUILESS_MAIN(GpuFailuresTest)
#include "failures_test.moc"
