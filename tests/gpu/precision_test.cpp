#include <QTest>

#include "fibra/compute/entry_workspace.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/gpu/gpu_backend.hpp"
#include "fibra/reference/reference_backend.hpp"
#include "fibra/testing/support.hpp"
#include "usage.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

constexpr std::size_t kRank = 4;

/// With numbers that FP32 holds exactly, and its columns so far apart.
Matrix factorOf(std::size_t rows, double apart, double scale = 1) {
  Matrix factor = randomMatrix(rows, kRank, rows, -1);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t r = kRank; r-- > 0;)
      factor(i, r) =
          static_cast<float>(scale * (factor(i, 0) + (r > 0 ? apart * factor(i, r) : 0)));
  }
  return factor;
}

/// Of the first mode's rows from the exact ones, after each of so many solves in FP32.
std::vector<double> errorsOfSolves(Index rows, Index columns, double apart, int solves,
                                   Trace* trace) {
  Buffer<double> values = randomMatrix(rows, columns, 1).release();
  for (double& value : values) value = static_cast<float>(value);
  const auto tensor = std::make_shared<const SparseTensor>(
      SparseTensor::full(unlabelledModes({rows, columns}), std::move(values)));
  const auto prepare = [&](const Backend& backend, Precision precision, const Job& job) {
    auto workspace = backend.prepareEntries(tensor, EntryUse::RowSolves, {kRank, precision}, job);
    workspace->setFactor(0, factorOf(rows, 1, 30));
    workspace->setFactor(1, factorOf(columns, apart));
    return workspace;
  };
  const auto exact = prepare(*makeReferenceBackend(), Precision::Float64, {});
  exact->solveRows(0, {});
  const auto narrow = prepare(*openGpuBackend(), Precision::Float32, {.trace = trace});
  std::vector<double> errors;
  for (int k = 0; k < solves; ++k) {
    narrow->solveRows(0, {});
    errors.push_back(relativeDifference(narrow->factor(0).values(), exact->factor(0).values()));
  }
  return errors;
}

}  // namespace

/// Where FP32 data is summed and solved in FP32, and where that would not be safe.
class GpuPrecisionTest : public QObject {
  Q_OBJECT

 private slots:
  void aLongFactorsGramIsSummedInFp32UnlessItsSquaresLeaveTheRange() {
    const TensorPtr tensor = randomTensor({40'000, 3}, 10, Spread::Uniform, 1);
    const auto exact = makeReferenceBackend()->prepareCp(tensor, {kRank}, {});
    for (const double scale : {1.0, 1e-22, 1e20}) {
      Trace trace;
      const auto narrow =
          openGpuBackend()->prepareCp(tensor, {kRank, Precision::Float32}, {.trace = &trace});
      for (CpWorkspace* each : {exact.get(), narrow.get()})
        each->setFactor(0, factorOf(40'000, 1, scale));
      const double error = relativeDifference(narrow->gram(0).values(), exact->gram(0).values());
      QCOMPARE(totalsOf(trace)["Gram"].calls, scale == 1 ? 1U : 2U);
      QCOMPARE_LT(error, scale == 1 ? 1e-8 : 1e-13);
      QVERIFY(scale != 1 || error > 1e-13);
    }
  }

  void eachSolveInFp32RefinesTheLast() {
    // Rows of one part, and of several.
    for (const Index columns : {100, 1500}) {
      Trace trace;
      const std::vector<double> errors = errorsOfSolves(6, columns, 0.1, 2, &trace);
      QCOMPARE(totalsOf(trace)["Row solves"].calls, 2U);
      QCOMPARE_LT(errors[1], 1e-4);
      QCOMPARE_LT(errors[1], errors[0] / 30);
    }
  }

  void nearlySingularRowsAreSolvedInFp64() {
    for (const Index columns : {100, 1500}) {
      Trace trace;
      for (const double error : errorsOfSolves(6, columns, 1e-4, 2, &trace))
        QCOMPARE_LT(error, 1e-5);
      // A long row takes a second pass, and after that goes to FP64 at once.
      QCOMPARE(totalsOf(trace)["Row solves"].calls, columns == 100 ? 2U : 3U);
    }
  }
};

QTEST_GUILESS_MAIN(GpuPrecisionTest)
#include "precision_test.moc"
