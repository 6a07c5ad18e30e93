#include <QLineF>
#include <algorithm>
#include <cmath>

#include "fibra/gui/plots/legend.hpp"
#include "fibra/gui/profile/profile_views.hpp"
#include "fibra/gui/profile/time_view.hpp"

// Both axes hold logarithms to base 10: x of FLOP per byte, and y of GFLOP/s.
namespace fibra::gui {
namespace {

constexpr double kPickRadius = 12;

/// y = min(x + bandwidth, peak)
struct Roof {
  double bandwidth;
  double peak;
  QString name;

  double ridge() const { return peak - bandwidth; }
  bool operator==(const Roof&) const = default;
};

struct Dot {
  QPointF place;
  std::string kernel;
  Swatch swatch;
  Facts facts;
};

struct Roofline {
  std::vector<Roof> roofs;
  std::vector<Dot> dots;

  void addRoof(const Profile& profile, bool onGpu) {
    const std::optional<Ceilings>& ceilings = onGpu ? profile.gpu : profile.cpu;
    if (!ceilings) return;
    const double flops = profile.singlePrecision ? ceilings->singleFlops : ceilings->doubleFlops;
    if (flops <= 0 || ceilings->bytesPerSecond <= 0) return;
    const Roof roof{std::log10(ceilings->bytesPerSecond / 1e9), std::log10(flops / 1e9),
                    QString("%1, %2: %3 GB/s, %4 GFLOP/s")
                        .arg(onGpu ? "GPU" : "CPU", profile.singlePrecision ? "FP32" : "FP64",
                             billionsText(ceilings->bytesPerSecond), billionsText(flops))};
    if (std::ranges::find(roofs, roof) == roofs.end()) roofs.push_back(roof);
  }

  void addRun(const LoadedRun& run, Swatch swatch) {
    for (const KernelTotal& kernel : run.profile.kernels) {
      const KernelRates rates = ratesOf(kernel, run.profile);
      if (!rates.flopsPerByte) continue;
      Facts facts{{"Kernel", qt(titleOf(kernel))},
                  {"Run", run.title},
                  {"Time", timeText(kernel.seconds)},
                  {"FLOP per byte", numberText(*rates.flopsPerByte, 3)}};
      addRates(facts, rates);
      dots.push_back({{std::log10(*rates.flopsPerByte), std::log10(*rates.flopsPerSecond / 1e9)},
                      kernel.name,
                      swatch,
                      facts});
      addRoof(run.profile, kernel.onGpu);
    }
  }

  /// Shows every dot, and both sides of every ridge.
  Chart chartIn(const QRectF& area) const {
    QPolygonF places;
    for (const Dot& dot : dots) places << dot.place;
    for (const Roof& roof : roofs) {
      places << QPointF(roof.ridge() - 1, roof.peak - 1) << QPointF(roof.ridge() + 0.7, roof.peak);
    }
    const QRectF bounds = places.boundingRect().adjusted(-0.5, -0.3, 0.5, 0.3);
    return Chart::rising(area, bounds.left(), bounds.right(), bounds.top(), bounds.bottom());
  }
};

Ticks powerTicks(const Scale& scale, double spacing) {
  const double decade = scale.pixels() / (scale.to - scale.from);
  const int step = static_cast<int>(std::ceil(spacing / decade));
  Ticks ticks;
  for (auto power = static_cast<int>(std::floor(scale.from)); power <= scale.to; power += step) {
    for (const double factor : {1.0, 3.0}) {
      const double at = power + std::log10(factor);
      if (at < scale.from || at > scale.to || (factor > 1 && decade < 2.2 * spacing)) continue;
      ticks.push_back({scale.pixel(at), tickText(factor * std::pow(10.0, power))});
    }
  }
  return ticks;
}

/// Writes the text at the first side of `at` where it covers nothing, if there is one.
void annotate(Drawing& drawing, const QString& text, QPointF at, const QColor& colour,
              const QRectF& area, std::vector<QRectF>& taken) {
  for (const Label& label : {Label{text, at + QPointF(9, 0), kRightOf, colour},
                             Label{text, at - QPointF(9, 0), kLeftOf, colour},
                             Label{text, at + QPointF(0, 7), kBelow, colour}}) {
    const QRectF bounds = label.bounds();
    const auto overlaps = [&](const QRectF& other) { return other.intersects(bounds); };
    if (!area.contains(bounds) || std::ranges::any_of(taken, overlaps)) continue;
    taken.push_back(bounds);
    drawing.add(label);
    return;
  }
}

std::vector<LegendEntry> legendOf(const Roofline& roofline, const Runs& runs, const Theme& theme) {
  std::vector<LegendEntry> legend;
  for (const Roof& roof : roofline.roofs) {
    const QColor shades[] = {theme.text, theme.accent, theme.warning, theme.muted};
    legend.push_back({"Ceiling of the " + roof.name, shades[legend.size() % 4], Swatch::Thin});
  }
  if (legend.empty())
    legend.push_back({"No ceilings were measured for this run", theme.rule, Swatch::Thin});
  if (runs.size() > 1) {
    legend.push_back({runs[0]->title, theme.muted});
    legend.push_back({runs[1]->title, theme.muted, Swatch::Hollow});
  }
  if (const QString note = noteOnProcesses(runs); !note.isEmpty())
    legend.push_back({note, theme.page});
  return legend;
}

}  // namespace

Figure rooflineFigure(const Runs& runs, const Frame& frame) {
  const Theme& theme = frame.theme;
  Roofline roofline;
  for (std::size_t k = 0; k < runs.size(); ++k)
    roofline.addRun(*runs[k], k == 0 ? Swatch::Square : Swatch::Hollow);
  if (roofline.dots.empty())
    return messageFigure(frame, "No kernel of this run did arithmetic, so none has a place here.");

  Figure figure;
  Drawing& drawing = figure.drawing;
  const std::vector<LegendEntry> legend = legendOf(roofline, runs, theme);
  const double top = drawLegend(drawing, {14, 4}, frame.size.width() - 28, legend, theme) + 12;
  const double gutter = gutterFor(textWidth("100,000"));
  const QRectF area(gutter + 8, top, std::max(frame.size.width() - gutter - 36, 20.0),
                    std::max(frame.size.height() - top - kBottomAxisHeight, 20.0));
  const Chart chart = roofline.chartIn(area);
  const auto pixel = [&](double x, double y) {
    return QPointF(chart.x.pixel(x), chart.y.pixel(y));
  };
  const Ticks ticks = powerTicks(chart.y, 20);
  drawGridLines(drawing, area, ticks, theme);
  drawLeftAxis(drawing, area, ticks, "GFLOP/s", gutter, theme);
  drawBottomAxis(drawing, area, powerTicks(chart.x, 50),
                 "FLOP per byte, with each operand moved once", theme);

  for (std::size_t k = 0; k < roofline.roofs.size(); ++k) {
    const Roof& roof = roofline.roofs[k];
    const double foot = std::max(chart.x.from, chart.y.from - roof.bandwidth);
    drawing.add(Line{{pixel(foot, foot + roof.bandwidth), pixel(roof.ridge(), roof.peak),
                      pixel(chart.x.to, roof.peak)},
                     legend[k].colour,
                     1.5});
  }

  const KernelColours colours(runs, theme);
  std::vector<QRectF> taken;
  for (Dot& dot : roofline.dots) {
    dot.place = pixel(dot.place.x(), dot.place.y());
    drawSwatch(drawing, dot.place, dot.swatch, colours.of(dot.kernel));
    taken.push_back(QRectF(-5, -5, 10, 10).translated(dot.place));
  }
  for (const Dot& dot : roofline.dots)
    annotate(drawing, fitted(qt(dot.kernel), 180), dot.place, theme.text, area, taken);

  figure.probes.push_back({area, [dots = roofline.dots](QPointF point) -> std::optional<Hit> {
                             const auto distance = [&](const Dot& dot) {
                               return QLineF(dot.place, point).length();
                             };
                             const Dot& near = *std::ranges::min_element(dots, {}, distance);
                             if (distance(near) > kPickRadius) return std::nullopt;
                             return Hit{near.facts, QRectF(-6, -6, 12, 12).translated(near.place)};
                           }});
  return figure;
}

}  // namespace fibra::gui
