#include <QTest>
#include <numeric>

#include "fibra/base/trace.hpp"
#include "fibra/decompose/diagnostics/core_consistency.hpp"
#include "fibra/decompose/diagnostics/match.hpp"
#include "fibra/decompose/diagnostics/rank_choice.hpp"
#include "planted.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

CpModel componentsOf(const CpModel& model, const std::vector<std::size_t>& chosen) {
  CpModel part{model.modes, {}, {}};
  for (const std::size_t r : chosen) part.weights.push_back(model.weights[r]);
  for (const Matrix& factor : model.factors) {
    Matrix& columns = part.factors.emplace_back(factor.rows(), chosen.size());
    for (std::size_t i = 0; i < factor.rows(); ++i) {
      for (std::size_t k = 0; k < chosen.size(); ++k) columns(i, k) = factor(i, chosen[k]);
    }
  }
  return part;
}

}  // namespace

class DiagnosticsTest : public QObject {
  Q_OBJECT

 private slots:
  void coreConsistencyMeasuresTheCoreOffItsDiagonal() {
    CpModel model = plantedModel({7, 6, 5, 4}, 2, 3);
    normalize(model);
    const TensorPtr tensor = fullTensor({7, 6, 5, 4}, [&](Position at) {
      const auto& u = model.factors;
      return model.valueAt(at) + 0.5 * model.weights[1] * u[0](at[0], 1) * u[1](at[1], 0) *
                                     u[2](at[2], 1) * u[3](at[3], 0);
    });
    for (const bool unknown : {false, true})
      VERIFY_NEAR(coreConsistency(*tensor, model, unknown, 1e9).value(), 100 * (1 - 0.25 / 2),
                  1e-8);
    QVERIFY(!coreConsistency(*tensor, model, false, 100));
    QVERIFY(!coreConsistency(*observed(model, 0, 0.3), model, true, 1e9));

    const CpModel wide = plantedModel({2, 6, 5}, 3);
    VERIFY_NEAR(coreConsistency(*observed(wide), wide, false, 1e9).value(), 100, 1e-8);
  }

  void aSweepFindsThePlantedRankByEveryMethod() {
    const CpModel truth = plantedModel({20, 18, 16}, 3, 10, true);
    const auto suggested = [](const TensorPtr& tensor, CpOptions options) {
      options.rank = 5;
      options.maxIterations = 100;
      options.starts = 3;
      return sweep(tensor, options).suggestedRank;
    };
    QCOMPARE(suggested(observed(truth, 0.1), {}), 3U);
    QCOMPARE(suggested(observed(truth), {}), 3U);
    QCOMPARE(suggested(observed(truth, 0.1), {.method = "nonneg"}), 3U);
    QCOMPARE(suggested(observed(truth), {.method = "poisson"}), 3U);
    QCOMPARE(suggested(observed(truth, 0.1, 0.3), {.absentUnknown = true, .holdout = 0.1}), 3U);
  }

  void noiseInAMatrixIsNoComponent() {
    for (const Shape& shape : {Shape{40, 40}, Shape{100, 20}, Shape{10, 8}})
      QCOMPARE(sweep(observed(plantedModel(shape, 3), 0.05), {.rank = 7}).suggestedRank, 3U);
  }

  void aStartThatStallsDoesNotLowerTheStability() {
    const FitRun run = fit(tensorOf({2, 2, 2}, {{1, 1, 1, 4}, {2, 2, 2, 3}}), {.starts = 10}).run;
    VERIFY_NEAR(std::ranges::min(run.startFits), 0.2, 1e-6);
    VERIFY_NEAR(run.stability.value(), 1, 1e-6);
  }

  void aSweepPreparesOnceAndGivesWhatEachRankWould() {
    const TensorPtr tensor = randomTensor({30, 20, 10}, 900, Spread::Skewed, 4);
    Trace trace;
    const SweepRun result =
        sweep(tensor, {.rank = 10, .maxIterations = 4, .starts = 2}, {.trace = &trace});
    const std::vector totals = trace.totals();
    QCOMPARE(std::ranges::find(totals, "Build layout", &KernelTotal::name)->calls, 1U);
    for (const SweptRank& swept : result.ranks)
      VERIFY_NEAR(swept.run.fit,
                  fit(tensor, {.rank = swept.rank(), .maxIterations = 4, .starts = 2}).run.fit,
                  1e-10);
  }

  void aStoppedSweepKeepsTheFinishedRanks() {
    std::stop_source stop;
    int iterations = 0;
    CpOptions options{.rank = 6, .maxIterations = 4, .tolerance = 0};
    options.onIteration = [&](const LiveCurves&) {
      if (++iterations == 10) stop.request_stop();
    };
    QCOMPARE(sweep(planted({5, 5, 5}, 4), options, {.stop = stop.get_token()}).ranks.size(), 2U);
  }

  void startsAndHalvesAgreeOnlyOnRealComponents() {
    const CpOptions options{.rank = 2, .maxIterations = 60, .starts = 3, .splitHalfMode = 0};
    // The long mode is compared through its sketch.
    const FitRun real = fit(observed(plantedModel({4500, 6, 5}, 2), 0.1), options).run;
    QCOMPARE_GT(std::min(real.stability.value(), real.splitHalf.value()), 0.99);
    const FitRun noise = fit(observed(plantedModel({21, 20, 20}, 2, 0), 1), options).run;
    QCOMPARE_LT(std::max(noise.stability.value_or(0), noise.splitHalf.value()), 0.7);
  }

  void componentsAreMatchedWhateverTheirOrderAndScale() {
    const CpModel model = plantedModel({9, 8, 7}, 5);
    CpModel other = componentsOf(model, {3, 0, 4});
    for (double& value : other.factors[1].values()) value *= -2;
    other.weights = {0.5, 0.5, 0.25};
    const ModelMatch match = matchModels(model, other);
    QCOMPARE(match.pairs.size(), 3U);
    QVERIFY(match.pairs[0].first == 0 && match.pairs[0].second == 1 && match.pairs[2].second == 2);
    VERIFY_NEAR(match.pairs[0].cosines[1].value(), -1, 1e-12);
    VERIFY_NEAR(match.score, 2.5 / 3, 1e-12);
    VERIFY_NEAR(matchModels(other, model, 2).score, 1, 1e-12);
    VERIFY_CONTAINS(errorOf([&] { matchModels(model, plantedModel({3, 3, 3}, 2)); }),
                    "no mode with labels in common");
  }

  void noPairingScoresHigher() {
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
      const Modes modes = unlabelledModes({3, 3});
      const CpModel a{
          modes, std::vector(5, 1.0), {randomMatrix(3, 5, seed), randomMatrix(3, 5, seed + 100)}};
      const CpModel b{modes,
                      std::vector(5, 1.0),
                      {randomMatrix(3, 5, seed + 200), randomMatrix(3, 5, seed + 300)}};
      Matrix scores(5, 5);
      for (std::size_t k = 0; k < 25; ++k)
        scores.values()[k] = matchModels(componentsOf(a, {k / 5}), componentsOf(b, {k % 5})).score;
      std::array<std::size_t, 5> partners{0, 1, 2, 3, 4};
      double best = 0;
      do {
        double sum = 0;
        for (std::size_t r = 0; r < 5; ++r) sum += scores(r, partners[r]);
        best = std::max(best, sum / 5);
      } while (std::ranges::next_permutation(partners).found);
      VERIFY_NEAR(matchModels(a, b).score, best, 1e-12);
    }
  }
};

QTEST_APPLESS_MAIN(DiagnosticsTest)
#include "diagnostics_test.moc"
