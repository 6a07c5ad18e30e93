#pragma once

#include <QLabel>

class QBoxLayout;
class QFormLayout;
class QPushButton;
class QSpinBox;
class QToolButton;

/// Small parts that the panels share. None of them reads its text as markup. A `role` picks a
/// rule of the style sheet: "heading", "muted", "warning", "title", "primary".
namespace fibra::gui {

QLabel* plainLabel(const QString& text, const char* role = "");
/// Wraps its text, and never widens its panel.
QLabel* paragraph(const QString& text, const char* role = "");
/// As high as the field that it names.
QLabel* fieldLabel(const QString& text, int width);
QSpinBox* spinBox(int minimum, int maximum, int value);
/// "Advanced": shows and hides `folded`, which starts hidden.
QToolButton* foldButton(QWidget* folded);
/// A button that is there while the action is enabled. The action's data may give it a shorter
/// text.
QPushButton* buttonFor(QAction* action);
void setRole(QWidget* widget, const char* role);

/// One line that is shortened to fit, with the whole text as its tool tip.
class ElidedLabel : public QLabel {
 public:
  explicit ElidedLabel(const QString& text = {}, const char* role = "");
  void setWholeText(const QString& text);
  QSize minimumSizeHint() const override { return {0, QLabel::minimumSizeHint().height()}; }

 protected:
  void paintEvent(QPaintEvent* event) override;
};

/// A layout without margins.
QBoxLayout* columnIn(QWidget* parent, int spacing = 0);
QBoxLayout* rowIn(QWidget* parent, int spacing = 8);
QFormLayout* formIn(QWidget* parent);
/// Removes the layout's widgets. Any of them may be in the middle of sending a signal.
void clearLayout(QLayout* layout);
/// A frameless area in which `content` scrolls up and down.
QWidget* scrolling(QWidget* content, const QString& accessibleName);

}  // namespace fibra::gui
