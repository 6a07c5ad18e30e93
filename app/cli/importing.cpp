#include "fibra/cli/importing.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/cli/computing.hpp"
#include "fibra/cli/outputs.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/operations/data/prepare_operation.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"

namespace fibra::cli {
namespace {

/// The command's flags, over the recipe of an earlier import if it names one.
ImportRequest requestOf(const Request& request, const Job& job) {
  Recipe recipe{"import", "", {}};
  if (request.recipe) {
    const Item earlier = loadInput(*request.recipe, Wanted::Data, {}, job);
    if (earlier.recipe.operation != "import")
      throw Error(formatted("\"{}\" was not imported from a table, so it has no recipe for that.",
                            earlier.name));
    const bool sameValues =
        !request.arguments.contains("value") && !request.arguments.contains("aggregate");
    recipe = sameValues ? recipeToRepeat(earlier) : earlier.recipe;
  }
  if (request.lists.contains("mode")) recipe.lists.erase("share");
  for (const auto& [name, values] : request.lists) recipe.lists[name] = values;
  for (const auto& [name, value] : request.arguments) recipe.arguments[name] = value;
  ImportRequest asked = parseImport(recipe);
  if (asked.files.empty()) throw UsageError("TABLE is required.");
  const std::string aggregate =
      argument<std::string>(asked.arguments, "aggregate").value_or("count");
  if (aggregate != "count" && aggregate != "presence" && !asked.arguments.contains("value"))
    throw UsageError(formatted("--aggregate {} needs a --value column.", aggregate));
  if (asked.modes.empty()) {
    const table::Preview preview = previewImport(asked, job);
    asked.modes = preview.proposedModes;
    if (!preview.proposedValue.empty()) asked.arguments.try_emplace("value", preview.proposedValue);
    std::string notes;
    for (const std::string& note : preview.notes) notes += note + "\n";
    throw UsageError(notes + "--mode is required. A sensible choice for this table is:\n  " +
                     commandFor(recipeOf(asked), ""));
  }
  return asked;
}

void describeRows(Report& report, const TableRun& run) {
  report.json.update({{"rows", run.rows},
                      {"rows_used", run.rowsUsed()},
                      {"dropped", Json::array()},
                      {"timezone", run.timeZone.empty() ? Json() : Json(run.timeZone)}});
  if (!run.timeZone.empty()) report.rows.emplace_back("Time zone", run.timeZone);
  report.rows.emplace_back(
      "Rows", formatted("{} read, {} used", formatCount(run.rows), formatCount(run.rowsUsed())));
  for (const auto& [reason, count, example] : run.dropped) {
    report.json["dropped"].push_back({{"reason", reason}, {"rows", count}, {"example", example}});
    report.rows.emplace_back("Dropped", formatted("{}: {}", formatCount(count), reason));
  }
}

void reportTimes(Report& report, double read, double compute, double total) {
  report.json["device"] = "cpu";
  report.json["seconds"] = {
      {"read", read}, {"prepare", 0.0}, {"compute", compute}, {"total", total}};
}

}  // namespace

Report importTables(const Request& request, const Job& job) {
  const Stopwatch watch;
  const ImportRequest asked = requestOf(request, job);
  checkOutputs(request, asked.files);
  if (request.output) checkOutput(*request.output, false);
  const Item item = runImport(asked, job);
  const double readSeconds = watch.seconds();
  Report report;
  report.describe(item);
  if (!item.dataFacts()->absentUnknown) report.rows.emplace_back("Absent cells", "zero");
  describeRows(report, item.table.value());
  const auto write = [&](const auto& path) { return exportItem(item, path, nullptr, job); };
  if (request.output) report.warn(writeOrRescue(*request.output, write));
  reportTimes(report, readSeconds, 0, watch.seconds());
  return report;
}

Report prepareData(const Request& request, const Job& job) {
  const Stopwatch watch;
  if (request.output) checkOutput(*request.output, false);
  const Item data = loadWhole(request.input, request.readArguments, job);
  const double readSeconds = watch.seconds();
  const Item item = runPreparation(request.preparation, data, request.arguments, job);
  const double computeSeconds = watch.seconds() - readSeconds;
  Report report;
  report.warn(data.warnings);
  report.describe(item);
  if (request.output) report.warn(exportItem(item, *request.output, &data, job));
  reportTimes(report, readSeconds, computeSeconds, watch.seconds());
  return report;
}

}  // namespace fibra::cli
