#pragma once

#include <QAbstractItemView>
#include <QComboBox>
#include <QStylePainter>

namespace fibra::gui {

/// A list of names of any length. It takes the width that it is given, and opens wider.
class ElidedList : public QComboBox {
 public:
  ElidedList(const QString& name, const QString& accessibleName) {
    setObjectName(name);
    setAccessibleName(accessibleName);
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setMinimumContentsLength(6);
    setMaxVisibleItems(18);
  }

  void showPopup() override {
    view()->setMinimumWidth(std::min(view()->sizeHintForColumn(0) + 24, 560));
    QComboBox::showPopup();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QStylePainter painter(this);
    QStyleOptionComboBox option;
    initStyleOption(&option);
    const QRect room =
        style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this);
    option.currentText =
        fontMetrics().elidedText(option.currentText, Qt::ElideMiddle, room.width());
    painter.drawComplexControl(QStyle::CC_ComboBox, option);
    painter.drawControl(QStyle::CE_ComboBoxLabel, option);
  }
};

}  // namespace fibra::gui
