#include <algorithm>
#include <bit>
#include <cmath>

#include "fibra/gui/plots/legend.hpp"
#include "fibra/gui/profile/profile_views.hpp"
#include "fibra/gui/profile/time_view.hpp"

namespace fibra::gui {
namespace {

struct Curve {
  std::shared_ptr<const LoadedRun> run;
  const MemoryLevels* levels;
  QString name;
  QColor colour;

  /// The highest level in the pixel that starts at `x`, unless the run has ended by then.
  std::optional<std::uint64_t> at(const Scale& time, double x) const {
    if (time.value(x) > run->index.seconds) return std::nullopt;
    return levels->peakBetween(time.value(x), time.value(x + 1));
  }
};

Line lineOf(const Curve& curve, const Chart& chart, double unit) {
  Line line{{}, curve.colour, 2};
  for (int column = 0; column < chart.area.width(); ++column) {
    const double x = chart.area.left() + column;
    const auto bytes = curve.at(chart.x, x);
    if (!bytes) break;
    const double y = chart.y.pixel(static_cast<double>(*bytes) / unit);
    if (line.points.isEmpty() || line.points.last().y() != y)
      line.points << QPointF(x, y) << QPointF();
    line.points.last() = {x + 1, y};
  }
  return line;
}

class MemoryView : public TimeView {
 public:
  using TimeView::TimeView;

  Figure figure(const Frame& frame) const override {
    const Theme& theme = frame.theme;
    std::vector<Curve> curves;
    std::vector<LegendEntry> legend;
    std::uint64_t peak = 1024;
    for (const auto& run : runs()) {
      for (const MemoryLevels& levels : run->index.memory) {
        const QString name = qt(levels.name()) + (runs().size() > 1 ? " of " + run->title : "");
        curves.push_back({run, &levels, name, theme.series(curves.size())});
        legend.push_back({QString("%1: peak %2").arg(name, qt(formatBytes(levels.peak()))),
                          curves.back().colour, Swatch::Thin});
        peak = std::max(peak, levels.peak());
      }
    }
    if (curves.empty()) {
      const QString& problem = runs().front()->problem;
      return messageFigure(frame, problem.isEmpty() ? "This run recorded no memory." : problem);
    }

    Figure figure;
    Drawing& drawing = figure.drawing;
    const QRectF area =
        areaBelow(drawLegend(drawing, {14, 4}, frame.size.width() - 28, legend, theme), frame);
    const double unit = std::ldexp(1.0, (static_cast<int>(std::bit_width(peak)) - 1) / 10 * 10);
    const Chart chart{
        area, time(frame), {0, 1.05 * static_cast<double>(peak) / unit, area.bottom(), area.top()}};
    const Ticks ticks = valueTicks(chart.y, 30);
    drawGridLines(drawing, area, ticks, theme);
    drawLeftAxis(drawing, area, ticks, qt(formatBytes(peak)).section(' ', -1) + " taken by the job",
                 64, theme);
    drawTimeAxis(drawing, area, chart.x, theme);
    for (const Curve& curve : curves) drawing.add(lineOf(curve, chart, unit));

    figure.probes.push_back({area, [curves, chart](QPointF point) {
                               const double x = std::floor(point.x());
                               Hit hit{{{"At", timeText(chart.x.value(x), 4)}},
                                       {x, chart.area.top(), 1, chart.area.height()}};
                               for (const Curve& curve : curves) {
                                 if (const auto bytes = curve.at(chart.x, x))
                                   hit.facts.emplace_back(curve.name, qt(formatBytes(*bytes)));
                               }
                               return hit;
                             }});
    return figure;
  }
};

}  // namespace

std::unique_ptr<View> makeMemoryView(Runs runs, QJsonObject state) {
  return std::make_unique<MemoryView>(std::move(runs), std::move(state));
}

}  // namespace fibra::gui
