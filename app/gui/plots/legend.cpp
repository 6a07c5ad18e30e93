#include "fibra/gui/plots/legend.hpp"

#include <cmath>

namespace fibra::gui {

void drawSwatch(Drawing& drawing, QPointF centre, Swatch swatch, const QColor& colour) {
  if (swatch == Swatch::Hollow) {
    drawing.outline(QRectF(-4, -4, 8, 8).translated(centre), colour);
    drawing.outline(QRectF(-3, -3, 6, 6).translated(centre), colour);
    return;
  }
  const double height = swatch == Swatch::Thin ? 4 : 10;
  drawing.fill(QRectF(-5, -height / 2, 10, height).translated(centre), colour);
}

void drawLegendColumn(Drawing& drawing, const QRectF& room, const QString& title,
                      const std::vector<LegendEntry>& entries, const Theme& theme) {
  const double step = std::min(room.height() / static_cast<double>(entries.size() + 1), 18.0);
  QPointF at(room.left() + 10, room.top() + step / 2);
  drawing.add(Label{fitted(title, room.width() - 12), at, kRightOf, theme.text});
  for (const LegendEntry& entry : entries) {
    at.ry() += step;
    drawSwatch(drawing, at + QPointF(5, 0), entry.swatch, entry.colour);
    drawing.add(
        Label{fitted(entry.text, room.width() - 30), at + QPointF(15, 0), kRightOf, theme.muted});
  }
}

double drawLegend(Drawing& drawing, QPointF topLeft, double width,
                  const std::vector<LegendEntry>& entries, const Theme& theme) {
  constexpr double kLine = 17;
  constexpr double kSwatchRoom = 15;
  QPointF at(0, 0);
  for (const LegendEntry& entry : entries) {
    const QString text = fitted(entry.text, width - kSwatchRoom);
    const double needed = kSwatchRoom + std::ceil(textWidth(text));
    if (at.x() > 0 && at.x() + needed > width) at = {0, at.y() + kLine};
    const QPointF left = topLeft + at + QPointF(0, 8);
    drawSwatch(drawing, left + QPointF(5, 0), entry.swatch, entry.colour);
    drawing.add(Label{text, left + QPointF(kSwatchRoom, 0), kRightOf, theme.text});
    at.rx() += needed + 14;
  }
  return entries.empty() ? 0 : at.y() + kLine;
}

}  // namespace fibra::gui
