#include "fibra/io/read.hpp"

#include <QTest>
#include <algorithm>

#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

/// In the tables, | is a line break and MM the start of a Matrix Market banner.
std::string fileText(const QByteArray& row) {
  return QByteArray(row).replace('|', '\n').replace("MM", "%%MatrixMarket matrix").toStdString();
}

ReadResult readText(const QByteArray& row, const ReadOptions& options = {}) {
  const Scratch scratch;
  return readFile(scratch.write("data.tns", fileText(row)), options);
}

std::string contentOf(const ReadResult& result) {
  return textOf(*std::get<TensorPtr>(result.content));
}

void addRow(const char* text, const char* expected, const char* warning = "") {
  static int number = 0;
  QTest::addRow("%d", ++number) << QByteArray(text) << QByteArray(expected) << QByteArray(warning);
}

void addColumns() {
  for (const char* name : {"text", "expected", "warning"}) QTest::addColumn<QByteArray>(name);
}

}  // namespace

class ReadTest : public QObject {
  Q_OBJECT

 private slots:
  void filesAreReadAsTheirWritersMeantThem_data() {
    addColumns();
    const char* two = "2x2x2: 1 1 1 1; 2 2 2 2";
    addRow("1 1 1 1|2 2 2 2", two);
    addRow("3|2 2 2|1 1 1 1|2 2 2 2|", two);
    addRow("# extended FROSTT format|3 2|2 2 2|1 1 1 1|2 2 2 2|", two);
    addRow(
        "\xEF\xBB\xBF"
        "2 2 2 2\r|\r|  1\t1  1 1.0 \r|",
        two);
    addRow("1 1 1 1\r2 2 2 2\r", two);
    addRow("1,1,1,1|,,,|2, 2, 2, 2|", two);
    addRow("\"1\";\"1\";\"1\";\"1\"|2;2;2;2;|", two);
    addRow("1.0e0 1.000 1 1 # first|// second|2 2 2 2|\x1A", two);
    addRow("sptensor indices-start-at-zero|3|2 2 2|2|0 0 0 1|1 1 1 2", two);
    addRow("sptensor|3|2 2 2|2|0 0 0 1|1 1 1 2", two, "Line 5 has an index 0");
    addRow("# from a %%MatrixMarket file|1 1 1 1|2 2 2 2", two);
    addRow("1 0 1|2 1 2", "3x2: 2 1 1; 3 2 2", "counting from 0");
    addRow("1 1 1 1|1 1 1 2", "1x1x1: 1 1 1 3", "1 duplicate was summed");
    addRow("1 +1.5|2 1.5D+02|3 1e+003|4 -.5|5 1e-999|6 12345678901",
           "6: 1 1.5; 2 150; 3 1000; 4 -0.5; 5 0; 6 12345678901");
    addRow("12345678 123456789 4294967295 99999999",
           "12345678x123456789x4294967295: 12345678 123456789 4294967295 99999999");
    addRow("2 5|1 7", "2: 1 7; 2 5");
    addRow("2 1|4 4|1 2 7", "4x4: 1 2 7");
    addRow("2 0|4 4", "4x4");
    addRow("3|9 9 9|1 1 1 0", "9x9x9: 1 1 1 0");
    addRow("tensor|2|2 2|1|2|3 0", "2x2: 1 1 1; 1 2 3; 2 1 2; 2 2 0");
    addRow("matrix|2|2 2|1 2|3 4", "2x2: 1 1 1; 1 2 2; 2 1 3; 2 2 4");
    addRow("MM coordinate real symmetric|2 2 3|1 1 1|2 1 2|2 2 3",
           "2x2: 1 1 1; 1 2 2; 2 1 2; 2 2 3");
    addRow("MM coordinate real symmetric|3 3 2|1 2 2|3 1 4", "3x3: 1 2 2; 1 3 4; 2 1 2; 3 1 4",
           "both triangles");
    addRow(" %%MatrixMarket MATRIX Coordinate Pattern Symmetric\r|\r|2 2 1\r|\r|2 1\r|",
           "2x2: 1 2 1; 2 1 1");
    addRow("%MatrixMarket matrix coordinate unsigned-integer general|% note|3 4 1|1 2 0",
           "3x4: 1 2 0");
    addRow("MM array real skew-symmetric|2 2|5", "2x2: 1 2 -5; 2 1 5");
    addRow("MM array integer symmetric|2 2|1|2|3", "2x2: 1 1 1; 1 2 2; 2 1 2; 2 2 3");
    addRow("%%MatrixMarket vector array real general|2|7|8", "2: 1 7; 2 8");
    addRow("MM coordinate real general|0 0 0", "0x0");
    addRow("sptensor |3 |2 2 2 |2 |1 1 1 1.0000000000000000e+000|2 2 2 2.0e+000", two);
    addRow("// GenTen|sptensor indices-start-at-one|3|2 2 2|2|1 1 1 1|2 2 2 2", two);
    addRow("sptensor|1|2|2|2 1|2 4", "2: 2 5", "1 duplicate was summed");
    addRow("facmatrix|2|2 2|1 2|3 4", "2x2: 1 1 1; 1 2 2; 2 1 3; 2 2 4");
    addRow("MM coordinate real general|2 2 2|1 2 1|1 2 2", "2x2: 1 2 3", "1 duplicate was summed");
    addRow("MM array real general|2 2|1|2|3|0", "2x2: 1 1 1; 1 2 3; 2 1 2; 2 2 0");
    addRow("tensor|2|2 2|1|NaN|3 0", "2x2: 1 1 1; 1 2 3; 2 2 0", "1 cell is unknown");
    addRow("MM array real symmetric|2 2|1|nan|3", "2x2: 1 1 1; 2 2 3", "2 cells are unknown");
    addRow("MM array real skew-symmetric|2 2|nan", "2x2: 1 1 0; 2 2 0", "2 cells are unknown");
  }

  void filesAreReadAsTheirWritersMeantThem() {
    QFETCH(QByteArray, text);
    QFETCH(QByteArray, expected);
    QFETCH(QByteArray, warning);
    const ReadResult result = readText(text);
    QCOMPARE(contentOf(result), expected.toStdString());
    QCOMPARE(result.warnings.size(), warning.isEmpty() ? 0U : 1U);
    if (!warning.isEmpty()) VERIFY_CONTAINS(result.warnings[0], warning.toStdString());
  }

  void badInputNamesTheFileTheLineAndTheCause_data() {
    addColumns();
    addRow("", ": the file holds no entries");
    addRow("1 1 1 1|1 1 1 nan", ", line 2: \"nan\" is not a finite number");
    addRow("tensor|1|2|nan|inf", ", line 5: \"inf\" is not a finite number");
    addRow("1 1 1e999", ", line 1: \"1e999\" is not a finite");
    addRow("1 1 1|#||2 2 1.5x", ", line 4: \"1.5x\" is not a number");
    addRow("1 1 1|2 2 2020-01", ", line 2: \"2020-01\" is not a number");
    addRow("1 1 1|2 2 5%", ", line 2: \"5%\" is not a number");
    addRow("1 1 0,5", ", line 1: \"0,5\" is not a number. Write decimals with a point");
    addRow("1;1;1|2;2;1,234", ", line 2: \"1,234\" is not a number");
    addRow("1 1 1 1|1 1 0,5", ", line 2: expected 3 indices and 1 value, but found 3 fields");
    addRow("1 1 1\r|2 2 2 2\r|", ", line 2: expected 2 indices and 1 value, but found 4");
    addRow(
        "1\xC2\xA0"
        "1 1",
        R"(, line 1: "1\xC2\xA01 1" (with no-break spaces))");
    addRow("1,1,\"1,200\"", ", line 1: \"1,200\" is not a number");
    addRow("1,,1,5|2,2,,6", ", line 1: a field is empty");
    addRow("1 -1 1", ", line 1: an index must be a whole number and not negative");
    addRow("1 1.5 1", ", line 1: an index must be a whole number");
    addRow("1 4294967296 1", ", line 1: an index can be at most 4,294,967,295");
    addRow("0 4294967295 1", ", line 1: index 4294967295 lies outside mode 2");
    addRow("i j value|1 1 1", ", line 1: \"i j value\" is not the start");
    addRow("1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1", ", line 1: this would be a tensor of 17 modes");
    addRow("3|2 2|1 1 1 1", ", line 2: expected the length of each mode");
    addRow("sptensor|2|2 2|1|1 3 1", ", line 5: index 3 lies outside mode 2, whose length is 2");
    addRow("sptensor|2|2 2|2|2 1 1|0 1 1",
           ", line 5: index 2 lies outside mode 1, whose length is 2. Indices count from 0, as "
           "line 6");
    addRow("sptensor|2|2 2|9000000000000|1 1 1",
           ", line 5: the header declares 9,000,000,000,000 entries, but the file ends after 1");
    addRow("sptensor|2|2 2|1|1 1 1||2 2 2",
           ", line 7: the header declares 1 entry, and this line holds one more");
    addRow("sptensor|2", ", line 2: the file ends here, before the length of each mode");
    addRow("tensor|3|4000000000 4000000000 4000000000|1", ", line 3: a dense array");
    addRow("ktensor|1|4000000000|2|1 1|matrix|2|4000000000 2|1 2", ", line 9: the file ends here");
    addRow("ktensor|1|2|2|1 1|matrix|2|2 3", ", line 8: the factor of mode 1 must be 2 × 2");
    addRow("ktensor|1|1|2|1 1|matrix|2|1 2|1 x", ", line 9: \"x\" is not a number");
    addRow("MM coordinate real symetric|2 2 0",
           ", line 1: the Matrix Market banner has \"symetric\"");
    addRow("MM coordinate real symmetric|2 3 0", ", line 2: a symmetric matrix must be square");
    addRow("MM coordinate real general|2 2 1|0 1 1", ", line 3: an index is 0");
    addRow("MM array real general|2 2|1|2|3", ", line 5: the header declares 4 values");
  }

  void badInputNamesTheFileTheLineAndTheCause() {
    QFETCH(QByteArray, text);
    QFETCH(QByteArray, expected);
    VERIFY_CONTAINS(errorOf([&] { readText(text); }), "data.tns" + expected.toStdString());
  }

  void whatIsNotATextFileIsRefused() {
    const Scratch scratch;
    VERIFY_CONTAINS(errorOf([&] { readFile(scratch.path("absent.tns")); }),
                    "absent.tns: cannot be opened: No such file");
    VERIFY_CONTAINS(errorOf([&] { readFile(scratch.path()); }), "it is a folder");
    VERIFY_CONTAINS(errorOf([&] {
                      readFile(scratch.write("a.tns", {"\xFF\xFE"
                                                       "1\0 \0"
                                                       "1\0",
                                                       8}));
                    }),
                    "UTF-16");
    VERIFY_CONTAINS(errorOf([&] { readFile(scratch.write("a.mtx", "2 2 1\n1 1 5\n")); }),
                    "starts with a banner");
    VERIFY_CONTAINS(errorOf([&] { readFile(scratch.write("a.tns", std::string(20 << 20, '1'))); }),
                    "longer than 16 MiB");
  }

  void optionsSettleAmbiguousFiles() {
    const QByteArray complex = "MM coordinate complex skew-symmetric|2 2 1|2 1 3 4";
    QVERIFY_THROWS_EXCEPTION(NeedsChoice, readText(complex));
    QCOMPARE(contentOf(readText(complex, {.complexPart = ComplexPart::Real})),
             "2x2: 1 2 -3; 2 1 3");
    QCOMPARE(contentOf(readText(complex, {.complexPart = ComplexPart::Magnitude})),
             "2x2: 1 2 5; 2 1 5");

    const QByteArray matrix = "matrix|2|2 2|1|2|3|4";
    QVERIFY_THROWS_EXCEPTION(NeedsChoice, readText(matrix));
    QCOMPARE(contentOf(readText(matrix, {.matrixOrder = MatrixOrder::ByRows})),
             "2x2: 1 1 1; 1 2 2; 2 1 3; 2 2 4");
    QCOMPARE(contentOf(readText(matrix, {.matrixOrder = MatrixOrder::ByColumns})),
             "2x2: 1 1 1; 1 2 3; 2 1 2; 2 2 4");

    QCOMPARE(contentOf(readText("1 2|2 1|1 2", {.noValues = true})), "2x2: 1 2 2; 2 1 1");
    const ReadResult kept = readText("tensor|1|2|nan|1", {.keepNonFinite = true});
    QCOMPARE(contentOf(kept), "2: 1 nan; 2 1");
    QVERIFY(!std::get<TensorPtr>(kept.content)->absentUnknown());
    QVERIFY(std::get<TensorPtr>(readText("tensor|1|2|nan|1").content)->absentUnknown());
    QCOMPARE(contentOf(readText("1 1 5", {.indexBase = 0})), "2x2: 2 2 5");
    QVERIFY_THROWS_EXCEPTION(NeedsChoice, readText("0 1 5", {.indexBase = 1}));
  }

  void aLongFileReportsProgressAndItsFirstBadLine() {
    constexpr int kLines = 400'000;
    for (const char* end : {"\n", "\r\n", "\r"}) {
      std::string text;
      for (int line = 1; line <= kLines; ++line) text += std::to_string(line) + " 1 0.5" + end;
      const Scratch scratch;
      std::vector<double> fractions;
      const Job job{.onProgress = [&](const Progress& progress) {
        fractions.push_back(progress.fraction.value());
      }};
      const auto tensor =
          std::get<TensorPtr>(readFile(scratch.write("long.tns", text), {}, job).content);
      QCOMPARE(tensor->shape(), (Shape{kLines, 1}));
      QCOMPARE(std::ranges::count(tensor->values(), 0.5), kLines);
      QVERIFY(fractions.size() > 5 && std::ranges::is_sorted(fractions) && fractions.back() == 1);

      text += "1 x 1" + (end + text) + "1 y 1";
      VERIFY_CONTAINS(errorOf([&] { readFile(scratch.write("long.tns", text)); }),
                      "line 400001: \"x\"");
      std::stop_source stop;
      QVERIFY_THROWS_EXCEPTION(
          Stopped, readFile(scratch.path("long.tns"), {},
                            {stop.get_token(), [&](const Progress&) { stop.request_stop(); }}));
    }
  }

  void labelsComeFromTheFilesBesideTheTensor() {
    const Scratch scratch;
    scratch.write("mode-1-place.map",
                  "\xEF\xBB\xBF"
                  "007\r\nNA \r\nΑθήνα\r\n\r\n");
    const auto path = scratch.write("data.tns", "2 1 5\n");
    const ReadResult result = readFile(path);
    const Modes& modes = std::get<TensorPtr>(result.content)->modes();
    QCOMPARE(modes[0].name, "place");
    QCOMPARE(*modes[0].labels, (std::vector<std::string>{"007", "NA", "Αθήνα"}));
    QVERIFY(!modes[1].labels);
    VERIFY_CONTAINS(result.warnings.at(0), "its labels give it 3 indices");

    const ReadResult other = readFile(scratch.write("other.tns", "9 1 5\n"));
    QVERIFY(!std::get<TensorPtr>(other.content)->modes()[0].labels);
    VERIFY_CONTAINS(other.warnings.at(0), "it has 4 labels, but mode 1 has 9");

    scratch.write("mode-2-x.map", "caf\xE9\n");
    VERIFY_CONTAINS(readFile(path).warnings.at(0), "mode-2-x.map, line 1: this is not UTF-8");
  }
};

QTEST_APPLESS_MAIN(ReadTest)
#include "read_test.moc"
