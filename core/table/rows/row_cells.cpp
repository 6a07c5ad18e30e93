#include "fibra/table/rows/row_cells.hpp"

#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/table/cells/bins.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra::table {

RowCells::RowCells(Plan& plan, const Modes& modes) : plan_(plan), indexOf_(modes.size()) {
  if (modes.size() != plan.spec.modes.size())
    throw Error(
        formatted("The import has {} modes, not {}.", plan.spec.modes.size(), modes.size()));
  // A label such as 7.0 shows that the import kept them as typed.
  for (std::size_t n = 0; n < modes.size(); ++n) {
    const auto isReal = [](const std::string& label) { return inWholeDigits(label).has_value(); };
    if (plan.spec.modes[n].bin == Bin::None && modes[n].labels &&
        std::ranges::any_of(*modes[n].labels, isReal))
      plan.spec.labels = Labels::Typed;
  }
  for (std::size_t n = 0; n < modes.size(); ++n) {
    for (Index i = 0; modes[n].labels && i < modes[n].length; ++i)
      indexOf_[n].emplace((*modes[n].labels)[i], i);
  }
}

void RowCells::forEach(const CodedBatch& coded,
                       const std::function<void(std::uint32_t, std::span<Index>)>& visit) const {
  const std::size_t order = indexOf_.size();
  std::vector<std::vector<Index>> indexOfKey(order);
  for (std::size_t n = 0; n < order; ++n) {
    const ModeSpec& mode = plan_.spec.modes[n];
    for (const CodedBatch::Key& key : coded.keys[n]) {
      const auto found =
          indexOf_[n].find(mode.bin == Bin::None ? key.label : labelOf(mode, key.bin));
      indexOfKey[n].push_back(found == indexOf_[n].end() ? kNoIndex : found->second);
    }
  }
  std::vector<Index> cell(order);
  for (const std::uint32_t row : coded.kept) {
    for (std::size_t n = 0; n < order; ++n) cell[n] = indexOfKey[n][coded.keyOf[n][row]];
    if (std::ranges::count(cell, kNoIndex) == 0) visit(row, cell);
  }
}

}  // namespace fibra::table
