#include "fibra/operations/data/import_operation.hpp"

#include <algorithm>
#include <array>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/io/labels/tenx_labels.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/operations/devices/placement.hpp"
#include "fibra/prepare/selection.hpp"
#include "fibra/project/record_json.hpp"
#include "fibra/table/attributes/attributes.hpp"
#include "fibra/table/import.hpp"
#include "fibra/table/sources/parts.hpp"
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

void setDelimiter(table::Dialect& dialect, std::string text) {
  static const std::map<std::string, std::string_view> kNamed{
      {"comma", ","}, {"semicolon", ";"},        {"tab", "\t"}, {"\\t", "\t"}, {"bar", "|"},
      {"space", " "}, {"blanks", table::kBlanks}};
  if (const auto named = kNamed.find(lowerCase(text)); named != kNamed.end()) text = named->second;
  if (text.find_first_of("\"\r\n") != std::string::npos)
    throw UsageError("A quotation mark or the end of a line cannot part fields.");
  if (text.size() == 1) dialect.delimiter = text[0];
  if (text.size() > 1) dialect.separator = text;
}

table::Shaping shapingOf(const Arguments& arguments) try {
  const auto text = [&](const char* name) {
    return argument<std::string>(arguments, name).value_or("");
  };
  const auto list = [&](const char* name) {
    return text(name).empty() ? std::vector<std::string>() : splitList(text(name));
  };
  table::Shaping shaping{text("files-as"),
                         {},
                         text("split") == "space" ? " " : text("split"),
                         text("split-labels"),
                         list("except"),
                         text("rows-as")};
  for (const std::string& name : list("columns-as"))
    shaping.columnsAs.push_back(table::parseMode(name));
  return shaping;
} catch (const Error& error) {
  throw UsageError(error.what());
}

table::Dialect dialectOf(const Arguments& arguments) {
  table::Dialect dialect;
  if (const auto text = argument<std::string>(arguments, "delimiter")) setDelimiter(dialect, *text);
  dialect.sheet = argument<std::string>(arguments, "sheet").value_or("");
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

/// Files that are a mode are named after their folder.
std::string nameOfImport(const ImportRequest& request, const Arguments& arguments) {
  const fs::path& first = request.files[0];
  const std::string stem = table::stemOf(request.files.size() > 1 && arguments.contains("files-as")
                                             ? fs::absolute(first).parent_path()
                                             : first);
  const std::string sheet = argument<std::string>(arguments, "sheet").value_or("*");
  return sheet == table::kEverySheet ? stem : stem + ' ' + sheet;
}

/// Each name is a mode as it was given, or its column alone.
void shareLabels(std::vector<table::ModeSpec>& modes, const std::string& list, int number,
                 bool undirected) {
  const std::vector<std::string> names = splitList(list);
  const char* flag = undirected ? "--undirected" : "--share";
  if (names.size() < 2 || (undirected && names.size() > 2))
    throw Error(
        formatted("{} needs two modes{}, not \"{}\".", flag, undirected ? "" : " or more", list));
  for (const std::string& name : names) {
    const auto isFree = [&](const table::ModeSpec& mode) {
      return undirected ? !mode.undirected : mode.shared == 0;
    };
    auto mode = std::ranges::find_if(
        modes, [&](const table::ModeSpec& each) { return isFree(each) && textOf(each) == name; });
    if (mode == modes.end()) {
      mode = std::ranges::find_if(modes, [&](const table::ModeSpec& each) {
        return isFree(each) && lowerCase(each.column) == lowerCase(name);
      });
    }
    if (mode == modes.end())
      throw Error(
          formatted("{} names \"{}\", which is no mode, or is shared already.", flag, name));
    if (mode->shared == 0) mode->shared = number;
    mode->undirected = undirected;
  }
}

/// A binned mode may be named by its column alone.
void carryAttributes(Item& item, const ImportRequest& request, const Job& job) {
  const Modes modes = item.modes();
  std::vector<table::CarriedColumn> columns;
  for (const std::string& text : request.attributes) {
    const std::size_t sign = text.find('=');
    if (sign == std::string::npos || sign + 1 == text.size())
      throw UsageError(formatted("--attribute takes MODE=COLUMN, not \"{}\".", text));
    const std::string name = text.substr(0, sign);
    const auto binned = std::ranges::find_if(modes, [&](const Mode& mode) {
      return mode.name == name || mode.name.starts_with(name + " (");
    });
    columns.push_back({binned != modes.end() ? static_cast<std::size_t>(binned - modes.begin())
                                             : prepare::findMode(modes, name),
                       text.substr(sign + 1)});
  }
  const table::FoundAttributes found = table::carryColumns(specOf(request), modes, columns, job);
  item.addAttributes(found.attributes);
  item.warnings.insert(item.warnings.end(), found.warnings.begin(), found.warnings.end());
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
  if (call.lists.contains("mode")) {
    recipe.lists.erase("share");
    recipe.lists.erase("undirected");
    recipe.lists.erase("attribute");
  }
  for (auto& [name, values] : call.lists) recipe.lists[name] = std::move(values);
  for (const auto& [name, value] : call.arguments) recipe.arguments[name] = value;
  ImportRequest asked = parseImport(recipe);
  if (asked.files.empty()) throw UsageError("TABLE is required.");
  const std::string aggregate =
      argument<std::string>(asked.arguments, "aggregate").value_or("count");
  if (aggregate != "count" && aggregate != "presence" && !asked.arguments.contains("value") &&
      !asked.arguments.contains("columns-as"))
    throw UsageError(formatted("--aggregate {} needs a --value column.", aggregate));
  if (asked.files.size() == 1 && io::matrixInFolder(asked.files[0])) {
    Call opening("read");
    opening.text = asked.files[0].string();
    return opening;
  }
  if (asked.modes.empty() && asked.arguments.contains("columns-as")) {
    recipe.lists["mode"] = {"1"};
  } else if (asked.modes.empty()) {
    const table::Preview preview = previewImport(asked, job);
    asked.modes = preview.proposedModes;
    asked.arguments.merge(proposedArguments(preview));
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
          {{"table", "TABLE",
            "Text tables, logs or JSON Lines, plain or gzipped; workbooks; Parquet files; or "
            "folders of them.",
            true},
           {"mode", "COLUMN[:BIN]",
            formatted("A column, by heading or number, for each mode. BIN is {}.",
                      table::kBinsInWords)},
           {"share", "MODES", "Give these modes one set of labels: sender,receiver."},
           {"undirected", "A,B",
            "Count each row both ways in these two modes, which share their labels."},
           {"attribute", "MODE=COLUMN",
            "Keep a column as an attribute of a mode's labels: trial=object."},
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

table::Spec specOf(const ImportRequest& request) {
  const Arguments completed = completeArguments(importParameters(), request.arguments);
  const std::string value = argument<std::string>(completed, "value").value_or("");
  const auto usual = value.empty() && !completed.contains("columns-as") ? table::Aggregate::Count
                                                                        : table::Aggregate::Sum;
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
          chosenAs<table::Labels>(completed, "labels"),
          shapingOf(completed)};
}

table::Preview previewImport(const ImportRequest& request, const Job& job) {
  return table::preview(specOf(request), job);
}

Arguments proposedArguments(const table::Preview& preview) {
  const table::Shaping& shaping = preview.proposedShaping;
  std::vector<std::string> names;
  names.reserve(shaping.columnsAs.size());
  for (const table::ModeSpec& mode : shaping.columnsAs) names.push_back(textOf(mode));
  Arguments arguments{{"value", preview.proposedValue},
                      {"files-as", shaping.filesAs},
                      {"columns-as", joinList(names)},
                      {"rows-as", shaping.rowsAs},
                      {"split", shaping.split == " " ? "space" : shaping.split},
                      {"except", joinList(shaping.except)}};
  std::erase_if(arguments,
                [](const auto& each) { return std::get<std::string>(each.second).empty(); });
  return arguments;
}

ImportOutline outlineImport(const ImportRequest& request, std::optional<std::uint64_t> rowLimit,
                            const Job& job) {
  const Arguments completed = completeArguments(importParameters(), request.arguments);
  table::Imported imported;
  withThreads(threadsOf(completed),
              [&] { imported = table::importTables(specOf(request), rowLimit, job); });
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
    auto [modes, entries, run, format, warnings, whole, absent, merged] =
        table::importTables(specOf(request), {}, profiler.job());
    const TraceScope scope(profiler.job().trace, {.name = "Sort entries"});
    item = makeDataItem(nameOfImport(request, completed),
                        withAbsentUnknown(std::make_shared<const SparseTensor>(
                                              std::move(modes), std::move(entries), profiler.job()),
                                          absent == table::Absent::Unknown),
                        {.format = format, .entriesRead = run.rowsUsed(), .duplicates = merged});
    item.recipe = recipeOf(request);
    item.warnings = std::move(warnings);
    item.record.table = std::move(run);
    if (!request.attributes.empty()) carryAttributes(item, request, profiler.job());
  });
  recordRun(item, profiler, "");
  return item;
}

Recipe recipeOf(const ImportRequest& request) {
  Recipe recipe{"import", "", completeArguments(importParameters(), request.arguments)};
  const auto absolute = [](const fs::path& path) {
    return (fs::absolute(path) / "").lexically_normal().parent_path().string();
  };
  for (const fs::path& file : request.files) recipe.lists["table"].push_back(absolute(file));
  if (const auto labels = argument<std::string>(recipe.arguments, "split-labels"))
    recipe.arguments["split-labels"] = absolute(*labels);
  if (!request.files.empty()) recipe.input = recipe.lists["table"].front();
  std::map<int, std::vector<std::string>> sharing;
  std::vector<std::string> pair;
  for (const table::ModeSpec& mode : request.modes) {
    recipe.lists["mode"].push_back(textOf(mode));
    if (mode.undirected) pair.push_back(textOf(mode));
    if (mode.shared != 0) sharing[mode.shared].push_back(textOf(mode));
  }
  for (const auto& [number, modes] : sharing) {
    if (modes.size() > 1 && modes != pair) recipe.lists["share"].push_back(joinList(modes));
  }
  if (!request.attributes.empty()) recipe.lists["attribute"] = request.attributes;
  if (!pair.empty()) recipe.lists["undirected"] = {joinList(pair)};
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
  ImportRequest request{
      {lists["table"].begin(), lists["table"].end()}, {}, {}, recipe.arguments, lists["attribute"]};
  try {
    for (const std::string& mode : lists["mode"]) request.modes.push_back(table::parseMode(mode));
    int number = 0;
    for (const std::string& list : lists["share"])
      shareLabels(request.modes, list, ++number, false);
    for (const std::string& list : lists["undirected"])
      shareLabels(request.modes, list, ++number, true);
    for (const std::string& filter : lists["filter"])
      request.filters.push_back(table::parseFilter(filter));
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  return request;
}

}  // namespace fibra
