#include "fibra/table/cells/bins.hpp"

#include <array>
#include <chrono>
#include <cmath>
#include <limits>

#include "fibra/base/formatted.hpp"

namespace fibra::table {
namespace {

/// 1 January 1970 was a Thursday.
constexpr BinNumber kDaysFromMonday = 3;

BinNumber floorDivide(BinNumber a, BinNumber b) { return a / b - (a % b < 0 ? 1 : 0); }
BinNumber modulo(BinNumber a, BinNumber b) { return a - b * floorDivide(a, b); }

std::chrono::year_month_day dateOf(BinNumber day) {
  return std::chrono::sys_days(std::chrono::days(day));
}

std::string dateText(BinNumber day) {
  const auto date = dateOf(day);
  return formatted("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                   static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

BinNumber secondsIn(Bin bin, double width) {
  return bin == Bin::Duration ? static_cast<BinNumber>(width) : bin == Bin::Minute ? 60 : 1;
}

/// No finer than its bins.
std::string momentText(BinNumber bin, BinNumber width) {
  constexpr BinNumber kDay = 86400;
  const BinNumber second = modulo(bin * width, kDay);
  std::string text = dateText(floorDivide(bin * width, kDay));
  if (width % kDay != 0) text += formatted(" {:02}:{:02}", second / 3600, second / 60 % 60);
  return width % 60 != 0 ? formatted("{}:{:02}", text, second % 60) : text;
}

/// 0.3 / 0.1 is a little under 3 in binary, and belongs in bin 3.
double floorPastRounding(double x) {
  return std::floor(x + 2 * std::numeric_limits<double>::epsilon() * std::abs(x));
}

}  // namespace

BinNumber binOfTime(Bin bin, double seconds, double width) {
  const BinNumber hour = floorDivide(static_cast<BinNumber>(seconds), 3600);
  const BinNumber day = floorDivide(hour, 24);
  switch (bin) {
    case Bin::Year:
      return static_cast<int>(dateOf(day).year());
    case Bin::Month:
      return 12 * binOfTime(Bin::Year, seconds) + static_cast<unsigned>(dateOf(day).month()) - 1;
    case Bin::Week:
      return floorDivide(day + kDaysFromMonday, 7);
    case Bin::Hour:
      return hour;
    case Bin::Minute:
    case Bin::Second:
    case Bin::Duration:
      return floorDivide(static_cast<BinNumber>(seconds), secondsIn(bin, width));
    case Bin::HourOfDay:
      return modulo(hour, 24);
    case Bin::Weekday:
      return modulo(day + kDaysFromMonday, 7);
    default:
      return day;
  }
}

std::optional<BinNumber> binOfNumber(const ModeSpec& mode, double number) {
  const double bin = mode.bin == Bin::Width ? floorPastRounding(number / mode.width)
                                            : std::floor(std::log10(number));
  // Beyond this, 15 digits would not tell one bin's edge from the next.
  if (!(std::abs(bin) < 1e14)) return std::nullopt;
  return static_cast<BinNumber>(bin);
}

std::optional<std::pair<BinNumber, BinNumber>> cycleOf(Bin bin) {
  if (bin != Bin::HourOfDay && bin != Bin::Weekday) return std::nullopt;
  return std::pair<BinNumber, BinNumber>(0, bin == Bin::Weekday ? 6 : 23);
}

std::optional<BinNumber> binOfLabel(const ModeSpec& mode, std::string_view label) {
  const auto cycle = cycleOf(mode.bin);
  for (BinNumber bin = 0; cycle && bin <= cycle->second; ++bin) {
    if (labelOf(mode, bin) == label) return bin;
  }
  return std::nullopt;
}

std::string labelOf(const ModeSpec& mode, BinNumber number) {
  switch (mode.bin) {
    case Bin::Month:
      return formatted("{:04}-{:02}", floorDivide(number, 12), modulo(number, 12) + 1);
    case Bin::Week:
      return dateText(7 * number - kDaysFromMonday);
    case Bin::Day:
      return dateText(number);
    case Bin::Hour:
      return momentText(number, 3600);
    case Bin::Minute:
    case Bin::Second:
    case Bin::Duration:
      return momentText(number, secondsIn(mode.bin, mode.width));
    case Bin::Weekday:
      return std::array{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}.at(number);
    case Bin::Log10:
      return formatted("{:.15g}", std::pow(10.0, number));
    case Bin::Width:
      return formatted("{:.15g}", static_cast<double>(number) * mode.width);
    default:
      return std::to_string(number);
  }
}

}  // namespace fibra::table
