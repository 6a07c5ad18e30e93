#include "fibra/gui/views/pattern_figure.hpp"

#include <algorithm>
#include <cmath>

namespace fibra::gui {
namespace {

constexpr double kMargin = 8;
constexpr double kGap = 5;

using PicturePtr = std::shared_ptr<const PatternPicture>;

std::vector<double> valuesOf(const std::vector<Tally>& tallies, const Colouring& colouring) {
  std::vector<double> values(tallies.size());
  std::ranges::transform(tallies, values.begin(),
                         [&](const Tally& t) { return colouring.valueOf(t); });
  return values;
}

double marginalDepth(double side) { return std::round(std::clamp(side * 0.09, 24.0, 56.0)); }

void addPlace(Facts& facts, const ModeAxis& axis, const Bins& bins, std::size_t bin) {
  if (axis.title.isEmpty()) return;
  facts.emplace_back(axis.title, axis.rangeLabel(bins.beginOf(bin), bins.endOf(bin)));
}

/// A bin of one index can be selected.
void addPick(Pick& pick, const PatternPicture& picture, std::size_t side, std::size_t bin) {
  const Bins& bins = side == 0 ? picture.pattern.across : picture.pattern.down;
  if (side >= picture.modes.size() || bins.width > 1) return;
  if (pick.place.empty()) pick.place = picture.slices;
  pick.place.push_back({picture.modes[side], picture.axes[side].indexAt(bins.beginOf(bin))});
}

void addSelection(Drawing& drawing, const PatternPicture& picture, const Chart& chart,
                  const Selection& selection, const Theme& theme) {
  std::array spans{std::pair(chart.x.from, chart.x.to), std::pair(chart.y.from, chart.y.to)};
  bool any = false;
  for (std::size_t side = 0; side < picture.modes.size(); ++side) {
    const auto index = selection.indexIn(picture.modes[side]);
    if (!index) continue;
    const double position = picture.axes[side].positionOf(*index);
    spans[side] = {position, position + 1};
    any = true;
  }
  const QRectF spot =
      chart.between(spans[0].first, spans[0].second, spans[1].first, spans[1].second) & chart.area;
  if (any && !spot.isEmpty()) drawSelectedSpot(drawing, spot, theme);
}

void addCells(Figure& figure, const PicturePtr& picture, const Chart& chart) {
  const Bins& across = picture->pattern.across;
  const Bins& down = picture->pattern.down;
  // The last bin can be short; its pixel is as large as the others, and cut off.
  const QRectF target =
      chart.between(across.begin, across.begin + 1.0 * across.width * across.count(), down.begin,
                    down.begin + 1.0 * down.width * down.count());
  if (!picture->axes[1].title.isEmpty())
    figure.drawing.add(Raster{picture->image, target, chart.area});

  const auto read = [picture, chart, across, down](QPointF point) -> std::optional<Hit> {
    const auto column = binAt(chart.x, across, point.x());
    const auto row = binAt(chart.y, down, point.y());
    if (!column || !row) return std::nullopt;
    Hit hit{{},
            chart.between(across.beginOf(*column), across.endOf(*column), down.beginOf(*row),
                          down.endOf(*row)) &
                chart.area};
    addPlace(hit.facts, picture->axes[0], across, *column);
    addPlace(hit.facts, picture->axes[1], down, *row);
    addTally(hit.facts, picture->pattern.at(*row, *column), picture->colouring.absentUnknown);
    if (!picture->dominant.empty())
      picture->colouring.tint.addTo(hit.facts, picture->dominant[*row * across.count() + *column]);
    addPick(hit.pick, *picture, 0, *column);
    addPick(hit.pick, *picture, 1, *row);
    return hit;
  };
  figure.probes.push_back({chart.area, read});
}

/// The totals of the columns above the heat map, or those of the rows on its right. The rows' are
/// laid out like the columns', and mirrored in the diagonal.
void addMarginal(Figure& figure, const PicturePtr& picture, const Chart& chart, bool ofRows,
                 const Theme& theme) {
  const auto place = [ofRows](const QRectF& r) {
    return ofRows ? QRectF(r.y(), r.x(), r.height(), r.width()) : r;
  };
  const Pattern& pattern = picture->pattern;
  const Bins bins = ofRows ? pattern.down : pattern.across;
  const auto* totals = ofRows ? &pattern.rowTotals : &pattern.columnTotals;
  std::vector<double> values = valuesOf(*totals, picture->colouring);
  // The totals of centred data are only rounding.
  for (double& total : values) total = std::abs(total) < 1e-9 * picture->largest ? 0 : total;
  const auto [low, high] = rangeWithZero(values);

  const Scale along = ofRows ? chart.y : chart.x;
  const double base = ofRows ? chart.area.right() + kGap : chart.area.top() - kGap;
  const double tip = ofRows ? base + marginalDepth(chart.area.width()) : kMargin;
  const QRectF band = QRectF(QPointF(along.start, base), QPointF(along.end, tip)).normalized();
  const Chart strip{band, along, {low, high, base, tip}};
  Boxes notFinite{{}, ColourScale::kNotFinite};
  for (std::size_t bin = 0; bin < values.size(); ++bin) {
    if (std::isfinite(values[bin])) continue;
    values[bin] = 0;
    const QRectF column = strip.column(bins, bin);
    if (!column.isEmpty()) notFinite.rectangles.push_back(place(column));
  }
  Boxes bars = barsOf(strip.x, strip.y, bins, values, theme.quiet);
  if (low < 0) bars.rectangles.emplace_back(along.start, strip.y.pixel(0) - 0.5, along.pixels(), 1);
  for (QRectF& bar : bars.rectangles) bar = place(bar);
  figure.drawing.add(std::move(bars));
  figure.drawing.add(std::move(notFinite));
  figure.drawing.add(
      Label{"totals",
            ofRows ? QPointF(base + 8, along.end + 5) : QPointF(along.start - 7, band.center().y()),
            ofRows ? Qt::AlignLeft | Qt::AlignTop : kLeftOf, theme.muted});

  const auto read = [=](QPointF point) -> std::optional<Hit> {
    const auto bin = binAt(along, bins, ofRows ? point.y() : point.x());
    if (!bin) return std::nullopt;
    Hit hit{{}, place(strip.column(bins, *bin))};
    addPlace(hit.facts, picture->axes[ofRows ? 1 : 0], bins, *bin);
    addTally(hit.facts, (*totals)[*bin], picture->colouring.absentUnknown);
    addPick(hit.pick, *picture, ofRows ? 1 : 0, *bin);
    return hit;
  };
  figure.probes.push_back({place(band), read});
}

/// Data with one mode is drawn as bars, in the colours of its cells.
void addVector(Drawing& drawing, const PatternPicture& picture, const Chart& chart,
               const Theme& theme) {
  const std::vector<double> values = valuesOf(picture.pattern.cells, picture.colouring);
  const auto [low, high] = rangeWithZero(values);
  const Scale height{low, high, chart.area.bottom(), chart.area.top()};
  for (std::size_t bin = 0; bin < values.size(); ++bin) {
    const QRectF column = chart.column(picture.pattern.across, bin);
    const double tip = height.pixel(std::isfinite(values[bin]) ? values[bin] : high);
    drawing.fill(
        QRectF(QPointF(column.left(), height.pixel(0)), QPointF(column.right(), tip)).normalized(),
        QColor::fromRgba(picture.image.pixel(static_cast<int>(bin), 0)));
  }
  drawing.fill({chart.area.left(), height.pixel(0) - 0.5, chart.area.width(), 1}, theme.muted);
  drawLeftAxis(drawing, chart.area, valueTicks(height, 44), {}, chart.area.left(), theme);
}

QString captionOf(const ModeAxis& axis, const Bins& bins) {
  if (bins.width == 1) return axis.caption();
  return QString("%1 · bins of %2").arg(axis.caption(), countText(bins.width));
}

}  // namespace

PatternPicture::PatternPicture(std::array<ModeAxis, 2> shownAxes, Colouring by, Pattern binned,
                               const Theme& theme, std::vector<Dominant> components)
    : axes(std::move(shownAxes)),
      colouring(std::move(by)),
      pattern(std::move(binned)),
      image(newImage(pattern.across.count(), pattern.down.count())),
      dominant(std::move(components)) {
  const std::vector<double> values = valuesOf(pattern.cells, colouring);
  const auto [low, high] = rangeWithZero(values);
  largest = std::max(-low, high);
  colours = BinColours(colouring, values, theme);
  auto* pixels = reinterpret_cast<QRgb*>(image.bits());
  const std::size_t columns = pattern.across.count();
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    pixels[cell] =
        pattern.cells[cell].entries == 0
            ? 0
            : colours.of(values[cell],
                         std::array{axes[0].indexAt(pattern.across.beginOf(cell % columns)),
                                    axes[1].indexAt(pattern.down.beginOf(cell / columns))},
                         dominant.empty() ? nullptr : &dominant[cell]);
  }
}

Numbers PatternPicture::numbers() const {
  const std::array bins{pattern.across, pattern.down};
  Numbers table;
  for (std::size_t side = 0; side < modes.size(); ++side) {
    table.headings << axes[side].title;
    if (bins[side].width > 1) table.headings << axes[side].title + ", last of the bin";
  }
  table.headings << "sum" << "entries";
  if (!dominant.empty()) table.headings << "dominant component";
  for (std::size_t cell = 0; cell < pattern.cells.size(); ++cell) {
    const Tally& tally = pattern.cells[cell];
    if (tally.entries == 0) continue;
    Numbers::Row& row = table.rows.emplace_back();
    for (std::size_t side = 0; side < modes.size(); ++side) {
      const std::size_t bin = side == 0 ? cell % bins[0].count() : cell / bins[0].count();
      row.emplace_back(axes[side].plainLabel(bins[side].beginOf(bin)));
      if (bins[side].width > 1) row.emplace_back(axes[side].plainLabel(bins[side].endOf(bin) - 1));
    }
    row.insert(row.end(), {tally.sum, static_cast<double>(tally.entries)});
    if (!dominant.empty()) row.push_back(ComponentTint::numberOf(dominant[cell]));
  }
  return table;
}

QRectF patternArea(const Frame& frame, const ModeAxis& down, double legendWidth) {
  const double left =
      kMargin + gutterFor(std::max(down.labelWidth(), down.title.isEmpty() ? 24.0 : 12.0));
  const double top = kMargin + marginalDepth(frame.size.height()) + kGap;
  const double right = kGap + marginalDepth(frame.size.width()) + legendWidth;
  return {left, top, std::max(frame.size.width() - left - right, 20.0),
          std::max(frame.size.height() - top - kBottomAxisHeight - 2, 20.0)};
}

Figure patternFigure(const PicturePtr& picture, const Chart& chart, const Theme& theme,
                     const Selection& selection) {
  const auto& [across, down] = picture->axes;
  const Pattern& pattern = picture->pattern;
  const QRectF& area = chart.area;
  Figure figure;
  addCells(figure, picture, chart);
  if (down.title.isEmpty()) {
    addVector(figure.drawing, *picture, chart, theme);
  } else {
    figure.drawing.outline(area, theme.rule);
    addMarginal(figure, picture, chart, false, theme);
  }
  drawBottomAxis(figure.drawing, area, across.ticks(chart.x, true),
                 (QStringList(captionOf(across, pattern.across)) + picture->sliceNames).join(" · "),
                 theme, 8);
  if (!down.title.isEmpty()) {
    addMarginal(figure, picture, chart, true, theme);
    drawLeftAxis(figure.drawing, area, down.ticks(chart.y, false), captionOf(down, pattern.down),
                 gutterFor(std::max(down.labelWidth(), 12.0)), theme);
  }
  addSelection(figure.drawing, *picture, chart, selection, theme);
  const ComponentTint& tint = picture->colouring.tint;
  const QRectF legend(area.right() + kGap + marginalDepth(area.width()), area.top(),
                      picture->colouring.legendWidth(), area.height());
  picture->colours.drawLegend(figure.drawing, legend,
                              picture->colouring.absentUnknown ? "unknown" : "empty");
  if (tint.selected) {
    figure.drawing.add(Label{fitted(tint.note(), legend.right() - area.center().x() - 90),
                             {legend.right() - 6, area.bottom() + 30},
                             kLeftOf,
                             theme.accent});
  }
  if (std::ranges::all_of(pattern.rowTotals, [](const Tally& row) { return row.entries == 0; })) {
    figure.drawing.add(
        Label{"No entries here", area.center(), Qt::AlignCenter, theme.muted, TextStyle::Normal});
  }
  return figure;
}

}  // namespace fibra::gui
