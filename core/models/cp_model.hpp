#pragma once

#include "fibra/models/model.hpp"

namespace fibra {

/// A sum of rank-one tensors: M[i, j, …] = Σ_r weights[r] · factors[0](i, r) · factors[1](j, r) · …
class CpModel final : public Model {
 public:
  static const ModelKind kKind;

  CpModel() = default;
  CpModel(Modes ownModes, std::vector<double> ownWeights, std::vector<Matrix> ownFactors)
      : Model(std::move(ownModes), std::move(ownFactors)), weights(std::move(ownWeights)) {}

  const ModelKind& kind() const override { return kKind; }
  std::vector<std::span<const double>> partValues() const override { return {weights}; }
  double valueAt(std::span<const Index> cell) const override;
  std::vector<double> sliceSquares(std::size_t mode, const Job& job) const override;
  double norm() const override;

  std::size_t rank() const { return weights.size(); }
  /// The sum of each slice along the mode.
  std::vector<double> sliceSums(std::size_t mode) const;

  std::vector<double> weights;
};

using CpPtr = std::shared_ptr<const CpModel>;

/// Of the tensor that a model stands for, found without forming it.
struct ModelTotals {
  std::uint64_t numbers = 0;  ///< In the weights and factors.
  double sum = 0;
  double norm = 0;
};

ModelTotals totalsOf(CpModel model);

/// Rewrites the model, leaving its value unchanged: columns of unit 2-norm, and weights
/// non-negative and falling. Columns lean positive, but for a component's most mixed one where the
/// signs demand.
void normalize(CpModel& model);

}  // namespace fibra
