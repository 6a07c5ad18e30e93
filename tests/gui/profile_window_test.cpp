#include <QComboBox>
#include <QHeaderView>
#include <QJsonDocument>
#include <QTableView>
#include <QTest>

#include "fibra/gui/widgets/table_view.hpp"
#include "fibra/records/bench_run.hpp"
#include "figure_reader.hpp"
#include "window_case.hpp"
#include "window_driver.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

PlotArea& profilePlot(const WindowDriver& user) { return user.find<PlotArea>("profilePlot"); }

/// The share of the plot's pixels that are not the page's.
double inkIn(PlotArea& plot) {
  const QImage image = plot.viewport()->grab().toImage();
  double inked = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) inked += image.pixel(x, y) != image.pixel(0, 0) ? 1 : 0;
  }
  return inked / image.width() / image.height();
}

void choose(QComboBox& list, const QString& start) {
  list.setCurrentIndex(list.findText(start, Qt::MatchStartsWith));
}

}  // namespace

class ProfileWindowTest : public WindowCase {
  Q_OBJECT

  void multiply(WindowDriver& user) const {
    user.open(scratch().write("m.tns", "1 1 1\n1 3 2\n2 3 5\n3 2 4\n"));
    user.click("Multiply…");
    user.click("Multiply");
    user.settle();
  }

 private slots:
  void everyPlotOfADecompositionsProfileIsDrawn() {
    WindowDriver user;
    user.click("Try the sample");
    user.decompose(2);
    user.choose("Profile");
    choose(user.find<QComboBox>("beside"), "Reading NYC");
    for (const char* tab : {"Timeline", "Roofline", "Memory", "Side by side"}) {
      user.openTab(tab);
      QVERIFY2(!profilePlot(user).figure().probes.empty(), tab);
      QCOMPARE_GT(inkIn(profilePlot(user)), 0.015);
      QCOMPARE_GT(profilePlot(user).height(), 200);
    }
    QCOMPARE(user.window().size(), QSize(1280, 720));
    const QStringList names = user.namesAlongTheTabKey();
    QVERIFY(!names.contains(""));
    for (const char* name : {"Run", "Beside", "Export profile", "Side by side plot"})
      QVERIFY2(names.contains(name), name);

    user.click("Enlarge");
    user.choose("Dark");
    user.settle();
    QCOMPARE_GT(profilePlot(user).height(), 450);
    QCOMPARE(profilePlot(user).grab().toImage().pixelColor(1, 1), Theme::of(true).page);
    user.openTab("Jobs");
    QCOMPARE(user.plot().accessibleName(), "Components plot");
    QCOMPARE_GT(user.plot().height(), 400);
  }

  void theTimelineFollowsTheKeysAndTheMouse() {
    WindowDriver user;
    multiply(user);
    user.choose("Profile");
    user.settle();
    PlotArea& plot = profilePlot(user);
    const auto start = [&] { return plot.view()->state()["zoom"][0].toDouble(); };
    QTest::keyClick(&plot, Qt::Key_Plus);
    const double zoomed = start();
    QCOMPARE_GT(zoomed, 0);
    QTest::keyClick(&plot, Qt::Key_Right, Qt::ShiftModifier);
    QCOMPARE_GT(start(), zoomed);
    QTest::mousePress(plot.viewport(), Qt::LeftButton, {}, {300, 60});
    QTest::mouseMove(plot.viewport(), {400, 60});
    QTest::mouseRelease(plot.viewport(), Qt::LeftButton, {}, {400, 60});
    const double dragged = start();
    QCOMPARE_LT(dragged, zoomed);
    user.openTab("Memory");
    QCOMPARE(start(), dragged);
    user.click("Reset");
    QVERIFY(!plot.view()->zoomed());
  }

  void aBenchOfAResultAgreesAndItsRunsCanBeLookedInto() {
    WindowDriver user;
    multiply(user);
    user.choose("Bench");
    user.click("Run");
    user.settle();
    VERIFY_CONTAINS(writingIn(user.plot().figure()), "results agree");
    VERIFY_CONTAINS(writingIn(user.plot().figure()), "CPU, FP32");
    user.openTab("Runs");
    QCOMPARE(user.table().rowCount({}), std::ssize(user.items().back().record.bench->runs));
    user.choose("Profile");
    user.settle();
    auto& runs = user.find<QComboBox>("run");
    runs.setCurrentIndex(runs.findText("CPU, FP32, automatic", Qt::MatchEndsWith));
    user.settle();
    user.openTab("Roofline");
    VERIFY_CONTAINS(writingIn(profilePlot(user).figure()), "Ceiling of the CPU, FP32");
  }

  void aBenchCanBeStopped() {
    WindowDriver user;
    user.click("Try the sample");
    user.click("Decompose…");
    user.pick("method", "Least squares");
    user.type("rank", "256");
    user.click("Advanced");
    user.type("iters", "1");
    user.click("Decompose");
    user.settle();
    user.choose("Bench");
    user.click("Run");
    user.choose("Stop All Jobs");
    user.settle();
    QCOMPARE(user.window().jobs().all().rbegin()->second.state, JobState::Stopped);
    QCOMPARE(user.items().size(), 2U);
  }

  void aProfileIsSavedWithItsCeilingsAndExported() {
    const auto path = scratch().path("profiled.fibra");
    WindowDriver user;
    multiply(user);
    QTRY_VERIFY_WITH_TIMEOUT(user.items()[0].record.profile->cpu.has_value(),
                             kPatienceMilliseconds);
    const TimelinePtr recorded = user.items().at(1).timeline();
    user.click("Save");
    user.pickFile(path);
    user.settle();
    user.choose("Profile");
    choose(user.find<QComboBox>("run"), "Save profiled");
    user.settle();
    QVERIFY(textsOf(profilePlot(user).figure()).contains("Save project"));

    user.choose("New Project");
    user.open(path);
    QVERIFY(*user.items().at(1).timeline() == *recorded);
    user.openTab("Kernels");
    auto& table = user.find<QTableView>("kernels");
    const QAbstractItemModel& model = *table.model();
    const QHeaderView& header = *table.horizontalHeader();
    const auto column = [&](const char* key) {
      const std::vector<Column>& all = static_cast<const TableModel&>(model).table().columns;
      return static_cast<int>(std::ranges::find(all, key, &Column::key) - all.begin());
    };
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                      {header.sectionViewportPosition(column("gflop_per_second")) + 20, 8});
    user.settle();
    QCOMPARE(model.headerData(column("gflop_per_second"), Qt::Horizontal).toString(), "GFLOP/s ↓");
    QVERIFY(model.index(0, column("share_of_ceiling")).data().toString().endsWith('%'));
    const std::string kernel = model.index(0, column("name")).data().toString().toStdString();

    for (const auto& [entry, name] : {std::pair{"Kernels as CSV", "kernels.csv"},
                                      {"Events as CSV", "events.csv"},
                                      {"Chrome Trace for Perfetto", "trace.json"}}) {
      user.choose(entry);
      user.pickFile(scratch().path(name));
      user.settle();
      VERIFY_CONTAINS(contentsOf(scratch().path(name)), kernel);
    }
    const auto trace = QByteArray::fromStdString(contentsOf(scratch().path("trace.json")));
    QVERIFY(!QJsonDocument::fromJson(trace)["traceEvents"].toArray().isEmpty());
  }
};

int main(int argc, char** argv) { return WindowCase::run<ProfileWindowTest>(argc, argv); }

#include "profile_window_test.moc"
