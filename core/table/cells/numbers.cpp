#include <fast_float/fast_float.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <string>

#include "fibra/base/format.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/readings.hpp"

namespace fibra::table {
namespace {

using namespace std::string_view_literals;
using Marks = std::span<const std::string_view>;

constexpr std::array kMinusSigns{"-"sv, "\u2212"sv};
constexpr std::array kCurrencySigns{"$"sv, "\u20AC"sv, "\u00A3"sv, "\u00A5"sv};

bool takePrefix(std::string_view& text, Marks marks) {
  const auto mark = std::ranges::find_if(marks, [&](auto sign) { return text.starts_with(sign); });
  if (mark != marks.end()) text.remove_prefix(mark->size());
  return mark != marks.end();
}

bool takeAtEitherEnd(std::string_view& text, Marks marks) {
  const auto last = std::ranges::find_if(marks, [&](auto sign) { return text.ends_with(sign); });
  const bool found = takePrefix(text, marks);
  if (!found && last != marks.end()) text.remove_suffix(last->size());
  text = cleaned(text);
  return found || last != marks.end();
}

/// Leaves the magnitude, and returns the sign.
double takeSigns(std::string_view& text) {
  bool negative = text.size() > 2 && text.starts_with('(') && text.ends_with(')');
  if (negative) text = text.substr(1, text.size() - 2);
  negative = negative || takeAtEitherEnd(text, kMinusSigns);
  takeAtEitherEnd(text, kCurrencySigns);
  negative = negative || takeAtEitherEnd(text, kMinusSigns);
  if (!negative && text.starts_with('+')) text.remove_prefix(1);
  return negative ? -1 : 1;
}

/// Groups have three digits; before the last they may have two, as in India.
std::optional<double> magnitudeOf(std::string_view text, char decimal) {
  const std::array separators{
      decimal == '.' ? ","sv : "."sv, " "sv, "'"sv, "\u00A0"sv, "\u202F"sv, "\u2009"sv, "\u2019"sv};
  std::string plain;
  for (bool first = true;; first = false) {
    const std::string_view group(text.begin(), std::ranges::find_if_not(text, isDigit));
    text.remove_prefix(group.size());
    plain += group;
    if (!takePrefix(text, separators)) {
      if (!first && (group.size() != 3 || (!text.empty() && text[0] != decimal))) return {};
      break;
    }
    if (group.size() > 3 || group.size() < (first ? 1U : 2U) || plain[0] == '0') return {};
  }
  if (text.starts_with(decimal)) {
    plain += '.';
    text.remove_prefix(1);
  }
  return plain.empty() ? std::nullopt : plainNumber(plain.append(text));
}

}  // namespace

std::optional<int> Readings::agreedWay(Ways ways) const {
  if (ways == 0) return std::nullopt;
  const int first = std::countr_zero(ways);
  for (Ways rest = ways & (ways - 1); rest != 0; rest &= rest - 1) {
    if (values[std::countr_zero(rest)] != values[first]) return std::nullopt;
  }
  return first;
}

std::optional<double> plainNumber(std::string_view text) {
  double value = 0;

  const auto [last, status] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (status == std::errc::invalid_argument || last != text.data() + text.size() ||
      !std::isfinite(value))
    return {};
  return value;
}

std::optional<double> truthValue(std::string_view text) {
  const std::string word = lowerCase(text.substr(0, 6));
  if (word != "true" && word != "false") return std::nullopt;
  return word == "true" ? 1 : 0;
}

Readings numberReadings(std::string_view cell) {
  constexpr Ways kPoint = only(DecimalMark::Point);
  Readings readings;
  // Only a point before the last three digits can part thousands.
  if (const auto plain = cell < "A" ? plainNumber(cell) : truthValue(cell);
      plain && (cell.size() < 5 || cell[cell.size() - 4] != '.')) {
    const bool hasPoint = cell.find('.') != std::string_view::npos;
    readings.possible = readings.likely = hasPoint ? kPoint : kPoint | only(DecimalMark::Comma);
    readings.values = {*plain, *plain};
    return readings;
  }
  const bool percent = cell.ends_with('%');
  if (percent) cell = cleaned(cell.substr(0, cell.size() - 1));
  const double sign = takeSigns(cell);
  for (const DecimalMark mark : {DecimalMark::Point, DecimalMark::Comma}) {
    if (const auto magnitude = magnitudeOf(cell, mark == DecimalMark::Point ? '.' : ',')) {
      readings.likely = readings.possible |= only(mark);
      readings.values[static_cast<std::size_t>(mark)] = sign * *magnitude / (percent ? 100 : 1);
    }
  }
  // Nobody writes thousands of percent.
  if (percent && std::popcount(readings.possible) == 2 && cell.find_first_of(".,") < cell.size())
    readings.likely = cell.find(',') < cell.size() ? only(DecimalMark::Comma) : kPoint;
  if (cell.find(',') == std::string_view::npos) readings.usual = kPoint;
  return readings;
}

}  // namespace fibra::table
