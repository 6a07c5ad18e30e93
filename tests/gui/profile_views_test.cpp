#include <QTest>

#include "fibra/gui/profile/profile_views.hpp"
#include "fibra/records/bench_run.hpp"
#include "fibra/testing/support.hpp"
#include "figure_reader.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

std::shared_ptr<const LoadedRun> runOf(const QString& title, Profile profile, TimelinePtr events) {
  return LoadedRun::load({title, std::move(profile), [&] { return events; }});
}

/// Ten seconds, in which the second of two panels is copied while the first is multiplied.
std::shared_ptr<const LoadedRun> streamedRun(const QString& title = "streamed", double scale = 1) {
  Timeline timeline{
      {"product", "upload", "SpMM"},
      {{"CPU", {{0, 10}}},
       {"GPU stream 1", {{0, 2, 8'000'000'000, 0, 1, EventKind::Copy}, {2, 3, 0, 0, 2}}},
       {"GPU stream 2", {{2, 2, 8'000'000'000, 0, 1, EventKind::Copy}, {5, 3, 0, 0, 2}}}},
      {{kGpuMemory, {{0, 1 << 20}, {4, 3 << 20}, {4.000001, 2 << 20}}}}};
  Profile profile{"GPU", false, 10 * scale, {}, {}, Ceilings{10e9, 50e9, 100e9, 8e9}};
  profile.kernels = {
      {"SpMM", 2, 6 * scale, 30'000'000'000, 60'000'000'000, 0, EventKind::Kernel, true},
      {"upload", 2, 4 * scale, 16'000'000'000, 0, 0, EventKind::Copy, true}};
  return runOf(title, profile, std::make_shared<const Timeline>(timeline));
}

/// A place in the figure's area number `probe`, as a share of its width.
QPointF along(const Figure& figure, std::size_t probe, double share) {
  const QRectF area = figure.probes.at(probe).area;
  return {area.left() + share * area.width(), area.center().y()};
}

/// The box that is painted last at this column of a lane.
QRectF boxAt(const Figure& figure, std::size_t lane, double share) {
  const QRectF band = figure.probes.at(lane).area;
  const QPointF foot(along(figure, lane, share).x(), band.bottom() - 4);
  QRectF found;
  for (const Boxes& boxes : marksOf<Boxes>(figure)) {
    for (const QRectF& box : boxes.rectangles) found = box.contains(foot) ? box : found;
  }
  return found;
}

Figure speedUpsOf(const std::vector<BenchedRun>& runs) {
  Subject subject;
  subject.item.record.bench = std::make_shared<const BenchRun>("SpMM", runs);
  return makeSpeedUpsView(std::make_shared<const Subject>(subject))->figure(kFrame);
}

}  // namespace

class ProfileViewsTest : public QObject {
  Q_OBJECT

 private slots:
  void aCopyIsAThinBarBelowTheKernelThatItOverlaps() {
    const Figure figure = figureOf(*makeTimelineView({streamedRun()}));
    QCOMPARE(flawIn(figure), "");
    QCOMPARE(readout(figure, along(figure, 1, 0.3)),
             "Kernel SpMM; Lane GPU stream 1; Start 2 s; Time 3 s");
    QCOMPARE(readout(figure, along(figure, 2, 0.3)),
             "Copy upload; Lane GPU stream 2; Start 2 s; Time 2 s; Bytes 7.5 GiB; GB/s 4.0");
    QCOMPARE(readout(figure, along(figure, 2, 0.45)),
             "Lane GPU stream 2; At 4.5 s; No event for 1 s");
    const QRectF kernel = boxAt(figure, 1, 0.3);
    const QRectF copy = boxAt(figure, 2, 0.3);
    QCOMPARE(copy.left(), kernel.left());
    QCOMPARE_LT(copy.height(), kernel.height() / 2);
    QVERIFY(textsOf(figure).contains("copies"));
    QVERIFY(textsOf(figure).contains("time (s)"));
  }

  void zoomingKeepsTheTimeUnderThePointerAndMovingStopsAtTheEnds() {
    const auto view = makeTimelineView({streamedRun()});
    const QPointF pointer = along(figureOf(*view), 2, 0.45);
    for (int step = 0; step < 60; ++step) view->zoom(kFrame, pointer, 2);
    VERIFY_CONTAINS(readout(figureOf(*view), pointer).toStdString(), "At 4.5 s");
    VERIFY_CONTAINS(writingIn(figureOf(*view)), "time (ns after 4.499999 s)");
    QCOMPARE(flawIn(figureOf(*view)), "");

    view->resetZoom();
    view->zoomTo(kFrame, {along(figureOf(*view), 2, 0.2), along(figureOf(*view), 2, 0.4)});
    view->pan(kFrame, {-1e6, 0});
    const Figure end = figureOf(*view);
    VERIFY_CONTAINS(readout(end, along(end, 2, 0.5)).toStdString(), "At 9 s");
    view->zoom(kFrame, pointer, 0.01);
    QVERIFY(!view->zoomed());
  }

  void aMillionEventsAreDrawnWithAFewBoxesForEachPixel() {
    Timeline timeline{{"even", "odd"}, {{"CPU", {}}}, {}, 7};
    for (std::uint32_t k = 0; k < 1'000'000; ++k)
      timeline.lanes[0].spans.push_back({k * 1e-6, 0.8e-6, 0, 0, k % 2});
    const auto view =
        makeTimelineView({runOf("long", {}, std::make_shared<const Timeline>(timeline))});
    const Figure whole = figureOf(*view);
    std::size_t boxes = 0;
    for (const Boxes& alike : marksOf<Boxes>(whole)) boxes += alike.rectangles.size();
    QCOMPARE_LT(boxes, 2 * kFrame.size.width());
    const QPointF middle = along(whole, 0, 0.5000014);
    VERIFY_CONTAINS(readout(whole, middle).toStdString(), "Events 1,479");
    VERIFY_CONTAINS(writingIn(whole), "The last 7 events are only in the totals");
    view->zoom(kFrame, middle, 1e5);
    QCOMPARE(readout(figureOf(*view), middle),
             "Kernel odd; Lane CPU; Start 500.001 ms; Time 800 ns");
  }

  void manyLanesScrollUnderTheLegendAndTheAxis() {
    Timeline timeline{{"step"}, {}, {}};
    for (int thread = 1; thread <= 128; ++thread)
      timeline.lanes.push_back({"CPU thread " + std::to_string(thread), {{0, 1}}});
    const auto view =
        makeTimelineView({runOf("wide", {}, std::make_shared<const Timeline>(timeline))});
    Frame bottom = kFrame;
    bottom.scroll.setY(figureOf(*view).extent.height() - kFrame.size.height());
    const Figure figure = figureOf(*view, bottom);
    QCOMPARE_LT(figure.probes.size(), 30U);
    VERIFY_CONTAINS(readout(figure, along(figure, figure.probes.size() - 1, 0.5)).toStdString(),
                    "CPU thread 128");
  }

  void memoryShowsAPeakThatIsShorterThanAPixel() {
    const Figure figure = figureOf(*makeMemoryView({streamedRun()}));
    QCOMPARE(flawIn(figure), "");
    VERIFY_CONTAINS(writingIn(figure), "GPU memory: peak 3.0 MiB");
    VERIFY_CONTAINS(readout(figure, along(figure, 0, 0.4)).toStdString(), "GPU memory 3.0 MiB");
    VERIFY_CONTAINS(readout(figure, along(figure, 0, 0.9)).toStdString(), "GPU memory 2.0 MiB");
  }

  void aKernelAtItsCeilingLiesOnTheRoof() {
    const Figure figure = rooflineFigure({streamedRun("at the ceiling", 0.5)}, kFrame);
    QCOMPARE(flawIn(figure), "");
    VERIFY_CONTAINS(writingIn(figure), "GPU, FP64: 10.0 GB/s, 50.0 GFLOP/s");
    const QPolygonF roof = marksOf<Line>(figure).at(0).points;
    const QPointF dot = marksOf<Boxes>(figure).back().rectangles.at(0).center();
    const double share = (dot.x() - roof[0].x()) / (roof[1].x() - roof[0].x());
    VERIFY_NEAR(dot.y(), std::lerp(roof[0].y(), roof[1].y(), share), 0.01);
    VERIFY_CONTAINS(readout(figure, dot).toStdString(),
                    "FLOP per byte 2; GB/s 10.0; GFLOP/s 20.0; Of the memory ceiling 100.0%");
  }

  void twoRunsAreSetSideBySideKernelByKernel() {
    const Runs runs{streamedRun("first"), streamedRun("second", 0.25)};
    const Figure figure = sideBySideFigure(runs, kFrame);
    QCOMPARE(flawIn(figure), "");
    VERIFY_CONTAINS(writingIn(figure), "takes 0.25× the time");
    VERIFY_CONTAINS(readout(figure, along(figure, 3, 0.5)).toStdString(),
                    "Kernel SpMM; Run second; Calls 2; Time 1.5 s");
    QCOMPARE(figureOf(*makeTimelineView(runs)).probes.size(), 6U);
  }

  void aBenchSaysWhetherTheResultsAgree() {
    std::vector<BenchedRun> runs{
        {.input = "A", .seconds = 2, .agrees = true},
        {.input = "A", .singlePrecision = true, .seconds = 1, .agrees = true},
        {.input = "A", .problem = "no CUDA driver found"}};
    const Figure agreeing = speedUpsOf(runs);
    QCOMPARE(flawIn(agreeing), "");
    VERIFY_CONTAINS(writingIn(agreeing), "All 2 results agree");
    VERIFY_CONTAINS(writingIn(agreeing), "Did not run: no CUDA driver found");
    VERIFY_NEAR(2 * boxAt(agreeing, 0, 0.1).width(), boxAt(agreeing, 1, 0.1).width(), 1e-6);

    runs[1].agrees = false;
    runs[1].difference = 0.25;
    VERIFY_CONTAINS(writingIn(speedUpsOf(runs)), "do not agree: 1 of 2 differs");
    VERIFY_CONTAINS(writingIn(speedUpsOf(runs)), "differs by 0.25");
  }

  void aRunWithoutEventsSaysSoInEachPlot() {
    const Runs old{runOf("old", {}, nullptr), runOf("older", {}, nullptr)};
    VERIFY_CONTAINS(writingIn(figureOf(*makeTimelineView(old))), "Only the totals");
    VERIFY_CONTAINS(writingIn(figureOf(*makeMemoryView(old))), "Only the totals");
    VERIFY_CONTAINS(writingIn(rooflineFigure(old, kFrame)), "No kernel");
    QCOMPARE(flawIn(sideBySideFigure(old, kFrame)), "");
    const auto damaged =
        LoadedRun::load({"", {}, []() -> TimelinePtr { throw Error("A bad checksum."); }});
    VERIFY_CONTAINS(writingIn(figureOf(*makeTimelineView({streamedRun(), damaged}))),
                    "A bad checksum.");
  }

  void oneByteBetweenProcessesDiffersFromNoneAndAnyNumberOfThemFits() {
    for (const std::size_t count : {2, 16, 300}) {
      ClusterRun run;
      run.processes.assign(count, {"node", "CPU", 3, 1, 2, 7, 5, 1 << 20});
      run.schedule = "steal";
      run.bytes.assign(count, std::vector<std::uint64_t>(count));
      run.bytes.front().back() = 1;
      run.bytes.back().front() = std::uint64_t{1} << 40;
      const Figure figure = figureOf(*makeProcessesView(std::make_shared<const ClusterRun>(run)));
      QCOMPARE(flawIn(figure), "");
      const QImage cells = marksOf<Raster>(figure).front().image;
      QCOMPARE(cells.pixelColor(0, 0), kFrame.theme.page);
      QCOMPARE_NE(cells.pixelColor(cells.width() - 1, 0), kFrame.theme.page);
      VERIFY_CONTAINS(readout(figure, inMap(figure, 0.999, 0.001)).toStdString(),
                      std::to_string(count) + "; Moved " + formatBytes(1));
      VERIFY_CONTAINS(readout(figure, whereIs(figure, "Process 2")).toStdString(),
                      "Computing 3 s; Transferring 1 s; Waiting 2 s; Products 7; Stolen tiles 5");
    }
  }
};

QTEST_MAIN(ProfileViewsTest)
#include "profile_views_test.moc"
