#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fibra/models/loss.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

/// Where a model misses its data. Absent cells are accounted for without being visited.
namespace fibra {

/// A model, and how it is to be judged.
struct FittedModel {
  ModelPtr model;
  const Loss* loss = &kSquaredError;
  bool absentUnknown = false;
  double shape = 0;  ///< Of the loss.

  double lossAt(double x, double m) const { return loss->value(x, m, shape); }
  std::vector<double> ofEmptySlices(std::size_t mode, const Job& job) const {
    return loss->ofEmptySlices(*loss, shape, *model, mode, job);
  }
};

/// For each index of one mode.
struct SliceResiduals {
  /// The sum of the squared residuals. It takes in the absent cells unless they are unknown.
  std::vector<double> misfit;
  std::vector<std::uint64_t> entries;
  /// The diagonal of A (AᵀA)⁺ Aᵀ for the mode's factor A: from 0 to 1, how far the model bends to
  /// this slice alone.
  std::vector<double> leverage;
};

SliceResiduals sliceResiduals(const SparseTensor& tensor, const FittedModel& model,
                              std::size_t mode, const Job& job = {});

}  // namespace fibra
