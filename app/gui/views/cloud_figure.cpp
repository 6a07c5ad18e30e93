#include "fibra/gui/views/cloud_figure.hpp"

#include <cmath>
#include <numbers>

#include "fibra/gui/plots/text.hpp"

namespace fibra::gui {
namespace {

constexpr double kPickRadius = 7;
/// A bin's density grows with this power of its value, so that weak ones show beside hubs.
constexpr double kContrast = 1.2;
/// How far the farthest points fade into the page.
constexpr double kFog = 0.6;
constexpr std::size_t kMostSheets = 30;
constexpr float kSheet = 0.008F;

/// One of the four edges of the cube that run along an axis.
QLineF edgeOf(const Camera& camera, int axis, int which) {
  QVector3D from;
  from[(axis + 1) % 3] = (which & 1) != 0 ? 0.5F : -0.5F;
  from[(axis + 2) % 3] = (which & 2) != 0 ? 0.5F : -0.5F;
  QVector3D to = from;
  from[axis] = -0.5F;
  to[axis] = 0.5F;
  return {camera.project(from), camera.project(to)};
}

/// Labels the edge that lies furthest down, or furthest left, and so outside the cloud.
void drawAxis(Drawing& drawing, const QRectF& area, const Camera& camera, int direction,
              const ModeAxis& axis, const Bins& shown, const Theme& theme,
              std::vector<QRectF>& taken) {
  QLineF edge = edgeOf(camera, direction, 0);
  if (edge.length() < 24) return;
  QPointF out = QPointF(-edge.dy(), edge.dx()) / edge.length();
  if (direction == 2 ? out.x() > 0 : out.y() < 0) out = -out;
  for (int which = 1; which < 4; ++which) {
    const QLineF other = edgeOf(camera, direction, which);
    if (QPointF::dotProduct(other.p1() - edge.p1(), out) > 0) edge = other;
  }
  drawing.add(Line{{edge.p1(), edge.p2()}, theme.muted});

  const bool sideBySide = std::abs(out.x()) < 0.25;
  const Qt::Alignment alignment = sideBySide ? kBelow : out.x() < 0 ? kLeftOf : kRightOf;
  const auto addIfFree = [&](const Label& label) {
    const QRectF bounds = label.bounds();
    const auto overlaps = [&](const QRectF& other) { return other.intersects(bounds); };
    if (!area.contains(bounds) || std::ranges::any_of(taken, overlaps)) return;
    taken.push_back(bounds);
    drawing.add(label);
  };
  const double reach = 26 + std::abs(out.x()) * axis.labelWidth();
  Label title{fitted(axis.caption(), 200, TextStyle::Normal),
              edge.center() + out * reach,
              alignment,
              theme.text,
              TextStyle::Normal,
              direction == 2};
  // A title that long labels push out of sight is brought back.
  const QRectF wanted = title.bounds().adjusted(-2, -2, 2, 2);
  const QRectF whole = area | wanted;
  if (area.contains(edge.center())) {
    title.anchor += area.topLeft() - whole.topLeft() + area.bottomRight() - whole.bottomRight();
  }
  addIfFree(title);
  const double room = std::abs(sideBySide ? edge.dx() : edge.dy());
  for (const Tick& tick : axis.ticks({1.0 * shown.begin, 1.0 * shown.end, 0, room}, sideBySide)) {
    const QPointF foot = edge.pointAt(tick.pixel / room);
    if (!area.contains(foot)) continue;
    drawing.add(Line{{foot, foot + out * 4}, theme.muted});
    addIfFree({tick.text, foot + out * (sideBySide ? 6 : 11), alignment, theme.muted});
  }
}

/// The edges of a box, which may be flat or a line.
void drawBox(Drawing& drawing, const Camera& camera, QVector3D low, QVector3D high,
             const QColor& colour, double width) {
  for (int k = 0; k < 12; ++k) {
    const int axis = k / 4;
    QVector3D from = low;
    if ((k & 1) != 0) from[(axis + 1) % 3] = high[(axis + 1) % 3];
    if ((k & 2) != 0) from[(axis + 2) % 3] = high[(axis + 2) % 3];
    QVector3D to = from;
    to[axis] = high[axis];
    if (from != to) drawing.add(Line{{camera.project(from), camera.project(to)}, colour, width});
  }
}

constexpr QVector3D kCorner(0.5F, 0.5F, 0.5F);

/// One fixed position as a square, and more than that as lines through the cube.
void drawPlace(Drawing& drawing, const CloudPicture& picture, const Camera& camera,
               const Slices& fixed, const QColor& colour) {
  QVector3D low = -kCorner;
  QVector3D high = kCorner;
  for (const auto& [direction, position] : fixed) {
    if (!picture.volume.axes[direction].bins.holds(position)) return;
    low[static_cast<int>(direction)] = high[static_cast<int>(direction)] =
        picture.placeOf(direction, position + 0.5);
  }
  if (fixed.size() == 1 || fixed.size() == 2) drawBox(drawing, camera, low, high, colour, 2);
  for (int axis = 0; axis < 3 && fixed.size() == 3; ++axis) {
    QVector3D from = low;
    QVector3D to = low;
    from[axis] = -0.5F;
    to[axis] = 0.5F;
    drawing.add(Line{{camera.project(from), camera.project(to)}, colour, 2});
  }
}

/// Each component's box holds the indices where it dominates.
void drawBlocks(Drawing& drawing, const CloudPicture& picture, const Camera& camera,
                const Theme& theme) {
  for (Index r = 0; r < Theme::kComponentColours; ++r) {
    QVector3D low = -kCorner;
    QVector3D high = kCorner;
    bool shown = false;
    bool empty = false;
    for (int k = 0; k < std::ssize(picture.axes); ++k) {
      const OrderPtr& order = picture.axes[k].order;
      if (!order) continue;
      const auto block = std::ranges::equal_range(order->indexAt, r, {},
                                                  [&](Index i) { return order->groups[i]; });
      low[k] = std::max(picture.placeOf(k, block.begin() - order->indexAt.begin()), -0.5F);
      high[k] = std::min(picture.placeOf(k, block.end() - order->indexAt.begin()), 0.5F);
      shown = true;
      empty = empty || low[k] >= high[k];
    }
    if (shown && !empty) drawBox(drawing, camera, low, high, theme.component(r), 1);
  }
}

Hit hitOn(const CloudPicture& picture, std::size_t number, const Camera& camera, double size) {
  const Voxel& voxel = picture.volume.voxels[number];
  Hit hit{{}, {0, 0, size + 2, size + 2}};
  hit.mark.moveCenter(camera.project(picture.middleOf(voxel)));
  hit.pick.place = picture.slices;
  for (std::size_t k = 0; k < picture.axes.size(); ++k) {
    const Bins& bins = picture.volume.axes[k].bins;
    const Index first = bins.beginOf(voxel.bin[k]);
    if (bins.width == 1)
      hit.pick.place.push_back({picture.modes[k], picture.axes[k].indexAt(first)});
    hit.facts.emplace_back(picture.axes[k].title,
                           picture.axes[k].rangeLabel(first, bins.endOf(voxel.bin[k])));
  }
  addTally(hit.facts, voxel.tally);
  if (!picture.dominant.empty()) picture.colouring.tint.addTo(hit.facts, picture.dominant[number]);
  return hit;
}

/// Of the points drawn at the pointer, the one in front; failing that, the nearest.
std::optional<std::size_t> pointAt(const CloudPicture& picture, const Camera& camera, double size,
                                   QPointF pointer) {
  std::optional<std::size_t> best;
  std::pair<double, double> bestRank{kPickRadius + size / 2, 0};
  for (std::size_t p = 0; p < picture.points.size(); ++p) {
    const QVector3D& place = picture.points[p].place;
    const QPointF offset = camera.project(place) - pointer;
    const double distance = std::max({std::abs(offset.x()), std::abs(offset.y()), size / 2});
    const std::pair<double, double> rank{distance,
                                         -QVector3D::dotProduct(place, camera.towardsViewer())};
    if (rank < bestRank) {
      bestRank = rank;
      best = p;
    }
  }
  return best;
}

std::shared_ptr<const std::vector<CloudPoint>> inFog(std::vector<CloudPoint> points,
                                                     const Camera& camera, const Theme& theme) {
  for (auto& [place, colour] : points) {
    const double depth =
        0.5 - QVector3D::dotProduct(place, camera.towardsViewer()) / std::numbers::sqrt3;
    colour = faded(colour, theme.page, kFog * depth * depth);
  }
  return std::make_shared<const std::vector<CloudPoint>>(std::move(points));
}

double magnitudeOf(const Voxel& voxel, const Colouring& by) {
  const double value = by.valueOf(voxel.tally);
  return std::isfinite(value) ? std::abs(value) : 0;
}

}  // namespace

float CloudPicture::placeOf(std::size_t direction, double position) const {
  const Bins& bins = volume.axes[direction].bins;
  return static_cast<float>((position - bins.begin) / (bins.end - bins.begin) - 0.5);
}

QVector3D CloudPicture::middleOf(const Voxel& voxel) const {
  QVector3D middle;
  for (int k = 0; k < 3; ++k) {
    const Bins& bins = volume.axes[k].bins;
    middle[k] = placeOf(k, 0.5 * bins.beginOf(voxel.bin[k]) + 0.5 * bins.endOf(voxel.bin[k]));
  }
  return middle;
}

void CloudPicture::keepStrongest(double share) {
  if (share >= 1 || volume.voxels.empty()) return;
  std::vector<double> sizes(volume.voxels.size());
  std::ranges::transform(volume.voxels, sizes.begin(),
                         [&](const Voxel& voxel) { return magnitudeOf(voxel, colouring); });
  const auto last =
      sizes.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(sizes.size() - 1));
  std::ranges::nth_element(sizes, last, std::greater());
  std::erase_if(volume.voxels,
                [&](const Voxel& voxel) { return magnitudeOf(voxel, colouring) < *last; });
}

void CloudPicture::colour(const Theme& theme) {
  std::vector<double> values(volume.voxels.size());
  double largest = std::numeric_limits<double>::min();
  for (std::size_t p = 0; p < values.size(); ++p) {
    values[p] = colouring.valueOf(volume.voxels[p].tally);
    largest = std::max(largest, magnitudeOf(volume.voxels[p], colouring));
  }
  colours = BinColours(colouring, values, theme);
  // A few names above each other are drawn as thin sheets, with an empty layer below each.
  const Bins& up = volume.axes[2].bins;
  const bool sheets =
      axes.size() < 3 ||
      (up.width == 1 && up.count() <= kMostSheets &&
       (axes[2].kind == ModeKind::Categories || axes[2].kind == ModeKind::Unlabelled));
  const auto layerOf = [&](std::size_t direction, std::size_t bin) {
    return static_cast<Index>(sheets && direction == 2 ? 2 * bin + 1 : bin);
  };
  std::vector<Haze::Bin> bins;
  for (std::size_t p = 0; p < values.size(); ++p) {
    const Voxel& voxel = volume.voxels[p];
    std::array<Index, 3> indices{};
    for (std::size_t k = 0; k < axes.size(); ++k)
      indices[k] = axes[k].indexAt(volume.axes[k].bins.beginOf(voxel.bin[k]));
    const QRgb own = colours.of(values[p], indices, dominant.empty() ? nullptr : &dominant[p]);
    if (asPoints) {
      const bool aside =
          plane && volume.axes[plane->mode].bins.beginOf(voxel.bin[plane->mode]) != plane->index;
      points.push_back({middleOf(voxel), aside ? faded(own, theme.page, 0.8) : own});
    } else {
      const bool aside =
          colouring.tint.selected && dominant[p].component != colouring.tint.selected;
      bins.push_back(
          {{voxel.bin[0], voxel.bin[1], layerOf(2, voxel.bin[2])},
           own,
           static_cast<float>(std::pow(magnitudeOf(voxel, colouring) / largest, kContrast) *
                              (aside ? 0.1 : 1))});
    }
  }
  if (bins.empty()) return;
  Haze::Edges edges;
  for (std::size_t k = 0; k < edges.size(); ++k) {
    const Bins& along = volume.axes[k].bins;
    for (std::size_t bin = 0; bin < along.count(); ++bin)
      edges[k].push_back(placeOf(k, along.beginOf(bin)));
    edges[k].push_back(0.5F);
  }
  if (sheets) {
    edges[2] = {-0.5F};
    for (Index i = up.begin; i < up.end; ++i)
      edges[2].insert(edges[2].end(),
                      {placeOf(2, i + 0.5) - kSheet / 2, placeOf(2, i + 0.5) + kSheet / 2});
  }
  haze.emplace(std::move(edges), std::move(bins), sheets);
  if (plane)
    haze->singleOut(plane->mode,
                    layerOf(plane->mode, volume.axes[plane->mode].bins.of(plane->index)));
}

Numbers CloudPicture::numbers() const {
  Numbers table;
  for (const ModeAxis& axis : axes) table.headings << axis.title;
  table.headings << "sum" << "entries";
  if (!dominant.empty()) table.headings << "dominant component";
  for (const auto& [bin, tally] : volume.voxels) {
    Numbers::Row row;
    for (std::size_t k = 0; k < axes.size(); ++k) {
      const Bins& bins = volume.axes[k].bins;
      row.emplace_back(bins.width == 1
                           ? axes[k].plainLabel(bins.beginOf(bin[k]))
                           : axes[k].rangeLabel(bins.beginOf(bin[k]), bins.endOf(bin[k])));
    }
    row.insert(row.end(), {tally.sum, static_cast<double>(tally.entries)});
    if (!dominant.empty()) row.push_back(ComponentTint::numberOf(dominant[table.rows.size()]));
    table.rows.push_back(std::move(row));
  }
  return table;
}

Figure cloudFigure(const std::shared_ptr<const CloudPicture>& picture, const Frame& frame,
                   const QRectF& area, const Camera& camera, const Selection& selection) {
  const Theme& theme = frame.theme;
  Figure figure;
  Drawing& drawing = figure.drawing;
  drawBox(drawing, camera, -kCorner, kCorner, theme.rule, 1);
  double size = 5;
  if (picture->haze) {
    drawing.add(picture->haze->seenBy(camera, area, frame.moving));
  } else {
    size = std::round(
        std::clamp(1.4 * camera.pixelsPerUnit / std::sqrt(picture->points.size()), 2.0, 9.0));
    figure.cloud = Cloud{inFog(picture->points, camera, theme), area, camera, size};
  }
  if (picture->hasBlocks) drawBlocks(drawing, *picture, camera, theme);
  if (picture->plane) drawPlace(drawing, *picture, camera, {*picture->plane}, theme.text);
  Slices selected;
  for (std::size_t k = 0; k < picture->modes.size(); ++k) {
    if (const auto index = selection.indexIn(picture->modes[k]))
      selected.push_back({k, picture->axes[k].positionOf(*index)});
  }
  drawPlace(drawing, *picture, camera, selected, theme.accent);

  const ComponentTint& tint = picture->colouring.tint;
  const Label caption{fitted(picture->caption + (tint.selected ? ". " + tint.note() : QString()),
                             area.width() - 20),
                      {14, 4},
                      Qt::AlignLeft | Qt::AlignTop,
                      theme.muted};
  std::vector<QRectF> taken{caption.bounds()};
  for (int k = 0; k < std::ssize(picture->axes); ++k)
    drawAxis(drawing, area, camera, k, picture->axes[k], picture->volume.axes[k].bins, theme,
             taken);
  const QRectF legend(area.topRight(), QPointF(frame.size.width(), frame.size.height()));
  drawing.fill(legend, theme.page);
  picture->colours.drawLegend(
      drawing, legend.adjusted(0, picture->colouring.byGroup() ? 24 : 0, 0, 0), nullptr);
  drawing.add(caption);
  figure.probes.push_back({area, [=](QPointF pointer) -> std::optional<Hit> {
                             const auto found = picture->haze
                                                    ? picture->haze->binAt(camera, pointer)
                                                    : pointAt(*picture, camera, size, pointer);
                             return found ? std::optional(hitOn(*picture, *found, camera, size))
                                          : std::nullopt;
                           }});
  return figure;
}

}  // namespace fibra::gui
