#include "fibra/tensor/columns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra {

namespace {

constexpr std::size_t kTaskRows = 1 << 13;

/// `add(partial, i)` takes row i into its block's `width` numbers, and `merge` joins the blocks' in
/// their order. So the bits do not depend on the threads.
template <class Add, class Merge>
std::vector<double> overRows(std::size_t rows, std::size_t width, Add add, Merge merge) {
  std::vector blocks(rows / kTaskRows + 1, std::vector<double>(width));
  parallelBlocks(rows, kTaskRows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) add(blocks[begin / kTaskRows].data(), i);
  });
  for (std::size_t k = 1; k < blocks.size(); ++k)
    std::ranges::transform(blocks[0], blocks[k], blocks[0].begin(), merge);
  return std::move(blocks[0]);
}

}  // namespace

std::vector<ColumnMeasure> measureColumns(const Matrix& factor) {
  const std::size_t rank = factor.columns();
  std::vector<double> scales = overRows(
      factor.rows(), rank,
      [&](double* largest, std::size_t i) {
        for (std::size_t r = 0; r < rank; ++r)
          largest[r] = std::max(largest[r], std::abs(factor(i, r)));
      },
      std::ranges::max);
  std::ranges::transform(scales, scales.begin(), unitScale);
  const std::vector<double> sums = overRows(
      factor.rows(), 3 * rank,
      [&](double* partial, std::size_t i) {
        for (std::size_t r = 0; r < rank; ++r) {
          const double value = factor(i, r) * scales[r];
          partial[r] += value;
          partial[rank + r] += value * value;
          partial[2 * rank + r] += value * std::abs(value);
        }
      },
      std::plus());
  std::vector<ColumnMeasure> columns(rank);
  for (std::size_t r = 0; r < rank; ++r)
    columns[r] = ColumnMeasure::ofSums(scales[r], sums[r], sums[rank + r], sums[2 * rank + r]);
  return columns;
}

UnitColumns::UnitColumns(std::span<const ColumnMeasure> columns, ColumnSize size) {
  for (const ColumnMeasure& column : columns) {
    const double scaled = size == ColumnSize::Norm ? column.scaledNorm : column.scaledSum;
    sizes.push_back(scaled / column.scale);
    multipliers.push_back(scaled > 0 ? column.scale / scaled : 0);
  }
}

void rewriteColumns(Matrix& factor, const ColumnMap& map) {
  parallelBlocks(factor.rows(), kTaskRows, [&](std::size_t begin, std::size_t end) {
    std::vector<double> old(factor.columns());
    for (std::size_t i = begin; i < end; ++i) {
      std::ranges::copy(factor.row(i), old.begin());
      for (std::size_t r = 0; r < old.size(); ++r) factor(i, r) = map.at(i, r, old.data());
    }
  });
}

void sortByWeight(std::vector<double>& weights, std::span<ColumnMap> maps) {
  const std::vector<double> old = weights;
  std::vector<std::size_t> source(old.size());
  std::iota(source.begin(), source.end(), 0);
  std::ranges::sort(source, {}, [&](std::size_t r) { return std::pair(-old[r], r); });
  for (std::size_t r = 0; r < old.size(); ++r) weights[r] = old[source[r]];
  for (ColumnMap& map : maps) map.source = source;
}

std::vector<ColumnMap> normalizingMaps(std::vector<double>& weights,
                                       std::span<const std::vector<ColumnMeasure>> modes) {
  std::vector maps(modes.size(), ColumnMap{{}, std::vector<double>(weights.size())});
  for (std::size_t r = 0; r < weights.size(); ++r) {
    std::size_t signHolder = 0;
    for (std::size_t n = 0; n < modes.size(); ++n) {
      const ColumnMeasure& column = modes[n][r];
      const double sign = column.lean < 0 ? -1 : 1;
      weights[r] *= sign * column.scaledNorm / column.scale;
      if (std::abs(column.lean) < std::abs(modes[signHolder][r].lean)) signHolder = n;
      if (column.scaledNorm > 0) maps[n].multipliers[r] = sign * column.scale / column.scaledNorm;
    }
    if (weights[r] < 0) maps[signHolder].multipliers[r] *= -1;
    weights[r] = std::abs(weights[r]);
  }
  sortByWeight(weights, maps);
  return maps;
}

Matrix sketchRows(const Matrix& factor) {
  if (factor.rows() <= kSketchRows) return factor;
  Matrix sketch(kSketchRows, factor.columns());
  for (std::size_t i = 0; i < factor.rows(); ++i) {
    const SketchPlace place(i);
    for (std::size_t r = 0; r < factor.columns(); ++r)
      sketch(place.row, r) += place.negated ? -factor(i, r) : factor(i, r);
  }
  return sketch;
}

}  // namespace fibra
