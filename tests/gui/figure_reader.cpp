#include "figure_reader.hpp"

#include <cmath>

#include "fibra/testing/support.hpp"

namespace fibra::testing {

using namespace gui;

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
