#include <QTest>

#include "../table/importing.hpp"
#include "fibra/base/format.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/data/prepare_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/testing/calls.hpp"

using namespace fibra;
using namespace fibra::testing;

class PrepareTest : public QObject {
  Q_OBJECT

  Tables tables_;
  Item visits_;

  static std::string outcome(const Item& data, const char* key, const Arguments& arguments = {}) {
    try {
      const Item result = resultOf(key, {data}, arguments);
      return formatShape(result.shape) + ": " + labelledText(result);
    } catch (const Error& error) {
      return error.what();
    }
  }

  static Item unlabelled(const Shape& shape, const std::vector<std::vector<double>>& rows) {
    return makeDataItem("m", tensorOf(shape, rows));
  }

 private slots:
  void initTestCase() {
    visits_ = runImport(tables_.request(
        {"t,who,x\n2020-01-30,al,3\n2020-01-30,bo,4\n2020-02-02,al,-4\n2020-02-02,cy,0\n"},
        "t:day,who", {{"value", "x"}, {"absent", "zero"}}));
    visits_.id = 5;
  }

  void aSliceIsTakenByLabelsRangesOrDates() {
    QCOMPARE(outcome(visits_, "slice", {{"mode", "WHO"}, {"keep", "cy, bo"}}),
             "4 × 2: 2020-01-30|bo 4; 2020-02-02|cy 0");
    QCOMPARE(outcome(visits_, "slice", {{"mode", "2"}, {"from", "bo"}, {"drop", "cy"}}),
             "4 × 1: 2020-01-30|bo 4");
    QCOMPARE(outcome(visits_, "slice", {{"mode", "1"}, {"to", "2020-01"}}),
             "2 × 3: 2020-01-30|al 3; 2020-01-30|bo 4");
    VERIFY_CONTAINS(outcome(visits_, "slice", {{"mode", "who"}, {"from", "b"}}),
                    "who has no label \"b\"");
    VERIFY_CONTAINS(outcome(visits_, "slice", {{"mode", "1"}, {"from", "2021"}}),
                    "leaves no index");
    VERIFY_CONTAINS(outcome(visits_, "slice", {{"mode", "where"}, {"from", "1"}}),
                    "no mode \"where\"");
    VERIFY_CONTAINS(outcome(visits_, "slice", {{"mode", "1"}}), "Say what to keep");
  }

  void indicesWithoutLabelsKeepTheirNumbersInAModeOfAnyLength() {
    const Item wide = unlabelled({3, 4'000'000'000}, {{1, 7, 2}, {3, 4e9, 5}});
    QCOMPARE(outcome(wide, "drop-empty"), "2 × 2: 1|7 2; 3|4000000000 5");
    QCOMPARE(outcome(wide, "drop-empty", {{"mode", "1"}}),
             "2 × 4,000,000,000: 1|7 2; 3|4000000000 5");
    QCOMPARE(outcome(wide, "slice", {{"mode", "2"}, {"from", "5"}, {"to", "8"}}), "3 × 4: 1|7 2");
    QCOMPARE(outcome(wide, "scale", {{"mode", "2"}}), "3 × 4,000,000,000: 1|7 1; 3|4000000000 1");
    VERIFY_CONTAINS(outcome(wide, "slice", {{"mode", "1"}, {"keep", "0"}}), "run from 1 to 3");
  }

  void modesAreSummedOverAndReordered() {
    QCOMPARE(outcome(visits_, "sum", {{"mode", "1"}}), "3: al -1; bo 4; cy 0");
    QCOMPARE(outcome(visits_, "reorder", {{"order", "who,1"}}),
             "3 × 4: al|2020-01-30 3; al|2020-02-02 -4; bo|2020-01-30 4; cy|2020-02-02 0");
    VERIFY_CONTAINS(outcome(visits_, "reorder", {{"order", "1,1"}}), "each of the 2 modes once");
    VERIFY_CONTAINS(outcome(unlabelled({2}, {{1, 1}}), "sum", {{"mode", "1"}}), "only one mode");
  }

  void valuesAreTransformed() {
    const auto values = [&](const char* key, const Arguments& arguments) {
      const TensorPtr tensor = resultOf(key, {visits_}, arguments).tensor();
      return std::vector(tensor->values().begin(), tensor->values().end());
    };
    QCOMPARE(values("presence", {}), (std::vector{1.0, 1.0, 1.0, 0.0}));
    QCOMPARE(values("scale", {{"mode", "who"}}), (std::vector{0.6, 1.0, -0.8, 0.0}));
    QCOMPARE(values("scale", {{"mode", "1"}, {"by", "max"}}), (std::vector{0.75, 1.0, -1.0, 0.0}));
    QCOMPARE(values("scale", {{"mode", "1"}, {"by", "sum"}}),
             (std::vector{3 / 7.0, 4 / 7.0, 1.0, 0.0}));
    QCOMPARE(
        outcome(unlabelled({1, 2}, {{1, 1, 0x3p1000}, {1, 2, 0x4p1000}}), "scale", {{"mode", "1"}}),
        "1 × 2: 1|1 0.6; 1|2 0.8");
    VERIFY_CONTAINS(outcome(unlabelled({1, 2}, {{1, 1, 1}, {1, 2, -1}}), "scale",
                            {{"mode", "1"}, {"by", "sum"}}),
                    "add up to 0");
    VERIFY_NEAR(resultOf("log1p", {unlabelled({2}, {{1, 9}})}, {}).tensor()->values()[0],
                std::log(10.0), 1e-15);
    VERIFY_CONTAINS(outcome(visits_, "log1p"), "the cell (2020-02-02, al) holds -4");
  }

  void aDenseArrayStaysOne() {
    const Item dense = makeDataItem("d", std::make_shared<const SparseTensor>(SparseTensor::full(
                                             unlabelledModes({2, 2}), {1, 2, 3, 4})));
    const TensorPtr turned = resultOf("reorder", {dense}, {{"order", "2,1"}}).tensor();
    QVERIFY(turned->isArray());
    QCOMPARE(textOf(*turned), "2x2: 1 1 1; 1 2 3; 2 1 2; 2 2 4");
    const auto gappy = SparseTensor::full(unlabelledModes({2, 2}), {0, 0, 3, 0});
    QCOMPARE(outcome(makeDataItem("g", std::make_shared<const SparseTensor>(gappy)), "drop-empty"),
             "1 × 1: 2|1 3");
    QCOMPARE(outcome(dense, "slice", {{"mode", "2"}, {"keep", "2"}}), "2 × 1: 1|2 2; 2|2 4");
  }

  void modesGetNamesAndLabels() {
    const std::string file = tables_.scratch.write("names.txt", "\uFEFFA\r\nB\r\nC\r\n").string();
    const Item named =
        resultOf("label", {visits_}, {{"names", ",guest"}, {"mode", "2"}, {"labels", file}});
    QCOMPARE(named.tensor()->modes()[0].name, "t (day)");
    QCOMPARE(named.tensor()->modes()[1].name, "guest");
    QCOMPARE(joinList(*named.tensor()->modes()[1].labels), "A,B,C");
    VERIFY_CONTAINS(outcome(visits_, "label", {{"mode", "1"}, {"labels", file}}),
                    "it has 3 labels, but mode 1 has 4");
  }

  void aResultKnowsItsDataAndItsCommand() {
    const Item data = withAbsentCells(visits_, true);
    const Item result = resultOf("slice", {data}, {{"mode", "t (day)"}, {"from", "2020-02"}});
    QCOMPARE(result.parent, 5U);
    QVERIFY(result.dataFacts()->absentUnknown);
    QCOMPARE(commandText(result.recipe, {"v.fibra"}),
             "fibra-cli prepare slice v.fibra --mode 't (day)' --from 2020-02");
  }
};

QTEST_GUILESS_MAIN(PrepareTest)
#include "prepare_test.moc"
