#pragma once

#include <QColor>
#include <QImage>
#include <QPolygonF>
#include <QRectF>
#include <QStringList>
#include <variant>
#include <vector>

class QPainter;

namespace fibra::gui {

enum class TextStyle { Tick, Normal, Heading };

/// Filled rectangles of one colour. On a screen their edges go to whole pixels.
struct Boxes {
  std::vector<QRectF> rectangles;
  QColor colour;
};

struct Line {
  QPolygonF points;
  QColor colour;
  double width = 1;
};

/// One line of plain text.
struct Label {
  QString text;
  QPointF anchor;
  Qt::Alignment alignment;  ///< The side of the text that lies at the anchor.
  QColor colour;
  TextStyle style = TextStyle::Tick;
  bool upwards = false;

  QRectF bounds() const;
};

/// An image stretched over `target` without smoothing, and cut to `clip`.
struct Raster {
  QImage image;
  QRectF target;
  QRectF clip;
};

using Mark = std::variant<Boxes, Line, Label, Raster>;

/// A picture as plain marks, back to front, in device-independent pixels from the top left.
/// VTK draws it on the screen, and QPainter anywhere else.
struct Drawing {
  std::vector<Mark> marks;

  void add(Boxes boxes);
  void add(Line line);
  void add(Label label);
  void add(Raster raster);
  void fill(const QRectF& rectangle, const QColor& colour) { add(Boxes{{rectangle}, colour}); }
  void outline(const QRectF& rectangle, const QColor& colour);
};

inline constexpr Qt::Alignment kLeftOf = Qt::AlignRight | Qt::AlignVCenter;
inline constexpr Qt::Alignment kRightOf = Qt::AlignLeft | Qt::AlignVCenter;
inline constexpr Qt::Alignment kBelow = Qt::AlignHCenter | Qt::AlignTop;

double textWidth(const QString& text, TextStyle style = TextStyle::Tick);
/// The text on one line, shortened with an ellipsis if it is wider than `width`.
QString fitted(const QString& text, double width, TextStyle style = TextStyle::Tick);
/// The text in lines of at most `width`, broken between words.
QStringList wrapped(const QString& text, double width, TextStyle style = TextStyle::Normal);

/// With undefined pixels. Throws `std::bad_alloc` where `QImage` would just be null.
QImage newImage(std::size_t width, std::size_t height);

void paint(QPainter& painter, const Label& label);
void paint(QPainter& painter, const Drawing& drawing);

}  // namespace fibra::gui
