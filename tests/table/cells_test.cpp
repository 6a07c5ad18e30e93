#include <QTest>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/table/cells/bins.hpp"
#include "fibra/table/cells/label_order.hpp"
#include "fibra/table/cells/readings.hpp"
#include "fibra/table/time/time_zone.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::table;
using namespace fibra::testing;

namespace {

using Case = std::pair<std::string, std::string>;
using Cases = std::vector<Case>;

/// The one reading, "ambiguous" or "none".
template <class Show>
std::string outcomeOf(const Readings& readings, Show show) {
  if (readings.possible == 0) return "none";
  const auto way = readings.agreedWay(readings.likely);
  return way ? show(readings.values[*way]) : "ambiguous";
}

std::string clockText(double seconds) {
  const auto ofHour = (static_cast<std::int64_t>(seconds) % 3600 + 3600) % 3600;
  return formatted("{:.14}{:02}:{:02}", labelOf({"", Bin::Hour}, binOfTime(Bin::Hour, seconds)),
                   ofHour / 60, ofHour % 60);
}

std::string sorted(const std::string& list) {
  const std::vector<std::string> labels = splitList(list);
  const std::vector<std::string_view> views(labels.begin(), labels.end());
  std::vector<std::string> result;
  for (const Index k : orderLabels(views).sorted) result.push_back(labels[k]);
  return joinList(result);
}

}  // namespace

class CellsTest : public QObject {
  Q_OBJECT

 private slots:
  void numbersAreReadAsPeopleWriteThem() {
    const Cases cases{{"12", "12"},
                      {"TRUE", "1"},
                      {"false", "0"},
                      {"+1.5", "1.5"},
                      {"1e+003", "1000"},
                      {"1,5E2", "150"},
                      {".5", "0.5"},
                      {"0.125", "0.125"},
                      {"0,125", "0.125"},
                      {"1234.567", "1234.567"},
                      {"12,5", "12.5"},
                      {"1,234.5", "1234.5"},
                      {"1.234,5", "1234.5"},
                      {"1.234.567", "1234567"},
                      {"1 234,5", "1234.5"},
                      {"1\u202F234", "1234"},
                      {"1'234.5", "1234.5"},
                      {"12,34,567", "1234567"},
                      {"\u22123", "-3"},
                      {"(3.5)", "-3.5"},
                      {"3-", "-3"},
                      {"-$1,200.50", "-1200.5"},
                      {"4,50 \u20AC", "4.5"},
                      {"1.234", "ambiguous"},
                      {"-12,345", "ambiguous"},
                      {"1,2,3", "none"},
                      {"1.2.3", "none"},
                      {"12 kg", "none"},
                      {"5%", "0.05"},
                      {"-12,500 %", "-0.125"},
                      {"%", "none"},
                      {"--1", "none"},
                      {"1 2", "none"},
                      {"inf", "none"},
                      {"nan", "none"},
                      {"1e999", "none"},
                      {"0x10", "none"},
                      {"", "none"},
                      {"-", "none"},
                      {"$", "none"}};
    for (const auto& [cell, expected] : cases) {
      const auto show = [](double value) { return formatted("{}", value); };
      QCOMPARE(Case(cell, outcomeOf(numberReadings(cell), show)), Case(cell, expected));
    }
  }

  void manySpellingsNameOneMoment() {
    for (const std::string cell : {"2020-03-14 22:15:30",
                                   "2020-03-14T22:15:30.250Z",
                                   "2020-03-14T23:15:30,5+01:00",
                                   "2020-03-15 03:45:30 +0530",
                                   "20200314T221530Z",
                                   "20200314221530",
                                   "2020/3/14 10:15:30 PM",
                                   "14/03/2020 22:15:30",
                                   "3/14/2020, 10:15:30\u202Fp.m.",
                                   "14.03.2020 22.15.30",
                                   "14 Mar 2020 22:15:30",
                                   "14-MAR-20 22:15:30",
                                   "March 14th, 2020 at 10:15:30pm",
                                   "[14/Mar/2020:15:15:30 -0700]",
                                   "Sat Mar 14 22:15:30 2020",
                                   "Sat Mar 14 22:15:30 +0000 2020",
                                   "Sat, 14 Mar 2020 18:15:30 EDT",
                                   "Sat Mar 14 2020 23:15:30 GMT+0100 (Central European Time)",
                                   "2020年3月14日 22:15:30",
                                   "1584224130",
                                   "1584224130.9",
                                   "1584224130999",
                                   "1584224130999999",
                                   "1584224130999999999"}) {
      QCOMPARE(Case(cell, outcomeOf(timeReadings(cell), clockText)),
               Case(cell, "2020-03-14 22:15:30"));
    }
  }

  void doubtfulTimesAreNotGuessed() {
    const Cases cases{{"03/04/2020", "ambiguous"},
                      {"31/01/24", "ambiguous"},
                      {"43894", "ambiguous"},
                      {"2013010105", "ambiguous"},
                      {"0", "ambiguous"},
                      {"03/03/2020", "2020-03-03 00:00:00"},
                      {"1/31/69 12:05 AM", "1969-01-31 00:05:00"},
                      {"2020-03", "2020-03-01 00:00:00"},
                      {"Sept 2020", "2020-09-01 00:00:00"},
                      {"2020", "2020-01-01 00:00:00"},
                      {"2020-02-28 24:00", "2020-02-29 00:00:00"},
                      {"2021-02-29", "none"},
                      {"2020-13-01", "none"},
                      {"2020-01-01 25:00", "none"},
                      {"0000-00-00", "none"},
                      {"2020-01-01 13:00 PM", "none"},
                      {"2020-01-01 10:00 sharp", "none"},
                      {"Sep-75", "1975-09-01 00:00:00"},
                      {"Jan-21", "2021-01-01 00:00:00"},
                      {"200811", "ambiguous"},
                      {"May", "none"},
                      {"Mar 14", "none"},
                      {"10.0.0.1", "none"},
                      {"N14228", "none"},
                      {"", "none"}};
    for (const auto& [cell, expected] : cases)
      QCOMPARE(Case(cell, outcomeOf(timeReadings(cell), clockText)), Case(cell, expected));
  }

  void timesFallInTheirBinsAlsoBefore1970() {
    const double moment = timeReadings("1969-12-28 23:59:59").values[0];
    const Cases cases{{"year", "1969"},      {"month", "1969-12"},         {"week", "1969-12-22"},
                      {"day", "1969-12-28"}, {"hour", "1969-12-28 23:00"}, {"hour-of-day", "23"},
                      {"weekday", "Sun"}};
    for (const auto& [bin, label] : cases) {
      const ModeSpec mode = parseMode("t:" + bin);
      QCOMPARE(labelOf(mode, binOfTime(mode.bin, moment)), label);
    }
  }

  void aNumberOnAnEdgeStartsItsBin() {
    const auto edge = [](const std::string& bin, double number) {
      const ModeSpec mode = parseMode("x:" + bin);
      const auto found = binOfNumber(mode, number);
      return found ? labelOf(mode, *found) : "none";
    };
    for (int tenths = -300; tenths <= 300; ++tenths)
      QCOMPARE(edge("width=0.1", tenths / 10.0), formatted("{}", tenths / 10.0));
    QCOMPARE(edge("width=10", -0.5), "-10");
    QCOMPARE(edge("width=1", 1e300), "none");
    QCOMPARE(edge("log10", 1000), "1000");
    QCOMPARE(edge("log10", 999.9), "100");
    QCOMPARE(edge("log10", 0.001), "0.001");
    QCOMPARE(edge("log10", 0), "none");
    QCOMPARE(edge("log10", -1), "none");
  }

  void zonesAreFoundByNameOrOffset() {
    QCOMPARE(TimeZone("america/new york").name(), "America/New_York");
    QCOMPARE(TimeZone("UTC+05:30").local(0), 19800.0);
    QCOMPARE(TimeZone("-03").local(0), -10800.0);
    VERIFY_CONTAINS(errorOf([] { TimeZone("Berlin"); }), "Do you mean Europe/Berlin?");
  }

  void labelsSortAsPeopleExpect() {
    QCOMPARE(sorted("b10,Z,É,b9,a,B2,f"), "a,B2,b9,b10,É,f,Z");
    QCOMPARE(sorted("a long start 10,a long start 9 b,a long start 9,a long"),
             "a long,a long start 9,a long start 9 b,a long start 10");
    QCOMPARE(sorted("10,NA,-2,1.5,007,1.25,7,-10"), "-10,-2,1.25,1.5,007,7,10,NA");
    QCOMPARE(sorted("01/02/2021,31/01/2020,01/03/2020"), "31/01/2020,01/03/2020,01/02/2021");
  }

  void modesFiltersAndListsComeBackFromTheirText() {
    for (const ModeSpec& mode :
         {ModeSpec{"a:b"}, {"x:day"}, {"t:z", Bin::Week}, {"x", Bin::Width, 0.25}})
      QVERIFY(parseMode(textOf(mode)) == mode);
    for (const Filter& filter : {Filter{"a<b", Comparison::AtMost, "-1"},
                                 {"x", Comparison::Less, "=y"},
                                 {"size \"<5\"", Comparison::Greater, "1"},
                                 {"\"a\", b", Comparison::Equal, "1"},
                                 {"x y", Comparison::Unequal, ""},
                                 {"x", Comparison::Equal, "=a,b"}}) {
      QVERIFY(parseFilter(textOf(filter)) == filter);
    }
    const std::vector<std::string> items{"a, b", "", " c", "\"d\" e", "f\""};
    QCOMPARE(splitList(joinList(items)), items);
    VERIFY_CONTAINS(errorOf([] { parseMode("x:width=0"); }), "needs a number above 0");
    VERIFY_CONTAINS(errorOf([] { parseFilter("delay"); }), "must be a column, one of");
  }
};

QTEST_GUILESS_MAIN(CellsTest)
#include "cells_test.moc"
