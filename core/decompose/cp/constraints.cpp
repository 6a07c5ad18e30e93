#include "fibra/decompose/cp/constraints.hpp"

#include <cmath>
#include <numeric>

#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/cp/host_fitting.hpp"

namespace fibra {
namespace {

using enum Constraint::Kind;

/// In standard deviations of a loading's noise.
constexpr double kUsualSparsity = 1.5;
constexpr int kColumnSweeps = 3;

std::vector<double> columnOf(const Matrix& factor, std::size_t r, double scale = 1) {
  std::vector<double> column(factor.rows());
  for (std::size_t i = 0; i < column.size(); ++i) column[i] = factor(i, r) * scale;
  return column;
}

/// The product of the column norms of all factors but one.
std::vector<double> normsWithout(std::span<const Matrix> factors, std::size_t skipped,
                                 double scale) {
  std::vector<double> norms(factors[0].columns(), scale);
  for (std::size_t n = 0; n < factors.size(); ++n) {
    if (n != skipped)
      std::ranges::transform(norms, columnNorms(factors[n]), norms.begin(), std::multiplies());
  }
  return norms;
}

}  // namespace

void descendColumns(Matrix& factor, const RowEquations& equations, std::span<const double> ridges,
                    const std::function<void(ColumnProblem&, std::size_t r)>& complete) {
  const std::size_t rank = factor.columns();
  for (std::size_t step = 0; step < kColumnSweeps * rank; ++step) {
    const std::size_t r = step % rank;
    ColumnProblem problem{std::vector<double>(factor.rows()), columnOf(equations.right, r)};
    for (std::size_t i = 0; i < factor.rows(); ++i) {
      problem.d[i] = equations.gram(i, r, r) + ridges[r];
      for (std::size_t s = 0; s < rank; ++s)
        problem.t[i] -= s == r ? 0 : equations.gram(i, r, s) * factor(i, s);
    }
    const double largest = std::ranges::max(problem.d);
    if (!(largest > 0)) continue;
    for (double& d : problem.d) d = std::max(d, 1e-11 * largest);
    complete(problem, r);
    std::vector<double> column = columnOf(factor, r);
    problem.solve(column);
    // A column of zeros would stay so, and a slight one can grow again.
    const bool died = std::ranges::all_of(column, [](double value) { return value == 0; });
    const double slight = died ? quotientOrZero(1e-7, columnNorms(factor)[r]) : 0;
    for (std::size_t i = 0; i < factor.rows(); ++i)
      factor(i, r) = died ? slight * factor(i, r) : column[i];
  }
}

Constraints::Constraints(const CpOptions& options, const Shape& shape, double known)
    : options_(options), known_(known), modes_(shape.size()) {
  for (const auto& [kind, mode, strength, positions] : options.constraints) {
    OfMode& own = modes_.at(mode);
    if (kind == Smooth) own.roughness.emplace(shape[mode], positions);
    if (kind == Sparse) own.sparse = strength.value_or(kUsualSparsity);
    own.unimodal = own.unimodal || kind == Unimodal;
  }
}

void Constraints::settle(std::vector<Matrix>& factors) {
  const std::vector<double> weights = normsWithout(factors, factors.size(), 1);
  std::optional<std::size_t> turnable;
  for (std::size_t n = 0; n < factors.size(); ++n) {
    if (!modes_[n].unimodal && !isFixed(options_, n) && hasFreeSigns(options_, n)) turnable = n;
  }
  for (std::size_t n = 0; n < factors.size(); ++n) {
    OfMode& own = modes_[n];
    const std::vector<double> norms = columnNorms(factors[n]);
    std::vector<std::vector<double>> columns(norms.size());
    for (std::size_t r = 0; r < norms.size(); ++r)
      columns[r] = columnOf(factors[n], r, quotientOrZero(weights[r], norms[r]));
    if (own.roughness && !settled_) {
      const std::optional asked = options_.find(Smooth, n)->strength;
      own.smooth = asked ? *asked : own.roughness->strengthFor(columns);
    }
    if (!own.unimodal || !turnable || isFixed(options_, n) || !hasFreeSigns(options_, n)) continue;
    const std::vector<double> ones(factors[n].rows(), 1);
    std::vector<double> signs(norms.size());
    for (std::size_t r = 0; r < signs.size(); ++r) {
      std::vector<double> turned = columnOf(factors[n], r, -quotientOrZero(weights[r], norms[r]));
      signs[r] = makeUnimodal(turned, ones) < makeUnimodal(columns[r], ones) ? -1 : 1;
    }
    scaleColumns(factors[n], signs);
    scaleColumns(factors[*turnable], signs);
  }
  settled_ = true;
}

std::vector<Constraints::Sums> Constraints::measure(const Matrix& factor, std::size_t mode) const {
  const OfMode& own = modes_[mode];
  std::vector<Sums> sums(factor.columns());
  if (!own.roughness && own.sparse == 0) return sums;
  const std::vector<double> norms = columnNorms(factor);
  for (std::size_t r = 0; r < sums.size(); ++r) {
    const std::vector<double> unit = columnOf(factor, r, quotientOrZero(1, norms[r]));
    if (own.roughness) sums[r].smoothing = own.smooth * own.roughness->of(unit);
    for (const double value : unit) sums[r].sparsity += own.sparse * std::abs(value);
  }
  return sums;
}

void Constraints::update(std::vector<Matrix>& factors, std::size_t mode,
                         const RowEquations& equations, std::optional<double> noise) const {
  Matrix& factor = factors[mode];
  const Penalty penalty = penaltyFor(options_, mode);
  const OfMode none;
  const OfMode& own = noise ? modes_[mode] : none;
  const std::vector<double> others = normsWithout(factors, mode, std::sqrt(known_));
  const std::vector<double> norms = columnNorms(factor);
  // The other modes' penalties grow with this mode's norms, as a ridge does.
  std::vector<double> ridges(norms.size(), penalty.ridge);
  for (std::size_t n = 0; noise && n < factors.size(); ++n) {
    if (n == mode) continue;
    const std::vector<Sums> sums = measure(factors[n], n);
    for (std::size_t r = 0; r < sums.size(); ++r)
      ridges[r] += others[r] * (others[r] * sums[r].smoothing +
                                *noise * sums[r].sparsity / std::max(norms[r], 1e-9));
  }
  if (!penalty.nonNegative && !own.roughness && own.sparse == 0 && !own.unimodal)
    return equations.solve(factor, ridges);
  descendColumns(factor, equations, ridges, [&](ColumnProblem& problem, std::size_t r) {
    problem.roughness = own.roughness ? &*own.roughness : nullptr;
    problem.smoothing = own.smooth * others[r] * others[r];
    problem.shrinking = own.sparse * noise.value_or(0) * others[r];
    problem.nonNegative = penalty.nonNegative;
    problem.unimodal = own.unimodal;
  });
}

Constraints::Sums Constraints::penalties(std::span<const Matrix> factors) const {
  const std::vector<double> weights = normsWithout(factors, factors.size(), std::sqrt(known_));
  Sums all;
  for (std::size_t n = 0; n < factors.size(); ++n) {
    const std::vector<Sums> sums = measure(factors[n], n);
    for (std::size_t r = 0; r < sums.size(); ++r) {
      all.smoothing += weights[r] * weights[r] * sums[r].smoothing;
      all.sparsity += weights[r] * sums[r].sparsity;
    }
  }
  return all;
}

std::vector<AppliedConstraint> Constraints::applied(const Modes& modes) const {
  std::vector<AppliedConstraint> all;
  for (const Constraint& each : options_.constraints) {
    AppliedConstraint& own =
        all.emplace_back(Constraint::kKeys.at(static_cast<std::size_t>(each.kind)),
                         modes[each.mode].title(each.mode));
    if (each.kind != Unimodal)
      own.strength = each.kind == Smooth ? modes_[each.mode].smooth : modes_[each.mode].sparse;
  }
  return all;
}

}  // namespace fibra
