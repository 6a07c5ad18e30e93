#include "fibra/operations/data/source_rows.hpp"

#include <QTest>
#include <chrono>

#include "fibra/operations/data/prepare_operation.hpp"
#include "fibra/testing/calls.hpp"
#include "importing.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

constexpr const char* kSales =
    "city,day,amount,note\n"
    "Oslo,03/04/2020,5,first\n"
    "Rome,03/04/2020,7,\"a, b\"\n"
    "Oslo,25/04/2020,0,filtered\n"
    "Oslo,26/04/2020,9,last\n"
    "Oslo,01/05/2020,2,May\n";

bool any(std::span<const Index> /*cell*/) { return true; }

/// "city|note; Oslo|first"
std::string rowsText(const table::SourceRows& found) {
  std::string text;
  auto rows = found.rows;
  rows.insert(rows.begin(), found.headings);
  for (const auto& row : rows) {
    for (const std::string& cell : row) text += cell + (&cell == &row.back() ? "; " : "|");
  }
  return text;
}

}  // namespace

class SourceRowsTest : public QObject {
  Q_OBJECT

  Item importSales(const Tables& tables) const {
    ImportRequest request = tables.request({kSales}, "city,day:month");
    request.filters = {table::parseFilter("amount>0")};
    return runImport(request);
  }

 private slots:
  void aCellLeadsToItsRowsWithAllTheirColumns() {
    const Tables tables;
    const Item sales = importSales(tables);
    const auto osloInApril = [](std::span<const Index> cell) {
      return cell[0] == 0 && cell[1] == 0;
    };
    QCOMPARE(rowsText(sourceRows(sales, sales.tensor()->modes(), osloInApril, 9)),
             "city|day|amount|note; Oslo|03/04/2020|5|first; Oslo|26/04/2020|9|last; ");
  }

  void allAreCountedButOnlyTheFirstAreKept() {
    const Tables tables;
    const Item data =
        runImport(tables.request({"id,x\n" + repeated("a,1\nb,2\nc,3\n", 200'000)}, "id"));
    const auto found =
        sourceRows(data, data.tensor()->modes(), [](auto cell) { return cell[0] == 1; }, 2);
    QCOMPARE(found.found, 200'000U);
    QCOMPARE(rowsText(found), "id|x; b|2; b|2; ");
  }

  void severalFilesAreNamedAndTheirColumnsMatched() {
    const Tables tables;
    const Item data = runImport(tables.request({"id,x\na,1\n", "y,id\n2,b\n"}, "id"));
    QCOMPARE(rowsText(sourceRows(data, data.tensor()->modes(), any, 9)),
             "file|id|x|y; t1.csv|a|1|; t2.csv|b||2; ");
  }

  void aPartOfTheImportLeadsToItsOwnRowsAndASumToNone() {
    const Tables tables;
    Project project;
    const Item sales = *project.find(project.add(importSales(tables)));
    const Item part = resultOf("slice", {sales}, {{"mode", "city"}, {"drop", "Oslo"}});
    QCOMPARE(importBehind(part, project)->id, sales.id);
    QCOMPARE(rowsText(sourceRows(sales, part.tensor()->modes(), any, 9)),
             "city|day|amount|note; Rome|03/04/2020|7|a, b; ");
    QCOMPARE(importBehind(resultOf("sum", {sales}, {{"mode", "city"}}), project), nullptr);
  }

  void aFileThatHasChangedOrGoneIsRefused() {
    const Tables tables;
    const Item sales = importSales(tables);
    const auto path = tables.scratch.path("t1.csv");
    const auto refusal = [&] {
      return errorOf([&] { sourceRows(sales, sales.tensor()->modes(), any, 9); });
    };
    const auto time = std::filesystem::last_write_time(path);
    std::filesystem::last_write_time(path, time + std::chrono::seconds(5));
    VERIFY_CONTAINS(refusal(), "has changed");
    tables.scratch.write("t1.csv", std::string(kSales) + "Bern,01/05/2020,1,x\n");
    std::filesystem::last_write_time(path, time);
    VERIFY_CONTAINS(refusal(), "has changed");
    std::filesystem::remove(path);
    VERIFY_CONTAINS(refusal(), "no longer there");
  }

  void theFlightsOfAnAirportAreAsManyAsItsSliceCounts() {
    SKIP_WITHOUT_TEST_DATA();
    const Item flights =
        runImport({{testData() / "tables/nycflights13-flights.csv.gz"},
                   {table::parseMode("origin"), table::parseMode("time_hour:week")}});
    const auto found =
        sourceRows(flights, flights.tensor()->modes(), [](auto cell) { return cell[0] == 1; }, 1);
    QCOMPARE(found.found, 111'279U);
    VERIFY_CONTAINS(rowsText(found), "|JFK|");
  }
};

QTEST_APPLESS_MAIN(SourceRowsTest)
#include "source_rows_test.moc"
