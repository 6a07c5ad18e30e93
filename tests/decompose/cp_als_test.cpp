#include "fibra/decompose/cp_als.hpp"

#include <QTest>

#include "fibra/compute/self_test.hpp"
#include "fibra/reference/reference_backend.hpp"
#include "planted.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

constexpr std::array kPrecisions{Precision::Float64, Precision::Float32};

}  // namespace

class CpAlsTest : public QObject {
  Q_OBJECT

 private slots:
  void aPlantedModelIsRecoveredAtEveryOrder() {
    for (std::size_t order = 2; order <= 8; ++order) {
      const TensorPtr tensor = planted(Shape(order, order < 5 ? 8 : 3), 2);
      for (const Precision precision : kPrecisions) {
        const CpResult result = fit(
            tensor,
            {.rank = 2, .maxIterations = 100, .tolerance = 0, .starts = 6, .precision = precision});
        QCOMPARE_GT(trueFit(*tensor, result.model),
                    precision == Precision::Float64 ? 1 - 1e-7 : 1 - 1e-3);
      }
    }
  }

  void theReportedFitIsTheModelsAndNeverFalls() {
    const TensorPtr tensor = randomTensor({30, 9, 14, 5}, 400, Spread::Skewed, 3);
    const CpResult result = fit(tensor, {.rank = 5, .maxIterations = 12, .tolerance = 0});
    QCOMPARE(result.run.iterations(), 12U);
    QCOMPARE(result.run.stop, StopReason::IterationLimit);
    QVERIFY(std::ranges::is_sorted(result.run.fits));
    QVERIFY(std::ranges::is_sorted(result.model.weights, std::greater()));
    VERIFY_NEAR(result.run.fit, trueFit(*tensor, result.model), 1e-12);
  }

  void aSeedGivesTheSameRunOnEveryBackEnd() {
    const TensorPtr tensor = randomTensor({30, 20, 10}, 900, Spread::Skewed, 4);
    const CpOptions options{.rank = 4, .maxIterations = 5, .seed = 9};
    const auto fits = fit(tensor, options).run.fits;
    QCOMPARE_LT(relativeDifference(fits, fitCp(*makeReferenceBackend(), tensor, options).run.fits),
                1e-10);
    QVERIFY(fits != fit(tensor, {.rank = 4, .maxIterations = 5, .seed = 10}).run.fits);
  }

  void aSingularGramGivesAFiniteModelAndOneNote() {
    const TensorPtr ones = fullTensor({2, 3, 4}, [](auto) { return 1; });
    for (const Precision precision : kPrecisions) {
      for (const std::size_t rank : {2, 40}) {
        const CpResult result = fit(ones, {.rank = rank, .precision = precision});
        VERIFY_NEAR(trueFit(*ones, result.model), 1, precision == Precision::Float64 ? 1e-9 : 1e-3);
        QCOMPARE(result.warnings.size(), 1U);
        VERIFY_CONTAINS(result.warnings[0], "too high");
      }
    }
    QCOMPARE(fit(ones, {.rank = 2}).run.fit, 1.0);
  }

  void aRankAboveAModesLengthRuns() {
    const TensorPtr tensor = planted({2, 5, 5}, 3);
    QCOMPARE_GT(trueFit(*tensor, fit(tensor, {.rank = 3, .starts = 3}).model), 0.99);
  }

  void emptySlicesGetRowsOfZeros() {
    const TensorPtr tensor = tensorOf({4, 3, 3}, {{1, 1, 1, 4}, {4, 3, 1, 3}});
    const CpResult result = fit(tensor, {.rank = 2, .starts = 4});
    VERIFY_NEAR(trueFit(*tensor, result.model), 1, 1e-6);
    for (const std::size_t row : {1, 2})
      QVERIFY(std::ranges::equal(result.model.factors[0].row(row), std::array{0.0, 0.0}));
  }

  void theSizeOfTheValuesDoesNotMatter() {
    for (const Precision precision : kPrecisions) {
      const CpOptions options{
          .rank = 2, .maxIterations = 8, .tolerance = 0, .precision = precision};
      const CpResult plain = fit(planted({6, 5, 4}, 3), options);
      for (const double size : {1e300, 1e-300}) {
        const CpResult scaled = fit(planted({6, 5, 4}, 3, size), options);
        VERIFY_NEAR(scaled.run.fit, plain.run.fit, 1e-5);
        VERIFY_NEAR(scaled.model.weights[0] / size / plain.model.weights[0], 1, 1e-4);
      }
    }
  }

  void singlePrecisionSurvivesEightLongModes() {
    const TensorPtr tensor = randomTensor(Shape(8, 20'000), 3000, Spread::Skewed, 6);
    const double exact = fit(tensor, {.rank = 3, .maxIterations = 6}).run.fit;
    QCOMPARE_GT(exact, 1e-4);
    VERIFY_NEAR(
        fit(tensor, {.rank = 3, .maxIterations = 6, .precision = Precision::Float32}).run.fit,
        exact, 1e-6);
  }

  void severalStartsKeepTheBest() {
    const CpResult result =
        fit(tensorOf({2, 2, 2}, {{1, 1, 1, 4}, {2, 2, 2, 3}}), {.rank = 1, .starts = 10});
    QCOMPARE(result.run.startFits.size(), 10U);
    VERIFY_NEAR(result.run.fit, 0.4, 1e-6);
    VERIFY_NEAR(result.model.weights[0], 4, 1e-6);
    VERIFY_NEAR(std::ranges::min(result.run.startFits), 0.2, 1e-6);
  }

  void cancellingComponentsAreReported() {
    const CpResult result = fit(tensorOf({2, 2, 2}, {{1, 1, 2, 1}, {1, 2, 1, 1}, {2, 1, 1, 1}}),
                                {.rank = 2, .maxIterations = 5000});
    QCOMPARE_GT(result.run.fit, 0.97);
    QCOMPARE(result.warnings.size(), 1U);
    VERIFY_CONTAINS(result.warnings[0], "degenerate");
  }

  void singlePrecisionSaysWhenItsFitIsTooCoarse() {
    const CpOptions options{.rank = 2, .precision = Precision::Float32};
    VERIFY_CONTAINS(fit(planted({8, 8, 8}, 2), options).warnings.at(0), "may have stopped early");
    QVERIFY(fit(planted({8, 8, 8}, 9), options).warnings.empty());
  }

  void anUnsuitableStartIsNamedAsTheCause() {
    const auto labelled = [](const std::vector<std::string>& labels) {
      return Modes{{2, "who", std::make_shared<const std::vector<std::string>>(labels)}, {2}};
    };
    Coordinates entries(2);
    entries.add(std::array<Index, 2>{0, 0}, 1);
    Matrix second(2, 1);
    second(1, 0) = 1;
    const auto start =
        std::make_shared<const CpModel>(CpModel{labelled({"C", "D"}), {1}, {second, second}});
    const auto warnings =
        fit(std::make_shared<const SparseTensor>(labelled({"A", "B"}), entries), {.initial = start})
            .warnings;
    VERIFY_CONTAINS(warnings.at(0), "starting model is zero wherever");
    VERIFY_CONTAINS(warnings.at(1), "none of the data's labels of who");
  }

  void aStoppedRunKeepsItsModel() {
    const TensorPtr tensor = randomTensor({20, 15, 10}, 600, Spread::Skewed, 7);
    std::stop_source stop;
    CpOptions options{.rank = 3, .tolerance = 0, .starts = 5};
    options.onIteration = [&](const LiveCurves& curves) {
      if (curves.fits.size() == 4) stop.request_stop();
    };
    const CpResult result = fit(tensor, options, {.stop = stop.get_token()});
    QCOMPARE(result.run.stop, StopReason::StoppedByUser);
    QCOMPARE(result.run.iterations(), 4U);
    QCOMPARE(result.run.startFits.size(), 1U);
    VERIFY_NEAR(result.run.fit, trueFit(*tensor, result.model), 1e-12);
    QVERIFY_THROWS_EXCEPTION(Stopped, fit(tensor, options, {.stop = stop.get_token()}));
  }

  void whatCannotBeFittedIsRefused() {
    VERIFY_CONTAINS(errorOf([] { fit(tensorOf({2, 2}, {{1, 1, 0}}), {}); }), "nothing to fit");
    VERIFY_CONTAINS(errorOf([] { fit(tensorOf({2, 2}, {}), {}); }), "nothing to fit");
    VERIFY_CONTAINS(errorOf([] { fit(tensorOf({2}, {{1, 1}}), {}); }), "2 to 8 modes");
    VERIFY_CONTAINS(errorOf([] { fit(planted({3, 3}, 1), {.rank = 1000, .memoryLimit = 1000}); }),
                    "factors alone need");
    const auto start = std::make_shared<const CpModel>(fit(planted({3, 3}, 1), {}).model);
    VERIFY_CONTAINS(errorOf([&] { fit(planted({3, 4}, 1), {.initial = start}); }),
                    "is 3 × 3, but the data is 3 × 4");
    VERIFY_CONTAINS(errorOf([&] { fit(planted({3, 3}, 1), {.rank = 2, .initial = start}); }),
                    "has rank 1");
  }
};

QTEST_APPLESS_MAIN(CpAlsTest)
#include "cp_als_test.moc"
