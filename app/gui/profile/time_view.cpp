#include "fibra/gui/profile/time_view.hpp"

#include <algorithm>
#include <cmath>

namespace fibra::gui {
namespace {

constexpr double kShortestStretch = 1e-7;

}  // namespace

void drawTimeAxis(Drawing& drawing, const QRectF& area, const Scale& seconds, const Theme& theme) {
  const auto [unit, name] = timeScaleFor((seconds.to - seconds.from) / 2);
  // Far into a run, ticks count from a round time, so that they stay short.
  const double origin = std::floor(seconds.from / (1000 * unit)) * 1000 * unit;
  const Scale scale{(seconds.from - origin) / unit, (seconds.to - origin) / unit, seconds.start,
                    seconds.end};
  const QString title = origin > 0
                            ? QString("time (%1 after %2 s)").arg(name, numberText(origin, 11))
                            : QString("time (%1)").arg(name);
  drawBottomAxis(drawing, area, valueTicks(scale, 64), title, theme, 16);
}

void coverMargins(Drawing& drawing, const QRectF& area, const Frame& frame) {
  const double width = frame.size.width();
  drawing.add(Boxes{{{0, 0, width, area.top()}, {0, area.bottom(), width, frame.size.height()}},
                    frame.theme.page});
}

KernelColours::KernelColours(const Runs& runs, const Theme& theme)
    : names_(kernelNames(runs, false)), theme_(theme) {
  if (names_.size() > kNamed) names_.resize(kNamed);
}

QColor KernelColours::of(const std::string& name) const {
  const auto found = std::ranges::find(names_, name);
  return found == names_.end() ? theme_.quiet : theme_.series(found - names_.begin());
}

TimeView::TimeView(Runs runs, QJsonObject state)
    : View({}, std::move(state)), runs_(std::move(runs)), seconds_(kShortestStretch) {
  for (const auto& run : runs_) seconds_ = std::max(seconds_, run->index.seconds);
}

std::pair<double, double> TimeView::confined(double from, double length) const {
  length = std::clamp(length, kShortestStretch, seconds_);
  return {std::clamp(from, 0.0, seconds_ - length), length};
}

Scale TimeView::time(const Frame& frame) const {
  const auto [from, length] = confined(zoomPart(0, 0), zoomPart(1, seconds_));
  return {from, from + length, kGutter, std::max(frame.size.width() - 20, kGutter + 20)};
}

QRectF TimeView::areaBelow(double legendHeight, const Frame& frame) const {
  const double top = legendHeight + 10;
  return {kGutter, top, time(frame).pixels(),
          std::max(frame.size.height() - top - kBottomAxisHeight, 20.0)};
}

void TimeView::show(double from, double length) {
  const auto [start, shown] = confined(from, length);
  setZoom({start, shown});
  if (shown >= seconds_) resetZoom();
}

void TimeView::zoom(const Frame& frame, QPointF around, double factor) {
  const Scale scale = time(frame);
  const double length = scale.to - scale.from;
  const double next = confined(0, length / factor).second;
  const double fixed = std::clamp(scale.value(around.x()), scale.from, scale.to);
  show(fixed - (fixed - scale.from) * next / length, next);
}

void TimeView::zoomTo(const Frame& frame, const QRectF& region) {
  const Scale scale = time(frame);
  const double from = std::max(scale.value(region.left()), scale.from);
  const double to = std::min(scale.value(region.right()), scale.to);
  if (to > from) show(from, to - from);
}

void TimeView::pan(const Frame& frame, QPointF by) {
  const Scale scale = time(frame);
  show(scale.value(scale.start - by.x()), scale.to - scale.from);
}

}  // namespace fibra::gui
