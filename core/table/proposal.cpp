#include "fibra/table/proposal.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <set>

#include "fibra/table/cells/bins.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/readings.hpp"
#include "fibra/table/rows/totals.hpp"
#include "fibra/table/sources/headings.hpp"
#include "fibra/table/sources/row_looks.hpp"
#include "fibra/tensor/mode.hpp"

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

/// "id1" and "id2", "node_a" and "node_b".
bool areNumberedTwins(const ColumnSample& a, const ColumnSample& b) {
  const std::string first = folded(a.name);
  const std::string second = folded(b.name);
  const auto differ = [&](std::string_view one, std::string_view two) {
    return first.ends_with(one) &&
           first.substr(0, first.size() - one.size()) + std::string(two) == second;
  };
  const auto isShared = [&](std::string_view label) {
    return std::ranges::binary_search(b.distinct, label);
  };
  return !first.starts_with("column ") && (differ("1", "2") || differ("_a", "_b")) &&
         2 * std::ranges::count_if(a.distinct, isShared) > std::ssize(a.distinct) &&
         a.distinct.size() > 10;
}

bool areNamedAsEnds(const ColumnSample& a, const ColumnSample& b) {
  const std::string first = folded(a.name);
  const std::string second = folded(b.name);
  return areNumberedTwins(a, b) || std::ranges::any_of(kTwoEnds, [&](const auto& ends) {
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

/// The numbers from `low` to `high` that all the texts are.
template <class Texts>
bool areAllWithin(const Texts& texts, double low, double high) {
  return std::ranges::all_of(texts, [&](std::string_view text) {
    const double number = plainNumber(text).value_or(low - 1);
    return number >= low && number <= high;
  });
}

/// Fibra, pandas and R list an array so: a column for each mode, and then "value".
bool listsAnArray(std::span<const ColumnSample> columns) {
  const std::span modes = columns.first(columns.size() - 1);
  return !modes.empty() && modes.size() <= kMaxOrder && columns.back().name == "value" &&
         columns.back().kind == ColumnKind::Number &&
         std::ranges::none_of(modes, [](const ColumnSample& column) {
           return column.hasClocks && modeNamed(column.name).bin == Bin::None &&
                  2 * column.distinct.size() > column.filled;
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
  if (listsAnArray(columns)) {
    for (const ColumnSample& column : columns.first(columns.size() - 1))
      modes.push_back(modeNamed(column.name));
    preview.proposedValue = "value";
    return;
  }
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
  if (modes.empty()) modes.push_back({columns[0].name});
}

bool proposeWide(std::span<const ColumnSample> columns, bool headedBySeries, Preview& preview) {
  constexpr std::size_t kMostLabelColumns = 4;
  constexpr std::size_t kFewestValues = 3;
  constexpr std::size_t kManyValues = 8;
  const auto holdsValues = [&](const ColumnSample& column) {
    return (column.areNumbers || column.distinct.empty() ||
            std::ranges::all_of(column.distinct, isMissing)) &&
           (!headedBySeries || isNumberOrTime(column.name) ||
            totalMarkOf(column.name) != TotalMark::None || column.name.starts_with("column "));
  };
  std::size_t labels = columns.size();
  while (labels > 1 && holdsValues(columns[labels - 1])) --labels;
  const ColumnSample& first = columns[0];
  const bool namesRows = first.distinct.size() == first.filled;
  std::vector<std::string> headings;
  for (const ColumnSample& column : columns.subspan(labels)) {
    if (!column.distinct.empty()) headings.push_back(column.name);
  }
  Shaping& shaping = preview.proposedShaping;
  const std::string split = commonSplit(headings);
  const bool many = headings.size() >=
                    (first.kind == ColumnKind::Text && labels == 1 ? kFewestValues : kManyValues);
  if (headings.empty() || labels > kMostLabelColumns || columns.back().name == "value" ||
      (!headedBySeries && split.empty() &&
       (!namesRows || !many || headings[0].starts_with("column "))))
    return false;

  // Other columns beside a name for each row only describe the rows.
  for (const ColumnSample& column : columns.first(labels)) {
    if (&column == &first && headedBySeries && plainNumber(first.name)) {
      preview.proposedModes.push_back({std::string(kRowNumber)});
    } else if (&column == &first || !namesRows) {
      preview.proposedModes.push_back({column.name});
    } else if (column.areNumbers) {
      shaping.except.push_back(column.name);
    }
  }
  shaping.split = split;
  const bool light = areAllWithin(headings, 190, 1100) && areAllWithin(first.distinct, 190, 1100);
  const auto isDate = [](const std::string& heading) {
    return !plainNumber(heading) && timeReadings(heading).possible != 0;
  };
  if (!split.empty()) {
    shaping.columnsAs = {{"group"}, {"variable"}};
  } else if (light) {
    // Light is emitted at longer wavelengths than it is taken up at.
    const auto middle = [](const auto& texts) {
      return plainNumber(texts.front()).value_or(0) + plainNumber(texts.back()).value_or(0);
    };
    const bool rowsEmit = first.distinct.empty() || middle(first.distinct) >= middle(headings) ||
                          first.distinct.size() > 2 * headings.size();
    shaping.rowsAs = rowsEmit ? "emission" : "excitation";
    shaping.columnsAs = {{rowsEmit ? "excitation" : "emission"}};
  } else {
    shaping.columnsAs = {{areAllWithin(headings, 1800, 2200)      ? "year"
                          : std::ranges::all_of(headings, isDate) ? "date"
                                                                  : "variable"}};
  }
  return true;
}

bool overlap(std::span<const ColumnSample> first, std::span<const ColumnSample> second) {
  std::set<std::string_view> headings;
  for (const ColumnSample& column : first.subspan(1)) headings.insert(column.name);
  return std::ranges::any_of(second.subspan(1),
                             [&](const ColumnSample& column) {
                               return column.areNumbers && headings.contains(column.name);
                             }) &&
         std::ranges::any_of(second[0].distinct, [&](std::string_view label) {
           return std::ranges::binary_search(first[0].distinct, label);
         });
}

}  // namespace fibra::table
