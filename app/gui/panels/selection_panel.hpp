#pragma once

#include <QWidget>

#include "fibra/gui/views/subject.hpp"

class QComboBox;
class QLabel;
class QLineEdit;

namespace fibra::gui {

/// "date 28 Nov 2013 · origin JFK"
QString placeText(const Slices& place, const std::vector<ModeAxis>& axes);

/// The top of the side panel: what is selected, and what can be done with it.
class SelectionPanel : public QWidget {
  Q_OBJECT

 public:
  /// Each action gets a link, which is there while the action is enabled.
  SelectionPanel(const QList<QAction*>& ofComponent, const QList<QAction*>& ofPlace,
                 QAction* clear);

  /// Null hides the panel.
  void display(const SubjectPtr& subject, const Selection& selection);
  void editName();

 signals:
  /// Of the shown model; or none.
  void componentChosen(std::optional<std::size_t> component);
  void named(fibra::ItemId model, std::size_t component, const QString& name);

 private:
  void commitName();

  QComboBox* components_;
  QLineEdit* name_;
  QLabel* foreign_;  ///< Names a component of another item.
  QLabel* place_;
  Selection naming_;  ///< The component that `name_` holds the name of.
};

}  // namespace fibra::gui
