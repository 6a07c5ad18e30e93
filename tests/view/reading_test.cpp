#include <QTest>
#include <algorithm>
#include <numeric>

#include "fibra/base/random.hpp"
#include "fibra/models/entries.hpp"
#include "fibra/models/residuals.hpp"
#include "fibra/models/row_forms.hpp"
#include "fibra/models/tables.hpp"
#include "fibra/models/tucker_model.hpp"
#include "fibra/tensor/ranking.hpp"
#include "fibra/testing/support.hpp"
#include "fibra/view/alignment.hpp"
#include "fibra/view/dominance.hpp"
#include "fibra/view/scatter.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

using Numbers = std::vector<std::size_t>;

const Shape kShape{4, 3, 5};

Matrix matrixOf(std::size_t columns, const std::vector<double>& values) {
  Matrix matrix(values.size() / columns, columns);
  std::ranges::copy(values, matrix.values().begin());
  return matrix;
}

/// Positive, and neither orthogonal nor of unit norm.
std::vector<Matrix> factorsOf(const Shape& ranks) {
  std::vector<Matrix> factors;
  for (std::size_t n = 0; n < kShape.size(); ++n) {
    Matrix& factor = factors.emplace_back(kShape[n], ranks[n]);
    for (std::size_t k = 0; k < factor.values().size(); ++k)
      factor.values()[k] = static_cast<double>(Random(n + 1).bitsAt(k) % 100 + 1) / 50;
  }
  return factors;
}

CpPtr someModel() {
  return std::make_shared<const CpModel>(
      CpModel{unlabelledModes(kShape), {1, 0.9}, factorsOf({2, 2, 2})});
}

TensorPtr someCounts() {
  return tensorOf(kShape, {{1, 1, 1, 3}, {1, 3, 2, 0}, {2, 2, 5, 40}, {4, 1, 3, 1}, {4, 3, 3, 2}});
}

void forEachCell(const std::function<void(const std::vector<Index>&)>& visit) {
  for (Index k = 0; k < 60; ++k) visit({k / 15, k / 5 % 3, k % 5});
}

/// The greatest relative difference from a sum over every cell.
double errorOfSlices(const FittedModel& model) {
  const TensorPtr tensor = someCounts();
  double worst = 0;
  for (std::size_t mode = 0; mode < kShape.size(); ++mode) {
    std::vector<double> misfit(kShape[mode]);
    forEachCell([&](const std::vector<Index>& cell) {
      const auto entry = findEntry(*tensor, cell);
      if (!entry && model.absentUnknown) return;
      const double x = entry ? tensor->values()[*entry] : 0;
      const double m = model.model->valueAt(cell);
      misfit[cell[mode]] += model.loss == &kPoissonDeviance
                                ? 2 * ((x > 0 ? x * std::log(x / m) : 0) - x + m)
                                : (x - m) * (x - m);
    });
    const SliceResiduals slices = sliceResiduals(*tensor, model, mode);
    for (std::size_t i = 0; i < misfit.size(); ++i)
      worst = std::max(worst, std::abs(slices.misfit[i] - misfit[i]) / (1 + misfit[i]));
  }
  return worst;
}

std::vector<std::size_t> surprisingEntries(const TensorPtr& tensor, const FittedModel& fitted,
                                           std::size_t most, const Job& job = {}) {
  const Table table = residualTable(tensor, fitted);
  return sortRows(table, table.order.value(), most, job);
}

}  // namespace

class ReadingTest : public QObject {
  Q_OBJECT

 private slots:
  void theHighestComeFirstWithEqualsInOrderAndWithoutNaN() {
    const auto score = [](std::size_t k) -> double {
      return k == 999 ? NAN : static_cast<double>(k % 1000);
    };
    QCOMPARE(highestOf(200'000, 3, score), (Numbers{1999, 2999, 3999}));
    QCOMPARE(highestOf(3, 9, score), (Numbers{2, 1, 0}));
    QCOMPARE(highestOf(3, 0, score), Numbers());
  }

  void anEntryIsFoundFromItsCell() {
    const TensorPtr tensor = someCounts();
    std::size_t found = 0;
    forEachCell([&](const std::vector<Index>& cell) {
      if (const auto entry = findEntry(*tensor, cell))
        found += cellOf(*tensor, *entry) == cell ? 1 : 99;
    });
    QCOMPARE(found, tensor->entryCount());
    QCOMPARE(entryFrom(*tensor, std::vector<Index>{2}), 3U);
  }

  void theEntriesBehindAComponentAreThoseThatItGivesMost() {
    const CpModel model{
        unlabelledModes({3, 2}), {1, 2}, {matrixOf(2, {1, 0, 1, -3, 1, 1}), Matrix(2, 2, 1)}};
    const TensorPtr tensor = tensorOf({3, 2}, {{1, 1, 9}, {2, 2, 1}, {3, 1, 1}});
    QCOMPARE(entriesBehind(*tensor, model, 1, 9), (Numbers{1, 2}));
    QCOMPARE(partOf(model, 1, cellOf(*tensor, 1)), -6.0);
  }

  void slicesAccountForTheAbsentCells() {
    QCOMPARE_LT(errorOfSlices({.model = someModel()}), 1e-12);
    QCOMPARE_LT(errorOfSlices({.model = someModel(), .loss = &kPoissonDeviance}), 1e-12);
    QCOMPARE_LT(errorOfSlices({.model = someModel(), .absentUnknown = true}), 1e-12);
    TuckerModel tucker{unlabelledModes(kShape), Buffer<double>(12), factorsOf({2, 3, 2})};
    std::iota(tucker.core.begin(), tucker.core.end(), -5.0);
    QCOMPARE_LT(errorOfSlices({.model = std::make_shared<const TuckerModel>(tucker)}), 1e-12);
    QCOMPARE(sliceResiduals(*someCounts(), {someModel()}, 0).entries,
             (std::vector<std::uint64_t>{2, 1, 0, 2}));
  }

  void aCountSurprisesByItsDevianceAndNotItsDifference() {
    const auto model = std::make_shared<const CpModel>(
        CpModel{unlabelledModes({3}), {1}, {matrixOf(1, {1000, 0.01, 0})}});
    const TensorPtr tensor = tensorOf({3}, {{1, 1030}, {2, 5}, {3, 0}});
    QCOMPARE(surprisingEntries(tensor, {.model = model}, 2), (Numbers{0, 1}));
    const FittedModel poisson{model, &kPoissonDeviance};
    QCOMPARE(surprisingEntries(tensor, poisson, 3), (Numbers{1, 0, 2}));
    QCOMPARE(kPoissonDeviance.residual(0, 8, 0), -4.0);
    QVERIFY(std::isfinite(kPoissonDeviance.residual(1, 0, 0)));
  }

  void aSliceWithAComponentOfItsOwnHasAllTheLeverage() {
    // The second column is tiny, the third repeats the first, and the fourth is empty.
    const auto leverage = leverageOf(matrixOf(4, {1, 0, 2, 0, 1, 0, 2, 0, 0, 1e-9, 0, 0}));
    VERIFY_NEAR(leverage[0], 0.5, 1e-12);
    VERIFY_NEAR(leverage[1], 0.5, 1e-12);
    VERIFY_NEAR(leverage[2], 1.0, 1e-12);
  }

  void theDominantComponentIsThatOfTheSumOverTheOtherModes() {
    const CpPtr model = someModel();
    const TensorPtr tensor = someCounts();
    const PatternAxis across{2, Bins::whole(5, 3)};
    const PatternAxis down{0, Bins::whole(4, 4), busiestFirst(*tensor, 0)};
    for (const Slices& slices : {Slices(), Slices{{1, 0}}}) {
      const Pattern pattern = binPattern(*tensor, across, down, slices);
      Matrix parts(pattern.cells.size(), 2);
      forEachCell([&](const std::vector<Index>& cell) {
        const std::size_t bin = down.order->positionOf[cell[0]] * 3 + cell[2] / 2;
        for (std::size_t r = 0; r < 2 && (slices.empty() || cell[1] == 0); ++r)
          parts(bin, r) += partOf(*model, r, cell);
      });
      const auto dominant = Dominance(*model, {2, 0}, slices).in(pattern, across, down);
      for (std::size_t bin = 0; bin < dominant.size(); ++bin) {
        const std::uint32_t r = parts(bin, 1) > parts(bin, 0) ? 1 : 0;
        const bool empty = pattern.cells[bin].entries == 0;
        QCOMPARE(dominant[bin].component, empty ? Dominant::kNone : r);
        VERIFY_NEAR(dominant[bin].share,
                    empty ? 0 : parts(bin, r) / (parts(bin, 0) + parts(bin, 1)), 1e-6);
      }
    }
  }

  void aCrowdedScatterIsThinnedAndKeepsItsOutlier() {
    const auto placeOf = [](Index i) {
      return std::pair<double, double>(i == 77'777 ? -50.0 : i % 7, i == 5 ? NAN : 1);
    };
    const Scatter crowded = makeScatter(100'000, placeOf, 100);
    QVERIFY(crowded.thinned);
    QCOMPARE(crowded.points.size(), 8U);
    QCOMPARE(crowded.points.front().index, 77'777U);
    QCOMPARE(crowded.across, std::pair(-50.0, 6.0));
    QCOMPARE(makeScatter(20, placeOf, 100).points.size(), 19U);
  }

  void factorsAreAlignedByTheirLabels() {
    const auto modelOf = [](std::vector<std::string> labels, const std::vector<double>& values) {
      const Mode mode{static_cast<Index>(labels.size()), "",
                      std::make_shared<const std::vector<std::string>>(std::move(labels))};
      return CpModel{{mode}, {1}, {matrixOf(1, values)}};
    };
    const Alignment alignment =
        alignFactors(modelOf({"a", "b", "c"}, {3, 9, 4}), modelOf({"c", "a"}, {8, 6}), 0);
    QCOMPARE(alignment.rows, (std::vector<Index>{1, kNoIndex, 0}));
    QCOMPARE(alignment.firstNorms[0], 5.0);
    QCOMPARE(alignment.secondNorms[0], 10.0);
  }

  void allOfItCanBeStopped() {
    std::stop_source stop;
    stop.request_stop();
    const Job job{stop.get_token()};
    const CpPtr model = someModel();
    QVERIFY_THROWS_EXCEPTION(Stopped, surprisingEntries(someCounts(), {model}, 1, job));
    QVERIFY_THROWS_EXCEPTION(Stopped, sliceResiduals(*someCounts(), {model}, 0, job));
    QVERIFY_THROWS_EXCEPTION(Stopped, entriesBehind(*someCounts(), *model, 0, 1, job));
    QVERIFY_THROWS_EXCEPTION(Stopped, leverageOf(model->factors[0], job));
    QVERIFY_THROWS_EXCEPTION(Stopped, alignFactors(*model, *model, 0, job));
  }
};

QTEST_APPLESS_MAIN(ReadingTest)
#include "reading_test.moc"
