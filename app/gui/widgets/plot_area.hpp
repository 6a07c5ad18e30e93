#pragma once

#include <QAbstractScrollArea>

#include "fibra/gui/session/latest_task.hpp"
#include "fibra/gui/views/view.hpp"

namespace fibra::gui {

class Canvas;
class PlotOverlay;

/// Shows one view at a time: has its work done off the GUI thread, scrolls it, and passes it the
/// mouse and the keys. All positions are device-independent pixels of the viewport.
class PlotArea : public QAbstractScrollArea {
  Q_OBJECT

 public:
  enum class Renderer { Vtk, Painter };

  explicit PlotArea(Renderer renderer = Renderer::Vtk);

  void showView(std::unique_ptr<View> view);
  void showMessage(const QString& message);
  /// Null while a message is shown.
  View* view() const { return view_.get(); }
  void setTheme(const Theme& theme);
  /// Call when the view's state or its data has changed.
  void refresh();

  /// Scrolls until the selection's row is in sight.
  void revealSelection();

  void zoomBy(double factor);
  void resetZoom();
  std::string zoomedCells() const { return view_ ? view_->zoomedCells(frame()) : ""; }

  Frame frame() const;
  const Figure& figure() const { return figure_; }
  bool busy() const { return work_.busy(); }

 signals:
  void readoutChanged(const fibra::gui::Facts& facts);
  /// The view's work is done, or has failed for this reason.
  void prepared(const QString& failure);
  /// The user has zoomed, moved or turned the view.
  void navigated();
  /// By a click, or by Enter or Space at the read-out.
  void picked(const fibra::gui::Pick& pick);
  /// By Escape.
  void dismissed();

 protected:
  bool viewportEvent(QEvent* event) override;
  bool event(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  enum class Gesture { None, Press, Region, Orbit, Pan };

  Drag drag() const { return view_ ? view_->drag() : Drag::Nothing; }
  void redraw();
  void afterNavigation();
  void stepCursor(QPointF direction, int steps);
  void pickAtCursor();
  void updateOverlay();

  Theme theme_ = Theme::of(false);
  std::unique_ptr<View> view_;
  QString message_;
  QString failure_;  ///< Of the view's last task. The view stays, so that a choice can be undone.
  Figure figure_;
  Canvas* canvas_;
  PlotOverlay* overlay_;

  std::optional<QPointF> mouse_;
  std::optional<QPointF> cursor_;  ///< Set by a click or the arrow keys.
  bool keyboard_ = false;
  Gesture gesture_ = Gesture::None;
  QPointF pressedAt_;
  Facts readout_;
  LatestTask work_;
};

}  // namespace fibra::gui
