#include "fibra/table/time/clock.hpp"

#include <algorithm>

#include "fibra/table/time/zone_abbreviations.hpp"

namespace fibra::table {

const std::vector<double>& Clock::offsetsOf(const std::string& abbreviation, double written) {
  std::vector<double>& offsets = offsets_[{abbreviation, static_cast<int>(written / 86400)}];
  if (!offsets.empty()) return offsets;
  const std::span meanings = meaningsOfAbbreviation(abbreviation);
  for (TimeZone* zone : {&writers_, &zone_}) {
    if (const auto own = zone->offsetCalled(abbreviation, written)) return offsets = {*own};
    const auto listed = std::ranges::find(meanings, zone->name(), &ZoneMeaning::zone);
    if (!zone->name().empty() && listed != meanings.end()) return offsets = {3600 * listed->hours};
  }
  for (const ZoneMeaning& meaning : meanings) offsets.push_back(3600 * meaning.hours);
  if (!offsets.empty()) return offsets;
  if (writers_.name().empty()) return offsets = {-12 * 3600, 14 * 3600};
  const double utc = 2 * written - writers_.local(written);
  return offsets = {writers_.local(utc) - utc};
}

std::pair<double, double> Clock::show(const TimeReadings& time, int way, bool inUtc) {
  const double written = time.values[way] + time.offset;
  if (zoneName().empty()) return {written, written};
  if (time.abbreviation.empty()) {
    const bool absolute = inUtc || (time.utc & only(way)) != 0;
    const double shown = absolute ? zone_.local(time.values[way]) : written;
    return {shown, shown};
  }
  const auto [least, most] = std::ranges::minmax(offsetsOf(time.abbreviation, written));
  return {zone_.local(written - most), zone_.local(written - least)};
}

}  // namespace fibra::table
