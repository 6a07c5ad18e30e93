#include "fibra/gui/export/picture.hpp"

#include <QPainter>
#include <cmath>
#include <utility>

#include "fibra/gui/plots/cloud.hpp"

namespace fibra::gui {

Picture drawPicture(View& view, const QString& title, Frame frame, bool whole, const Job& job) {
  const auto draw = [&] {
    while (const Task task = view.prepare(frame)) task(job)();
    return view.figure(frame);
  };
  Figure figure = draw();
  // A wider frame can change the height that is needed.
  for (int round = 0; whole && round < 2; ++round) {
    const QSizeF needed = frame.size.expandedTo(
        {std::ceil(figure.extent.width()), std::ceil(figure.extent.height())});
    if (std::exchange(frame.size, needed) != needed) figure = draw();
  }
  return {title, frame, std::move(figure)};
}

void paint(QPainter& painter, const Picture& picture) {
  painter.fillRect(QRectF({}, picture.frame.size), picture.frame.theme.page);
  paint(painter, picture.figure.drawing);
  if (picture.figure.cloud) paint(painter, *picture.figure.cloud);
}

}  // namespace fibra::gui
