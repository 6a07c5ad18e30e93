#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QTableView>
#include <QTest>

#include "fibra/gui/canvas/canvas.hpp"
#include "fibra/gui/window/application.hpp"
#include "window_case.hpp"
#include "window_driver.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

constexpr const char* kSmallTensor = "1 1 1 1\n2 3 1 5\n3 2 2 2\n4 3 2 7\n4 1 1 3\n";

QPointF inHeatMap(const PlotArea& plot, double across, double down) {
  const QRectF area = plot.figure().probes.front().area;
  return area.topLeft() + QPointF(across * area.width(), down * area.height());
}

/// Through the window system's side, so that the point is scaled as a real pointer's is.
void pointAt(PlotArea& plot, QPointF point) {
  QTest::mouseMove(plot.window()->windowHandle(),
                   plot.viewport()->mapTo(plot.window(), point.toPoint()));
}

}  // namespace

class WindowTest : public WindowCase {
  Q_OBJECT

  std::filesystem::path smallFile() const { return scratch().write("small.tns", kSmallTensor); }

 private slots:
  void theStartPageHasTheWholeWindow() {
    WindowDriver user;
    VERIFY_CONTAINS(user.window().windowTitle().toStdString(), "Untitled");
    QVERIFY(!user.window().findChild<QWidget*>("side")->isVisible());
  }

  void everyViewOfTheSampleIsDrawn() {
    WindowDriver user;
    user.click("Try the sample");
    user.click("Decompose…");
    user.click("Decompose");
    user.settle();
    QCOMPARE(user.items().size(), 2U);
    QCOMPARE(user.items()[0].dataFacts()->statistics.sum, 336'776);
    QCOMPARE(user.plot().accessibleName(), "Components plot");
    QCOMPARE(user.window().size(), QSize(1280, 720));
    for (const char* tab : {"Components", "Factors", "Fit"}) {
      user.openTab(tab);
      QCOMPARE_GT(user.agreementWithDescription(), 0.95);
    }

    user.selectItem("NYC flights 2013");
    QVERIFY(user.labelsIn("side").join(' ').contains("Wickham"));
    user.choose("Dark");
    for (const char* tab : {"Pattern", "Modes"}) {
      user.openTab(tab);
      QCOMPARE_GT(user.agreementWithDescription(), 0.95);
      QCOMPARE(user.pixels().pixelColor(1, 1), Theme::of(true).page);
    }

    user.openTab("3-D");
    QCOMPARE_GT(user.agreementWithDescription(), 0.9);

    user.openTab("Entries");
    const QAbstractItemModel* entries = user.find<QTableView>().model();
    QCOMPARE(entries->rowCount(), 330'813);
    QCOMPARE(entries->index(330'812, 0).data().toString(), "2013-12-31");
  }

  void aSavedProjectReopensWithItsDataModelAndViews() {
    const auto path = scratch().path("flights.fibra");
    std::vector<Item> saved;
    QImage pattern;
    {
      WindowDriver user;
      user.click("Try the sample");
      user.decompose(3);
      user.openTab("Factors");
      user.selectItem("NYC flights 2013");
      user.find<QComboBox>("slice 3").setCurrentText("JFK");
      user.choose("Zoom In");
      user.settle();
      pattern = user.pixels();
      user.selectItem("CP, rank 3");
      user.click("Save");
      user.pickFile(path);
      user.settle();
      QCOMPARE(user.find<QLabel>("saved").text(), "Saved");
      saved = user.items();
    }

    WindowDriver user;
    QCOMPARE(recentFiles().first(), qt(path.string()));
    user.open(path);
    QCOMPARE(user.plot().accessibleName(), "Factors plot");
    QCOMPARE(user.items().size(), 2U);
    QCOMPARE(textOf(*user.items()[0].tensor()), textOf(*saved[0].tensor()));
    QVERIFY(user.items()[1].model()->factors == saved[1].model()->factors);
    QVERIFY(user.items()[1].recipe == saved[1].recipe);
    user.selectItem("NYC flights 2013");
    QCOMPARE(user.find<QComboBox>("slice 3").currentText(), "JFK");
    QCOMPARE(user.pixels(), pattern);

    user.selectItem("CP, rank 3");
    user.click("Copy as Command");
    QVERIFY(QApplication::clipboard()->text().contains("nycflights13.tns.gz"));
    QVERIFY(user.window().close());
  }

  void threeMillionFlightsCanBeLookedAtWhileTheyAreDecomposed() {
    SKIP_WITHOUT_TEST_DATA();
    const auto path = scratch().path("flights3m.fibra");
    WindowDriver user;
    user.open(testData() / "tensors/flights3m/flights3m.tns.gz");
    user.startEndlessRun(32);
    user.clickItem("flights3m");
    user.waitForPlot("Pattern");
    QCOMPARE_GT(user.agreementWithDescription(), 0.95);
    QVERIFY(user.window().jobs().anyActive(JobKind::Compute));
    user.click("Stop");
    user.settle();
    const CpPtr model = user.items().at(1).modelAs<CpModel>();
    user.click("Save");
    user.pickFile(path);
    user.settle();

    user.choose("New Project");
    user.open(path);
    user.selectItem("CP, rank 32");
    QCOMPARE_GT(user.agreementWithDescription(), 0.95);
    QCOMPARE(user.items()[0].dataFacts()->statistics.sum, 3'000'000);
    QVERIFY(user.items()[1].model()->factors == model->factors);
  }

  void pointingAtACellReadsItsLabels() {
    std::filesystem::create_directories(scratch().path("labelled"));
    scratch().write("labelled/mode-1-city.map", "Αθήνα\n<b>Москва</b>\n東京\n");
    scratch().write("labelled/mode-2-price.map", "$x$\na|b\nR&D\nz\n");
    WindowDriver user;
    user.open(scratch().write("labelled/m.tns", "1 1 1\n2 3 9\n3 4 2\n3 2 4\n"));
    user.find<QComboBox>("order").setCurrentIndex(0);
    user.settle();
    QCOMPARE_GT(user.agreementWithDescription(), 0.95);

    // Just inside the corner of the cell, where a wrong scale would give a neighbour.
    const QPointF corner = inHeatMap(user.plot(), 0.75, 2.0 / 3) - QPointF(2, 2);
    pointAt(user.plot(), corner);
    QTRY_COMPARE(user.labelsIn("readout").mid(1, 6),
                 (QStringList{"price", "R&D", "city", "<b>Москва</b>", "Value", "9"}));
    const QPoint pixel = (corner * user.window().devicePixelRatioF()).toPoint();
    QCOMPARE(user.pixels().pixelColor(pixel), QColor(0xfde725));
    for (const auto* label : user.window().findChildren<QLabel*>()) {
      QVERIFY(label->text().isEmpty() || label->textFormat() == Qt::PlainText);
    }

    QTest::mouseClick(user.plot().viewport(), Qt::LeftButton, {}, corner.toPoint());
    QTest::keyClick(&user.plot(), Qt::Key_Right);
    QTest::keyClick(&user.plot(), Qt::Key_Down);
    QCOMPARE(user.labelsIn("readout").mid(1, 6),
             (QStringList{"price", "z", "city", "東京", "Value", "2"}));
  }

  void theCanvasWithoutOpenGlDrawsEveryPointOfACloud() {
    WindowDriver user;
    user.open(smallFile());
    user.openTab("3-D");
    QWidget holder;
    Canvas* canvas = Canvas::createPainted(&holder);
    canvas->widget()->resize(user.plot().viewport()->size());
    canvas->present(user.plot().figure(), Qt::white);
    const QImage pixels = canvas->widget()->grab().toImage();
    const Cloud cloud = user.plot().figure().cloud.value();
    QCOMPARE(cloud.points->size(), 5U);
    for (const auto& [place, colour] : *cloud.points) {
      const QPointF at = cloud.camera.project(place) * pixels.devicePixelRatio();
      QCOMPARE(pixels.pixelColor(at.toPoint()), QColor(colour));
    }
  }

  void draggingZoomsToARegion() {
    WindowDriver user;
    user.open(smallFile());
    PlotArea& plot = user.plot();
    QTest::mousePress(plot.viewport(), Qt::LeftButton, {}, inHeatMap(plot, 0.8, 0.8).toPoint());
    QTest::mouseMove(plot.viewport(), inHeatMap(plot, 0.9, 0.9).toPoint());
    QTest::mouseRelease(plot.viewport(), Qt::LeftButton, {}, inHeatMap(plot, 0.9, 0.9).toPoint());
    user.settle();
    QCOMPARE(plot.figure().hitAt(inHeatMap(plot, 0.05, 0.05))->facts[2].second, "7");
    user.click("Reset view");
    user.settle();
    QCOMPARE(plot.figure().hitAt(inHeatMap(plot, 0.05, 0.05))->facts[2].second, "1");
  }

  void aRunShowsItsFitLiveAndKeepsItsModelWhenStopped() {
    WindowDriver user;
    user.open(smallFile());
    user.startEndlessRun();

    user.click("Stop");
    user.settle();
    QCOMPARE(user.window().jobs().all().rbegin()->second.state, JobState::Stopped);
    QCOMPARE(user.items().size(), 2U);
    QCOMPARE(user.items()[1].modelFacts()->run->stop, StopReason::StoppedByUser);
    QCOMPARE(user.plot().accessibleName(), "Components plot");
  }

  void theDialogShowsTheMemoryOrWhyItCannotRunAndRunsARecipeAgain() {
    WindowDriver user;
    user.open(smallFile());
    user.click("Decompose…");
    const QLabel& verdict = user.find<QLabel>("verdict");
    WindowDriver::waitFor("the memory", [&] { return verdict.text().startsWith("Needs "); });
    user.click("Advanced");
    user.find<QComboBox>("device").setCurrentText("GPU");
    WindowDriver::waitFor("the refusal",
                          [&] { return verdict.text().contains("none in this test"); });
    QTest::keyClick(QApplication::activeModalWidget(), Qt::Key_Return);
    QCOMPARE(user.window().jobs().all().size(), 1U);
    user.find<QComboBox>("device").setCurrentText("CPU");
    user.type("tol", "0.001");
    user.type("rank", "2");
    user.click("Decompose");
    user.settle();
    QVERIFY(user.items().at(1).recipe.arguments.at("tol") == Value(0.001));

    user.click("Run Again…");
    user.click("Decompose");
    user.settle();
    QVERIFY(user.items().at(2).recipe == user.items()[1].recipe);
    QVERIFY(user.find<QLabel>("device").text().contains("(none in this test)"));
  }

  void badInputIsExplainedAndChangesNothing() {
    WindowDriver user;
    user.open(smallFile());
    user.open(scratch().write("bad.tns", "1 1 1 1\n2 <b>2 2 2\n"));
    VERIFY_CONTAINS(user.message().toStdString(), "line 2");
    user.click("OK");
    user.open(scratch().write("bad.fibra", "not a project"));
    user.click("Don’t Save");
    VERIFY_CONTAINS(user.message().toStdString(), "Failed");
    QCOMPARE(user.items().size(), 1U);
    QVERIFY(user.window().document().modified());
  }

  void anAmbiguousFileThatIsDroppedRaisesAQuestion() {
    WindowDriver user;
    QMimeData files;
    files.setUrls({QUrl::fromLocalFile(
        qt(scratch()
               .write("c.mtx", "%%MatrixMarket matrix coordinate complex general\n2 2 1\n1 2 3 4\n")
               .string()))});
    QDragEnterEvent enter(QPointF(99, 99), Qt::CopyAction, &files, Qt::LeftButton, {});
    QDropEvent drop({99, 99}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QApplication::sendEvent(&user.window(), &enter);
    QApplication::sendEvent(&user.window(), &drop);
    user.find<QComboBox>("complex").setCurrentText("Magnitude");
    user.click("Open");
    user.settle();
    QCOMPARE(textOf(*user.items().at(0).tensor()), "2x2: 1 2 5");
  }

  void anExportedModelOpensWithoutARun() {
    WindowDriver user;
    user.open(smallFile());
    user.decompose(2);
    user.click("Export…");
    user.pickFile(scratch().path("model"));
    user.settle();
    user.open(scratch().path("model.ktensor"));
    QCOMPARE(user.items().at(2).modelFacts()->weights, user.items()[1].modelFacts()->weights);
    QCOMPARE_GT(user.agreementWithDescription(), 0.95);
  }

  void removingIsUndoneWithTheResultsBeneath() {
    WindowDriver user;
    user.open(smallFile());
    user.decompose(2);
    user.selectItem("small");
    user.choose("Remove");
    QVERIFY(user.items().empty());
    user.choose("Undo");
    user.settle();
    QCOMPARE(user.items().size(), 2U);
    QCOMPARE(user.items()[1].parent, user.items()[0].id);
    QCOMPARE_GT(user.agreementWithDescription(), 0.95);
  }

  void closingAsksAboutUnsavedChangesAndWaitsForTheSave() {
    WindowDriver user;
    user.open(smallFile());
    QVERIFY(!user.window().close());
    user.click("Cancel");
    QVERIFY(!user.window().close());
    user.click("Save");
    user.pickFile(scratch().path("closing.fibra"));
    QTRY_VERIFY_WITH_TIMEOUT(!user.window().isVisible(), kPatienceMilliseconds);
    QCOMPARE(openProject(scratch().path("closing.fibra")).project.items().size(), 1U);
  }

  void aNewProjectTakesNothingFromARunOfTheOld() {
    WindowDriver user;
    user.open(smallFile());
    user.startEndlessRun();
    user.choose("New Project");
    VERIFY_CONTAINS(user.message().toStdString(), "still running");
    user.click("Don’t Save");
    user.open(smallFile());
    user.startEndlessRun();
    QCOMPARE(user.items().size(), 1U);
    QVERIFY(!user.window().close());
    user.click("Don’t Save");
    QVERIFY(!user.window().isVisible());
  }

  void aFileChangedElsewhereIsOverwrittenOnlyOnRequest() {
    const auto path = scratch().path("shared.fibra");
    saveProject({}, path);
    WindowDriver user;
    user.open(path);
    user.open(smallFile());
    Project other;
    other.add(makeDataItem("theirs", tensorOf({2}, {{1, 1}})));
    saveProject(other, path);
    user.click("Save");
    VERIFY_CONTAINS(user.message().toStdString(), "changed since");
    QCOMPARE(openProject(path).project.items().at(0).name, "theirs");
    user.click("Overwrite");
    user.settle();
    QCOMPARE(openProject(path).project.items().at(0).name, "small");
  }

  void theTabKeyReachesThePlotAndAllOnItsWayHasAName() {
    WindowDriver user;
    user.open(smallFile());
    const QStringList names = user.namesAlongTheTabKey();
    QVERIFY(!names.contains(""));
    for (const char* name : {"Project", "Views", "Across", "Slice mode 3", "Pattern plot"}) {
      QVERIFY2(names.contains(name), name);
    }
  }
};

int main(int argc, char** argv) { return WindowCase::run<WindowTest>(argc, argv); }

#include "window_test.moc"
