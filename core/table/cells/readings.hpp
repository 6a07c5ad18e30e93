#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

/// A cell such as 1.234 or 03/04/2020 can be read in several ways. These give all of them, and
/// leave the choice to one who knows the column.
namespace fibra::table {

/// What the ways differ in. They are numbered as in `DecimalMark`, `DateOrder` and `TimeUnit`.
enum class Matter { Decimal, DateOrder, TimeUnit };
enum class DecimalMark { Point, Comma };

/// A bit for each way.
using Ways = unsigned;
inline constexpr Ways kAllWays = 0b1111111;

template <class Way>
constexpr Ways only(Way way) {
  return 1U << static_cast<unsigned>(way);
}

struct Readings {
  Matter matter = Matter::Decimal;
  Ways possible = 0;  ///< None if the cell cannot be read.
  Ways likely = 0;    ///< The possible ones that need not be asked for.
  Ways usual = 0;     ///< The one to take if nothing else in the column decides, if any.
  std::array<double, 7> values{};

  /// The first of `ways`, if they all give one value.
  std::optional<int> agreedWay(Ways ways) const;
};

/// The readings of a time: whole seconds from 1970, on the clock of no zone in particular.
struct TimeReadings : Readings {
  Ways utc = 0;       ///< The ways in which that clock is UTC's.
  double length = 1;  ///< Of the period that it names, in seconds: 86,400 for a date.
  bool hasDate = true;
  bool hasClock = true;
  Ways shortYear = 0;  ///< The ways in which the year has two digits.
  int offset = 0;      ///< How far the written clock is ahead of the values', in seconds.
  /// In capitals, if it names the zone. The values are then in UTC only if it has one meaning.
  std::string abbreviation{};
};

/// POSIX's: a year of two digits lies from 1969 to 2068.
inline constexpr int kUsualFirstYear = 1969;

/// Digits, with a point and an exponent, as a program writes a finite number.
std::optional<double> plainNumber(std::string_view text);

/// 1 for true and 0 for false, in any letter case.
std::optional<double> truthValue(std::string_view text);

/// Those, and also numbers with a decimal comma, thousands separators, a currency sign, an
/// accountant's minus, or a percent sign, which divides by 100.
Readings numberReadings(std::string_view cell);

/// Dates and times in figures or with English month names, and counts from 1970 or 1900.
TimeReadings timeReadings(std::string_view cell, int firstYear = kUsualFirstYear);

}  // namespace fibra::table
