#pragma once

#include <string>

#include "fibra/table/zone_rules.hpp"

namespace fibra::table {

/// A zone of the IANA database, or a fixed offset. A copy serves one thread.
class TimeZone {
 public:
  /// "UTC", "America/New_York" in any letter case, or "+05:30". Throws for any other name.
  explicit TimeZone(const std::string& name);

  const std::string& name() const { return name_; }
  /// What its clocks show, in seconds from 1970.
  double local(double utc);

 private:
  std::string name_;
  ZoneRules zone_;
  /// The offset, and from when until when it holds.
  double offset_ = 0;
  double from_ = 0;
  double until_ = 0;
};

}  // namespace fibra::table
