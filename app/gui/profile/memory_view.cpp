#include <algorithm>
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

/// Of each process only the peak is known, which is drawn as a broken line.
struct Peak {
  std::uint64_t bytes;
  QString name;
  QColor colour;
};

Boxes dashesOf(const Peak& peak, const Chart& chart, double unit) {
  Boxes dashes{{}, peak.colour};
  const double y = chart.y.pixel(static_cast<double>(peak.bytes) / unit);
  for (int x = 0; x + 6 < chart.area.width(); x += 10)
    dashes.rectangles.emplace_back(chart.area.left() + x, y - 1, 6, 2);
  return dashes;
}

class MemoryView : public TimeView {
 public:
  using TimeView::TimeView;

  Figure figure(const Frame& frame) const override {
    const Theme& theme = frame.theme;
    std::vector<Curve> curves;
    std::vector<LegendEntry> legend;
    std::uint64_t peak = 1024;
    std::vector<Peak> peaks;
    const auto list = [&](const QString& name, std::uint64_t bytes) {
      legend.push_back({QString("%1: peak %2").arg(name, qt(formatBytes(bytes))),
                        theme.series(legend.size()), Swatch::Thin});
      peak = std::max(peak, bytes);
      return legend.back().colour;
    };
    for (const auto& run : runs()) {
      const QString whose = runs().size() > 1 ? " of " + run->title : "";
      for (const MemoryLevels& levels : run->index.memory) {
        const QString name =
            qt(levels.name()) + (run->cluster ? " outside the processes" : "") + whose;
        curves.push_back({run, &levels, name, list(name, levels.peak())});
      }
      if (!run->cluster) continue;
      const QString name = "Largest process" + whose;
      const auto bytes =
          std::ranges::max(run->cluster->processes, {}, &ProcessRun::peakBytes).peakBytes;
      peaks.push_back({bytes, name + ", at its peak", list(name, bytes)});
    }
    if (legend.empty()) {
      const QString& problem = runs().front()->problem;
      return messageFigure(frame, problem.isEmpty() ? "This run recorded no memory." : problem);
    }

    Figure figure;
    Drawing& drawing = figure.drawing;
    const QRectF area =
        areaBelow(drawLegend(drawing, {14, 4}, frame.size.width() - 28, legend, theme), frame);
    const auto [unit, unitName] = byteUnitFor(peak);
    const Chart chart{
        area, time(frame), {0, 1.05 * static_cast<double>(peak) / unit, area.bottom(), area.top()}};
    const Ticks ticks = valueTicks(chart.y, 30);
    drawGridLines(drawing, area, ticks, theme);
    drawLeftAxis(drawing, area, ticks, unitName + " taken by the job", 64, theme);
    drawTimeAxis(drawing, area, chart.x, theme);
    for (const Curve& curve : curves) drawing.add(lineOf(curve, chart, unit));
    for (const Peak& each : peaks) drawing.add(dashesOf(each, chart, unit));

    figure.probes.push_back({area, [curves, peaks, chart](QPointF point) {
                               const double x = std::floor(point.x());
                               Hit hit{{{"At", timeText(chart.x.value(x), 4)}},
                                       {x, chart.area.top(), 1, chart.area.height()}};
                               for (const Curve& curve : curves) {
                                 if (const auto bytes = curve.at(chart.x, x))
                                   hit.facts.emplace_back(curve.name, qt(formatBytes(*bytes)));
                               }
                               for (const Peak& each : peaks)
                                 hit.facts.emplace_back(each.name, qt(formatBytes(each.bytes)));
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
