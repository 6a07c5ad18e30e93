#include "fibra/gui/canvas/open_gl.hpp"

#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLFunctions>

namespace fibra::gui {
namespace {

constexpr std::pair kNeededVersion(3, 2);

/// A driver that lacks the version in the default format gives the best that it has.
OpenGl lookForOpenGl() {
  QOpenGLContext context;
  if (!context.create()) return {};
  QOffscreenSurface surface;
  surface.setFormat(context.format());
  surface.create();
  if (!context.makeCurrent(&surface)) return {};
  const auto text = [&](GLenum name) {
    return QString::fromUtf8(reinterpret_cast<const char*>(context.functions()->glGetString(name)));
  };
  return {text(GL_VERSION) + ", on " + text(GL_RENDERER),
          !context.isOpenGLES() && context.format().version() >= kNeededVersion};
}

}  // namespace

const OpenGl& OpenGl::found() {
  static const OpenGl kFound = lookForOpenGl();
  return kFound;
}

QString OpenGl::shortfall() const {
  if (suitsVtk) return {};
  return QString(
             "Fibra’s usual drawing needs OpenGL %1.%2, and this display has %3. Plots are "
             "drawn without OpenGL instead. A newer graphics driver would mend that.")
      .arg(kNeededVersion.first)
      .arg(kNeededVersion.second)
      .arg(description.isEmpty() ? "none" : "OpenGL " + description);
}

}  // namespace fibra::gui
