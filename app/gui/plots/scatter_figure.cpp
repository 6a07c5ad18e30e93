#include "fibra/gui/plots/scatter_figure.hpp"

#include <QLineF>
#include <algorithm>
#include <map>

namespace fibra::gui {
namespace {

constexpr std::size_t kMostLabelled = 300;
constexpr double kPickRadius = 9;

Chart chartFor(const QRectF& area, const Scatter& scatter) {
  const auto [left, right] = scatter.across;
  const auto [bottom, top] = scatter.up;
  const double wide = (right - left) * 0.04;
  const double high = (top - bottom) * 0.04;
  return Chart::rising(area, left - wide, right + wide, bottom - high, top + high);
}

QRectF dotOf(const Chart& chart, const ScatterPoint& point, double side) {
  return {chart.x.pixel(point.x) - side / 2, chart.y.pixel(point.y) - side / 2, side, side};
}

/// A label goes to the right of its point or else to the left, and covers no other label or point.
void addLabels(Drawing& drawing, const Chart& chart, const ScatterPlot& plot, const Theme& theme) {
  const auto& all = plot.scatter->points;
  std::vector<ScatterPoint> points(all.begin(), all.begin() + std::min(all.size(), kMostLabelled));
  std::vector<QRectF> taken;
  taken.reserve(all.size() + points.size() + 1);
  for (const ScatterPoint& point : all) taken.push_back(dotOf(chart, point, 4));
  if (plot.selected) points.insert(points.begin(), *plot.selected);
  for (const ScatterPoint& point : points) {
    const bool selected = plot.selected && plot.selected->index == point.index;
    if (selected && &point != points.data()) continue;
    const QString text = fitted(plot.axis.label(point.index), 130);
    const QPointF centre = dotOf(chart, point, 0).center();
    for (const double side : {1.0, -1.0}) {
      const Label label{text, centre + QPointF(side * (selected ? 10 : 6), 0),
                        side > 0 ? kRightOf : kLeftOf, selected ? theme.accent : theme.text};
      const QRectF bounds = label.bounds().adjusted(-1, 1, 1, -1);
      const auto covers = [&](const QRectF& other) { return other.intersects(bounds); };
      if (!chart.area.contains(bounds) || (!selected && std::ranges::any_of(taken, covers)))
        continue;
      if (selected) drawing.fill(bounds, theme.page);
      taken.push_back(bounds);
      drawing.add(label);
      break;
    }
  }
}

std::optional<Hit> nearest(const Chart& chart, const ScatterPlot& plot, QPointF pointer) {
  const auto distance = [&](const ScatterPoint& point) {
    return QLineF(dotOf(chart, point, 0).center(), pointer).length();
  };
  const auto& points = plot.scatter->points;
  const auto found = std::ranges::min_element(points, {}, distance);
  if (found == points.end() || distance(*found) > kPickRadius) return std::nullopt;
  Hit hit{{{plot.axis.title, plot.axis.label(found->index)},
           {plot.across, numberText(found->x, 4)},
           {plot.up, numberText(found->y, 4)}},
          dotOf(chart, *found, 8),
          {.place = {{plot.mode, found->index}}}};
  if (plot.colours)
    hit.facts.emplace_back(qt(plot.colours->attribute().name),
                           qt(plot.colours->attribute().text(found->index)));
  return hit;
}

}  // namespace

Numbers ScatterPlot::numbers() const {
  Numbers table{{axis.title, across, up}, {}};
  for (const auto& [index, x, y] : scatter->points)
    table.rows.push_back({axis.plainLabel(index), x, y});
  return table;
}

void addScatter(Figure& figure, const QRectF& tile, const ScatterPlot& plot, const Theme& theme) {
  const Scatter& scatter = *plot.scatter;
  const double gutter = gutterFor(textWidth("-0.00005"));
  const double legend =
      plot.colours ? drawLegend(figure.drawing, tile.topLeft() + QPointF(gutter + 6, 26),
                                tile.width() - gutter - 30, plot.colours->legend(theme), theme)
                   : 0;
  QRectF area = tile.adjusted(gutter + 6, 28 + legend, -24, -kBottomAxisHeight - 2);
  area.setSize(area.size().expandedTo({20, 20}));
  const Chart chart = chartFor(area, scatter);
  Drawing& drawing = figure.drawing;
  const QString count =
      scatter.thinned ? QString(" · %1 points for %2, the rest lie beneath them")
                            .arg(countText(scatter.points.size()), countText(plot.axis.mode.length))
                      : QString();
  drawing.add(Label{fitted(plot.axis.title + count, area.width(), TextStyle::Heading),
                    {area.left(), tile.top() + 13},
                    kRightOf,
                    theme.text,
                    TextStyle::Heading});
  const Ticks ticks = valueTicks(chart.y, 44);
  drawGridLines(drawing, area, ticks, theme);
  for (const QRectF& zero : {QRectF(chart.x.pixel(0) - 0.5, area.top(), 1, area.height()),
                             QRectF(area.left(), chart.y.pixel(0) - 0.5, area.width(), 1)}) {
    if (area.intersects(zero)) drawing.fill(zero, theme.quiet);
  }
  drawLeftAxis(drawing, area, ticks, plot.up, gutter, theme);
  drawBottomAxis(drawing, area, valueTicks(chart.x, 70), plot.across, theme);

  std::map<QRgb, std::vector<QRectF>> dots;
  for (const ScatterPoint& point : scatter.points) {
    QColor colour = plot.colours ? plot.colours->of(point.index, theme) : theme.series(0);
    colour.setAlpha(200);
    dots[colour.rgba()].push_back(dotOf(chart, point, scatter.points.size() > 1000 ? 3 : 6));
  }
  for (auto& [colour, places] : dots)
    drawing.add(Boxes{std::move(places), QColor::fromRgba(colour)});
  addLabels(drawing, chart, plot, theme);
  if (plot.selected) drawSelectedSpot(drawing, dotOf(chart, *plot.selected, 7), theme);
  figure.probes.push_back(
      {area, [chart, plot](QPointF pointer) { return nearest(chart, plot, pointer); }});
}

}  // namespace fibra::gui
