#include "fibra/gpu_check/device_checks.hpp"

#include <nlohmann/json.hpp>

#include "fibra/compute/compare_methods.hpp"
#include "fibra/compute/compare_products.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/decompose/cp_als.hpp"
#include "fibra/gpu_check/inputs.hpp"
#include "fibra/multiply/multiply.hpp"

namespace fibra::gpu {

BackendPtr openCard(Report& report, const GpuOptions& options) {
  try {
    const BackendPtr gpu = openGpuBackend(options);
    report.record({{"table", "devices"}, {"gpu", gpu->description()}});
    return gpu;
  } catch (const Error& error) {
    if (meansNoGpu(error.what())) throw Skipped(error.what());
    throw;
  }
}

void nameCard(Report& report) {
  report.attempt("opening", [&] { print(openCard(report)->description()); });
}

void runSelfTest(Report& report) {
  const BackendPtr gpu = openCard(report);
  report.attempt("self-test", [&] { selfTest(*gpu, *makeCpuBackend()); });
}

void runConformance(Report& report, const std::vector<conformance::Case>& cases,
                    const Variant& variant) {
  const BackendPtr gpu = openCard(report, variant.options);
  for (std::size_t k = 0; k < cases.size(); k += report.quick() ? 16 : 1)
    report.attempt(cases[k].name, [&] { cases[k].check(*gpu); });
}

void runHotKernels(Report& report) {
  const BackendPtr gpu = openCard(report);
  const BackendPtr cpu = makeCpuBackend();
  const TensorPtr tensor = magnitudesOf(*profilingInput(report.quick()).make());
  const TensorPtr matrix = generatedMatrices(report.quick() ? Size::Tiny : Size::Large)[0].make();
  const SparseView a{matrix->length(1), matrix->sliceOffsets(), matrix->indices(1),
                     matrix->values()};
  const std::size_t rank = report.options().ranksOr({32}).front();
  const Matrix b = randomMatrix(a.columns, rank, 1);

  for (const Precision precision : report.options().precisions) {
    const auto attempt = [&](const char* name, const std::function<void()>& action) {
      report.attemptInTime(formatted("{} {}", name, typeName(precision)), action);
    };
    const auto iterate = [&](const Backend& backend, const char* method, bool absentUnknown) {
      fitCp(backend, tensor,
            {.rank = rank,
             .maxIterations = 1,
             .plain = true,
             .precision = precision,
             .method = method,
             .innerIterations = 1,
             .absentUnknown = absentUnknown,
             .ridge = absentUnknown ? 0.1 : 0});
    };
    for (const GpuLayout layout : {GpuLayout::Sorted, GpuLayout::Blco}) {
      attempt("CP-ALS", [&] { iterate(*openGpuBackend({.layout = layout}), "als", false); });
    }
    attempt("Poisson", [&] { iterate(*gpu, "poisson", false); });
    attempt("unknown cells", [&] { iterate(*gpu, "als", true); });
    attempt("Tucker", [&] {
      compareTucker(*gpu, *cpu, tensor, {.ranks = Shape(3, 8), .precision = precision});
    });
    attempt("SpMM",
            [&] { compareSpmm(multiplierOf(*gpu), multiplierOf(*cpu), a, b, {precision}); });
  }
}

}  // namespace fibra::gpu
