#pragma once

#include <QFrame>

#include "fibra/gui/plots/figure.hpp"
#include "fibra/project/item.hpp"

class QAction;
class QBoxLayout;

namespace fibra::gui {

/// The right of the window: the selected item's facts and warnings, the slices and the read-out.
class SidePanel : public QFrame {
 public:
  /// Each of `actions` gets a button, which is there while the action is enabled.
  SidePanel(QWidget* sliceControls, const QList<QAction*>& actions, QWidget* selection = nullptr);

  /// Null shows nothing.
  void showItem(const Item* item);
  void showReadout(const Facts& facts);
  /// Shown in place of an empty read-out.
  void setHint(const QString& hint);
  void setTheme(const Theme& theme);

 private:
  class Block;
  class Convergence;

  QBoxLayout* column_ = nullptr;
  QWidget* slices_;
  QWidget* buttons_;
  Block* facts_;
  Block* expression_;
  Block* warnings_;
  Block* readout_;
  Convergence* convergence_;
  Block* import_;
  Block* origin_;
  Block* credit_;
  QString hint_;
};

}  // namespace fibra::gui
