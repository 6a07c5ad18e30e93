#include <QLineF>
#include <QtMath>
#include <algorithm>
#include <cmath>

#include "fibra/gui/plots/colour_scale.hpp"
#include "fibra/gui/views/projected_view.hpp"
#include "fibra/view/points.hpp"

namespace fibra::gui {
namespace {

constexpr std::size_t kMostPoints = 100'000;
constexpr double kPickRadius = 7;

/// The sampled cells, placed in the unit cube and coloured.
struct CloudPicture {
  std::vector<ModeAxis> axes;
  Colouring colouring;
  PointSample sample;
  std::vector<std::size_t> modes;
  Slices slices;
  std::vector<Dominant> dominant{};  ///< Beside the points, if they are tinted.
  ColourScale scale{};
  std::vector<CloudPoint> points{};

  void place(const Theme& theme) {
    std::vector<double> values;
    values.reserve(sample.points.size());
    for (const Point& point : sample.points) values.push_back(colouring.valueOf(point.tally));
    scale = ColourScale(values, colouring.logarithmic, theme);
    points.resize(values.size());
    for (std::size_t p = 0; p < points.size(); ++p) {
      points[p].colour = scale.colour(values[p]);
      if (!dominant.empty())
        points[p].colour = colouring.tint.apply(points[p].colour, dominant[p], theme);
      for (int n = 0; n < std::ssize(axes); ++n) {
        points[p].place[n] =
            static_cast<float>((sample.points[p].indices[n] + 0.5) / axes[n].mode.length - 0.5);
      }
    }
  }
};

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
void drawAxis(Drawing& drawing, const Cloud& cloud, int direction, const ModeAxis& axis,
              const Theme& theme, std::vector<QRectF>& taken) {
  QLineF edge = edgeOf(cloud.camera, direction, 0);
  if (edge.length() < 24) return;
  QPointF out = QPointF(-edge.dy(), edge.dx()) / edge.length();
  if (direction == 2 ? out.x() > 0 : out.y() < 0) out = -out;
  for (int which = 1; which < 4; ++which) {
    const QLineF other = edgeOf(cloud.camera, direction, which);
    if (QPointF::dotProduct(other.p1() - edge.p1(), out) > 0) edge = other;
  }
  drawing.add(Line{{edge.p1(), edge.p2()}, theme.muted});

  const bool sideBySide = std::abs(out.x()) < 0.25;
  const Qt::Alignment alignment = sideBySide ? kBelow : out.x() < 0 ? kLeftOf : kRightOf;
  const auto addIfFree = [&](const Label& label) {
    const QRectF bounds = label.bounds();
    const auto overlaps = [&](const QRectF& other) { return other.intersects(bounds); };
    if (!cloud.area.contains(bounds) || std::ranges::any_of(taken, overlaps)) return;
    taken.push_back(bounds);
    drawing.add(label);
  };
  const double reach = 26 + std::abs(out.x()) * axis.labelWidth();
  Label title{fitted(axis.caption(), 170, TextStyle::Normal), edge.center() + out * reach,
              alignment, theme.text, TextStyle::Normal};
  // A title that long labels push out of sight is brought back.
  const QRectF wanted = title.bounds().adjusted(-2, -2, 2, 2);
  const QRectF whole = cloud.area | wanted;
  if (cloud.area.contains(edge.center())) {
    title.anchor +=
        cloud.area.topLeft() - whole.topLeft() + cloud.area.bottomRight() - whole.bottomRight();
  }
  addIfFree(title);
  const double room = std::abs(sideBySide ? edge.dx() : edge.dy());
  for (const Tick& tick : axis.ticks({0, 1.0 * axis.mode.length, 0, room}, sideBySide)) {
    const QPointF foot = edge.pointAt(tick.pixel / room);
    if (!cloud.area.contains(foot)) continue;
    drawing.add(Line{{foot, foot + out * 4}, theme.muted});
    addIfFree({tick.text, foot + out * (sideBySide ? 6 : 11), alignment, theme.muted});
  }
}

/// A slice as a square, and more than that as lines through the cube.
void drawSelection(Drawing& drawing, const CloudPicture& picture, const Camera& camera,
                   const Selection& selection, const Theme& theme) {
  std::vector<int> fixed;
  QVector3D at;
  for (int n = 0; n < std::ssize(picture.modes); ++n) {
    const auto index = selection.indexIn(picture.modes[n]);
    if (!index) continue;
    fixed.push_back(n);
    at[n] = static_cast<float>((*index + 0.5) / picture.axes[n].mode.length - 0.5);
  }
  const auto addLineAlong = [&](int axis, QVector3D through) {
    QPolygonF ends;
    for (const float end : {-0.5F, 0.5F}) {
      through[axis] = end;
      ends << camera.project(through);
    }
    drawing.add(Line{ends, theme.accent, 2});
  };
  for (int axis = 0; axis < 3 && !fixed.empty(); ++axis) {
    if (fixed.size() < 3 && std::ranges::count(fixed, axis) > 0) continue;
    if (fixed.size() > 1) addLineAlong(axis, at);
    for (const float side : {-0.5F, 0.5F}) {
      if (fixed.size() > 1) break;
      QVector3D edge = at;
      edge[3 - axis - fixed[0]] = side;
      addLineAlong(axis, edge);
    }
  }
}

/// Of the points drawn at the pointer, the one in front; failing that, the nearest.
std::optional<Hit> pick(const CloudPicture& picture, const Cloud& cloud, QPointF pointer) {
  const QVector3D towardsViewer = cloud.camera.towardsViewer();
  std::optional<std::size_t> best;
  std::pair<double, double> bestRank{kPickRadius + cloud.pointSize / 2, 0};
  for (std::size_t p = 0; p < picture.points.size(); ++p) {
    const QVector3D& place = picture.points[p].place;
    const QPointF offset = cloud.camera.project(place) - pointer;
    const double distance =
        std::max({std::abs(offset.x()), std::abs(offset.y()), cloud.pointSize / 2});
    const std::pair<double, double> rank{distance, -QVector3D::dotProduct(place, towardsViewer)};
    if (rank < bestRank) {
      bestRank = rank;
      best = p;
    }
  }
  if (!best) return std::nullopt;

  Hit hit{{}, {0, 0, cloud.pointSize + 2, cloud.pointSize + 2}};
  hit.mark.moveCenter(cloud.camera.project(picture.points[*best].place));
  const Point& point = picture.sample.points[*best];
  hit.pick.place = picture.slices;
  for (std::size_t n = 0; n < picture.axes.size(); ++n) {
    hit.pick.place.push_back({picture.modes[n], point.indices[n]});
    hit.facts.emplace_back(picture.axes[n].title, picture.axes[n].label(point.indices[n]));
  }
  addTally(hit.facts, point.tally);
  if (!picture.dominant.empty()) picture.colouring.tint.addTo(hit.facts, picture.dominant[*best]);
  return hit;
}

QString captionOf(const PointSample& sample) {
  if (sample.complete) return qt(formatCount(sample.points.size(), "cell", "cells"));
  const double rounded = QString::number(sample.cells, 'g', 2).toDouble();
  return QString("A sample of %1 from about %2 cells")
      .arg(countText(sample.points.size()), numberText(rounded));
}

class CloudView : public ProjectedView {
 public:
  CloudView(SubjectPtr subject, QJsonObject state)
      : ProjectedView(std::move(subject), std::move(state), {"Across", "Back", "Up"}) {}

  Task prepare(const Frame& frame) override {
    if (!isNew({choices(), frame.theme.dark})) return {};
    return [this, data = subject(), modes = shownModes(), slices = slices(), by = colouring(),
            theme = frame.theme](const Job& job) -> Completion {
      auto picture = std::make_shared<CloudPicture>(CloudPicture{
          {}, by, samplePoints(*data->tensor, modes, slices, kMostPoints, job), modes, slices});
      for (const std::size_t mode : modes) picture->axes.push_back(data->axes[mode]);
      if (by.tint.model) {
        const CpPtr model = by.tint.model->modelAs<CpModel>();
        const Dominance dominance(*model, modes, slices, job);
        for (const Point& point : picture->sample.points)
          picture->dominant.push_back(dominance.at(point.indices));
      }
      picture->place(theme);
      return [this, picture] { picture_ = picture; };
    };
  }

  Figure figure(const Frame& frame) const override {
    if (!picture_) return {};
    if (picture_->points.empty()) return messageFigure(frame, "There are no entries to show.");
    const Theme& theme = frame.theme;
    Cloud cloud{{picture_, &picture_->points}, areaIn(frame), camera(frame)};
    const double spacing = cloud.camera.pixelsPerUnit / std::sqrt(picture_->points.size());
    cloud.pointSize = std::round(std::clamp(1.4 * spacing, 2.0, 9.0));

    Figure figure;
    for (int k = 0; k < 12; ++k) {
      const QLineF edge = edgeOf(cloud.camera, k / 4, k % 4);
      figure.drawing.add(Line{{edge.p1(), edge.p2()}, theme.rule});
    }
    drawSelection(figure.drawing, *picture_, cloud.camera, selection(), theme);
    const ComponentTint& tint = picture_->colouring.tint;
    const QString note = tint.selected ? ". " + tint.note() : QString();
    const Label caption{fitted(captionOf(picture_->sample) + note, cloud.area.width() - 20),
                        {14, 4},
                        Qt::AlignLeft | Qt::AlignTop,
                        theme.muted};
    std::vector<QRectF> taken{caption.bounds()};
    for (int n = 0; n < std::ssize(picture_->axes); ++n) {
      drawAxis(figure.drawing, cloud, n, picture_->axes[n], theme, taken);
    }
    const QRectF legend(cloud.area.topRight(), QPointF(frame.size.width(), frame.size.height()));
    figure.drawing.fill(legend, theme.page);
    if (tint.colours) {
      tint.drawLegend(figure.drawing, legend.adjusted(0, 24, 0, 0), theme);
    } else {
      picture_->scale.drawLegend(figure.drawing, legend, picture_->colouring.title(), false, theme);
    }
    figure.drawing.add(caption);
    figure.probes.push_back({cloud.area, [picture = picture_, cloud](QPointF pointer) {
                               return pick(*picture, cloud, pointer);
                             }});
    figure.cloud = cloud;
    return figure;
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    Numbers table;
    if (!picture_) return table;
    const auto& dominant = picture_->dominant;
    for (const ModeAxis& axis : picture_->axes) table.headings << axis.title;
    table.headings << "sum" << "entries";
    if (!dominant.empty()) table.headings << "dominant component";
    for (const auto& [indices, tally] : picture_->sample.points) {
      Numbers::Row row;
      for (const ModeAxis& axis : picture_->axes)
        row.emplace_back(axis.plainLabel(indices[row.size()]));
      row.insert(row.end(), {tally.sum, static_cast<double>(tally.entries)});
      if (!dominant.empty()) row.push_back(ComponentTint::numberOf(dominant[table.rows.size()]));
      table.rows.push_back(std::move(row));
    }
    return table;
  }

  Drag drag() const override { return Drag::Orbit; }

  void orbit(QPointF by) override {
    Pose next = pose();
    next.azimuth -= by.x() * 0.4;
    next.elevation += by.y() * 0.4;
    setPose(next);
  }

  void zoom(const Frame& frame, QPointF around, double factor) override {
    Pose next = pose();
    const Camera now = camera(frame);
    const double size = std::clamp(next.size * factor, kSmallest, kLargest);
    next.shift += (around - now.origin) * (next.size / size - 1) / now.pixelsPerUnit;
    next.size = size;
    setPose(next);
  }

  void pan(const Frame& frame, QPointF by) override {
    Pose next = pose();
    next.shift += by / camera(frame).pixelsPerUnit;
    setPose(next);
  }

 private:
  static constexpr double kSmallest = 0.5;
  static constexpr double kLargest = 30;

  struct Pose {
    double azimuth;  ///< Degrees.
    double elevation;
    double size;
    QPointF shift;  ///< In sides of the cube.
  };

  Pose pose() const {
    return {zoomPart(0, 32),
            std::clamp(zoomPart(1, 22), -90.0, 90.0),
            std::clamp(zoomPart(2, 1), kSmallest, kLargest),
            {std::clamp(zoomPart(3, 0), -2.0, 2.0), std::clamp(zoomPart(4, 0), -2.0, 2.0)}};
  }
  void setPose(const Pose& pose) {
    setZoom({pose.azimuth, pose.elevation, pose.size, pose.shift.x(), pose.shift.y()});
  }

  QRectF areaIn(const Frame& frame) const {
    const double legend =
        colouring().tint.colours ? ComponentTint::kLegendWidth : ColourScale::kLegendWidth;
    return {0, 0, std::max(frame.size.width() - legend, 1.0), frame.size.height()};
  }

  Camera camera(const Frame& frame) const {
    const Pose now = pose();
    const auto azimuth = static_cast<float>(qDegreesToRadians(std::fmod(now.azimuth, 360)));
    const auto elevation = static_cast<float>(qDegreesToRadians(now.elevation));
    const QVector3D right(std::cos(azimuth), std::sin(azimuth), 0);
    const QVector3D up(-right.y() * std::sin(elevation), right.x() * std::sin(elevation),
                       std::cos(elevation));
    const QRectF area = areaIn(frame);
    const double unit =
        now.size *
        std::max(std::min((area.width() - 240) / 1.42, (area.height() - 56) / 1.48), 30.0);
    return {right, up, area.center() + QPointF(10, -8) + now.shift * unit, unit};
  }

  std::shared_ptr<const CloudPicture> picture_;
};

}  // namespace

std::unique_ptr<View> makeCloudView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<CloudView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
