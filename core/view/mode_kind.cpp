#include "fibra/view/mode_kind.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <optional>
#include <string_view>

namespace fibra {
namespace {

template <class T>
std::optional<T> numberIn(std::string_view text) {
  T value{};

  const auto result = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (result.ec != std::errc() || result.ptr != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<double> monthIn(std::string_view text) {
  return text.size() == 7 ? dayIn(std::string(text) + "-01") : std::nullopt;
}

std::optional<double> weekdayIn(std::string_view text) {
  constexpr std::array kNames{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};
  const auto found = std::ranges::find(kNames, text);
  if (found == kNames.end()) return std::nullopt;
  return found - kNames.begin();
}

bool isDayAndClock(std::string_view text) {
  return text.size() >= 16 && text[13] == ':' && dayIn(text.substr(0, 10));
}

bool rises(const std::vector<std::string>& labels,
           std::optional<double> (*read)(std::string_view)) {
  double last = -std::numeric_limits<double>::infinity();
  for (const std::string& label : labels) {
    const double value = read(label).value_or(last);
    if (!(value > last)) return false;
    last = value;
  }
  return true;
}

}  // namespace

std::optional<double> dayIn(std::string_view text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return std::nullopt;
  const std::chrono::year year(static_cast<int>(numberIn<unsigned>(text.substr(0, 4)).value_or(0)));
  const auto date = year / std::chrono::month(numberIn<unsigned>(text.substr(5, 2)).value_or(0)) /
                    std::chrono::day(numberIn<unsigned>(text.substr(8, 2)).value_or(0));
  if (year == std::chrono::year(0) || !date.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

ModeKind kindOf(const Mode& mode) {
  if (!mode.labels || mode.labels->empty()) return ModeKind::Unlabelled;
  if (mode.kind == LabelKind::Category) return ModeKind::Categories;
  if (rises(*mode.labels, dayIn)) return ModeKind::Dates;
  if (rises(*mode.labels, monthIn) || rises(*mode.labels, weekdayIn) ||
      (std::ranges::all_of(*mode.labels, isDayAndClock) && std::ranges::is_sorted(*mode.labels)))
    return ModeKind::Periods;
  if (rises(*mode.labels, numberIn<double>)) return ModeKind::Numbers;
  return mode.kind == LabelKind::Unstated ? ModeKind::Categories : ModeKind::Periods;
}

double coordinateOf(const Mode& mode, ModeKind kind, Index index) {
  if (kind != ModeKind::Dates && kind != ModeKind::Numbers) return index;
  return (kind == ModeKind::Dates ? dayIn : numberIn<double>)((*mode.labels)[index]).value();
}

}  // namespace fibra
