#include <QTest>
#include <map>

#include "fibra/base/format.hpp"
#include "fibra/base/random.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/models/cp_model.hpp"
#include "fibra/tensor/statistics.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

class TensorTest : public QObject {
  Q_OBJECT

 private slots:
  void entriesAreSortedAndRepeatsSummed() {
    QCOMPARE(textOf(*tensorOf({2, 3}, {{2, 1, 5}, {1, 3, 1}, {1, 2, 0}, {1, 3, 2}})),
             "2x3: 1 2 0; 1 3 3; 2 1 5");
    QCOMPARE(textOf(*tensorOf({2, 3}, {{1, 1, 1}, {1, 1, 2}, {2, 2, 4}})), "2x3: 1 1 3; 2 2 4");
  }

  void sortingAgreesWithAMapOnKeysBeyond64Bits() {
    const Shape shape{4'000'000'000, 3, 4'000'000'000, 1, 4'000'000'000};
    Coordinates entries(shape.size());
    std::map<std::vector<Index>, double> expected;
    Random random(5);
    for (int e = 0; e < 100'000; ++e) {
      std::vector<Index> position;
      for (const Index length : shape)
        position.push_back(random.bits() % 23 * 173'913'043 % length);
      entries.add(position, e);
      expected[position] += e;
    }
    const SparseTensor tensor(unlabelledModes(shape), std::move(entries));
    QCOMPARE(tensor.entryCount(), expected.size());
    std::size_t e = 0;
    for (const auto& [position, value] : expected) {
      for (std::size_t n = 0; n < shape.size(); ++n) QVERIFY(tensor.indices(n)[e] == position[n]);
      QVERIFY(tensor.values()[e++] == value);
    }
  }

  void impossibleTensorsAreRefused() {
    VERIFY_CONTAINS(errorOf([] { tensorOf({2, 2}, {{1, 3, 1}}); }), "Index 3 lies outside mode 2");
    VERIFY_CONTAINS(errorOf([] { tensorOf(Shape(17, 1), {}); }), "1 to 16 modes");
    VERIFY_CONTAINS(errorOf([] { tensorOf({1}, {{1, 1e308}, {1, 1e308}}); }), "largest number");
  }

  void theNormSurvivesExtremeValues() {
    for (const double size : {1.0, 1e300, 1e-300}) {
      const Statistics statistics = statisticsOf(std::array{3 * size, -4 * size});
      VERIFY_NEAR(statistics.norm / size, 5, 1e-14);
      QCOMPARE(statistics.largestMagnitude(), 4 * size);
    }
  }

  void countsAreToldFromOtherValues() {
    QVERIFY(statisticsOf(std::array{0.0, 7.0, 1e20}).counts());
    QVERIFY(!statisticsOf(std::array{1.0, 2.5}).counts());
    QVERIFY(!statisticsOf(std::array{1.0, -2.0}).counts());
  }

  void normalizingKeepsTheModelsValues() {
    const Shape shape{4, 3, 5};
    CpModel model{unlabelledModes(shape), {0.5, -9, 2, 7}, {}};
    for (const Index length : shape) model.factors.push_back(randomMatrix(length, 4, length));
    for (std::size_t i = 0; i < 3; ++i) model.factors[1](i, 2) = 0;
    const CpModel before = model;
    normalize(model);

    QVERIFY(std::ranges::is_sorted(model.weights, std::greater()));
    QCOMPARE(model.weights.back(), 0.0);
    for (const Matrix& factor : model.factors) {
      for (std::size_t r = 0; r < 4; ++r) {
        double square = 0;
        for (std::size_t i = 0; i < factor.rows(); ++i) square += factor(i, r) * factor(i, r);
        VERIFY_NEAR(square, 1, 1e-14);
      }
    }
    std::vector<double> cells;
    for (Index cell = 0; cell < 60; ++cell) {
      const std::array position{cell % 4, cell / 4 % 3, cell / 12};
      cells.push_back(before.valueAt(position));
      VERIFY_NEAR(model.valueAt(position), cells.back(), 1e-13);
    }
    VERIFY_NEAR(totalsOf(before).sum, statisticsOf(cells).sum, 1e-12);
    VERIFY_NEAR(totalsOf(before).norm, statisticsOf(cells).norm, 1e-12);
  }

  void aNegativeSignGoesToTheMostMixedColumn() {
    CpModel model{
        unlabelledModes({2, 2, 2}), {1}, {Matrix(2, 1, -1), Matrix(2, 1, 2), Matrix(2, 1, 1)}};
    model.factors[1](1, 0) = -1;
    normalize(model);
    QVERIFY(model.factors[0](0, 0) > 0 && model.factors[1](0, 0) < 0 && model.factors[2](0, 0) > 0);
  }

  void numbersAreWrittenForPeople() {
    QCOMPARE(formatCount(2'607'931), "2,607,931");
    QCOMPARE(formatCount(999), "999");
    QCOMPARE(formatNumber(-1200), "-1,200");
    QCOMPARE(formatNumber(590.533657), "590.534");
    QCOMPARE(formatBytes(3 << 19), "1.5 MiB");
    QCOMPARE(formatDuration(125), "2 min 5 s");
    QCOMPARE(formatShape(Shape{1200, 3}), "1,200 × 3");
  }
};

QTEST_APPLESS_MAIN(TensorTest)
#include "tensor_test.moc"
