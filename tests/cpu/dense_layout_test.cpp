#include <QTest>
#include <cmath>

#include "fibra/base/parallel.hpp"
#include "fibra/base/random.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/compute/entry_workspace.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/reference/reference_backend.hpp"
#include "fibra/tensor/subset.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

/// Some of its values are zeros, of either sign.
TensorPtr arrayOf(const Shape& shape) {
  Buffer<double> values = randomMatrix(cellsOf(shape), 1, 5).release();
  for (std::size_t k = 0; k < values.size(); k += 11) values[k] *= 0;
  return std::make_shared<const SparseTensor>(
      SparseTensor::full(unlabelledModes(shape), std::move(values)));
}

/// Without 30% of the cells, which are the same along each of the `shared` modes.
TensorPtr withHoles(const TensorPtr& array, const std::vector<std::size_t>& shared) {
  return keepEntries(*array, [&](std::size_t e) {
    auto position = array->position(e);
    for (const std::size_t n : shared) position[n] = 0;
    std::uint64_t cell = 0;
    for (std::size_t n = 0; n < array->order(); ++n) cell = cell * array->length(n) + position[n];
    return Random(2).uniformAt(cell) > 0.3;
  });
}

template <class Workspace>
void setFactors(Workspace& workspace, const Shape& shape, std::size_t rank) {
  for (std::size_t n = 0; n < shape.size(); ++n)
    workspace.setFactor(n, randomMatrix(shape[n], rank, n));
}

void append(std::vector<double>& all, const Matrix& more) {
  all.insert(all.end(), more.values().begin(), more.values().end());
}

/// Each mode's MTTKRP, with a factor that changes in between, at two ranks.
std::vector<double> mttkrpsOf(CpWorkspace& workspace, const Shape& shape, std::size_t highest) {
  std::vector<double> all;
  for (const std::size_t rank : {highest, std::size_t{2}}) {
    workspace.setRank(rank);
    setFactors(workspace, shape, rank);
    for (std::size_t n = 0; n < shape.size(); ++n) {
      append(all, workspace.mttkrp(n));
      workspace.scaleColumns((n + 2) % shape.size(), std::vector(rank, 0.5));
      append(all, workspace.mttkrp(n));
    }
  }
  return all;
}

/// The factors after a sweep, and then the two sums.
std::vector<double> sweepOf(EntryWorkspace& workspace, const Shape& shape, std::size_t rank) {
  std::vector<double> all;
  setFactors(workspace, shape, rank);
  for (std::size_t n = 0; n < shape.size(); ++n) {
    workspace.solveRows(n, {.ridge = 0.01, .nonNegativeSweeps = n % 2 * 3});
    append(all, workspace.factor(n));
  }
  const EntrySums sums = workspace.entrySums(std::vector(rank, 0.7), 0);
  all.push_back(std::log(sums.squaredResidual));
  all.push_back(std::cbrt(sums.valueTimesModel));
  return all;
}

// The larger ones are cut into tasks along the rows, the columns, or both.
const Shape kShapes[] = {{7, 5},      {5, 201, 61},  {3, 4, 1, 5, 6},
                         {9, 30'000}, {4000, 7, 11}, {20, 15, 30, 25}};

}  // namespace

class DenseLayoutTest : public QObject {
  Q_OBJECT

 private slots:
  void anArrayGivesTheMttkrpsOfTheReferenceOnAnyThreads() {
    for (const Shape& shape : kShapes) {
      for (const TensorPtr& tensor : {arrayOf(shape), withHoles(arrayOf(shape), {})}) {
        const CpSetup setup{.rank = 11, .valueScale = 0.25};
        const auto expected =
            mttkrpsOf(*makeReferenceBackend()->prepareCp(tensor, setup, {}), shape, 11);
        const auto workspace = makeCpuBackend()->prepareCp(tensor, setup, {});
        QCOMPARE(workspace->plan().layout, "a dense array");
        const std::vector<double> actual = mttkrpsOf(*workspace, shape, 11);
        QCOMPARE_LT(relativeDifference(actual, expected), 1e-12);
        withThreads(1, [&] { QVERIFY(mttkrpsOf(*workspace, shape, 11) == actual); });
        const auto narrow = makeCpuBackend()->prepareCp(tensor, {11, Precision::Float32, 0.25}, {});
        QCOMPARE_LT(relativeDifference(mttkrpsOf(*narrow, shape, 11), expected), 1e-5);
      }
    }
  }

  void holesGiveTheRowSolvesOfTheReferenceOnAnyThreads() {
    for (const Shape& shape : kShapes) {
      for (const std::vector<std::size_t>& shared :
           {std::vector<std::size_t>{}, {0}, {1}, {0, shape.size() - 1}}) {
        if (shared.size() == shape.size()) continue;
        const TensorPtr tensor = withHoles(arrayOf(shape), shared);
        const CpSetup setup{.rank = 5, .valueScale = 2};
        const auto prepared = [&](const BackendPtr& backend) {
          return backend->prepareEntries(tensor, EntryUse::RowSolves, setup, {});
        };
        const auto workspace = prepared(makeCpuBackend(CpuLayout::Dense));
        QCOMPARE(workspace->plan().layout, "a dense array with holes");
        const std::vector<double> actual = sweepOf(*workspace, shape, 5);
        QCOMPARE_LT(
            relativeDifference(actual, sweepOf(*prepared(makeReferenceBackend()), shape, 5)), 1e-9);
        withThreads(1, [&] { QVERIFY(sweepOf(*workspace, shape, 5) == actual); });
      }
    }
  }

  void holesThatAllSlicesShareAreVisitedOnce() {
    const Shape shape{40, 30, 20};
    const auto flopsOfGrams = [&](const std::vector<std::size_t>& shared) {
      Trace trace;
      sweepOf(
          *makeCpuBackend()->prepareEntries(withHoles(arrayOf(shape), shared), EntryUse::RowSolves,
                                            {.rank = 4}, {.trace = &trace}),
          shape, 4);
      const std::vector totals = trace.totals();
      return std::ranges::find(totals, "Partial Grams", &KernelTotal::name)->flops;
    };
    QCOMPARE_GT(flopsOfGrams({}), 20 * flopsOfGrams({0}));
  }

  void anArrayTakesLessMemoryThanSortedCopies() {
    const Shape shape{100, 200, 300};
    const auto bytesOf = [&](CpuLayout layout, std::uint64_t entries) {
      const BackendPtr backend = makeCpuBackend(layout);
      return std::array{
          backend->planCp(shape, entries, {.rank = 8}).bytes,
          backend->planEntries(shape, entries, EntryUse::RowSolves, {.rank = 8}).bytes};
    };
    QCOMPARE_LT(bytesOf(CpuLayout::Automatic, 6'000'000)[0], 6'000'000U);
    for (const std::size_t use : {0, 1})
      QCOMPARE_LT(bytesOf(CpuLayout::Automatic, 3'000'000)[use],
                  bytesOf(CpuLayout::Sorted, 3'000'000)[use]);
  }
};

QTEST_APPLESS_MAIN(DenseLayoutTest)
#include "dense_layout_test.moc"
