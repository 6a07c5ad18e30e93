#include "figure_reader.hpp"

#include <cmath>

#include "fibra/testing/support.hpp"

namespace fibra::testing {

using namespace gui;

Mode labelled(const std::string& name, std::vector<std::string> labels) {
  const auto length = static_cast<Index>(labels.size());
  return {length, name, std::make_shared<const std::vector<std::string>>(std::move(labels))};
}

SubjectPtr dataOf(const Shape& shape, const std::vector<std::vector<double>>& rows) {
  return Subject::load(makeDataItem("data", tensorOf(shape, rows)));
}

Figure figureOf(View& view, const Frame& frame) {
  if (const Task task = view.prepare(frame)) task({})();
  return view.figure(frame);
}

QStringList textsOf(const Figure& figure) {
  QStringList texts;
  for (const Label& label : marksOf<Label>(figure)) texts << label.text;
  return texts;
}

std::string writingIn(const Figure& figure) { return textsOf(figure).join('\n').toStdString(); }

QString readout(const Figure& figure, QPointF point) {
  QStringList parts;
  for (const auto& [name, value] : figure.hitAt(point).value_or(Hit()).facts)
    parts << name + ' ' + value;
  return parts.join("; ");
}

QPointF whereIs(const Figure& figure, const QString& text) {
  for (const Label& label : marksOf<Label>(figure)) {
    if (label.text == text) return label.bounds().center();
  }
  throw Error(text.toStdString() + " is not in " + writingIn(figure));
}

QPointF inMap(const Figure& figure, double across, double down) {
  const QRectF area = marksOf<Raster>(figure).front().clip;
  return area.topLeft() + QPointF(across * area.width(), down * area.height());
}

QString flawIn(const Figure& figure) {
  const QRectF room(QPointF(-1, -1), figure.extent.expandedTo(kFrame.size) + QSizeF(2, 2));
  if (marksOf<Label>(figure).empty()) return "nothing is written";
  for (const Label& label : marksOf<Label>(figure)) {
    if (!room.contains(label.bounds().adjusted(0, 0, 0.01, 0))) return label.text + " is cut off";
    // A note on such values names both; a number that went wrong is one of them.
    if (label.text.contains("NaN") != label.text.contains("Inf") || label.text.contains("nan") ||
        label.text.contains("inf"))
      return label.text;
  }
  for (const Boxes& boxes : marksOf<Boxes>(figure)) {
    for (const QRectF& box : boxes.rectangles) {
      if (!std::isfinite(box.right() + box.bottom())) return "a box is not finite";
    }
  }
  return {};
}

}  // namespace fibra::testing
