#include <QTest>

#include "fibra/operations/files/export.hpp"
#include "fibra/project/project_file.hpp"
#include "importing.hpp"

using namespace fibra;
using namespace fibra::testing;

/// With no option given, an import is right or stops.
class DefaultsTest : public QObject {
  Q_OBJECT

  Tables tables_;

  /// The outcome of summing the column n.
  std::string summed(const std::string& text, const std::string& modes, Arguments more = {}) const {
    more.try_emplace("value", "n");
    return tables_.outcome(text, modes, more);
  }

  std::string absentOf(const std::string& rows, Arguments arguments = {}) const {
    arguments.try_emplace("value", "n");
    try {
      const Item item = runImport(tables_.request({"a,b,n\n" + rows}, "a,b", arguments));
      return item.dataFacts()->absentUnknown ? "unknown" : "zero";
    } catch (const NeedsChoice& question) {
      return formatted("asks {}", question.parameter());
    }
  }

 private slots:
  void aCellWithoutARowFollowsTheAggregate() {
    const std::string measured = "p,x,1.5\nq,y,2\n";
    for (const char* aggregate : {"count", "presence"})
      QCOMPARE(absentOf(measured, {{"aggregate", aggregate}}), "zero");
    for (const char* aggregate : {"mean", "min", "max"})
      QCOMPARE(absentOf("p,x,1\nq,y,2\n", {{"aggregate", aggregate}}), "unknown");
    QCOMPARE(absentOf(measured, {{"aggregate", "mean"}, {"absent", "zero"}}), "zero");
    QCOMPARE(absentOf(measured, {{"aggregate", "count"}, {"absent", "unknown"}}), "unknown");
  }

  void beneathASumTheRowsDecideOrItIsAsked() {
    QCOMPARE(absentOf("p,x,1\nq,y,2\nq,x,NA\n"), "zero");
    QCOMPARE(absentOf("p,x,1.5\nq,y,2\nq,y,1\nq,x,NA\n"), "zero");
    QCOMPARE(absentOf("p,x,1.5\nq,y,2\nq,x,NA\n"), "unknown");
    QCOMPARE(absentOf("p,x,1.5\nq,y,2\nq,x,\n"), "unknown");
    QCOMPARE(absentOf("p,x,1.5\nq,y,2\n"), "asks absent");
    QCOMPARE(absentOf("p,x,-1\nq,y,2\n"), "asks absent");
    QCOMPARE(absentOf("p,x,1.5\nq,x,2\n"), "zero");  // No cell is absent.
  }

  void aRecipeRepeatsWithoutAQuestion() {
    const Arguments given{{"value", "n"}, {"absent", "zero"}, {"bad-rows", "drop"}};
    Item item = runImport(tables_.request({"a,b,n\np,x,1.5\nq,y,2\nq,y,lots\n"}, "a,b", given));
    item.recipe.arguments = {{"value", "n"}, {"timezone", "UTC"}, {"absent", "zero"}};
    QCOMPARE(Tables::outcome(parseImport(recipeToRepeat(item))), "p|x 1.5; q|y 2");
  }

  void aRecipeHasTheMeaningOfAbsentCellsOnlyIfTheRowsShowedIt() {
    const auto isKept = [&](const std::string& rows) {
      const Item item = runImport(tables_.request({"a,b,n\n" + rows}, "a,b", {{"value", "n"}}));
      return recipeToRepeat(item).arguments.contains("absent");
    };
    QVERIFY(isKept("p,x,1.5\np,x,2\nq,y,1\n") && isKept("p,x,1.5\nq,y,1\nq,x,NA\n"));
    QVERIFY(!isKept("p,x,1.5\nq,x,2\n"));
  }

  void unknownCellsComeBackFromFibrasOwnCsv() {
    const Scratch scratch;
    const TensorPtr gaps = withAbsentUnknown(tensorOf({2, 2}, {{1, 1, 1}, {1, 2, 2}, {2, 1, 4}}));
    exportItem(makeDataItem("gaps", gaps), scratch.path("gaps.csv"));
    const Item back = runImport(
        tables_.request({contentsOf(scratch.path("gaps.csv"))}, "1,2", {{"value", "value"}}));
    QVERIFY(back.hasUnknownCells());
    QCOMPARE(textOf(*back.tensor()), textOf(*gaps));
  }

  void aLabelWithAFullStopIsPointedOut() {
    const Item item = runImport(tables_.request({"a,n\ntea,1\ntea pot,1\ntea.,2\n"}, "a", {}));
    VERIFY_CONTAINS(item.warnings.at(0), "\"tea\" and \"tea.\" are kept apart");
  }

  void aYearOverOtherNumbersMayBeAHeading() {
    const Arguments third{{"value", "3"}};
    VERIFY_CONTAINS(tables_.outcome("land,sex,2020\np,f,10\nq,f,20\n", "1,2", third), "header");
    QCOMPARE(tables_.outcome("p,f,2020\nq,f,20\n", "1,2", third), "p|f 2020; q|f 20");
  }

  void aRowThatCannotBeReadStopsTheImport() {
    for (const std::string row : {"q,lots", "q,1,2", "q", "Source: the census"}) {
      const std::string text = "a,n\np,1\n\n" + row + "\np,2\np,x,y\n";
      VERIFY_CONTAINS(summed(text, "a"), "asks bad-rows");
      VERIFY_CONTAINS(summed(text, "a"), "t1.csv, line 4: ");
      QCOMPARE(summed(text, "a", {{"bad-rows", "drop"}}), "p 3");
    }
    VERIFY_CONTAINS(tables_.outcome("t\n2020-01-01\nsoon\n", "t:day"), "line 3: t is not a date");
    VERIFY_CONTAINS(tables_.outcome("n\n5\n0\n", "n:log10"), "line 3: n is not above 0");
  }

  void aRowThatAFilterExcludesIsNoFaultAndLeavesNoText() {
    ImportRequest request =
        tables_.request({"who,n,consent\nann,1.125,yes\nann,2.125,yes\nhush1,hush2,no\nbo,3.125,"
                         "hush3\ncy,NA,hush4\n"
                         "hush5,7.125,yes\n"},
                        "who", {{"value", "n"}, {"min-count", std::int64_t{2}}});
    request.filters = {table::parseFilter("n>0"), table::parseFilter("consent=yes")};
    QCOMPARE(Tables::outcome(request), "ann 3.25");
    request.files.push_back(
        tables_.scratch.write("t2.csv", "who,n,consent\nhush6,1,no,x\nann,1.5,yes\n"));
    request.arguments["bad-rows"] = "drop";
    exportItem(runImport(request), tables_.scratch.path("p.fibra"));
    const Item saved = openProject(tables_.scratch.path("p.fibra")).project.items().at(0);
    std::string texts = labelledText(saved) + joinList(saved.warnings);
    for (const DroppedRows& rows : saved.record.table.value().dropped)
      texts += rows.reason + rows.example;
    VERIFY_CONTAINS(texts, "consent=yes is not met");
    QVERIFY2(texts.find("hush") == std::string::npos, texts.c_str());
  }

  void aRowMayLackUnusedLastFields() {
    const std::string text =
        "user,item,n,note\nu1,a,1,late\nu2,b,2\nu3,c,3,ok\nu4,d,4\nu5,e,5,ok\n";
    QCOMPARE(summed(text, "user,item"), "u1|a 1; u2|b 2; u3|c 3; u4|d 4; u5|e 5");
    VERIFY_CONTAINS(summed(text, "user,note"), "line 3: \"u2,b,2\" has 3 fields, not 4");
    VERIFY_CONTAINS(summed(text + "\nu6,f,many\n", "user"), "line 8: n is not a number");
    VERIFY_CONTAINS(tables_.outcome(text + "End\n", "user"), "asks bad-rows");
  }

  void quotesThatMayHideRowsAreAskedAbout() {
    const std::string escaped =
        "user,note,n\nu1,\"said \\\"hi\\\", then left\",1\nu2,plain,2\nu3,\"5\\\" disk\",3\n"
        "u4,\"C:\\\\\",4\n";
    VERIFY_CONTAINS(summed(escaped, "user"), "asks quotes");
    QCOMPARE(summed(escaped, "user,note", {{"quotes", "backslash"}}),
             "u1|said \"hi\", then left 1; u2|plain 2; u3|5\" disk 3; u4|C:\\\\ 4");
    QCOMPARE(summed("a,n\n\"C:\\\",1\n", "a"), "C:\\ 1");

    const std::string ditto = "site,kind,n\nA,oak,1\nB,\",2\nC,elm,3\nD,\",4\nE,ash,5\n";
    VERIFY_CONTAINS(summed(ditto, "site"), "asks quotes");
    QCOMPARE(summed(ditto, "site", {{"quotes", "text"}}), "A 1; B 2; C 3; D 4; E 5");
    QCOMPARE(summed(ditto, "site", {{"quotes", "csv"}}), "A 1; B 4; E 5");
    VERIFY_CONTAINS(summed("a,b,n\n\"A\",x,1\nB,\",2\n\",y,3\n", "a"), "asks quotes");
    VERIFY_CONTAINS(summed("a\tn\tx\nq\t1\t\"so\nr\t2\tb\ns\t3\t12\"\n", "a"), "asks quotes");
  }

  void rowsOfDataAreNotTakenForATitle() {
    QCOMPARE(
        tables_.outcome(
            "site,kind,n\nA,oak,1\nB,elm,2\n\nC,ash,pending\nD,oak,4\nE,elm,5\nF,elm,6\n", "1,2"),
        "A|oak 1; B|elm 1; C|ash 1; D|oak 1; E|elm 1; F|elm 1");
    VERIFY_CONTAINS(tables_.outcome("site,n\nA,1\n\nC,pending\nD,4\nE,5\n", "1"), "asks skip");
    VERIFY_CONTAINS(tables_.outcome("x,,,\ny,,,\nz,1,2,3\nw,1,2,3\n", "1"), "asks skip");
    QCOMPARE(tables_.outcome("a,n\nA,NA\nB,NA\n\nC,pending\nD,4\nE,4\nF,4\n", "1"),
             "A 1; B 1; C 1; D 1; E 1; F 1");
    VERIFY_CONTAINS(summed("A,1\nB,2\nsite,n\nD,4\nE,5\n", "site"), "asks skip");
  }

  void percentagesAreFractions() {
    QCOMPARE(summed("a,n\nx,12%\ny,7.5%\nz,0\n", "a"), "x 0.12; y 0.075; z 0");
    VERIFY_CONTAINS(summed("a,n\nx,12%\ny,7.5\n", "a"), "line 3: n has no percent sign");
  }

  void aPointThatMayPartThousandsIsAskedAbout() {
    const std::string text = "ort\tn\nA\t1.200\nB\t3.400\nC\t950\n";
    VERIFY_CONTAINS(summed(text, "ort"), "asks decimal");
    QCOMPARE(summed(text, "ort", {{"decimal", "comma"}}), "A 1200; B 3400; C 950");
    VERIFY_CONTAINS(summed("ort,n\nA,1.234\nC,950\n", "ort"), "asks decimal");
    QCOMPARE(summed("ort,n\nA,1.200\nC,950.000\n", "ort"), "A 1.2; C 950");
  }

  void anEmptyLabelIsKept() {
    ImportRequest request = tables_.request({"b,n\n10,1\n,2\n9,4\n"}, "b", {{"value", "n"}});
    QCOMPARE(Tables::outcome(request), "9 4; 10 1; (blank) 2");
    request.filters = {table::parseFilter("b!=(blank)")};
    QCOMPARE(Tables::outcome(request), "9 4; 10 1");
  }

  void aWholeNumberIsOneLabelHoweverItIsWritten() {
    const std::vector<std::string> texts{"id\n7\n007\n12345678901\n12E3\n",
                                         "id\n7.0\n1.2345678901e+10\n7.10\n"};
    QCOMPARE(Tables::outcome(tables_.request(texts, "id")),
             "007 1; 7 2; 7.10 1; 12E3 1; 12345678901 2");
    QCOMPARE(tables_.outcome("id\n1\n1.000\n", "id"), "1 1; 1.000 1");
    VERIFY_CONTAINS(tables_.outcome("id\n250.0\n250.00\n", "id"), "asks labels");
    QCOMPARE(tables_.outcome("id\n250.0\n250.00\n", "id", {{"labels", "typed"}}),
             "250.0 1; 250.00 1");
  }

  void aRowOfTotalsIsNotCountedAgain() {
    const std::string rows = "region,product,n\nN,a,10\nS,a,20\nS,b,30\n";
    for (const char* totals :
         {"Total,All,60\n", "TOTAL:,,60\n", "Overall,,60\n", "All,All,60\n",
          "N Total,,10\nS Total,,50\nGrand Total,,60\n",
          "N,Total,10\nS,Total,50\nTotal,a,30\nTotal,b,30\nTotal,Total,60\n"}) {
      QCOMPARE(summed(rows + totals, "region,product"), "N|a 10; S|a 20; S|b 30");
      QCOMPARE(summed(rows + totals, "product"), "a 30; b 30");
    }
    const Item item = runImport(tables_.request({"t,n\n2020-01-01,1\n2020-01-02,2\nTotal,3\n"},
                                                "t:year", {{"value", "n"}}));
    QCOMPARE(labelledText(item), "2020 3");
    VERIFY_CONTAINS(item.warnings.at(0), "the row is a total of others (t1.csv, line 4)");
  }

  void aTotalThatDoesNotAddUpIsAskedAbout() {
    const std::string text = "firm,n\nShell,10\nBP,20\nTotal,25\n";
    VERIFY_CONTAINS(summed(text, "firm"), "asks totals");
    VERIFY_CONTAINS(tables_.outcome(text, "firm"), "line 4: \"Total\" may mark a row of totals");
    QCOMPARE(summed(text, "firm", {{"totals", "keep"}}), "BP 20; Shell 10; Total 25");
    QCOMPARE(summed(text, "firm", {{"totals", "drop"}}), "BP 20; Shell 10");
    const std::string unlabelled = "firm,n\nShell,10\nBP,20\n,30\n";
    VERIFY_CONTAINS(summed(unlabelled, "firm"), "asks totals");
    QCOMPARE(summed(unlabelled, "firm", {{"totals", "drop"}}), "BP 20; Shell 10");
    QCOMPARE(summed("year,firm,n\n2020,Shell,10\n2020,BP,20\n2020,Total,30\n", "year"), "2020 30");
    QCOMPARE(summed("a,n\nIron,1\nSalt,2\nTotal protein,7\n", "a"),
             "Iron 1; Salt 2; Total protein 7");
  }

  void aShortYearFarAheadIsAskedAbout() {
    const std::string stores = "t\n7/15/62\n8/20/68\n3/1/75\n1/31/06\n";
    VERIFY_CONTAINS(tables_.outcome(stores, "t:year"), "asks first-year");
    QCOMPARE(tables_.outcome(stores, "t:year", {{"first-year", std::int64_t{1930}}}),
             "1962 1; 1968 1; 1975 1; 2006 1");
    const std::string months = "t\nSep-63\nMar-64\n";
    VERIFY_CONTAINS(tables_.outcome(months, "t:month"), "can be 1963 or 2063");
    QCOMPARE(tables_.outcome(months, "t:month", {{"first-year", std::int64_t{1900}}}),
             "1963-09 1; 1964-03 1");
    QCOMPARE(tables_.outcome("t\n1/31/99\n2/1/30\n", "t:year"), "1999 1; 2030 1");
  }

  void sixDigitsAreADayOrAMonthAsTheColumnShows() {
    const Arguments digits{{"time-unit", "digits"}};
    QCOMPARE(tables_.outcome("t\n081109\n081110\n", "t:day", digits), "2008-11-09 1; 2008-11-10 1");
    QCOMPARE(tables_.outcome("t\n200811\n200813\n", "t:month", digits), "2020-08 2");
    QCOMPARE(tables_.outcome("t\n200811\n200812\n", "t:month"), "2008-11 1; 2008-12 1");
    VERIFY_CONTAINS(tables_.outcome("t\n200811\n200812\n", "t:day"), "asks time-unit");
    QCOMPARE(tables_.outcome("t\n200811\n", "t:day", digits), "2020-08-11 1");
    QCOMPARE(tables_.outcome("t\n200811\n", "t:month", {{"time-unit", "yymmdd"}}), "2020-08 1");
    QCOMPARE(tables_.outcome("t\n081109103015\n", "t:hour", digits), "2008-11-09 10:00 1");
  }

  void withoutAZoneATimeKeepsItsOwnClock() {
    ImportRequest request =
        tables_.request({"t\n2024-03-01T20:00:00-08:00\n2024-03-01T09:00:00-08:00\n"}, "t:hour");
    QCOMPARE(Tables::outcome(request), "2024-03-01 09:00 1; 2024-03-01 20:00 1");
    QCOMPARE(runImport(request).record.table->timeZone, "as written");
    request.filters = {table::parseFilter("t=2024-03-01")};
    QCOMPARE(Tables::outcome(request), "2024-03-01 09:00 1; 2024-03-01 20:00 1");
    request.arguments["timezone"] = "UTC";
    QCOMPARE(Tables::outcome(request), "2024-03-01 17:00 1");
  }

  void anAbbreviationIsAskedAboutOnlyIfTheResultDependsOnIt() {
    const std::string cst = "t\n2024-03-01 20:00:00 CST\n2024-03-02 11:00:00 CST\n";
    QCOMPARE(tables_.outcome(cst, "t:day", {{"timezone", "Asia/Shanghai"}}),
             "2024-03-01 1; 2024-03-02 1");
    QCOMPARE(tables_.outcome(cst, "t:month", {{"timezone", "UTC"}}), "2024-03 2");
    VERIFY_CONTAINS(tables_.outcome(cst, "t:day", {{"timezone", "UTC"}}), "asks abbreviations");
    QCOMPARE(tables_.outcome(cst, "t:day", {{"timezone", "UTC"}, {"abbreviations", "US/Central"}}),
             "2024-03-02 2");

    const std::string bst = "t\n2024-03-30 10:00:00 GMT\n2024-03-31 10:00:00 BST\n";
    QCOMPARE(tables_.outcome(bst, "t:hour-of-day"), "10 2");
    QCOMPARE(tables_.outcome(bst, "t:hour-of-day", {{"timezone", "Europe/London"}}), "10 2");
    QCOMPARE(tables_.outcome(bst, "t:day", {{"timezone", "UTC"}}), "2024-03-30 1; 2024-03-31 1");

    const std::string rare = "t\n2024-03-30 10:00 NPT\n";
    VERIFY_CONTAINS(tables_.outcome(rare, "t:day", {{"timezone", "UTC"}}), "asks abbreviations");
    QCOMPARE(tables_.outcome(rare, "t:hour-of-day",
                             {{"timezone", "UTC"}, {"abbreviations", "Asia/Kathmandu"}}),
             "4 1");
  }
};

QTEST_GUILESS_MAIN(DefaultsTest)
#include "defaults_test.moc"
