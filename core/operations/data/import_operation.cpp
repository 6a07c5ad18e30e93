#include "fibra/operations/data/import_operation.hpp"

#include <algorithm>
#include <array>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/operations/devices/placement.hpp"
#include "fibra/project/record_json.hpp"
#include "fibra/table/import.hpp"
#include "fibra/table/time/time_zone.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;

/// The position of the chosen key. Each list of choices is in the order of what it stands for.
std::optional<std::size_t> chosen(const Arguments& arguments, std::string_view name) {
  const std::optional key = argument<std::string>(arguments, name);
  if (!key) return std::nullopt;
  const auto& choices = std::ranges::find(importParameters(), name, &Parameter::name)->choices;
  return std::ranges::find(choices, *key, &Choice::key) - choices.begin();
}

template <class Enum>
std::optional<Enum> chosenAs(const Arguments& arguments, std::string_view name) {
  const std::optional position = chosen(arguments, name);
  return position ? std::optional(static_cast<Enum>(*position)) : std::nullopt;
}

std::string zoneOf(const Arguments& arguments, std::string_view name) {
  try {
    return table::TimeZone(argument<std::string>(arguments, name).value_or("")).name();
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

table::Dialect dialectOf(const Arguments& arguments) {
  table::Dialect dialect;
  if (const auto k = chosen(arguments, "delimiter")) dialect.delimiter = ",;\t| "[*k];
  if (const auto k = chosen(arguments, "header")) dialect.header = *k == 0;
  if (const auto k = chosen(arguments, "decimal")) dialect.decimal = ".,"[*k];
  dialect.dateOrder = chosenAs<table::DateOrder>(arguments, "date-order");
  dialect.timeUnit = chosenAs<table::TimeUnit>(arguments, "time-unit");
  dialect.skip = argument<std::int64_t>(arguments, "skip");
  dialect.encoding = argument<std::string>(arguments, "encoding").value_or("");
  if (const auto k = chosen(arguments, "quotes")) {
    dialect.quotes = *k != 0;
    if (dialect.quotes) dialect.escape = static_cast<table::Escape>(*k - 1);
  }
  dialect.firstYear = argument<std::int64_t>(arguments, "first-year");
  dialect.abbreviations = zoneOf(arguments, "abbreviations");
  return dialect;
}

table::Spec specOf(const ImportRequest& request, const Arguments& completed) {
  const std::string value = argument<std::string>(completed, "value").value_or("");
  const auto usual = value.empty() ? table::Aggregate::Count : table::Aggregate::Sum;
  return {request.files,
          request.modes,
          request.filters,
          value,
          chosenAs<table::Aggregate>(completed, "aggregate").value_or(usual),
          zoneOf(completed, "timezone"),
          static_cast<std::uint64_t>(argument<std::int64_t>(completed, "min-count").value()),
          dialectOf(completed),
          argument<std::string>(completed, "bad-rows") == "drop",
          chosenAs<table::Absent>(completed, "absent"),
          chosenAs<table::Totals>(completed, "totals"),
          chosenAs<table::Labels>(completed, "labels")};
}

/// Each name is a mode as it was given, or its column alone.
void shareLabels(std::vector<table::ModeSpec>& modes, const std::string& list, int number) {
  const std::vector<std::string> names = splitList(list);
  if (names.size() < 2)
    throw Error(formatted("--share needs two modes or more, not \"{}\".", list));
  for (const std::string& name : names) {
    const auto isFree = [](const table::ModeSpec& mode) { return mode.shared == 0; };
    auto mode = std::ranges::find_if(
        modes, [&](const table::ModeSpec& each) { return isFree(each) && textOf(each) == name; });
    if (mode == modes.end()) {
      mode = std::ranges::find_if(modes, [&](const table::ModeSpec& each) {
        return isFree(each) && lowerCase(each.column) == lowerCase(name);
      });
    }
    if (mode == modes.end())
      throw Error(formatted("--share names \"{}\", which is no mode, or is shared already.", name));
    mode->shared = number;
  }
}

/// The call's own words, over the recipe of an earlier import if it names one.
Call settleImport(Call call, const Job& job) {
  Recipe recipe{"import", "", {}};
  if (const Item* earlier = call.find("recipe")) {
    if (earlier->recipe.operation != "import")
      throw Error(formatted("\"{}\" was not imported from a table, so it has no recipe for that.",
                            earlier->name));
    const bool sameValues =
        !call.arguments.contains("value") && !call.arguments.contains("aggregate");
    recipe = sameValues ? recipeToRepeat(*earlier) : earlier->recipe;
  }
  if (call.lists.contains("mode")) recipe.lists.erase("share");
  for (auto& [name, values] : call.lists) recipe.lists[name] = std::move(values);
  for (const auto& [name, value] : call.arguments) recipe.arguments[name] = value;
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
                     commandFor(Call(recipeOf(asked))));
  }
  return Call(recipe);
}

Outcome importRows(const Call& call, const Context& context) {
  const Stopwatch watch;
  Outcome outcome{{runImport(parseImport(call.recipe()), context.job)}};
  outcome.seconds = {watch.seconds()};
  const TableRun& run = outcome.items[0].record.table.value();
  FactWriter{outcome.report}.keys(
      {{"rows", run.rows},
       {"rows_used", run.rowsUsed()},
       {"dropped", toJson(run).at("dropped")},
       {"timezone", run.timeZone.empty() ? Json() : Json(run.timeZone)}});
  return outcome;
}

}  // namespace

Operation importOperation() {
  return {
      .key = "import",
      .title = "Import",
      .help = "Make a labelled tensor of a table's rows.",
      .made = "imported",
      .inputs = {{"recipe",
                  "Import as this item was imported. Tables and flags given here replace its own.",
                  Accepts::Recipe, Kept::Not, "recipe"}},
      .lists =
          {{"table", "TABLE", "CSV or TSV files, plain or gzipped, or Parquet files.", true},
           {"mode", "COLUMN[:BIN]",
            "A column, by heading or number, for each mode. BIN is year, month, week, day, hour, "
            "hour-of-day, weekday, log10 or width=N."},
           {"share", "MODES", "Give these modes one set of labels: sender,receiver."},
           {"filter", "TEST",
            "Keep only the rows that pass: 'delay>=15', 'origin=JFK,LGA'. The tests are =, !=, <, "
            "<=, "
            ">, >= and ~ (contains)."}},
      .parameters =
          [](const Arguments&) {
            return std::vector(importParameters().begin(), importParameters().end());
          },
      .yield = Yield::Data,
      .keys = {{"rows", "The rows that were read"},
               {"rows_used", "Those that went into the tensor"},
               {"dropped", "For each `reason`, its number of `rows` and an `example`"},
               {"timezone", "That times were binned in, or null"}},
      .jobTitle =
          [](const Call& call) {
            return "Import " + (call.list("table").empty()
                                    ? ""
                                    : fs::path(call.list("table")[0]).filename().string());
          },
      .resolve = settleImport,
      .run = importRows};
}

table::Preview previewImport(const ImportRequest& request, const Job& job) {
  return table::preview(specOf(request, completeArguments(importParameters(), request.arguments)),
                        job);
}

ImportOutline outlineImport(const ImportRequest& request, std::optional<std::uint64_t> rowLimit,
                            const Job& job) {
  const Arguments completed = completeArguments(importParameters(), request.arguments);
  table::Imported imported;
  withThreads(threadsOf(completed),
              [&] { imported = table::importTables(specOf(request, completed), rowLimit, job); });
  return {std::move(imported.modes),
          imported.entries.values.size(),
          std::move(imported.run),
          std::move(imported.warnings),
          imported.whole,
          imported.absent};
}

Item runImport(const ImportRequest& request, const Job& job) {
  const Arguments completed = completeArguments(importParameters(), request.arguments);
  Profiler profiler(job);
  Item item;
  withThreads(threadsOf(completed), [&] {
    auto [modes, entries, run, format, warnings, whole, absent] =
        table::importTables(specOf(request, completed), {}, profiler.job());
    const TraceScope scope(profiler.job().trace, {.name = "Sort entries"});
    const fs::path& first = request.files[0];
    const std::uint64_t merged = run.rowsUsed() - entries.values.size();
    item = makeDataItem(
        (lowerCase(first.extension().string()) == ".gz" ? first.stem() : first).stem().string(),
        withAbsentUnknown(std::make_shared<const SparseTensor>(std::move(modes), std::move(entries),
                                                               profiler.job()),
                          absent == table::Absent::Unknown),
        {.format = format, .entriesRead = run.rowsUsed(), .duplicates = merged});
    item.recipe = recipeOf(request);
    item.warnings = std::move(warnings);
    item.record.table = std::move(run);
  });
  recordRun(item, profiler, "");
  return item;
}

Recipe recipeOf(const ImportRequest& request) {
  Recipe recipe{"import", "", completeArguments(importParameters(), request.arguments)};
  for (const fs::path& file : request.files)
    recipe.lists["table"].push_back(fs::absolute(file).lexically_normal().string());
  if (!request.files.empty()) recipe.input = recipe.lists["table"].front();
  std::map<int, std::vector<std::string>> sharing;
  for (const table::ModeSpec& mode : request.modes) {
    recipe.lists["mode"].push_back(textOf(mode));
    if (mode.shared != 0) sharing[mode.shared].push_back(textOf(mode));
  }
  for (const auto& [number, modes] : sharing) {
    if (modes.size() > 1) recipe.lists["share"].push_back(joinList(modes));
  }
  for (const table::Filter& filter : request.filters)
    recipe.lists["filter"].push_back(textOf(filter));
  return recipe;
}

Recipe recipeToRepeat(const Item& imported) {
  Recipe recipe = imported.recipe;
  if (!imported.record.table || imported.dataFacts() == nullptr) return recipe;
  // Only of a sum do the rows decide it, and next month's might decide otherwise.
  const auto& [statistics, report, absentUnknown] = *imported.dataFacts();
  const bool decided = absentUnknown || report.duplicates > 0 || statistics.counts();
  if (decided && recipe.arguments.contains("value") &&
      argument<std::string>(recipe.arguments, "aggregate").value_or("sum") == "sum") {
    recipe.arguments.try_emplace("absent", absentUnknown ? "unknown" : "zero");
  }
  // A project may hold a recipe without this argument, whose import dropped such rows.
  const auto wasBad = [](const DroppedRows& rows) {
    return std::ranges::any_of(
        std::array{" is not a", " too few ", " too large "},
        [&](const char* words) { return rows.reason.find(words) != std::string::npos; });
  };
  if (std::ranges::any_of(imported.record.table->dropped, wasBad))
    recipe.arguments.try_emplace("bad-rows", "drop");
  return recipe;
}

ImportRequest parseImport(const Recipe& recipe) {
  auto lists = recipe.lists;
  ImportRequest request{{lists["table"].begin(), lists["table"].end()}, {}, {}, recipe.arguments};
  try {
    for (const std::string& mode : lists["mode"]) request.modes.push_back(table::parseMode(mode));
    int number = 0;
    for (const std::string& list : lists["share"]) shareLabels(request.modes, list, ++number);
    for (const std::string& filter : lists["filter"])
      request.filters.push_back(table::parseFilter(filter));
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  return request;
}

}  // namespace fibra
