#pragma once

#include <QVector3D>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "fibra/gui/plots/drawing.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/plots/theme.hpp"
#include "fibra/tensor/scan.hpp"

namespace fibra::gui {

/// The room that a figure is drawn in.
struct Frame {
  QSizeF size;
  Theme theme;
  QPointF scroll{};       ///< How far a figure that is larger than `size` has been scrolled.
  bool forPrint = false;  ///< It cannot scroll, so a view packs itself as tightly as it can.
  bool notes = true;      ///< Whether the small print beside titles is drawn.
  QStringList leftOut{};  ///< Modes and components, by name; the latter also by number.
  bool moving = false;    ///< The user is dragging it, so speed counts for more than detail.

  bool leavesOut(const QString& name) const { return leftOut.contains(name, Qt::CaseInsensitive); }
};

/// What a click chooses.
struct Pick {
  std::optional<std::size_t> component{};
  Slices place{};                     ///< A slice, a cell, or something between.
  std::optional<std::size_t> rank{};  ///< Of a sweep's model, which is to be opened.
};

/// What lies under the pointer.
struct Hit {
  Facts facts;
  QRectF mark;
  Pick pick{};
};

struct Probe {
  QRectF area;
  std::function<std::optional<Hit>(QPointF)> read;
};

/// A parallel projection of space onto the figure.
struct Camera {
  QVector3D right;
  QVector3D up;
  QPointF origin;
  double pixelsPerUnit = 1;

  QVector3D towardsViewer() const { return QVector3D::crossProduct(right, up); }
  QPointF project(const QVector3D& point) const {
    return origin + pixelsPerUnit * QPointF(QVector3D::dotProduct(point, right),
                                            -QVector3D::dotProduct(point, up));
  }
};

struct CloudPoint {
  QVector3D place;  ///< Within the unit cube around the origin.
  QRgb colour = 0;
};

/// Points in space, drawn over the figure's drawing within `area`.
struct Cloud {
  std::shared_ptr<const std::vector<CloudPoint>> points;
  QRectF area;
  Camera camera;
  double pointSize = 3;
};

/// The whole description of a view at one moment.
struct Figure {
  Drawing drawing;
  std::optional<Cloud> cloud;
  std::vector<Probe> probes;
  QSizeF extent;  ///< Where it exceeds the frame, the figure scrolls.
  /// From the top of the extent, where the selection's row begins and ends.
  std::optional<std::pair<double, double>> selectedRow;

  std::optional<Hit> hitAt(QPointF point) const {
    for (const Probe& probe : probes) {
      if (probe.area.contains(point)) return probe.read(point);
    }
    return std::nullopt;
  }
};

/// A figure that has only something to say.
inline Figure messageFigure(const Frame& frame, const QString& message) {
  Figure figure;
  const QStringList lines = wrapped(message, frame.size.width() - 48);
  QPointF at = QRectF({}, frame.size).center() - QPointF(0, 9.0 * (lines.size() - 1));
  for (const QString& line : lines) {
    figure.drawing.add(Label{line, at, Qt::AlignCenter, frame.theme.muted, TextStyle::Normal});
    at.ry() += 18;
  }
  return figure;
}

}  // namespace fibra::gui
