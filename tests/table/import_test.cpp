#include <QTest>
#include <algorithm>
#include <random>
#include <set>

#include "fibra/operations/files/export.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/testing/calls.hpp"
#include "importing.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

std::string labelsOf(const Item& item, std::size_t mode) {
  return joinList(*item.tensor()->modes()[mode].labels);
}

std::string droppedOf(const Item& item) {
  std::string text;
  for (const DroppedRows& rows : item.record.table.value().dropped)
    text += formatted("{}: {} ({})\n", rows.count, rows.reason, rows.example);
  return text;
}

std::string proposalOf(const ImportRequest& request) {
  const table::Preview preview = previewImport(request);
  std::string text;
  for (const table::ModeSpec& mode : preview.proposedModes)
    text += textOf(mode) + (mode.shared != 0 ? "* " : " ");
  return text + "= " + preview.proposedValue;
}

}  // namespace

class ImportTest : public QObject {
  Q_OBJECT

  Tables tables_;

 private slots:
  void theFlightsGiveTheReferenceTensorAndTheSample() {
    SKIP_WITHOUT_TEST_DATA();
    ImportRequest request =
        tables_.request({}, "time_hour:day,time_hour:hour-of-day,origin,dest,carrier",
                        {{"timezone", "America/New_York"}});
    request.files = {testData() / "tables/nycflights13-flights.csv.gz"};
    const Item item = runImport(request);
    QCOMPARE(item.shape, (Shape{365, 24, 3, 105, 16}));
    QCOMPARE(item.dataFacts()->statistics.entries, 330'813U);
    QCOMPARE(item.dataFacts()->statistics.sum, 336'776.0);
    VERIFY_NEAR(item.dataFacts()->statistics.norm, 590.533657, 1e-6);
    QVERIFY(item.warnings.empty());
    const auto sample = readFile(testData() / "tensors/nycflights13/nycflights13.tns.gz").content;
    QVERIFY(labelledText(item) == labelledText(makeDataItem("", std::get<TensorPtr>(sample))));
    QCOMPARE(proposalOf({request.files}),
             "time_hour:day time_hour:hour-of-day carrier origin dest = ");
  }

  void eachAggregateIsOfTheRowsThatHaveAValue() {
    const std::string text = "a,x\np,4\nq,2\np,-1\np,NA\nq,-2\n";
    for (const auto& [aggregate, expected] : {std::pair("count", "p 2; q 2"),
                                              {"sum", "p 3; q 0"},
                                              {"mean", "p 1.5; q 0"},
                                              {"min", "p -1; q -2"},
                                              {"max", "p 4; q 2"},
                                              {"presence", "p 1; q 1"}}) {
      QCOMPARE(tables_.outcome(text, "a", {{"value", "x"}, {"aggregate", aggregate}}), expected);
    }
    QCOMPARE(tables_.outcome(text, "a"), "p 3; q 2");
    VERIFY_CONTAINS(tables_.outcome(text, "a", {{"aggregate", "mean"}}), "needs a value column");
  }

  void binsKeepTheirGaps() {
    const Item item = runImport(tables_.request({"t,x\n2020-02-27 05:00,12\n2020-03-01 05:00,-3\n"},
                                                "t:day,t:weekday,t:hour-of-day,x:width=5"));
    QCOMPARE(labelsOf(item, 0), "2020-02-27,2020-02-28,2020-02-29,2020-03-01");
    QCOMPARE(labelsOf(item, 1), "Mon,Tue,Wed,Thu,Fri,Sat,Sun");
    QCOMPARE(item.shape[2], 24U);
    QCOMPARE(labelsOf(item, 3), "-5,0,5,10");
    QCOMPARE(labelledText(item), "2020-02-27|Thu|5|10 1; 2020-03-01|Sun|5|-5 1");
  }

  void onlyTimesThatNameAZoneAreMoved() {
    QCOMPARE(tables_.outcome("t\n2020-01-01T03:00Z\n2020-07-01T03:00Z\n2020-07-01 03:00\n",
                             "t:hour", {{"timezone", "America/New_York"}}),
             "2019-12-31 22:00 1; 2020-06-30 23:00 1; 2020-07-01 03:00 1");
  }

  void textStaysAsTypedAndLookalikesAreReported() {
    const Item item = runImport(tables_.request({"a\nNone\n7\nNA\n007\noslo\nOslo\n"}, "a"));
    QCOMPARE(labelsOf(item, 0), "007,7,NA,None,Oslo,oslo");
    QCOMPARE(item.warnings.size(), 1U);
    VERIFY_CONTAINS(item.warnings[0], "\"Oslo\" and \"oslo\" are kept apart");
  }

  void twoColumnsCanShareTheirLabels() {
    ImportRequest request = tables_.request({"from,to\nbo,al\nbo,cy\n"}, "from,to");
    QCOMPARE(proposalOf({request.files}), "from* to* = ");
    request.modes[0].shared = request.modes[1].shared = 7;
    QCOMPARE(textOf(*runImport(request).tensor()), "3x3: 2 1 1; 2 3 1");
    request.modes[1].bin = table::Bin::Day;
    VERIFY_CONTAINS(Tables::outcome(request), "binned alike");
  }

  void filtersCompareAsTheirOperandSuggests() {
    ImportRequest request =
        tables_.request({"id,x,t,name\n007,9,2020-06-30 23:00,Ann\n7,10.0,2020-07-01,\"Lee, "
                         "B\"\n8,NA,2021-01-01,joanna\n"},
                        "id");
    for (const auto& [filter, expected] :
         {std::pair("x>9", "7 1"),
          {"x<=9", "007 1"},
          {"x=10", "7 1"},
          {"id=7", "7 1"},
          {"id=007,8", "007 1; 8 1"},
          {"x!=NA", "007 1; 7 1"},
          {"t<=2020-06-30", "007 1"},
          {"t=2020-07", "7 1"},
          {"t>2020", "8 1"},
          {"name~ANN", "007 1; 8 1"},
          {"NAME == \"Lee, B\"", "7 1"},
          {"name>=j", "7 1; 8 1"},
          {"t>03/04/2020", "year-month-day"},
          {"t<=2020-02-30", "a date that exists"},
          {"x<>9", "7 1; 8 1"},
          {"t>=22:30", "007 1"},
          {"x>1,5", "with a decimal point"},
          {"x>99", "No row is left. 1 row was dropped because x is missing"}}) {
      request.filters = {table::parseFilter(filter)};
      const std::string outcome = Tables::outcome(request);
      QCOMPARE(outcome.ends_with('.') ? partOrAll(outcome, expected) : outcome, expected);
    }
  }

  void filtersKeepLongNumbersAndYearsApart() {
    ImportRequest request = tables_.request(
        {"id,t\n9007199254740993,1700000000\n9007199254740992,1710000000\n"}, "id,t:year");
    request.filters = {table::parseFilter("id=9007199254740993")};
    QCOMPARE(Tables::outcome(request), "9007199254740993|2023 1");
    request.filters = {table::parseFilter("t>=2024")};
    QCOMPARE(Tables::outcome(request), "9007199254740992|2024 1");
  }

  void everyDroppedRowIsCountedOnceByItsReason() {
    ImportRequest request = tables_.request(
        {"t,who,x\n2020-01-01,a,1\n2020-01-01,a\n\n2020-01-02,,\nsoon,a,1\nt,who,"
         "x\n2020-01-02,a,lots\n"
         "2020-01-03,a,2\n2020-01-09,rare,1\n2020-01-01,skip,1\n,a,1\n"},
        "t:day,who", {{"value", "x"}, {"min-count", std::int64_t{2}}, {"bad-rows", "drop"}});
    request.filters = {table::parseFilter("who!=skip")};
    const Item item = runImport(request);
    QCOMPARE(droppedOf(item),
             "1: the row has too few or too many fields (t1.csv, line 3)\n"
             "1: the row repeats the header ()\n"
             "1: the filter who!=skip is not met (t1.csv, line 11)\n"
             "1: t is missing (t1.csv, line 12)\n"
             "1: t is not a date (t1.csv, line 6: \"soon\")\n"
             "1: x is missing (t1.csv, line 5)\n"
             "1: x is not a number (t1.csv, line 8: \"lots\")\n"
             "1: who has a label with fewer than 2 rows ()\n");
    QCOMPARE(item.record.table->rows, 10U);
    QCOMPARE(item.warnings.size(), 6U);
    QCOMPARE(textOf(*item.tensor()), "3x1: 1 1 1; 3 1 2");
  }

  void theProposalSuitsTheTable() {
    const auto proposal = [&](const std::string& text) {
      return proposalOf({tables_.request({text}, "1").files});
    };
    QCOMPARE(proposal("user,item,rating,timestamp\n1,5,4.5,1584144000\n2,6,3,1584150000\n"),
             "timestamp:day timestamp:hour-of-day user item = rating");
    QCOMPARE(proposal("proto,src_ip,dst_ip,top\ntcp,a,b,x\nudp,c,d,y\n"), "src_ip* dst_ip* = ");
    QCOMPARE(proposal("1,2,3,0.5\n2,1,1,1.5\n"), "column 1 column 2 column 3 = column 4");
    QCOMPARE(proposal("day,shop,phone\n2001-01-01,a,2125550100\n2020-01-01,b,2125550101\n"),
             "day:month shop = ");
  }

  void anOutlineCanStopEarlyAndAnImportCanBeStopped() {
    const ImportRequest request = tables_.request(
        {"a\n" + repeated("some label\n", 3'000'000) + "z\n"}, "a", {{"threads", std::int64_t{1}}});
    const ImportOutline part = outlineImport(request, 1000);
    QVERIFY(!part.whole);
    QCOMPARE(part.entries, 1U);
    const ImportOutline all = outlineImport(request, {});
    QVERIFY(all.whole);
    QCOMPARE(all.entries, 2U);

    std::stop_source stop;
    double reached = 0;
    const Job job{stop.get_token(), [&](const Progress& progress) {
                    reached = progress.fraction.value_or(reached);
                    stop.request_stop();
                  }};
    QVERIFY_THROWS_EXCEPTION(Stopped, runImport(request, job));
    QVERIFY(reached > 0 && reached < 0.5);
  }

  void aSavedRecipeRunsOnAnotherFile() {
    ImportRequest request = tables_.request({"from,to,x\na,b,1\na,c,9\n"}, "from,to,x:width=2",
                                            {{"timezone", "Asia/Tokyo"}});
    request.modes[0].shared = request.modes[1].shared = 1;
    request.filters = {table::parseFilter("x<5")};
    const Item first = runImport(request);
    exportItem(first, tables_.scratch.path("p.fibra"));
    const Item saved = openProject(tables_.scratch.path("p.fibra")).project.items().at(0);
    QVERIFY(saved.record.table == first.record.table);
    QCOMPARE(commandText(saved.recipe, {}), "fibra-cli import " + request.files[0].string() +
                                                " --mode from --mode to --mode 'x:width=2' --share "
                                                "from,to --filter 'x<5' --timezone Asia/Tokyo");

    ImportRequest again = parseImport(saved.recipe);
    again.files = {tables_.scratch.write("next.csv", "X;To;From\n3;d;e\n7;f;g\n")};
    QCOMPARE(textOf(*runImport(again).tensor()), "2x2x1: 2 1 1 1");
  }

  void randomLabelledTensorsComeBackFromCsv() {
    const std::vector<std::string> pieces{"a", "B",  "007", "NA",   "=",   "+",
                                          "-", "@",  "'",   "\"",   ",",   ";",
                                          "é", "字", "x y", "x\ny", "<b>", "1.5"};
    for (unsigned seed = 0; seed < 60; ++seed) {
      std::mt19937 random(seed);
      Modes modes(1 + random() % 4);
      ImportRequest request{{tables_.scratch.path(seed % 2 == 0 ? "r.csv" : "r.csv.gz")},
                            {},
                            {},
                            {{"value", "value"}, {"absent", "zero"}}};
      for (Mode& mode : modes) {
        std::set<std::string> labels;
        for (int k = 0; k < 6; ++k)
          labels.insert(pieces[random() % pieces.size()] + pieces[random() % pieces.size()]);
        mode = {static_cast<Index>(labels.size()), formatted("=m{}", request.modes.size()),
                std::make_shared<const std::vector<std::string>>(labels.begin(), labels.end())};
        request.modes.push_back({mode.name});
      }
      Coordinates entries(modes.size());
      for (int e = 0; e < 30; ++e) {
        for (std::size_t n = 0; n < modes.size(); ++n)
          entries.indices[n].push_back(random() % modes[n].length);
        entries.values.push_back(std::ldexp(static_cast<double>(random() % 2000) - 1000,
                                            static_cast<int>(random() % 40) - 20));
      }
      const Item written =
          makeDataItem("r", std::make_shared<const SparseTensor>(modes, std::move(entries)));
      exportItem(written, request.files[0]);
      const auto inAnyOrder = [](const Item& item) {
        QStringList all = QString::fromStdString(labelledText(item)).split("; ");
        all.sort();
        return all;
      };
      QCOMPARE(inAnyOrder(runImport(request)), inAnyOrder(written));
    }
  }
};

QTEST_GUILESS_MAIN(ImportTest)
#include "import_test.moc"
