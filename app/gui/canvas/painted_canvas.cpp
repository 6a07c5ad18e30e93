#include <QPainter>
#include <QWidget>

#include "fibra/gui/canvas/canvas.hpp"
#include "fibra/gui/plots/cloud.hpp"

namespace fibra::gui {
namespace {

/// Keeps its picture, so that a read-out which moves over it costs only a copy.
class PaintedCanvas : public QWidget, public Canvas {
 public:
  explicit PaintedCanvas(QWidget* parent) : QWidget(parent) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
    setAttribute(Qt::WA_OpaquePaintEvent);
  }

  QWidget* widget() override { return this; }

  void present(const Figure& figure, const QColor& page) override {
    drawing_ = figure.drawing;
    cloud_ = figure.cloud;
    page_ = page;
    picture_ = {};
    update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    if (picture_.isNull()) {
      picture_ = QImage(size() * devicePixelRatioF() + QSize(1, 1), QImage::Format_RGB32);
      picture_.setDevicePixelRatio(devicePixelRatioF());
      picture_.fill(page_);
      QPainter painter(&picture_);
      paint(painter, drawing_);
      if (cloud_) paint(painter, *cloud_);
    }
    QPainter(this).drawImage(0, 0, picture_);
  }

 private:
  Drawing drawing_;
  std::optional<Cloud> cloud_;
  QColor page_;
  QImage picture_;
};

}  // namespace

Canvas* Canvas::createPainted(QWidget* parent) { return new PaintedCanvas(parent); }

}  // namespace fibra::gui
