#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>
#include <latch>

#include "fibra/base/buffer.hpp"
#include "fibra/base/kernel_rates.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/profiler.hpp"
#include "fibra/io/text/profile_files.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

std::string laneNames(const Timeline& timeline) {
  std::string names;
  for (const Lane& lane : timeline.lanes) names += lane.name + "; ";
  return names;
}

/// 10 GB/s and 100 GFLOP/s on the CPU; ten times that on the GPU, with a link of 5 GB/s.
Profile machine() {
  Profile profile;
  profile.cpu = {1e10, 1e11, 2e11};
  profile.gpu = {1e11, 1e12, 2e12, 5e9};
  return profile;
}

}  // namespace

class TraceTest : public QObject {
  Q_OBJECT

 private slots:
  void eachThreadGetsALaneWithinItsStep() {
    if (availableThreads() < 2) QSKIP("This machine has one thread");
    Trace trace;
    withThreads(2, [&] {
      const TraceScope scope(&trace, {.name = "Step"});
      std::latch both(2);
      parallelFor(2, [&](std::size_t) {
        both.arrive_and_wait();
        parallelFor(3, [](std::size_t) {});
      });
    });
    const Timeline timeline = trace.timeline();
    QCOMPARE(laneNames(timeline), "CPU; CPU thread 1; CPU thread 2; ");
    const Span step = timeline.lanes[0].spans.at(0);
    for (const Lane& lane : timeline.lanes) {
      QCOMPARE(lane.spans.size(), 1U);
      QCOMPARE_GE(lane.spans[0].start, step.start);
      QCOMPARE_LE(lane.spans[0].seconds, step.seconds);
    }
    QCOMPARE(trace.events().size(), 1U);
    QCOMPARE(trace.totals().at(0).calls, 1U);
  }

  void aLoopOutsideAScopeLeavesNoEvent() {
    Trace trace;
    const auto failing = [&] {
      const TraceScope scope(&trace, {.name = "Step"});
      parallelFor(4, [](std::size_t) { throw Error("failed"); });
    };
    QCOMPARE(errorOf(failing), "failed");
    parallelFor(4, [](std::size_t) {});
    QCOMPARE(laneNames(trace.timeline()), "CPU; ");
  }

  void anInnerTraceHasItsOwnEventsAndPassesThemOn() {
    Trace outer;
    outer.add({.name = "Read"});
    const double before = outer.now();
    Trace inner(&outer);
    inner.add({.name = "Copy", .lane = "GPU stream 10", .start = 1});
    inner.add({.name = "Copy", .lane = "GPU stream 2"});
    inner.add({.name = "Copy"});
    inner.changeMemory(kGpuMemory, 100);
    inner.changeMemory(kGpuMemory, -40);
    QCOMPARE(laneNames(inner.timeline()), "CPU; GPU stream 2; GPU stream 10; ");
    QCOMPARE(inner.totals().size(), 2U);
    QCOMPARE(outer.totals().size(), 3U);
    QCOMPARE_GE(outer.events().back().start, before + 1);
    QCOMPARE(outer.timeline().memory.at(0).samples.back().bytes, 60U);
  }

  void aVeryLongJobKeepsItsTotalsAndCountsWhatItDrops() {
    Trace trace;
    for (std::size_t k = 0; k < Trace::kMostEvents + 5; ++k) trace.add({.name = "Step"});
    QCOMPARE(trace.totals().at(0).calls, Trace::kMostEvents + 5);
    QCOMPARE(trace.timeline().droppedEvents, 5U);
  }

  void theProfilerSeesMainMemoryGrow() {
    Profiler profiler({});
    const Buffer<char> block(std::size_t{64} << 20, 1);
    const MemoryTrack track = profiler.timeline()->memory.at(0);
    QCOMPARE(track.samples.front().bytes, 0U);
    QCOMPARE_GE(track.samples.back().bytes, block.size() * 9 / 10);
  }

  void theShareIsOfTheLowerRoof() {
    const auto rates = [](const KernelTotal& kernel) { return ratesOf(kernel, machine()); };
    const KernelRates gathering = rates({"", 1, 2, 50'000'000'000, 1000, 40'000'000'000});
    QCOMPARE(gathering.bytesPerSecond, 2.5e10);
    QCOMPARE(gathering.shareOfCeiling, 0.5);
    QCOMPARE(gathering.limit, "memory");
    QCOMPARE(rates({"", 1, 4, 1000, 100'000'000'000}).shareOfCeiling, 0.25);
    QCOMPARE(rates({"", 1, 4, 1000, 100'000'000'000}).limit, "arithmetic");
    QCOMPARE(rates({"", 1, 2, 5'000'000'000, 0, 0, EventKind::Copy, true}).shareOfCeiling, 0.5);
    QVERIFY(!rates({"", 1, 2}).shareOfCeiling);
    QVERIFY(!ratesOf({"", 1, 2, 8, 8}, {}).shareOfCeiling);
  }

  void namesStayTextInTheFiles() {
    Trace trace;
    trace.add({.name = "=1+\"2\"", .start = 1, .seconds = 2, .bytes = 10'000'000'000});
    trace.changeMemory(kGpuMemory, 7);
    Profile profile = machine();
    profile.kernels = trace.totals();
    VERIFY_CONTAINS(
        profileCsv(profile),
        "\n\"'=1+\"\"2\"\"\",kernel,cpu,1,2,10000000000,10000000000,0,5,,0.5,memory,5,");
    VERIFY_CONTAINS(timelineCsv(trace.timeline()), "\n\"CPU\",\"'=1+\"\"2\"\"\",kernel,1.0");
    const QJsonArray events =
        QJsonDocument::fromJson(chromeTrace(trace.timeline()).c_str())["traceEvents"].toArray();
    QCOMPARE(events.size(), 3);
    QCOMPARE(events[1]["name"].toString(), "=1+\"2\"");
    QCOMPARE(events[1]["dur"].toDouble(), 2e6);
    QCOMPARE(events[2]["args"]["bytes"].toInt(), 7);
  }
};

QTEST_APPLESS_MAIN(TraceTest)
#include "trace_test.moc"
