#include <QTest>

#include "fibra/compute/self_test.hpp"
#include "fibra/decompose/tucker.hpp"
#include "fibra/reference/reference_backend.hpp"
#include "planted.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

TensorPtr aminoacid() {
  return std::get<TensorPtr>(readFile(testData() / "tensors/aminoacid.sptensor.gz").content);
}

TensorPtr reference(const char* file, const std::string& array = "") {
  ReadOptions options;
  options.array = array;
  return std::get<TensorPtr>(
      readFile(testData() / "formats/cp-apr-reference" / file, options).content);
}

CpModel referenceModel(const char* file, const char* weights, const std::string& factorStem) {
  const TensorPtr lambda = reference(file, weights);
  CpModel model{
      unlabelledModes({10, 30, 40}), {lambda->values().begin(), lambda->values().end()}, {}};
  for (std::size_t n = 0; n < 3; ++n) {
    std::ranges::copy(reference(file, factorStem + std::to_string(n))->values(),
                      model.factors.emplace_back(model.modes[n].length, 2).values().begin());
  }
  return model;
}

TensorPtr referenceTensor(const char* values) {
  const TensorPtr subs = reference("subs.mat");
  const TensorPtr vals = reference(values);
  Coordinates entries(3);
  for (std::size_t k = 0; k < subs->entryCount(); ++k)
    entries.indices[k % 3].push_back(static_cast<Index>(subs->values()[k]) - 1);
  entries.values.assign(vals->values().begin(), vals->values().end());
  return std::make_shared<const SparseTensor>(unlabelledModes({10, 30, 40}), std::move(entries));
}

}  // namespace

/// On public data that may not ship, so the whole of it skips without FIBRA_TEST_DATA.
class PublishedTest : public QObject {
  Q_OBJECT

 private slots:
  void aminoacidGivesThePublishedResult() {
    SKIP_WITHOUT_TEST_DATA();
    const TensorPtr tensor = aminoacid();
    const auto start =
        std::get<CpPtr>(readFile(testData() / "tensors/aminoacid-start.ktensor").content);
    for (const BackendPtr& backend : {makeCpuBackend(), makeReferenceBackend()}) {
      const CpResult result =
          fitCp(*backend, tensor, {.rank = 3, .tolerance = 1e-5, .initial = start, .plain = true});
      QCOMPARE(result.run.iterations(), 74U);
      QCOMPARE(result.run.stop, StopReason::Converged);
      VERIFY_NEAR(result.run.fit, 0.974896, 1e-6);
      const std::array weights{33588.1, 23381.6, 21188.3};
      for (std::size_t r = 0; r < 3; ++r) VERIFY_NEAR(result.model.weights[r], weights[r], 0.1);
    }
    VERIFY_NEAR(fit(tensor, {.rank = 3, .precision = Precision::Float32}).run.fit, 0.97495, 1e-4);
    VERIFY_NEAR(fit(tensor, {.rank = 1, .starts = 3}).run.fit, 0.403259, 1e-5);
    VERIFY_NEAR(fit(tensor, {.rank = 2, .starts = 3}).run.fit, 0.636317, 1e-5);
  }

  void aminoacidGivesTheNonNegativeReference() {
    SKIP_WITHOUT_TEST_DATA();
    const CpResult result = fit(aminoacid(), {.rank = 3, .method = "nonneg"});
    VERIFY_NEAR(result.run.fit, 0.97486, 1e-5);
    VERIFY_NEAR(trueFit(*aminoacid(), result.model), result.run.fit, 1e-9);
    for (const Matrix& factor : result.model.factors)
      QCOMPARE_GE(std::ranges::min(factor.values()), 0);
    QVERIFY(result.warnings.empty());
  }

  void poissonGivesMatlabsResultFromItsStart() {
    SKIP_WITHOUT_TEST_DATA();
    const auto start =
        std::make_shared<const CpModel>(referenceModel("minit.mat", "lambda_init", "init_f"));
    for (const auto& [values, result, iterations] :
         {std::tuple{"vals_count.mat", "m_expected_count.mat", 250U},
          std::tuple{"vals_binary.mat", "m_expected_binary.mat", 26U}}) {
      const auto expected = std::make_shared<const CpModel>(referenceModel(result, "lambd", "m_"));
      const CpResult actual =
          fit(referenceTensor(values),
              {.rank = 2, .tolerance = 1e-4, .initial = start, .plain = true, .method = "poisson"});
      QCOMPARE(actual.run.iterations(), iterations);
      for (std::size_t r = 0; r < 2; ++r)
        VERIFY_NEAR(actual.model.weights[r], expected->weights[r], 1e-4);
      for (std::size_t n = 0; n < 3; ++n)
        QCOMPARE_LT(
            relativeDifference(actual.model.factors[n].values(), expected->factors[n].values()),
            1e-6);
    }
  }

  void aminoacidGivesTheTuckerReference() {
    SKIP_WITHOUT_TEST_DATA();
    VERIFY_NEAR(fitTucker(*makeCpuBackend(), aminoacid(), {{3, 3, 3}}).run.fit, 0.975537, 1e-6);
    VERIFY_NEAR(fitTucker(*makeCpuBackend(), aminoacid(),
                          {.ranks = {3, 3, 3}, .precision = Precision::Float32})
                    .run.fit,
                0.975537, 1e-4);
  }

  void aminoacidHasThreeComponents() {
    SKIP_WITHOUT_TEST_DATA();
    const SweepRun result = sweep(aminoacid(), {.rank = 5, .starts = 5});
    QCOMPARE(result.suggestedRank, 3U);
    const std::array fits{0.403259, 0.636317, 0.974951};
    const std::array consistencies{100.0, 100.0, 99.8};
    for (std::size_t k = 0; k < 3; ++k) {
      VERIFY_NEAR(result.ranks[k].run.fit, fits[k], 1e-5);
      VERIFY_NEAR(result.ranks[k].run.coreConsistency.value(), consistencies[k], 0.1);
    }
    QCOMPARE_LT(result.ranks[3].run.coreConsistency.value(), 0);
    VERIFY_CONTAINS(result.reason, "At rank 4");
  }
};

QTEST_APPLESS_MAIN(PublishedTest)
#include "published_test.moc"
