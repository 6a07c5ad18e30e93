#include "fibra/operations/data/source_rows.hpp"

#include <algorithm>
#include <array>

#include "fibra/operations/data/import_operation.hpp"

namespace fibra {

const Item* importBehind(const Item& data, const Project& project) {
  constexpr std::array kKeepLabels{"slice", "drop-empty", "drop-entry",
                                   "log1p", "presence",   "scale"};
  const Item* item = &data;
  // A project file can come from anywhere, and its parents might form a ring.
  for (std::size_t steps = 0; item != nullptr && steps <= project.items().size(); ++steps) {
    if (item->table) return item;
    if (std::ranges::count(kKeepLabels, item->recipe.operation) == 0) break;
    item = project.find(item->parent);
  }
  return nullptr;
}

table::SourceRows sourceRows(const Item& imported, const Modes& modes,
                             const table::CellFilter& wanted, std::size_t most, const Job& job) {
  if (!imported.table) throw Error('"' + imported.name + "\" was not imported from a table.");
  table::checkUnchanged(*imported.table);
  const table::Spec spec = previewImport(parseImport(imported.recipe), job).spec;
  return table::findRows(spec, modes, wanted, most, job);
}

}  // namespace fibra
