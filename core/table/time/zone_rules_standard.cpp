#include <algorithm>
#include <chrono>

#include "fibra/table/preview.hpp"
#include "fibra/table/time/zone_rules.hpp"

namespace fibra::table {

std::vector<std::string> timeZoneNames() {
  const std::chrono::tzdb& database = std::chrono::get_tzdb();
  std::vector<std::string> names;
  names.reserve(database.zones.size() + database.links.size());
  for (const auto& zone : database.zones) names.emplace_back(zone.name());
  for (const auto& link : database.links) names.emplace_back(link.name());
  std::ranges::sort(names);
  return names;
}

ZoneRules rulesOfZone(const std::string& name) {
  return [zone = std::chrono::locate_zone(name)](std::int64_t utc) {
    const auto info = zone->get_info(std::chrono::sys_seconds(std::chrono::seconds(utc)));
    return ZoneOffset{static_cast<double>(info.offset.count()),
                      static_cast<double>(info.begin.time_since_epoch().count()),
                      static_cast<double>(info.end.time_since_epoch().count()), info.abbrev};
  };
}

}  // namespace fibra::table
