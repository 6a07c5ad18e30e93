#include "fibra/base/format.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "fibra/base/formatted.hpp"

namespace fibra {

std::string formattedFrom(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

std::string formatCount(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string formatCount(std::uint64_t count, std::string_view one, std::string_view many) {
  return formatted("{} {}", formatCount(count), count == 1 ? one : many);
}

std::string formatBytes(std::uint64_t bytes) {
  if (bytes < 1024) return formatted("{} B", bytes);
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  const int power = (static_cast<int>(std::bit_width(bytes)) - 1) / 10;
  const double amount = std::ldexp(static_cast<double>(bytes), -10 * power);
  return formatted("{:.{}f} {}", amount, amount < 100 ? 1 : 0, kUnits[power - 1]);
}

std::string formatNumber(double value, int digits) {
  if (std::abs(value) < 1e15 && value == std::round(value)) {
    return (value < 0 ? "-" : "") + formatCount(static_cast<std::uint64_t>(std::abs(value)));
  }
  return formatted("{:.{}g}", value, digits);
}

std::string formatDuration(double seconds) {
  if (seconds < 0.00995) return formatted("{:.2f} ms", seconds * 1e3);
  if (seconds < 0.9995) return formatted("{:.0f} ms", seconds * 1e3);
  if (seconds < 59.5) return formatted("{:.{}f} s", seconds, seconds < 9.95 ? 1 : 0);
  const auto whole = std::llround(seconds);
  if (whole < 3600) return formatted("{} min {} s", whole / 60, whole % 60);
  return formatted("{} h {} min", whole / 3600, whole / 60 % 60);
}

TimeScale timeScaleFor(double seconds) {
  // What would round to 1,000 of a unit goes to the next.
  for (const TimeScale unit : {TimeScale{1, "s"}, {1e-3, "ms"}, {1e-6, "µs"}}) {
    if (seconds >= 0.9995 * unit.seconds) return unit;
  }
  return seconds > 0 ? TimeScale{1e-9, "ns"} : TimeScale{1, "s"};
}

std::string formatTime(double seconds, int digits) {
  const TimeScale unit = timeScaleFor(seconds);
  const double amount = seconds / unit.seconds;
  return formatNumber(amount >= 999.5 ? std::round(amount) : amount, digits) + ' ' + unit.name;
}

std::string formatShape(std::span<const std::uint32_t> shape) {
  std::string text;
  for (const std::uint32_t length : shape) {
    text += (text.empty() ? "" : " × ") + formatCount(length);
  }
  return text;
}

std::string lowerCase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

}  // namespace fibra
