#include <QTest>

#include "fibra/io/write.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/models/beside_data.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/testing/labelled.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

using Texts = std::vector<std::string>;

template <class T>
std::string packed(std::initializer_list<T> numbers) {
  return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(T)};
}

Item itemOf(const std::string& bytes, const Arguments& arguments = {}) {
  const Scratch scratch;
  return readItem(scratch.write("data.tns", bytes), arguments);
}

/// (1, 2) ∘ (1, 3), twice.
Item rankOneModel() {
  return itemOf("ktensor\n2\n2 2\n1\n2\nmatrix\n2\n2 1\n1\n2\nmatrix\n2\n2 1\n1\n3\n");
}

Item labelledData(const Texts& labels, const char* name = "city") {
  Modes modes{{2, name, std::make_shared<const Texts>(labels)}, {2}};
  return makeDataItem(
      "trips", std::make_shared<const SparseTensor>(SparseTensor::full(modes, {2, 6, 4, -0.5})));
}

}  // namespace

/// The files of SPLATT, GenTen and spreadsheets, and models beside their data.
class OtherToolsTest : public QObject {
  Q_OBJECT

 private slots:
  void binaryTensorsAreReadInEveryWidth() {
    using Narrow = std::uint32_t;
    using Wide = std::uint64_t;
    const char* expected = "3x4: 1 4 -2; 2 1 1.5";
    const std::string splatt = packed<Narrow>({0});
    const std::string narrow = splatt + packed<Wide>({4, 4}) +
                               packed<Narrow>({2, 3, 4, 2, 1, 0, 0, 3}) + packed({1.5F, -2.0F});
    QCOMPARE(textOf(*itemOf(narrow).tensor()), expected);
    QCOMPARE(
        textOf(*itemOf(splatt + packed<Wide>({8, 8, 2, 3, 4, 2, 1, 0, 0, 3}) + packed({1.5, -2.0}))
                    .tensor()),
        expected);
    VERIFY_CONTAINS(itemOf(narrow + "x").warnings.at(0), "The file goes on");
    VERIFY_CONTAINS(errorOf([&] { itemOf(narrow.substr(0, narrow.size() - 1)); }),
                    "data.tns: it ends before");

    const std::string header = "sptn" + packed<Narrow>({2, 32}) + packed<Wide>({3, 4, 16, 64, 2});
    const auto record = [](std::uint16_t i, Wide j, float value) {
      return packed({i}) + packed({j}) + packed({value});
    };
    QCOMPARE(textOf(*itemOf(header + record(1, 0, 1.5) + record(0, 3, -2)).tensor()), expected);
    VERIFY_CONTAINS(
        errorOf([&] { itemOf(header + record(1, 0, 1) + record(0, Wide{1} << 32, 1)); }),
        "lies outside mode 2");
    const Item dense = itemOf("dntn" + packed<Narrow>({2, 64}) + packed<Wide>({2, 2, 4}) +
                              packed<double>({1, 2, NAN, 0}));
    QCOMPARE(textOf(*dense.tensor()), "2x2: 1 1 1; 2 1 2; 2 2 0");
    QVERIFY(dense.dataFacts()->absentUnknown);
  }

  void anyOfSplattsFilesOpensItsModel() {
    for (const std::string stem : {"", "run.1."}) {
      const Scratch scratch;
      scratch.write(stem + "lambda.mat", "3.000000e+00\n2.000000e+00\n");
      scratch.write(stem + "mode1.mat", "+1.00000000e+00 -5.00000000e-01 \n");
      scratch.write(stem + "mode2.mat",
                    "+1.00000000e+00 +2.00000000e+00 \n+0.00000000e+00 +4.00000000e+00 \n");
      for (const char* part : {"lambda.mat", "mode1.mat", "mode2.mat"}) {
        const Item item = readItem(scratch.path(stem + part));
        QCOMPARE(item.shape, (Shape{1, 2}));
        QCOMPARE(item.model()->valueAt(std::array{0U, 1U}), -4.0);
      }
      const auto error = [&] {
        return errorOf([&] { readItem(scratch.path(stem + "mode1.mat")); });
      };
      scratch.write(stem + "mode4.mat", "1 2\n");
      VERIFY_CONTAINS(error(), "mode3.mat is missing");
      scratch.write(stem + "mode3.mat", "1 2\n1 2 3\n");
      VERIFY_CONTAINS(error(), "mode3.mat, line 2: expected 2 values");

      // The files of a model with more modes would be read as part of the new one.
      QCOMPARE(exportItem(rankOneModel(), scratch.path(stem + "lambda.mat")).size(), 2U);
      QCOMPARE(readItem(scratch.path(stem + "lambda.mat")).shape, (Shape{2, 2}));
      QCOMPARE(contentsOf(scratch.path(stem + "mode2.mat")), "1\n3\n");
      QCOMPARE(contentsOf(scratch.path(stem + "mode4.mat.unused")), "1 2\n");
    }
  }

  void tenXTextFilesLabelTheirMatrix() {
    const Scratch scratch;
    const auto path = scratch.write(
        "s1_matrix.mtx", "%%MatrixMarket matrix coordinate integer general\n3 2 1\n3 1 7\n");
    scratch.write("s1_features.tsv", "E1\tx\tGene Expression\n\"E2\"\t\"x\"\nE3\n");
    scratch.write("s1_barcodes.tsv", "AA-1\r\nAC-1\r\n");
    const Modes modes = readItem(path).tensor()->modes();
    QCOMPARE(*modes[0].labels, (Texts{"x (E1)", "x (E2)", "E3"}));
    QCOMPARE(*modes[1].labels, (Texts{"AA-1", "AC-1"}));
    scratch.write("s1_barcodes.tsv", "AA-1\n");
    VERIFY_CONTAINS(readItem(path).warnings.at(0), "it has 1 label, but mode 2 has 2");
  }

  void csvKeepsLabelsAsText() {
    const Scratch scratch;
    const Item data = labelledData({"=A1", "a,\"b\""}, "value");
    exportItem(data, scratch.path("x.csv"));
    QCOMPARE(
        contentsOf(scratch.path("x.csv")),
        "\"value 1\",\"mode "
        "2\",\"value\"\n\"'=A1\",1,2\n\"'=A1\",2,6\n\"a,\"\"b\"\"\",1,4\n\"a,\"\"b\"\"\",2,-0.5\n");
    exportItem(besideData(rankOneModel(), labelledData({"+é", "-1"}, "@")), scratch.path("m.csv"));
    QCOMPARE(
        contentsOf(scratch.path("m.csv")),
        "\xEF\xBB\xBF\"mode\",\"label\",\"component "
        "1\"\n\"weight\",,2\n\"'@\",\"'+é\",1\n\"'@\",\"'-1\",2\n\"mode 2\",1,1\n\"mode 2\",2,3\n");
  }

  void everyOfferedFormatIsWrittenOrSaysWhatItWouldLose() {
    const Scratch scratch;
    const Item unknown = itemOf("tensor\n3\n1 1 2\nnan 5\n");
    Texts extensions;
    Texts lossy;
    for (const Item& item : {unknown, rankOneModel()}) {
      for (const auto& [label, extension] : outputFormats(item.kind(), item.shape.size())) {
        extensions.push_back(extension);
        try {
          QVERIFY(exportItem(item, scratch.path("x" + extension)).empty());
        } catch (const UnknownCellsLost&) {
          lossy.push_back(extension);
        }
        QVERIFY(!looksLikeProject(scratch.path("x" + extension)));
      }
    }
    QCOMPARE(extensions,
             (Texts{".tns", ".csv", ".npz", ".mat", ".h5", ".sptensor", ".npy", ".xlsx", ".parquet",
                    ".csv", ".xlsx", ".npz", ".mat", ".ktensor", ".lambda.mat"}));
    QCOMPARE(lossy, (Texts{".tns", ".sptensor"}));
    VERIFY_CONTAINS(errorOf([&] { checkOutput(scratch.path("x.npz.gz"), nullptr); }),
                    "data is written as");
    VERIFY_CONTAINS(errorOf([&] { checkOutput(scratch.path("x.h5"), &CpModel::kKind); }),
                    "a CP model is written as");
    VERIFY_CONTAINS(exportItem(labelledData({"a\nb", "c"}), scratch.path("y.tns")).at(0),
                    "no line breaks");
    QCOMPARE(*readItem(scratch.path("y.tns")).tensor()->modes()[0].labels, (Texts{"a b", "c"}));
  }

  void aModelBesideItsDataHasItsLabelsAndFit() {
    Item data = labelledData({"Oslo", "Rome"});
    data.id = 7;
    const Item model = besideData(rankOneModel(), data);
    QCOMPARE(model.parent, 7U);
    QCOMPARE(model.model()->modes[0].name, "city");
    QCOMPARE(model.model()->modes[0].label(1), "Rome");
    QCOMPARE(model.warnings, Texts());
    // The model is [[2, 6], [4, 12]].
    QCOMPARE(model.modelFacts()->fitToData.value(), 1 - 12.5 / std::sqrt(56.25));
    QCOMPARE(besideData(model, itemOf("1 1 2\n1 2 6\n2 1 4\n")).modelFacts()->fitToData.value(),
             1 - 12 / std::sqrt(56));
    QCOMPARE(
        besideData(model, itemOf("tensor\n2\n2 2\n2 4 6 nan\n")).modelFacts()->fitToData.value(),
        1.0);
    QVERIFY(!besideData(model, itemOf("2 2 0\n")).modelFacts()->fitToData);
    const Item turned = besideData(model, labelledData({"Rome", "Oslo"}));
    QCOMPARE(turned.model()->valueAt(std::array<Index, 2>{0, 1}), 12.0);
    QCOMPARE(turned.warnings, Texts());
    const Item partly = besideData(model, labelledData({"Riga", "Rome"}));
    QCOMPARE(partly.model()->valueAt(std::array<Index, 2>{0, 1}), 0.0);
    VERIFY_CONTAINS(partly.warnings.at(0), "such as \"Riga\"");
    // Rome's row is right, and Oslo's is absent from the data.
    const Item rome =
        makeDataItem("Rome", labelledTensor({{"Rome"}, {"a", "b"}}, {{1, 1, 4}, {1, 2, 12}}));
    VERIFY_NEAR(besideData(model, rome).modelFacts()->fitToData.value(), 0.5, 1e-12);
    VERIFY_CONTAINS(errorOf([&] { besideData(model, labelledData({"Bern", "Riga"})); }),
                    "none in common");
    VERIFY_CONTAINS(errorOf([&] { besideData(model, itemOf("2 3 1\n")); }),
                    "is of 2 × 2, but \"data\" is 2 × 3");
  }
};

QTEST_APPLESS_MAIN(OtherToolsTest)
#include "other_tools_test.moc"
