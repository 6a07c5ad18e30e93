#include "fibra/decompose/cp/column_shapes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace fibra {
namespace {

constexpr int kAdmmRounds = 12;

/// Pools adjacent violators over the first `count` values that `at` gives. Returns the error of
/// each prefix's rising fit, and with `writes` leaves the last one in the values.
template <class At>
std::vector<double> risingFits(std::span<double> values, std::span<const double> weights,
                               std::size_t count, At at, bool writes) {
  struct Pool {
    double mean;
    double weight;
    std::size_t end;
  };
  std::vector<Pool> pools;
  std::vector<double> errors(count + 1);
  for (std::size_t k = 0; k < count; ++k) {
    Pool last{values[at(k)], weights[at(k)], k + 1};
    errors[k + 1] = errors[k];
    for (; !pools.empty() && pools.back().mean > last.mean; pools.pop_back()) {
      const auto [mean, weight, end] = pools.back();
      const double share = weight / (weight + last.weight);
      errors[k + 1] += share * last.weight * (mean - last.mean) * (mean - last.mean);
      last = {last.mean + share * (mean - last.mean), weight + last.weight, k + 1};
    }
    pools.push_back(last);
  }
  for (std::size_t k = 0; const Pool& pool : pools) {
    while (writes && k < pool.end) values[at(k++)] = pool.mean;
  }
  return errors;
}

/// The column without smoothing, for these d and t.
void project(const ColumnProblem& problem, std::span<const double> d, std::span<const double> t,
             std::span<double> column) {
  for (std::size_t i = 0; i < column.size(); ++i) {
    const double shrunk = problem.nonNegative
                              ? t[i] - problem.shrinking
                              : t[i] - std::clamp(t[i], -problem.shrinking, problem.shrinking);
    column[i] = shrunk / d[i];
  }
  if (problem.unimodal) makeUnimodal(column, d);
  for (double& value : column) value = problem.nonNegative ? std::max(value, 0.0) : value;
}

double objectiveOf(const ColumnProblem& problem, std::span<const double> column) {
  double sum = problem.smoothing * problem.roughness->of(column) / 2;
  for (std::size_t i = 0; i < column.size(); ++i)
    sum += (problem.d[i] * column[i] / 2 - problem.t[i]) * column[i] +
           problem.shrinking * std::abs(column[i]);
  return sum;
}

/// With `warm`, the dual starts where an optimal column would stay as it is.
std::vector<double> byAdmm(const ColumnProblem& problem, std::vector<double> column, bool warm) {
  const std::size_t count = column.size();
  const double mean = std::reduce(problem.d.begin(), problem.d.end()) / static_cast<double>(count);
  const double step = mean * std::sqrt(1 + problem.smoothing / mean);
  const std::vector<double> steps(count, step);
  std::vector<double> dual = problem.roughness->gradient(column);
  std::vector<double> work(count);
  for (std::size_t i = 0; i < count; ++i) {
    dual[i] = warm ? problem.t[i] - problem.d[i] * column[i] - problem.smoothing * dual[i] : 0;
    work[i] = problem.d[i] + step;
  }
  const Roughness::Solver solver(*problem.roughness, work, problem.smoothing);
  for (int round = 0; round < kAdmmRounds; ++round) {
    for (std::size_t i = 0; i < count; ++i) work[i] = problem.t[i] + step * column[i] - dual[i];
    solver.solve(work);
    for (std::size_t i = 0; i < count; ++i) work[i] = step * work[i] + dual[i];
    project(problem, steps, work, column);
    for (std::size_t i = 0; i < count; ++i) dual[i] = work[i] - step * column[i];
  }
  return column;
}

}  // namespace

double makeUnimodal(std::span<double> values, std::span<const double> weights) {
  const std::size_t count = values.size();
  const auto backwards = [count](std::size_t k) { return count - 1 - k; };
  const std::vector<double> rising = risingFits(values, weights, count, std::identity(), false);
  const std::vector<double> falling = risingFits(values, weights, count, backwards, false);
  std::size_t peak = 0;
  for (std::size_t k = 0; k <= count; ++k) {
    if (rising[k] + falling[count - k] < rising[peak] + falling[count - peak]) peak = k;
  }
  risingFits(values, weights, peak, std::identity(), true);
  risingFits(values, weights, count - peak, backwards, true);
  return rising[peak] + falling[count - peak];
}

Roughness::Roughness(std::size_t rows, std::span<const double> positions) : rows_(rows) {
  const auto gap = [&](std::size_t i) {
    if (positions.size() != rows) return 1.0;
    return std::max((positions[i + 1] - positions[i]) * static_cast<double>(rows - 1) /
                        (positions.back() - positions[0]),
                    1e-3);
  };
  for (std::size_t i = 0; i + 2 < rows; ++i) {
    const double scale = std::sqrt(2 / (gap(i) + gap(i + 1)));
    stencils_.push_back({scale / gap(i), -scale / gap(i) - scale / gap(i + 1), scale / gap(i + 1)});
  }
}

double Roughness::of(std::span<const double> column) const {
  double sum = 0;
  for (std::size_t i = 0; i < stencils_.size(); ++i) {
    const double bend =
        std::inner_product(stencils_[i].begin(), stencils_[i].end(), &column[i], 0.0);
    sum += bend * bend;
  }
  return sum;
}

std::vector<double> Roughness::gradient(std::span<const double> column) const {
  std::vector<double> sums(rows_);
  for (std::size_t i = 0; i < stencils_.size(); ++i) {
    const double bend =
        std::inner_product(stencils_[i].begin(), stencils_[i].end(), &column[i], 0.0);
    for (std::size_t k = 0; k < 3; ++k) sums[i + k] += bend * stencils_[i][k];
  }
  return sums;
}

Roughness::Solver::Solver(const Roughness& roughness, std::span<const double> diagonal,
                          double strength)
    : bands_(diagonal.size() + 2) {
  for (std::size_t i = 0; i < roughness.stencils_.size(); ++i) {
    const std::array<double, 3>& stencil = roughness.stencils_[i];
    for (std::size_t k = 0; k < 3; ++k) {
      for (std::size_t j = k; j < 3; ++j)
        bands_[i + k][j - k] += strength * stencil[k] * stencil[j];
    }
  }
  for (std::size_t i = 0; i < diagonal.size(); ++i) {
    auto& [pivot, next, beyond] = bands_[i];
    pivot = std::max(pivot + diagonal[i], diagonal[i]);
    bands_[i + 1][0] -= next * next / pivot;
    bands_[i + 1][1] -= next * beyond / pivot;
    bands_[i + 2][0] -= beyond * beyond / pivot;
    next /= pivot;
    beyond /= pivot;
  }
}

void Roughness::Solver::solve(std::span<double> right) const {
  const std::size_t count = right.size();
  for (std::size_t i = 1; i < count; ++i)
    right[i] -= bands_[i - 1][1] * right[i - 1] + (i > 1 ? bands_[i - 2][2] * right[i - 2] : 0);
  for (std::size_t i = count; i-- > 0;) {
    right[i] = right[i] / bands_[i][0] - (i + 1 < count ? bands_[i][1] * right[i + 1] : 0) -
               (i + 2 < count ? bands_[i][2] * right[i + 2] : 0);
  }
}

double Roughness::strengthFor(const std::vector<std::vector<double>>& columns) const {
  const std::vector<double> ones(rows_, 1);
  const auto score = [&](double strength) {
    const Solver solver(*this, ones, strength);
    // The degrees of freedom that are taken away, as for even spacing.
    double taken = 0;
    for (std::size_t k = 1; k + 1 < rows_; ++k) {
      const double damping =
          strength * std::pow(2 - 2 * std::cos(std::numbers::pi * (static_cast<double>(k) + 0.5) /
                                               static_cast<double>(rows_)),
                              2);
      taken += damping / (1 + damping);
    }
    double missed = 0;
    for (const std::vector<double>& column : columns) {
      std::vector<double> smooth = column;
      solver.solve(smooth);
      for (std::size_t i = 0; i < rows_; ++i)
        missed += (column[i] - smooth[i]) * (column[i] - smooth[i]);
    }
    return missed / std::max(taken * taken, 1e-30);
  };
  std::array<double, 21> strengths{};
  for (std::size_t k = 0; k < strengths.size(); ++k)
    strengths[k] = std::pow(10, static_cast<double>(k) / 2 - 2);
  std::array<double, strengths.size()> scores{};
  std::ranges::transform(strengths, scores.begin(), score);
  return strengths[std::ranges::min_element(scores) - scores.begin()];
}

void ColumnProblem::solve(std::span<double> column) const {
  if (smoothing == 0) return project(*this, d, t, column);
  std::vector<double> smooth = t;
  Roughness::Solver(*roughness, d, smoothing).solve(smooth);
  if (!nonNegative && !unimodal && shrinking == 0) {
    std::ranges::copy(smooth, column.begin());
    return;
  }
  const auto admitted = [&](std::vector<double> values, double shrunk) {
    std::ranges::transform(values, d, values.begin(), std::multiplies());
    project(
        {.d = {}, .t = {}, .shrinking = shrunk, .nonNegative = nonNegative, .unimodal = unimodal},
        d, values, values);
    return values;
  };
  const auto objective = [&](const std::vector<double>& a) { return objectiveOf(*this, a); };
  // ADMM need not descend, least of all over unimodal columns, so the best of all is kept.
  const std::vector<double> present = admitted({column.begin(), column.end()}, 0);
  smooth = admitted(smooth, shrinking);
  const bool goesOn = objective(present) <= objective(smooth);
  const std::vector<double>& start = goesOn ? present : smooth;
  std::vector<double> next = byAdmm(*this, start, goesOn);
  if (goesOn && !(objective(next) <= objective(start))) next = byAdmm(*this, start, false);
  std::ranges::copy(objective(next) <= objective(start) ? next : start, column.begin());
}

}  // namespace fibra
