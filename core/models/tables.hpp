#pragma once

#include "fibra/models/entries.hpp"
#include "fibra/models/residuals.hpp"
#include "fibra/records/table.hpp"

/// The tables of a data set and its models. The data and the model have the same modes.
namespace fibra {

/// The labels and the value of each entry.
Table entryTable(const TensorPtr& tensor);
/// The numbers, with the last mode varying fastest, of the unknown cells that a list of entries
/// ends in: all of them or, if they far outnumber the entries, the first.
std::vector<std::uint64_t> listedUnknownCells(const SparseTensor& tensor);
/// `entryTable`, and then those cells without a value.
Table cellTable(const TensorPtr& tensor);
/// One for each mode's factor, and one for each other part. Each has its name for a caption.
std::vector<Table> modelTables(const ModelPtr& model, std::span<const std::string> componentNames);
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
/// have one. `inUnits` changes both values.
Table predictionTable(const ModelPtr& model, std::vector<Cell> cells, const TensorPtr& data,
                      bool absentOnly = false,
                      const std::function<double(std::span<const Index>, double)>& inUnits = {});

}  // namespace fibra
