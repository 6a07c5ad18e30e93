#include "fibra/gui/views/loading_plot.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace fibra::gui {
namespace {

constexpr double kValueGutter = 34;
constexpr Index kMostBars = 31;

/// Where an index lies from 0 to the mode's length. With even steps, that is index + ½.
double placeOf(const ModeAxis& axis, Index index) {
  const Index last = axis.mode.length - 1;
  if (last == 0) return 0.5;
  const auto at = [&](Index k) { return coordinateOf(axis.mode, axis.kind, k); };
  return 0.5 + last * shareBetween(at(index), at(0), at(last));
}

bool evenlySpaced(const ModeAxis& axis) {
  constexpr std::uint64_t kSamples = 48;
  for (std::uint64_t k = 1; k < kSamples && axis.mode.length > 0; ++k) {
    const auto index = static_cast<Index>(k * axis.mode.length / kSamples);
    if (std::abs(placeOf(axis, index) - index - 0.5) > 0.1) return false;
  }
  return true;
}

Ticks ticksOf(const ModeAxis& axis, const Scale& scale) {
  if (axis.order) return {};
  if (axis.kind == ModeKind::Numbers && evenlySpaced(axis)) return axis.ticks(scale, true);
  if (axis.kind == ModeKind::Numbers) {
    const Index last = axis.mode.length - 1;
    return valueTicks(
        {coordinateOf(axis.mode, axis.kind, 0), coordinateOf(axis.mode, axis.kind, last),
         scale.pixel(0.5), scale.pixel(last + 0.5)},
        axis.labelWidth() + 16);
  }
  // Over several years there is no room for "Jul 2013", so the year stands for its January.
  const bool years = axis.kind == ModeKind::Dates && axis.caption() == axis.title;
  const Scale roomy{scale.from, scale.to, 0, scale.pixels() * (years ? 1.8 : 1)};
  Ticks ticks = axis.ticks(roomy, true);
  for (auto& [pixel, text] : ticks) {
    pixel = scale.pixel(placeOf(axis, static_cast<Index>(roomy.value(pixel))));
    if (years && text.count(' ') == 1) text = text.startsWith("Jan") ? text.mid(4) : text.left(3);
  }
  return ticks;
}

Hit hitOf(const LoadingPlot& plot, const Loading& loading, const QRectF& mark) {
  Hit hit{{{"Component", countText(plot.component + 1)},
           {plot.axis.title, plot.axis.label(loading.index)},
           {"Loading", numberText(loading.value, 4)}},
          mark,
          {plot.component, {{plot.mode, plot.axis.indexAt(loading.index)}}}};
  if (plot.colours)
    hit.facts.emplace_back(qt(plot.colours->attribute().name),
                           qt(plot.colours->attribute().text(plot.axis.indexAt(loading.index))));
  if (plot.other && !std::isnan(plot.other(loading.index)))
    hit.facts.emplace_back("In the other", numberText(plot.other(loading.index), 4));
  return hit;
}

/// Of the loadings that are drawn, the other model's among them.
std::pair<double, double> rangeOf(const LoadingPlot& plot, const std::vector<Loading>& loadings) {
  std::vector<double> values;
  for (const Loading& loading : loadings) {
    values.push_back(loading.value);
    if (plot.other) values.push_back(plot.other(loading.index));
    for (const Matrix* overlay : plot.overlays)
      values.push_back((*overlay)(loading.index, plot.component));
    for (const Matrix* edge : plot.band)
      values.push_back(edge != nullptr ? (*edge)(loading.index, plot.component) : 0);
  }
  return rangeWithZero(values);
}

QColor colourAt(const LoadingPlot& plot, Index position, const Theme& theme) {
  return plot.colours ? plot.colours->of(plot.axis.indexAt(position), theme)
                      : theme.component(plot.component);
}

/// Halfway to the page's colour or further.
QColor paler(const QColor& colour, const Theme& theme) {
  const auto mix = [](int own, int page) { return (3 * own + 7 * page) / 10; };
  return {mix(colour.red(), theme.page.red()), mix(colour.green(), theme.page.green()),
          mix(colour.blue(), theme.page.blue())};
}

void addBand(Drawing& drawing, const LoadingPlot& plot, const Chart& chart,
             const std::vector<Loading>& loadings, const Theme& theme) {
  constexpr double kStrip = 0.5;
  Boxes strips{{},
               plot.style == LoadingStyle::Curve ? paler(theme.component(plot.component), theme)
                                                 : theme.text};
  for (std::size_t k = 0; k < loadings.size(); ++k) {
    const Index from = loadings[k].index;
    const Index to = plot.style == LoadingStyle::Curve
                         ? loadings[std::min(k + 1, loadings.size() - 1)].index
                         : from;
    const double left = chart.x.pixel(placeOf(plot.axis, from));
    const double width = std::max(chart.x.pixel(placeOf(plot.axis, to)) - left, kStrip);
    for (int step = 0; step * kStrip < width; ++step) {
      const auto edge = [&](const Matrix* side) {
        return chart.y.pixel(std::lerp((*side)(from, plot.component), (*side)(to, plot.component),
                                       step * kStrip / width));
      };
      strips.rectangles.emplace_back(QPointF(left + (step - 1) * kStrip, edge(plot.band[1])),
                                     QPointF(left + (step + 1) * kStrip, edge(plot.band[0])));
    }
  }
  drawing.add(std::move(strips));
}

/// Bars or points, each in its label's colour.
void addMarks(Drawing& drawing, const LoadingPlot& plot, const Chart& chart,
              const std::vector<Loading>& loadings, const Theme& theme) {
  const double room = std::max(chart.area.width() / plot.axis.mode.length, 1.0);
  const double width = evenlySpaced(plot.axis) ? room - (room < 4 ? 0 : std::max(1.0, 0.16 * room))
                                               : std::min(room, 2.0);
  std::map<QRgb, std::vector<QRectF>> marks;
  for (const auto& [index, value] : loadings) {
    const QPointF tip(chart.x.pixel(placeOf(plot.axis, index)), chart.y.pixel(value));
    const QRectF bar =
        QRectF(tip - QPointF(width / 2, 0), QPointF(tip.x() + width / 2, chart.y.pixel(0)))
            .normalized();
    // What is less than half a pixel from zero is drawn as zero.
    if (plot.style == LoadingStyle::Points || bar.height() > 0.5)
      marks[colourAt(plot, index, theme).rgb()].push_back(
          plot.style == LoadingStyle::Points ? QRectF(-1.5, -1.5, 3, 3).translated(tip) : bar);
  }
  for (auto& [colour, rectangles] : marks) drawing.add(Boxes{std::move(rectangles), colour});
}

void addProfile(Figure& figure, const QRectF& area, const LoadingPlot& plot, const Theme& theme) {
  const std::vector<Loading> loadings = plot.loadings();
  const auto [low, high] = rangeOf(plot, loadings);
  const Chart chart =
      Chart::rising(area.adjusted(kValueGutter, 0, 0, -18), 0, plot.axis.mode.length, low, high);
  const auto columnAt = [chart, axis = plot.axis](Index index) {
    const double place = placeOf(axis, index);
    return chart.between(place - 0.5, place + 0.5, chart.y.from, chart.y.to);
  };
  Drawing& drawing = figure.drawing;
  drawLeftAxis(drawing, chart.area, valueTicks(chart.y, 18), {}, kValueGutter + 16, theme);
  drawBottomAxis(drawing, chart.area, ticksOf(plot.axis, chart.x), {}, theme, 15);
  if (plot.marked) drawSelectedBand(drawing, columnAt(plot.marked->index), theme);
  const bool isCurve = plot.style == LoadingStyle::Curve;
  if (plot.band[0] != nullptr && isCurve) addBand(drawing, plot, chart, loadings, theme);
  if (chart.y.pixel(0) < chart.area.bottom() - 0.5)
    drawing.fill({chart.area.left(), chart.y.pixel(0) - 0.5, chart.area.width(), 1}, theme.muted);
  Line curve{{}, theme.component(plot.component), plot.other || !plot.overlays.empty() ? 3 : 1.2};
  Line other{{}, theme.text};
  for (const auto& [index, value] : loadings) {
    const double x = chart.x.pixel(placeOf(plot.axis, index));
    curve.points << QPointF(x, chart.y.pixel(value));
    if (plot.other && !std::isnan(plot.other(index)))
      other.points << QPointF(x, chart.y.pixel(plot.other(index)));
  }
  isCurve ? drawing.add(curve) : addMarks(drawing, plot, chart, loadings, theme);
  if (plot.band[0] != nullptr && !isCurve) addBand(drawing, plot, chart, loadings, theme);
  for (const Matrix* overlay : plot.overlays) {
    Line thin{curve.points, theme.text, 0.6};
    for (qsizetype k = 0; k < thin.points.size(); ++k)
      thin.points[k].setY(chart.y.pixel((*overlay)(loadings[k].index, plot.component)));
    drawing.add(std::move(thin));
  }
  if (plot.other) drawing.add(std::move(other));

  const auto read = [=, points = curve.points](QPointF pointer) -> std::optional<Hit> {
    const auto nearest = std::ranges::min_element(
        points, {}, [&](const QPointF& point) { return std::abs(point.x() - pointer.x()); });
    if (nearest == points.end()) return std::nullopt;
    const std::size_t bin = plot.factor->bins.of(loadings[nearest - points.begin()].index);
    const Loading& loading = plot.column().bins[bin].strongest();
    return hitOf(plot, loading, columnAt(loading.index));
  };
  figure.probes.push_back({chart.area, read});
}

void addTopList(Figure& figure, const QRectF& area, const LoadingPlot& plot, double labelWidth,
                const Theme& theme) {
  const std::vector<Loading> top = plot.loadings();
  const auto [low, high] = rangeOf(plot, top);
  const double gutter = std::min(labelWidth + 4, area.width() * 0.62);
  const Scale scale{low, high, area.left() + gutter + 5, area.right()};
  const auto barOf = [&](double value, double from, double to) {
    return QRectF(QPointF(scale.pixel(0), from), QPointF(scale.pixel(value), to)).normalized();
  };

  const QRectF list(QPointF(scale.start, area.top()), area.bottomRight() - QPointF(0, 18));
  const double lineHeight = std::min(list.height() / kTopLoadings, 20.0);
  figure.drawing.fill({scale.pixel(0) - 0.5, list.top(), 1, list.height()}, theme.muted);
  // Zero comes first, so that no other number can crowd it out.
  Ticks ticks = valueTicks(scale, std::min(34.0, scale.pixels() / 3));
  std::erase_if(ticks, [&](const Tick& tick) {
    return tick.text != "0" && std::abs(tick.pixel - scale.pixel(0)) < textWidth(tick.text) / 2 + 8;
  });
  drawBottomAxis(figure.drawing, list, ticks, {}, theme, 14);
  Boxes others{{}, theme.text};
  for (std::size_t k = 0; k < top.size(); ++k) {
    const QRectF line(area.left(), area.top() + lineHeight * k, area.width(), lineHeight);
    if (plot.marked == top[k]) drawSelectedBand(figure.drawing, line.adjusted(-3, 1, 2, -1), theme);
    figure.drawing.add(Label{fitted(plot.axis.label(top[k].index), gutter + 6),
                             {line.left() + gutter, line.center().y()},
                             kLeftOf,
                             theme.text});
    figure.drawing.fill(barOf(top[k].value, line.top() + 2, line.bottom() - 2),
                        colourAt(plot, top[k].index, theme));
    const auto pixelIn = [&](const Matrix* factor) {
      return scale.pixel((*factor)(top[k].index, plot.component));
    };
    for (const Matrix* overlay : plot.overlays)
      others.rectangles.emplace_back(pixelIn(overlay) - 0.5, line.top() + 3, 1, lineHeight - 6);
    if (plot.band[0] != nullptr)
      others.rectangles.emplace_back(QPointF(pixelIn(plot.band[0]), line.center().y() - 1),
                                     QPointF(pixelIn(plot.band[1]), line.center().y() + 1));
    if (plot.other && !std::isnan(plot.other(top[k].index))) {
      others.rectangles.push_back(
          barOf(plot.other(top[k].index), line.center().y() - 1, line.center().y() + 1));
    }
    figure.probes.push_back({line, [hit = hitOf(plot, top[k], line)](QPointF) { return hit; }});
  }
  if (!others.rectangles.empty()) figure.drawing.add(std::move(others));
}

}  // namespace

std::vector<Loading> LoadingPlot::loadings() const {
  std::vector<Loading> drawn;
  if (style != LoadingStyle::TopList) {
    for (const auto& [low, high] : column().bins) {
      drawn.push_back(low.index < high.index ? low : high);
      if (low.index != high.index) drawn.push_back(low.index < high.index ? high : low);
    }
    return drawn;
  }
  // Loadings below a hundredth of the largest would have no bar to speak of.
  const double least = std::abs(column().overall.strongest().value) / 100;
  std::ranges::copy_if(column().top, std::back_inserter(drawn),
                       [&](const Loading& each) { return std::abs(each.value) > least; });
  if (marked && std::ranges::count(drawn, *marked) == 0) {
    drawn.resize(std::min(drawn.size(), kTopLoadings - 1));
    drawn.push_back(*marked);
  }
  return drawn;
}

FactorSummary summarizeAlong(const Matrix& factor, const ModeAxis& axis, std::size_t mostBins,
                             std::size_t topCount, const Job& job) {
  if (!axis.order) return summarizeFactor(factor, mostBins, topCount, job);
  Matrix sorted = Matrix::uninitialized(factor.rows(), factor.columns());
  for (Index at = 0; at < factor.rows(); ++at)
    std::ranges::copy(factor.row(axis.indexAt(at)), sorted.row(at).begin());
  return summarizeFactor(sorted, mostBins, topCount, job);
}

LoadingStyle styleFor(const ModeAxis& axis) {
  if (axis.kind == ModeKind::Categories) return LoadingStyle::TopList;
  const bool few = axis.mode.length <= (axis.kind == ModeKind::Dates ? 7 : kMostBars);
  return few && evenlySpaced(axis) ? LoadingStyle::Bars : LoadingStyle::Curve;
}

void addLoadings(Figure& figure, const QRectF& area, const LoadingPlot& plot, double labelWidth,
                 const Theme& theme) {
  if (plot.style == LoadingStyle::TopList) {
    addTopList(figure, area, plot, labelWidth, theme);
  } else {
    addProfile(figure, area, plot, theme);
  }
}

}  // namespace fibra::gui
