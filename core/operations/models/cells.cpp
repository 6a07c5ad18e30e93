#include "fibra/operations/models/cells.hpp"

#include <algorithm>
#include <unordered_map>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/prepare/selection.hpp"
#include "fibra/project/item_content.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

/// The model's values at `count` cells, of which `indexOf(cell, mode)` gives the indices.
Buffer<double> valuesAt(const Item& model, std::size_t count,
                        const std::function<Index(std::size_t, std::size_t)>& indexOf,
                        const Job& job) {
  const TuckerPtr tucker = model.isTucker() ? model.tuckerModel() : nullptr;
  const CpPtr cp = tucker ? nullptr : model.model();
  Buffer<double> values(count);
  parallelBlocks(count, 256, [&](std::size_t begin, std::size_t end) {
    job.throwIfStopped();
    Cell cell(model.shape.size());
    for (std::size_t k = begin; k < end; ++k) {
      for (std::size_t n = 0; n < cell.size(); ++n) cell[n] = indexOf(k, n);
      values[k] = tucker ? tucker->valueAt(cell) : cp->valueAt(cell);
    }
  });
  return values;
}

/// A .tns file has bare numbers, and so has a mode that was labelled with its former ones. Returns
/// the rows that have them as labels, if each entry has one and they are not its positions.
Buffer<Index> rowsByNumber(std::span<const Index> indices, const Mode& mode, std::size_t place) {
  std::unordered_map<std::string_view, Index> rows;
  for (Index row = 0; mode.labels && row < mode.length; ++row)
    rows.emplace((*mode.labels)[row], row);
  if (rows.contains("0")) return {};  // Such as hours, which are no former numbers.
  Buffer<Index> found;
  for (const Index index : indices) {
    const auto row = rows.find(std::to_string(std::uint64_t{index} + 1));
    if (row == rows.end()) return {};
    found.push_back(row->second);
  }
  if (std::ranges::equal(found, indices)) return {};
  if (std::ranges::max(indices) >= mode.length) return found;
  throw Error(formatted(
      "The numbers in {} may be the model's labels or its positions. Give the cells their labels "
      "(prepare label), or list them with --cell.",
      mode.title(place)));
}

}  // namespace

std::vector<Cell> parseCells(const Modes& modes, std::span<const std::string> texts) {
  std::vector<Cell> cells;
  for (const std::string& text : texts) {
    const std::vector<std::string> labels = splitList(text);
    if (labels.size() != modes.size()) {
      throw Error(
          formatted("A cell needs a label, or without labels an index, for each of the {} modes, "
                    "such as {}, but "
                    "\"{}\" has {}.",
                    modes.size(), cellText(modes, Cell(modes.size())), text, labels.size()));
    }
    Cell& cell = cells.emplace_back();
    for (std::size_t n = 0; n < modes.size(); ++n)
      cell.push_back(prepare::select(modes, n, {.keep = {labels[n]}}).front().first);
  }
  return cells;
}

std::string cellText(const Modes& modes, std::span<const Index> cell) {
  std::vector<std::string> labels(modes.size());
  for (std::size_t n = 0; n < modes.size(); ++n)
    labels[n] =
        modes[n].labels ? modes[n].label(cell[n]) : std::to_string(std::uint64_t{cell[n]} + 1);
  return joinList(labels);
}

Modes modesOf(const Item& item) {
  if (auto modes = item.content->modesInFile(item.shape)) return std::move(*modes);
  if (item.dataFacts() != nullptr) return item.tensor()->modes();
  return item.isTucker() ? item.tuckerModel()->modes : item.model()->modes;
}

std::vector<double> predict(const Item& model, std::span<const Cell> cells, const Job& job) {
  for (const Cell& cell : cells) {
    if (!std::ranges::equal(cell, model.shape, std::less()))
      throw Error(
          formatted("A cell lies outside the model, which is {}.", formatShape(model.shape)));
  }
  const Buffer<double> values =
      valuesAt(model, cells.size(), [&](std::size_t k, std::size_t n) { return cells[k][n]; }, job);
  return {values.begin(), values.end()};
}

Item predictAt(const Item& model, const Item& where, const Job& job) {
  const TensorPtr tensor = where.tensor();
  const Modes modes = modesOf(model);
  if (tensor->order() != modes.size())
    throw Error(formatted("The model has {} modes, but \"{}\" has {}.", modes.size(), where.name,
                          tensor->order()));
  Coordinates entries(modes.size());
  for (std::size_t n = 0; n < modes.size(); ++n) {
    const Mode& given = tensor->modes()[n];
    if (!given.labels) entries.indices[n] = rowsByNumber(tensor->indices(n), modes[n], n);
    if (!entries.indices[n].empty()) continue;
    const std::vector<Index> rows =
        labelsDiffer(given, modes[n]) ? matchIndices(given, modes[n]) : std::vector<Index>();
    for (const Index index : tensor->indices(n)) {
      if (entries.indices[n].emplace_back(rows.empty() ? index : rows[index]) < modes[n].length)
        continue;
      throw Error(formatted("The model has no \"{}\" in {}, so it cannot predict there.",
                            given.label(index), modes[n].title(n)));
    }
  }
  entries.values = valuesAt(
      model, tensor->entryCount(),
      [&](std::size_t e, std::size_t n) { return entries.indices[n][e]; }, job);
  return makeDataItem(
      model.name + " at " + where.name,
      withAbsentUnknown(std::make_shared<const SparseTensor>(modes, std::move(entries), job)),
      {.format = "Predicted"});
}

}  // namespace fibra
