#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QListView>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QTest>
#include <QTextBlock>

#include "fibra/gui/expression/expression_editor.hpp"
#include "fibra/gui/expression/statements.hpp"
#include "fibra/gui/panels/profile_panel.hpp"
#include "fibra/records/expression_run.hpp"
#include "figure_reader.hpp"
#include "window_case.hpp"
#include "window_driver.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

class Author : public WindowDriver {
 public:
  QPlainTextEdit& edit() const { return find<QPlainTextEdit>("expression"); }

  /// Once the editor has caught up.
  std::string verdict() const {
    waitFor("the editor", [&] { return !find<ExpressionEditor>().busy(); });
    return find<QLabel>("verdict").text().toStdString();
  }

  std::string write(const QString& text) const {
    edit().setPlainText(text);
    edit().moveCursor(QTextCursor::End);
    return verdict();
  }

  /// Throws unless it gives a result.
  Item run() const {
    const std::size_t before = items().size();
    QTest::keyClick(&edit(), Qt::Key_Return, Qt::ControlModifier);
    const std::string said = verdict();
    settle();
    if (items().size() == before) throw Error(edit().toPlainText().toStdString() + '\n' + said);
    return items().back();
  }

  /// Keys go to the list of completions while it is open.
  void press(Qt::Key key) const { QTest::keyClick(receiver(), key); }
  void press(const QString& keys) const {
    for (const QChar key : keys) QTest::keyClick(receiver(), key.toLatin1());
  }

  static QString completions() {
    const auto* list = qobject_cast<QListView*>(QApplication::activePopupWidget());
    QStringList rows;
    for (int row = 0; list != nullptr && row < list->model()->rowCount(); ++row)
      rows << list->model()->index(row, 0).data().toString();
    return rows.join(' ');
  }

  bool canRun() const {
    return std::ranges::any_of(
        find<ExpressionEditor>().findChildren<QPushButton*>(),
        [](const QPushButton* button) { return button->text() == "Run" && button->isEnabled(); });
  }

 private:
  QWidget* receiver() const {
    return QApplication::activePopupWidget() != nullptr ? QApplication::activePopupWidget()
                                                        : &edit();
  }
};

double sumOf(const Item& item) { return item.dataFacts()->statistics.sum; }

}  // namespace

class ExpressionWindowTest : public WindowCase {
  Q_OBJECT

  /// Opens the editor on "a", the complete graph of four nodes.
  void startWithAGraph(Author& user) const {
    user.open(scratch().write("a.mtx",
                              "%%MatrixMarket matrix coordinate pattern symmetric\n4 4 6\n"
                              "2 1\n3 1\n4 1\n3 2\n4 2\n4 3\n"));
    user.click("Expression…");
  }

 private slots:
  void aMistakeIsUnderlinedAsItIsTypedAndStopsTheRun() {
    Author user;
    startWithAGraph(user);
    VERIFY_CONTAINS(user.write("# Größe 𝔸\ny[i] = a[i,j] * größe[j]"), "Line 2: ");
    QCOMPARE(user.edit().extraSelections().size(), 1);
    VERIFY_CONTAINS(user.edit().extraSelections()[0].cursor.selectedText().toStdString(), "größe");
    QCOMPARE(user.edit().extraSelections()[0].cursor.selectionStart(), 27);
    QVERIFY(!user.canRun());
    QTest::keyClick(&user.edit(), Qt::Key_Return, Qt::ControlModifier);
    QCOMPARE(user.window().jobs().all().size(), 1U);

    user.write("y[i] = a[i,j] *");
    QVERIFY(user.edit().extraSelections().value(0).cursor.hasSelection());
    user.press(" 2");
    VERIFY_CONTAINS(user.verdict(), "Ready to run. Result: a vector of length 4.");
    QVERIFY(user.edit().extraSelections().isEmpty());
    QVERIFY(user.canRun());
    QVERIFY(!user.namesAlongTheTabKey().contains(""));

    const auto colourOfName = [&] {
      return user.edit().document()->begin().layout()->formats()[0].format.foreground().color();
    };
    QCOMPARE(colourOfName(), Theme::of(false).accent);
    user.choose("Dark");
    QCOMPARE(colourOfName(), Theme::of(true).accent);

    user.write("y[i] = \"<b>bold</b>\"[i]");
    QCOMPARE(user.markupReadIn("<b>"), QStringList());
  }

  void namesPartsFunctionsAndStatementsAreCompleted() {
    Author user;
    startWithAGraph(user);
    user.decompose(2);
    // Completions close unless the editor has the focus.
    user.window().activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(&user.window()));
    user.choose("Expression");
    user.press("left[i,j] = a");
    QCOMPARE(Author::completions(), "a[i,j] abs(");
    user.press(Qt::Key_Return);
    user.press(" - cp");
    VERIFY_CONTAINS(Author::completions().toStdString(), "\"CP, rank 2\".factor2[j,r]");
    user.press(Qt::Key_Tab);
    user.press(Qt::Key_Return);
    user.press("y[r] = sq");
    user.press(Qt::Key_Return);
    user.press("le");
    user.press(Qt::Key_Return);
    user.press("^2) * \"CP, rank 2\".f");
    QCOMPARE(Author::completions(), "factor1[i,r] factor2[j,r]");
    user.press(Qt::Key_Down);
    user.press(Qt::Key_Return);
    QCOMPARE(user.edit().toPlainText(),
             "left[i,j] = a[i,j] - \"CP, rank 2\"[i,j]\n"
             "y[r] = sqrt(left[i,j]^2) * \"CP, rank 2\".factor2[j,r]");
    QCOMPARE(user.run().shape, Shape{2});

    user.write("total = ");
    auto& items = user.find<QListView>("operands");
    items.setCurrentIndex(items.model()->index(0, 0));
    QTest::keyClick(&items, Qt::Key_Return);
    QCOMPARE(sumOf(user.run()), 12.0);
  }

  void examplesAreWrittenForASelectedResultAndForItsModel() {
    Author user;
    startWithAGraph(user);
    user.choose("Shares");
    const ItemId shares = user.run().id;
    user.selectItem("shares");
    user.click("Decompose…");
    user.pick("method", "Non-negative");
    user.type("rank", "2");
    user.click("Decompose");
    user.settle();
    for (const char* selected : {"shares", "Non-negative CP, rank 2"}) {
      user.selectItem(selected);
      user.choose("Expression");
      user.choose("Shares");
      QCOMPARE(user.run().parent, shares);
    }
    user.write(
        QString("y[i] = %1.factor1[i,r] * %1.weights[r]").arg("\"Non-negative CP, rank 2\""));
    user.settle();
    const QStringList texts = textsOf(user.plot().figure());
    for (const char* part : {"….factor1", "….weights"}) QCOMPARE(texts.filter(part).size(), 1);
  }

  void everyExampleRunsOnTheSample() {
    Author user;
    user.click("Try the sample");
    user.click("Decompose…");
    user.pick("method", "Least squares");
    user.type("rank", "1");
    user.click("Decompose");
    user.settle();
    user.click("Expression…");
    std::map<QString, Item> results;
    for (const char* title : {"Totals along a mode", "Shares", "Row sums of logarithms",
                              "Co-occurrence of two modes", "MTTKRP with random factors",
                              "A chain of products", "Triangles", "Squared error of a model"}) {
      user.choose(title);
      QVERIFY(user.edit().toPlainText().startsWith("# "));
      const Item result = results[title] = user.run();
      QCOMPARE(result.parent, user.items()[0].id);
      QVERIFY2(sumOf(result) > 0 && std::isfinite(sumOf(result)), title);
      QCOMPARE(flawIn(user.plot().figure()), "");
    }
    QCOMPARE(user.window().findChild<QMenu*>("examples")->actions().size(), results.size() + 2);
    QCOMPARE(sumOf(results["Totals along a mode"]), 336'776.0);
    VERIFY_NEAR(sumOf(results["Shares"]), 105.0, 1e-9);
    const double fit = user.items()[1].modelFacts()->run->fit;
    VERIFY_NEAR(std::sqrt(sumOf(results["Squared error of a model"])),
                (1 - fit) * user.items()[0].dataFacts()->statistics.norm, 1e-3);
  }

  void thePlanIsDrawnBeforeTheRunAndGainsTheRealFigures() {
    Author user;
    startWithAGraph(user);
    user.write("C[i,k] = a[i,j] * a[j,k]");
    QStringList texts = textsOf(user.plot().figure());
    QVERIFY(texts.contains("a") && texts.contains("CPU") && texts.contains("estimated"));
    QVERIFY(!texts.contains("real"));

    const Item result = user.run();
    const Figure& figure = user.plot().figure();
    const PlanStep& last = result.record.expression->steps.back();
    const std::string step = readout(figure, whereIs(figure, qt(last.formula))).toStdString();
    VERIFY_CONTAINS(step, "Kernel " + last.kernel + "; Device CPU");
    VERIFY_CONTAINS(step, "Real 16 entries");
    VERIFY_CONTAINS(writingIn(figure), "Rewrites that applied");
    user.openTab("Result");
    user.waitForPlot("Result");

    user.openTab("Profile");
    QCOMPARE(user.find<ProfilePanel>().run().value().title, "C");
    user.openTab("Jobs");
    user.click("Open the result");
    user.openTab("Plan");
    QCOMPARE_GT(user.agreementWithDescription(), 0.95);
  }

  void aLongPlanScrollsAndNoBoxCoversAnother() {
    Author user;
    startWithAGraph(user);
    QString text = "x0[i] = a[i,j]\n";
    for (int k = 1; k <= 20; ++k)
      text += QString("x%1[i] = log1p(a[i,j] * x%2[j]) + x%3[i]\n").arg(k).arg(k - 1).arg(k / 2);
    VERIFY_CONTAINS(user.write(text), "Ready");
    const std::size_t steps = user.run().record.expression->steps.size();
    QCOMPARE_GT(steps, 20U);
    QCOMPARE_GT(user.plot().verticalScrollBar()->maximum(), 0);
    const Figure whole =
        user.plot().view()->figure({user.plot().figure().extent, Theme::of(false)});
    QCOMPARE(flawIn(whole), "");
    QCOMPARE(whole.probes.size(), steps);
    for (const Probe& one : whole.probes) {
      const auto meets = [&](const Probe& other) { return one.area.intersects(other.area); };
      QCOMPARE(std::ranges::count_if(whole.probes, meets), 1);
    }
  }

  void aPlanThatCannotFitIsRefusedAtItsStep() {
    Author user;
    user.open(scratch().write("wide.tns", "3000000 3000000 1\n"));
    user.click("Expression…");
    VERIFY_CONTAINS(user.write("full[i,j] = exp(wide[i,j])"), "TiB");
    QVERIFY(!user.canRun());
    QCOMPARE(textsOf(user.plot().figure()).filter("Refused on the CPU").size(), 1);
  }

  void afterAnEditOnlyWhatChangedIsComputed() {
    Author user;
    user.click("Try the sample");
    user.click("Expression…");
    const QString first = "A[l,m] = \"NYC flights 2013\"[i,j,k,l,m]\n";
    user.write(first + "y[l] = sqrt(A[l,m])");
    QVERIFY(!textsOf(user.plot().figure()).contains("Reused"));
    user.run();
    user.write(first + "y[l] = log1p(A[l,m])");
    QVERIFY(textsOf(user.plot().figure()).contains("Reused"));
    QCOMPARE(user.run().record.expression->steps.front().origin, PlanStep::Origin::Reused);
  }

  void aNumberItsPlanAndTheTextAreThereAfterReopening() {
    const auto path = scratch().path("triangles.fibra");
    const QString text = "t = a[i,j] * a[j,k] * a[i,k] / 6";
    {
      Author user;
      startWithAGraph(user);
      user.write(text);
      user.run();
      QCOMPARE(user.verdict(), "t = 4");
      user.write("unfinished = ");
      user.click("Close the editor");
      user.click("Save");
      user.pickFile(path);
      user.settle();
    }
    Author user;
    user.open(path);
    user.waitForText("number", "t|4");
    user.waitForText("side", "NUMBER|Value|4|EXPRESSION|" + text);
    user.openTab("Plan");
    VERIFY_CONTAINS(writingIn(user.plot().figure()), "\nreal\n");
    user.click("Copy as Command");
    VERIFY_CONTAINS(QApplication::clipboard()->text().toStdString(), "fibra-cli eval");
    VERIFY_CONTAINS(QApplication::clipboard()->text().toStdString(), "a.mtx");
    user.click("Export…");
    user.pickFile(scratch().path("exported.fibra"));
    user.settle();
    const Project exported = openProject(scratch().path("exported.fibra")).project;
    QCOMPARE(ExpressionRequest::repeating(exported.items().back(), exported).text,
             text.toStdString());
    user.click("Expression…");
    QCOMPARE(user.edit().toPlainText(), "unfinished = ");

    user.selectItem("a");
    user.choose("Rename");
    QTest::keyClicks(user.window().focusWidget(), "my graph");
    QTest::keyClick(user.window().focusWidget(), Qt::Key_Return);
    QTRY_COMPARE(user.items()[0].name, "my graph");
    user.selectItem("t");
    user.click("Run Again…");
    QCOMPARE(user.edit().toPlainText(), QString(text).replace("a[", "\"my graph\"["));
    QCOMPARE(sumOf(user.run()), 4.0);
  }

  void renamingOperandsKeepsTheMeaningOfAText() {
    QCOMPARE(withOperandsRenamed("A[a] = a[a,j] * M.a[j] # a\na[i] = A[i] * b[i]; y = a[i]",
                                 {{"a", "A"}, {"b", "a b"}}),
             "A'[a] = A[a,j] * M.a[j] # a\na[i] = A'[i] * \"a b\"[i]; y = a[i]");
  }
};

int main(int argc, char** argv) { return WindowCase::run<ExpressionWindowTest>(argc, argv); }

#include "expression_window_test.moc"
