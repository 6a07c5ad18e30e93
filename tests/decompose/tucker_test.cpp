#include "fibra/decompose/tucker.hpp"

#include <QTest>

#include "fibra/base/parallel.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/reference/reference_backend.hpp"
#include "planted.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

TuckerResult tucker(const TensorPtr& tensor, const TuckerOptions& options, const Job& job = {}) {
  return fitTucker(*makeCpuBackend(), tensor, options, job);
}

double distanceFromOrthonormal(const TuckerModel& model) {
  double distance = 0;
  for (const Matrix& factor : model.factors) {
    Matrix gram = crossProduct(factor, factor);
    for (std::size_t r = 0; r < gram.rows(); ++r) gram(r, r) -= 1;
    distance = std::max(distance, statisticsOf(gram.values()).norm);
  }
  return distance;
}

}  // namespace

class TuckerTest : public QObject {
  Q_OBJECT

 private slots:
  void aPlantedModelIsRecoveredAtAnyOrderAndSize() {
    for (std::size_t order = 2; order <= 6; ++order) {
      for (const double size : {1.0, 1e200, 1e-200}) {
        const TensorPtr tensor = planted(Shape(order, 4), 2, size);
        const TuckerResult result = tucker(tensor, {Shape(order, 2)});
        VERIFY_NEAR(trueFit(*tensor, result.model), 1, 1e-9);
        QVERIFY(result.warnings.empty());
      }
    }
  }

  void theReportedFitIsTheModelsAndNeverFalls() {
    const TensorPtr tensor = randomTensor({30, 9, 14, 5}, 400, Spread::Skewed, 3);
    const TuckerOptions options{.ranks = {5, 2, 4, 3}, .maxIterations = 6, .tolerance = 0};
    const TuckerResult result = tucker(tensor, options);
    QVERIFY(std::ranges::is_sorted(result.run.fits));
    VERIFY_NEAR(result.run.fit, trueFit(*tensor, result.model), 1e-10);
    QCOMPARE_LT(distanceFromOrthonormal(result.model), 1e-10);
    for (std::size_t n = 0; n < 4; ++n)
      QVERIFY(std::ranges::is_sorted(result.model.sliceNorms(n), std::greater()));
    QCOMPARE_LT(relativeDifference(result.run.fits,
                                   fitTucker(*makeReferenceBackend(), tensor, options).run.fits),
                1e-8);
  }

  void ranksBeyondTheDatasGiveAWholeBasisAndOneNote() {
    const TensorPtr ones = fullTensor({2, 3, 4}, [](Position) { return 1; });
    for (const Precision precision : {Precision::Float64, Precision::Float32}) {
      const TuckerResult result = tucker(ones, {.ranks = {2, 3, 4}, .precision = precision});
      VERIFY_NEAR(trueFit(*ones, result.model), 1, 1e-5);
      QCOMPARE_LT(distanceFromOrthonormal(result.model), 1e-5);
      QCOMPARE(result.warnings.size(), 1U);
      VERIFY_CONTAINS(result.warnings[0], "uses only 1 component");
    }
  }

  void aStoppedRunGoesOnWhereItEnded() {
    const TensorPtr tensor = randomTensor({30, 20, 25}, 2000, Spread::Uniform, 4);
    TuckerOptions options{.ranks = {3, 4, 2}, .maxIterations = 6, .tolerance = 0};
    const double whole = tucker(tensor, options).run.fit;
    std::stop_source stop;
    options.onIteration = [&](const LiveCurves& curves) {
      if (curves.fits.size() == 4) stop.request_stop();
    };
    const TuckerResult first = tucker(tensor, options, {.stop = stop.get_token()});
    QCOMPARE(first.run.stop, StopReason::StoppedByUser);
    QCOMPARE_LT(first.run.fit, whole - 1e-5);
    options.initial = std::make_shared<const TuckerModel>(first.model);
    options.maxIterations = 2;
    VERIFY_NEAR(tucker(tensor, options).run.fit, whole, 1e-9);
  }

  void severalStartsKeepTheBest() {
    const TuckerResult result = tucker(tensorOf({2, 2, 2}, {{1, 1, 1, 4}, {2, 2, 2, 3}}),
                                       {.ranks = {1, 1, 1}, .starts = 10});
    VERIFY_NEAR(result.run.fit, 0.4, 1e-6);
    VERIFY_NEAR(result.model.core[0], 4, 1e-6);
    VERIFY_NEAR(std::ranges::min(result.run.startFits), 0.2, 1e-6);
  }

  void unknownCellsArePredictedAtAnyOrderAndSize() {
    for (const Shape& shape : {Shape{40, 30}, Shape{12, 11, 10}, Shape{7, 6, 5, 8}}) {
      for (const double size : {1.0, 1e200, 1e-200}) {
        const CpModel truth = plantedModel(shape, 2, size);
        const TuckerResult result = tucker(withAbsentUnknown(observed(truth, 0, 0.6)),
                                           {.ranks = Shape(shape.size(), 2), .tolerance = 1e-10});
        QVERIFY(result.run.absentUnknown && result.warnings.empty());
        VERIFY_NEAR(result.run.fit, 1, 1e-7);
        VERIFY_NEAR(trueFit(*observed(truth), result.model), 1, 1e-7);
        QCOMPARE_LT(distanceFromOrthonormal(result.model), 1e-12);
      }
    }
  }

  void overAllCellsTheKnownCellsMethodAgreesWithHooi() {
    const TensorPtr tensor = observed(plantedModel({30, 25, 20}, 3), 0.1);
    TuckerOptions options{.ranks = {3, 2, 3}, .tolerance = 1e-12, .plain = true};
    const double expected = tucker(tensor, options).run.fit;
    options.absentUnknown = true;
    TuckerResult one;
    withThreads(1, [&] { one = tucker(tensor, options); });
    VERIFY_NEAR(one.run.fit, expected, 1e-9);
    VERIFY_NEAR(trueFit(*tensor, one.model), expected, 1e-9);
    QVERIFY(tucker(tensor, options).model.core == one.model.core);
  }

  void aFitOverTheKnownCellsStopsAndGoesOn() {
    const TensorPtr tensor = withAbsentUnknown(observed(plantedModel({12, 11, 10}, 2), 0.05, 0.5));
    const double whole = tucker(tensor, {.ranks = {2, 2, 2}, .tolerance = 1e-12}).run.fit;
    std::stop_source stop;
    const TuckerResult part =
        tucker(tensor,
               {.ranks = {2, 2, 2}, .onIteration = [&](const LiveCurves&) { stop.request_stop(); }},
               {stop.get_token()});
    QVERIFY(part.run.stop == StopReason::StoppedByUser && part.run.fit < whole - 0.01);
    const auto start = std::make_shared<const TuckerModel>(part.model);
    VERIFY_NEAR(tucker(tensor, {.ranks = {2, 2, 2}, .tolerance = 1e-12, .initial = start}).run.fit,
                whole, 1e-9);
  }

  void ranksBeyondTheKnownCellsAreNoted() {
    const TuckerResult result =
        tucker(withAbsentUnknown(tensorOf({3, 3, 3}, {{1, 1, 1, 4}, {2, 2, 2, 3}})), {{2, 2, 2}});
    VERIFY_NEAR(result.run.fit, 1, 1e-6);
    VERIFY_NEAR(result.model.valueAt(std::array<Index, 3>{2, 0, 0}), 0, 1e-9);
    VERIFY_CONTAINS(result.warnings.back(), "numbers for 2 entries");
  }

  void impossibleRanksAreRefused() {
    const auto refusal = [](const Shape& shape, const Shape& ranks) {
      return errorOf([&] { tucker(tensorOf(shape, {{1, 1, 1, 1}}), {ranks}); });
    };
    VERIFY_CONTAINS(refusal({2, 5, 5}, {3, 3, 3}), "mode 1: the mode has only 2 rows");
    VERIFY_CONTAINS(refusal({2, 5, 5}, {2, 2}), "each of the 3 modes");
    VERIFY_CONTAINS(refusal({2, 5, 5}, {1, 2, 3}), "product of the other ranks, 2");
    VERIFY_CONTAINS(refusal({999, 999, 999}, {999, 999, 999}), "cells that are allowed");
  }
};

QTEST_APPLESS_MAIN(TuckerTest)
#include "tucker_test.moc"
