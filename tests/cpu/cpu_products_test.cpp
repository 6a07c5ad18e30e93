#include <hwy/targets.h>

#include <QTest>
#include <set>

#include "fibra/base/parallel.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/compute/compare_products.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/conformance/product_cases.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/multiply/multiply.hpp"
#include "fibra/reference/reference_backend.hpp"
#include "fibra/reference/reference_multiplier.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

SparseView viewOf(const SparseTensor& matrix) {
  return {matrix.length(1), matrix.sliceOffsets(), matrix.indices(1), matrix.values()};
}

SparseTensor dense(Index rows, Index columns) {
  const Matrix values = randomMatrix(rows, columns, rows);
  return SparseTensor::full(unlabelledModes({rows, columns}),
                            {values.values().begin(), values.values().end()});
}

std::vector<double> maskedSquare(const Backend& backend, const SparseTensor& matrix,
                                 const Job& job = {}) {
  const SparseView a = viewOf(matrix);
  std::vector<double> out(a.entries());
  multiplierOf(backend).multiplyMasked(a, a, a, out, {}, job);
  return out;
}

/// Of a matrix, at rank 9.
std::vector<double> mttkrpOf(const Backend& backend, const TensorPtr& matrix, std::size_t mode,
                             const Job& job = {}) {
  const Matrix other = randomMatrix(matrix->length(1 - mode), 9, 1);
  std::vector<double> result(std::size_t{matrix->length(mode)} * 9);
  backend.mttkrp(matrix, mode, std::array{other.view(), other.view()}, result, {}, job);
  return result;
}

/// The first case that fails, with its error.
std::string firstFailure(const Backend& backend, std::string_view prefix = "") {
  for (const conformance::Case& item : conformance::productSuite()) {
    if (!item.name.starts_with(prefix)) continue;
    const std::string error = errorOf([&] { item.check(backend); });
    if (error != "(no error)") return item.name + ": " + error;
  }
  return "";
}

}  // namespace

class CpuProductsTest : public QObject {
  Q_OBJECT

  BackendPtr cpu_ = makeCpuBackend();
  const Multiplier& tuned_ = multiplierOf(*cpu_);
  const Multiplier& plain_ = reference::multiplier();

 private slots:
  void cleanup() { hwy::SetSupportedTargetsForTest(0); }

  void rowsWithTheSameColumnsGiveTheSumsOfSingleRows() {
    // Node n has n % 7 + 1 rows. One of them differs in its last column alone.
    std::vector<std::uint64_t> offsets{0};
    std::vector<Index> columns;
    for (Index node = 0; node < 40; ++node) {
      for (Index row = 0; row <= node % 7; ++row) {
        for (Index k = 0; k < 11; ++k)
          columns.push_back(node + 2 * k + (row == 4 && k == 10 ? 1 : 0));
        offsets.push_back(columns.size());
      }
    }
    const Matrix values = randomMatrix(1, columns.size(), 1);
    const SparseView a{70, offsets, columns, values.values()};
    for (const Precision precision : {Precision::Float64, Precision::Float32}) {
      for (const std::size_t width : {16, 29, 64, 123}) {
        const Matrix b = randomMatrix(a.columns, width, 2);
        const auto productOn = [&](const Multiplier& device) {
          std::vector<double> c(a.rows() * width, 1e100);
          device.prepare(Kernel::Spmm, a, width, {.precision = precision}, {})
              ->multiply(b.view(), c, {});
          return c;
        };
        QCOMPARE_LE(productDifference(productOn(tuned_), productOn(plain_)),
                    productTolerance(precision));
      }
    }
  }

  void everyInstructionSetConforms() {
    std::set<std::string> seen;
    for (std::int64_t rest = hwy::SupportedTargets(); rest != 0; rest &= rest - 1) {
      hwy::SetSupportedTargetsForTest(rest);
      const std::string name = cpu_->description();
      if (seen.insert(name).second) QCOMPARE(name + firstFailure(*cpu_), name);
    }
  }

  void everyVariantConforms() {
    for (const Kernel kernel : {Kernel::Spmm, Kernel::Sddmm, Kernel::Spgemm, Kernel::Tsm2,
                                Kernel::Tsm2L, Kernel::Gram, Kernel::Dense}) {
      QVERIFY(!cpu_->variants(kernel).empty());
      for (const auto& [name, backend] : cpu_->variants(kernel)) {
        QCOMPARE(name + firstFailure(*backend, nameOf(kernel)), name);
      }
    }
  }

  void theComparisonSeesWrongValuesAndStrayNans() {
    const std::vector right{1.0, NAN * 1.0, INFINITY * 1.0};
    QCOMPARE(productDifference(right, right), 0.0);
    QCOMPARE(productDifference(std::vector{1.5, right[1], right[2]}, right), 0.5);
    QVERIFY(std::isinf(productDifference(std::vector{right[1], right[1], right[2]}, right)));
    QVERIFY(std::isinf(productDifference(std::vector{1.0, right[1], -right[2]}, right)));
  }

  void resultsLargerThanTheCachesAreRight() {
    const TensorPtr a = randomTensor({70'000, 9000}, 200'000, Spread::Skewed, 1);
    for (const Precision precision : {Precision::Float64, Precision::Float32}) {
      compareSpmm(tuned_, plain_, viewOf(*a), randomMatrix(9000, 40, 2), {precision});
      compareDense(tuned_, plain_, randomMatrix(140'001, 5, 1), false, randomMatrix(5, 16, 2),
                   {precision});
    }
  }

  void longSumsAreCutIntoParts() {
    const Matrix tall = randomMatrix(50'001, 7, 1);
    VERIFY_CONTAINS(compareDense(tuned_, plain_, tall, true, tall, {}).layout, "cut into parts");
    VERIFY_CONTAINS(
        compareDense(tuned_, plain_, randomMatrix(5, 50'001, 2), false, tall, {}).layout,
        "cut into parts");
    compareDense(tuned_, plain_, randomMatrix(300, 270, 1), false, randomMatrix(270, 280, 2), {});
  }

  void aTightLimitTakesSinglePrecisionOperandsInPanels() {
    const TensorPtr a = randomTensor({10, 5000}, 2000, Spread::Uniform, 1);
    const ProductSetup setup{Precision::Float32, 250'000};
    const Matrix tall = randomMatrix(5000, 50, 2);
    for (const MemoryPlan& plan :
         {compareSpmm(tuned_, plain_, viewOf(*a), tall, setup),
          compareSddmm(tuned_, plain_, viewOf(*a), randomMatrix(10, 50, 3), tall, setup)}) {
      QVERIFY(plan.streamed);
      QCOMPARE_LE(plan.bytes, 250'000U);
    }
  }

  void aTightLimitSortsTheTermsOfASparseProduct() {
    const TensorPtr a = randomTensor({100, 100}, 300, Spread::Uniform, 1);
    const TensorPtr b = randomTensor({100, 500'000}, 900, Spread::Uniform, 2);
    VERIFY_CONTAINS(compareSpgemm(tuned_, plain_, viewOf(*a), viewOf(*b), {}).layout, "dense row");
    VERIFY_CONTAINS(
        compareSpgemm(tuned_, plain_, viewOf(*a), viewOf(*b), {.memoryLimit = 1 << 20}).layout,
        "sorted");
  }

  void theReferenceMasksAsByHand() {
    const CompressedRows x{3, {0, 2, 3}, {0, 2, 1}, {2, 3, INFINITY}};
    const CompressedRows y{3, {0, 2, 3}, {0, 2, 2}, {5, 7, 4}};
    const CompressedRows mask{2, {0, 2, 3}, {0, 1, 0}, {10, -1, NAN}};
    std::vector<double> out(3);
    plain_.multiplyMasked(mask.view(), x.view(), y.view(), out, {}, {});
    QCOMPARE(out, (std::vector<double>{310, -12, 0}));
  }

  void theDefaultMttkrpConforms() {
    QCOMPARE(firstFailure(*makeReferenceBackend(), "One MTTKRP"), "");
  }

  void aTightLimitSearchesTheRowsOfAMaskedProduct() {
    const TensorPtr graph = randomTensor({3000, 3000}, 30'000, Spread::Skewed, 1);
    const SparseView a = viewOf(*graph);
    const auto planFor = [&](std::optional<std::uint64_t> limit) {
      return compareMasked(tuned_, plain_, a, a, a, {.memoryLimit = limit});
    };
    const MemoryPlan whole = planFor({});
    VERIFY_CONTAINS(whole.layout, "dense row");
    const ProductSizes sizes{Kernel::Spgemm, 3000, 3000, 3000, a.entries(), a.entries()};
    QCOMPARE(tuned_.planMasked(sizes, a.entries(), {}).bytes, whole.bytes);
    QCOMPARE_LT(planFor(whole.bytes - 1).bytes, whole.bytes);
    VERIFY_CONTAINS(planFor(a.values.size_bytes()).layout, "sought");
    QVERIFY_THROWS_EXCEPTION(DoesNotFit, planFor(a.values.size_bytes() - 1));
  }

  void aMaskedProductDoesNotWalkAHubForEachOfItsLeaves() {
    constexpr Index kNodes = 5000;
    Coordinates star(2);
    for (Index leaf = 1; leaf < kNodes; ++leaf) {
      star.add(std::array{Index{0}, leaf}, 1);
      star.add(std::array{leaf, Index{0}}, 1);
    }
    Trace trace;
    maskedSquare(*cpu_, {unlabelledModes({kNodes, kNodes}), std::move(star)}, {.trace = &trace});
    QCOMPARE(trace.totals().at(0).name, "Masked SpGEMM");
    QCOMPARE(trace.totals().at(0).flops, 4U * (kNodes - 1));
  }

  void oneMttkrpCopiesOnlyWhatItMustAndHeedsTheLimit() {
    const TensorPtr tensor = randomTensor({10, 5000, 9000}, 20'000, Spread::Uniform, 1);
    const std::array factors{Matrix(10, 40), randomMatrix(5000, 40, 2), randomMatrix(9000, 40, 3)};
    const auto planFor = [&](std::size_t mode, const ProductSetup& setup) {
      return conformance::compareMttkrp(*cpu_, tensor, mode, factors, setup);
    };
    QCOMPARE_LT(planFor(0, {}).bytes, 4000U);
    const MemoryPlan single = planFor(0, {Precision::Float32, 900'000});
    QVERIFY(single.streamed && single.bytes <= 900'000);
    QVERIFY_THROWS_EXCEPTION(DoesNotFit, planFor(1, {.memoryLimit = 5000 * 40 * 8 + 100'000}));
  }

  void theBitsDoNotDependOnTheThreads() {
    if (availableThreads() < 2) QSKIP("This machine has one thread");
    const TensorPtr a = randomTensor({30, 90'000}, 300'000, Spread::Skewed, 2);
    const SparseTensor tall = dense(90'000, 9);
    const TensorPtr graph = randomTensor({9000, 9000}, 90'000, Spread::Skewed, 3);
    std::array<std::vector<double>, 2> values;
    for (const int threads : {0, 1}) {
      withThreads(threads, [&] {
        for (const ProductResult& result :
             {multiply(*cpu_, *a, tall), multiply(*cpu_, *a, *a, {.transposeB = true}),
              multiply(*cpu_, tall, tall, {.transposeA = true}),
              sddmm(*cpu_, *a, dense(30, 9), tall)}) {
          std::ranges::copy(result.tensor->values(), std::back_inserter(values[threads]));
        }
        for (const auto& more :
             {maskedSquare(*cpu_, *graph), mttkrpOf(*cpu_, a, 0), mttkrpOf(*cpu_, a, 1)}) {
          std::ranges::copy(more, std::back_inserter(values[threads]));
        }
      });
    }
    QVERIFY(values[0] == values[1]);
  }

  void aStopIsHeeded() {
    std::stop_source source;
    source.request_stop();
    const TensorPtr a = randomTensor({90, 90}, 900, Spread::Skewed, 2);
    const SparseTensor square = dense(90, 90);
    for (const SparseTensor* left : {a.get(), &square}) {
      for (const SparseTensor* right : {a.get(), &square}) {
        QVERIFY_THROWS_EXCEPTION(Stopped, multiply(*cpu_, *left, *right, {}, {source.get_token()}));
      }
    }
    QVERIFY_THROWS_EXCEPTION(Stopped, maskedSquare(*cpu_, *a, {source.get_token()}));
    QVERIFY_THROWS_EXCEPTION(Stopped, mttkrpOf(*cpu_, a, 0, {source.get_token()}));
  }

  void theCeilingsAreMeasured() {
    const Ceilings ceilings = cpu_->measureCeilings().value_or(Ceilings());
    for (const double rate :
         {ceilings.bytesPerSecond, ceilings.doubleFlops, ceilings.singleFlops}) {
      QVERIFY(rate > 0 && std::isfinite(rate));
    }
  }
};

QTEST_APPLESS_MAIN(CpuProductsTest)
#include "cpu_products_test.moc"
