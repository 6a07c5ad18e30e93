#include "fibra/models/cp_model.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/tensor/columns.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra {

double CpModel::valueAt(std::span<const Index> position) const {
  double sum = 0;
  for (std::size_t r = 0; r < rank(); ++r) {
    double term = weights[r];
    for (std::size_t n = 0; n < order(); ++n) term *= factors[n](position[n], r);
    sum += term;
  }
  return sum;
}

ModelTotals totalsOf(CpModel model) {
  normalize(model);  // Keeps the products in range.

  // Σ M = Σ_r w_r Π_n (column sum), and ‖M‖² = wᵀ (∘_n U_nᵀ U_n) w.
  const std::size_t rank = model.rank();
  ModelTotals totals{.numbers = rank};
  std::vector<double> sums = model.weights;
  Matrix products(rank, rank, 1);
  for (const Matrix& factor : model.factors) {
    totals.numbers += factor.values().size();
    std::vector<double> columnSums(rank);
    Matrix gram(rank, rank);
    for (std::size_t i = 0; i < factor.rows(); ++i) {
      for (std::size_t r = 0; r < rank; ++r) {
        columnSums[r] += factor(i, r);
        for (std::size_t s = 0; s < rank; ++s) gram(r, s) += factor(i, r) * factor(i, s);
      }
    }
    std::ranges::transform(sums, columnSums, sums.begin(), std::multiplies());
    std::ranges::transform(products.values(), gram.values(), products.values().begin(),
                           std::multiplies());
  }
  const double scale = unitScale(model.weights.front());
  double square = 0;
  for (std::size_t r = 0; r < rank; ++r) {
    totals.sum += sums[r];
    for (std::size_t s = 0; s < rank; ++s) {
      square += (model.weights[r] * scale) * (model.weights[s] * scale) * products(r, s);
    }
  }
  totals.norm = std::sqrt(std::max(square, 0.0)) / scale;
  return totals;
}

void normalize(CpModel& model) {
  std::vector<std::vector<ColumnMeasure>> columns(model.order());
  std::ranges::transform(model.factors, columns.begin(), measureColumns);
  const std::vector<ColumnMap> maps = normalizingMaps(model.weights, columns);
  for (std::size_t n = 0; n < model.order(); ++n) rewriteColumns(model.factors[n], maps[n]);
}

}  // namespace fibra
