#pragma once

#include "fibra/models/cp_model.hpp"
#include "fibra/models/residuals.hpp"

namespace fibra {

/// What a CP model, and its data if that is at hand, say of each slice along a mode.
struct SliceMeasures {
  CpPtr model;
  std::size_t mode = 0;
  bool counts = false;  ///< The loss is Poisson's.
  TensorPtr data{};
  bool absentUnknown = false;
  /// These are empty without the data.
  std::vector<double> misfit{};           ///< With unknown cells: for each known one.
  std::vector<double> worstLoss{};        ///< Of one entry.
  std::vector<std::size_t> worstEntry{};  ///< `SIZE_MAX` for a slice without entries.
};

/// `data` may be null. A count is judged against the model plus a thousandth of the mean cell, so
/// that one which the model calls impossible weighs by its size.
SliceMeasures measureSlices(const FittedModel& fitted, const TensorPtr& data, std::size_t mode,
                            const Job& job = {});

}  // namespace fibra
