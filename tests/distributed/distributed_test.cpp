#include <QTest>
#include <set>

#include "fibra/distributed/cost_model.hpp"
#include "fibra/testing/support.hpp"
#include "mpirun.hpp"

using namespace fibra;
using namespace fibra::distributed;
using namespace fibra::testing;

/// The cases themselves are in cases.cpp.
class DistributedTest : public QObject {
  Q_OBJECT

  static void runCases(int processes, const char* group, const std::filesystem::path& folder = {}) {
    if (!canIsolate()) QSKIP("mpirun would open a port to the network here");
    const Ending outcome = underMpirun(processes, {FIBRA_CASES, group, folder.c_str()});
    QVERIFY2(outcome.status == 0, outcome.errors.c_str());
    QVERIFY2(outcome.output.find("FAILED") == std::string::npos, outcome.output.c_str());
    QCOMPARE_GT(std::stoi(outcome.output), 0);
  }

  static void addProcessCounts() {
    QTest::addColumn<int>("processes");
    for (const int processes : {1, 2, 3, 4, 6}) QTest::addRow("%d", processes) << processes;
  }

 private slots:
  void cutsFollowTheNonZeros() {
    std::vector<Index> indices(3000, 0);
    for (Index k = 0; k < 3000; ++k) indices[k] = k < 2000 ? k / 200 : k - 1990;
    Histogram histogram(1010);
    histogram.add(indices);
    QVERIFY(histogram.cut(3, 0) == (Cuts{0, 5, 10, 1010}));
    QVERIFY(Histogram(2).cut(4, 1) == (Cuts{0, 1, 1, 2, 2}));
    QVERIFY(Histogram(1U << 31).cut(2, 1) == (Cuts{0, 1U << 30, 1U << 31}));
  }

  void processesStartAtDifferentOwners() {
    const Weights weights{Histogram(60), Histogram(60), Histogram(60)};
    for (const Method& method : candidates(6, {}, Schedule::StationaryC, false)) {
      const Tiling tiling = weights.tiling(6, method.gridRows, false);
      for (std::size_t step = 0; step < 6; ++step) {
        std::set<std::size_t> innerPanels;
        for (int process = 0; process < 6; ++process)
          innerPanels.insert(tiling.tasksOf(process, method.schedule).at(step).k);
        QCOMPARE(innerPanels.size(), 6U);
      }
    }
  }

  void everyScheduleAndGridEqualsOneProcess_data() { addProcessCounts(); }
  void everyScheduleAndGridEqualsOneProcess() {
    QFETCH(const int, processes);
    runCases(processes, "awkward");
  }

  void realMatricesEqualOneProcessAndTheModel_data() { addProcessCounts(); }
  void realMatricesEqualOneProcessAndTheModel() {
    SKIP_WITHOUT_TEST_DATA();
    QFETCH(const int, processes);
    runCases(processes, "real", testData());
  }

  void aBusyOwnerIsReadAndStolenFrom() { runCases(2, "busy", Scratch().path()); }

  void neededRowsAreFetchedAhead() { runCases(3, "prefetch"); }

  void cpEqualsOneProcess_data() { addProcessCounts(); }
  void cpEqualsOneProcess() {
    QFETCH(const int, processes);
    runCases(processes, "cp");
  }
};

QTEST_GUILESS_MAIN(DistributedTest)
#include "distributed_test.moc"
