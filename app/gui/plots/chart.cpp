#include "fibra/gui/plots/chart.hpp"

#include <algorithm>
#include <cmath>

namespace fibra::gui {

std::optional<std::size_t> binAt(const Scale& scale, const Bins& bins, double pixel) {
  const double position = scale.value(pixel);
  if (position >= bins.begin && position < bins.end) return bins.of(static_cast<Index>(position));
  return std::nullopt;
}

std::pair<double, double> rangeWithZero(std::span<const double> values) {
  double low = 0;
  double high = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return {low, low == high ? 1 : high};
}

Boxes barsOf(const Scale& along, const Scale& height, const Bins& bins,
             std::span<const double> values, const QColor& colour) {
  Boxes bars{{}, colour};
  const double zero = height.pixel(0);
  for (std::size_t bin = 0; bin < values.size(); ++bin) {
    if (values[bin] == 0 || std::isnan(values[bin])) continue;
    const double left = std::max(along.pixel(bins.beginOf(bin)), along.start);
    const double right = std::min(along.pixel(bins.endOf(bin)), along.end);
    if (right <= left) continue;
    const double gap = right - left < 4 ? 0 : std::max(0.5, (right - left) * 0.08);
    const double tip = height.pixel(std::clamp(values[bin], height.from, height.to));
    bars.rectangles.push_back(
        QRectF(QPointF(left + gap, zero), QPointF(right - gap, tip)).normalized());
  }
  return bars;
}

void drawBottomAxis(Drawing& drawing, const QRectF& area, const Ticks& ticks, const QString& title,
                    const Theme& theme, double overhang) {
  drawing.fill({area.left(), area.bottom(), area.width(), 1}, theme.rule);
  Boxes marks{{}, theme.muted};
  double free = area.left() - overhang;
  for (const Tick& tick : ticks) {
    marks.rectangles.emplace_back(tick.pixel - 0.5, area.bottom(), 1, 4);
    const Label label{tick.text, {tick.pixel, area.bottom() + 5}, kBelow, theme.muted};
    const QRectF bounds = label.bounds();
    if (bounds.left() < free || bounds.right() > area.right() + overhang) continue;
    free = bounds.right() + 4;
    drawing.add(label);
  }
  drawing.add(std::move(marks));
  if (title.isEmpty()) return;
  drawing.add(Label{fitted(title, area.width() + 2 * overhang, TextStyle::Normal),
                    {area.center().x(), area.bottom() + 22},
                    kBelow,
                    theme.text,
                    TextStyle::Normal});
}

void drawLeftAxis(Drawing& drawing, const QRectF& area, const Ticks& ticks, const QString& title,
                  double gutter, const Theme& theme) {
  drawing.fill({area.left() - 1, area.top(), 1, area.height()}, theme.rule);
  Boxes marks{{}, theme.muted};
  const double room = gutter - (title.isEmpty() ? 7 : 26);
  for (const Tick& tick : ticks) {
    marks.rectangles.emplace_back(area.left() - 4, tick.pixel - 0.5, 4, 1);
    drawing.add(
        Label{fitted(tick.text, room), {area.left() - 7, tick.pixel}, kLeftOf, theme.muted});
  }
  drawing.add(std::move(marks));
  if (title.isEmpty()) return;
  drawing.add(Label{fitted(title, area.height() + 30, TextStyle::Normal),
                    {area.left() - gutter + 4, area.center().y()},
                    kRightOf,
                    theme.text,
                    TextStyle::Normal,
                    true});
}

void drawGridLines(Drawing& drawing, const QRectF& area, const Ticks& ticks, const Theme& theme) {
  Boxes lines{{}, theme.rule};
  lines.colour.setAlpha(110);
  for (const Tick& tick : ticks) {
    lines.rectangles.emplace_back(area.left(), tick.pixel - 0.5, area.width(), 1);
  }
  drawing.add(std::move(lines));
}

void drawSelectedBand(Drawing& drawing, const QRectF& band, const Theme& theme) {
  QColor wash = theme.accent;
  wash.setAlpha(50);
  drawing.fill(band, wash);
  wash.setAlpha(190);
  drawing.outline(band, wash);
}

void drawSelectedSpot(Drawing& drawing, const QRectF& spot, const Theme& theme) {
  QRectF ring({}, spot.size().expandedTo({7, 7}));
  ring.moveCenter(spot.center());
  for (const QColor& colour : {theme.page, theme.text, theme.text, theme.page}) {
    drawing.outline(ring, colour);
    ring.adjust(-1, -1, 1, 1);
  }
}

std::vector<QRectF> tilesIn(const QRectF& room, std::size_t count, QSizeF least) {
  if (count == 0) return {};
  const auto most = static_cast<std::size_t>(std::max(room.width() / least.width(), 1.0));
  const std::size_t rows = (count + most - 1) / most;
  const std::size_t columns = (count + rows - 1) / rows;
  const QSizeF size(std::floor(room.width() / columns),
                    std::floor(std::max(room.height() / rows, least.height())));
  std::vector<QRectF> tiles;
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t row = k / columns;
    tiles.emplace_back(room.topLeft() + QPointF(size.width() * (k % columns), size.height() * row),
                       size);
  }
  return tiles;
}

}  // namespace fibra::gui
