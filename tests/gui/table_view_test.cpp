#include "fibra/gui/widgets/table_view.hpp"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTableView>
#include <QTest>

#include "fibra/gui/panels/kernel_table.hpp"
#include "fibra/models/tables.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

/// Row k holds k.
TablePtr counting(std::size_t rows) {
  Table table{rows};
  table.add({"k", "K", Column::Type::Count, [](std::size_t k) { return static_cast<double>(k); }});
  return std::make_shared<const Table>(table);
}

void settle(const TableView& view) {
  QTRY_VERIFY_WITH_TIMEOUT(!view.busy(), kPatienceMilliseconds);
}

int columnOf(const TableView& view, const char* key) {
  const std::vector<Column>& columns = view.model().table().columns;
  return static_cast<int>(std::ranges::find(columns, key, &Column::key) - columns.begin());
}

/// The first few rows of a column.
QString cellsOf(const TableView& view, const char* key) {
  settle(view);
  QStringList texts;
  for (int row = 0; row < std::min(view.model().rowCount(), 3); ++row)
    texts << view.model().index(row, columnOf(view, key)).data().toString();
  return texts.join('|');
}

void clickHeading(const TableView& view, const char* key) {
  settle(view);
  const QHeaderView& header = *view.rows()->horizontalHeader();
  QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                    {header.sectionViewportPosition(columnOf(view, key)) + 20, 8});
}

void clickLink(const TableView& view, const QString& text) {
  for (QPushButton* link : view.findChildren<QPushButton*>()) {
    if (link->text() == text) link->click();
  }
  settle(view);
}

QString noteOf(const TableView& view) { return view.findChildren<QLabel*>().last()->text(); }

}  // namespace

class TableViewTest : public QObject {
  Q_OBJECT

 private slots:
  void entriesAreShownFromOneWithEveryDigit() {
    TableView view("Entries");
    const QAbstractItemModelTester tester(view.rows()->model());
    view.showTable(std::make_shared<const Table>(
        entryTable(tensorOf({3, 9}, {{1, 1, 1}, {2, 1, 5}, {3, 9, 0.1 + 0.2}}))));
    QCOMPARE(cellsOf(view, "mode 2"), "1|1|9");
    QCOMPARE(cellsOf(view, "value"), "1|5|0.30000000000000004");
    QCOMPARE(noteOf(view), "3 rows");
    view.showMessage("Nothing");
    QCOMPARE(view.model().columnCount(), 0);
  }

  void aSortedTableSaysThatItIsCutAndIsExportedWhole() {
    TableView view("Numbers");
    view.show();
    view.showTable(counting(200'000));
    clickHeading(view, "k");
    QCOMPARE(cellsOf(view, "k"), "199,999|199,998|199,997");
    QCOMPARE(noteOf(view), "Showing rows 1 to 10,000 of 200,000. Export writes them all.");

    Table exported;
    connect(&view, &TableView::exportWanted, [&](const Table& table) { exported = table; });
    clickLink(view, "Export the table…");
    QCOMPARE(exported.rows, 200'000U);
    QVERIFY(exported.order == RowOrder({0, true}));

    clickLink(view, "Copy the table");
    QVERIFY(QApplication::clipboard()->text().startsWith("k\n199999\n199998\n"));
    QCOMPARE(noteOf(view), "Copied rows 1 to 100,000 of 200,000.");

    clickHeading(view, "k");
    QCOMPARE(cellsOf(view, "k"), "0|1|2");
    clickHeading(view, "k");
    QCOMPARE(noteOf(view), "200,000 rows");
  }

  void aRowBeyondWhatQtCanScrollToIsReachedByItsNumber() {
    TableView view("Numbers");
    view.showTable(counting(TableModel::kMostRows + 2));
    auto* jump = view.findChild<QLineEdit*>();
    QTest::keyClicks(jump, "25,000,002");
    QTest::keyClick(jump, Qt::Key_Return);
    QCOMPARE(cellsOf(view, "k"), "25,000,000|25,000,001");
    QVERIFY(noteOf(view).startsWith("Showing rows 25,000,001 to 25,000,002 of"));
  }

  void kernelsHaveSharesRatesAndRoofs() {
    LoadedRun run{"run", {}};
    run.profile.cpu = Ceilings{10e9, 100e9, 200e9};
    run.profile.kernels = {{"copy", 9, 0.002, 10'000'000},
                           {"dense", 10, 1, 1000, 25'000'000'000},
                           {"plan", 1000, 0.998}};
    KernelTable kernels;
    kernels.resize(900, 300);
    kernels.show();
    const TableView& view = *kernels.findChild<TableView*>();
    kernels.showRuns({std::make_shared<const LoadedRun>(run)});
    QCOMPARE(cellsOf(view, "name"), "dense|plan|copy");
    QCOMPARE(cellsOf(view, "share"), "50.0%|49.9%|0.1%");
    clickHeading(view, "share_of_ceiling");
    QCOMPARE(cellsOf(view, "share_of_ceiling"), "50.0%|25.0%|");
    QCOMPARE(cellsOf(view, "cause"), "memory|arithmetic|");

    run.profile.kernels = {{"scattered", 1, 0.1, 10'000'000}};
    kernels.showRuns({std::make_shared<const LoadedRun>(run)});
    QCOMPARE(cellsOf(view, "gb_per_second"), "0.1");
    QCOMPARE(cellsOf(view, "cause"), "other");
  }
};

QTEST_MAIN(TableViewTest)
#include "table_view_test.moc"
