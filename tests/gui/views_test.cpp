#include <QTest>
#include <algorithm>
#include <cmath>

#include "fibra/gui/plots/colour_scale.hpp"
#include "fibra/gui/views/fit_view.hpp"
#include "fibra/testing/support.hpp"
#include "figure_reader.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

Mode daysOf2013() {
  std::vector<std::string> labels(365);
  for (int day = 0; day < 365; ++day) {
    labels[day] = QDate(2013, 1, 1).addDays(day).toString(Qt::ISODate).toStdString();
  }
  return labelled("date", labels);
}

/// In component r, the carrier "B|$6$" has the loading −0.8 and the day r has 1.
SubjectPtr modelOfRank(std::size_t rank) {
  CpModel model{{daysOf2013(), labelled("carrier", {"AA", "B|$6$", "東京"})},
                std::vector<double>(rank, 2),
                {Matrix(365, rank), Matrix(3, rank, 0.4)}};
  for (std::size_t r = 0; r < rank; ++r) {
    model.factors[0](r, r) = 1;
    model.factors[1](1, r) = -0.8;
  }
  return Subject::load(makeModelItem("model", std::make_shared<const CpModel>(std::move(model))));
}

QStringList textsOf(const Ticks& ticks) {
  QStringList texts;
  for (const Tick& tick : ticks) texts << tick.text;
  return texts;
}

}  // namespace

class ViewsTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { QLocale::setDefault(QLocale(QLocale::German)); }

  void theOrderBySimilarityIsKeptInTheStateAndOlderStatesKeepTheirMeaning() {
    const SubjectPtr data = dataOf({4, 3}, {{1, 1, 9}, {3, 1, 8}, {2, 2, 1}, {2, 3, 1}, {4, 2, 1}});
    const auto view = makePatternView(data);
    view->choose("order", 2);
    const Figure similar = figureOf(*makePatternView(data, view->state()));
    VERIFY_CONTAINS(writingIn(similar), "mode 1, by similarity");
    QCOMPARE(readout(similar, inMap(similar, 0.1, 0.3)), "mode 2 1; mode 1 3; Value 8; Entries 1");
    VERIFY_CONTAINS(writingIn(figureOf(*makePatternView(data, {{"order", 1}}))), "busiest first");
  }

  void anAbsentCellReadsAsUnknownWhereItIs() {
    const auto view = makePatternView(
        Subject::load(makeDataItem("holes", withAbsentUnknown(tensorOf({2, 2}, {{1, 1, 5}})))));
    const Figure figure = figureOf(*view);
    VERIFY_CONTAINS(readout(figure, inMap(figure, 0.9, 0.9)).toStdString(), "unknown");
    QVERIFY(textsOf(figure).contains("unknown") && !textsOf(figure).contains("empty"));
    QCOMPARE(flawIn(figure), "");
  }

  void datesAreTickedByMonthOrByDayInAnyLocale() {
    const ModeAxis axis = axesOf({daysOf2013()})[0];
    QCOMPARE(textsOf(axis.ticks({0, 365, 0, 170}, true)),
             (QStringList{"Jan", "Apr", "Jul", "Oct"}));
    QCOMPARE(textsOf(axis.ticks({58, 60, 0, 400}, true)), (QStringList{"28 Feb", "1 Mar"}));
    QCOMPARE(axis.caption(), "date (2013)");
    QCOMPARE(axis.label(331), "28 Nov 2013");
  }

  void indicesAreTickedFromOneAtTheMiddleOfTheirCell() {
    const Ticks ticks = axesOf({Mode{3}})[0].ticks({0, 3, 0, 300}, true);
    QCOMPARE(textsOf(ticks), (QStringList{"1", "2", "3"}));
    VERIFY_NEAR(ticks[0].pixel, 50.0, 1e-9);
    QCOMPARE(textsOf(valueTicks({-0.5, 1, 0, 150}, 40)), (QStringList{"-0.5", "0", "0.5", "1"}));
  }

  void signedValuesDivergeFromZeroAndCountsCanBeLogarithmic() {
    const ColourScale signedScale(std::vector{-1.0, 4.0}, false, kFrame.theme);
    QCOMPARE(signedScale.share(0), 0.5);
    QVERIFY(qBlue(signedScale.colour(-4)) > qRed(signedScale.colour(-4)));
    QVERIFY(qRed(signedScale.colour(4)) > qBlue(signedScale.colour(4)));
    QCOMPARE(ColourScale(std::vector{1.0, 100.0}, true, kFrame.theme).share(10), 0.5);
  }

  void aMatrixHasItsRowsGoingDownAndEmptyCellsDifferFromZeros() {
    const Figure figure = figureOf(*makePatternView(dataOf({2, 4}, {{1, 4, 0}, {2, 1, 2.5}})));
    QCOMPARE(readout(figure, inMap(figure, 0.1, 0.9)), "mode 2 1; mode 1 2; Value 2.5; Entries 1");
    QCOMPARE(readout(figure, inMap(figure, 0.1, 0.1)), "mode 2 1; mode 1 1; Sum empty; Entries 0");
    const QImage image = marksOf<Raster>(figure).front().image;
    QCOMPARE(qAlpha(image.pixel(0, 0)), 0);
    QCOMPARE(qAlpha(image.pixel(3, 0)), 255);
  }

  void otherModesAreSummedOrSliced() {
    const auto view = makePatternView(dataOf({3, 2, 3}, {{1, 1, 1, 2}, {1, 2, 1, 5}}));
    const QPointF corner = inMap(figureOf(*view), 0.1, 0.1);
    QCOMPARE(readout(figureOf(*view), corner), "mode 1 1; mode 3 1; Sum 7; Entries 2");
    view->choose("slice 2", 2);
    QCOMPARE(readout(figureOf(*view), corner), "mode 1 1; mode 3 1; Value 5; Entries 1");
    view->choose("across", 2);
    QCOMPARE(readout(figureOf(*view), corner), "mode 3 1; mode 1 1; Value 5; Entries 1");
  }

  void zoomingIntoModesOfBillionsEndsAtSingleCellsAndIsRestored() {
    const auto data = dataOf({4'000'000'000, 1'000'000}, {{2'000'000'001, 500'001, 7}});
    const auto view = makePatternView(data);
    const QPointF middle = inMap(figureOf(*view), 0.5, 0.5);
    QVERIFY(marksOf<Raster>(figureOf(*view)).front().image.width() < kFrame.size.width());
    for (int step = 0; step < 40; ++step) view->zoom(kFrame, middle, 2);
    const QString cell = "mode 2 500,001; mode 1 2,000,000,001; Value 7; Entries 1";
    QCOMPARE(readout(figureOf(*view), middle + QPointF(9, 9)), cell);
    QCOMPARE(readout(figureOf(*makePatternView(data, view->state())), middle + QPointF(9, 9)),
             cell);
  }

  void aViewStateThatMakesNoSenseIsPassedOver() {
    const auto data = dataOf({3, 2, 3}, {{1, 1, 1, 2}});
    const QJsonObject state{
        {"across", 9}, {"down", "x"}, {"slice 2", 77}, {"zoom", QJsonArray{-5, 1e300, 1e300, 9}}};
    const Figure figure = figureOf(*makePatternView(data, state));
    QCOMPARE(readout(figure, inMap(figure, 0.1, 0.1)), "mode 1 1; mode 3 1; Value 2; Entries 1");
  }

  void aPointIsPickedWhereItIsProjectedHoweverTheCloudIsTurned() {
    const auto view = makeCloudView(dataOf({4, 5, 6}, {{2, 5, 3, 1.5}}));
    const Figure before = figureOf(*view);
    view->orbit({130, -20});
    const Figure after = figureOf(*view);
    const QVector3D place = after.cloud->points->front().place;
    QCOMPARE(readout(after, after.cloud->camera.project(place)),
             "mode 1 2; mode 2 5; mode 3 3; Value 1.5; Entries 1");
    QCOMPARE(readout(after, before.cloud->camera.project(place)), "");
  }

  void aHazeShowsWhatLiesInsideAndItsPlaneDrivesPattern() {
    Buffer<double> values(40UL * 41 * 42, 1);
    values[(20 * 41 + 20) * 42 + 20] = 500;
    const SubjectPtr data =
        Subject::load(makeDataItem("data", std::make_shared<const SparseTensor>(SparseTensor::full(
                                               unlabelledModes({40, 41, 42}), values))));
    const auto view = makeCloudView(data, {{"across", 0}, {"back", 1}, {"up", 2}});
    const Figure whole = figureOf(*view);
    QCOMPARE(flawIn(whole), "");
    QVERIFY(!whole.cloud && textsOf(whole).contains("68,880 cells"));
    QSet<QString> read;
    const QPointF middle = whole.probes[0].area.center();
    for (int k = 0; k < 400; ++k)
      read << readout(whole, middle + QPointF(k % 20 * 2 - 10, k / 20 % 20 * 2 - 28));
    QVERIFY(read.contains("mode 1 21; mode 2 21; mode 3 21; Value 500; Entries 1"));

    view->choose("box 1 to", 50);
    QVERIFY(textsOf(figureOf(*view)).contains("34,440 cells"));
    view->choose("plane", 3);
    view->choose("at", 20);
    view->choose("order", 1);
    QJsonObject tabs;
    view->share("at", tabs);
    view->share("order", tabs);
    QCOMPARE(tabs["Pattern"].toObject(),
             (QJsonObject{{"across", 0}, {"down", 1}, {"slice 3", 21}, {"order", 1}}));
  }

  void aThresholdKeepsTheStrongestCells() {
    const auto view = makeCloudView(dataOf({4, 5, 6}, {{1, 1, 1, 1}, {2, 2, 2, -9}, {3, 3, 3, 2}}),
                                    {{"keep", 2}});
    QVERIFY(textsOf(figureOf(*view)).contains("The strongest 1 of 3 cells"));
    QCOMPARE(std::get<double>(view->numbers({}).rows.at(0).at(3)), -9.0);
  }

  void aSquareMatrixHasSquareAxes() {
    const QRectF area =
        figureOf(*makePatternView(dataOf({5000, 5000}, {{1, 1, 1}}))).probes[0].area;
    QCOMPARE(area.width(), area.height());
  }

  void theCloudKeepsItsAxisTitlesBesideLongLabels() {
    const Mode wordy = labelled("place", {std::string(40, 'a'), std::string(40, 'b')});
    Coordinates entries(3);
    entries.add(std::vector<Index>{0, 1, 0}, 1);
    const auto tensor = std::make_shared<const SparseTensor>(Modes(3, wordy), std::move(entries));
    const auto view = makeCloudView(Subject::load(makeDataItem("data", tensor)));
    QCOMPARE(textsOf(figureOf(*view)).filter("place").size(), 3);
  }

  void awkwardDataIsDrawnWithNothingCutOff() {
    const std::vector<SubjectPtr> subjects{
        dataOf({5}, {{2, 1}, {4, -3}}),
        dataOf({3, 3, 3}, {}),
        dataOf({1, 1}, {{1, 1, 0}}),
        dataOf({3, 3}, {}),
        dataOf({2}, {{1, NAN}, {2, -INFINITY}}),
        dataOf({3, 2}, {{1, 1, NAN}, {2, 1, INFINITY}, {3, 2, 0.5}}),
        dataOf({4'000'000'000, 3}, {{9, 1, 1}}),
        dataOf({2, 2}, {{1, 1, 1.7e308}, {1, 2, 1.7e308}, {2, 2, -1.7e308}}),
        dataOf({2, 2}, {{1, 1, 1e-320}, {2, 2, 3e-300}}),
        dataOf({4'000'000'000, 2, 2, 2, 2, 2, 2, 9}, {{7, 1, 1, 1, 1, 1, 1, 1, 1234567}})};
    for (const SubjectPtr& subject : subjects) {
      for (const auto make : {makePatternView, makeCloudView, makeModesView}) {
        for (const int option : {0, 1}) {
          QCOMPARE(flawIn(figureOf(*make(subject, {{"colour", option}, {"heights", option}}))), "");
        }
      }
    }
  }

  void valuesThatAreNotFiniteHaveAColourOfTheirOwnAndLeaveTheScaleAlone() {
    const auto data = dataOf({1, 4}, {{1, 1, NAN}, {1, 2, -INFINITY}, {1, 3, 0.5}, {1, 4, 2}});
    const Figure figure = figureOf(*makePatternView(data));
    const QImage image = marksOf<Raster>(figure).front().image;
    QCOMPARE(image.pixel(0, 0), ColourScale::kNotFinite);
    QCOMPARE(image.pixel(1, 0), ColourScale::kNotFinite);
    QCOMPARE(image.pixelColor(3, 0), QColor(0xfde725));
    QCOMPARE(readout(figure, inMap(figure, 0.3, 0.5)), "mode 2 2; mode 1 1; Value -Inf; Entries 1");
    QVERIFY(textsOf(figure).contains("NaN, Inf"));
    const auto boxes = marksOf<Boxes>(figure);
    const auto totals = std::ranges::find(boxes, QColor(ColourScale::kNotFinite), &Boxes::colour);
    QCOMPARE(totals->rectangles.size(), 2U);
    VERIFY_CONTAINS(writingIn(figureOf(*makeModesView(data))), "without 2 NaN or Inf");
  }

  void modesShowsHowTheRowsOfASparseMatrixAreSplit() {
    std::vector<std::vector<double>> entries{{4, 1, 1}, {4, 2, 1}};
    for (int column = 1; column <= 550; ++column) entries.push_back({1, 1.0 * column, 1});
    const Figure figure = figureOf(*makeModesView(dataOf({4, 600}, entries)));
    QCOMPARE(flawIn(figure), "");
    for (const char* text : {"mean 138, longest 550", "in 2 segments", "regular part 544 (98.6%)",
                             "residue 8 (1.4%)", "several segments 1 (25.0%)", "empty 2 (50.0%)"})
      VERIFY_CONTAINS(writingIn(figure), text);
    const QRectF lengths = figure.probes.at(3).area;
    QCOMPARE(
        readout(figure, lengths.topRight() + QPointF(-2, 2)),
        "Row length 512–1,023; Rows 1 (25.0%); Entries 550 (99.6%); In the residue 6; Segments 2");
    QCOMPARE(figureOf(*makeModesView(dataOf({1, 1}, {{1, 1, 1}}))).probes.size(), 3U);
  }

  void componentsShowSignedTopLabelsAndOnlyTheRowsInSight() {
    const auto view = makeComponentsView(modelOfRank(300));
    const Figure top = figureOf(*view);
    QVERIFY(textsOf(top).contains("Component 1"));
    QVERIFY(!textsOf(top).contains("Component 9"));
    QVERIFY(textsOf(top).contains("東京"));
    const auto labels = marksOf<Label>(top);
    const auto leader = std::ranges::find_if(labels, [](const Label& label) {
      return label.text == "B|$6$" && label.alignment == kLeftOf;
    });
    QVERIFY(leader != labels.end());
    QCOMPARE(readout(top, leader->anchor), "Component 1; carrier B|$6$; Loading -0.8");

    Frame bottom = kFrame;
    bottom.scroll.setY(top.extent.height() - kFrame.size.height());
    QVERIFY(textsOf(figureOf(*view, bottom)).contains("Component 300"));
  }

  void factorsHaveAHeatMapForEachMode() {
    const Figure figure = figureOf(*makeFactorsView(modelOfRank(4)));
    QCOMPARE(marksOf<Raster>(figure)[1].image.size(), QSize(4, 3));
    QCOMPARE(readout(figure, inMap(figure, 0.3, 1.5 / 365)),
             "Component 2; date 2 Jan 2013; Loading 1");
    QCOMPARE(flawIn(figure), "");
  }

  void fitNamesBothMeasuresAndFollowsItsHistory() {
    FitHistory history = FitHistory::of(modelOfRank(1)->item);
    const auto view = makeFitView(&history);
    QVERIFY(textsOf(figureOf(*view)).first().contains("read from a file"));
    history = {{0.1, 0.5}, "Running"};
    QVERIFY(textsOf(figureOf(*view)).contains("Variance explained 75.0%"));
    QCOMPARE(readout(figureOf(*view), {700, 200}),
             "Iteration 2; Variance explained 75.0%; Fit 0.5; Change of fit 0.4");
    history.deviancesExplained = {0.2, 0.4};
    QVERIFY(textsOf(figureOf(*view)).contains("deviance explained"));
    QCOMPARE(readout(figureOf(*view), {700, 200}), "Iteration 2; Deviance explained 40.0%");
  }
};

QTEST_MAIN(ViewsTest)
#include "views_test.moc"
