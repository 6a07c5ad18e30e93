#include "fibra/gui/views/loading_plot.hpp"

#include <algorithm>
#include <cmath>

namespace fibra::gui {
namespace {

constexpr double kListLineHeight = 18;
constexpr Index kMostBars = 48;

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
  if (axis.kind == ModeKind::Numbers && !evenlySpaced(axis)) {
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
          {plot.component, {{plot.mode, loading.index}}}};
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
  }
  return rangeWithZero(values);
}

void addProfile(Figure& figure, const QRectF& area, const LoadingPlot& plot, const Theme& theme) {
  const std::vector<Loading> loadings = plot.loadings();
  const auto [low, high] = rangeOf(plot, loadings);
  const Chart chart =
      Chart::rising(area.adjusted(0, 0, 0, -18), 0, plot.axis.mode.length, low, high);
  const auto columnAt = [chart, axis = plot.axis](Index index) {
    const double place = placeOf(axis, index);
    return chart.between(place - 0.5, place + 0.5, chart.y.from, chart.y.to);
  };
  Drawing& drawing = figure.drawing;
  drawLeftAxis(drawing, chart.area, {}, {}, 0, theme);
  drawBottomAxis(drawing, chart.area, ticksOf(plot.axis, chart.x), {}, theme, 15);
  if (plot.marked) drawSelectedBand(drawing, columnAt(plot.marked->index), theme);
  // What is less than half a pixel from zero is drawn as zero.
  const double least = (high - low) / chart.area.height() / 2;
  if (low < -least) {
    const QPointF zero(chart.area.left(), chart.y.pixel(0));
    drawing.fill({zero.x(), zero.y() - 0.5, chart.area.width(), 1}, theme.muted);
    if (low < -12 * least) drawing.add(Label{"0", zero - QPointF(3, 0), kLeftOf, theme.muted});
  }

  Line curve{{}, theme.component(plot.component), plot.other ? 3 : 1.2};
  Line other{{}, theme.text};
  std::vector<double> heights;
  for (const auto& [index, value] : loadings) {
    const double x = chart.x.pixel(placeOf(plot.axis, index));
    curve.points << QPointF(x, chart.y.pixel(value));
    heights.push_back(std::abs(value) > least ? value : 0);
    if (plot.other && !std::isnan(plot.other(index)))
      other.points << QPointF(x, chart.y.pixel(plot.other(index)));
  }
  if (plot.style == LoadingStyle::Curve) {
    drawing.add(curve);
  } else {
    drawing.add(barsOf(chart.x, chart.y, plot.factor->bins, heights, curve.colour));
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

  figure.drawing.fill({scale.pixel(0) - 1, area.top(), 1, kListLineHeight * kTopLoadings},
                      theme.rule);
  Boxes bars{{}, theme.component(plot.component)};
  Boxes others{{}, theme.text};
  for (std::size_t k = 0; k < top.size(); ++k) {
    const QRectF line(area.left(), area.top() + kListLineHeight * k, area.width(), kListLineHeight);
    if (plot.marked == top[k]) drawSelectedBand(figure.drawing, line.adjusted(-3, 1, 2, -1), theme);
    figure.drawing.add(Label{fitted(plot.axis.label(top[k].index), gutter + 6),
                             {line.left() + gutter, line.center().y()},
                             kLeftOf,
                             theme.text});
    bars.rectangles.push_back(barOf(top[k].value, line.top() + 3, line.bottom() - 3));
    if (plot.other && !std::isnan(plot.other(top[k].index))) {
      others.rectangles.push_back(
          barOf(plot.other(top[k].index), line.center().y() - 1, line.center().y() + 1));
    }
    figure.probes.push_back({line, [hit = hitOf(plot, top[k], line)](QPointF) { return hit; }});
  }
  figure.drawing.add(std::move(bars));
  if (plot.other) figure.drawing.add(std::move(others));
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
