#include "fibra/table/proposal.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "fibra/table/cells/bins.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/readings.hpp"

namespace fibra::table {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kMostCategories = 3;
constexpr std::size_t kMostColumnsPaired = 1000;
/// Fewer rows than this say little of which values recur.
constexpr std::size_t kEnoughRows = 50;
constexpr std::array kTimeWords{"time"sv,    "date"sv, "stamp"sv,  "epoch"sv,
                                "created"sv, "when"sv, "column "sv};
constexpr std::array kValueNames{"value"sv,    "count"sv, "amount"sv, "weight"sv, "rating"sv,
                                 "quantity"sv, "qty"sv,   "n"sv,      "score"sv,  "total"sv};
constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kTwoEnds{
    {{"from", "to"},
     {"src", "dst"},
     {"source", "target"},
     {"source", "destination"},
     {"sender", "receiver"},
     {"sender", "recipient"}}};

/// Ten digits may as well be a telephone number, so the heading must agree, if there is one.
bool namesTime(const std::string& heading) {
  const std::string name = folded(heading);
  return name == "ts" || name == "t" || name == "day" || name.ends_with("_at") ||
         name.ends_with("_ts") || std::ranges::any_of(kTimeWords, [&](auto word) {
           return name.find(word) != std::string::npos;
         });
}

bool areNamedAsEnds(const ColumnSample& a, const ColumnSample& b) {
  const std::string first = folded(a.name);
  const std::string second = folded(b.name);
  return std::ranges::any_of(kTwoEnds, [&](const auto& ends) {
    return first.starts_with(ends.first) && second.starts_with(ends.second) &&
           first.substr(ends.first.size()) == second.substr(ends.second.size());
  });
}

bool areTwoEnds(const ColumnSample& a, const ColumnSample& b) {
  if (areNamedAsEnds(a, b)) return true;
  const auto common = std::ranges::count_if(a.distinct, [&](std::string_view label) {
    return std::ranges::binary_search(b.distinct, label);
  });
  return a.kind == ColumnKind::Text && b.kind == ColumnKind::Text &&
         2 * common > std::max(std::ssize(a.distinct), std::ssize(b.distinct));
}

const ColumnSample* valueOf(std::span<const ColumnSample> columns) {
  const auto named = std::ranges::find_if(columns, [](const ColumnSample& column) {
    return column.kind == ColumnKind::Number &&
           std::ranges::count(kValueNames, folded(column.name)) > 0;
  });
  if (named != columns.end()) return &*named;
  const ColumnSample& last = columns.back();
  return last.kind == ColumnKind::Number && !last.areWhole && columns.size() <= 6 ? &last : nullptr;
}

/// A sender and a receiver. Else text before whole numbers, those that recur before those that do
/// not, and then the fewest.
std::vector<const ColumnSample*> categoriesOf(std::span<const ColumnSample> columns,
                                              const ColumnSample* value, std::size_t needed) {
  const auto rank = [](const ColumnSample* column) {
    const bool recurs =
        2 * column->distinct.size() <= column->filled || column->filled < kEnoughRows;
    return std::tuple(column->distinct.size() == 1, !recurs, column->kind != ColumnKind::Text,
                      column->distinct.size());
  };
  std::vector<const ColumnSample*> found;
  for (const ColumnSample& column : columns) {
    if (&column != value && !column.distinct.empty() && column.kind != ColumnKind::Time &&
        (column.kind == ColumnKind::Text || column.areWhole)) {
      found.push_back(&column);
    }
  }
  for (auto first = found.begin(); first != found.end() && found.size() <= kMostColumnsPaired;
       ++first) {
    for (const ColumnSample* second : std::span(first + 1, found.end())) {
      if (areNamedAsEnds(**first, *second)) return {*first, second};
    }
  }
  std::ranges::stable_sort(found, {}, rank);
  std::size_t count = std::min(needed, found.size());
  while (count < std::min(kMostCategories, found.size()) && !std::get<0>(rank(found[count])) &&
         !std::get<1>(rank(found[count])) && found[count]->kind == found[0]->kind) {
    ++count;
  }
  found.resize(count);
  std::ranges::sort(found);
  return found;
}

/// A label of its own for each row, and then several columns of numbers alone.
bool looksWide(std::span<const ColumnSample> columns) {
  constexpr std::size_t kFewestColumns = 4;
  return columns.size() >= kFewestColumns && columns[0].kind == ColumnKind::Text &&
         columns[0].distinct.size() == columns[0].filled &&
         std::ranges::all_of(columns.subspan(1), [](const ColumnSample& column) {
           return column.areNumbers || column.filled == 0;
         });
}

}  // namespace

ColumnSample sampleOf(std::string name, Cells cells) {
  std::erase(cells, "");
  ColumnSample sample{.name = std::move(name), .filled = cells.size()};
  std::ranges::sort(cells);
  cells.erase(std::ranges::unique(cells).begin(), cells.end());
  std::size_t present = 0;
  std::size_t numbers = 0;
  std::size_t times = 0;
  double earliest = std::numeric_limits<double>::infinity();
  double latest = -earliest;
  const bool countsMayBeTimes = namesTime(sample.name);
  for (const std::string_view cell : cells) {
    if (isMissing(cell)) continue;
    ++present;
    if (const Readings number = numberReadings(cell); number.possible != 0) {
      ++numbers;
      const double value = number.values[std::countr_zero(number.possible)];
      sample.areWhole = sample.areWhole && value == std::floor(value);
    }
    const TimeReadings time = timeReadings(cell);
    const bool counted = time.matter == Matter::TimeUnit;
    const bool plausible = countsMayBeTimes && cell.size() >= 8 && std::popcount(time.likely) <= 2;
    if (time.likely == 0 || (counted && !plausible)) continue;
    ++times;
    const double seconds = time.values[std::countr_zero(time.likely)];
    sample.hasDates = sample.hasDates || time.hasDate;
    sample.hasClocks = sample.hasClocks || (time.hasClock && std::fmod(seconds, 86400) != 0);
    earliest = std::min(earliest, seconds);
    latest = std::max(latest, seconds);
  }
  // A few faulty cells do not make a column text.
  sample.areNumbers = numbers > 0 && 10 * numbers >= 9 * present;
  if (times > 0 && 10 * times >= 9 * present) {
    sample.kind = ColumnKind::Time;
    sample.days = (latest - earliest) / 86400;
  } else {
    sample.kind = sample.areNumbers ? ColumnKind::Number : ColumnKind::Text;
    sample.hasClocks = false;
  }
  sample.distinct = std::move(cells);
  return sample;
}

void propose(std::span<const ColumnSample> columns, Preview& preview) {
  std::vector<ModeSpec>& modes = preview.proposedModes;
  const auto time = std::ranges::find_if(columns, [](const ColumnSample& column) {
    return column.kind == ColumnKind::Time && column.hasDates;
  });
  if (time != columns.end()) {
    constexpr double kFiveYears = 1826;
    modes.push_back({time->name, time->days > kFiveYears ? Bin::Month : Bin::Day});
    if (time->hasClocks && time->days <= kFiveYears) modes.push_back({time->name, Bin::HourOfDay});
  }
  const ColumnSample* value = columns.size() > 1 ? valueOf(columns) : nullptr;
  if (value != nullptr) preview.proposedValue = value->name;

  const std::size_t timeModes = modes.size();
  const auto categories = categoriesOf(columns, value, timeModes == 0 ? 2 : 1);
  for (std::size_t k = 0; k < categories.size(); ++k) {
    modes.push_back({categories[k]->name});
    for (std::size_t earlier = 0; earlier < k; ++earlier) {
      if (areTwoEnds(*categories[earlier], *categories[k]))
        modes[timeModes + earlier].shared = modes.back().shared = 1;
    }
  }
  if (looksWide(columns)) {
    preview.notes.emplace_back(
        "This looks like a wide table, whose columns Fibra cannot make into a mode. To use them "
        "all, reshape it to a row for each value.");
  }
  if (modes.empty()) modes.push_back({columns[0].name});
}

}  // namespace fibra::table
