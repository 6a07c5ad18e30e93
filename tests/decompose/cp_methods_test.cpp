#include <QTest>
#include <numeric>
#include <thread>

#include "fibra/base/parallel.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/decompose/cp/fitting.hpp"
#include "fibra/decompose/diagnostics/match.hpp"
#include "fibra/reference/reference_backend.hpp"
#include "fibra/tensor/subset.hpp"
#include "planted.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

const std::array kMethods{CpOptions{.method = "als"}, CpOptions{.method = "nonneg"},
                          CpOptions{.method = "poisson"}, CpOptions{.absentUnknown = true},
                          CpOptions{.method = "nonneg", .absentUnknown = true}};

CpOptions with(CpOptions options, std::size_t rank, std::size_t iterations = 500) {
  options.rank = rank;
  options.maxIterations = iterations;
  return options;
}

/// Poisson draws, by Knuth's method.
TensorPtr countsOf(const CpModel& model) {
  Random random(3);
  return fullTensor(shapeOf(model.modes), [&](Position position) {
    double count = 0;
    for (double left = model.valueAt(position); (left += std::log(random.uniform())) > 0;) ++count;
    return count > 0 ? count : NAN;
  });
}

double lowestOf(const Matrix& factor) { return std::ranges::min(factor.values()); }

CpPtr shared(CpModel model) { return std::make_shared<const CpModel>(std::move(model)); }

}  // namespace

class CpMethodsTest : public QObject {
  Q_OBJECT

 private slots:
  void everyMethodRecoversPlantedFactors() {
    const CpModel truth = plantedModel({30, 25, 20}, 4, 100, true);
    for (const Precision precision : {Precision::Float64, Precision::Float32}) {
      for (CpOptions options : kMethods) {
        options.precision = precision;
        options.starts = 3;
        const TensorPtr tensor = options.method == "poisson"
                                     ? countsOf(truth)
                                     : observed(truth, 0.5, options.absentUnknown ? 0.2 : 1);
        const CpResult result = fit(tensor, with(options, 4, 100));
        QVERIFY2(matchModels(truth, result.model).score > 0.99, options.method.c_str());
      }
    }
  }

  void signedFactorsAreRecoveredFromFewCells() {
    const CpModel truth = plantedModel({60, 50, 40}, 3);
    const CpResult result =
        fit(observed(truth, 0.01, 0.1),
            {.rank = 3, .starts = 3, .absentUnknown = true, .ridge = 0.01, .holdout = 0.1});
    QCOMPARE_GT(matchModels(truth, result.model).score, 0.99);
    const HeldOut held = result.run.heldOut.value();
    VERIFY_NEAR(static_cast<double>(held.entries), 1200, 100);
    QCOMPARE_LT(held.error, 0.01);
    QCOMPARE_GT(held.errorOfMean, 0.2);
  }

  void onlyTheChosenModesAreNonNegative() {
    CpModel truth = plantedModel({12, 15, 10}, 2, 1, true);
    for (double& value : truth.factors[1].values()) value = -value;
    const CpResult result = fit(
        observed(truth), {.rank = 2, .starts = 3, .method = "nonneg", .nonNegativeModes = {0, 2}});
    QCOMPARE_GT(matchModels(truth, result.model).score, 0.99);
    QCOMPARE_GE(std::min(lowestOf(result.model.factors[0]), lowestOf(result.model.factors[2])), 0);
    QCOMPARE_LT(lowestOf(result.model.factors[1]), -0.1);
  }

  void poissonReportsItsModelsLikelihoodAndFit() {
    const TensorPtr tensor = countsOf(plantedModel({9, 8, 7, 3}, 3, 20, true));
    const CpResult result = fit(tensor, {.rank = 3, .maxIterations = 15, .method = "poisson"});
    double likelihood = -std::reduce(result.model.weights.begin(), result.model.weights.end());
    for (std::size_t e = 0; e < tensor->entryCount(); ++e) {
      std::array<Index, 4> cell{};
      for (std::size_t n = 0; n < 4; ++n) cell[n] = tensor->indices(n)[e];
      likelihood += tensor->values()[e] * std::log(result.model.valueAt(cell));
    }
    VERIFY_NEAR(result.run.logLikelihood.value(), likelihood, 1e-8);
    VERIFY_NEAR(result.run.fit, trueFit(*tensor, result.model), 1e-10);
    VERIFY_NEAR(totalsOf(result.model).sum, statisticsOf(tensor->values()).sum, 1e-6);
    QVERIFY(std::ranges::is_sorted(result.model.weights, std::greater()));
  }

  void poissonAtRankOneIsTheProductOfTheMargins() {
    const CpModel model =
        fit(tensorOf({2, 2}, {{1, 1, 1}, {2, 2, 3}}), {.method = "poisson"}).model;
    const TensorPtr cells = observed(model);
    QCOMPARE_LT(relativeDifference(cells->values(), std::array{0.25, 0.75, 0.75, 2.25}), 1e-9);
  }

  void poissonKeepsTheCountsOfAVastTensor() {
    Coordinates entries(6);
    for (Index e = 0; e < 50; ++e)
      entries.add(std::array<Index, 6>{e, 2 * e, e % 7, 5 * e, e, 9 * e}, 2);
    const auto tensor =
        std::make_shared<const SparseTensor>(unlabelledModes(Shape(6, 20'000)), entries);
    const CpResult result = fit(tensor, {.rank = 2, .maxIterations = 1, .method = "poisson"});
    VERIFY_NEAR(result.model.weights[0] + result.model.weights[1], 100, 1e-6);
  }

  void aMissingCellIsPredictedOnlyIfItIsUnknown() {
    const TensorPtr tensor = fullTensor({2, 2, 2}, [](Position at) {
      return at[0] + at[1] + at[2] == 3 ? NAN : (1.0 + at[0]) * (1 + 2 * at[1]) * (1 + 4 * at[2]);
    });
    const std::array<Index, 3> gap{1, 1, 1};
    VERIFY_NEAR(fit(tensor, {.absentUnknown = true}).model.valueAt(gap), 30, 1e-3);
    VERIFY_NEAR(fit(tensor, {}).model.valueAt(gap), 5.52, 0.02);
    QCOMPARE_LT(fit(tensor, {.absentUnknown = true, .ridge = 0.1}).model.valueAt(gap), 29);
  }

  void tooFewEntriesAreWarnedOf() {
    const TensorPtr tensor = randomTensor({40, 40, 400}, 300, Spread::Uniform, 1);
    std::string all;
    for (const std::string& warning :
         fit(tensor, {.rank = 3, .plain = true, .absentUnknown = true, .holdout = 0.2}).warnings)
      all += warning;
    for (const char* part :
         {"The fit has no entry in", "Use a ridge", "worse than the data's mean"})
      VERIFY_CONTAINS(all, part);
  }

  void aRankThatIsTooHighGetsOneNoteByEveryMethod() {
    const TensorPtr ones = fullTensor({2, 3, 4}, [](Position) { return 1; });
    for (const CpOptions& options : kMethods) {
      const CpResult result = fit(ones, with(options, 2));
      VERIFY_NEAR(trueFit(*ones, result.model), 1, 1e-4);
      QCOMPARE(result.warnings.size(), 1U);
      VERIFY_CONTAINS(result.warnings[0], "too high");
    }
  }

  void fixedFactorsComeBackBitForBit() {
    const CpModel truth = plantedModel({9, 8, 7}, 3, 50, true);
    CpModel later = truth;
    later.modes[2].length = 11;
    later.factors[2] = randomMatrix(11, 3, 5, 0);
    for (const Precision precision : {Precision::Float64, Precision::Float32}) {
      for (CpOptions options : kMethods) {
        options.precision = precision;
        options.initial = shared(truth);
        options.fixedModes = {0, 1};
        const CpModel model = fit(observed(later), with(options, 3)).model;
        QVERIFY(model.factors[0] == truth.factors[0] && model.factors[1] == truth.factors[1]);
        QCOMPARE_GT(trueFit(*observed(later), model), 0.999);
      }
    }
  }

  void fixedRowsFollowTheirLabels() {
    const auto modes = [](const std::vector<std::string>& labels) {
      return Modes{{3, "who", std::make_shared<const std::vector<std::string>>(labels)}, {2}};
    };
    CpModel start{modes({"a", "b", "c"}), {1}, {Matrix(3, 1), Matrix(2, 1, 1)}};
    std::iota(start.factors[0].values().begin(), start.factors[0].values().end(), 1.0);
    const TensorPtr values = tensorOf({3, 2}, {{1, 1, 30}, {2, 1, 99}, {3, 1, 10}});
    const auto tensor = std::make_shared<const SparseTensor>(
        modes({"c", "new", "a"}), entriesWhere(*values, [](std::size_t) { return true; }));
    const CpResult result = fit(tensor, {.initial = shared(start), .fixedModes = {0}});
    QVERIFY(std::ranges::equal(result.model.factors[0].values(), std::array{3.0, 0.0, 1.0}));
    // "b" has no entry, and counts as zero: (3 · 30 + 1 · 10) / (1 + 4 + 9).
    VERIFY_NEAR(result.model.weights[0], 100.0 / 14, 1e-9);
    VERIFY_CONTAINS(result.warnings.at(0),
                    "some labels of who, such as \"new\". That left 1 entry out");
  }

  void eventsThatAFixedFactorCannotReachAreCounted() {
    CpModel start = plantedModel({2, 2}, 1);
    start.factors = {Matrix(2, 1), Matrix(2, 1, 1)};
    start.factors[0](0, 0) = 1;
    const CpResult result = fit(tensorOf({2, 2}, {{1, 1, 4}, {2, 2, 3}}),
                                {.initial = shared(start), .method = "poisson", .fixedModes = {0}});
    VERIFY_NEAR(result.run.logLikelihood.value(), 4 * std::log(4) - 4, 1e-9);
    VERIFY_CONTAINS(result.warnings.at(0), "left 1 entry out");
  }

  void aComponentThatStartsAtZeroGrows() {
    const CpModel truth = plantedModel({9, 8, 7}, 3, 50, true);
    CpModel start = truth;
    start.weights[2] = 0;
    for (CpOptions options : kMethods) {
      options.initial = shared(start);
      QCOMPARE_GT(fit(observed(truth), with(options, 3)).run.fit, 0.99);
    }
  }

  void aStoppedRunGoesOnWhereItEnded() {
    const TensorPtr tensor = countsOf(plantedModel({12, 11, 10}, 4, 5, true));
    for (CpOptions options : kMethods) {
      options.tolerance = 0;
      const CpResult whole = fit(tensor, with(options, 3, 60));
      std::stop_source stop;
      options.onIteration = [&](const LiveCurves& curves) {
        if (curves.fits.size() == 55) stop.request_stop();
      };
      CpResult first = fit(tensor, with(options, 3, 60), {.stop = stop.get_token()});
      QCOMPARE(first.run.stop, StopReason::StoppedByUser);
      options.initial = shared(std::move(first.model));
      VERIFY_NEAR(fit(tensor, with(options, 3, 5)).run.fit, whole.run.fit, 1e-5);
    }
  }

  void anUpdateThatIsStoppedAtOnceLeavesTheModel() {
    const TensorPtr tensor = countsOf(plantedModel({3, 900, 40}, 4, 5, true));
    const Statistics statistics = statisticsOf(tensor->values());
    const BackendPtr cpu = makeCpuBackend();
    // The start's zeros are stuck, so that Poisson CP has some to lift.
    const CpOptions options{.rank = 3, .initial = shared(plantedModel({3, 900, 40}, 3, 1, true))};
    std::stop_source stop;
    for (const auto prepare : {preparePoisson, prepareCompletion}) {
      const auto fitting = prepare({*cpu, tensor, statistics, options}, {});
      stop = {};
      fitting->begin(0, stop.get_token());
      for (std::size_t n = 0; n < 3; ++n) QVERIFY(fitting->update(n));
      const double before = fitting->endIteration().fit;
      stop.request_stop();
      for (std::size_t n = 0; n < 3; ++n) QVERIFY(!fitting->update(n));
      VERIFY_NEAR(fitting->endIteration().fit, before, 1e-8);
    }
  }

  void aRunStoppedAtAnyMomentReportsTheFitOfItsModel() {
    const TensorPtr tensor = countsOf(plantedModel({3, 900, 40}, 4, 5, true));
    for (int delay = 0; delay < 20'000; delay += 1000) {
      std::stop_source stop;
      std::jthread stopper;
      CpOptions options = with({.tolerance = 0, .method = "poisson"}, 3, 1'000'000);
      options.onIteration = [&](const LiveCurves& curves) {
        if (curves.fits.size() != 2) return;
        stopper = std::jthread([&] {
          std::this_thread::sleep_for(std::chrono::microseconds(delay));
          stop.request_stop();
        });
      };
      const CpResult result = fit(tensor, options, {.stop = stop.get_token()});
      QCOMPARE(result.run.stop, StopReason::StoppedByUser);
      VERIFY_NEAR(result.run.fit, trueFit(*tensor, result.model), 1e-8);
      QCOMPARE_GT(result.run.logLikelihood, result.run.logLikelihoods.front());
    }
  }

  void aSeedGivesTheSameRunOnEveryBackEndAndThreadCount() {
    const TensorPtr small = countsOf(plantedModel({12, 11, 10}, 4, 5, true));
    const TensorPtr large = countsOf(plantedModel({3, 900, 40}, 4, 5, true));
    for (const CpOptions& method : kMethods) {
      const CpOptions options = with(method, 3, 4);
      QCOMPARE_LT(relativeDifference(fit(small, options).run.fits,
                                     fitCp(*makeReferenceBackend(), small, options).run.fits),
                  1e-7);
      CpModel serial;
      withThreads(1, [&] { serial = fit(large, options).model; });
      QVERIFY(fit(large, options).model.factors == serial.factors);
    }
  }

  void aMethodThatDoesNotSuitIsRefused() {
    const TensorPtr mixed = tensorOf({2, 2}, {{1, 1, -2}, {2, 2, 3}});
    const TensorPtr counts = tensorOf({2, 2}, {{1, 1, 2}, {2, 2, 3}});
    const auto refusal = [](const TensorPtr& tensor, const CpOptions& options) {
      return errorOf([&] { fit(tensor, options); });
    };
    const CpPtr start = shared(plantedModel({2, 2}, 1, -1));
    VERIFY_CONTAINS(refusal(mixed, {.method = "poisson"}), "values down to -2");
    VERIFY_CONTAINS(refusal(counts, {.method = "poisson", .absentUnknown = true}),
                    "a count of zero");
    VERIFY_CONTAINS(refusal(counts, {.initial = start, .method = "poisson"}), "negative numbers");
    VERIFY_CONTAINS(refusal(tensorOf({2, 2}, {{1, 1, -2}}), {.method = "nonneg"}),
                    "No value is above zero");
    VERIFY_CONTAINS(refusal(counts, {.fixedModes = {0}}), "Name a model");
    VERIFY_CONTAINS(refusal(counts, {.initial = start, .fixedModes = {0, 1}}), "Leave one free");
    VERIFY_CONTAINS(refusal(counts, {.absentUnknown = true, .holdout = 1e-9}),
                    "too few to hold out");
  }
};

QTEST_APPLESS_MAIN(CpMethodsTest)
#include "cp_methods_test.moc"
