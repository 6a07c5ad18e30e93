#include <absl/time/time.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "fibra/base/error.hpp"
#include "fibra/table/preview.hpp"
#include "fibra/table/time/zone_rules.hpp"

namespace fibra::table {

std::vector<std::string> timeZoneNames() {
  const std::filesystem::path folder = "/usr/share/zoneinfo";
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().lexically_relative(folder).string();
    // Names in lower case are those of copies and tables.
    if (name[0] < 'A' || name[0] > 'Z' || !entry.is_regular_file()) continue;
    std::string mark(4, '\0');
    std::ifstream(entry.path(), std::ios::binary).read(mark.data(), std::ssize(mark));
    if (mark == "TZif") names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

ZoneRules rulesOfZone(const std::string& name) {
  absl::TimeZone zone;
  if (!absl::LoadTimeZone(name, &zone))
    throw Error("The system's rules for the time zone " + name + " cannot be read.");
  // Abseil remembers the last span itself.
  return [zone](std::int64_t utc) {
    const auto moment = static_cast<double>(utc);
    const absl::TimeZone::CivilInfo info = zone.At(absl::FromUnixSeconds(utc));
    return ZoneOffset{static_cast<double>(info.offset), moment, moment + 1, info.zone_abbr};
  };
}

}  // namespace fibra::table
