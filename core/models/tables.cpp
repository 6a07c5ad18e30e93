#include "fibra/models/tables.hpp"

#include <cmath>
#include <numeric>

#include "fibra/base/format.hpp"

namespace fibra {
namespace {

using Type = Column::Type;

/// Starts with the labels of the cell that `index(row, mode)` gives.
Table tableOfCells(std::size_t rows, const Modes& modes,
                   const std::function<Index(std::size_t, std::size_t)>& index) {
  Table table{rows};
  for (std::size_t n = 0; n < modes.size(); ++n)
    table.addLabels(modes[n], n, [index, n](std::size_t row) { return index(row, n); });
  table.place = [index, order = modes.size()](std::size_t row) {
    Slices cell;
    for (std::size_t n = 0; n < order; ++n) cell.push_back({n, index(row, n)});
    return cell;
  };
  return table;
}

/// The entries with the model's values, and a last column by whose magnitude they fall.
Table rankedEntries(const TensorPtr& tensor, const ModelPtr& model, Column last,
                    const std::function<double(std::size_t)>& value) {
  Table table = entryTable(tensor);
  table.columns.back().type = Type::Real;
  table.add({"model", "Model", Type::Real,
             [=](std::size_t e) { return model->valueAt(tensor->position(e)); }});
  last.at = value;
  last.rank = [value](std::size_t e) { return std::abs(value(e)); };
  last.help = "It sorts by magnitude.";
  table.add(std::move(last));
  table.order = {table.columns.size() - 1};
  return table;
}

}  // namespace

Table entryTable(const TensorPtr& tensor) {
  // Implied indices are written out on first use, which must not fall to whoever reads a row.
  for (std::size_t n = 0; n < tensor->order(); ++n) tensor->indices(n);
  Table table =
      tableOfCells(tensor->entryCount(), tensor->modes(),
                   [tensor](std::size_t e, std::size_t n) { return tensor->indices(n)[e]; });
  table.add(
      {"value", "Value", Type::Exact, [tensor](std::size_t e) { return tensor->values()[e]; }});
  return table;
}

Table residualTable(const TensorPtr& tensor, const FittedModel& fitted) {
  Table table = rankedEntries(
      tensor, fitted.model, {"residual", "Residual", Type::Real, {}}, [=](std::size_t e) {
        return fitted.loss->residual(tensor->values()[e],
                                     fitted.model->valueAt(tensor->position(e)), fitted.shape);
      });
  table.caption = std::string("How the model misses each entry. A residual is ") +
                  fitted.loss->residualMeaning + '.';
  return table;
}

Table sliceTable(const FittedModel& fitted, std::size_t mode,
                 std::shared_ptr<const SliceResiduals> slices) {
  const double total = std::reduce(slices->misfit.begin(), slices->misfit.end());
  const auto entries = [slices](std::size_t i) { return static_cast<double>(slices->entries[i]); };
  Table table{slices->misfit.size()};
  table.addLabels(fitted.model->modes[mode], mode,
                  [](std::size_t i) { return static_cast<Index>(i); });
  table.columns[0].key = "label";
  table.add({"entries", "Entries", Type::Count, entries});
  table.add({"share", "Share of misfit", Type::Share,
             [=](std::size_t i) { return total > 0 ? slices->misfit[i] / total : 0; }});
  table.add({"misfit", fitted.loss->title, Type::Real,
             [slices](std::size_t i) { return slices->misfit[i]; }});
  table.order = {table.columns.size() - 1};
  table.add({"per_entry", "Per entry", Type::Real,
             [=](std::size_t i) { return slices->misfit[i] / std::max(entries(i), 1.0); }});
  table.add({"leverage", "Leverage", Type::Real,
             [slices = std::move(slices)](std::size_t i) { return slices->leverage[i]; }});
  table.place = [mode](std::size_t i) { return Slices{{mode, static_cast<Index>(i)}}; };
  table.caption =
      std::string(fitted.absentUnknown ? "" : "Absent cells count as zeros. ") +
      "A slice with a leverage near 1 has a component to itself, and can hide its misfit.";
  return table;
}

Table componentTable(const TensorPtr& tensor, const CpPtr& model, std::size_t component) {
  return rankedEntries(
      tensor, model, {"component", "Component", Type::Real, {}}, [=](std::size_t e) {
        return partOf(*model, component, {tensor->position(e).data(), tensor->order()});
      });
}

std::vector<Cell> cellsIn(Shape shape, const Slices& slices) {
  Cell first(shape.size());
  for (const Slice& slice : slices) {
    first[slice.mode] = slice.index;
    shape[slice.mode] = 1;
  }
  if (cellsOf(shape) > kMostPredictedCells) {
    throw Error("That is more than " + formatCount(kMostPredictedCells) +
                " cells. Choose a label for another mode.");
  }
  std::vector<Cell> cells(cellsOf(shape), first);
  for (std::size_t k = 0; k < cells.size(); ++k) {
    for (std::size_t rest = k, n = shape.size(); n-- > 0; rest /= shape[n])
      cells[k][n] += static_cast<Index>(rest % shape[n]);
  }
  return cells;
}

Table predictionTable(const ModelPtr& model, std::vector<Cell> cells, const TensorPtr& data,
                      bool absentOnly,
                      const std::function<double(std::span<const Index>, double)>& inUnits) {
  if (data && absentOnly)
    std::erase_if(cells, [&](const Cell& cell) { return findEntry(*data, cell).has_value(); });
  const auto held = std::make_shared<const std::vector<Cell>>(std::move(cells));
  Table table = tableOfCells(held->size(), model->modes,
                             [held](std::size_t k, std::size_t n) { return (*held)[k][n]; });
  const auto shown = [=](std::size_t k, double value) {
    return inUnits ? inUnits((*held)[k], value) : value;
  };
  table.caption = "What the model expects in " + formatCount(table.rows, "cell.", "cells.");
  table.add({"model", "Model", Type::Real,
             [=](std::size_t k) { return shown(k, model->valueAt((*held)[k])); }});
  table.order = {table.columns.size() - 1};
  if (!data) return table;
  table.add({"data", "Data", Type::Real, [=](std::size_t k) {
               const auto entry = findEntry(*data, (*held)[k]);
               return entry ? Datum(shown(k, data->values()[*entry])) : Datum();
             }});
  return table;
}

}  // namespace fibra
