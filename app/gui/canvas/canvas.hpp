#pragma once

#include "fibra/gui/plots/figure.hpp"

class QWidget;

namespace fibra::gui {

/// Shows figures with VTK. It takes no input, and nothing outside this folder sees VTK.
class Canvas {
 public:
  /// Call before the `QApplication` is made.
  static void prepareOpenGl();
  static QString vtkRelease();
  /// The parent owns it. Where OpenGL does not suit VTK, it is a painted one.
  static Canvas* create(QWidget* parent);
  /// One that draws with QPainter instead.
  static Canvas* createPainted(QWidget* parent);

  virtual ~Canvas() = default;
  virtual QWidget* widget() = 0;
  virtual void present(const Figure& figure, const QColor& page) = 0;
};

}  // namespace fibra::gui
