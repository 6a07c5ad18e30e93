#include <QTest>

#include "fibra/io/read.hpp"
#include "fibra/tensor/statistics.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

TensorPtr tensorIn(const std::filesystem::path& name, const ReadOptions& options = {}) {
  return std::get<TensorPtr>(readFile(testData() / name, options).content);
}

/// The non-zero entries: a skew-symmetric array does not list its diagonal.
std::string nonZeros(const SparseTensor& matrix) {
  std::vector<std::vector<double>> rows;
  for (std::size_t e = 0; e < matrix.entryCount(); ++e) {
    if (matrix.values()[e] != 0)
      rows.push_back({matrix.indices(0)[e] + 1.0, matrix.indices(1)[e] + 1.0, matrix.values()[e]});
  }
  return textOf(*tensorOf(matrix.shape(), rows));
}

}  // namespace

/// Files that other programs wrote.
class PublicFilesTest : public QObject {
  Q_OBJECT

 private slots:
  void init() { SKIP_WITHOUT_TEST_DATA(); }

  void everyMatrixMarketFormEqualsItsExpansion() {
    int pairs = 0;
    for (const auto& file :
         std::filesystem::directory_iterator(testData() / "formats/matrix-market")) {
      const auto expanded =
          file.path().parent_path() / (file.path().stem().string() + "_general.mtx");
      for (const ComplexPart part : {ComplexPart::Real, ComplexPart::Magnitude}) {
        const TensorPtr matrix = tensorIn(file.path(), {.complexPart = part});
        QCOMPARE_GT(matrix->entryCount(), 0U);
        if (!std::filesystem::exists(expanded)) continue;
        QCOMPARE(nonZeros(*matrix), nonZeros(*tensorIn(expanded, {.complexPart = part})));
        ++pairs;
      }
    }
    QCOMPARE_GE(pairs, 16);
    QCOMPARE(
        textOf(*tensorIn("formats/matrix-market/windows_lineendings_nist_ex1_more_freeformat.mtx")),
        textOf(*tensorIn("formats/matrix-market/nist_ex1.mtx")));
  }

  void tensorToolboxFilesOfThreeToolsAreRead() {
    const std::filesystem::path folder = "formats/tensor-toolbox";
    QCOMPARE(textOf(*tensorIn(folder / "matlab-sptensor_small.tns")),
             "3x3x3: 1 1 1 1; 2 2 2 2; 3 3 3 3");
    QCOMPARE(textOf(*tensorIn(folder / "pyttb-sptensor_0_based.tns")),
             textOf(*tensorIn(folder / "pyttb-sptensor.tns")));
    VERIFY_CONTAINS(textOf(*tensorIn(folder / "pyttb-tensor.tns")),
                    "3x3x3: 1 1 1 1; 1 1 2 10; 1 1 3 19; 1 2 1 4;");
    VERIFY_CONTAINS(
        textOf(*tensorIn(folder / "pyttb-matrix.tns", {.matrixOrder = MatrixOrder::ByRows})),
        "4x2: 1 1 1; 1 2 5; 2 1 2;");

    const auto modelIn = [&](const char* name) {
      return std::get<CpPtr>(readFile(testData() / folder / name).content);
    };
    QCOMPARE(modelIn("genten-E_ktensor.txt")->factors[0](1, 1), 0.9);
    QCOMPARE(shapeOf(modelIn("matlab-ktensor_small.ktns")->modes), (Shape{3, 4, 5}));
    QCOMPARE(modelIn("pyttb-ktensor.tns")->weights, (std::vector{3.0, 2.0}));
  }

  void flightsHaveTheirKnownTotals() {
    const TensorPtr tensor = tensorIn("tensors/flights3m/flights3m.tns.gz");
    const Statistics statistics = statisticsOf(tensor->values());
    QCOMPARE(tensor->shape(), (Shape{182, 24, 229, 228}));
    QCOMPARE(statistics.entries, 2'607'931U);
    QCOMPARE(statistics.sum, 3'000'000.0);
    VERIFY_NEAR(statistics.norm, 1978.81985, 1e-5);
    QCOMPARE(tensor->modes()[2].label(0), "ABE");
  }

  void frosttVariantsAreRead() {
    QCOMPARE(tensorIn("tensors/parti-3D_12031.tns.gz")->shape(), (Shape{100, 80, 60}));
    QCOMPARE(tensorIn("tensors/parti-3D_12031.tns.gz")->entryCount(), 12'031U);
    QCOMPARE(tensorIn("tensors/jf17k_4.tns.gz", {.noValues = true})->order(), 5U);
  }
};

QTEST_APPLESS_MAIN(PublicFilesTest)
#include "public_files_test.moc"
