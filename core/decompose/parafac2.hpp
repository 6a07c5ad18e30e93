#pragma once

#include "fibra/compute/backend.hpp"
#include "fibra/models/parafac2_model.hpp"
#include "fibra/records/fit_run.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra {

/// The members that it shares with `CpOptions` mean the same.
struct Parafac2Options {
  std::size_t rank = 1;
  std::size_t slices = 0;    ///< The mode whose indices have profiles of their own…
  std::size_t varying = 1;   ///< …along this one.
  bool nonNegative = false;  ///< In the other two modes.
  std::size_t maxIterations = 500;
  double tolerance = 1e-6;
  std::uint64_t seed = 1;
  std::optional<std::size_t> starts{};
  std::shared_ptr<const Parafac2Model> initial{};
  bool plain = false;
  Precision precision = Precision::Float64;
  std::optional<std::uint64_t> memoryLimit{};
  FitObserver onIteration{};

  bool isPlain() const { return plain || tolerance == 0; }
};

struct Parafac2Result {
  ModelPtr model;
  FitRun run;
  std::vector<std::string> warnings;
};

/// Checks the data and the options, from their facts alone, and says what a run would take.
MemoryPlan planParafac2(const Backend& backend, const Shape& shape, const Statistics& statistics,
                        const Parafac2Options& options);

/// A slice has the rows that hold an entry. A stop request returns the model so far.
Parafac2Result fitParafac2(const Backend& backend, const SparseTensor& tensor,
                           const Parafac2Options& options, const Job& job = {});

struct Parafac2Sweep {
  SweepRun run;
  std::vector<ModelPtr> models;  ///< Beside the run's ranks.
};

/// Fits each rank from `lowest` to the options', and suggests one. A stop request returns the ranks
/// that are finished.
Parafac2Sweep sweepParafac2(const Backend& backend, const SparseTensor& tensor, std::size_t lowest,
                            Parafac2Options options, const Job& job = {});

}  // namespace fibra
