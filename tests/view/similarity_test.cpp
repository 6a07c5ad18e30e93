#include <QTest>
#include <algorithm>
#include <numeric>

#include "fibra/base/random.hpp"
#include "fibra/testing/support.hpp"
#include "fibra/view/index_order.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

using Blocks = std::vector<int>;
constexpr int kEmpty = -1;

/// The block of each index, at random. One index in twenty is empty.
Blocks plant(Index length, int count, std::uint64_t seed) {
  Random random(seed);
  Blocks blocks(length);
  for (int& block : blocks)
    block = random.uniform() < 0.05 ? kEmpty : static_cast<int>(random.bits() % count);
  return blocks;
}

/// Rows along mode 0 and columns along mode 2. `value` gives 0 for a cell without an entry.
SparseTensor planted(const Blocks& rows, const Blocks& columns,
                     const std::function<double(bool inside, double chance)>& value,
                     bool sameLabels = false) {
  Random random(3);
  Coordinates entries(3);
  for (Index i = 0; i < rows.size(); ++i) {
    for (Index j = 0; j < columns.size(); ++j) {
      const double x = value(rows[i] == columns[j], random.uniform());
      if (x != 0 && rows[i] != kEmpty && columns[j] != kEmpty)
        entries.add(std::array{i, (i + j) % 2, j}, x);
    }
  }
  Modes modes =
      unlabelledModes({static_cast<Index>(rows.size()), 2, static_cast<Index>(columns.size())});
  if (sameLabels) {
    std::vector<std::string> labels(rows.size());
    for (Index i = 0; i < rows.size(); ++i) labels[i] = "user " + std::to_string(i);
    for (const int n : {0, 2})
      modes[n].labels = std::make_shared<const std::vector<std::string>>(labels);
  }
  return {modes, std::move(entries)};
}

double sparseWithNoise(bool inside, double chance) {
  return chance < (inside ? 0.4 : 0.015) ? 1 : 0;
}

/// The blocks along the axis, with neighbours of one block named once.
Blocks runsOf(const Blocks& blocks, const IndexOrder& order) {
  Blocks runs;
  for (Index position = 0; position < blocks.size(); ++position) {
    const Index index = order.indexAt.at(position);
    if (order.positionOf.at(index) != position) throw Error("That is no permutation.");
    if (runs.empty() || runs.back() != blocks[index]) runs.push_back(blocks[index]);
  }
  return runs;
}

}  // namespace

class SimilarityTest : public QObject {
  Q_OBJECT

 private slots:
  void shuffledBlocksWithNoiseComeOutAlongTheDiagonalWithEmptyIndicesLast() {
    for (const auto& [count, width] : {std::pair(2, 300), {7, 600}, {12, 900}}) {
      const Blocks rows = plant(600, count, 1);
      const Blocks columns = plant(width, count, 2);
      const auto [down, across] = similarTogether(planted(rows, columns, sparseWithNoise), 0, 2);
      const Blocks runs = runsOf(rows, *down);
      QCOMPARE(std::ssize(runs), count + 1);
      QCOMPARE(runs.back(), kEmpty);
      QCOMPARE(runsOf(columns, *across), runs);
    }
  }

  void blocksAreFoundInTheValuesOfAFullMatrix() {
    const Blocks rows = plant(90, 4, 1);
    const Blocks columns = plant(70, 4, 2);
    const auto value = [](bool inside, double chance) { return (inside ? -4 : 1) * (1 + chance); };
    const auto [down, across] = similarTogether(planted(rows, columns, value), 0, 2);
    QCOMPARE(runsOf(rows, *down).size(), 5U);
    QCOMPARE(runsOf(columns, *across), runsOf(rows, *down));
  }

  void modesWithTheSameLabelsGetOneOrder() {
    const Blocks people = plant(500, 6, 1);
    const auto [to, from] = similarTogether(planted(people, people, sparseWithNoise, true), 2, 0);
    QCOMPARE(to->indexAt, from->indexAt);
    QCOMPARE(runsOf(people, *to).size(), 7U);
  }

  void aSymmetricMatrixStaysSymmetric() {
    std::vector<std::vector<double>> entries{{7, 7, 1}};
    for (const auto& [a, b] : {std::pair(1., 3.), {3, 5}, {1, 5}, {2, 4}, {4, 8}, {2, 8}, {5, 8}})
      entries.insert(entries.end(), {{a, b, 1}, {b, a, 1}});
    const auto [down, across] = similarTogether(*tensorOf({8, 8}, entries), 0, 1);
    QCOMPARE(down->indexAt, across->indexAt);
    QCOMPARE(runsOf({0, 1, 0, 1, 0, kEmpty, 2, 1}, *down), (Blocks{0, 1, 2, kEmpty}));
  }

  void theEndsOfReturnTripsKeepOneOrderThoughTheirLabelsDiffer() {
    const auto mode = [](const std::vector<std::string>& labels) {
      return Mode{static_cast<Index>(labels.size()), "",
                  std::make_shared<const std::vector<std::string>>(labels)};
    };
    const Modes modes{mode({"A", "B", "C", "D", "E"}), mode({"B", "C", "D", "E"})};
    Coordinates trips(2);
    for (const auto& trip : {std::array<Index, 2>{1, 2}, {3, 0}, {2, 3}, {4, 1}, {0, 0}})
      trips.add(trip, 1);
    const auto orders = similarTogether({modes, trips}, 0, 1);
    std::array<std::string, 2> spelt;
    for (const int n : {0, 1}) {
      for (const Index index : orders[n]->indexAt) spelt[n] += modes[n].label(index);
    }
    QCOMPARE(spelt, (std::array<std::string, 2>{"BDACE", "BDCE"}));
  }

  void theOrderIsTheSameWhicheverModeGoesAcross() {
    const SparseTensor tensor = planted(plant(200, 5, 1), plant(300, 5, 2), sparseWithNoise);
    QCOMPARE(similarTogether(tensor, 0, 2)[0]->indexAt, similarTogether(tensor, 2, 0)[1]->indexAt);
  }

  void oddValuesAndNoEntriesStillGiveAnOrder() {
    const TensorPtr odd =
        tensorOf({4, 3}, {{1, 1, 0}, {2, 2, NAN}, {3, 3, 1e308}, {4, 2, INFINITY}});
    QCOMPARE(similarTogether(*odd, 0, 1)[0]->indexAt, (std::vector<Index>{2, 1, 3, 0}));
    QCOMPARE(similarTogether(*tensorOf({2, 2}, {}), 0, 1)[1]->indexAt, (std::vector<Index>{0, 1}));
  }

  void itCanBeStopped() {
    std::stop_source stop;
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(
        Stopped, similarTogether(*tensorOf({2, 2}, {{1, 2, 1}}), 0, 1, {stop.get_token()}));
  }
};

QTEST_GUILESS_MAIN(SimilarityTest)

#include "similarity_test.moc"
