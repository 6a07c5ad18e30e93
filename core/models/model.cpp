#include "fibra/models/model.hpp"

#include <cmath>
#include <numeric>

#include "fibra/base/formatted.hpp"
#include "fibra/models/cp_model.hpp"
#include "fibra/models/parafac2_model.hpp"
#include "fibra/models/tucker_model.hpp"

namespace fibra {

const ModelKind& findModelKind(std::string_view key) {
  for (const ModelKind* kind : {&CpModel::kKind, &TuckerModel::kKind, &Parafac2Model::kKind}) {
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

std::vector<ModelPart> Model::parts() const {
  std::vector<ModelPart> all = kind().parts(shapeOf(modes), ranks());
  for (std::size_t k = 0; k < all.size(); ++k) {
    Shape& shape = all[k].shape;
    if (shape.size() == 2 && shape[0] == 0 && shape[1] > 0)
      shape[0] = static_cast<Index>(partValues()[k].size() / shape[1]);
  }
  return all;
}

ModelPtr Model::withFactors(Modes otherModes, std::vector<Matrix> otherFactors) const {
  std::vector<Buffer<double>> copies;
  for (const std::span<const double> part : partValues())
    copies.emplace_back(part.begin(), part.end());
  return kind().assemble(std::move(otherModes), std::move(otherFactors), std::move(copies));
}

}  // namespace fibra
