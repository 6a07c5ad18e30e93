#include "fibra/table/spec.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "fibra/base/error_text.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/table/cells/readings.hpp"

namespace fibra::table {
namespace {

constexpr std::string_view kComparisonSigns = "=!<>~";

/// Where a quoted text at the start ends. A doubled quote does not end it.
std::size_t endOfQuotes(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size() && text[end] == '"')
    end = std::min(text.find('"', end + 1), text.size() - 1) + 1;
  return end;
}

constexpr std::array<std::pair<std::string_view, double>, 4> kTimeUnits{
    {{"d", 86400}, {"h", 3600}, {"min", 60}, {"s", 1}}};

}  // namespace

std::span<const BinName> binNames() {
  static constexpr std::array<BinName, 14> kNames{{{Bin::None, "none", "Each value"},
                                                   {Bin::Category, "category", "Each, as a name"},
                                                   {Bin::Year, "year", "Year"},
                                                   {Bin::Month, "month", "Month"},
                                                   {Bin::Week, "week", "Week"},
                                                   {Bin::Day, "day", "Day"},
                                                   {Bin::Hour, "hour", "Hour"},
                                                   {Bin::Minute, "minute", "Minute"},
                                                   {Bin::Second, "second", "Second"},
                                                   {Bin::Duration, "width", "Duration"},
                                                   {Bin::HourOfDay, "hour-of-day", "Hour of day"},
                                                   {Bin::Weekday, "weekday", "Weekday"},
                                                   {Bin::Log10, "log10", "Powers of ten"},
                                                   {Bin::Width, "width", "Width"}}};
  return kNames;
}

std::span<const ComparisonName> comparisonNames() {
  static constexpr std::array<ComparisonName, 7> kNames{{{Comparison::Equal, "=", "is"},
                                                         {Comparison::Unequal, "!=", "is not"},
                                                         {Comparison::Less, "<", "is below"},
                                                         {Comparison::AtMost, "<=", "is at most"},
                                                         {Comparison::Greater, ">", "is above"},
                                                         {Comparison::AtLeast, ">=", "is at least"},
                                                         {Comparison::Contains, "~", "contains"}}};
  return kNames;
}

ModeSpec parseMode(std::string_view text) {
  ModeSpec mode{std::string(trimmed(text))};
  if (const std::size_t colon = text.rfind(':'); colon != std::string_view::npos) {
    const std::string bin = lowerCase(trimmed(text.substr(colon + 1)));
    const std::string_view key = trimmed(std::string_view(bin).substr(0, bin.find('=')));
    const auto name = std::ranges::find(binNames(), key, &BinName::key);
    // Any other ending is part of the column's name.
    if (name != binNames().end() && (key == bin || hasWidth(name->bin))) {
      mode = {std::string(trimmed(text.substr(0, colon))), name->bin};
      if (hasWidth(mode.bin))
        setWidth(mode, bin.substr(std::min(bin.find('='), bin.size() - 1) + 1));
    }
  }
  if (mode.column.empty()) throw Error(formatted("The mode \"{}\" names no column.", text));
  return mode;
}

std::string textOf(const ModeSpec& mode) {
  if (mode.bin == Bin::None && mode.column.find(':') == std::string::npos) return mode.column;
  const std::string text =
      formatted("{}:{}", mode.column, binNames()[static_cast<std::size_t>(mode.bin)].key);
  return hasWidth(mode.bin) ? formatted("{}={}", text, widthText(mode)) : text;
}

void setWidth(ModeSpec& mode, std::string_view text) {
  text = trimmed(text);
  const auto unit = std::ranges::find_if(
      kTimeUnits, [&](const auto& each) { return text.ends_with(each.first); });
  const bool timed = unit != kTimeUnits.end();
  const double count =
      plainNumber(trimmed(text.substr(0, text.size() - (timed ? unit->first.size() : 0))))
          .value_or(0);
  const double width = timed ? std::round(count * unit->second) : count;
  if (width <= 0 || (timed && (width > 1e11 || std::abs(width - count * unit->second) > 1e-6))) {
    throw Error(
        formatted("\"width={}\" needs a number above 0, as in width=10 or width=0.5, or whole "
                  "seconds, as in width=15min (s, min, h or d).",
                  text));
  }
  mode.bin = timed ? Bin::Duration : Bin::Width;
  mode.width = width;
}

std::string widthText(const ModeSpec& mode) {
  for (const auto& [unit, seconds] : kTimeUnits) {
    if (mode.bin == Bin::Duration && std::fmod(mode.width, seconds) == 0)
      return formatted("{:.0f}{}", mode.width / seconds, unit);
  }
  return formatted("{}", mode.width);
}

std::string suffixOf(const ModeSpec& mode) {
  if (mode.bin <= Bin::Category) return {};
  std::string bin(binNames()[static_cast<std::size_t>(mode.bin)].key);
  std::ranges::replace(bin, '-', ' ');
  return formatted(" ({})", hasWidth(mode.bin) ? bin + ' ' + widthText(mode) : bin);
}

ModeSpec modeNamed(const std::string& heading) {
  for (const BinName& name : binNames()) {
    ModeSpec mode{heading, name.bin};
    if (hasWidth(name.bin)) {
      const std::size_t space = heading.rfind(' ');
      if (space == std::string::npos ||
          failureOf([&] { setWidth(mode, heading.substr(space, heading.size() - space - 1)); }))
        continue;
    }
    if (mode.bin > Bin::Category && heading.ends_with(suffixOf(mode))) return mode;
  }
  return {heading};
}

Filter parseFilter(std::string_view text) {
  text = trimmed(text);
  const std::size_t sign = text.find_first_of(kComparisonSigns, endOfQuotes(text));
  const std::string_view rest = text.substr(std::min(sign, text.size()));
  const ComparisonName* found = nullptr;
  for (const ComparisonName& name : comparisonNames()) {
    if (rest.starts_with(name.key)) found = &name;
  }
  if (found == nullptr || sign == 0) {
    throw Error(formatted(
        "The filter \"{}\" must be a column, one of = != < <= > >= ~, and a value: delay>=15.",
        text));
  }
  const std::string_view column = trimmed(text.substr(0, sign));
  const bool sqlUnequal = rest.starts_with("<>");
  return {column.starts_with('"') ? splitList(column).front() : std::string(column),
          sqlUnequal ? Comparison::Unequal : found->comparison,
          std::string(
              trimmed(rest.substr(sqlUnequal || rest.starts_with("==") ? 2 : found->key.size())))};
}

std::string textOf(const Filter& filter) {
  std::string column = filter.column;
  if (column.empty() || column.starts_with('"') || trimmed(column) != column ||
      column.find_first_of(kComparisonSigns) != std::string::npos) {
    column = (std::ostringstream() << std::quoted(column, '"', '"')).str();
  }
  return formatted("{}{}{}{}", column,
                   comparisonNames()[static_cast<std::size_t>(filter.comparison)].key,
                   filter.operand.find_first_of("=>") == 0 ? " " : "", filter.operand);
}

}  // namespace fibra::table
