#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fibra/tensor/matrix.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra {

/// A sum of rank-one tensors: M[i, j, …] = Σ_r weights[r] · factors[0](i, r) · factors[1](j, r) · …
struct CpModel {
  Modes modes;
  std::vector<double> weights;
  std::vector<Matrix> factors;  ///< For each mode, its length × the rank.

  std::size_t order() const { return modes.size(); }
  std::size_t rank() const { return weights.size(); }
  double valueAt(std::span<const Index> position) const;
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
