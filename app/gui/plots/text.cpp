#include "fibra/gui/plots/text.hpp"

#include <cmath>

namespace fibra::gui {

QString numberText(double value, int digits) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Inf" : "-Inf";
  return qt(formatNumber(value, digits));
}

}  // namespace fibra::gui
