#pragma once

#include <cstdint>
#include <functional>
#include <string>

/// The IANA database: the standard library's, or on macOS, where that has none, Abseil's.
namespace fibra::table {

/// How far a zone's clocks are ahead of UTC, and a span of time in which that holds.
struct ZoneOffset {
  double seconds = 0;
  double from = 0;
  double until = 0;
  std::string abbreviation{};
};

using ZoneRules = std::function<ZoneOffset(std::int64_t utc)>;

/// `name` is one of `timeZoneNames()`.
ZoneRules rulesOfZone(const std::string& name);

}  // namespace fibra::table
