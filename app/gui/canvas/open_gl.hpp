#pragma once

#include <QString>

namespace fibra::gui {

/// What the display offers of OpenGL.
struct OpenGl {
  QString description;  ///< Its version and renderer. Empty if there is none.
  bool suitsVtk = false;

  /// Looks once. Call on the GUI thread.
  static const OpenGl& found();
  /// What was found and what is needed, if that is more.
  QString shortfall() const;
};

}  // namespace fibra::gui
