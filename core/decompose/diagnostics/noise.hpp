#pragma once

#include "fibra/models/model.hpp"
#include "fibra/records/fit_run.hpp"
#include "fibra/tensor/sparse_tensor.hpp"
#include "fibra/tensor/statistics.hpp"

/// What a model would gain from noise alone.
namespace fibra {

/// What a fit has gained: its log-likelihood, or for least squares its share of the variance.
double gainOf(const FitRun& run);
/// The same for the model that gives the data's mean to every cell.
double gainOfMean(const FitRun& run, const Shape& shape, const Statistics& statistics);

/// The most that the model's last component could have gained from noise like its residual.
/// `largestResidual` is at least that of any entry.
double noiseGain(const FitRun& run, std::size_t rank, const Shape& shape,
                 const Statistics& statistics, double largestResidual);
double largestResidual(const SparseTensor& tensor, const Model& model);

/// Whether the components, on average, gain more than that over the mean.
bool standsAboveNoise(const FitRun& run, std::size_t rank, const Shape& shape,
                      const Statistics& statistics);

}  // namespace fibra
