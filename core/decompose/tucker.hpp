#pragma once

#include "fibra/compute/backend.hpp"
#include "fibra/models/tucker_model.hpp"
#include "fibra/records/fit_run.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra {

/// As `CpOptions`, with a rank for each mode.
struct TuckerOptions {
  Shape ranks;
  std::size_t maxIterations = 500;
  double tolerance = 1e-6;
  std::uint64_t seed = 1;
  std::optional<std::size_t> starts{};
  TuckerPtr initial{};
  bool plain = false;
  Precision precision = Precision::Float64;
  std::optional<std::uint64_t> memoryLimit{};
  FitObserver onIteration{};
  bool absentUnknown = false;

  bool isPlain() const { return plain || tolerance == 0; }
};

struct TuckerResult {
  TuckerModel model;
  FitRun run;
  std::vector<std::string> warnings;
};

/// Checks the data and the ranks, from their facts alone, and says what a run would take.
MemoryPlan planTucker(const Backend& backend, const Shape& shape, const Statistics& statistics,
                      const TuckerOptions& options);

/// Higher-order orthogonal iteration, or where cells are unknown least squares over the others,
/// which only the CPU has. It stops as `fitCp` does.
TuckerResult fitTucker(const Backend& backend, const TensorPtr& tensor, TuckerOptions options,
                       const Job& job = {});

}  // namespace fibra
