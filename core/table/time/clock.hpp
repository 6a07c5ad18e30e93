#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "fibra/table/cells/readings.hpp"
#include "fibra/table/time/time_zone.hpp"

namespace fibra::table {

/// The clock that an import bins and compares times on. A copy serves one thread.
class Clock {
 public:
  /// `writers` is the zone that abbreviations belong to, if they are not those of `zone`.
  explicit Clock(TimeZone zone, TimeZone writers = TimeZone(""))
      : zone_(std::move(zone)), writers_(std::move(writers)) {}

  /// Empty if each time keeps its own clock.
  const std::string& zoneName() const { return zone_.name(); }

  /// The earliest and the latest that it may show at a time, read in one of its ways. They differ
  /// if an abbreviation may be several zones. `inUtc` holds for a time that names none.
  std::pair<double, double> show(const TimeReadings& time, int way, bool inUtc = false);

 private:
  /// The seconds ahead of UTC that it may stand for.
  const std::vector<double>& offsetsOf(const std::string& abbreviation, double written);

  TimeZone zone_;
  TimeZone writers_;
  /// By abbreviation and day, since a zone's rules are slow to search.
  std::map<std::pair<std::string, int>, std::vector<double>> offsets_;
};

}  // namespace fibra::table
