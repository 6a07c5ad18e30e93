#include <QTest>
#include <cmath>
#include <numbers>

#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/diagnostics/match.hpp"
#include "fibra/decompose/singular_start.hpp"
#include "fibra/decompose/tucker.hpp"
#include "planted.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

double normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

double poisson(double rate, Random& random) {
  int count = 0;
  for (double time = -std::log(1 - random.uniform()); time < rate; ++count)
    time -= std::log(1 - random.uniform());
  return count;
}

/// With weights 10, 5, 2 and 1, and Gaussian factors or their squares.
CpModel unevenModel(const Shape& shape, std::uint64_t seed, bool nonNegative = false) {
  Random random(seed, 5);
  CpModel model{unlabelledModes(shape), {10, 5, 2, 1}, {}};
  for (const Index length : shape) {
    Matrix& factor = model.factors.emplace_back(length, 4);
    for (double& value : factor.values()) value = std::pow(normal(random), nonNegative ? 2 : 1);
    normalizeColumns(factor, ColumnSize::Norm);
  }
  return model;
}

/// A share of the cells, with Gaussian noise of that share of the norm.
TensorPtr noisy(const CpModel& model, double noise, double share = 1) {
  Random random(3);
  const Shape shape = shapeOf(model.modes);
  const double deviation = noise * statisticsOf(model.weights).norm / std::sqrt(cellsOf(shape));
  return withAbsentUnknown(fullTensor(shape,
                                      [&](Position at) {
                                        const double value =
                                            model.valueAt(at) + deviation * normal(random);
                                        return random.uniform() < share ? value : NAN;
                                      }),
                           share < 1);
}

TensorPtr countsOf(const CpModel& rates) {
  Random random(4);
  return fullTensor(shapeOf(rates.modes), [&](Position at) {
    const double count = poisson(rates.valueAt(at), random);
    return count > 0 ? count : NAN;
  });
}

/// Ratings from 1 to 5, of which some users and some items have very few.
struct Ratings {
  TensorPtr all;
  TensorPtr known;

  Ratings() {
    const CpModel taste = plantedModel({200, 150}, 2, 1.5);
    Random random(9);
    all = fullTensor({200, 150}, [&](Position at) {
      return std::clamp(std::round(3.3 + taste.valueAt(at) + 0.5 * normal(random)), 1.0, 5.0);
    });
    known = withAbsentUnknown(fullTensor({200, 150}, [&](Position at) {
      const double chance = (at[0] % 5 == 0 ? 0.03 : 0.3) * (at[1] % 5 == 0 ? 0.1 : 1);
      return random.uniform() < chance ? all->values()[at[0] * 150 + at[1]] : NAN;
    }));
  }

  /// The root mean square over all cells.
  template <class Model>
  double errorOf(const Model& model) const {
    return (1 - trueFit(*all, model)) * statisticsOf(all->values()).norm /
           std::sqrt(all->entryCount());
  }
};

const Shape kShapes[] = {{30, 25, 20}, {14, 12, 11, 10}, {8, 7, 7, 6, 6}};

}  // namespace

/// What the default fit finds.
class SearchTest : public QObject {
  Q_OBJECT

 private slots:
  void weakComponentsAreRecoveredByEveryMethod() {
    int plainRecovered = 0;
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
      const Shape& shape = kShapes[seed % 3];
      const auto score = [](const CpModel& truth, const TensorPtr& tensor, CpOptions options) {
        options.rank = 4;
        return matchModels(truth, fit(tensor, options).model).score;
      };
      const CpModel mixed = unevenModel(shape, seed);
      QCOMPARE_GT(score(mixed, noisy(mixed, 0.01), {}), 0.98);
      QCOMPARE_GT(score(mixed, noisy(mixed, 0.05, 0.7), {}), 0.95);
      plainRecovered += score(mixed, noisy(mixed, 0.01), {.plain = true}) > 0.9 ? 1 : 0;
      CpModel positive = unevenModel(shape, seed, true);
      QCOMPARE_GT(score(positive, noisy(positive, 0.01), {.method = "nonneg"}), 0.98);
      for (double& weight : positive.weights) weight *= 200;
      QCOMPARE_GT(score(positive, countsOf(positive), {.method = "poisson"}), 0.95);
    }
    QCOMPARE_LT(plainRecovered, 6);
  }

  void theResultSaysHowManyStartsAgreed() {
    const TensorPtr tensor = noisy(plantedModel(kShapes[0], 4), 0.05);
    const CpResult found = fit(tensor, {.rank = 4});
    const SearchRun search = found.run.search.value_or(SearchRun());
    QCOMPARE_GE(search.startsAgreed, 2U);
    QCOMPARE_LE(search.startsAgreed, found.run.startFits.size());
    QCOMPARE_GT(search.iterations, found.run.iterations());
    QCOMPARE(std::ranges::max(found.run.startFits), found.run.fit);
    QVERIFY(found.warnings.empty());
    QCOMPARE(fit(tensor, {.rank = 4, .starts = 7}).run.startFits.size(), 7U);
    QVERIFY(!fit(tensor, {.rank = 4, .maxIterations = 5, .tolerance = 0}).run.search);
  }

  void aSampleOfFibresKeepsTheSpanOfAnUnfolding() {
    const CpModel truth = unevenModel({90, 80, 70}, 2);
    const TensorPtr tensor = noisy(truth, 0);
    const FibreSample sample(*tensor, statisticsOf(tensor->values()));
    QCOMPARE_LT(sample.entries().values.size(), tensor->entryCount() * 3 / 4);
    const Matrix along = crossProduct(sample.leadingVectors({4, 4, 4})[1], truth.factors[1]);
    const Matrix squares = crossProduct(along, along);
    // Only the few entries that are picked for their size lie outside whole fibres.
    for (std::size_t r = 0; r < 3; ++r) QCOMPARE_GT(squares(r, r), 0.95);
  }

  void fromOneStartItNeedsFewerIterationsAndNeverFallsBack() {
    CpModel truth = unevenModel(kShapes[0], 3, true);
    for (Matrix& factor : truth.factors) {
      for (double& value : factor.values()) value += 0.1;
    }
    truth.weights.assign(4, 300);
    const TensorPtr tensor = countsOf(truth);
    for (const auto& [method, unknown] :
         {std::pair("als", false), {"als", true}, {"nonneg", false}, {"poisson", false}}) {
      CpOptions options{.rank = 4,
                        .maxIterations = 3,
                        .tolerance = 0,
                        .method = method,
                        .innerIterations = 2,
                        .absentUnknown = unknown,
                        .ridge = 0};
      options.initial = std::make_shared<const CpModel>(fit(tensor, options).model);
      options.maxIterations = 100;
      const FitRun plain = fit(tensor, options).run;
      options.tolerance = 1e-12;
      options.maxIterations = 50;
      const CpResult quick = fit(tensor, options);
      QCOMPARE_GE(quick.run.explained(), plain.explained() - 1e-9);
      const std::vector<double>& curve =
          quick.run.logLikelihood ? quick.run.logLikelihoods : quick.run.fits;
      for (std::size_t k = 1; k < curve.size(); ++k)
        QCOMPARE_GE(curve[k], curve[k - 1] - 1e-9 * std::abs(curve[k]));
      if (!unknown) VERIFY_NEAR(trueFit(*tensor, quick.model), quick.run.fit, 1e-9);
    }
  }

  void aStopAnywhereInASearchLeavesAModelWithItsOwnFit() {
    const TensorPtr tensor = countsOf(plantedModel({12, 10, 8}, 5, 20, true));
    for (const char* method : {"als", "nonneg", "poisson"}) {
      const std::size_t all =
          fit(tensor, {.rank = 3, .method = method}).run.search.value_or(SearchRun()).iterations;
      QCOMPARE_GT(all, 40U);
      for (std::size_t at = 1; at + 1 < all; at += 7) {
        std::stop_source stop;
        double shown = 0;
        const auto watch = [&](const LiveCurves& curves) {
          shown = curves.deviancesExplained.empty() ? varianceExplained(curves.fits.back())
                                                    : curves.deviancesExplained.back();
          if (curves.fits.size() == at) stop.request_stop();
        };
        const CpResult part =
            fit(tensor, {.rank = 3, .onIteration = watch, .method = method}, {stop.get_token()});
        QVERIFY(part.run.stop == StopReason::StoppedByUser);
        VERIFY_NEAR(trueFit(*tensor, part.model), part.run.fit, 1e-8);
        VERIFY_NEAR(part.run.explained(), shown, 1e-3);
      }
    }
  }

  void aTinyFitIsNotTakenForConvergence() {
    const TensorPtr tensor = randomTensor({2000, 2000, 2000}, 200'000, Spread::Uniform, 1);
    const CpResult plain = fit(tensor, {.tolerance = 1e-4, .plain = true});
    const CpResult found = fit(tensor, {.tolerance = 1e-4, .starts = 1});
    QVERIFY(plain.run.stop == StopReason::Converged);
    QCOMPARE_GT(found.run.fit, 1.5 * plain.run.fit);
    VERIFY_CONTAINS(found.warnings.at(0), "noise");
  }

  void anUnfinishedFitSaysSo() {
    const CpResult result = fit(countsOf(plantedModel({12, 10, 8}, 5, 20, true)),
                                {.rank = 5, .maxIterations = 11, .method = "poisson"});
    QVERIFY(result.run.stop == StopReason::IterationLimit);
    VERIFY_CONTAINS(result.warnings.at(0), "had not converged");
  }

  void theDevianceIsSetAgainstTheRankOneModel() {
    const TensorPtr tensor = countsOf(plantedModel({12, 10, 8}, 3, 20, true));
    const auto devianceOf = [&](const CpModel& model) {
      double sum = statisticsOf(model.weights).sum;
      for (std::size_t e = 0; e < tensor->entryCount(); ++e)
        sum += tensor->values()[e] *
               (std::log(tensor->values()[e] / model.valueAt(tensor->position(e))) - 1);
      return sum;
    };
    const CpResult one = fit(tensor, {.method = "poisson"});
    const CpResult three = fit(tensor, {.rank = 3, .method = "poisson"});
    VERIFY_NEAR(one.run.explained(), 0, 1e-9);
    VERIFY_NEAR(three.run.explained(), 1 - devianceOf(three.model) / devianceOf(one.model), 1e-9);
    VERIFY_CONTAINS(headlineOf(three.run), "% of the deviance");
    QCOMPARE(formatShare(0.999371), "99.937%");
    QCOMPARE(formatShare(6e-6), "0.00060%");
  }

  void ratingsArePredictedBetterThanByTheirMean() {
    const Ratings ratings;
    const double ofMean = ratings.errorOf(fit(ratings.all, {}).model);
    QCOMPARE_GT(ratings.errorOf(fit(ratings.known, {.rank = 6, .plain = true}).model), 3 * ofMean);
    const CpResult found = fit(ratings.known, {.rank = 6});
    QCOMPARE_LT(ratings.errorOf(found.model), 1.1 * ofMean);
    QCOMPARE_GT(found.run.ridge.value_or(0), 0.01);
    QCOMPARE_LT(ratings.errorOf(fitTucker(*makeCpuBackend(), ratings.known, {{4, 4}}).model),
                1.2 * ofMean);
  }

  void exactDataWithGapsIsStillFittedExactly() {
    const CpModel truth = unevenModel(kShapes[0], 4);
    for (const double share : {0.15, 0.7}) {
      const TensorPtr known = noisy(truth, 0, share);
      const CpResult found = fit(known, {.rank = 4});
      QCOMPARE(found.run.ridge, 0.0);
      VERIFY_NEAR(trueFit(*noisy(truth, 0), found.model), 1, 1e-6);
    }
  }

  void aModelThatWasTestedIsRefittedOnAllEntries() {
    const TensorPtr tensor = noisy(unevenModel(kShapes[0], 5), 0.1, 0.5);
    const CpOptions options{.rank = 4, .ridge = 0.01, .holdout = 0.3};
    const CpResult swept = sweepRanks(*makeCpuBackend(), tensor, 3, options).back();
    QVERIFY(swept.run.heldOut);
    VERIFY_NEAR(swept.run.fit, fit(tensor, {.rank = 4, .ridge = 0.01}).run.fit, 1e-6);
  }

  void aSweepNamesTheTrueRankOrSaysThatItsRangeIsShort() {
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
      const CpModel truth = unevenModel(kShapes[seed], seed);
      QCOMPARE(sweep(noisy(truth, 0.1), {.rank = 6}).suggestedRank, 4U);
      QCOMPARE(sweep(noisy(truth, 0.05, 0.7), {.rank = 6, .holdout = 0.1}).suggestedRank, 4U);
    }
    VERIFY_CONTAINS(sweep(noisy(unevenModel(kShapes[0], 1), 0.1), {.rank = 3}).reason, "too short");
  }

  void aLargeMeanDoesNotHideTheRest() {
    CpModel truth = unevenModel(kShapes[0], 1);
    truth.weights[0] = 10'000;
    for (Matrix& factor : truth.factors) {
      for (std::size_t i = 0; i < factor.rows(); ++i) factor(i, 0) = 1 / std::sqrt(factor.rows());
    }
    QCOMPARE(sweep(noisy(truth, 1e-5), {.rank = 5}).suggestedRank, 4U);
    QCOMPARE_GT(matchModels(truth, fit(noisy(truth, 1e-5, 0.5), {.rank = 4}).model).score, 0.95);
  }

  void aMatrixGetsNearlyOrthogonalComponents() {
    const CpResult result = fit(noisy(unevenModel({50, 40}, 1), 0.01), {.rank = 4});
    QCOMPARE_GT(result.run.congruence.value_or(-1), -0.05);
    QVERIFY(result.warnings.empty());
  }

  void noiseHasNoRank() {
    Random random(8);
    const auto none = [](const std::function<double(Position)>& valueAt, CpOptions options) {
      options.rank = 3;
      const SweepRun result = sweep(fullTensor({20, 18, 16}, valueAt), options);
      return !result.suggestedRank && result.reason.starts_with("No rank stands above noise");
    };
    QVERIFY(none([&](Position) { return normal(random); }, {}));
    QVERIFY(none([&](Position) { return random.uniform(); }, {.method = "nonneg"}));
    QVERIFY(none([&](Position) { return poisson(2, random); }, {.method = "poisson"}));
    const auto scattered = [&](Position) { return random.uniform() < 0.3 ? normal(random) : NAN; };
    QVERIFY(none(scattered, {}));
    QVERIFY(none(scattered, {.absentUnknown = true, .holdout = 0.1}));
  }
};

QTEST_APPLESS_MAIN(SearchTest)
#include "search_test.moc"
