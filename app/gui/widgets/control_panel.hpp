#pragma once

#include <QWidget>

#include "fibra/gui/views/view.hpp"

namespace fibra::gui {

/// Widgets for some of a view's controls: the row above the plot, or the list of slices.
class ControlPanel : public QWidget {
  Q_OBJECT

 public:
  enum class Kind { Bar, Slices };

  explicit ControlPanel(Kind kind);
  /// Shows the controls of its own kind. The Tab key reaches them after `previous`.
  void setControls(const std::vector<Control>& controls, QWidget* previous);

 signals:
  void chosen(const QString& key, qint64 option);
  void typed(const QString& key, const QString& text);

 private:
  QWidget* makeList(const Control& control);
  QWidget* makeField(const Control& control);
  QWidget* makeSliders(const Control& control);
  QWidget* makeTextField(const Control& control);

  Kind kind_;
};

}  // namespace fibra::gui
