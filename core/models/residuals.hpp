#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/models/cp_model.hpp"
#include "fibra/models/tucker_model.hpp"

/// Where a model misses its data. Absent cells are accounted for without being visited.
namespace fibra {

/// A model of either kind, and how it is to be judged.
struct FittedModel {
  CpPtr cp{};
  TuckerPtr tucker{};
  bool poisson = false;  ///< Only for a CP model.
  bool absentUnknown = false;

  double valueAt(std::span<const Index> cell) const {
    return cp ? cp->valueAt(cell) : tucker->valueAt(cell);
  }
  /// x − m, or for counts the signed root of the deviance 2 (x log(x / m) − x + m).
  double residual(double value, double fitted) const;
};

/// The stored entries with the largest residuals, by falling magnitude.
std::vector<std::size_t> surprisingEntries(const SparseTensor& tensor, const FittedModel& model,
                                           std::size_t most, const Job& job = {});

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
