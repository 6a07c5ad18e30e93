#include "fibra/operations/import_operation.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/operations/placement.hpp"
#include "fibra/table/import.hpp"
#include "fibra/table/time_zone.hpp"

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

table::Dialect dialectOf(const Arguments& arguments) {
  table::Dialect dialect;
  if (const auto k = chosen(arguments, "delimiter")) dialect.delimiter = ",;\t| "[*k];
  if (const auto k = chosen(arguments, "header")) dialect.header = *k == 0;
  if (const auto k = chosen(arguments, "decimal")) dialect.decimal = ".,"[*k];
  if (const auto k = chosen(arguments, "date-order"))
    dialect.dateOrder = static_cast<table::DateOrder>(*k);
  if (const auto k = chosen(arguments, "time-unit"))
    dialect.timeUnit = static_cast<table::TimeUnit>(*k);
  dialect.skip = argument<std::int64_t>(arguments, "skip");
  dialect.encoding = argument<std::string>(arguments, "encoding").value_or("");
  dialect.quotes = !arguments.contains("quotes");
  return dialect;
}

table::Spec specOf(const ImportRequest& request, const Arguments& completed) {
  const std::string value = argument<std::string>(completed, "value").value_or("");
  const auto usual = value.empty() ? table::Aggregate::Count : table::Aggregate::Sum;
  const std::string zone = argument<std::string>(completed, "timezone").value();
  try {
    const table::TimeZone known(zone);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  const std::optional aggregate = chosen(completed, "aggregate");
  return {request.files,
          request.modes,
          request.filters,
          value,
          aggregate ? static_cast<table::Aggregate>(*aggregate) : usual,
          zone,
          static_cast<std::uint64_t>(argument<std::int64_t>(completed, "min-count").value()),
          dialectOf(completed)};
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

}  // namespace

Parameters importParameters() {
  using enum ParameterType;
  const auto ofFile = [](const char* name, const char* label, const char* help,
                         std::vector<fibra::Choice> choices) {
    return Parameter{.name = name,
                     .type = choices.empty() ? Text : Choice,
                     .label = label,
                     .help = help,
                     .choices = std::move(choices),
                     .advanced = true};
  };
  static const std::vector<Parameter> parameters{
      {.name = "value",
       .type = Text,
       .label = "Value column",
       .help = "The column to aggregate. Unless set: rows are counted."},
      {.name = "aggregate",
       .type = Choice,
       .label = "Each cell holds",
       .help = "What to make of a cell's rows. Unless set: sum with a value column, else count.",
       .choices = {{"count", "the number of rows"},
                   {"sum", "the sum"},
                   {"mean", "the mean"},
                   {"min", "the minimum"},
                   {"max", "the maximum"},
                   {"presence", "1, if there is a row"}}},
      {.name = "timezone",
       .type = Text,
       .label = "Time zone",
       .help = "Times are binned on this zone's clock, such as America/New_York. Those written "
               "without a zone are taken to be on it already.",
       .defaultValue = "UTC"},
      {.name = "min-count",
       .type = Integer,
       .label = "Least rows for a label",
       .help = "Drop the labels that have fewer rows, and those rows. Bins are not dropped.",
       .defaultValue = std::int64_t{1},
       .minimum = 1,
       .maximum = 1e15},
      ofFile("delimiter", "Fields are parted by", "Unless set: found from the first rows.",
             {{"comma", "Commas"},
              {"semicolon", "Semicolons"},
              {"tab", "Tabs"},
              {"bar", "Bars (|)"},
              {"space", "Single spaces"}}),
      ofFile("header", "The first row is", "Whether the first row names the columns.",
             {{"yes", "A header"}, {"no", "Data"}}),
      {.name = "skip",
       .type = Integer,
       .label = "Lines above the table",
       .help = "Unless set: titles are found and passed over.",
       .minimum = 0,
       .maximum = 10'000,
       .advanced = true},
      ofFile("decimal", "Decimal mark", "Unless set: found from each column's numbers.",
             {{"point", "Point: 1,234.5"}, {"comma", "Comma: 1.234,5"}}),
      ofFile(
          "date-order", "Dates are written", "For dates such as 03/04/2020.",
          {{"dmy", "Day, month, year"}, {"mdy", "Month, day, year"}, {"ymd", "Year, month, day"}}),
      ofFile("time-unit", "Numbers that are times count", "Unless set: found from their size.",
             {{"s", "Seconds from 1970"},
              {"ms", "Milliseconds from 1970"},
              {"us", "Microseconds from 1970"},
              {"ns", "Nanoseconds from 1970"},
              {"spreadsheet", "Days, as in a spreadsheet"},
              {"digits", "Nothing: 20200304 is a date"}}),
      ofFile("quotes", "Quotation marks", "For a file in which they do not enclose fields.",
             {{"text", "Are plain text"}}),
      ofFile("encoding", "Encoding", "Such as windows-1252 or UTF-16. Unless set: UTF-8.", {}),
      threadsParameter(),
  };
  return parameters;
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
  return {std::move(imported.modes), imported.entries.values.size(), std::move(imported.run),
          std::move(imported.warnings), imported.whole};
}

Item runImport(const ImportRequest& request, const Job& job) {
  const Arguments completed = completeArguments(importParameters(), request.arguments);
  Profiler profiler(job);
  Item item;
  withThreads(threadsOf(completed), [&] {
    auto [modes, entries, run, format, warnings, whole] =
        table::importTables(specOf(request, completed), {}, profiler.job());
    const TraceScope scope(profiler.job().trace, {.name = "Sort entries"});
    const fs::path& first = request.files[0];
    const std::uint64_t merged = run.rowsUsed() - entries.values.size();
    item = makeDataItem(
        (lowerCase(first.extension().string()) == ".gz" ? first.stem() : first).stem().string(),
        std::make_shared<const SparseTensor>(std::move(modes), std::move(entries), profiler.job()),
        {format, run.rowsUsed(), merged});
    item.recipe = recipeOf(request);
    item.warnings = std::move(warnings);
    item.table = std::move(run);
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

ImportRequest importRequestOf(const Recipe& recipe) {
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
