#include "fibra/decompose/cp/huber_errors.hpp"

#include <cmath>

namespace fibra {

HuberErrors::HuberErrors(const CpProblem& problem, double valueScale, const Job& job)
    : passes_(problem.backend, problem.tensor, problem.options.precision, job),
      valueScale_(valueScale),
      hasZeros_(!problem.options.absentUnknown && !problem.tensor->isFull()) {}

RowEquations HuberErrors::of(std::size_t mode, std::span<const Matrix> factors,
                             double noise) const {
  const std::size_t count = passes_.values(mode).size();
  Buffer<double> weights(count);
  Buffer<double> weighted(count);
  passes_.sumOver(mode, factors, [&](std::size_t e, double x, double m) {
    const double weight =
        kThreshold * noise / std::max(std::abs(x * valueScale_ - m), kThreshold * noise);
    weights[e] = hasZeros_ ? weight - 1 : weight;
    weighted[e] = weight * x * valueScale_;
    return 0.0;
  });
  std::vector<Matrix> pairs(factors.size());
  std::vector<const Matrix*> all;
  for (const Matrix& factor : factors) {
    if (all.size() != mode) pairs[all.size()] = pairedColumns(factor);
    all.push_back(&factor);
  }
  const std::size_t rank = factors[0].columns();
  return {passes_.mttkrp(mode, std::move(weighted), factors),
          hasZeros_ ? gramProduct(all, mode) : Matrix(rank, rank),
          passes_.mttkrp(mode, std::move(weights), pairs)};
}

HuberErrors::Sums HuberErrors::measure(std::span<const Matrix> factors, double modelSquare,
                                       double penalty, double noise) const {
  // The values have a mean square of 1.
  constexpr double kLeastNoise = 1e-7;
  constexpr int kMostRounds = 30;
  Buffer<double> residuals(passes_.values(0).size());
  const double stored = passes_.sumOver(0, factors, [&](std::size_t e, double x, double m) {
    residuals[e] = x * valueScale_ - m;
    return m * m;
  });
  const double zeros = hasZeros_ ? std::max(modelSquare - stored, 0.0) : 0;
  const double budget = 2 * kNoiseTerm * static_cast<double>(residuals.size());
  for (int round = 0; round < kMostRounds; ++round) {
    double inside = zeros + penalty;
    double outside = 0;
    for (const double residual : residuals) {
      const bool near = std::abs(residual) <= kThreshold * noise;
      inside += near ? residual * residual : 0;
      outside += near ? 0 : kThreshold * kThreshold;
    }
    const double next = std::max(
        outside < 0.9 * budget ? std::sqrt(inside / (budget - outside)) : 2 * noise, kLeastNoise);
    if (std::abs(std::exchange(noise, next) - next) < 1e-4 * next) break;
  }
  Sums sums{noise, zeros, zeros};
  for (const double residual : residuals) {
    const double clipped = std::min(std::abs(residual), kThreshold * noise);
    sums.loss += clipped * (2 * std::abs(residual) - clipped);
    sums.squares += residual * residual;
  }
  return sums;
}

}  // namespace fibra
