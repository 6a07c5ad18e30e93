#include "fibra/table/time/time_zone.hpp"

#include <algorithm>

#include "fibra/base/error.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/table/preview.hpp"
#include "fibra/table/time/time_words.hpp"

namespace fibra::table {

TimeZone::TimeZone(const std::string& name) : name_(name) {
  if (name.empty()) return;
  std::string wanted = lowerCase(name);
  if (wanted == "utc") {
    name_ = "UTC";
    return;
  }
  if (wanted.starts_with("utc")) wanted.erase(0, 3);
  if (const auto words = parseTimeWords("2000-01-01 00:00" + wanted);
      wanted.find_first_of("+-") == 0 && words && words->offset) {
    offset_.seconds = *words->offset;
    return;
  }
  std::ranges::replace(wanted, ' ', '_');
  std::string hint = "Name one such as UTC, America/New_York or +05:30.";
  for (const std::string& known : timeZoneNames()) {
    if (lowerCase(known).ends_with('/' + wanted)) hint = formatted("Do you mean {}?", known);
    if (lowerCase(known) != wanted) continue;
    name_ = known;
    zone_ = rulesOfZone(known);
    return;
  }
  throw Error(formatted("There is no time zone \"{}\". {}", name, hint));
}

double TimeZone::local(double utc) {
  if (zone_ != nullptr && (utc < offset_.from || utc >= offset_.until))
    offset_ = zone_(static_cast<std::int64_t>(utc));
  return utc + offset_.seconds;
}

std::optional<double> TimeZone::offsetCalled(std::string_view abbreviation, double utc) {
  constexpr double kSeason = 91 * 86400;
  for (const int seasons : {0, -1, 1, 2}) {
    local(utc + seasons * kSeason);
    if (offset_.abbreviation == abbreviation) return offset_.seconds;
  }
  return std::nullopt;
}

}  // namespace fibra::table
