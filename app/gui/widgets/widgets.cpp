#include "fibra/gui/widgets/widgets.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QFormLayout>
#include <QLineEdit>
#include <QPainter>
#include <QPushButton>
#include <QScrollArea>
#include <QSpinBox>
#include <QStyle>
#include <QToolButton>

#include "fibra/gui/plots/text.hpp"

namespace fibra::gui {
namespace {

QBoxLayout* boxIn(QBoxLayout::Direction direction, QWidget* parent, int spacing) {
  auto* layout = new QBoxLayout(direction, parent);
  layout->setContentsMargins({});
  layout->setSpacing(spacing);
  return layout;
}

}  // namespace

void setRole(QWidget* widget, const char* role) {
  if (widget->property("role").toString() == role) return;
  widget->setProperty("role", role);
  if (widget->testAttribute(Qt::WA_WState_Polished)) widget->style()->polish(widget);
}

QLabel* plainLabel(const QString& text, const char* role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  setRole(label, role);
  return label;
}

QLabel* paragraph(const QString& text, const char* role) {
  QLabel* label = plainLabel(text, role);
  label->setWordWrap(true);
  label->setMinimumWidth(1);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

QLabel* fieldLabel(const QString& text, int width) {
  QLabel* label = plainLabel(text);
  label->setMinimumSize(width, 28);
  return label;
}

QSpinBox* spinBox(int minimum, int maximum, int value) {
  auto* box = new QSpinBox;
  box->findChild<QLineEdit*>()->setTextMargins(7, 0, 0, 0);  // The style sheet does not reach it.
  box->setRange(minimum, maximum);
  box->setValue(value);
  return box;
}

QToolButton* foldButton(QWidget* folded) {
  auto* fold = new QToolButton;
  fold->setText("Advanced");
  fold->setCheckable(true);
  fold->setArrowType(Qt::RightArrow);
  fold->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  fold->setIconSize({10, 10});
  setRole(fold, "link");
  folded->hide();
  QObject::connect(fold, &QToolButton::toggled, folded, [fold, folded](bool open) {
    fold->setArrowType(open ? Qt::DownArrow : Qt::RightArrow);
    folded->setVisible(open);
  });
  return fold;
}

QPushButton* buttonFor(QAction* action) {
  auto* button = new QPushButton;
  QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
  const auto follow = [action, button] {
    const QString brief = action->data().toString();
    button->setText(brief.isEmpty() ? action->text().remove('&') : brief);
    // Showing a widget that has no parent yet would make a window of it.
    if (button->parent() != nullptr || !action->isEnabled())
      button->setVisible(action->isEnabled());
  };
  follow();
  QObject::connect(action, &QAction::changed, button, follow);
  return button;
}

ElidedLabel::ElidedLabel(const QString& text, const char* role) {
  setTextFormat(Qt::PlainText);
  setRole(this, role);
  setWholeText(text);
}

void ElidedLabel::setWholeText(const QString& text) {
  setText(text.simplified());
  setToolTip(text.isEmpty() ? text : toolTipOf(text));
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setPen(palette().color(foregroundRole()));
  const QRect room = contentsRect();
  painter.drawText(room, alignment().toInt(),
                   fontMetrics().elidedText(text(), Qt::ElideRight, room.width() + 1));
}

QBoxLayout* columnIn(QWidget* parent, int spacing) {
  return boxIn(QBoxLayout::TopToBottom, parent, spacing);
}
QBoxLayout* rowIn(QWidget* parent, int spacing) {
  return boxIn(QBoxLayout::LeftToRight, parent, spacing);
}

QFormLayout* formIn(QWidget* parent) {
  auto* form = new QFormLayout(parent);
  form->setContentsMargins({});
  form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  return form;
}

void clearLayout(QLayout* layout) {
  while (const QLayoutItem* item = layout->takeAt(0)) {
    if (QWidget* widget = item->widget()) {
      widget->hide();
      widget->deleteLater();
    }
    delete item;
  }
}

QWidget* scrolling(QWidget* content, const QString& accessibleName) {
  auto* area = new QScrollArea;
  area->setAccessibleName(accessibleName);
  area->setFrameShape(QFrame::NoFrame);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  area->setWidgetResizable(true);
  area->setWidget(content);
  content->setAutoFillBackground(false);
  area->viewport()->setAutoFillBackground(false);
  return area;
}

}  // namespace fibra::gui
