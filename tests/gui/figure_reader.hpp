#pragma once

#include "fibra/gui/views/view.hpp"

/// Reads figures as a user would.
namespace fibra::testing {

inline const gui::Frame kFrame{{800, 460}, gui::Theme::of(false)};

Mode labelled(const std::string& name, std::vector<std::string> labels);
gui::SubjectPtr dataOf(const Shape& shape, const std::vector<std::vector<double>>& rows);

/// Does the view's work first.
gui::Figure figureOf(gui::View& view, const gui::Frame& frame = kFrame);

template <class Kind>
std::vector<Kind> marksOf(const gui::Figure& figure) {
  std::vector<Kind> marks;
  for (const gui::Mark& mark : figure.drawing.marks) {
    if (const auto* one = std::get_if<Kind>(&mark)) marks.push_back(*one);
  }
  return marks;
}

QStringList textsOf(const gui::Figure& figure);
/// All texts, a line for each.
std::string writingIn(const gui::Figure& figure);
/// "mode 1 2; Value 7"
QString readout(const gui::Figure& figure, QPointF point);
/// Where the first label with this text stands. Throws if there is none.
QPointF whereIs(const gui::Figure& figure, const QString& text);
/// A place in the first heat map, as shares of its width and height.
QPointF inMap(const gui::Figure& figure, double across, double down);
/// What is wrong with the layout of a figure in `kFrame`, if anything.
QString flawIn(const gui::Figure& figure);

}  // namespace fibra::testing
