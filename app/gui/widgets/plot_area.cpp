#include "fibra/gui/widgets/plot_area.hpp"

#include <QAccessible>
#include <QKeyEvent>
#include <QScrollBar>
#include <algorithm>
#include <cmath>

#include "fibra/gui/canvas/canvas.hpp"
#include "fibra/gui/widgets/plot_overlay.hpp"

namespace fibra::gui {
namespace {

constexpr double kLeastDrag = 4;
constexpr double kWheelZoom = 1.3;
constexpr double kKeyZoom = 1.5;
constexpr double kKeyMove = 30;
constexpr double kCursorStep = 10;

QPointF directionOf(int key) {
  return {key == Qt::Key_Right  ? 1.0
          : key == Qt::Key_Left ? -1.0
                                : 0.0,
          key == Qt::Key_Down ? 1.0
          : key == Qt::Key_Up ? -1.0
                              : 0.0};
}

void setExtent(QScrollBar* bar, double extent, int visible) {
  bar->setRange(0, std::max(static_cast<int>(extent) - visible, 0));
  bar->setPageStep(visible);
  bar->setSingleStep(24);
}

}  // namespace

PlotArea::PlotArea(Renderer renderer)
    : canvas_(renderer == Renderer::Vtk ? Canvas::create(viewport())
                                        : Canvas::createPainted(viewport())),
      overlay_(new PlotOverlay(viewport())) {
  setFrameShape(QFrame::NoFrame);
  setFocusPolicy(Qt::StrongFocus);
  setMinimumSize(320, 180);
  viewport()->setMouseTracking(true);
  connect(&work_, &LatestTask::completed, this, [this] {
    redraw();
    emit prepared({});
  });
  connect(&work_, &LatestTask::failed, this, [this](const QString& reason) {
    failure_ = reason;
    redraw();
    emit prepared(reason);
  });
}

void PlotArea::showView(std::unique_ptr<View> view) {
  work_.cancel();
  view_.reset();
  failure_.clear();
  cursor_.reset();
  gesture_ = Gesture::None;
  horizontalScrollBar()->setValue(0);
  verticalScrollBar()->setValue(0);
  view_ = std::move(view);
  refresh();
}

void PlotArea::showMessage(const QString& message) {
  // With software OpenGL, a needless repaint takes processor time from the jobs.
  if (std::exchange(message_, message) == message && !view_) return;
  showView(nullptr);
}

void PlotArea::setTheme(const Theme& theme) {
  theme_ = theme;
  refresh();
}

Frame PlotArea::frame() const {
  return {.size = viewport()->size(),
          .theme = theme_,
          .scroll = QPoint(horizontalScrollBar()->value(), verticalScrollBar()->value()),
          .moving = gesture_ == Gesture::Orbit || gesture_ == Gesture::Pan};
}

void PlotArea::refresh() {
  if (Task task = view_ ? view_->prepare(frame()) : Task()) {
    failure_.clear();
    work_.run(std::move(task));
  }
  redraw();
}

void PlotArea::redraw() {
  figure_ = view_ && failure_.isEmpty() ? view_->figure(frame())
                                        : messageFigure(frame(), view_ ? failure_ : message_);
  if (view_ && !view_->listing() && figure_.drawing.marks.empty())
    figure_ = messageFigure(frame(), "Drawing…");
  canvas_->present(figure_, theme_.page);
  updateOverlay();
  setExtent(horizontalScrollBar(), figure_.extent.width(), viewport()->width());
  setExtent(verticalScrollBar(), figure_.extent.height(), viewport()->height());
}

void PlotArea::revealSelection() {
  if (!figure_.selectedRow) return;
  const auto [top, bottom] = *figure_.selectedRow;
  QScrollBar* bar = verticalScrollBar();
  bar->setValue(
      std::min(std::max(bar->value(), qRound(bottom) - viewport()->height()), qRound(top)));
}

void PlotArea::pickAtCursor() {
  const std::optional<Hit> hit = cursor_ ? figure_.hitAt(*cursor_) : std::nullopt;
  if (hit) emit picked(hit->pick);
}

void PlotArea::afterNavigation() {
  refresh();
  emit navigated();
}

void PlotArea::zoomBy(double factor) {
  if (drag() == Drag::Nothing) return;
  view_->zoom(frame(), cursor_.value_or(viewport()->rect().center()), factor);
  afterNavigation();
}

void PlotArea::resetZoom() {
  if (drag() == Drag::Nothing) return;
  view_->resetZoom();
  cursor_.reset();
  afterNavigation();
}

void PlotArea::updateOverlay() {
  PlotOverlay::Content content{theme_, {}, {}, {}, keyboard_ && hasFocus()};
  const std::optional<QPointF> pointer = mouse_ && !keyboard_ ? mouse_ : cursor_;
  content.pointer = pointer.value_or(viewport()->rect().center());
  if (gesture_ == Gesture::Region) {
    content.region = QRectF(pressedAt_, content.pointer).normalized();
    if (drag() == Drag::Slide) content.region.adjust(0, -height(), 0, height());
  } else if (pointer && (gesture_ == Gesture::None || gesture_ == Gesture::Press)) {
    content.hit = figure_.hitAt(*pointer);
  }
  const Facts facts = content.hit ? content.hit->facts : Facts();
  const bool opens = content.hit && content.hit->pick.rank;
  viewport()->setCursor(opens ? Qt::PointingHandCursor : Qt::ArrowCursor);
  overlay_->setContent(std::move(content));
  if (std::exchange(readout_, facts) != facts) emit readoutChanged(facts);
}

bool PlotArea::viewportEvent(QEvent* event) {
  if (event->type() == QEvent::Leave) {
    mouse_.reset();
    updateOverlay();
  }
  return QAbstractScrollArea::viewportEvent(event);
}

bool PlotArea::event(QEvent* event) {
  if (event->type() == QEvent::FocusIn || event->type() == QEvent::FocusOut) {
    const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
    keyboard_ = hasFocus() && (reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason);
    updateOverlay();
  } else if (event->type() == QEvent::DevicePixelRatioChange) {
    QMetaObject::invokeMethod(this, &PlotArea::refresh, Qt::QueuedConnection);
  }
  return QAbstractScrollArea::event(event);
}

void PlotArea::resizeEvent(QResizeEvent* /*event*/) {
  canvas_->widget()->resize(viewport()->size());
  overlay_->resize(viewport()->size());
  cursor_.reset();
  refresh();
}

void PlotArea::scrollContentsBy(int /*dx*/, int /*dy*/) {
  if (!keyboard_) cursor_.reset();
  redraw();
}

void PlotArea::mousePressEvent(QMouseEvent* event) {
  keyboard_ = false;
  mouse_ = pressedAt_ = event->position();
  gesture_ = Gesture::Press;
}

void PlotArea::mouseMoveEvent(QMouseEvent* event) {
  const QPointF by = event->position() - mouse_.value_or(event->position());
  mouse_ = event->position();
  keyboard_ = false;
  if (gesture_ == Gesture::Press && drag() != Drag::Nothing &&
      (*mouse_ - pressedAt_).manhattanLength() >= kLeastDrag) {
    const bool plain =
        event->buttons() == Qt::LeftButton && !event->modifiers().testFlag(Qt::ShiftModifier);
    const bool moves =
        drag() == Drag::Slide ? !event->modifiers().testFlag(Qt::ShiftModifier) : !plain;
    gesture_ = moves ? Gesture::Pan : drag() == Drag::Orbit ? Gesture::Orbit : Gesture::Region;
    cursor_.reset();
  }
  if (gesture_ == Gesture::Orbit) {
    view_->orbit(by);
    afterNavigation();
  } else if (gesture_ == Gesture::Pan) {
    view_->pan(frame(), by);
    verticalScrollBar()->setValue(verticalScrollBar()->value() - qRound(by.y()));
    afterNavigation();
  } else {
    updateOverlay();
  }
}

void PlotArea::mouseReleaseEvent(QMouseEvent* event) {
  const Gesture gesture = std::exchange(gesture_, Gesture::None);
  if (gesture == Gesture::Press) {
    cursor_ = event->position();
    updateOverlay();
    if (event->button() == Qt::LeftButton) pickAtCursor();
  } else if (gesture != Gesture::None) {
    if (gesture == Gesture::Region)
      view_->zoomTo(frame(), QRectF(pressedAt_, event->position()).normalized());
    afterNavigation();
  }
}

void PlotArea::mouseDoubleClickEvent(QMouseEvent* /*event*/) { resetZoom(); }

void PlotArea::wheelEvent(QWheelEvent* event) {
  if (drag() == Drag::Nothing) {
    QAbstractScrollArea::wheelEvent(event);
    return;
  }
  cursor_.reset();
  if (drag() == Drag::Slide) view_->pan(frame(), {event->angleDelta().x() / 2.0, 0});
  view_->zoom(frame(), event->position(), std::pow(kWheelZoom, event->angleDelta().y() / 120.0));
  afterNavigation();
}

void PlotArea::keyPressEvent(QKeyEvent* event) {
  const QPointF direction = directionOf(event->key());
  const bool shifted = event->modifiers().testFlag(Qt::ShiftModifier);
  if (event->key() == Qt::Key_Plus || event->key() == Qt::Key_Equal) {
    zoomBy(kKeyZoom);
  } else if (event->key() == Qt::Key_Minus) {
    zoomBy(1 / kKeyZoom);
  } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter ||
             event->key() == Qt::Key_Space) {
    pickAtCursor();
  } else if (event->key() == Qt::Key_Escape) {
    emit dismissed();
  } else if (event->key() == Qt::Key_Home) {
    verticalScrollBar()->setValue(0);
    resetZoom();
  } else if (event->key() == Qt::Key_End) {
    verticalScrollBar()->triggerAction(QAbstractSlider::SliderToMaximum);
  } else if (direction.isNull() || (shifted && (drag() == Drag::Nothing ||
                                                (drag() == Drag::Slide && direction.x() == 0)))) {
    QAbstractScrollArea::keyPressEvent(event);
  } else if (!shifted) {
    stepCursor(direction, event->modifiers().testFlag(Qt::ControlModifier) ? 10 : 1);
  } else if (drag() == Drag::Orbit) {
    view_->orbit(direction * kKeyMove);
    afterNavigation();
  } else {
    view_->pan(frame(), -direction * kKeyMove);
    afterNavigation();
  }
}

/// A step leads just past the marked cell or bar, to its neighbour.
void PlotArea::stepCursor(QPointF direction, int steps) {
  QPointF at = cursor_.value_or(viewport()->rect().center());
  for (int step = 0; step < steps && cursor_; ++step) {
    double distance = kCursorStep;
    if (const auto hit = figure_.hitAt(at); hit && !figure_.cloud && hit->mark.contains(at)) {
      const QPointF corner =
          direction.x() + direction.y() > 0 ? hit->mark.bottomRight() : hit->mark.topLeft();
      distance = std::max(QPointF::dotProduct(corner - at, direction), 0.0) + 0.4;
    }
    at += direction * distance;
  }
  cursor_ = QPointF(std::clamp(at.x(), 0.0, viewport()->width() - 1.0),
                    std::clamp(at.y(), 0.0, viewport()->height() - 1.0));
  keyboard_ = true;
  if (at.y() != cursor_->y() || (direction.y() < 0 && !figure_.hitAt(at)))
    verticalScrollBar()->setValue(verticalScrollBar()->value() + qRound(direction.y() * kKeyMove));
  updateOverlay();

  QStringList spoken;
  for (const auto& [name, value] : readout_) spoken << name + ' ' + value;
  QAccessibleAnnouncementEvent announcement(this, spoken.join(", "));
  QAccessible::updateAccessibility(&announcement);
}

}  // namespace fibra::gui
