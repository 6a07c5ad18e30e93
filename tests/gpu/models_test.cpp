#include <QTest>

#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/decompose/cp_als.hpp"
#include "fibra/decompose/parafac2.hpp"
#include "fibra/gpu/gpu_backend.hpp"
#include "fibra/tensor/subset.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;

namespace {

TensorPtr amounts(const Shape& shape) {
  return std::make_shared<const SparseTensor>(SparseTensor::full(
      unlabelledModes(shape), randomMatrix(cellsOf(shape), 1, 1, 0.1).release()));
}

}  // namespace

/// The methods that the host drives take the same steps with either device's kernels.
class GpuModelsTest : public QObject {
  Q_OBJECT

  BackendPtr cpu_ = makeCpuBackend();
  BackendPtr gpu_ = openGpuBackend({});

 private slots:
  void cpAgrees() {
    const CpOptions usual{.rank = 3, .maxIterations = 4, .tolerance = 0};
    std::vector all(4, usual);
    all[0].constraints = {{Constraint::Kind::Smooth, 0}, {Constraint::Kind::Unimodal, 1}};
    all[1].coupled = {{"other", amounts({9, 4}), {0, std::nullopt}}};
    all[2].method = "huber";
    all[3].method = "negative-binomial";
    const TensorPtr some =
        keepEntries(*amounts({9, 8, 7}), [](std::size_t e) { return e % 5 != 0; });
    for (const CpOptions& options : all) {
      for (const bool unknown : {false, true}) {
        const TensorPtr tensor = withAbsentUnknown(some, unknown);
        const FitRun run = fitCp(*gpu_, tensor, options).run;
        QVERIFY(run.onGpu);
        VERIFY_NEAR(run.fit, fitCp(*cpu_, tensor, options).run.fit, 1e-8);
      }
    }
  }

  void parafac2Agrees() {
    const Parafac2Options options{.rank = 3, .maxIterations = 4, .tolerance = 0};
    const TensorPtr tensor = amounts({5, 8, 7});
    VERIFY_NEAR(fitParafac2(*gpu_, *tensor, options).run.fit,
                fitParafac2(*cpu_, *tensor, options).run.fit, 1e-8);
  }
};

QTEST_APPLESS_MAIN(GpuModelsTest)
#include "models_test.moc"
