#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>
#include <QMessageBox>
#include <QSpinBox>
#include <QTableView>
#include <QTest>

#include "fibra/base/formatted.hpp"
#include "figure_reader.hpp"
#include "window_case.hpp"
#include "window_driver.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

/// Counts from two components, one on the first indices and one on the last. `extra` is added to
/// the cell (3, 2, 2).
std::string plantedCounts(int slices, int extra = 0) {
  std::string text;
  for (int k = 0; k < slices * 20; ++k) {
    const int a = k / 20;
    const int b = k / 4 % 5;
    const int c = k % 4;
    const int count = (8 - a) * (5 - b) * (4 - c) * (4 - c) + (a + 1) * (b + 1) * (b + 1) * (c + 1);
    text += formatted("{} {} {} {}\n", a + 1, b + 1, c + 1, count + (k == 45 ? extra : 0));
  }
  return text;
}

void clickAt(const WindowDriver& user, QPointF point) {
  QTest::mouseClick(user.plot().viewport(), Qt::LeftButton, {}, point.toPoint());
  user.settle();
}

void clickText(const WindowDriver& user, const QString& text) {
  clickAt(user, whereIs(user.plot().figure(), text));
}

void goAhead(const WindowDriver& user) {
  user.click("Decompose");
  user.settle();
}

std::string textOf(const Item& item, const char* argument) {
  return std::get<std::string>(item.recipe.arguments.at(argument));
}

}  // namespace

class ModelWindowTest : public WindowCase {
  Q_OBJECT

  void openPlanted(WindowDriver& user, int extra = 0) const {
    user.open(scratch().write("planted.tns", plantedCounts(6, extra)));
  }

 private slots:
  void theDialogProposesAMethodAndRefusesOneThatDoesNotSuit() {
    WindowDriver user;
    user.open(scratch().write("signed.tns", "1 1 1 -1.5\n2 2 1 2\n2 1 2 3\n"));
    user.click("Decompose…");
    user.waitForText("parameters", "Proposed.");
    QCOMPARE(user.find<QComboBox>("method").currentData(), "als");
    user.click("Advanced");
    user.type("seed", "7");
    user.pick("method", "Poisson");
    user.waitForText("parameters", "negative");
    QVERIFY(!user.namesAlongTheTabKey().contains(""));
    QTest::keyClick(QApplication::activeModalWidget(), Qt::Key_Return);
    QVERIFY(QApplication::activeModalWidget() != nullptr);

    user.pick("method", "Non-negative");
    user.find<QCheckBox>("nonneg 1").setChecked(false);
    user.type("rank", "1");
    goAhead(user);
    const Item& model = user.items().at(1);
    QCOMPARE(textOf(model, "nonneg-modes"), "2,3");
    QVERIFY(model.recipe.arguments.at("seed") == Value(std::int64_t{7}));
  }

  void aSweepSuggestsARankAndAClickOpensItsModelOnce() {
    WindowDriver user;
    openPlanted(user);
    user.click("Find the Rank…");
    user.pick("method", "Least squares");
    user.type("highest", "3");
    goAhead(user);
    QCOMPARE(user.items().at(1).record.sweep->suggestedRank, 2U);
    for (int time = 0; time < 2; ++time) {
      user.selectItem(qt(user.items()[1].name));
      user.waitForPlot("Ranks");
      QCOMPARE_GT(user.agreementWithDescription(), 0.95);
      clickAt(user, user.plot().figure().probes[0].area.topLeft() + QPointF(4, 4));
      user.waitForPlot("Components");
      QCOMPARE(user.items().size(), 3U);
    }
    QCOMPARE(user.items()[2].modelAs<CpModel>()->rank(), 1U);
    user.openTab("Compare");
    QCOMPARE_GT(user.agreementWithDescription(), 0.95);
    user.click("Copy as Command");
    VERIFY_CONTAINS(QApplication::clipboard()->text().toStdString(), "--rank 1");
  }

  void aTuckerModelShowsItsCoreAndIsContinued() {
    WindowDriver user;
    openPlanted(user, 500);
    user.click("Decompose…");
    user.pick("method", "Tucker");
    for (const char* field : {"rank 1", "rank 2", "rank 3"}) user.type(field, "2");
    user.click("Advanced");
    user.type("iters", "1");
    user.type("tol", "0");
    goAhead(user);
    QCOMPARE(user.items().at(1).modelFacts()->ranks, (Shape{2, 2, 2}));
    for (const char* tab : {"Core", "Components", "Factors"}) {
      user.openTab(tab);
      QCOMPARE_GT(user.agreementWithDescription(), 0.95);
    }
    for (const char* tab : {"Residuals", "Predict"}) {
      user.openTab(tab);
      QCOMPARE(user.table().rowCount(), 120);
    }
    user.click("Continue the Run");
    user.waitFor("the model", [&] { return user.items().size() == 3; });
    QCOMPARE(user.items()[2].recipe.operands.at(0).id, user.items()[1].id);
    QCOMPARE_GE(user.items()[2].modelFacts()->run->fit, user.items()[1].modelFacts()->run->fit);
  }

  void constraintsComeBackInTheDialogAndParafac2ShowsItsProfiles() {
    WindowDriver user;
    openPlanted(user);
    user.click("Decompose…");
    user.pick("method", "Least squares");
    user.type("rank", "2");
    user.click("Constrain");
    user.find<QCheckBox>("smooth 1").setChecked(true);
    user.click("Decompose");
    user.settle();
    QCOMPARE(user.items().back().modelFacts()->run->constraints.at(0).kind, "smooth");

    user.choose("Run Again");
    QVERIFY(user.find<QCheckBox>("smooth 1").isChecked());
    user.pick("method", "PARAFAC2");
    user.click("Decompose");
    user.settle();
    for (const char* tab : {"Profiles", "Components", "Factors", "Fit"}) {
      user.openTab(tab);
      user.waitForPlot(tab);
    }
    QCOMPARE(user.items().back().name, "PARAFAC2, rank 2");

    user.choose("Run Again");
    user.click("Find the rank");
    user.type("highest", "3");
    user.click("Decompose");
    user.settle();
    QCOMPARE(user.items().back().name, "PARAFAC2, ranks 1–3");
    user.openTab("Ranks");
    user.waitForPlot("Ranks");
  }

  void aComponentIsNamedAndItsNameUndoneAndSaved() {
    const auto path = scratch().path("named.fibra");
    WindowDriver user;
    openPlanted(user);
    user.decompose(2);
    clickText(user, "Component 2");
    user.type("componentName", "<b>Late</b>");
    QTest::keyClick(&user.find<QLineEdit>("componentName"), Qt::Key_Return);
    const auto shown = [&] { return textsOf(user.plot().figure()).contains("<b>Late</b>"); };
    QTRY_VERIFY(shown());
    QCOMPARE(user.markupReadIn("<b>"), QStringList());
    user.choose("Undo");
    QTRY_VERIFY(!shown());
    user.choose("Redo");
    user.click("Save");
    user.pickFile(path);
    user.settle();
    QCOMPARE(openProject(path).project.items().at(1).componentTitle(1), "<b>Late</b>");

    user.click("Colour the pattern by component");
    user.waitForPlot("Pattern");
    user.waitForText("selection", "2 · <b>Late</b> of");
    VERIFY_CONTAINS(writingIn(user.plot().figure()), "dominant component");
    QTest::keyClick(&user.plot(), Qt::Key_Escape);
    user.settle();
    QVERIFY(!textsOf(user.plot().figure()).join(' ').contains("Faded"));
  }

  void theMostSurprisingEntryIsLeftOutAndTheFitBecomesExact() {
    WindowDriver user;
    openPlanted(user, 900);
    user.decompose(2);
    QCOMPARE_LT(user.items().at(1).modelFacts()->run->fit, 0.9);
    user.openTab("Residuals");
    user.clickRow(0);
    user.waitForText("selection", "mode 1: 3 · mode 2: 2 · mode 3: 2");
    user.click("Leave it out and fit again");
    user.waitFor("the new model", [&] { return user.items().size() == 4; });
    QCOMPARE(user.items()[2].dataFacts()->statistics.entries, 119U);
    QCOMPARE(user.items()[3].parent, user.items()[2].id);
    QCOMPARE_GT(user.items()[3].modelFacts()->run->fit, 0.98);

    user.selectItem(qt(user.items()[1].name));
    user.pick("show", "Show: slices");
    user.settle();
    user.clickRow(0);
    user.click("Leave it out and fit again");
    user.waitFor("the third model", [&] { return user.items().size() == 6; });
    QCOMPARE(user.items()[5].shape, (Shape{5, 5, 4}));
  }

  void aModelIsAppliedToLongerDataWithItsOtherModesFixed() {
    WindowDriver user;
    user.open(scratch().write("longer.tns", plantedCounts(8)));
    openPlanted(user);
    user.decompose(2);
    user.click("Apply to Other Data…");
    QVERIFY(!user.find<QCheckBox>("fixed 1").isChecked());
    goAhead(user);
    const Item applied = user.items().at(3);
    QCOMPARE(applied.parent, user.items()[0].id);
    QCOMPARE(textOf(applied, "fixed"), "2,3");
    QCOMPARE_GT(applied.modelFacts()->run->fit, 0.98);

    user.click("Run Again…");
    goAhead(user);
    QVERIFY(user.items().at(4).recipe == applied.recipe);
    user.click("Save");
    user.pickFile(scratch().path("applied.fibra"));
    user.settle();
    user.click("Copy as Command");
    VERIFY_CONTAINS(QApplication::clipboard()->text().toStdString(),
                    "applied.fibra:" + user.items()[2].name);
  }

  void aComponentAndACellLeadToTheirSourceRows() {
    std::string text = "shop,item,note\n";
    for (int k = 0; k < 40; ++k)
      text += k % 4 == 0 ? "south,fig,rare\n" : k % 4 == 1 ? "north,rye,x\n" : "north,oat,x\n";
    WindowDriver user;
    user.open(scratch().write("sales.csv", text));
    user.click("Import");
    user.settle();
    user.decompose(2);
    clickText(user, "south");
    user.click("Show its entries");
    user.settle();
    QCOMPARE(user.table().index(0, 1).data(), "fig");
    user.clickRow(0);
    for (const char* link : {"Show its source rows…", "Show the source rows here…"}) {
      user.click(link);
      user.waitForText("tableWindow", "rows went into");
      QWidget& dialog = user.find<QWidget>("tableWindow");
      const QAbstractItemModel* rows = dialog.findChild<QTableView*>()->model();
      QCOMPARE(rows->index(0, 2).data(), "rare");
      if (QString(link).contains("here")) QCOMPARE(rows->rowCount(), 10);
      dialog.close();
    }
    scratch().write("sales.csv", text + "east,oat,x\n");
    user.click("Show its source rows…");
    VERIFY_CONTAINS(user.find<QMessageBox>().text().toStdString(), "has changed");
  }

  void aFigureAndAReportAreExported() {
    WindowDriver user;
    openPlanted(user);
    user.decompose(2);
    user.click("Export Figure…");
    user.pick("format", "PNG");
    user.type("width", "127");
    user.type("height", "76.2");
    user.waitForText("parameters", "1,500 × 900 pixels");
    user.click("Save…");
    user.pickFile(scratch().path("figure.png"));
    user.settle();
    QCOMPARE(QImage(qt(scratch().path("figure.png").string())).size(), QSize(1500, 900));

    user.openTab("Residuals");
    user.click("Export the table…");
    user.pickFile(scratch().path("residuals.csv"));
    user.settle();
    QCOMPARE(std::ranges::count(contentsOf(scratch().path("residuals.csv")), '\n'), 121);

    user.choose("Export Report");
    user.pickFile(scratch().path("report.html"));
    user.settle();
    VERIFY_CONTAINS(contentsOf(scratch().path("report.html")), "<pre>fibra-cli cp ");
  }
};

int main(int argc, char** argv) { return WindowCase::run<ModelWindowTest>(argc, argv); }

#include "model_window_test.moc"
