#include "fibra/gui/profile/bar_chart.hpp"

#include "fibra/gui/plots/chart.hpp"
#include "fibra/gui/profile/time_view.hpp"

namespace fibra::gui {
namespace {

/// Its note starts at `least` or beyond.
void drawBar(Drawing& drawing, const Bar& bar, const QRectF& row, const Scale& scale, double least,
             const Frame& frame) {
  const Theme& theme = frame.theme;
  const double middle = row.center().y();
  drawing.add(
      Label{fitted(bar.name, row.left() - 22), {row.left() - 8, middle}, kLeftOf, theme.text});
  double reach = 0;
  for (const auto& [length, colour] : bar.parts) {
    const double left = scale.pixel(reach);
    reach += length;
    if (length > 0) {
      drawing.fill(
          {left, row.top() + 1, std::max(scale.pixel(reach) - left, 1.0), row.height() - 2},
          colour);
    }
  }
  const double left = scale.pixel(std::max(reach, least)) + 7;
  drawing.add(Label{fitted(bar.note, frame.size.width() - left - 6),
                    {left, middle},
                    kRightOf,
                    bar.alarming ? theme.warning : theme.muted});
}

}  // namespace

Figure barFigure(const BarChart& chart, const Frame& frame) {
  const Theme& theme = frame.theme;
  const double width = frame.size.width();
  Drawing header;
  double top = 4;
  for (const QString& line : wrapped(chart.heading, width - 28, TextStyle::Heading)) {
    header.add(Label{line,
                     {14, top + 9},
                     kRightOf,
                     chart.alarming ? theme.warning : theme.text,
                     TextStyle::Heading});
    top += 18;
  }
  top += 8 + drawLegend(header, {14, top + 3}, width - 28, chart.legend, theme);

  double names = 0;
  double notes = 0;
  double longest = 1e-9;
  for (const Bar& bar : chart.bars) {
    names = std::max(names, textWidth(bar.name));
    if (!bar.parts.empty()) notes = std::max(notes, textWidth(bar.note));
    longest = std::max(longest, bar.length());
  }
  const double left = std::ceil(std::min(names + 24, 0.45 * width));
  const QRectF area(left, top, std::max(width - left - std::min(notes + 18, 0.4 * width), 20.0),
                    std::max(frame.size.height() - top - kBottomAxisHeight, 20.0));
  const Scale scale{0, longest, area.left(), area.right()};
  constexpr double kGap = 5;
  const auto count = static_cast<double>(chart.bars.size());
  const double gaps = kGap * count / static_cast<double>(chart.group);
  const double height = std::clamp(std::floor((area.height() - gaps) / count), 14.0, 26.0);

  Figure figure;
  figure.extent = {0, frame.size.height() - area.height() + gaps + count * height};
  QRectF row(area.left(), area.top() - frame.scroll.y(), area.width(), height);
  for (std::size_t k = 0; k < chart.bars.size(); ++k) {
    if (row.intersects(area)) {
      drawBar(figure.drawing, chart.bars[k], row, scale, chart.axis.isEmpty() ? 0 : 1, frame);
      figure.probes.push_back(
          {row & area, [hit = Hit{chart.bars[k].facts, row & area}](QPointF) { return hit; }});
    }
    row.translate(0, height + ((k + 1) % chart.group == 0 ? kGap : 0));
  }
  coverMargins(figure.drawing, area, frame);
  for (Mark& mark : header.marks) figure.drawing.marks.push_back(std::move(mark));
  QRectF used = area;
  used.setBottom(std::min(area.bottom(), row.top()));
  if (chart.axis.isEmpty()) {
    drawTimeAxis(figure.drawing, used, scale, theme);
  } else {
    drawBottomAxis(figure.drawing, used, valueTicks(scale, 60), chart.axis, theme);
    figure.drawing.fill({scale.pixel(1), used.top(), 1, used.height()}, theme.text);
  }
  return figure;
}

}  // namespace fibra::gui
