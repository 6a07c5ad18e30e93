#include "fibra/table/time/time_words.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "fibra/base/format.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/time/zone_abbreviations.hpp"

namespace fibra::table {
namespace {

using namespace std::string_view_literals;
using Figure = TimeWords::Figure;

constexpr std::array kMonths{"january"sv,   "february"sv, "march"sv,    "april"sv,
                             "may"sv,       "june"sv,     "july"sv,     "august"sv,
                             "september"sv, "october"sv,  "november"sv, "december"sv};
constexpr std::array kWeekdays{"monday"sv, "tuesday"sv,  "wednesday"sv, "thursday"sv,
                               "friday"sv, "saturday"sv, "sunday"sv};
constexpr std::array kFillers{"t"sv, "at"sv, "of"sv, "st"sv, "nd"sv, "rd"sv, "th"sv};
constexpr std::array kNamesOfUtc{"z"sv, "ut"sv, "utc"sv, "gmt"sv};

bool isLetter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }

/// From 1, or 0. Three letters are enough.
int numberOf(std::string_view word, std::span<const std::string_view> names) {
  const auto name = std::ranges::find_if(names, [&](auto full) { return full.starts_with(word); });
  return word.size() < 3 || name == names.end() ? 0 : static_cast<int>(name - names.begin()) + 1;
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  std::optional<TimeWords> scan() {
    while (!text_.empty()) {
      if (!(isDigit(text_[0]) ? figure() : isLetter(text_[0]) ? word() : mark())) return {};
    }
    return words_;
  }

 private:
  bool take(std::string_view prefix) {
    const bool found = text_.starts_with(prefix);
    if (found) text_.remove_prefix(prefix.size());
    return found;
  }

  Figure takeFigure(int mostDigits) {
    Figure figure;
    for (; figure.digits < mostDigits && !text_.empty() && isDigit(text_[0]); ++figure.digits) {
      figure.value = 10 * figure.value + (text_[0] - '0');
      text_.remove_prefix(1);
    }
    return figure;
  }

  bool figure() {
    const std::size_t digits = std::ranges::find_if_not(text_, isDigit) - text_.begin();
    const bool dateIsWhole = words_.figureCount == (words_.month == 0 ? 3 : 2);
    if (dateIsWhole || (digits <= 2 && text_.substr(digits).starts_with(':'))) return clock();
    if (words_.figureCount == 3) return false;
    if (words_.figureCount == 0 && digits == 8) {
      words_.figures = {takeFigure(4), takeFigure(2), takeFigure(2)};
      words_.figureCount = 3;
      return true;
    }
    words_.figures[words_.figureCount++] = takeFigure(4);
    return digits <= 4 && digits != 3;
  }

  /// 9:05, 09:05:30.25, 09.05.30 or 090530; or the 9 of 9 AM.
  bool clock() {
    if (words_.secondOfDay) return false;
    std::array<int, 3> parts{takeFigure(2).value};
    words_.clockStep = 3600;
    for (std::size_t k = 1; k < parts.size(); ++k) {
      if (text_.size() > 1 && isDigit(text_[1]) && !take(":")) take(".");
      const Figure part = takeFigure(2);
      if (part.digits == 0) break;
      parts[k] = part.value;
      words_.clockStep /= 60;
    }
    if (words_.clockStep == 1 && (take(".") || take(",") || take(":"))) takeFigure(9);
    // 24:00 ends the day, and a leap second counts as the one before it.
    const int seconds = (60 * parts[0] + parts[1]) * 60 + std::min(parts[2], 59);
    words_.secondOfDay = seconds;
    mayTakeOffset_ = true;
    return seconds <= 86400 && parts[1] < 60 && parts[2] <= 60;
  }

  bool word() {
    const std::string_view written(text_.begin(), std::ranges::find_if_not(text_, isLetter));
    const std::string word = lowerCase(written);
    text_.remove_prefix(word.size());
    if (std::ranges::count(kFillers, word) > 0) return true;
    if (word == "am" || word == "pm" ||
        ((word == "a" || word == "p") && (take(".m") || take(".M")))) {
      constexpr int kHalfDay = 12 * 3600;
      if (!words_.secondOfDay || *words_.secondOfDay >= kHalfDay + 3600) return false;
      words_.secondOfDay = *words_.secondOfDay % kHalfDay + (word[0] == 'p' ? kHalfDay : 0);
      return true;
    }
    if (std::ranges::count(kNamesOfUtc, word) > 0) {
      words_.offset = words_.offset.value_or(0);
      return words_.secondOfDay.has_value();
    }
    if (const int month = numberOf(word, kMonths)) {
      mayTakeOffset_ = false;
      words_.monthThenHyphen = words_.figureCount == 0 && text_.starts_with('-');
      return std::exchange(words_.month, month) == 0;
    }
    if (numberOf(word, kWeekdays) == 0) return words_.secondOfDay && abbreviation(written);
    mayTakeOffset_ = false;
    return true;
  }

  /// One that is not listed must be in capitals, and end with the T of "time".
  bool abbreviation(std::string_view written) {
    std::string name(written);
    for (char& c : name) c = static_cast<char>(c & ~' ');
    if (!words_.offset) words_.abbreviation = name;
    return !meaningsOfAbbreviation(name).empty() ||
           (name == written && name.size() >= 3 && name.size() <= 5 && name.ends_with('T'));
  }

  /// +02:00, -0700 or +2, after its sign.
  bool offset(int sign) {
    const Figure hours = takeFigure(2);
    take(":");
    const int minutes = takeFigure(2).value;
    words_.offset = sign * (60 * hours.value + minutes) * 60;
    words_.abbreviation.clear();
    mayTakeOffset_ = false;
    return hours.digits > 0 && hours.value <= 15 && minutes < 60;
  }

  bool mark() {
    if (mayTakeOffset_ && words_.figureCount > 0) {
      if (take("+")) return offset(1);
      if (take("-")) return offset(-1);
    }
    // Mail and JavaScript name the zone once more, in brackets.
    const bool zoned = words_.offset || !words_.abbreviation.empty();
    if (zoned && text_.starts_with('(') && text_.ends_with(')')) return take(text_);
    if (text_[0] == '.' && words_.figureCount == 1) words_.dotted = true;
    static constexpr std::array kMarks{
        "-"sv, " "sv, "/"sv, "."sv,      ","sv,      ":"sv,      "_"sv,      "("sv,
        "["sv, "]"sv, ")"sv, "\u00A0"sv, "\u202F"sv, "\u5E74"sv, "\u6708"sv, "\u65E5"sv};
    return std::ranges::any_of(kMarks, [&](std::string_view sign) { return take(sign); });
  }

  std::string_view text_;
  TimeWords words_;
  bool mayTakeOffset_ = false;
};

}  // namespace

std::optional<TimeWords> parseTimeWords(std::string_view text) { return Scanner(text).scan(); }

}  // namespace fibra::table
