#pragma once

#include "fibra/models/entries.hpp"
#include "fibra/models/residuals.hpp"
#include "fibra/records/table.hpp"

/// The tables of a data set and its models. The data and the model have the same modes.
namespace fibra {

/// The labels and the value of each entry.
Table entryTable(const TensorPtr& tensor);
/// Each entry with the model's value and the residual, by the residual's falling magnitude.
Table residualTable(const TensorPtr& tensor, const FittedModel& fitted);
/// Each slice of a mode with its misfit and leverage, by falling misfit.
Table sliceTable(const FittedModel& fitted, std::size_t mode,
                 std::shared_ptr<const SliceResiduals> slices);
/// Each entry with what one component gives it, by falling magnitude.
Table componentTable(const TensorPtr& tensor, const CpPtr& model, std::size_t component);

inline constexpr std::uint64_t kMostPredictedCells = 2'000'000;

/// Every cell that lies in all the slices. Throws if they are too many to predict.
std::vector<Cell> cellsIn(Shape shape, const Slices& slices);
/// The model's value at each cell, and with `data` the entry there. It can leave out the cells that
/// have one.
Table predictionTable(const ModelPtr& model, std::vector<Cell> cells, const TensorPtr& data,
                      bool absentOnly = false);

}  // namespace fibra
