#include <QTest>

#include "fibra/io/read.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

class DlmcTest : public QObject {
  Q_OBJECT

  TensorPtr read(std::string_view text, std::string_view name = "a.smtx") const {
    return std::get<TensorPtr>(readFile(scratch_.write(name, text)).content);
  }

  Scratch scratch_;

 private slots:
  void filesAsPeopleSaveThemGiveTheSameMatrix() {
    for (const char* text :
         {"3, 4, 3\n0 2 2 3\n0 3 1\n", "3, 4, 3\r\n0 2 2 3 \r\n0 3 1 ",
          "3,4,3\n0\t2 2 3\n3 0 1\n\n", "\xEF\xBB\xBF# layer\n3, 4, 3\n\n0 2 2 3\n0 3\n1\n"}) {
      for (const char* name : {"a.smtx", "a.txt"}) {
        QCOMPARE(textOf(*read(text, name)), "3x4: 1 1 1; 1 4 1; 3 2 1");
      }
    }
    QCOMPARE(read("2, 5, 0\n0 0 0\n")->shape(), (Shape{2, 5}));
  }

  void entriesPartedByCommasAreStillFrostt() {
    QCOMPARE(textOf(*read("2, 2, 2\n0, 1, 2\n", "a.tns")), "3x3: 1 2 2; 3 3 2");
  }

  void faultsAreNamedWithTheirLine() {
    const auto error = [&](const char* text) { return errorOf([&] { read(text); }); };
    VERIFY_CONTAINS(error("3, 4\n"), "line 1: expected the rows, the columns and the entries");
    VERIFY_CONTAINS(error("2, 4, 3\n0 3 2\n0 1 2\n"), "line 2: the 3 row offsets must rise");
    VERIFY_CONTAINS(error("2, 4, 3\n1 2 3\n0 1 2\n"), "line 2: the 3 row offsets must rise");
    VERIFY_CONTAINS(error("2, 4, 3\n0 1 3\n0 1 4\n"), "line 3: column index 4 lies outside");
    VERIFY_CONTAINS(error("2, 4, 3\n0 1 3\n0 1\n"), "2 of its 3 column indices");
    VERIFY_CONTAINS(error("2, 4, 3\n0 1 3\n0 1 2 3\n"), "more column indices than the 3");
    VERIFY_CONTAINS(error("4000000000, 4, 9000000000000\n0 1\n"), "the file ends here");
  }

  void aLineMayPassTheUsualLimit() {
    constexpr std::size_t kEntries = 2'400'000;
    std::string text = "1, 9000000, 2400000\n0 2400000\n";
    for (std::size_t e = 0; e < kEntries; ++e) text += std::to_string(1'000'000 + e) + ' ';
    QCOMPARE(read(text)->entryCount(), kEntries);
  }

  void thePublishedLayersRead() {
    SKIP_WITHOUT_TEST_DATA();
    const ReadResult result = readFile(testData() / "matrices/rn50-mag0.9-b2g3.smtx.gz");
    QCOMPARE(std::get<TensorPtr>(result.content)->shape(), (Shape{256, 2304}));
    QCOMPARE(std::get<TensorPtr>(result.content)->entryCount(), 58'982U);
    VERIFY_CONTAINS(result.warnings.at(0), "holds no values");
    const auto layer = std::get<TensorPtr>(
        readFile(testData() / "matrices/transformer-mag0.7-ffn.smtx.gz").content);
    QCOMPARE(layer->shape(), (Shape{2048, 512}));
    QCOMPARE(layer->entryCount(), 314'572U);
  }
};

QTEST_APPLESS_MAIN(DlmcTest)
#include "dlmc_test.moc"
