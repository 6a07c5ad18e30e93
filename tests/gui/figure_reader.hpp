#pragma once

#include "fibra/gui/views/view.hpp"

/// Reads figures as a user would.
namespace fibra::testing {

inline const gui::Frame kFrame{{800, 460}, gui::Theme::of(false)};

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
/// What is wrong with the layout of a figure in `kFrame`, if anything.
QString flawIn(const gui::Figure& figure);

}  // namespace fibra::testing
