#include "fibra/gui/profile/traffic_map.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/gui/plots/chart.hpp"
#include "fibra/gui/plots/colour_scale.hpp"
#include "fibra/gui/profile/run.hpp"

namespace fibra::gui {
namespace {

constexpr std::size_t kMostCells = 128;
constexpr double kLeastRuledCell = 8;

/// Process k, from 1, has the values within a half of k.
Ticks processTicks(std::size_t processes, double start, double end, double spacing) {
  return valueTicks({0.5, static_cast<double>(processes) + 0.5, start, end}, spacing, 1);
}

}  // namespace

TrafficMap::TrafficMap(const ClusterRun& run)
    : processes_(run.bytes.size()),
      perCell_((processes_ + kMostCells - 1) / kMostCells),
      cells_((processes_ + perCell_ - 1) / perCell_),
      bytes_(cells_ * cells_) {
  for (std::size_t from = 0; from < processes_; ++from) {
    for (std::size_t to = 0; to < processes_; ++to)
      bytes_[from / perCell_ * cells_ + to / perCell_] += run.bytes[from][to];
  }
}

QString TrafficMap::nameOf(std::size_t cell) const {
  const std::size_t first = cell * perCell_ + 1;
  const std::size_t last = std::min(first + perCell_ - 1, processes_);
  return first == last ? countText(first) : countText(first) + "–" + countText(last);
}

void TrafficMap::addTo(Figure& figure, const QRectF& room, const Theme& theme) const {
  constexpr double kGutter = kMargins - ColourScale::kLegendWidth;
  const double side = std::floor(
      std::max(std::min(room.width() - kMargins, room.height() - kBottomAxisHeight), 20.0));
  const QRectF area(room.left() + kGutter, room.top(), side, side);
  const double cell = side / static_cast<double>(cells_);

  const auto [unit, unitName] = byteUnitFor(std::ranges::max(bytes_));
  std::vector<double> amounts;
  amounts.reserve(bytes_.size());
  for (const std::uint64_t bytes : bytes_) amounts.push_back(static_cast<double>(bytes) / unit);
  const ColourScale colours(amounts, false, theme);
  const int count = static_cast<int>(cells_);
  QImage image = newImage(cells_, cells_);
  for (int k = 0; k < count * count; ++k) {
    image.setPixel(k % count, k / count,
                   amounts[k] > 0 ? colours.colour(amounts[k]) : theme.page.rgb());
  }

  Drawing& drawing = figure.drawing;
  drawing.add(Raster{image, area, area});
  Boxes rules{{}, theme.rule};
  for (int k = 1; k < count && cell >= kLeastRuledCell; ++k) {
    const double at = std::round(k * cell);
    rules.rectangles.emplace_back(area.left() + at, area.top(), 1, side);
    rules.rectangles.emplace_back(area.left(), area.top() + at, side, 1);
  }
  drawing.add(std::move(rules));
  drawing.outline(area, theme.rule);
  const std::size_t spanned = cells_ * perCell_;
  const double gutter = std::min(gutterFor(textWidth(countText(processes_))), kGutter);
  drawLeftAxis(drawing, area, processTicks(spanned, area.top(), area.bottom(), 16), "from process",
               gutter, theme);
  drawBottomAxis(drawing, area, processTicks(spanned, area.left(), area.right(), gutter - 22),
                 "to process", theme);
  colours.drawLegend(drawing, {area.right() + 4, area.top(), ColourScale::kLegendWidth, side + 30},
                     unitName + " moved", true, theme, "none");

  figure.probes.push_back(
      {area, [map = *this, area, cell](QPointF point) {
         const auto at = [&](double offset) {
           return std::min(static_cast<std::size_t>(std::max(offset / cell, 0.0)), map.cells_ - 1);
         };
         const std::size_t from = at(point.y() - area.top());
         const std::size_t to = at(point.x() - area.left());
         const auto text = [](std::uint64_t bytes) {
           return bytes > 0 ? qt(formatBytes(bytes)) : "nothing";
         };
         return Hit{{{"From process", map.nameOf(from)},
                     {"To process", map.nameOf(to)},
                     {"Moved", text(map.bytesAt(from, to))},
                     {"The other way", text(map.bytesAt(to, from))}},
                    {area.left() + cell * to, area.top() + cell * from, cell, cell}};
       }});
}

}  // namespace fibra::gui
