#include "fibra/gui/plots/cloud.hpp"

#include <QPainter>
#include <algorithm>

namespace fibra::gui {

void paint(QPainter& painter, const Cloud& cloud) {
  std::vector<CloudPoint> points = *cloud.points;
  std::ranges::sort(points, {}, [towards = cloud.camera.towardsViewer()](const CloudPoint& point) {
    return QVector3D::dotProduct(point.place, towards);
  });
  painter.setClipRect(cloud.area);
  for (const auto& [place, colour] : points) {
    QRectF mark(0, 0, cloud.pointSize, cloud.pointSize);
    mark.moveCenter(cloud.camera.project(place));
    painter.fillRect(mark, QColor(colour));
  }
}

}  // namespace fibra::gui
