#include <QTest>

#include "fibra/io/write.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;
namespace fs = std::filesystem;

namespace {

using Texts = std::vector<std::string>;

fs::path caseFile(const std::string& name) {
  return fs::path(QFINDTESTDATA("cases").toStdString()) / name;
}

std::string contentOf(const Item& item) {
  return textOf(*item.tensor()) + (item.hasUnknownCells() ? "; else unknown" : "");
}

std::string questionOf(const fs::path& path) {
  try {
    return contentOf(readItem(path));
  } catch (const NeedsChoice& question) {
    return question.parameter();
  }
}

}  // namespace

/// Files of other tools that are easily misread, and what must survive a way through a file.
class CasesTest : public QObject {
  Q_OBJECT

 private slots:
  void filesAreReadAsMeant_data() {
    QTest::addColumn<QString>("expected");
    QTest::newRow("unsigned.nc") << "2x2: 1 1 50; 1 2 20000; 2 1 30000; else unknown";
    QTest::newRow("defaultfill.nc") << "2x2: 1 1 1; 1 2 2; else unknown";
    QTest::newRow("validrange.nc") << "2x2: 1 1 10; 1 2 20; 2 1 30; else unknown";
    QTest::newRow("miss64.nc") << "2x2: 1 1 1; 1 2 2; 2 1 3; else unknown";
    QTest::newRow("both.mtx") << "2x2: 1 1 1; 1 2 5; 2 1 5";
    QTest::newRow("float.mtx") << "2x2: 1 1 0.5; 2 2 1.5";
    QTest::newRow("dso.mat") << "2x2: 1 1 1; 1 2 2; 2 1 3; 2 2 4";
  }
  void filesAreReadAsMeant() {
    QFETCH(QString, expected);
    QCOMPARE(contentOf(readItem(caseFile(QTest::currentDataTag()))), expected.toStdString());
  }

  void aDataSetHasItsLabelsAndItsExcludedRowsOnRequest() {
    const Item item = readItem(caseFile("dso.mat"));
    QCOMPARE(*item.tensor()->modes()[0].labels, (Texts{"s1", "s2"}));
    QCOMPARE(*item.tensor()->modes()[1].labels, (Texts{"250", "255"}));
    VERIFY_CONTAINS(item.warnings.at(0), "excludes 1 index of mode 1");
    QCOMPARE(readItem(caseFile("dso.mat"), {{"array", "D/data"}}).shape, (Shape{3, 2}));
  }

  void mirrorImagesMustAgree() {
    const Scratch scratch;
    const auto read = [&](const std::string& symmetry, const std::string& body) {
      return contentOf(readItem(
          scratch.write("a.mtx", "%%MatrixMarket matrix coordinate real " + symmetry + body)));
    };
    VERIFY_CONTAINS(errorOf([&] { read("symmetric", "\n2 2 2\n2 1 5\n1 2 6\n"); }),
                    "a.mtx: it is declared symmetric, but has 6 at (1, 2) and 5 at (2, 1)");
    QCOMPARE(read("skew-symmetric", "\n3 3 3\n2 1 5\n1 2 -5\n1 3 1\n"),
             "3x3: 1 2 -5; 1 3 1; 2 1 5; 3 1 -1");
  }

  void repeatedLabelsAreMadeDistinct() {
    const Item cells = readItem(caseFile("dup.h5ad"));
    const Texts genes = *cells.tensor()->modes()[1].labels;
    QCOMPARE(std::ranges::count(genes, "g1"), 0);
    QCOMPARE(std::ranges::count(genes, "g1 (1)") + std::ranges::count(genes, "g1 (2)"), 2);
    VERIFY_CONTAINS(cells.warnings.at(0), "were not distinct");

    const Scratch scratch;
    scratch.write("mode-1-gene.map", "Gene\nx\nx (1)\nx\n");
    QCOMPARE(*readItem(scratch.write("a.tns", "3 1\n")).tensor()->modes()[0].labels,
             (Texts{"x (2)", "x (1)", "x (3)"}));
  }

  void bareNumbersAreAskedAbout() {
    QCOMPARE(questionOf(caseFile("edges.txt")), "lines");
    QCOMPARE(questionOf(caseFile("matrix.csv")), "lines");
    QCOMPARE(contentOf(readItem(caseFile("edges.txt"), {{"lines", "edges"}})),
             "4x4: 1 2 1; 2 3 1; 4 1 1");
    const Item matrix = readItem(caseFile("matrix.csv"), {{"lines", "rows"}});
    QCOMPARE(matrix.shape, (Shape{3, 3}));
    QCOMPARE(matrix.dataFacts()->statistics.sum, 45);
    QCOMPARE(readItem(caseFile("matrix.csv"), {{"lines", "entries"}}).shape, (Shape{7, 8}));

    const Scratch scratch;
    QCOMPARE(questionOf(scratch.write("a.txt", "1 2 3\n2 1 0.5\n")), "2x2: 1 2 3; 2 1 0.5");
    QCOMPARE(questionOf(scratch.write("a.txt", "1.5 2\n2 0.5\n")), "lines");
    QCOMPARE(questionOf(scratch.write("a.txt", "5\n7\n9\n")), "lines");
    QCOMPARE(contentOf(readItem(scratch.write("a.txt", "nan 1\n0 2\n"), {{"lines", "rows"}})),
             "2x2: 1 2 1; 2 1 0; 2 2 2; else unknown");
    VERIFY_CONTAINS(
        errorOf([&] { readItem(scratch.write("a.txt", "1,2\n#N/A,3\n"), {{"lines", "rows"}}); }),
        "line 2: \"#N/A\" is not a number");
    VERIFY_CONTAINS(
        errorOf([&] { readItem(scratch.write("a.txt", "1 2\n3\n"), {{"lines", "rows"}}); }),
        "line 2: this row has 1 value, but the first has 2");
  }

  void otherFormatsAreNamed_data() {
    QTest::addColumn<QString>("name");
    QTest::newRow("conn.log") << "Zeek";
    QTest::newRow("events.jsonl") << "JSON Lines";
  }
  void otherFormatsAreNamed() {
    QFETCH(QString, name);
    VERIFY_CONTAINS(errorOf([] { readItem(caseFile(QTest::currentDataTag())); }),
                    name.toStdString());
  }

  void unknownCellsAreKeptOrNothingIsWritten() {
    const Item few = readItem(caseFile("gap.npy"));
    const Item many = makeDataItem("x", withAbsentUnknown(tensorOf({9000, 9000}, {{1, 1, 2}})));
    QVERIFY(few.hasUnknownCells());
    for (const Item& item : {few, many}) {
      for (const std::string extension : {".tns", ".sptensor", ".mtx", ".npz", ".mat", ".h5"}) {
        if (extension == ".mtx" && item.shape.size() > 2) continue;
        const Scratch scratch;
        const fs::path path = scratch.path("x" + extension);
        if (extension == ".tns" || extension == ".sptensor" ||
            (extension == ".mtx" && item.name == "x")) {
          QVERIFY_THROWS_EXCEPTION(UnknownCellsLost, exportItem(item, path));
          QVERIFY(fs::is_empty(scratch.path()));
          exportItem(withAbsentCells(item, false), path);
          QVERIFY(!readItem(path).hasUnknownCells());
        } else {
          exportItem(item, path);
          QCOMPARE(contentOf(readItem(path)), contentOf(item));
        }
      }
    }
  }

  void csvListsUnknownCellsAsNa() {
    const auto bodyOf = [](const TensorPtr& tensor) {
      const Scratch scratch;
      exportItem(makeDataItem("x", withAbsentUnknown(tensor)), scratch.path("x.csv"));
      const std::string text = contentsOf(scratch.path("x.csv"));
      return text.substr(text.find('\n') + 1);
    };
    QCOMPARE(bodyOf(tensorOf({2, 2}, {{1, 2, 5}, {2, 1, 6}})), "1,2,5\n2,1,6\n1,1,NA\n2,2,NA\n");
    QCOMPARE(bodyOf(tensorOf({9, 9}, {{1, 1, 5}})), "1,1,5\n1,2,NA\n");
  }

  void oneLongLabelPadsNoOther_data() {
    QTest::addColumn<QString>("unused");
    for (const char* name : {"x.fibra", "x.h5", "x.npz"}) QTest::newRow(name) << "";
  }
  void oneLongLabelPadsNoOther() {
    Texts labels{std::string(4000, 'x'), "", "Αθήνα"};
    while (labels.size() < 20'000) labels.push_back(std::to_string(labels.size()));
    const TensorPtr tensor = std::make_shared<const SparseTensor>(
        tensorOf({20'000}, {{1, 1}})
            ->withModes({{20'000, "word", std::make_shared<const Texts>(labels)}}));
    const Scratch scratch;
    const fs::path path = scratch.path(QTest::currentDataTag());
    exportItem(makeDataItem("x", tensor), path);
    VERIFY_CONTAINS(contentsOf(path), "labels_0_lengths");
    const Item back = loadInput(path.string(), Wanted::Data);
    QVERIFY(*back.tensor()->modes()[0].labels == labels);
    QCOMPARE(back.warnings, Texts());
  }
};

QTEST_APPLESS_MAIN(CasesTest)
#include "cases_test.moc"
