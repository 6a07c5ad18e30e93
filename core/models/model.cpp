#include "fibra/models/model.hpp"

#include <cmath>
#include <numeric>

#include "fibra/base/formatted.hpp"
#include "fibra/models/cp_model.hpp"
#include "fibra/models/tucker_model.hpp"

namespace fibra {

const ModelKind& findModelKind(std::string_view key) {
  for (const ModelKind* kind : {&CpModel::kKind, &TuckerModel::kKind}) {
    if (kind->key == key) return *kind;
  }
  throw Error(formatted("an item is of the unknown kind \"{}\"", key));
}

double Model::norm() const {
  const std::vector<double> squares = sliceSquares(0, {});
  return std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0));
}

Shape Model::ranks() const {
  Shape columns;
  for (const Matrix& factor : factors) columns.push_back(static_cast<Index>(factor.columns()));
  return columns;
}

ModelPtr Model::withFactors(Modes otherModes, std::vector<Matrix> otherFactors) const {
  std::vector<Buffer<double>> copies;
  for (const std::span<const double> part : partValues())
    copies.emplace_back(part.begin(), part.end());
  return kind().assemble(std::move(otherModes), std::move(otherFactors), std::move(copies));
}

}  // namespace fibra
