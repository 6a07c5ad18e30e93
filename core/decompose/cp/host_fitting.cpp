#include "fibra/decompose/cp/host_fitting.hpp"

#include <cmath>
#include <numeric>

#include "fibra/decompose/algebra.hpp"

namespace fibra {

Matrix HostWorkspace::gram(std::size_t mode) const {
  return crossProduct(factors[mode], factors[mode]);
}

void HostWorkspace::scaleColumns(std::size_t mode, std::span<const double> scales) {
  fibra::scaleColumns(factors[mode], scales);
}

std::unique_ptr<Lookahead> HostWorkspace::lookahead() {
  return std::make_unique<HostLookahead<double>>(
      factors.size(), factors[0].columns(),
      [this](std::size_t mode) { return factors[mode].values(); }, [](std::size_t /*mode*/) {});
}

std::vector<double> columnNorms(const Matrix& factor) {
  std::vector<double> norms(factor.columns());
  for (std::size_t i = 0; i < factor.rows(); ++i) {
    for (std::size_t r = 0; r < norms.size(); ++r) norms[r] += factor(i, r) * factor(i, r);
  }
  for (double& norm : norms) norm = std::sqrt(norm);
  return norms;
}

HostFitting::HostFitting(const CpProblem& problem) : CpFittingOn(problem) {
  workspace_ = std::make_unique<HostWorkspace>(order());
}

std::vector<double> HostFitting::columnSizes(std::size_t mode) const {
  return columnNorms(factors()[mode]);
}

bool HostFitting::setStartingFactors(std::size_t start, ColumnSize size) {
  const bool fromModel = startsFromModel(problem_.tensor->modes(), options(), start);
  std::vector<double> weights =
      fromModel ? startingWeights(options()) : std::vector(options().rank, 1.0);
  for (std::size_t n = 0; n < order(); ++n) {
    const std::vector<double> sizes = setStart(start, n, size);
    if (fromModel) std::ranges::transform(weights, sizes, weights.begin(), std::multiplies());
  }
  for (double& weight : weights) weight = fromModel ? std::abs(weight) * valueScale_ : 1;
  absorb(std::move(weights));
  return fromModel;
}

void HostFitting::setConstant(double value) {
  for (std::size_t n = 0; n < order(); ++n)
    factors()[n] = Matrix(problem_.tensor->length(n), 1, n == 0 ? value : 1);
}

void HostFitting::absorb(std::vector<double> weights) {
  for (double& weight : weights) weight = std::pow(weight, 1.0 / static_cast<double>(order()));
  for (std::size_t n = 0; n < order(); ++n) workspace_->scaleColumns(n, weights);
}

double HostFitting::balance() {
  const auto free = static_cast<double>(order() - options().fixedModes.size());
  std::vector<std::vector<double>> norms(order());
  std::vector<double> means(rank(), 1);
  for (std::size_t n = 0; n < order(); ++n) {
    if (!isFixed(options(), n)) norms[n] = columnSizes(n);
    for (std::size_t r = 0; r < norms[n].size(); ++r) means[r] *= std::pow(norms[n][r], 1 / free);
  }
  for (std::size_t n = 0; n < order(); ++n) {
    for (std::size_t r = 0; r < norms[n].size(); ++r)
      norms[n][r] = means[r] > 0 ? means[r] / norms[n][r] : 1;
    if (!norms[n].empty()) workspace_->scaleColumns(n, norms[n]);
  }
  return free * std::inner_product(means.begin(), means.end(), means.begin(), 0.0);
}

double HostFitting::modelSquare() const {
  Matrix terms(rank(), rank(), 1);
  for (std::size_t n = 0; n < order(); ++n) multiplyElements(terms, workspace_->gram(n));
  return std::reduce(terms.values().begin(), terms.values().end());
}

}  // namespace fibra
