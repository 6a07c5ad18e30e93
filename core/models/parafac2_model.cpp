#include "fibra/models/parafac2_model.hpp"

#include <cmath>
#include <ranges>

#include "fibra/base/error.hpp"
#include "fibra/models/row_forms.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {

const ModelKind Parafac2Model::kKind{
    "parafac2",
    "PARAFAC2",
    true,
    "P",
    [](const Shape& /*shape*/, const Shape& ranks) {
      // The first is not named as CP's is, so that no reader takes the model for one.
      return std::vector<ModelPart>{
          {"sizes", "sizes", {ranks.at(0)}},
          {"roles", "roles", {2, 1}, {"role", "column"}},
          {"profile_slices", "profile_slices", {0, 1}, {"row", "column"}},
          {"profile_indices", "profile_indices", {0, 1}, {"row", "column"}},
          {"profiles", "profiles", {0, ranks.at(0)}, {"row", "component"}}};
    },
    [](Modes along, std::vector<Matrix> loadings, std::vector<Buffer<double>> own) -> ModelPtr {
      return std::make_shared<const Parafac2Model>(std::move(along), std::move(loadings),
                                                   std::move(own));
    },
    false};

Parafac2Model::Parafac2Model(Modes ownModes, std::vector<Matrix> ownFactors,
                             std::vector<Buffer<double>> parts)
    : Model(std::move(ownModes), std::move(ownFactors)), parts_(std::move(parts)) {
  const auto within = [](const Buffer<double>& numbers, double most) {
    return std::ranges::all_of(numbers, [&](double each) { return each >= 1 && each <= most; });
  };
  if (order() != 3 || !within(parts_[1], 3) || slicesMode() == varyingMode() ||
      parts_[3].size() != profileRows() || parts_[4].size() != profileRows() * rank() ||
      !within(parts_[2], modes[slicesMode()].length) ||
      !within(parts_[3], modes[varyingMode()].length))
    throw Error("the profiles of a PARAFAC2 model do not suit its modes");
}

double Parafac2Model::valueAt(std::span<const Index> cell) const {
  const auto rows = std::views::iota(std::size_t{0}, profileRows());
  const auto placeOf = [&](std::size_t row) { return std::pair(sliceOf(row), indexOf(row)); };
  const std::pair wanted(cell[slicesMode()], cell[varyingMode()]);
  const auto found = std::ranges::lower_bound(rows, wanted, {}, placeOf);
  if (found == rows.end() || placeOf(*found) != wanted) return 0;
  double sum = 0;
  for (std::size_t r = 0; r < rank(); ++r)
    sum += weights()[r] * factors[slicesMode()](wanted.first, r) * profile(*found)[r] *
           factors[sharedMode()](cell[sharedMode()], r);
  return sum;
}

// With its slices stacked, the model is the matrix S Cᵀ.
std::vector<double> Parafac2Model::sliceSquares(std::size_t mode, const Job& job) const {
  Matrix stacked(profileRows(), rank());
  for (std::size_t row = 0; row < profileRows(); ++row) {
    for (std::size_t r = 0; r < rank(); ++r)
      stacked(row, r) = weights()[r] * factors[slicesMode()](sliceOf(row), r) * profile(row)[r];
  }
  if (mode == sharedMode()) return rowForms(factors[mode], gramMatrix(stacked, job), job);
  const std::vector<double> byRow = rowForms(stacked, gramMatrix(factors[sharedMode()], job), job);
  std::vector<double> squares(modes[mode].length);
  for (std::size_t row = 0; row < byRow.size(); ++row)
    squares[mode == slicesMode() ? sliceOf(row) : indexOf(row)] += byRow[row];
  return squares;
}

ModelPtr Parafac2Model::withFactors(Modes otherModes, std::vector<Matrix> otherFactors) const {
  for (const std::size_t n : {slicesMode(), varyingMode()}) {
    if (labelsDiffer(modes[n], otherModes[n]))
      throw Error("A PARAFAC2 model's profiles belong to its own labels of " + modes[n].title(n) +
                  ", and the data has others.");
  }
  return Model::withFactors(std::move(otherModes), std::move(otherFactors));
}

Table profileTable(const std::shared_ptr<const Parafac2Model>& model,
                   std::span<const std::string> titles) {
  Table table{model->profileRows()};
  table.addLabels(model->modes[model->slicesMode()], model->slicesMode(),
                  [model](std::size_t row) { return model->sliceOf(row); });
  table.addLabels(model->modes[model->varyingMode()], model->varyingMode(),
                  [model](std::size_t row) { return model->indexOf(row); });
  for (std::size_t r = 0; r < model->rank(); ++r)
    table.add({titles[r], titles[r], Column::Type::Real,
               [model, r](std::size_t row) { return model->profile(row)[r]; }});
  return table;
}

}  // namespace fibra
