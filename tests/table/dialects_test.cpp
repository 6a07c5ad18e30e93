#include <QTest>

#include "importing.hpp"

using namespace fibra;
using namespace fibra::testing;
using namespace std::string_literals;

/// Files as people save them, and files that must be refused.
class DialectsTest : public QObject {
  Q_OBJECT

  Tables tables_;
  const Arguments summing_{{"value", "x"}, {"absent", "zero"}};

 private slots:
  void everyDialectGivesTheCleanTensor() {
    const std::string clean = "2020-03-04|Zoë, Z 1234.5; 2020-03-14|NA -2";
    // clang-format off
    const std::vector<std::string> texts{
        "t,who,x\n2020-03-04,\"Zoë, Z\",1234.5\n2020-03-14,NA,-2\n",
        "\uFEFF\"T\",\"WHO\",\"X\"\r\n\"2020-03-04\",\"Zoë, Z\",\"1,234.5\"\r\n\"2020-03-14\",\"NA\",\"-2\"",
        "t;who;x\r04.03.2020;Zoë, Z;1.234,5\r14.03.2020;NA;-2\r",
        "x\tt\twho\n1 234,5\t3/4/2020\tZoe\u0308, Z\n-2\t3/14/2020\tNA\n",
        "t|who|x\n1583280000|Zoë, Z|1234.5\n1584144000|NA|-2\n\x1A",
        "t , who , x \n\n 4 Mar 2020 , \"Zoë, Z\" , 1234.5\n   \n14 Mar 2020,\u00A0NA, -2\n,,\n,\n",
        "Sales, spring\n\nt,who,x\n20200304,\"Zoë, Z\",1234.5\n20200314,NA,-2\n",
        "Sales;;\nBy;who;\n;;\nt;who;x\n2020/03/04;Zoë, Z;1234,5\n2020/03/14;NA;-2\n",
        "Sales\nSpring\nDraft\n\nt,who,x\n2020-03-04,\"Zoë, Z\",1234.5\n2020-03-14,NA,-2\n",
        "From,A,B\nOn,1 May 2020,noon\n\nt,who,x\n2020-03-04,\"Zoë, Z\",1234.5\n2020-03-14,NA,-2\n",
        "sep=;\nt;who;x\n2020-03-04;Zoë, Z;1234.5\n2020-03-14;NA;-2\n",
        "# A log\n# t\twho\tx\n2020-03-04\tZoë, Z\t1234.5\n2020-03-14\tNA\t-2\n",
        "t,who,x\n2020-03-04,\"Zoë, Z\",1234.5,\n2020-03-14,NA,-2,\n",
        "t,who,x,\n2020-03-04,\"Zoë, Z\",1234.5\n2020-03-14,NA,-2\n",
        "t,who,x\n2020-03-04,\"Zoë, Z\",1234.5,,\n2020-03-14,NA,-2\n",
        "t,who,x\n1,2020-03-04,\"Zoë, Z\",1234.5\n2,2020-03-14,NA,-2\n",
        ",t,who,x,note\n0,2020-03-04,\"Zoë, Z\",1234.5,\"two\n\"\"lines\"\"\"\n1,2020-03-14,NA,-2,5\" tall\n"};
    // clang-format on
    for (const std::string& text : texts) {
      const ImportRequest request = tables_.request({text}, "t:day,who", summing_);
      QCOMPARE(text + Tables::outcome(request), text + clean);
      QCOMPARE(text + std::to_string(runImport(request).record.table->rows), text + "2");
      QCOMPARE(text + std::to_string(previewImport({request.files}).rows.size()), text + "2");
    }
  }

  void aFileWithoutAHeaderKeepsItsFirstRow() {
    QCOMPARE(tables_.outcome("a;1,5\nb;2,5\n", "1", {{"value", "column 2"}}), "a 1.5; b 2.5");
    QCOMPARE(tables_.outcome("a,x\nb,y\na,z\n", "1"), "a 2; b 1");
    QCOMPARE(tables_.outcome("who,x\na,1\n", "1"), "a 1");
    QCOMPARE(tables_.outcome("1 2\n3 4\n", "2", {{"delimiter", "space"}}), "2 1; 4 1");
    VERIFY_CONTAINS(tables_.outcome("a,x\nb,y\n", "1"), "asks header");
    QCOMPARE(tables_.outcome("a,x\nb,y\n", "1", {{"header", "no"}}), "a 1; b 1");
    QCOMPARE(
        tables_.outcome("a,x\nb,y\nc,z\n", "1", {{"header", "yes"}, {"skip", std::int64_t{1}}}),
        "c 1");
  }

  void aShortHeaderDoesNotShiftTheColumns() {
    QCOMPARE(tables_.outcome("name\nLee, B\nKim, C\n", "name"), "Kim, C 1; Lee, B 1");
    QCOMPARE(tables_.outcome("x\n1,5\n2,5\n", "x:width=1"), "1 1; 2 1");
    VERIFY_CONTAINS(tables_.outcome("a,x\nq,1,5\nr,2,5\n", "a", summing_), "has 3 fields, not 2");
    QCOMPARE(tables_.outcome("\"a\",\"x\"\n\"Fiat\",q,5\n\"Volvo\",q,2\n", "a", summing_), "q 7");
  }

  void anAmbiguousFileIsAskedAbout() {
    VERIFY_CONTAINS(tables_.outcome("t\n03/03/2020\n03/04/2020\n", "t:day"), "asks date-order");
    VERIFY_CONTAINS(tables_.outcome("t\n03/03/2020\n03/04/2020\n", "t:day"),
                    "line 3, column t: \"03/04/2020\" can be 2020-04-03 or 2020-03-04");
    QCOMPARE(tables_.outcome("t\n03/04/2020\n", "t:day", {{"date-order", "mdy"}}), "2020-03-04 1");
    VERIFY_CONTAINS(tables_.outcome("a;x\nq;1.234\n", "a", summing_), "asks decimal");
    VERIFY_CONTAINS(tables_.outcome("a,x\nq,\"1,234\"\n", "a", summing_), "asks decimal");
    QCOMPARE(tables_.outcome("a;x\nq;1.234\n", "a", {{"value", "x"}, {"decimal", "comma"}}),
             "q 1234");
    VERIFY_CONTAINS(tables_.outcome("t\n43894.5\n", "t:hour"), "asks time-unit");
    QCOMPARE(tables_.outcome("t\n43894.5\n", "t:hour", {{"time-unit", "spreadsheet"}}),
             "2020-03-04 12:00 1");
  }

  void customIsFollowedAndReported() {
    const Item item = runImport(tables_.request({"t,x\n03.04.2020,1.250\n"}, "t:day", summing_));
    QCOMPARE(labelledText(item), "2020-04-03 1.25");
    QCOMPARE(item.warnings.size(), 2U);
    VERIFY_CONTAINS(item.warnings[0], "with the day first");
    VERIFY_CONTAINS(item.warnings[1], "as a decimal point");
  }

  void doubtfulReadingsAreAskedAbout() {
    VERIFY_CONTAINS(tables_.outcome("a,x\nq,1.234\nq,\"1,5\"\n", "a", summing_), "asks decimal");
    QCOMPARE(tables_.outcome("a,x\nq,1.234\nq,\"1.000,5\"\n", "a", summing_), "q 2234.5");
    VERIFY_CONTAINS(tables_.outcome("t\n03.04.20\n", "t:day"), "asks date-order");
    VERIFY_CONTAINS(tables_.outcome("0,1,2\n5,7,1\n", "1"), "asks header");
    VERIFY_CONTAINS(tables_.outcome("a,x,x\nq,1,2\n", "a", summing_), "several columns like");
    QCOMPARE(tables_.outcome("a,x,x\nq,1,2\n", "a", {{"value", "x (2)"}}), "q 2");
  }

  void aColumnsNumberMeansOneColumnInAllFiles() {
    const Item item = runImport(tables_.request({"a,x\nq,1\n", "b,x\nr,2\n"}, "1"));
    VERIFY_CONTAINS(joinList(item.warnings), "of t2.csv was taken for");
    VERIFY_CONTAINS(Tables::outcome(tables_.request({"a,x\nq,1\n", "x,a\n2,r\n"}, "1")),
                    "in another place");
  }

  void aFileThatIsNamedTwiceCountsOnce() {
    ImportRequest request = tables_.request({"a,x\nq,1\n"}, "a");
    request.files.push_back(tables_.scratch.path(".") / "t1.csv");
    QCOMPARE(Tables::outcome(request), "q 1");
  }

  void aFarRowOrAnotherFileSettlesAColumn() {
    const std::string doubtful = "t;x\n" + repeated("03/04/2020;1.000\n", 150'000);
    QCOMPARE(tables_.outcome(doubtful + "13/04/2020;0,5\n", "t:month", summing_),
             "2020-04 150000000.5");
    QCOMPARE(Tables::outcome(tables_.request({"t\n03/04/2020\n", "t\n03/13/2020\n"}, "t:month")),
             "2020-03 2");
    QCOMPARE(Tables::outcome(tables_.request({"a;x\nq;1,500\nq;0,5\n", "x,a\n1.500,q\n0.25,q\n"},
                                             "a", summing_)),
             "q 3.75");
    QCOMPARE(tables_.outcome("t\n0\n1584144000000\n", "t:year"), "1970 1; 2020 1");
  }

  void aColumnThatContradictsItselfIsAskedAbout() {
    const std::string mixed = "t\n03/04/2020\n13/04/2020\n04/13/2020\n";
    VERIFY_CONTAINS(tables_.outcome(mixed, "t:month"),
                    "line 4, column t: \"04/13/2020\" is not written as other");
    QCOMPARE(tables_.outcome(mixed, "t:month", {{"date-order", "dmy"}, {"bad-rows", "drop"}}),
             "2020-04 2");
  }

  void anotherEncodingMustBeNamed() {
    VERIFY_CONTAINS(tables_.outcome("who\nZo\xEB\n", "who"), "asks encoding");
    QCOMPARE(tables_.outcome("who\nZo\xEB\n", "who", {{"encoding", "windows-1252"}}), "Zoë 1");
    const std::string wide = "\xFF\xFEw\0\n\0\xEB\0\n\0"s;
    VERIFY_CONTAINS(tables_.outcome(wide, "w"), "asks encoding");
    QCOMPARE(tables_.outcome(wide, "w", {{"encoding", "UTF-16"}}), "ë 1");
    VERIFY_CONTAINS(tables_.outcome(wide + "x", "w", {{"encoding", "UTF-16"}}),
                    "is not text in the encoding");
    VERIFY_CONTAINS(tables_.outcome("w\nx\n", "w", {{"encoding", "Klingon"}}),
                    "no encoding \"Klingon\"");
    // Characters of two bytes, which the ends of the blocks cut in two.
    QCOMPARE(tables_.outcome("w\n" + repeated("\x82\xA0\n", 800'000), "w", {{"encoding", "CP932"}}),
             "あ 8e+05");
  }

  void quotedLineBreaksMayCrossBlocks() {
    const std::string rows = repeated("a,\"x\r\nb,\"\"y\"\"\r\n\"\r\n", 150'000);
    const std::string text = "who,note\r\n" + rows;
    QCOMPARE(tables_.outcome(text, "who"), "a 150000");
    VERIFY_CONTAINS(tables_.outcome(text + "x,y,z\r\n", "who"), "t1.csv, line 450002");
  }

  void aStrayQuoteDoesNotSwallowRows() {
    for (const std::string text : {"a\tb\nq\t\"so\nr\tz\n", "a\tb\nq\t\"so\nr\tsaid \"no\n"}) {
      VERIFY_CONTAINS(tables_.outcome(text, "a"), "line 2: a quotation mark opens a field");
      QCOMPARE(tables_.outcome(text, "a", {{"quotes", "text"}}), "q 1; r 1");
    }
  }

  void whatIsNoTableIsNamed() {
    VERIFY_CONTAINS(tables_.outcome("PK\3\4\x14", "a"), "damaged or cut short");
    VERIFY_CONTAINS(tables_.outcome("\xD0\xCF\x11\xE0\xA1", "a"), "Save it as .xlsx");
    VERIFY_CONTAINS(tables_.outcome("\x7F"
                                    "ELF\0\0"s,
                                    "a"),
                    "is not a table");
    VERIFY_CONTAINS(tables_.outcome("PAR1 and no more", "a"), "Parquet file is damaged");
    VERIFY_CONTAINS(tables_.outcome("\x1F\x8B\x08\0\0\0\0\0\0\3K"s, "a"), "damaged or cut short");
    VERIFY_CONTAINS(tables_.outcome("", "a"), "there is no table in it");
    VERIFY_CONTAINS(tables_.outcome("a,b\n", "a"), "has no rows of data");
    VERIFY_CONTAINS(tables_.outcome("a,b\n1,2\n", "c"),
                    "has no column \"c\". Its columns are \"a\", \"b\".");
    VERIFY_CONTAINS(Tables::outcome({{tables_.scratch.path("absent.csv")}, {{"a"}}}),
                    "No such file");
  }

  void otherFormatsAreRefusedByName() {
    for (const auto& [text, name] :
         {std::pair("[\n {\"user\":\"u1\",\"n\":1}\n]\n", "is JSON,"),
          {"site,n\ns1,A,1\ns2,B,2\n", "R's row names"},
          {"CDF\1", "a netCDF-3 file"},
          {"%%MatrixMarket matrix array real general\n1 1\n2\n", "a Matrix Market file"}}) {
      VERIFY_CONTAINS(tables_.outcome(text, "1"), name);
      const ImportRequest request{tables_.request({text}, "1").files};
      VERIFY_CONTAINS(errorOf([&] { previewImport(request); }), name);
    }
  }

  void whatOnlyResemblesAnotherFormatIsRead() {
    QCOMPARE(tables_.outcome("Name,2019,2020\nPeru,4,5\n", "Name", {{"value", "2020"}}), "Peru 5");
    QCOMPARE(tables_.outcome("a,1,2,3\nb,4,5,6\n", "1", {{"value", "2"}}), "a 1; b 4");
    QCOMPARE(tables_.outcome("2020-01-01 10:00\n2020-01-01 11:00\n", "1:day"), "2020-01-01 2");
    QCOMPARE(tables_.outcome("room name\nRoom 1\nRoom 2\n", "room name"), "Room 1 1; Room 2 1");
  }

  void inputPastTheLimitsIsRefused() {
    VERIFY_CONTAINS(tables_.outcome("a\n" + std::string(4097, 'x'), "a"),
                    "line 2, column a: a label can be at most");
    VERIFY_CONTAINS(tables_.outcome("a\nb\n" + std::string(18 << 20, 'x'), "a"),
                    "longer than 16 MiB");
    VERIFY_CONTAINS(tables_.outcome(repeated("a,", 100'001), "a"), "at most 100,000 columns");
    VERIFY_CONTAINS(tables_.outcome("t\n2020-01-01\n9999-12-31\n", "t:hour"),
                    "over 10,000,000 bins");
    VERIFY_CONTAINS(tables_.outcome("a\nb\n", repeated("a,", 16) + "a"), "1 to 16 columns");
    VERIFY_CONTAINS(tables_.outcome("a,x\nb,1e308\nb,1e308\n", "a", summing_),
                    "add up to more than");
  }
};

QTEST_GUILESS_MAIN(DialectsTest)
#include "dialects_test.moc"
