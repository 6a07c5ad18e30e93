#include "fibra/gui/widgets/plot_overlay.hpp"

#include <QPainter>
#include <algorithm>

namespace fibra::gui {

PlotOverlay::PlotOverlay(QWidget* parent) : QWidget(parent) {
  setAttribute(Qt::WA_TransparentForMouseEvents);
}

void PlotOverlay::setContent(Content content) {
  content_ = std::move(content);
  update();
}

void PlotOverlay::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = content_.theme;
  QPainter painter(this);
  if (content_.keyboard) {
    painter.setPen(theme.accent);
    painter.drawRect(rect().adjusted(0, 0, -1, -1));
    painter.drawLine(content_.pointer - QPointF(6, 0), content_.pointer + QPointF(6, 0));
    painter.drawLine(content_.pointer - QPointF(0, 6), content_.pointer + QPointF(0, 6));
  }
  // Two lines, so that one of them shows on any colour.
  const auto outline = [&](const QRectF& area) {
    painter.setPen(theme.page);
    painter.drawRect(area.adjusted(-2, -2, 1, 1));
    painter.setPen(theme.text);
    painter.drawRect(area.adjusted(-1, -1, 0, 0));
  };
  if (!content_.region.isEmpty()) {
    painter.fillRect(content_.region, QColor(255, 255, 255, 70));
    outline(content_.region);
  } else if (content_.hit) {
    outline(content_.hit->mark);
    // A row of a list, which spans the plot, has its values written in it.
    if (content_.hit->mark.width() < width() - 8) paintReadout(painter);
  }
}

void PlotOverlay::paintReadout(QPainter& painter) const {
  constexpr double kLine = 16;
  constexpr double kPadding = 8;
  constexpr double kDistance = 16;
  const Theme& theme = content_.theme;
  Facts facts = content_.hit->facts;
  double widest = 0;
  for (auto& [name, value] : facts) {
    name = fitted(name, 140);
    value = fitted(value, 260);
    widest = std::max(widest, textWidth(name) + 14 + textWidth(value));
  }

  QRectF box(content_.pointer + QPointF(kDistance, kDistance),
             QSizeF(widest + 2 * kPadding, kLine * facts.size() + kPadding));
  if (box.right() > width())
    box.moveLeft(std::max(content_.pointer.x() - kDistance - box.width(), 0.0));
  if (box.bottom() > height())
    box.moveTop(std::max(content_.pointer.y() - kDistance - box.height(), 0.0));
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(theme.rule);
  painter.setBrush(theme.panel);
  painter.drawRoundedRect(QRectF(box.toRect()).adjusted(0.5, 0.5, 0.5, 0.5), 4, 4);

  Drawing lines;
  double y = box.top() + (kPadding + kLine) / 2;
  for (const auto& [name, value] : facts) {
    lines.add(Label{name, {box.left() + kPadding, y}, kRightOf, theme.muted});
    lines.add(Label{value, {box.right() - kPadding, y}, kLeftOf, theme.text});
    y += kLine;
  }
  paint(painter, lines);
}

}  // namespace fibra::gui
