#include "fibra/operations/data/source_rows.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/operations/models/beside_data.hpp"
#include "fibra/operations/models/cells.hpp"
#include "fibra/operations/models/queries.hpp"

namespace fibra {
namespace {

/// A column whose fields are all numbers sorts as such.
Table tableOfRows(table::SourceRows found) {
  const auto held = std::make_shared<const table::SourceRows>(std::move(found));
  Table rows{held->rows.size()};
  for (std::size_t c = 0; c < held->headings.size(); ++c) {
    Column column{held->headings[c], held->headings[c], Column::Type::Label,
                  [held, c](std::size_t row) { return held->rows[row][c]; }};
    const auto number = [held, c](std::size_t row) {
      const std::string& field = held->rows[row][c];
      double value = -HUGE_VAL;
      const bool whole = std::from_chars(field.data(), field.data() + field.size(), value).ptr ==
                         field.data() + field.size();
      return whole || field == "NA" ? value : NAN;
    };
    bool numeric = true;
    for (std::size_t row = 0; numeric && row < rows.rows; ++row) numeric = !std::isnan(number(row));
    if (numeric) column.rank = number;
    rows.add(std::move(column));
  }
  return rows;
}

Outcome listSourceRows(const Call& call, const Context& context) {
  const bool ofModel = call.first().modelFacts() != nullptr;
  const Item& data = ofModel ? dataOfModel(call) : call.first();
  const Item* imported = call.project ? importBehind(data, *call.project) : nullptr;
  if (imported == nullptr)
    throw Error(
        formatted("\"{}\" is not a project's imported table, nor a part of one.", data.name));
  const Modes modes = data.modes();
  const Slices place = parseSlices(modes, call.list("in"));
  std::optional<std::set<Cell>> behind;
  if (call.arguments.contains("component")) {
    const std::size_t component = componentOf(call);
    const TensorPtr tensor = data.tensor(context.job);
    behind.emplace();
    for (const std::size_t entry : entriesBehind(*tensor, *call.first().modelAs<CpModel>(),
                                                 component, kEntriesBehind, context.job))
      behind->insert(cellOf(*tensor, entry));
  }
  const auto wanted = [&](std::span<const Index> cell) {
    return std::ranges::all_of(
               place, [&](const Slice& slice) { return cell[slice.mode] == slice.index; }) &&
           (!behind || behind->contains({cell.begin(), cell.end()}));
  };
  table::SourceRows rows =
      sourceRows(*imported, modes, wanted, argument<std::int64_t>(call.arguments, "most").value(),
                 context.job);
  const std::uint64_t found = rows.found;
  Outcome outcome{.table = tableOfRows(std::move(rows))};
  std::string what = behind ? formatted("the entries to which “{}” gives the most",
                                        call.first().componentTitle(componentOf(call)))
                            : "";
  for (const auto& [mode, index] : place)
    what += formatted("{}{}: {}", what.empty() ? "" : " · ", modes[mode].title(mode),
                      modes[mode].label(index));
  outcome.table->caption =
      formatted("{} went into {}.", found == 0 ? "No row" : formatCount(found, "row", "rows"),
                what.empty() ? "the data" : what);
  if (found > outcome.table->rows)
    outcome.report.warn({formatted(
        "Only the first {} rows were kept. The command source-rows keeps more with --most.",
        formatCount(outcome.table->rows))});
  FactWriter{outcome.report}.keys({{"found", found}});
  return outcome;
}

}  // namespace

Operation sourceRowsOperation() {
  const auto parameters = [](const Arguments&) {
    return std::vector<Parameter>{
        componentParameter("Of a CP model: keep to the 500 entries that it gives the most."),
        {.name = "most",
         .type = ParameterType::Integer,
         .label = "Most rows",
         .help = "Keep no more rows than this in memory.",
         .defaultValue = std::int64_t{500'000},
         .minimum = 1,
         .maximum = 1e12},
        threadsParameter()};
  };
  return {.key = "source-rows",
          .title = "Source rows",
          .help = "List the rows of an imported table behind a slice, a cell or a component.",
          .inputs = {{.role = "INPUT",
                      .help = "An imported data set, or a model of one.",
                      .accepts = Accepts::Any}},
          .lists = {slicesList("Keep to this slice. It can be repeated for other modes.")},
          .parameters = parameters,
          .yield = Yield::Table,
          .keys = {{"rows", "The fields as they are written, under the table's headings"},
                   {"found", "How many rows there are, kept or not"}},
          .run = listSourceRows};
}

const Item* importBehind(const Item& data, const Project& project) {
  const Item* item = &data;
  // A project file can come from anywhere, and its parents might form a ring.
  for (std::size_t steps = 0; item != nullptr && steps <= project.items().size(); ++steps) {
    if (item->record.table) return item;
    const Operation* step = findOperation(item->recipe.operation);
    if (step == nullptr || !step->keepsLabels) break;
    item = project.find(item->parent);
  }
  return nullptr;
}

table::SourceRows sourceRows(const Item& imported, const Modes& modes,
                             const table::CellFilter& wanted, std::size_t most, const Job& job) {
  if (!imported.record.table)
    throw Error('"' + imported.name + "\" was not imported from a table.");
  table::checkUnchanged(*imported.record.table);
  const table::Spec spec = previewImport(parseImport(imported.recipe), job).spec;
  return table::findRows(spec, modes, wanted, most, job);
}

}  // namespace fibra
