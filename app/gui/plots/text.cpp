#include "fibra/gui/plots/text.hpp"

#include <cmath>

namespace fibra::gui {

QString numberText(double value, int digits) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Inf" : "-Inf";
  return qt(formatNumber(value, digits));
}

TimeUnit timeUnitFor(double seconds) {
  // What would round to 1,000 of a unit goes to the next.
  for (const TimeUnit unit : {TimeUnit{1, "s"}, {1e-3, "ms"}, {1e-6, "µs"}}) {
    if (seconds >= 0.9995 * unit.seconds) return unit;
  }
  return seconds > 0 ? TimeUnit{1e-9, "ns"} : TimeUnit{1, "s"};
}

QString timeText(double seconds, int digits) {
  const TimeUnit unit = timeUnitFor(seconds);
  const double amount = seconds / unit.seconds;
  return numberText(amount >= 999.5 ? std::round(amount) : amount, digits) + ' ' + unit.name;
}

}  // namespace fibra::gui
