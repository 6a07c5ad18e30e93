#pragma once

#include "fibra/gui/views/view.hpp"

namespace fibra::gui {

inline constexpr double kMillimetresPerPixel = 25.4 / 96;

/// A view, drawn away from the screen.
struct Picture {
  QString title;
  Frame frame;
  Figure figure;
  double scale = 1;   ///< A pixel of the frame prints at this many 96ths of an inch.
  QString heading{};  ///< Stands above the figure, within the frame.

  QSizeF millimetres() const { return frame.size * scale * kMillimetresPerPixel; }
};

/// Does the view's work for the frame, on this thread. With `whole`, the frame grows to hold a view
/// that would scroll.
Picture drawPicture(View& view, const QString& title, Frame frame, bool whole, const Job& job = {});

/// A figure as it is to be printed.
struct Page {
  double width = 180;              ///< In millimetres.
  std::optional<double> height{};  ///< Unless set: as the view needs.
  double points = 8;               ///< The size of ordinary text.
  QString heading{};
  Facts renamed{};  ///< Texts of the view, each with the one to print.
};

/// Has exactly the page's size. Where the view does not fit, all of it is drawn smaller. Throws if
/// a text to rename is not in the figure.
Picture drawPage(View& view, const QString& title, Frame frame, const Page& page,
                 const Job& job = {});
/// The size of its ordinary text.
double pointsOf(const Picture& picture);

/// On its page's colour, and with its cloud of points.
void paint(QPainter& painter, const Picture& picture);

}  // namespace fibra::gui
