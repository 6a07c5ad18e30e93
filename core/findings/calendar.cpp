#include "fibra/findings/calendar.hpp"

#include <chrono>

#include "fibra/view/mode_kind.hpp"

namespace fibra {

AttributeList calendarAttributes(const Mode& mode) {
  if (!mode.labels || mode.labels->empty()) return {};
  const std::size_t length = mode.labels->front().size();
  Attribute weekday{"weekday", {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}};
  Attribute month{
      "month",
      {"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"}};
  Attribute hour{"hour"};
  for (const std::string& label : *mode.labels) {
    const std::optional day = dayIn(length == 7 ? label + "-01" : label.substr(0, 10));
    if (!day) return {};
    const std::chrono::sys_days date{std::chrono::days(static_cast<int>(*day))};
    weekday.codes.push_back(std::chrono::weekday(date).iso_encoding() - 1);
    month.codes.push_back(static_cast<unsigned>(std::chrono::year_month_day(date).month()) - 1);
    if (label.size() >= 16 && label[13] == ':')
      hour.numbers.push_back(10.0 * (label[11] - '0') + label[12] - '0');
  }
  AttributeList all;
  if (length > 7) all.push_back(std::make_shared<const Attribute>(std::move(weekday)));
  all.push_back(std::make_shared<const Attribute>(std::move(month)));
  if (hour.numbers.size() == mode.length)
    all.push_back(std::make_shared<const Attribute>(std::move(hour)));
  return all;
}

}  // namespace fibra
