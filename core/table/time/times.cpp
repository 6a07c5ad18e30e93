#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>

#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/readings.hpp"
#include "fibra/table/spec.hpp"
#include "fibra/table/time/time_words.hpp"
#include "fibra/table/time/zone_abbreviations.hpp"

namespace fibra::table {
namespace {

using Figure = TimeWords::Figure;

constexpr double kDay = 86400;
constexpr Ways kEveryOrder = 0b111;
/// The years 1 to 9999.
constexpr double kEarliest = -719162 * kDay;
constexpr double kLatest = 2932897 * kDay;

std::optional<double> startOf(Figure year, Figure month, Figure day, int firstYear) {
  if (year.digits % 2 != 0 || month.digits > 2 || day.digits > 2) return std::nullopt;
  const int full =
      year.digits == 4 ? year.value : firstYear + (year.value + 100 - firstYear % 100) % 100;
  const auto date = std::chrono::year(full) / month.value / day.value;
  if (!date.ok() || full == 0) return std::nullopt;
  return kDay * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

void offer(Readings& readings, Ways ways, std::optional<double> value) {
  if (!value || *value < kEarliest || *value >= kLatest) return;
  readings.likely = readings.possible |= ways;
  for (std::size_t way = 0; way < readings.values.size(); ++way) {
    if ((ways & only(way)) != 0) readings.values[way] = *value;
  }
}

void offerDates(TimeReadings& readings, const TimeWords& words, int firstYear) {
  const auto offerDay = [&](Ways ways, Figure year, Figure month, Figure day) {
    const std::optional start = startOf(year, month, day, firstYear);
    offer(readings, ways, start);
    if (start && year.digits == 2) readings.shortYear |= ways;
  };
  const auto offerMonth = [&](Figure year, Figure month) {
    offerDay(kEveryOrder, year, month, {1, 1});
    int days = 31;
    while (days > 28 && !startOf(year, month, {days, 2}, firstYear)) --days;
    readings.length = kDay * days;
  };
  const auto [a, b, c] = words.figures;
  const Figure named{words.month, 2};
  if (words.month != 0 && words.figureCount == 1) {
    // Mar 14 is a day without its year.
    if (a.digits == 4 || (!words.secondOfDay && (words.monthThenHyphen || a.value > 31)))
      offerMonth(a, named);
  } else if (words.month != 0 && words.figureCount == 2) {
    // Beside a month's name, a year of two digits comes last unless the user says otherwise.
    const Ways yearFirst = a.digits == 4   ? kEveryOrder
                           : b.digits == 4 ? 0
                                           : only(DateOrder::YearFirst);
    offerDay(yearFirst, a, named, b);
    offerDay(kEveryOrder & ~yearFirst, b, named, a);
    if (yearFirst != kEveryOrder) readings.likely &= ~yearFirst;
  } else if (words.month == 0 && words.figureCount == 2 && !words.secondOfDay) {
    if (a.digits == 4 || b.digits == 4) offerMonth(a.digits == 4 ? a : b, a.digits == 4 ? b : a);
  } else if (words.month == 0 && words.figureCount == 3) {
    offerDay(a.digits == 4 ? kEveryOrder : only(DateOrder::YearFirst), a, b, c);
    offerDay(only(DateOrder::DayFirst), c, b, a);
    offerDay(only(DateOrder::MonthFirst), c, a, b);
    if (words.dotted && c.digits == 4) readings.usual = only(DateOrder::DayFirst);
  }
}

TimeReadings writtenReadings(std::string_view text, int firstYear = kUsualFirstYear) {
  TimeReadings readings{{Matter::DateOrder}};
  std::optional words = parseTimeWords(text);
  if (!words) return readings;
  if (!words->abbreviation.empty()) {
    readings.abbreviation = words->abbreviation;
    const std::span meanings = meaningsOfAbbreviation(words->abbreviation);
    if (meanings.size() == 1) words->offset = static_cast<int>(3600 * meanings[0].hours);
  }
  readings.hasDate = words->figureCount > 0 || words->month != 0;
  readings.hasClock = words->secondOfDay.has_value();
  readings.length = readings.hasClock ? words->clockStep : kDay;
  if (readings.hasDate) {
    offerDates(readings, *words, firstYear);
  } else if (readings.hasClock && !words->offset && words->abbreviation.empty()) {
    offer(readings, kEveryOrder, 0);
  }
  if (words->offset) readings.utc = kAllWays;
  readings.offset = words->offset.value_or(0);
  for (double& value : readings.values) value += words->secondOfDay.value_or(0) - readings.offset;
  return readings;
}

/// 2020, 202003, 20200304, 2020030410, 202003041015 or 20200304101500.
TimeReadings digitReadings(std::string_view text) {
  constexpr std::size_t kDateDigits = 8;
  if (!std::ranges::all_of(text, isDigit) || text.starts_with('0')) return {};
  std::string spelt(text);
  if (text.size() == 4) {
    TimeReadings year = writtenReadings(spelt + "-01-01");
    year.length = writtenReadings(spelt + "-12-31").values[0] + kDay - year.values[0];
    return year;
  }
  // Other centuries are likelier to be a year of two digits, and a month.
  if (text < "15" || text >= "22") return {};
  if (text.size() == 6) return writtenReadings(spelt.insert(4, "-"));
  if (text.size() == 10 || text.size() == 12 || text.size() == 14) spelt.insert(kDateDigits, "T");
  return text.size() == kDateDigits || spelt != text ? writtenReadings(spelt) : TimeReadings{};
}

/// 200304, 2003041015 or 200304101500.
TimeReadings shortDigitReadings(std::string_view text, int firstYear) {
  const bool fits = text.size() == 6 || text.size() == 10 || text.size() == 12;
  if (!fits || !std::ranges::all_of(text, isDigit)) return {};
  std::string spelt(text);
  return writtenReadings(spelt.insert(6, " ").insert(4, "-").insert(2, "-"), firstYear);
}

/// A count is taken to be in the unit that puts it from 1973 to 2286, if there is one.
TimeReadings countReadings(std::string_view text, double count, int firstYear) {
  TimeReadings readings{{Matter::TimeUnit}};
  Ways likely = 0;
  // A double cannot hold nanoseconds, so the digits below the second are cut off as text.
  const bool whole = std::ranges::all_of(text, isDigit);
  for (std::size_t unit = 0; unit <= static_cast<std::size_t>(TimeUnit::Nanoseconds); ++unit) {
    const double seconds = whole && text.size() > 3 * unit
                               ? plainNumber(text.substr(0, text.size() - 3 * unit)).value_or(0)
                               : std::floor(count / std::pow(1000, unit));
    offer(readings, only(unit), seconds);
    if (seconds >= 1e8 && seconds < 1e10) likely = only(unit);
    readings.utc |= only(unit);
  }
  constexpr double kSpreadsheetDayOf1970 = 25569;
  offer(readings, only(TimeUnit::SpreadsheetDays),
        std::round((count - kSpreadsheetDayOf1970) * kDay));
  if (const TimeReadings digits = digitReadings(text); digits.possible != 0) {
    offer(readings, only(TimeUnit::Digits), digits.values[0]);
    const bool recent = text.starts_with("19") || text.starts_with("20");
    if (text.size() == 10) {
      // It is as well a count of seconds, in the 2030s.
      if (recent) likely |= only(TimeUnit::Digits);
    } else if (recent || text.starts_with("18")) {
      likely = only(TimeUnit::Digits);
      readings.length = digits.length;
      readings.hasClock = digits.hasClock;
    }
  }
  constexpr auto kYearFirst = static_cast<std::size_t>(DateOrder::YearFirst);
  if (const TimeReadings digits = shortDigitReadings(text, firstYear);
      (digits.possible & only(kYearFirst)) != 0) {
    readings.shortYear = only(TimeUnit::ShortDigits);
    offer(readings, readings.shortYear, digits.values[kYearFirst]);
    if (text.size() == 6 && likely != 0) {
      likely |= readings.shortYear;
      readings.usual = only(TimeUnit::Digits);
    }
  }
  if (likely != 0) readings.likely = likely;
  return readings;
}

}  // namespace

TimeReadings timeReadings(std::string_view cell, int firstYear) {
  std::string pointed;
  if (const std::size_t comma = cell.find(','); comma != std::string_view::npos) {
    pointed = std::string(cell).replace(comma, 1, ".");
  }
  const std::optional count = plainNumber(pointed.empty() ? cell : pointed);
  return count ? countReadings(cell, *count, firstYear) : writtenReadings(cell, firstYear);
}

}  // namespace fibra::table
