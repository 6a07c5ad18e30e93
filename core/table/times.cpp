#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>

#include "fibra/table/cell_text.hpp"
#include "fibra/table/readings.hpp"
#include "fibra/table/spec.hpp"
#include "fibra/table/time_words.hpp"

namespace fibra::table {
namespace {

using Figure = TimeWords::Figure;

constexpr double kDay = 86400;
constexpr Ways kEveryOrder = 0b111;
/// The years 1 to 9999.
constexpr double kEarliest = -719162 * kDay;
constexpr double kLatest = 2932897 * kDay;

/// A year of two digits lies from 1969 to 2068, as in POSIX.
std::optional<double> startOf(Figure year, Figure month, Figure day) {
  if (year.digits % 2 != 0 || month.digits > 2 || day.digits > 2) return std::nullopt;
  const int century = year.digits == 4 ? 0 : year.value < 69 ? 2000 : 1900;
  const auto date = std::chrono::year(century + year.value) / month.value / day.value;
  if (!date.ok() || century + year.value == 0) return std::nullopt;
  return kDay * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

void offer(Readings& readings, Ways ways, std::optional<double> value) {
  if (!value || *value < kEarliest || *value >= kLatest) return;
  readings.likely = readings.possible |= ways;
  for (std::size_t way = 0; way < readings.values.size(); ++way) {
    if ((ways & only(way)) != 0) readings.values[way] = *value;
  }
}

void offerMonth(TimeReadings& readings, Figure year, Figure month) {
  const auto start = year.digits == 4 ? startOf(year, month, {1, 1}) : std::nullopt;
  offer(readings, kEveryOrder, start);
  const auto last = std::chrono::year(year.value) / month.value / std::chrono::last;
  if (start) readings.length = kDay * static_cast<unsigned>(last.day());
}

void offerDates(TimeReadings& readings, const TimeWords& words) {
  const auto [a, b, c] = words.figures;
  const Figure named{words.month, 2};
  if (words.month != 0 && words.figureCount == 1) {
    offerMonth(readings, a, named);
  } else if (words.month != 0 && words.figureCount == 2) {
    // Beside a month's name, a year of two digits comes last unless the user says otherwise.
    const Ways yearFirst = a.digits == 4   ? kEveryOrder
                           : b.digits == 4 ? 0
                                           : only(DateOrder::YearFirst);
    offer(readings, yearFirst, startOf(a, named, b));
    offer(readings, kEveryOrder & ~yearFirst, startOf(b, named, a));
    if (yearFirst != kEveryOrder) readings.likely &= ~yearFirst;
  } else if (words.month == 0 && words.figureCount == 2 && !words.secondOfDay) {
    offerMonth(readings, a.digits == 4 ? a : b, a.digits == 4 ? b : a);
  } else if (words.month == 0 && words.figureCount == 3) {
    offer(readings, a.digits == 4 ? kEveryOrder : only(DateOrder::YearFirst), startOf(a, b, c));
    offer(readings, only(DateOrder::DayFirst), startOf(c, b, a));
    offer(readings, only(DateOrder::MonthFirst), startOf(c, a, b));
    if (words.dotted) readings.usual = only(DateOrder::DayFirst);
  }
}

TimeReadings writtenReadings(std::string_view text) {
  TimeReadings readings{{Matter::DateOrder}};
  const std::optional words = timeWordsOf(text);
  if (!words) return readings;
  readings.hasDate = words->figureCount > 0 || words->month != 0;
  readings.hasClock = words->secondOfDay.has_value();
  readings.length = readings.hasClock ? words->clockStep : kDay;
  if (readings.hasDate) {
    offerDates(readings, *words);
  } else if (readings.hasClock && !words->offset) {
    offer(readings, kEveryOrder, 0);
  }
  if (words->offset) readings.utc = kAllWays;
  for (double& value : readings.values)
    value += words->secondOfDay.value_or(0) - words->offset.value_or(0);
  return readings;
}

/// 2020, 202003, 20200304, 2020030410, 202003041015 or 20200304101500.
TimeReadings digitReadings(std::string_view text) {
  constexpr std::size_t kDateDigits = 8;
  if (!std::ranges::all_of(text, isDigit)) return {};
  std::string spelt(text);
  if (text.size() == 4) {
    TimeReadings year = writtenReadings(spelt + "-01-01");
    year.length = writtenReadings(spelt + "-12-31").values[0] + kDay - year.values[0];
    return year;
  }
  if (text.size() == 6) return writtenReadings(spelt.insert(4, "-"));
  if (text.size() == 10 || text.size() == 12 || text.size() == 14) spelt.insert(kDateDigits, "T");
  return text.size() == kDateDigits || spelt != text ? writtenReadings(spelt) : TimeReadings{};
}

/// A count is taken to be in the unit that puts it from 1973 to 2286, if there is one.
TimeReadings countReadings(std::string_view text, double count) {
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
  if (likely != 0) readings.likely = likely;
  return readings;
}

}  // namespace

TimeReadings timeReadings(std::string_view cell) {
  std::string pointed;
  if (const std::size_t comma = cell.find(','); comma != std::string_view::npos) {
    pointed = std::string(cell).replace(comma, 1, ".");
  }
  const std::optional count = plainNumber(pointed.empty() ? cell : pointed);
  return count ? countReadings(cell, *count) : writtenReadings(cell);
}

}  // namespace fibra::table
