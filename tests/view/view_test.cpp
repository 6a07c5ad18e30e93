#include <QTest>
#include <map>
#include <numeric>
#include <set>

#include "fibra/base/parallel.hpp"
#include "fibra/base/random.hpp"
#include "fibra/testing/support.hpp"
#include "fibra/view/factor_summary.hpp"
#include "fibra/view/histogram.hpp"
#include "fibra/view/mode_kind.hpp"
#include "fibra/view/row_lengths.hpp"
#include "fibra/view/timeline_index.hpp"
#include "fibra/view/volume.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

/// Skewed, with whole values so that sums are exact in any order, and large enough for threads.
TensorPtr skewedTensor() {
  const Shape shape{1000, 333, 7, 40};
  Random random(5);
  Coordinates entries(shape.size());
  for (int e = 0; e < 300'000; ++e) {
    std::vector<Index> position;
    for (const Index length : shape) {
      position.push_back(static_cast<Index>(length * random.uniform() * random.uniform()));
    }
    entries.add(position, static_cast<double>(random.bits() % 9) - 3);
  }
  return std::make_shared<const SparseTensor>(unlabelledModes(shape), std::move(entries));
}

ModeKind kindOfLabels(std::vector<std::string> labels) {
  const auto length = static_cast<Index>(labels.size());
  return kindOf({length, "", std::make_shared<const std::vector<std::string>>(std::move(labels))});
}

Histogram histogramOfValues(const std::vector<double>& values, std::size_t bins) {
  return makeHistogram(values, statisticsOf(values), bins);
}

}  // namespace

class ViewTest : public QObject {
  Q_OBJECT

  TensorPtr skewed_ = skewedTensor();

 private slots:
  void binsKeepTheirEdgesWhenMovedAndEndWithTheMode() {
    QCOMPARE(Bins::covering(13, 53, 100, 10), (Bins{12, 56, 4}));
    QCOMPARE(Bins::covering(58, 98, 98, 10), (Bins{56, 98, 4}));
    const Bins longest = Bins::whole(4'294'967'295U, 700);
    QCOMPARE(longest.count(), 700U);
    QCOMPARE(longest.endOf(699), 4'294'967'295U);
    QCOMPARE(longest.of(4'294'967'294U), 699U);
  }

  void aZoomedAndSlicedPatternEqualsAPlainLoop() {
    const Bins across = Bins::covering(100, 800, 1000, 64);
    const Bins down = Bins::whole(333, 50);
    const Pattern pattern = binPattern(*skewed_, {0, across}, {1, down}, {{2, 1}});

    std::vector<Tally> cells(across.count() * down.count());
    std::vector<Tally> columns(across.count());
    std::vector<Tally> rows(down.count());
    for (std::size_t e = 0; e < skewed_->entryCount(); ++e) {
      const Index x = skewed_->indices(0)[e];
      if (x < across.begin || x >= across.end || skewed_->indices(2)[e] != 1) continue;
      const std::size_t column = (x - across.begin) / across.width;
      const std::size_t row = skewed_->indices(1)[e] / down.width;
      for (Tally* tally : {&cells[row * columns.size() + column], &columns[column], &rows[row]}) {
        *tally += {skewed_->values()[e], 1};
      }
    }
    QVERIFY(pattern.cells == cells);
    QVERIFY(pattern.columnTotals == columns);
    QVERIFY(pattern.rowTotals == rows);
  }

  void aCellWhoseValuesCancelIsNotEmpty() {
    const auto tensor = tensorOf({2, 1, 2}, {{1, 1, 1, 4}, {1, 1, 2, -4}});
    const Pattern pattern = binPattern(*tensor, {0, Bins::whole(2, 2)}, {1, Bins::whole(1, 1)});
    QCOMPARE(pattern.at(0, 0), (Tally{0, 2}));
    QCOMPARE(pattern.at(0, 1), (Tally{0, 0}));
  }

  void theBusiestIndexComesFirstAndTiesKeepTheirOrder() {
    const auto tensor = tensorOf({4, 2}, {{2, 1, 9}, {3, 1, 1}, {3, 2, 1}, {4, 2, 5}});
    const OrderPtr order = busiestFirst(*tensor, 0);
    QCOMPARE(order->indexAt, (std::vector<Index>{2, 1, 3, 0}));
    const Pattern pattern = binPattern(*tensor, {0, Bins::whole(4, 4), order}, {});
    QVERIFY(pattern.cells == (std::vector<Tally>{{2, 2}, {9, 1}, {5, 1}, {0, 0}}));
  }

  void aStopRequestEndsTheWork() {
    std::stop_source source;
    source.request_stop();
    const Job job{source.get_token()};
    QVERIFY_THROWS_EXCEPTION(Stopped, marginalOf(*skewed_, 0, Bins::whole(1000, 10), job));
    QVERIFY_THROWS_EXCEPTION(Stopped, summarizeFactor(Matrix(5, 2), 5, 1, job));
  }

  void aVolumeCountsEveryEntryWithinItsBox() {
    const VolumeAxes axes{{{1, Bins::covering(40, 300, 333, 20), busiestFirst(*skewed_, 1)},
                           {2, Bins::whole(7, 7)},
                           {3, Bins::whole(40, 9)}}};
    std::map<std::array<Index, 3>, Tally> bins;
    std::set<std::array<Index, 3>> cells;
    for (std::size_t e = 0; e < skewed_->entryCount(); ++e) {
      const auto at = skewed_->position(e);
      const Index x = axes[0].order->positionOf[at[1]];
      if (x < 39 || x >= 312) continue;
      bins[{(x - 39) / 13, at[2], at[3] / 5}] += {skewed_->values()[e], 1};
      cells.insert({x, at[2], at[3]});
    }
    const Volume volume = binVolume(*skewed_, axes, {});
    QCOMPARE(volume.voxels.size(), bins.size());
    for (const auto& [bin, tally] : volume.voxels) QCOMPARE(tally, bins.at(bin));
    QCOMPARE(listCells(*skewed_, axes, {}, cells.size()).value().voxels.size(), cells.size());
    QVERIFY(!listCells(*skewed_, axes, {}, cells.size() - 1));
  }

  void wholeNumbersGetABinEach() {
    const Histogram histogram = histogramOfValues({1, 1, 2, 4}, 50);
    QCOMPARE(histogram.counts, (std::vector<std::uint64_t>{2, 1, 0, 1}));
    QCOMPARE(histogram.edge(1), 1.5);
  }

  void aHistogramHoldsHugeTinyAndEqualValues() {
    const std::vector<std::uint64_t> expected{1, 0, 1, 1};
    QCOMPARE(histogramOfValues({-1.7e308, 1e307, 1.7e308}, 4).counts, expected);
    QCOMPARE(histogramOfValues({1e-320, 6e-320, 9e-320}, 4).counts, expected);
    QCOMPARE(histogramOfValues({0.25, 0.25}, 4).counts, (std::vector<std::uint64_t>{2}));
    QCOMPARE(histogramOfValues({}, 4).counts, (std::vector<std::uint64_t>{0}));
  }

  void aFactorSummaryKeepsSpikesOfEitherSign() {
    Matrix factor(100'000, 11, 0.001);
    factor(77'777, 10) = -0.9;
    factor(5, 10) = 0.4;
    const FactorSummary summary = summarizeFactor(factor, 100, 2);
    const ColumnSummary& column = summary.columns[10];
    QCOMPARE(column.bins.size(), 100U);
    QCOMPARE(column.bins[77].strongest(), (Loading{77'777, -0.9}));
    QCOMPARE(column.overall.high, (Loading{5, 0.4}));
    QVERIFY(column.top == (std::vector<Loading>{{77'777, -0.9}, {5, 0.4}}));
  }

  void labelsAreDatesOrNumbersOnlyIfAllAreAndTheyRise() {
    QCOMPARE(kindOf(Mode{3}), ModeKind::Unlabelled);
    QCOMPARE(kindOfLabels({"2012-12-31", "2013-01-01"}), ModeKind::Dates);
    QCOMPARE(kindOfLabels({"2013-02-28", "2013-02-30"}), ModeKind::Categories);
    QCOMPARE(kindOfLabels({"2012-12", "2013-01"}), ModeKind::Periods);
    QCOMPARE(kindOfLabels({"2013-01-01 09:00", "2013-01-01 10:00"}), ModeKind::Periods);
    QCOMPARE(kindOfLabels({"Mon", "Fri", "Sun"}), ModeKind::Periods);
    QCOMPARE(kindOfLabels({"Moon", "Sun"}), ModeKind::Categories);
    QCOMPARE(kindOfLabels({"-1", "0.5", "10"}), ModeKind::Numbers);
    QCOMPARE(kindOfLabels({"10", "2"}), ModeKind::Categories);
    QCOMPARE(kindOfLabels({"1", "9E"}), ModeKind::Categories);
  }

  void rowsAreSplitFromAlignedOffsetsAmongBillionsOfEmptyOnes() {
    // At offsets 0, 3, 33 and 1,133: padding makes a tile of the second, but not of the last.
    const std::pair<Index, Index> rows[] = {{0, 3}, {7, 30}, {8, 1100}, {3'999'999'999, 30}};
    Coordinates entries(2);
    for (const auto& [row, length] : rows) {
      for (Index column = 0; column < length; ++column) entries.add(std::array{row, column}, 1);
    }
    const RowLengths lengths =
        rowLengthsOf({unlabelledModes({4'000'000'000, 2000}), std::move(entries)});
    QCOMPARE(lengths.all, (RowTally{4'000'000'000, 29 + 1087, 3 + 1 + 13 + 30, 1 + 3}));
    QCOMPARE(lengths.byLength.size(), 12U);
    QCOMPARE(lengths.byLength[0].rows, 3'999'999'996U);
    QCOMPARE(lengths.byLength[5], (RowTally{2, 29, 31, 1}));
    QCOMPARE(lengths.longest, 1100U);
    QCOMPARE(
        (std::array{lengths.residueOnlyRows, lengths.oneSegmentRows, lengths.severalSegmentRows}),
        (std::array<std::uint64_t, 3>{2, 1, 1}));
  }

  void aMillionEventsAreCoveredOnceWithWorkByThePixel() {
    constexpr double kPixels = 1000;
    constexpr double kLooksForASearch = 21;
    Random random(3);
    Timeline timeline{{"step"}, {{"CPU", {}}}, {}};
    auto& spans = timeline.lanes[0].spans;
    for (double now = 0; spans.size() < 1'000'000; now += spans.back().seconds + random.uniform())
      spans.push_back({now, spans.size() % 100'000 == 5 ? 1e4 : random.uniform()});
    const TimelineIndex index = TimelineIndex::of(std::make_shared<const Timeline>(timeline));
    QCOMPARE(index.lanes.at(0).rows.size(), 1U);

    for (const double length : {index.seconds, 1e4, 100.0}) {
      const double from = (index.seconds - length) / 3;
      const Pieces pieces = index.lanes[0].rows[0].between(from, from + length, kPixels);
      QCOMPARE_LE(pieces.all.size(), 2 * kPixels + 2);
      QCOMPARE_LE(pieces.looks, 2 * kLooksForASearch * (pieces.all.size() + 1));
      auto span =
          std::ranges::find_if(spans, [&](const Span& s) { return s.start + s.seconds >= from; });
      for (const Piece& piece : pieces.all) {
        QCOMPARE(piece.start, span->start);
        QVERIFY(piece.events == 1 || piece.end - piece.start <= length / kPixels);
        double busy = 0;
        for (std::size_t k = 0; k < piece.events; ++k) busy += span++->seconds;
        VERIFY_NEAR(piece.busySeconds, busy, 1e-6);
      }
      QVERIFY(span == spans.end() || span->start > from + length);
    }
  }

  void anEventWithinAnotherGoesInTheRowBelow() {
    const Timeline timeline{{"step"}, {{"CPU", {{0, 5}, {1, 1}, {3, 2}, {4.9, 2}, {7, 0}}}}, {}};
    const TimelineIndex index = TimelineIndex::of(std::make_shared<const Timeline>(timeline));
    const auto& rows = index.lanes.at(0).rows;
    QCOMPARE(rows.size(), 2U);
    QCOMPARE(rows[0].between(0, 7, 700).all.size(), 3U);
    QCOMPARE(rows[1].between(2.5, 7, 700).all.at(0).start, 3);
  }

  void theMemoryPeakOfAnyStretchIsThatOfItsSamples() {
    Random random(4);
    MemoryTrack track;
    for (int k = 0; k < 37; ++k) track.samples.push_back({1.0 * k, random.bits() % 1000});
    const MemoryLevels levels(track);
    for (int from = 0; from < 37; ++from) {
      std::uint64_t peak = 0;
      for (int to = from; to < 37; ++to) {
        peak = std::max(peak, track.samples[to].bytes);
        QCOMPARE(levels.peakBetween(from + 0.25, to + 0.5), peak);
      }
    }
    QCOMPARE(levels.peak(), levels.peakBetween(0, 40));
    QCOMPARE(levels.peakBetween(-2, -1), 0U);
  }
};

QTEST_APPLESS_MAIN(ViewTest)
#include "view_test.moc"
