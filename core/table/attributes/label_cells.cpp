#include "fibra/table/attributes/label_cells.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/table/cells/cell_reader.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/dictionary.hpp"
#include "fibra/table/cells/label_order.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra::table {

void LabelCells::add(Index label, std::string_view cell) {
  constexpr std::size_t kLongestCell = 4096;
  cell = cleaned(cell);
  Place& place = places_[label];
  // "None" is often a treatment.
  if (place.conflicts != 0 || cell == cellOf(label) ||
      (isMissing(cell) && lowerCase(cell) != "none"))
    return;
  if (cell.size() > kLongestCell)
    throw Error(formatted("A cell of \"{}\" is over 4,096 bytes long, the limit.", name_));
  if (place.length == 0) {
    place = {bytes_.size(), cell.size()};
    bytes_ += cell;
  } else if (const std::optional number = plainNumber(cell);
             !number || number != plainNumber(cellOf(label))) {
    if (conflicts_.empty())
      firstConflict_ = io::excerpt(cellOf(label)) + " and " + io::excerpt(cell);
    conflicts_.push_back(label);
    place = {.conflicts = 1};
  }
}

std::string_view LabelCells::cellOf(Index label) const {
  return std::string_view(bytes_).substr(places_[label].start, places_[label].length);
}

std::optional<std::vector<double>> LabelCells::numbers(bool decimalComma) const {
  for (const DecimalMark mark : {decimalComma ? DecimalMark::Comma : DecimalMark::Point,
                                 decimalComma ? DecimalMark::Point : DecimalMark::Comma}) {
    std::vector<double> values;
    for (Index label = 0; label == values.size() && label < places_.size(); ++label) {
      const std::string_view cell = cellOf(label);
      // 007 is a code, and true is a group.
      if ((cell.size() > 1 && cell[0] == '0' && isDigit(cell[1])) || truthValue(cell))
        return std::nullopt;
      const std::optional plain = mark == DecimalMark::Point ? plainNumber(cell) : std::nullopt;
      if (plain || isMissing(cell)) {
        values.push_back(plain.value_or(NAN));
      } else if (const Readings read = numberReadings(cell); (read.possible & only(mark)) != 0) {
        values.push_back(read.values[static_cast<std::size_t>(mark)]);
      }
    }
    if (values.size() == places_.size()) return values;
  }
  return std::nullopt;
}

Attribute LabelCells::finish(const Mode& mode, bool decimalComma,
                             std::vector<std::string>& warnings) const {
  if (hasConflicts())
    warnings.push_back(
        formatted("\"{}\" is left unknown for {} whose rows disagree, such as {} with {}.", name_,
                  formatCount(conflicts_.size(), "label", "labels"),
                  io::excerpt(mode.label(conflicts_[0])), firstConflict_));
  if (std::optional values = numbers(decimalComma))
    return {.name = name_, .numbers = std::move(*values)};

  Attribute category{name_};
  Dictionary distinct;
  std::vector<std::string_view> cells;
  for (Index label = 0; label < places_.size(); ++label) {
    category.codes.push_back(cellOf(label).empty() ? kNoIndex : distinct.numberOf(cellOf(label)));
    if (distinct.size() > cells.size()) cells.push_back(cellOf(label));
  }
  // Cells that differ only in how an accent is encoded become one level.
  std::vector<Index> levelOf(cells.size());
  const LabelOrder order = orderLabels(cells);
  if (order.twinCount > 0)
    warnings.push_back(formatted("\"{}\" has groups that may be one, such as {} and {}.", name_,
                                 io::excerpt(cells[order.twins.first]),
                                 io::excerpt(cells[order.twins.second])));
  const auto isWord = [](std::string_view cell) { return !plainNumber(cell); };
  constexpr std::size_t kFewGroups = 5;
  if (cells.size() > kFewGroups && std::ranges::count_if(cells, isWord) == 1)
    warnings.push_back(formatted("\"{}\" is taken for groups, because {} is no number.", name_,
                                 io::excerpt(*std::ranges::find_if(cells, isWord))));
  for (const Index cell : order.sorted) {
    std::string text = CellReader::text(cells[cell]);
    if (category.levels.empty() || category.levels.back() != text)
      category.levels.push_back(std::move(text));
    levelOf[cell] = static_cast<Index>(category.levels.size() - 1);
  }
  for (Index& code : category.codes) code = code == kNoIndex ? code : levelOf[code];
  return category;
}

}  // namespace fibra::table
