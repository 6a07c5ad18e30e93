#pragma once

#include "fibra/base/random.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/decompose/cp_als.hpp"
#include "fibra/decompose/diagnostics/rank_choice.hpp"
#include "fibra/io/read.hpp"
#include "fibra/testing/support.hpp"

/// Data whose model is known.
namespace fibra::testing {

inline CpResult fit(const TensorPtr& tensor, const CpOptions& options, const Job& job = {}) {
  return fitCp(*makeCpuBackend(), tensor, options, job);
}

inline SweepRun sweep(const TensorPtr& tensor, const CpOptions& options, const Job& job = {}) {
  std::vector<SweptRank> ranks;
  for (const CpResult& result : sweepRanks(*makeCpuBackend(), tensor, 1, options, job))
    ranks.push_back({result.model.weights, result.run, result.warnings});
  return suggestRank(ranks, tensor->shape(), statisticsOf(tensor->values()));
}

using Position = std::span<const Index>;

/// Every cell of `shape` to which `valueAt` gives a value other than NaN.
inline TensorPtr fullTensor(const Shape& shape, const std::function<double(Position)>& valueAt) {
  Coordinates entries(shape.size());
  std::vector<Index> position(shape.size());
  for (std::size_t n = 0; n < shape.size();) {
    if (const double value = valueAt(position); !std::isnan(value)) entries.add(position, value);
    for (n = 0; n < shape.size() && ++position[n] == shape[n]; ++n) position[n] = 0;
  }
  return std::make_shared<const SparseTensor>(unlabelledModes(shape), std::move(entries));
}

/// With factors from [−1, 1), or from [0, 1) and half of them zero.
inline CpModel plantedModel(const Shape& shape, std::size_t rank, double size = 1,
                            bool nonNegative = false) {
  CpModel model{unlabelledModes(shape), std::vector(rank, size), {}};
  for (std::size_t n = 0; n < shape.size(); ++n) {
    for (double& value : model.factors.emplace_back(randomMatrix(shape[n], rank, n + 40)).values())
      value = nonNegative ? std::max(value, 0.0) : value;
  }
  return model;
}

/// A `share` of the model's cells, with uniform noise of up to ± `noise`.
inline TensorPtr observed(const CpModel& model, double noise = 0, double share = 1) {
  Random random(7);
  return fullTensor(shapeOf(model.modes), [&](Position position) {
    const double value = model.valueAt(position) + noise * (2 * random.uniform() - 1);
    return random.uniform() < share ? value : NAN;
  });
}

inline TensorPtr planted(const Shape& shape, std::size_t rank, double size = 1) {
  return observed(plantedModel(shape, rank, size));
}

/// From the definition, cell by cell.
template <class Model>
double trueFit(const SparseTensor& tensor, const Model& model) {
  const TensorPtr dense =
      fullTensor(tensor.shape(), [&](Position position) { return model.valueAt(position); });
  std::vector<double> residuals(dense->values().begin(), dense->values().end());
  for (std::size_t stored = 0; stored < tensor.entryCount(); ++stored) {
    std::size_t cell = 0;
    for (std::size_t n = 0; n < tensor.order(); ++n)
      cell = cell * tensor.length(n) + tensor.indices(n)[stored];
    residuals[cell] -= tensor.values()[stored];
  }
  return 1 - statisticsOf(residuals).norm / statisticsOf(tensor.values()).norm;
}

}  // namespace fibra::testing
