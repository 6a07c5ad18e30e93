#include "fibra/gui/views/model_views.hpp"

#include <QPainter>
#include <QTest>
#include <algorithm>

#include "fibra/gui/views/projected_view.hpp"
#include "fibra/gui/views/tabs.hpp"
#include "fibra/models/cp_model.hpp"
#include "fibra/models/tucker_model.hpp"
#include "fibra/project/project.hpp"
#include "fibra/testing/support.hpp"
#include "figure_reader.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

Matrix columnsOf(const std::vector<std::vector<double>>& columns) {
  Matrix matrix(columns[0].size(), columns.size());
  for (std::size_t r = 0; r < columns.size(); ++r) {
    for (std::size_t i = 0; i < matrix.rows(); ++i) matrix(i, r) = columns[r][i];
  }
  return matrix;
}

Modes someModes() {
  return {labelled("city", {"Oslo", "Rome", "Αθήνα"}), labelled("dose", {"1", "2", "4", "100"})};
}

/// The lighter component, which comes first, is in Oslo and at low doses. The other is in the
/// south.
CpModel someModel() {
  return {someModes(),
          {2, 6},
          {columnsOf({{1, 0, 0}, {0, 1, 0.5}}), columnsOf({{1, 0.5, 0, 0}, {0, 0, 0.5, 1}})}};
}

/// A data set with a model of each kind. The data is the CP model's, but for 20 in Rome at dose 1.
class Study {
 public:
  Study() {
    Coordinates entries(2);
    const CpModel cp = someModel();
    for (Index k = 0; k < 12; ++k) {
      const std::vector<Index> cell{k / 4, k % 4};
      if (const double value = k == 4 ? 20 : cp.valueAt(cell); value != 0) entries.add(cell, value);
    }
    data = project.add(makeDataItem(
        "data", std::make_shared<const SparseTensor>(someModes(), std::move(entries))));
    FitRun run;
    run.fit = 0.5;
    run.fits = {0.1, 0.5};
    run.startFits = {0.25, 0.5};
    model = addBeneath(makeModelItem("model", std::make_shared<const CpModel>(cp), run));
    project.nameComponent(model, 0, "North");

    TuckerModel core{someModes(), Buffer<double>(4, 0), cp.factors};
    core.core[0] = 2;
    core.core[1] = -1;
    core.core[3] = 6;
    tucker = addBeneath(makeModelItem("tucker", std::make_shared<const TuckerModel>(core), run));

    // The same components in the other order, on another scale and with the cities reversed.
    const auto swapped = std::make_shared<const CpModel>(
        CpModel{{labelled("city", {"Αθήνα", "Rome", "Oslo"}), someModes()[1]},
                {1.5, 2},
                {columnsOf({{2, 4, 0}, {0, 0, 1}}), columnsOf({{0, 0, 0.5, 1}, {1, 0.5, 0, 0}})}});
    other = project.add(makeModelItem("swapped", swapped));

    SweepRun ranks{{{{6}, run, {}}, {{2, 6}, run, {}}}, 2, "The fit bends at two."};
    ranks.ranks[0].run.coreConsistency = 100;
    ranks.ranks[1].run.coreConsistency = -4000;
    ranks.ranks[1].run.congruence = -0.99;
    const auto whole = std::make_shared<const CpModel>(cp);
    sweep = addBeneath(makeSweepItem("sweep", ranks, {whole, whole}));
  }

  SubjectPtr subject(ItemId id) const {
    return Subject::load(*project.find(id), Relatives::of(*project.find(id), project));
  }

  Project project;
  ItemId data = kNoItem;
  ItemId model = kNoItem;
  ItemId tucker = kNoItem;
  ItemId other = kNoItem;
  ItemId sweep = kNoItem;

 private:
  ItemId addBeneath(Item item) {
    item.parent = data;
    return project.add(std::move(item));
  }
};

/// The rows of its table as they are read, or else what it plots.
Numbers numbersOf(View& view) {
  figureOf(view);
  const std::optional<Listing> listing = view.listing();
  if (!listing) return view.numbers(kFrame);
  const Table table = inReadingOrder(*listing->table);
  Numbers numbers{{}, std::vector<Numbers::Row>(table.rows)};
  for (const Column& column : table.columns) {
    numbers.headings << qt(column.heading);
    for (std::size_t row = 0; row < table.rows; ++row)
      numbers.rows[row].emplace_back(qt(formatDatum(column.at(row), column.type)));
  }
  return numbers;
}

/// One row of the view's numbers: "Rome|1|20".
QString rowOf(View& view, std::size_t row) {
  QStringList cells;
  const Numbers numbers = numbersOf(view);
  for (const auto& cell : numbers.rows.at(row)) {
    const double* number = std::get_if<double>(&cell);
    cells << (number != nullptr ? QString::number(*number) : std::get<QString>(cell));
  }
  return cells.join('|');
}

QImage drawPicture(View& view) {
  QImage image(kFrame.size.toSize(), QImage::Format_RGB32);
  image.fill(kFrame.theme.page);
  QPainter painter(&image);
  const Figure figure = figureOf(view);
  paint(painter, figure.drawing);
  painter.end();
  return image;
}

}  // namespace

class ModelViewsTest : public QObject {
  Q_OBJECT

  Study study_;

 private slots:
  void everyTabDrawsWithEachOptionAndGivesItsNumbers() {
    for (const Item& item : study_.project.items()) {
      const SubjectPtr subject = study_.subject(item.id);
      for (const Tab& tab : tabsOf(item, subject->relatives)) {
        if (tab.make == nullptr) continue;
        // These two need attributes and more slices, and have a test of their own.
        if (tab.name == "Scores" || tab.name == "Unusual") continue;
        const auto view = ViewSource{tab, subject}.make();
        const std::vector<Control> controls = view->controls();
        const Control first = controls.empty() ? Control() : controls[0];
        for (qint64 option = 0; option < std::max<qint64>(first.options.size(), 1); ++option) {
          if (!controls.empty()) view->choose(first.key, option);
          const QString where = qt(item.name) + ' ' + tab.name + QString::number(option) + ": ";
          const Numbers numbers = numbersOf(*view);
          if (!view->listing()) QCOMPARE(where + flawIn(figureOf(*view)), where);
          QVERIFY2(!numbers.rows.empty() || (tab.name == "Fit" && item.id == study_.other),
                   qPrintable(where));
          for (const auto& row : numbers.rows) QCOMPARE(std::ssize(row), numbers.headings.size());
        }
      }
    }
  }

  void theViewsOfFindingsDrawWithEachOption() {
    Matrix rows(40, 2);
    auto team = std::make_shared<Attribute>("team", std::vector<std::string>{"red", "blue"});
    auto age = std::make_shared<Attribute>("age");
    for (Index i = 0; i < rows.rows(); ++i) {
      rows(i, i % 2) = i == 7 ? 90 : 5 + i % 3;
      team->codes.push_back(i % 2);
      age->numbers.push_back(i == 3 ? NAN : static_cast<double>(i));
    }
    Matrix columns(3, 2, 0.5);
    columns(0, 0) = 2;
    Item model = makeModelItem(
        "model", std::make_shared<const CpModel>(unlabelledModes({40, 3}), std::vector{1.0, 1.0},
                                                 std::vector{rows, columns}));
    model.addAttributes({{team, age}, {}});
    for (const Tab& tab : tabsOf(model)) {
      if (!QStringList{"Components", "Factors", "Scores", "Unusual"}.contains(tab.name)) continue;
      for (const char* attribute : {"team", "age"}) {
        const auto view =
            ViewSource{tab, Subject::load(model), {{"attribute", attribute}}, {.place = {{0, 2}}}}
                .make();
        for (qint64 option = 0; option < view->controls()[0].options.size(); ++option) {
          view->choose("show", option);
          const QString where = tab.name + QString::number(option) + attribute + ": ";
          QVERIFY2(!numbersOf(*view).rows.empty(), qPrintable(where));
          if (!view->listing()) QCOMPARE(where + flawIn(figureOf(*view)), where);
        }
      }
    }
    const auto unusual = makeUnusualView(Subject::load(model), {{"show", 1}});
    QCOMPARE(std::get<QString>(numbersOf(*unusual).rows.at(0).at(0)), "8");
  }

  void componentsAreSortedAndSearchedByLabelAndName() {
    const auto view = makeComponentsView(study_.subject(study_.model));
    QCOMPARE(rowOf(*view, 0), "2|Component 2|6|city|Rome|1");
    view->choose("sort", 1);
    QCOMPARE(rowOf(*view, 0), "1|North|2|city|Oslo|1");
    for (const auto& [text, shown, hidden] :
         {std::array{"ΑΘΉ", "Component 2", "North"}, {"nor", "North", "Component 2"}}) {
      view->type("search", text);
      const QStringList texts = textsOf(figureOf(*view));
      QVERIFY2(texts.contains(shown) && !texts.contains(hidden), text);
    }
    view->type("search", "Bern");
    VERIFY_CONTAINS(writingIn(figureOf(*view)), "No component has “Bern”");
  }

  void unevenNumbersLieAtTheirTrueDistances() {
    const QPolygonF curve =
        marksOf<Line>(figureOf(*makeComponentsView(study_.subject(study_.model)))).at(0).points;
    VERIFY_NEAR((curve[2].x() - curve[0].x()) / (curve[3].x() - curve[0].x()), 3.0 / 99, 1e-9);
  }

  void aScatterLabelsItsPointsAndAClickPicksOne() {
    const auto view = makeFactorsView(study_.subject(study_.model), {{"show", 1}});
    const Figure figure = figureOf(*view);
    const QPointF label = whereIs(figure, "Αθήνα");
    const QPointF dot = label - QPointF(textWidth("Αθήνα") / 2 + 6, 0);
    QCOMPARE(readout(figure, dot), "city Αθήνα; 1 · North 0; Component 2 0.5");
    QVERIFY(figure.hitAt(dot)->pick.place == (Slices{{0, 2}}));
  }

  void residualsLeadWithThePlantedEntryAndItsSlice() {
    const auto view = makeResidualsView(study_.subject(study_.model));
    QCOMPARE(rowOf(*view, 0), "Rome|1|20|0|20");
    QVERIFY(inReadingOrder(*view->listing().value().table).place(0) == (Slices{{0, 1}, {1, 0}}));
    view->choose("show", 1);
    QCOMPARE(rowOf(*view, 0), "Rome|3|100.0%|400|133.3|0.8");
  }

  void entriesFollowTheSelectedComponent() {
    const auto view = makeEntriesView(study_.subject(study_.model));
    QCOMPARE(rowOf(*view, 0), "Oslo|1|2|2|2");
    view->select({study_.model, 1});
    QCOMPARE(rowOf(*view, 0), "Rome|100|6|6|6");
  }

  void aComparisonPairsComponentsAndOverlaysThemByLabel() {
    const auto view = makeCompareView(study_.subject(study_.model),
                                      {{"with", static_cast<qint64>(study_.other)}});
    QCOMPARE(rowOf(*view, 0), "1|North|2|city|Oslo|1|1|2|1|1");
    QCOMPARE(rowOf(*view, 6), "2|Component 2|6|city|Αθήνα|0.5|0.5|1|1|1");
    VERIFY_CONTAINS(writingIn(figureOf(*view)), "Match 1.000");
  }

  void predictionsAreForChosenOrTypedCells() {
    const auto view =
        makePredictView(study_.subject(study_.tucker), {{"slice 1", 1}, {"cells", 1}});
    QCOMPARE(rowOf(*view, 0), "Oslo|4|-0.5|");
    view->type("typed", "Rome, 4; Oslo,1");
    QCOMPARE(rowOf(*view, 0), "Rome|4|3|3");
    QCOMPARE(rowOf(*view, 1), "Oslo|1|2|2");
    view->type("typed", "Bern, 4");
    QVERIFY(numbersOf(*view).rows.empty());
    VERIFY_CONTAINS(view->listing().value().table->caption, "Bern");
  }

  void theCoreIsReadByItsComponentsStrongestLabels() {
    const auto view = makeCoreView(study_.subject(study_.tucker));
    const Figure figure = figureOf(*view);
    QCOMPARE(readout(figure, inMap(figure, 0.9, 0.1)),
             "city 1 · Oslo; dose 2 · 100; Value -1; Share of the core 2.44%");
    view->choose("show", 1);
    QCOMPARE(rowOf(*view, 0), "2 · Rome|2 · 100|6|87.8%");
  }

  void ranksGiveTheReasonAndOnlyTheMeasuresThatThereAre() {
    const auto view = makeRanksView(study_.subject(study_.sweep));
    const Figure figure = figureOf(*view);
    for (const char* text :
         {"Suggested rank: 2", "The fit bends at two.", "Core consistency", "degenerate"})
      VERIFY_CONTAINS(writingIn(figure), text);
    QVERIFY(!textsOf(figure).contains("Stability"));
    QCOMPARE(figure.hitAt(figure.probes[1].area.topLeft() + QPointF(3, 3))->pick.rank, 1U);
    QCOMPARE(rowOf(*view, 1), "2|0.75|-4000|yes|yes");
  }

  void thePatternTakesTheColoursOfTheDominantComponents() {
    const auto view = makePatternView(study_.subject(study_.data),
                                      ProjectedView::colouredBy(study_.model, {{"order", 0}}));
    const Figure figure = figureOf(*view);
    const QImage image = marksOf<Raster>(figure).front().image;
    QCOMPARE(image.pixelColor(0, 0), kFrame.theme.component(0));
    QCOMPARE(image.pixelColor(3, 2), kFrame.theme.component(1));
    VERIFY_CONTAINS(readout(figure, inMap(figure, 0.1, 0.1)).toStdString(), "Dominant 1 · North");
    view->select({study_.model, 1});
    const QImage faded = marksOf<Raster>(figureOf(*view)).front().image;
    QCOMPARE_GT(qGray(faded.pixel(0, 0)), qGray(image.pixel(0, 0)));
    QCOMPARE(faded.pixel(3, 2), image.pixel(3, 2));
  }

  void aSelectedSliceShowsInEveryViewThatHasItsMode() {
    for (const ItemId id : {study_.data, study_.model}) {
      const SubjectPtr subject = study_.subject(id);
      for (const Tab& tab : tabsOf(subject->item, subject->relatives)) {
        if (tab.make == nullptr || QStringList{"Fit", "Unusual", "Maps"}.contains(tab.name))
          continue;
        const auto view = ViewSource{tab, subject}.make();
        const QImage before = drawPicture(*view);
        view->select({.place = {{0, 0}}});
        const std::optional<Listing> rows = view->listing();
        QVERIFY2(rows ? rows->marked({{0, 0}, {1, 2}}) && !rows->marked({{0, 1}, {1, 2}})
                      : drawPicture(*view) != before,
                 qPrintable(tab.name));
      }
    }
  }
};

QTEST_MAIN(ModelViewsTest)
#include "model_views_test.moc"
