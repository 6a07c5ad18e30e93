#include "fibra/operations/models/cells.hpp"

#include <algorithm>
#include <unordered_map>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/prepare/selection.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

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

Slices parseSlices(const Modes& modes, std::span<const std::string> texts) {
  Slices slices;
  for (const std::string& text : texts) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw Error(formatted("A slice is written MODE=LABEL, not \"{}\".", text));
    const std::size_t mode = prepare::findMode(modes, std::string(trimmed(text.substr(0, equals))));
    if (std::ranges::count(slices, mode, &Slice::mode) > 0)
      throw Error(formatted("Two slices are of {}. Give a mode one label at most.",
                            modes[mode].title(mode)));
    slices.push_back(
        {mode, prepare::select(modes, mode, {.keep = {text.substr(equals + 1)}}).front().first});
  }
  std::ranges::sort(slices, {}, &Slice::mode);
  return slices;
}

std::vector<std::string> sliceTexts(const Modes& modes, const Slices& slices) {
  std::vector<std::string> texts;
  for (const auto& [mode, index] : slices)
    texts.push_back(formatted("{}={}", mode + 1, modes[mode].label(index)));
  return texts;
}

Item predictAt(const Item& model, const Item& where, const Job& job) {
  const TensorPtr tensor = where.tensor();
  const Modes modes = model.modes();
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
  const ModelPtr fitted = model.model();
  entries.values.resize(tensor->entryCount());
  parallelBlocks(tensor->entryCount(), 256, [&](std::size_t begin, std::size_t end) {
    job.throwIfStopped();
    Cell cell(modes.size());
    for (std::size_t e = begin; e < end; ++e) {
      for (std::size_t n = 0; n < cell.size(); ++n) cell[n] = entries.indices[n][e];
      entries.values[e] = fitted->valueAt(cell);
    }
  });
  return makeDataItem(
      model.name + " at " + where.name,
      withAbsentUnknown(std::make_shared<const SparseTensor>(modes, std::move(entries), job)),
      {.format = "Predicted"});
}

}  // namespace fibra
