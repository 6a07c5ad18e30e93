#include "fibra/decompose/cp/als_state.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/trace.hpp"
#include "fibra/compute/factor_set.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/iteration.hpp"
#include "fibra/decompose/pseudo_inverse.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra {
namespace {

/// Stored columns keep their norms within this factor of 1, so that a product of seven fits FP32.
constexpr double kNormDrift = 16;
/// A column this much smaller than predicted is a component that has died.
constexpr double kDeadNorm = 1e-30;

}  // namespace

AlsState::AlsState(CpWorkspace& workspace, std::size_t order, Precision precision,
                   double tensorNorm, Trace* trace)
    : workspace_(workspace),
      trace_(trace),
      tensorNorm_(tensorNorm),
      // Below these, an eigenvalue would magnify the MTTKRP's rounding past the size of the data.
      cutoff_(precision == Precision::Float64 ? 1e-13 : 2e-7),
      factors_(order) {}

void AlsState::adopt(std::vector<double> storedWeights) {
  for (std::size_t n = 0; n < factors_.size(); ++n) factors_[n] = describe(workspace_.gram(n));
  weights_ = std::move(storedWeights);
  std::ranges::transform(weights_, normProduct(factors_.size()), weights_.begin(),
                         std::multiplies());
}

AlsState::Factor AlsState::describe(const Matrix& gram) {
  const std::size_t rank = gram.rows();
  Factor factor{std::vector<double>(rank), cosinesOf(gram, kDeadNorm)};
  for (std::size_t r = 0; r < rank; ++r) {
    const double norm = std::sqrt(gram(r, r));
    if (!std::isfinite(norm)) {
      throw Error("The factors grew past the range of the numbers. Try FP64, or a lower rank.");
    }
    factor.norms[r] = norm > kDeadNorm ? norm : 0;
  }
  return factor;
}

Matrix AlsState::cosineProduct(std::size_t skipped) const {
  Matrix product(weights_.size(), weights_.size(), 1);
  for (std::size_t n = 0; n < factors_.size(); ++n) {
    if (n != skipped) multiplyElements(product, factors_[n].cosines);
  }
  return product;
}

std::vector<double> AlsState::normProduct(std::size_t skipped) const {
  std::vector<double> norms(weights_.size(), 1);
  for (std::size_t n = 0; n < factors_.size(); ++n) {
    if (n == skipped) continue;
    for (std::size_t r = 0; r < norms.size(); ++r) norms[r] *= factors_[n].norms[r];
  }
  return norms;
}

/// A new column's norm is its weight, so dividing by the last weight leaves it near 1. Before there
/// is a weight, the transform is made to leave the MTTKRP's magnitude as it is.
std::vector<double> AlsState::columnScales(const Matrix& transform) const {
  const double heaviest = std::ranges::max(weights_);
  std::vector<double> scales(weights_.size());
  for (std::size_t r = 0; r < scales.size(); ++r) {
    double magnitude = std::max(weights_[r], 1e-6 * heaviest);
    if (heaviest == 0) {
      for (std::size_t s = 0; s < scales.size(); ++s) {
        magnitude = std::max(magnitude, std::abs(transform(s, r)));
      }
    }
    scales[r] = unitScale(magnitude);
  }
  return scales;
}

void AlsState::keepNormsNearOne(std::size_t mode) {
  std::vector<double>& norms = factors_[mode].norms;
  const auto drifted = [](double norm) {
    return norm > kNormDrift || (norm > 0 && norm < 1 / kNormDrift);
  };
  if (std::ranges::none_of(norms, drifted)) return;
  std::vector<double> scales(norms.size());
  for (std::size_t r = 0; r < norms.size(); ++r) {
    scales[r] = unitScale(norms[r]);
    norms[r] *= scales[r];
  }
  workspace_.scaleColumns(mode, scales);
}

bool AlsState::update(std::size_t mode) {
  workspace_.beginMttkrp(mode);
  const std::size_t rank = weights_.size();
  // With H the cosine product and P the others' norms, the solution is MTTKRP · P⁻¹ · H⁺.
  const Matrix others = cosineProduct(mode);
  const std::vector<double> otherNorms = normProduct(mode);
  auto [transform, singular] = [&] {
    const TraceScope scope(trace_, {.name = "Invert Gram product", .flops = rank * rank * rank});
    return pseudoInverse(others, cutoff_);
  }();
  for (std::size_t s = 0; s < rank; ++s) {
    for (double& value : transform.row(s)) value = quotientOrZero(value, otherNorms[s]);
  }
  const std::vector<double> scales = columnScales(transform);
  for (std::size_t s = 0; s < rank; ++s) {
    for (std::size_t r = 0; r < rank; ++r) transform(s, r) *= scales[r];
  }

  accept(mode, workspace_.updateFactor(mode, transform), scales);
  return singular;
}

void AlsState::weigh(std::size_t mode, std::vector<double> weights) {
  // A step of no sweeps changes nothing, and gives each component's inner product with X.
  const std::size_t rank = weights.size();
  const std::vector<double> ones(rank, 1);
  const FactorUpdate same = workspace_.updateNonNegative(mode, {ones, ones, Matrix(rank, rank), 0});
  const std::vector<double> norms = normProduct(factors_.size());
  const Matrix cosines = cosineProduct(factors_.size());
  double inner = 0;
  double square = 0;
  for (std::size_t r = 0; r < rank; ++r) {
    inner += weights[r] * quotientOrZero(same.innerProducts[r], norms[r]);
    for (std::size_t s = 0; s < rank; ++s) square += weights[r] * weights[s] * cosines(r, s);
  }
  for (double& weight : weights) weight *= quotientOrZero(std::abs(inner), square);
  weights_ = std::move(weights);
}

void AlsState::updateNonNegative(std::size_t mode, std::size_t sweeps) {
  // Row by row, it minimises ½ a H aᵀ − a · m P⁻¹ over a ≥ 0, where the stored row is a ∘ scales.
  const std::size_t rank = weights_.size();
  const double heaviest = std::ranges::max(weights_);
  std::vector<double> scales(rank);
  for (std::size_t r = 0; r < rank; ++r)
    scales[r] = unitScale(std::max(weights_[r], 1e-6 * heaviest));
  NonNegativeStep step{scales, normProduct(mode), cosineProduct(mode), sweeps};
  for (std::size_t r = 0; r < rank; ++r) {
    step.startScales[r] = quotientOrZero(weights_[r] * scales[r], factors_[mode].norms[r]);
    step.mttkrpScales[r] = quotientOrZero(scales[r], step.mttkrpScales[r]);
    for (std::size_t q = 0; q < rank; ++q)
      step.coupling(r, q) *= q == r ? 0 : scales[r] / scales[q];
  }
  accept(mode, workspace_.updateNonNegative(mode, step), scales);
  reviveColumns(mode);
}

/// A column of zeros would stay so. With a weight of 0, a random one leaves the model as it is.
void AlsState::reviveColumns(std::size_t mode) {
  const std::vector<double>& norms = factors_[mode].norms;
  if (std::ranges::count(norms, 0.0) == 0) return;
  if (DeviceFactors* device = workspace_.deviceFactors()) {
    for (std::size_t r = 0; r < norms.size(); ++r) {
      if (norms[r] == 0) device->draw(mode, {Random(++revivals_, r), r, 1});
    }
    workspace_.scaleColumns(mode, UnitColumns(device->measure(mode), ColumnSize::Norm).multipliers);
  } else {
    Matrix factor = workspace_.factor(mode);
    for (std::size_t r = 0; r < norms.size(); ++r) {
      if (norms[r] == 0) randomizeColumn(factor, r, ++revivals_, 0);
    }
    normalizeColumns(factor, ColumnSize::Norm);
    workspace_.setFactor(mode, std::move(factor));
  }
  factors_[mode] = describe(workspace_.gram(mode));
}

void AlsState::accept(std::size_t mode, const FactorUpdate& updated,
                      std::span<const double> scales) {
  const std::size_t rank = weights_.size();
  const std::vector<double> otherNorms = normProduct(mode);
  const Factor& factor = factors_[mode] = describe(updated.gram);
  innerBefore_ = std::exchange(inner_, 0);
  for (std::size_t r = 0; r < rank; ++r) {
    weights_[r] = factor.norms[r] / scales[r];
    inner_ += quotientOrZero(updated.innerProducts[r], scales[r] * otherNorms[r]);
  }
  measureFit(mode);
  keepNormsNearOne(mode);
}

void AlsState::relax(std::size_t mode, double step) {
  const Factor before = std::exchange(factors_[mode], describe(workspace_.gram(mode)));
  for (std::size_t r = 0; r < weights_.size(); ++r)
    weights_[r] *= quotientOrZero(factors_[mode].norms[r], before.norms[r]);
  inner_ += step * (inner_ - innerBefore_);
  measureFit(mode);
}

/// ‖X − M‖² = ‖X‖² − 2⟨X, M⟩ + ‖M‖²
void AlsState::measureFit(std::size_t mode) {
  const std::size_t rank = weights_.size();
  const Matrix others = cosineProduct(mode);
  const Factor& factor = factors_[mode];
  double modelSquare = 0;
  for (std::size_t r = 0; r < rank; ++r) {
    for (std::size_t s = 0; s < rank; ++s) {
      modelSquare += weights_[r] * weights_[s] * others(r, s) * factor.cosines(r, s);
    }
  }
  fit_ = fitOfShare(1 + (modelSquare - 2 * inner_) / (tensorNorm_ * tensorNorm_));
}

std::vector<double> AlsState::storedWeights() const {
  std::vector<double> weights = normProduct(factors_.size());
  std::ranges::transform(weights_, weights, weights.begin(), quotientOrZero);
  return weights;
}

}  // namespace fibra
