#pragma once

#include <functional>

#include "fibra/gui/views/view.hpp"
#include "fibra/operations/parameter.hpp"

namespace fibra::gui {

/// A plot on the screen, which can be drawn again on a job's thread.
struct ShownPlot {
  QString title;
  std::function<std::unique_ptr<View>(bool withSelection)> make;
};

struct Picture;

/// A plot with the choices of the dialog that exports it.
class FigureFile {
 public:
  static std::vector<Parameter> parameters();

  FigureFile(ShownPlot plot, const Arguments& given);

  QString format() const { return text("format"); }
  /// What the file will be. Throws if it cannot be made.
  QString outline(const Job& job) const;
  QByteArray bytes(const Job& job) const;

 private:
  QString text(const char* name) const;
  std::unique_ptr<View> view() const;
  Picture draw(View& drawn, const Job& job) const;
  double magnification(const Picture& picture) const;

  ShownPlot plot_;
  Arguments arguments_;
};

}  // namespace fibra::gui
