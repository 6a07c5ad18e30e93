#include <QTest>

#include "fibra/decompose/cp/column_shapes.hpp"
#include "fibra/decompose/method.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;

class LossesTest : public QObject {
  Q_OBJECT

 private slots:
  void slopesAgreeWithFiniteDifferences() {
    constexpr double kShape = 0.7;
    constexpr double kStep = 1e-6;
    for (const Method& method : methods()) {
      const Loss& loss = *method.loss;
      for (const double x : {0.0, 1.0, 6.0}) {
        if ((&loss == &kGammaDeviance && x == 0) || (&loss == &kBernoulliDeviance && x > 1))
          continue;
        for (const double m : {0.05, 0.9, 5.5, 40.0}) {
          const auto [rise, fall] = loss.slopes(x, m, kShape);
          const double difference =
              (loss.value(x, m + kStep, kShape) - loss.value(x, m - kStep, kShape)) / (4 * kStep);
          VERIFY_NEAR(rise - fall, difference, 1e-6 * (1 + std::abs(difference)));
        }
      }
    }
  }

  void theNearestUnimodalColumnPoolsItsViolators() {
    std::vector<double> values{1, 3, 2, 9, 4, 6, 0};
    const std::vector<double> weights{1, 1, 3, 1, 1, 1, 1};
    VERIFY_NEAR(makeUnimodal(values, weights), 2.75, 1e-12);
    QCOMPARE(values, (std::vector<double>{1, 2.25, 2.25, 9, 5, 5, 0}));
  }

  void aSmoothColumnSolvesItsEquations() {
    const Roughness roughness(6, std::vector<double>{0, 1, 5, 6, 7, 20});
    const ColumnProblem problem{{1, 2, 1e-9, 1, 3, 1}, {1, -2, 0, 4, 1, 2}, &roughness, 3};
    std::vector<double> column(6);
    problem.solve(column);
    const std::vector<double> bends = roughness.gradient(column);
    for (std::size_t i = 0; i < column.size(); ++i)
      VERIFY_NEAR(problem.d[i] * column[i] + 3 * bends[i], problem.t[i], 1e-10);
  }
};

QTEST_APPLESS_MAIN(LossesTest)
#include "losses_test.moc"
