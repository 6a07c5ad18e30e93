#pragma once

#include <functional>
#include <span>

#include "fibra/gui/plots/figure.hpp"
#include "fibra/gui/plots/ticks.hpp"
#include "fibra/view/bins.hpp"

namespace fibra::gui {

/// A rectangle of a figure with a scale along each side.
struct Chart {
  QRectF area;
  Scale x;
  Scale y;

  /// Values grow to the right and upwards.
  static Chart rising(const QRectF& area, double left, double right, double bottom, double top) {
    return {
        area, {left, right, area.left(), area.right()}, {bottom, top, area.bottom(), area.top()}};
  }
  /// The part of the area between two values of x and two of y.
  QRectF between(double x0, double x1, double y0, double y1) const {
    return QRectF(QPointF(x.pixel(x0), y.pixel(y0)), QPointF(x.pixel(x1), y.pixel(y1)))
        .normalized();
  }
  /// The area's whole height over a bin.
  QRectF column(const Bins& bins, std::size_t bin) const {
    return between(bins.beginOf(bin), bins.endOf(bin), y.from, y.to) & area;
  }
};

/// The bin at a pixel, if there is one.
std::optional<std::size_t> binAt(const Scale& scale, const Bins& bins, double pixel);

/// The least and the greatest of zero and the finite values; never the same number twice.
std::pair<double, double> rangeWithZero(std::span<const double> values);

/// Bars from zero, one for each bin of `along`, as long on `height` as their values.
Boxes barsOf(const Scale& along, const Scale& height, const Bins& bins,
             std::span<const double> values, const QColor& colour);

/// The room that `drawBottomAxis` takes below the area.
inline constexpr double kBottomAxisHeight = 40;

/// Ticks that would overlap, or reach further than `overhang` beyond the area, get no text.
void drawBottomAxis(Drawing& drawing, const QRectF& area, const Ticks& ticks, const QString& title,
                    const Theme& theme, double overhang = 24);
/// Takes `gutter` pixels to the left of the area.
void drawLeftAxis(Drawing& drawing, const QRectF& area, const Ticks& ticks, const QString& title,
                  double gutter, const Theme& theme);
/// The gutter for ticks of this width, and a title.
inline double gutterFor(double labelWidth) { return std::ceil(labelWidth) + 34; }
void drawGridLines(Drawing& drawing, const QRectF& area, const Ticks& ticks, const Theme& theme);

/// Shows that a stretch of a chart is selected, however thin it is.
void drawSelectedBand(Drawing& drawing, const QRectF& band, const Theme& theme);
/// Marks a selected cell or point, on any colour.
void drawSelectedSpot(Drawing& drawing, const QRectF& spot, const Theme& theme);

/// Lays out `count` tiles of at least `least` in rows that fill `room`, and run on below it if
/// they must.
std::vector<QRectF> tilesIn(const QRectF& room, std::size_t count, QSizeF least);

}  // namespace fibra::gui
