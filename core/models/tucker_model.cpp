#include "fibra/models/tucker_model.hpp"

#include <cmath>
#include <numeric>

#include "fibra/models/row_forms.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra {

const ModelKind TuckerModel::kKind{
    "tucker",
    "Tucker",
    false,
    "T",
    [](const Shape& /*shape*/, const Shape& ranks) {
      return std::vector<ModelPart>{{"core", "core", ranks}};
    },
    [](Modes along, std::vector<Matrix> loadings, std::vector<Buffer<double>> own) -> ModelPtr {
      return std::make_shared<const TuckerModel>(std::move(along), std::move(own[0]),
                                                 std::move(loadings));
    }};

double TuckerModel::valueAt(std::span<const Index> cell) const {
  // The last mode is contracted first, in place.
  std::vector<double> rest(core.begin(), core.end());
  for (std::size_t n = order(), size = rest.size(); n-- > 0;) {
    const std::span row = factors[n].row(cell[n]);
    size /= row.size();
    for (std::size_t k = 0; k < size; ++k)
      rest[k] = std::inner_product(row.begin(), row.end(), &rest[k * row.size()], 0.0);
  }
  return rest[0];
}

// A slice's is a Q aᵀ for its row a, where Q is G₍ₙ₎ H₍ₙ₎ᵀ, and H is the core G times the other
// modes' Gram matrices.
std::vector<double> TuckerModel::sliceSquares(std::size_t mode, const Job& job) const {
  // Visits the pairs of the core's cells that differ at most in their indices p and q of mode n.
  const auto forEachPair = [&](std::size_t n, const auto& visit) {
    const std::size_t rank = factors[n].columns();
    std::size_t step = 1;
    for (std::size_t m = n + 1; m < order(); ++m) step *= factors[m].columns();
    for (std::size_t cell = 0; cell < core.size(); ++cell) {
      const std::size_t p = cell / step % rank;
      for (std::size_t q = 0; q < rank; ++q) visit(p, q, cell, cell - p * step + q * step);
    }
  };
  Buffer<double> weighted = core;
  for (std::size_t n = 0; n < order(); ++n) {
    if (n == mode) continue;
    const Matrix gram = gramMatrix(factors[n], job);
    Buffer<double> next(core.size(), 0);
    forEachPair(n, [&](auto p, auto q, auto cell, auto other) {
      next[cell] += gram(p, q) * weighted[other];
    });
    weighted = std::move(next);
  }
  Matrix form(factors[mode].columns(), factors[mode].columns());
  forEachPair(mode, [&](auto p, auto q, auto cell, auto other) {
    form(p, q) += core[cell] * weighted[other];
  });
  return rowForms(factors[mode], form, job);
}

std::vector<double> TuckerModel::sliceNorms(std::size_t mode) const {
  const double scale = unitScale(statisticsOf(core).largestMagnitude());
  std::size_t step = 1;
  for (std::size_t n = mode + 1; n < order(); ++n) step *= factors[n].columns();
  std::vector<double> norms(factors[mode].columns());
  for (std::size_t k = 0; k < core.size(); ++k)
    norms[k / step % norms.size()] += (core[k] * scale) * (core[k] * scale);
  for (double& norm : norms) norm = std::sqrt(norm) / scale;
  return norms;
}

}  // namespace fibra
