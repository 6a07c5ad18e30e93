#pragma once

#include "fibra/gui/plots/drawing.hpp"
#include "fibra/gui/plots/theme.hpp"

namespace fibra::gui {

enum class Swatch { Square, Hollow, Thin };

struct LegendEntry {
  QString text;
  QColor colour;
  Swatch swatch = Swatch::Square;
};

void drawSwatch(Drawing& drawing, QPointF centre, Swatch swatch, const QColor& colour);

/// Lists the entries down `room`, under a title.
void drawLegendColumn(Drawing& drawing, const QRectF& room, const QString& title,
                      const std::vector<LegendEntry>& entries, const Theme& theme);

/// Lays the entries out in as many lines of `width` as they need, and returns their height.
double drawLegend(Drawing& drawing, QPointF topLeft, double width,
                  const std::vector<LegendEntry>& entries, const Theme& theme);

}  // namespace fibra::gui
