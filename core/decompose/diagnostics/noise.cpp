#include "fibra/decompose/diagnostics/noise.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/parallel.hpp"

namespace fibra {
namespace {

/// The bounds below are approached from either side in small data.
constexpr double kMargin = 1.25;
/// Of the variance about the mean. Rounding and unfinished fits account for less.
constexpr double kLeastGain = 1e-6;

double cellsFitted(const FitRun& run, const Shape& shape, const Statistics& statistics) {
  const auto entries = static_cast<double>(statistics.entries);
  return run.absentUnknown ? entries : entries / density(shape, statistics.entries);
}

}  // namespace

double gainOf(const FitRun& run) { return run.logLikelihood.value_or(run.varianceExplained()); }

double gainOfMean(const FitRun& run, const Shape& shape, const Statistics& statistics) {
  const double cells = cellsFitted(run, shape, statistics);
  if (run.constantLikelihood) return *run.constantLikelihood;
  if (run.logLikelihood) return statistics.sum * (std::log(statistics.sum / cells) - 1);
  return std::pow(statistics.sum / statistics.norm, 2) / cells;
}

/// The best rank-1 fit to white noise of variance σ² gains about σ² (Σ √length)²: for a matrix that
/// is the Marchenko-Pastur edge. Sparse noise also gives up a few whole entries.
double noiseGain(const FitRun& run, std::size_t rank, const Shape& shape,
                 const Statistics& statistics, double largestResidual) {
  double roots = 0;
  double numbers = 0;
  for (const Index length : shape) {
    roots += std::sqrt(length);
    numbers += (length - 1.0) * static_cast<double>(rank);
  }
  // Twice the log-likelihood takes the place of the squares over σ².
  if (run.logLikelihood) return kMargin * run.dispersion * roots * roots / 2;
  const double cells = cellsFitted(run, shape, statistics);
  const double variance = (1 - run.varianceExplained()) / std::max(cells - numbers, cells / 4);
  return std::max(
      kMargin * variance * roots * roots + 4 * std::pow(largestResidual / statistics.norm, 2),
      std::max(kLeastGain * (1 - gainOfMean(run, shape, statistics)), 1e-12));
}

double largestResidual(const SparseTensor& tensor, const Model& model) {
  constexpr std::size_t kBlock = 1 << 14;
  std::vector<double> largest(tensor.entryCount() / kBlock + 1);
  parallelBlocks(tensor.entryCount(), kBlock, [&](std::size_t begin, std::size_t end) {
    double most = 0;
    for (std::size_t e = begin; e < end; ++e)
      most = std::max(most, std::abs(tensor.values()[e] - model.valueAt(tensor.position(e))));
    largest[begin / kBlock] = most;
  });
  return std::ranges::max(largest);
}

bool standsAboveNoise(const FitRun& run, std::size_t rank, const Shape& shape,
                      const Statistics& statistics) {
  return gainOf(run) - gainOfMean(run, shape, statistics) >
         static_cast<double>(rank) * run.noiseGain;
}

}  // namespace fibra
