#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fibra/table/time/zone_rules.hpp"

namespace fibra::table {

/// A zone of the IANA database, or a fixed offset. A copy serves one thread.
class TimeZone {
 public:
  /// "UTC", "America/New_York" in any letter case, or "+05:30". Throws for any other name
  /// but the empty one, which is no zone, and has UTC's clock.
  explicit TimeZone(const std::string& name);

  const std::string& name() const { return name_; }
  /// What its clocks show, in seconds from 1970.
  double local(double utc);
  /// The seconds ahead of UTC that the zone calls so, in the year around that time.
  std::optional<double> offsetCalled(std::string_view abbreviation, double utc);

 private:
  std::string name_;
  ZoneRules zone_;
  ZoneOffset offset_;  ///< The last that was needed.
};

}  // namespace fibra::table
