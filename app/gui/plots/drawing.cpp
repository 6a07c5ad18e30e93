#include "fibra/gui/plots/drawing.hpp"

#include <QFontMetricsF>
#include <QPainter>

namespace fibra::gui {
namespace {

/// More characters than any plot has room for.
constexpr qsizetype kLongestText = 400;

QFont fontFor(TextStyle style) {
  QFont font;
  font.setPixelSize(style == TextStyle::Tick ? 11 : style == TextStyle::Normal ? 12 : 13);
  font.setBold(style == TextStyle::Heading);
  font.setHintingPreference(QFont::PreferVerticalHinting);
  return font;
}

void paint(QPainter& painter, const Boxes& boxes) {
  for (const QRectF& rectangle : boxes.rectangles) painter.fillRect(rectangle, boxes.colour);
}

void paint(QPainter& painter, const Line& line) {
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(line.colour, line.width));
  painter.drawPolyline(line.points);
}

void paint(QPainter& painter, const Raster& raster) {
  painter.setClipRect(raster.clip, Qt::IntersectClip);
  painter.drawImage(raster.target, raster.image);
}

}  // namespace

QRectF Label::bounds() const {
  const QFontMetricsF metrics(fontFor(style));
  QSizeF size(metrics.horizontalAdvance(text), metrics.height());
  if (upwards) size.transpose();
  const auto share = [&](Qt::AlignmentFlag near, Qt::AlignmentFlag far) {
    return alignment.testFlag(near) ? 0.0 : alignment.testFlag(far) ? 1.0 : 0.5;
  };
  return {anchor - QPointF(size.width() * share(Qt::AlignLeft, Qt::AlignRight),
                           size.height() * share(Qt::AlignTop, Qt::AlignBottom)),
          size};
}

void Drawing::add(Boxes boxes) { marks.emplace_back(std::move(boxes)); }
void Drawing::add(Line line) { marks.emplace_back(std::move(line)); }
void Drawing::add(Label label) { marks.emplace_back(std::move(label)); }
void Drawing::add(Raster raster) { marks.emplace_back(std::move(raster)); }

void Drawing::outline(const QRectF& rectangle, const QColor& colour) {
  const QRectF outer = rectangle.adjusted(-1, -1, 1, 1);
  add(Boxes{{{outer.left(), outer.top(), outer.width(), 1},
             {outer.left(), rectangle.bottom(), outer.width(), 1},
             {outer.left(), outer.top(), 1, outer.height()},
             {rectangle.right(), outer.top(), 1, outer.height()}},
            colour});
}

double textWidth(const QString& text, TextStyle style) {
  return QFontMetricsF(fontFor(style)).horizontalAdvance(text.left(kLongestText));
}

QString fitted(const QString& text, double width, TextStyle style) {
  return QFontMetricsF(fontFor(style))
      .elidedText(text.left(kLongestText).simplified(), Qt::ElideRight, width + 1);
}

QStringList wrapped(const QString& text, double width, TextStyle style) {
  QStringList lines;
  for (const QString& word : text.simplified().split(' ')) {
    if (!lines.isEmpty() && textWidth(lines.last() + ' ' + word, style) <= width) {
      lines.last() += ' ' + word;
    } else {
      lines << fitted(word, width, style);
    }
  }
  return lines;
}

QImage newImage(std::size_t width, std::size_t height) {
  QImage image(static_cast<int>(width), static_cast<int>(height), QImage::Format_ARGB32);
  if (image.isNull() && width > 0 && height > 0) throw std::bad_alloc();
  return image;
}

void paint(QPainter& painter, const Label& label) {
  const QRectF bounds = label.bounds();
  const QFont font = fontFor(label.style);
  painter.setFont(font);
  painter.setPen(label.colour);
  painter.translate(label.upwards ? bounds.bottomLeft() : bounds.topLeft());
  if (label.upwards) painter.rotate(-90);
  painter.drawText(QPointF(0, QFontMetricsF(font).ascent()), label.text);
}

void paint(QPainter& painter, const Drawing& drawing) {
  for (const Mark& mark : drawing.marks) {
    painter.save();
    std::visit([&](const auto& shape) { paint(painter, shape); }, mark);
    painter.restore();
  }
}

}  // namespace fibra::gui
