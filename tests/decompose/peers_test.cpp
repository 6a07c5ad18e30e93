#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

#include "fibra/compute/self_test.hpp"
#include "fibra/decompose/diagnostics/match.hpp"
#include "fibra/decompose/tucker.hpp"
#include "fibra/reference/reference_backend.hpp"
#include "planted.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

template <class Content>
Content peerFile(const char* name) {
  return std::get<Content>(readFile(std::filesystem::path(FIBRA_PEERS) / name).content);
}

double peerFigure(const char* name) {
  const std::string text = contentsOf(std::filesystem::path(FIBRA_PEERS) / "figures.json");
  return QJsonDocument::fromJson(text.c_str())[name].toDouble(NAN);
}

/// The largest relative difference, in the weights or in a factor.
double distance(const CpModel& actual, const CpModel& expected) {
  double largest = relativeDifference(actual.weights, expected.weights);
  for (std::size_t n = 0; n < actual.order(); ++n)
    largest = std::max(
        largest, relativeDifference(actual.factors[n].values(), expected.factors[n].values()));
  return largest;
}

}  // namespace

/// Against other programs' results on small made-up data. peers/make.py says how they were had.
class PeersTest : public QObject {
  Q_OBJECT

  TensorPtr amounts_ = peerFile<TensorPtr>("amounts.tns");
  CpPtr start_ = peerFile<CpPtr>("start.ktensor");

 private slots:
  void leastSquaresFollowsPyttbStepByStep() {
    CpModel expected = *peerFile<CpPtr>("als.ktensor");
    normalize(expected);
    for (const BackendPtr& backend : {makeCpuBackend(), makeReferenceBackend()}) {
      const CpResult result = fitCp(
          *backend, amounts_, {.rank = 3, .maxIterations = 12, .tolerance = 0, .initial = start_});
      VERIFY_NEAR(result.run.fit, peerFigure("als_fit"), 1e-10);
      QCOMPARE_LT(distance(result.model, expected), 1e-8);
    }
  }

  void nonNegativeCpReachesTensorlysOptimum() {
    const CpResult result =
        fit(amounts_, {.rank = 3, .tolerance = 1e-12, .starts = 3, .method = "nonneg"});
    VERIFY_NEAR(result.run.fit, peerFigure("nonneg_fit"), 1e-8);
    QCOMPARE_GT(matchModels(result.model, *peerFile<CpPtr>("nonneg.ktensor")).score, 0.9999);
  }

  void poissonCpFollowsPyttbStepByStep() {
    const CpResult result = fit(peerFile<TensorPtr>("counts.tns"), {.rank = 3,
                                                                    .maxIterations = 3,
                                                                    .tolerance = 1e-4,
                                                                    .initial = start_,
                                                                    .plain = true,
                                                                    .method = "poisson"});
    QCOMPARE_LT(distance(result.model, *peerFile<CpPtr>("poisson.ktensor")), 1e-8);
  }

  void tuckerReachesPyttbsOptimum() {
    const TuckerResult result =
        fitTucker(*makeCpuBackend(), amounts_, {.ranks = {2, 3, 2}, .tolerance = 1e-12});
    VERIFY_NEAR(result.run.fit, peerFigure("tucker_fit"), 1e-8);
  }

  void aSweepHasTensorlysFitsAndTlvizsCoreConsistency() {
    const SweepRun result =
        sweep(amounts_, {.rank = 5, .maxIterations = 3000, .tolerance = 1e-12, .starts = 5});
    QCOMPARE(result.suggestedRank, 3U);
    VERIFY_NEAR(result.ranks[0].run.fit, peerFigure("fit_1"), 1e-8);
    VERIFY_NEAR(result.ranks[1].run.fit, peerFigure("fit_2"), 1e-8);
    VERIFY_NEAR(result.ranks[2].run.fit, peerFigure("fit_3"), 1e-8);
    VERIFY_NEAR(result.ranks[2].run.coreConsistency.value(), peerFigure("core_consistency_3"),
                0.01);
  }
};

QTEST_APPLESS_MAIN(PeersTest)
#include "peers_test.moc"
