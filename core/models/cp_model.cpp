#include "fibra/models/cp_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/models/row_forms.hpp"
#include "fibra/tensor/columns.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra {

const ModelKind CpModel::kKind{
    "cp",
    "CP",
    true,
    "M",
    [](const Shape& /*shape*/, const Shape& ranks) {
      return std::vector<ModelPart>{{"weights", "lambda", {ranks.at(0)}}};
    },
    [](Modes along, std::vector<Matrix> loadings, std::vector<Buffer<double>> own) -> ModelPtr {
      return std::make_shared<const CpModel>(
          std::move(along), std::vector(own[0].begin(), own[0].end()), std::move(loadings));
    }};

double CpModel::valueAt(std::span<const Index> cell) const {
  double sum = 0;
  for (std::size_t r = 0; r < rank(); ++r) {
    double term = weights[r];
    for (std::size_t n = 0; n < order(); ++n) term *= factors[n](cell[n], r);
    sum += term;
  }
  return sum;
}

// A slice's is a Q aᵀ for its row a, where Q is w wᵀ times the other modes' Gram matrices, element
// by element.
std::vector<double> CpModel::sliceSquares(std::size_t mode, const Job& job) const {
  Matrix form(rank(), rank());
  for (std::size_t r = 0; r < rank(); ++r) {
    for (std::size_t s = 0; s < rank(); ++s) form(r, s) = weights[r] * weights[s];
  }
  for (std::size_t n = 0; n < order(); ++n) {
    if (n == mode) continue;
    const Matrix gram = gramMatrix(factors[n], job);
    std::ranges::transform(form.values(), gram.values(), form.values().begin(), std::multiplies());
  }
  return rowForms(factors[mode], form, job);
}

std::vector<double> CpModel::sliceSums(std::size_t mode) const {
  std::vector<double> masses = weights;
  for (std::size_t n = 0; n < order(); ++n) {
    if (n == mode) continue;
    std::vector<double> columns(rank());
    for (std::size_t i = 0; i < factors[n].rows(); ++i)
      std::ranges::transform(columns, factors[n].row(i), columns.begin(), std::plus());
    std::ranges::transform(masses, columns, masses.begin(), std::multiplies());
  }
  std::vector<double> sums(factors[mode].rows());
  for (std::size_t i = 0; i < sums.size(); ++i)
    sums[i] = std::inner_product(masses.begin(), masses.end(), factors[mode].row(i).begin(), 0.0);
  return sums;
}

double CpModel::norm() const { return totalsOf(*this).norm; }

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
