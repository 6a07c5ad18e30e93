#include "fibra/decompose/diagnostics/match.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/formatted.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

/// The Hungarian method: a column for each row, of which there are no more than columns, so that
/// the scores' sum is highest.
std::vector<std::size_t> assign(const Matrix& scores) {
  const std::size_t none = scores.columns();
  std::vector<double> rowPrices(scores.rows());
  std::vector<double> columnPrices(none + 1);
  std::vector<std::optional<std::size_t>> rowOf(none + 1);
  for (std::size_t added = 0; added < scores.rows(); ++added) {
    // Grows a tree of shortest alternating paths from the new row, until it meets a free column.
    std::vector<double> distances(none, INFINITY);
    std::vector<std::size_t> previous(none, none);
    std::vector<std::size_t> reached;
    std::vector<bool> isReached(none + 1);
    std::size_t column = none;
    rowOf[none] = added;
    while (const std::optional<std::size_t> row = rowOf[column]) {
      reached.push_back(column);
      isReached[column] = true;
      std::size_t nearest = none;
      for (std::size_t c = 0; c < none; ++c) {
        if (isReached[c]) continue;
        if (const double cost = -scores(*row, c) - rowPrices[*row] - columnPrices[c];
            cost < distances[c]) {
          distances[c] = cost;
          previous[c] = column;
        }
        if (nearest == none || distances[c] < distances[nearest]) nearest = c;
      }
      const double step = distances[nearest];
      for (const std::size_t c : reached) {
        rowPrices[rowOf[c].value_or(0)] += step;
        columnPrices[c] -= step;
      }
      for (double& distance : distances) distance -= step;
      column = nearest;
    }
    for (; column != none; column = previous[column]) rowOf[column] = rowOf[previous[column]];
  }
  std::vector<std::size_t> columns(scores.rows());
  for (std::size_t c = 0; c < none; ++c) {
    if (const auto row = rowOf[c]) columns[*row] = c;
  }
  return columns;
}

/// Between the columns, over the rows that both have. Multiplies the weights by the columns' norms.
std::optional<Matrix> cosinesOf(const CpModel& first, const CpModel& second, std::size_t mode,
                                std::vector<double>& firstWeights,
                                std::vector<double>& secondWeights) {
  if (!labelsDiffer(first.modes[mode], second.modes[mode]) &&
      first.modes[mode].length != second.modes[mode].length) {
    return std::nullopt;
  }
  const std::vector<Index> rows = matchIndices(first.modes[mode], second.modes[mode]);
  const std::size_t shared = rows.size() - std::ranges::count(rows, kNoIndex);
  if (shared == 0) return std::nullopt;
  Matrix a = Matrix::uninitialized(shared, first.rank());
  Matrix b = Matrix::uninitialized(shared, second.rank());
  for (std::size_t i = 0, k = 0; i < rows.size(); ++i) {
    if (rows[i] == kNoIndex) continue;
    std::ranges::copy(first.factors[mode].row(i), a.row(k).begin());
    std::ranges::copy(second.factors[mode].row(rows[i]), b.row(k++).begin());
  }
  std::ranges::transform(firstWeights, normalizeColumns(a, ColumnSize::Norm), firstWeights.begin(),
                         std::multiplies());
  std::ranges::transform(secondWeights, normalizeColumns(b, ColumnSize::Norm),
                         secondWeights.begin(), std::multiplies());
  return crossProduct(a, b);
}

}  // namespace

ModelMatch matchModels(const CpModel& first, const CpModel& second,
                       std::optional<std::size_t> skipped, const Job& job) {
  if (first.order() != second.order()) {
    throw Error(formatted("One model has {} modes and the other {}, so they cannot be compared.",
                          first.order(), second.order()));
  }
  std::vector<double> firstWeights = first.weights;
  std::vector<double> secondWeights = second.weights;
  std::vector<std::optional<Matrix>> cosines(first.order());
  for (std::size_t n = 0; n < first.order(); ++n) {
    job.throwIfStopped();
    if (n != skipped) cosines[n] = cosinesOf(first, second, n, firstWeights, secondWeights);
  }
  const auto leftOut = static_cast<std::size_t>(
      std::ranges::count_if(cosines, [](const auto& matrix) { return !matrix; }));
  if (leftOut == cosines.size())
    throw Error(
        "The models have no mode with labels in common or of one length, so they cannot be "
        "compared.");

  ModelMatch match{.pairs = {}, .weighted = leftOut == 0};
  const auto scoreOf = [&](std::size_t r, std::size_t s) {
    const auto [lighter, heavier] =
        std::minmax({std::abs(firstWeights[r]), std::abs(secondWeights[s])});
    double score = match.weighted && heavier > 0 ? lighter / heavier : 1;
    for (const auto& mode : cosines) score *= mode ? std::min(std::abs((*mode)(r, s)), 1.0) : 1;
    return std::isfinite(score) ? score : 0;
  };
  const bool swapped = first.rank() > second.rank();
  Matrix scores(std::min(first.rank(), second.rank()), std::max(first.rank(), second.rank()));
  for (std::size_t i = 0; i < scores.rows(); ++i) {
    for (std::size_t j = 0; j < scores.columns(); ++j)
      scores(i, j) = swapped ? scoreOf(j, i) : scoreOf(i, j);
  }
  const std::vector<std::size_t> partners = assign(scores);
  for (std::size_t i = 0; i < partners.size(); ++i) {
    MatchedPair pair{
        swapped ? partners[i] : i, swapped ? i : partners[i], {}, scores(i, partners[i])};
    for (const auto& mode : cosines)
      pair.cosines.push_back(mode ? std::optional((*mode)(pair.first, pair.second)) : std::nullopt);
    match.score += pair.score / static_cast<double>(partners.size());
    match.pairs.push_back(std::move(pair));
  }
  std::ranges::sort(match.pairs, {}, &MatchedPair::first);
  return match;
}

}  // namespace fibra
