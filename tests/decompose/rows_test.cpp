#include <QTest>

#include "fibra/decompose/empty_slices.hpp"
#include "fibra/decompose/tucker.hpp"
#include "fibra/testing/labelled.hpp"
#include "planted.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

/// Of rank 1, with two of the first mode's slices occupied.
TensorPtr fourEntries(Index length) {
  const double last = length;
  return tensorOf({length, 2, 1}, {{7, 1, 1, 1}, {7, 2, 1, 2}, {last, 1, 1, 3}, {last, 2, 1, 6}});
}

template <class Model>
double errorOfFour(const Model& model) {
  const Index last = model.modes[0].length - 1;
  return std::abs(model.valueAt(std::array<Index, 3>{6, 1, 0}) - 2) +
         std::abs(model.valueAt(std::array<Index, 3>{last, 0, 0}) - 3) +
         std::abs(model.valueAt(std::array<Index, 3>{last / 2, 1, 0}));
}

}  // namespace

/// Which rows a fit has, and which cells it counts.
class RowsTest : public QObject {
  Q_OBJECT

 private slots:
  void emptySlicesTakeNoPartInAFit() {
    constexpr Index kLength = 10'000'000;
    constexpr std::uint64_t kLimit = 4 << 20;
    const TensorPtr tensor = fourEntries(kLength);
    for (CpOptions options : {CpOptions{}, CpOptions{.method = "nonneg"},
                              CpOptions{.method = "poisson"}, CpOptions{.absentUnknown = true}}) {
      options.memoryLimit = kLimit;
      QCOMPARE_LT(
          planCp(*makeCpuBackend(), tensor->shape(), statisticsOf(tensor->values()), options).bytes,
          kLimit);
      const CpResult result = fit(tensor, options);
      QCOMPARE(result.model.factors[0].rows(), kLength);
      QCOMPARE_LT(errorOfFour(result.model), 1e-6);
      if (options.absentUnknown) VERIFY_CONTAINS(result.warnings.at(1), "9,999,998 slices");
    }
    const TuckerResult tucker =
        fitTucker(*makeCpuBackend(), tensor, {.ranks = {1, 1, 1}, .memoryLimit = kLimit});
    QCOMPARE_LT(errorOfFour(tucker.model), 1e-9);
  }

  void aModeKeepsAsManySlicesAsItsRank() {
    const OccupiedSlices occupied(fourEntries(100'000), {4, 1, 1}, {});
    QCOMPARE(textOf(*occupied.tensor()), "4x2x1: 3 1 1 1; 3 2 1 2; 4 1 1 3; 4 2 1 6");
  }

  void aModelOfVastlyManyZerosIsRefusedForThatReason() {
    VERIFY_CONTAINS(errorOf([] { fit(fourEntries(4'000'000'000), {}); }), "Drop the empty slices");
  }

  void theTensorSaysThatItsAbsentCellsAreUnknown() {
    const Scratch scratch;
    const auto tensor = std::get<TensorPtr>(
        readFile(scratch.write("gap.txt", "tensor\n2\n2 2\n1 2 4 nan\n")).content);
    const CpResult result = fit(tensor, {.tolerance = 1e-12});
    QVERIFY(result.run.absentUnknown);
    VERIFY_NEAR(result.model.valueAt(std::array<Index, 2>{1, 1}), 8, 1e-6);
  }

  void labelsThatOnlyAFixedModeHasAreAbsentInTheDatasSense() {
    const TensorPtr before = labelledTensor({{"a"}, {"x", "y"}}, {{1, 1, 3}, {1, 2, 4}});
    const CpOptions options{.initial = std::make_shared<const CpModel>(fit(before, {}).model),
                            .fixedModes = {1}};
    const TensorPtr after = labelledTensor({{"b"}, {"x"}}, {{1, 1, 3}});
    VERIFY_NEAR(fit(withAbsentUnknown(after), options).model.weights[0], 5, 1e-9);
    VERIFY_NEAR(fit(after, options).model.weights[0], 1.8, 1e-9);
  }

  void aStartingModelsRowsAreMatchedByLabel() {
    const TensorPtr before = labelledTensor({{"a", "b"}, {"x", "y"}}, {{1, 1, 5}, {2, 2, 1}});
    const TensorPtr after = labelledTensor({{"a", "b"}, {"z", "y", "x"}}, {{1, 3, 5}, {2, 2, 1}});
    const auto cp = std::make_shared<const CpModel>(fit(before, {.tolerance = 1e-12}).model);
    const CpResult again = fit(after, {.maxIterations = 1, .initial = cp});
    VERIFY_NEAR(again.model.weights[0], 5, 1e-6);
    QVERIFY(again.warnings.empty());
    const auto tucker =
        std::make_shared<const TuckerModel>(fitTucker(*makeCpuBackend(), before, {{1, 1}}).model);
    VERIFY_NEAR(fitTucker(*makeCpuBackend(), after,
                          {.ranks = {1, 1}, .maxIterations = 1, .initial = tucker})
                    .model.core[0],
                5, 1e-6);
  }
};

QTEST_APPLESS_MAIN(RowsTest)
#include "rows_test.moc"
