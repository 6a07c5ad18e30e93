#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QTableView>
#include <QTest>

#include "fibra/gui/import/import_views.hpp"
#include "window_case.hpp"
#include "window_driver.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

constexpr const char* kMessages =
    "sender,receiver,size\nann,bob,10\nann,bob,5\nbob,cy,7\ncy,ann,\n,bob,3\ndee,ann,900\n";

/// Replaces the proposal. A mode is a column, or "column:Bins".
void chooseModes(WindowDriver& user, const QStringList& modes) {
  user.waitForText("outline", "From all rows");
  user.pick("aggregate", "the number of rows");
  while (user.window().findChild<QWidget*>("Mode 1 remove") != nullptr) user.click("Mode 1 remove");
  for (int n = 1; n <= modes.size(); ++n) {
    const QStringList parts = modes[n - 1].split(':');
    user.click("Add a mode");
    user.find<QComboBox>(QString("Mode %1 column").arg(n)).setCurrentText(parts[0]);
    if (parts.size() > 1) user.pick(QString("Mode %1 bins").arg(n), parts[1]);
  }
}

void finishImport(const WindowDriver& user) {
  user.click("Import");
  user.settle();
}

}  // namespace

class ImportWindowTest : public WindowCase {
  Q_OBJECT

 private slots:
  void theFlightsOf2013GiveTheReferenceTensor() {
    SKIP_WITHOUT_TEST_DATA();
    WindowDriver user;
    user.click("Import Table…");
    user.pickFile(testData() / "tables/nycflights13-flights.csv.gz");
    chooseModes(user, {"time_hour:Day", "time_hour:Hour of day", "origin", "dest", "carrier"});
    QCOMPARE(user.find<QComboBox>("timezone").currentText(), "");
    user.pick("timezone", "America/New_York");
    user.waitForText("outline", "From all rows|365 × 24 × 3 × 105 × 16|330,813 entries");
    user.waitForText("outline", "365|2013-01-01 … 2013-12-31");
    finishImport(user);

    const Item& item = user.items().at(0);
    QCOMPARE(item.shape, (Shape{365, 24, 3, 105, 16}));
    QCOMPARE(item.dataFacts()->statistics.entries, 330'813U);
    QCOMPARE(item.dataFacts()->statistics.sum, 336'776);
    VERIFY_NEAR(item.dataFacts()->statistics.norm, 590.533657, 1e-6);
    user.waitForText("side", "Rows used|336,776|Rows dropped|0|Time zone|America/New_York");
    QCOMPARE_GT(user.agreementWithDescription(), 0.95);
  }

  void anOutlineOfTheFirstRowsSaysThatItIsPartial() {
    OutlinePanel panel;
    panel.showOutline({unlabelledModes({4, 5}), 10, {{}, 200'000, {}, ""}, {}, false});
    QStringList texts;
    for (const auto* label : panel.findChildren<QLabel*>()) texts << label->text();
    for (const char* text :
         {"Partial: the first 200,000 rows", "at least 4 × 5", "10 entries · density 50%"})
      VERIFY_CONTAINS(texts.join('|').toStdString(), text);
  }

  void anAmbiguousDateIsAskedAboutInTheDialog() {
    WindowDriver user;
    user.open(scratch().write("visits.csv", "when,who\n03/04/2020,ann\n05/04/2020,bob\n"));
    user.waitForText("import", "03/04/2020");
    QTest::keyClick(QApplication::activeModalWidget(), Qt::Key_Return);
    QVERIFY(user.window().jobs().all().empty());
    user.click(user.namesAlongTheTabKey().filter("Day").value(0));
    chooseModes(user, {"when:Day", "who"});
    user.waitForText("outline", "2020-04-03 … 2020-04-05");
    finishImport(user);
    QCOMPARE(textOf(*user.items().at(0).tensor()), "3x2: 1 1 1; 3 2 1");
  }

  void aBadRowAndTheAbsentCellsAreAskedAboutInTheDialog() {
    WindowDriver user;
    user.open(
        scratch().write("levels.csv", "who,kind,value\nann,x,0.5\nbob,y,1.5\ncy,x,2.5\nbob,x\n"));
    user.waitForText("import", "line 5");
    user.click("Drop the rows that cannot be read");
    user.waitForText("import", "Some cells have no row");
    user.click("Unknown (not measured)");
    user.waitForText("outline", "A cell without a row is unknown");
    finishImport(user);
    QVERIFY(user.items().at(0).dataFacts()->absentUnknown);
    QCOMPARE(textOf(*user.items().at(0).tensor()), "3x2: 1 1 0.5; 2 2 1.5; 3 1 2.5");
  }

  void droppedRowsAreShownByReasonBeforeAndAfter() {
    WindowDriver user;
    user.open(scratch().write("messages.csv", kMessages));
    chooseModes(user, {"receiver", "sender"});
    user.click("Mode 2 move up");
    user.pick("Mode 2 labels", "Same as 1");
    user.pick("aggregate", "the sum");
    user.click("Add a filter");
    user.pick("Filter 1 column", "receiver");
    QTest::keyClicks(&user.find<QComboBox>("Filter 1 column"), "sen");
    user.pick("Filter 1 comparison", "is not");
    user.type("Filter 1 value", "dee");
    user.waitForText("outline", "6 rows read, 4 used, 2 dropped");
    const QStringList reasons = user.labelsIn("outline").filter("1 row: ");
    QCOMPARE(reasons.size(), 2);
    const QAbstractItemModel* preview = user.find<QTableView>("preview").model();
    QCOMPARE(preview->headerData(0, Qt::Horizontal), "sender\ntext\nmode 1, filter");
    QCOMPARE(preview->headerData(2, Qt::Horizontal), "size\nnumber\nvalue");

    const QStringList names = user.namesAlongTheTabKey();
    QVERIFY(!names.contains(""));
    qsizetype last = -1;
    for (const char* name : {"Add files…", "Mode 1 column", "Mode 2 remove", "Add a mode",
                             "Value column", "Filter 1 value", "Advanced", "Import"}) {
      QVERIFY2(names.indexOf(name) > last, name);
      last = names.indexOf(name);
    }
    finishImport(user);
    QCOMPARE(textOf(*user.items().at(0).tensor()), "4x4: 1 3 3; 2 3 15; 3 4 7");
    QCOMPARE(user.labelsIn("side").filter("1 row: "), reasons);
  }

  void severalFilesMakeOneImportAndAHeadingTogglesItsMode() {
    WindowDriver user;
    user.window().open({qt(scratch().write("a.csv", "city,kind\nOslo,x\nRome,y\n").string()),
                        qt(scratch().write("b.tsv", "kind\tcity\nx\tOslo\n").string())});
    chooseModes(user, {"city", "kind"});
    const QHeaderView* header = user.find<QTableView>("preview").horizontalHeader();
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, {header->sectionPosition(1) + 20, 9});
    finishImport(user);
    QCOMPARE(user.items().size(), 1U);
    QCOMPARE(textOf(*user.items()[0].tensor()), "2: 1 2; 2 1");
  }

  void aSavedRecipeImportsNextMonthsFile() {
    const auto project = scratch().path("monthly.fibra");
    {
      WindowDriver user;
      user.open(scratch().write("may.csv", kMessages));
      chooseModes(user, {"sender", "size:Width"});
      user.type("Mode 2 width", "500");
      finishImport(user);
      user.click("Save");
      user.pickFile(project);
      user.settle();
    }
    WindowDriver user;
    user.open(project);
    user.click("Copy as Command");
    const std::string command = QApplication::clipboard()->text().toStdString();
    for (const char* part : {"fibra-cli import ", "may.csv", "size:width=500"})
      VERIFY_CONTAINS(command, part);
    user.decompose(1);
    user.click("Copy as Command");
    VERIFY_CONTAINS(QApplication::clipboard()->text().toStdString(), "monthly.fibra:may");

    user.selectItem("may");
    user.choose("Copy as Python");
    VERIFY_CONTAINS(QApplication::clipboard()->text().toStdString(),
                    "model2 = fibra.cp(data1, rank=1");
    user.choose("Replay on Other Files");
    user.pickFile(scratch().write("june.csv", "Size;Sender\n1;eve\n1200;eve\n1300;eve\n"));
    VERIFY_CONTAINS(user.message().toStdString(), "Make 2 items again");
    user.click("Replay");
    user.settle();
    QCOMPARE(user.items().at(2).name, "june");
    QCOMPARE(user.items().at(3).parent, user.items()[2].id);
    QCOMPARE(textOf(*user.items()[2].tensor()), "1x3: 1 1 1; 1 3 2");
  }

  void problemsShowInTheDialogAndKeepTheSettings() {
    WindowDriver user;
    const auto path = scratch().write("log.csv", "day,who\n2020-01-30,ann\n2020-02-14,bob\n");
    user.open(path);
    chooseModes(user, {"who", "day:Month"});
    user.type("timezone", "Atlantis");
    user.waitForText("import", "Atlantis");
    user.pick("timezone", "UTC");
    user.waitForText("outline", "From all rows|2 × 2");

    std::filesystem::remove(path);
    finishImport(user);
    QCOMPARE(user.window().jobs().all().at(1).state, JobState::Failed);
    VERIFY_CONTAINS(user.find<QLabel>("notice").text().toStdString(), "log.csv");
    QVERIFY(user.window().findChild<QMessageBox*>() == nullptr);
    user.click("File 1 remove");
    user.click("Add files…");
    user.pickFile(scratch().write("found.csv", "day,who\n2020-01-30,ann\n2020-03-14,ann\n"));
    finishImport(user);
    QCOMPARE(textOf(*user.items().at(0).tensor()), "1x3: 1 1 1; 1 3 1");
  }

  void markupInNamesAndLabelsStaysText() {
    WindowDriver user;
    user.open(scratch().write("<img src=x>a&b.csv",
                              "<img src=h>,R&D\n<img src=1>,<b>x</b>\n<img src=2>,a&b\n"));
    chooseModes(user, {"<img src=h>", "R&D"});
    user.waitForText("outline", "<img src=h>|2|<img src=1> … <img src=2>");
    QCOMPARE(user.markupReadIn("<img"), QStringList());
    finishImport(user);
    user.waitForText("side", "<img src=x>a&b.csv");
    QCOMPARE_GT(user.agreementWithDescription(), 0.95);
    for (const char* command : {"Slice or filter", "Reorder modes", "Name modes and attach labels",
                                "Sum over a mode", "Decompose", "Multiply"}) {
      user.choose(command);
      QVERIFY(user.find<QLabel>("verdict").isVisible());
      QCOMPARE(user.markupReadIn("<img"), QStringList());
      user.click("Cancel");
    }
    user.openTab("Entries");
    QCOMPARE(user.find<QTableView>().model()->index(0, 1).data(), "<b>x</b>");

    user.click("Export…");
    QStringList readAsMarkup{"Nothing was asked"};
    user.find<QLineEdit>("fileNameEdit");
    QMetaObject::invokeMethod(
        &user.window(),
        [&] {
          if (user.message().contains("<img")) readAsMarkup = user.markupReadIn("<img");
          user.click("No");
        },
        Qt::QueuedConnection);
    // The question whether to replace the file has an event loop of its own.
    user.pickFile(scratch().write("<img src=x>.tns", "1 1 1\n"));
    QCOMPARE(readAsMarkup, QStringList());
  }
};

int main(int argc, char** argv) { return WindowCase::run<ImportWindowTest>(argc, argv); }

#include "import_window_test.moc"
