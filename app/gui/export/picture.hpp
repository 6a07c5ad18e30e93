#pragma once

#include "fibra/gui/views/view.hpp"

namespace fibra::gui {

/// A view, drawn away from the screen.
struct Picture {
  QString title;
  Frame frame;
  Figure figure;
};

/// Does the view's work for the frame, on this thread. With `whole`, the frame grows to hold a view
/// that would scroll.
Picture drawPicture(View& view, const QString& title, Frame frame, bool whole, const Job& job = {});

/// On its page's colour, and with its cloud of points.
void paint(QPainter& painter, const Picture& picture);

}  // namespace fibra::gui
