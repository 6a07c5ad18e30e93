#pragma once

#include <array>
#include <span>

#include "fibra/gui/plots/drawing.hpp"
#include "fibra/gui/plots/theme.hpp"
#include "fibra/gui/plots/ticks.hpp"

namespace fibra::gui {

/// Gives values their colours: viridis, or a map that diverges from zero if any is negative.
/// No colour is that of the page, which is left for empty cells. NaN and infinities take no
/// part in the scale, and have a colour of their own.
class ColourScale {
 public:
  static constexpr QRgb kNotFinite = 0xffff3dc8;

  ColourScale() = default;
  ColourScale(std::span<const double> values, bool logarithmic, const Theme& theme);

  bool diverging() const { return low_ < 0; }
  /// From 0 to 1 along the legend.
  double share(double value) const;
  QRgb colour(double value) const;

  static constexpr double kLegendWidth = 86;
  /// Draws the legend down the middle of `room`, with a swatch for empty cells if they occur.
  void drawLegend(Drawing& drawing, const QRectF& room, const QString& title, bool hasEmptyCells,
                  const Theme& theme, const char* emptyName = "empty") const;

 private:
  Ticks ticks(const QRectF& bar) const;

  double low_ = 0;
  double high_ = 1;
  double floor_ = 0;  ///< The magnitude at which a logarithmic scale starts; 0 for a linear one.
  bool anyNotFinite_ = false;
  std::array<QRgb, 256> table_{};
};

}  // namespace fibra::gui
