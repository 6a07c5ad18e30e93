#include "fibra/findings/rank_tests.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <unsupported/Eigen/SpecialFunctions>

namespace fibra {
namespace {

/// Σ (rank − mean rank)², which ties make less than (n³ − n) / 12.
double spreadOfRanks(std::span<const double> ranks) {
  const double mean = (static_cast<double>(ranks.size()) + 1) / 2;
  return std::transform_reduce(ranks.begin(), ranks.end(), 0.0, std::plus(),
                               [&](double rank) { return (rank - mean) * (rank - mean); });
}

/// P(U ≤ u), from the coefficients of Π (1 − q^(n + i)) / (1 − q^i) for i from 1 to m.
double exactTail(std::size_t m, std::size_t n, std::size_t u) {
  std::vector<double> chance(u + 1);
  chance[0] = 1;
  for (std::size_t i = 1; i <= m; ++i) {
    for (std::size_t k = u; k >= n + i; --k) chance[k] -= chance[k - n - i];
    for (std::size_t k = i; k <= u; ++k) chance[k] += chance[k - i];
    for (double& each : chance) each *= static_cast<double>(i) / static_cast<double>(n + i);
  }
  return std::reduce(chance.begin(), chance.end());
}

}  // namespace

double quantileOf(std::vector<double> values, double share) {
  if (values.empty()) return NAN;
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::ranges::nth_element(values, below);
  const double above =
      below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return std::lerp(*below, above, place - std::floor(place));
}

std::vector<double> ranksOf(std::span<const double> values) {
  std::vector<std::pair<double, std::size_t>> sorted(values.size());
  for (std::size_t k = 0; k < values.size(); ++k) sorted[k] = {values[k], k};
  std::ranges::sort(sorted, {}, &std::pair<double, std::size_t>::first);
  std::vector<double> ranks(values.size());
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    for (++end; end < sorted.size() && sorted[end].first == sorted[first].first;) ++end;
    for (std::size_t k = first; k < end; ++k)
      ranks[sorted[k].second] = static_cast<double>(first + end + 1) / 2;
  }
  return ranks;
}

TestResult kruskalWallis(std::span<const double> values, std::span<const Index> groups,
                         std::size_t groupCount) {
  const std::vector<double> ranks = ranksOf(values);
  const auto n = static_cast<double>(ranks.size());
  std::vector<double> sums(groupCount);
  std::vector<double> counts(groupCount);
  for (std::size_t k = 0; k < ranks.size(); ++k) {
    sums[groups[k]] += ranks[k] - (n + 1) / 2;
    ++counts[groups[k]];
  }
  double between = 0;
  for (std::size_t g = 0; g < groupCount; ++g) between += sums[g] * sums[g] / counts[g];
  const double spread = spreadOfRanks(ranks);
  if (spread == 0) return {NAN, NAN};
  const double h = (n - 1) * between / spread;
  return {h, Eigen::numext::igammac(static_cast<double>(groupCount - 1) / 2, h / 2)};
}

TestResult mannWhitney(std::span<const double> values, std::span<const Index> groups) {
  constexpr double kMostForExact = 8;
  std::vector<double> ranks = ranksOf(values);
  double m = 0;
  double u = 0;
  for (std::size_t k = 0; k < ranks.size(); ++k) {
    if (groups[k] == 0) u += ranks[k] - ++m;
  }
  const double n = static_cast<double>(ranks.size()) - m;
  const double spread = spreadOfRanks(ranks);
  if (spread == 0) return {NAN, NAN};
  const double lesser = std::min(u, m * n - u);
  if (std::min(m, n) <= kMostForExact) {
    std::ranges::sort(ranks);
    if (std::ranges::adjacent_find(ranks) == ranks.end())
      return {u, std::min(1.0, 2 * exactTail(static_cast<std::size_t>(std::min(m, n)),
                                             static_cast<std::size_t>(std::max(m, n)),
                                             static_cast<std::size_t>(lesser)))};
  }
  const double deviation = std::sqrt(m * n * spread / ((m + n) * (m + n - 1)));
  return {u,
          std::min(1.0, std::erfc((m * n / 2 - lesser - 0.5) / deviation / std::numbers::sqrt2))};
}

TestResult spearman(std::span<const double> values, std::span<const double> otherRanks) {
  const std::vector<double> ranks = ranksOf(values);
  const auto n = static_cast<double>(ranks.size());
  double product = 0;
  for (std::size_t k = 0; k < ranks.size(); ++k)
    product += (ranks[k] - (n + 1) / 2) * (otherRanks[k] - (n + 1) / 2);
  const double spreads = spreadOfRanks(ranks) * spreadOfRanks(otherRanks);
  if (spreads == 0) return {NAN, NAN};
  const double rho = std::clamp(product / std::sqrt(spreads), -1.0, 1.0);
  return {rho, Eigen::numext::betainc((n - 2) / 2, 0.5, (1 - rho) * (1 + rho))};
}

std::vector<double> falseDiscoveryRates(std::span<const double> p) {
  std::vector<std::size_t> order;
  for (std::size_t k = 0; k < p.size(); ++k) {
    if (!std::isnan(p[k])) order.push_back(k);
  }
  std::ranges::sort(order, {}, [&](std::size_t k) { return p[k]; });
  std::vector<double> q(p.size(), NAN);
  double least = 1;
  for (std::size_t place = order.size(); place > 0; --place) {
    least = std::min(least, p[order[place - 1]] * static_cast<double>(order.size()) /
                                static_cast<double>(place));
    q[order[place - 1]] = least;
  }
  return q;
}

}  // namespace fibra
