#pragma once

#include <QWidget>

#include "fibra/gui/plots/figure.hpp"

namespace fibra::gui {

/// What follows the pointer over a plot. It is kept apart so that VTK need not draw again.
class PlotOverlay : public QWidget {
 public:
  struct Content {
    Theme theme;
    std::optional<Hit> hit;
    QPointF pointer;
    QRectF region;          ///< The one being dragged out.
    bool keyboard = false;  ///< The arrow keys hold the pointer, which must then be drawn.
  };

  explicit PlotOverlay(QWidget* parent);
  void setContent(Content content);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void paintReadout(QPainter& painter) const;

  Content content_;
};

}  // namespace fibra::gui
