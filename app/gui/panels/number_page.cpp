#include "fibra/gui/panels/number_page.hpp"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QLocale>
#include <QPushButton>
#include <cmath>

#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {

NumberPage::NumberPage() : name_(paragraph({}, "muted")), digits_(paragraph({}, "title")) {
  setObjectName("number");
  digits_->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  auto* copy = new QPushButton("Copy the number");
  connect(copy, &QPushButton::clicked, this, [this] {
    const char format = std::abs(value_) >= 1 && std::abs(value_) < 1e15 ? 'f' : 'g';
    QGuiApplication::clipboard()->setText(
        QString::number(value_, format, QLocale::FloatingPointShortest));
  });
  QBoxLayout* column = columnIn(this, 10);
  column->addStretch(2);
  for (QLabel* label : {name_, digits_}) {
    label->setAlignment(Qt::AlignCenter);
    column->addWidget(label);
  }
  column->addWidget(copy, 0, Qt::AlignHCenter);
  column->addStretch(3);
}

void NumberPage::showNumber(const Item& number) {
  value_ = number.dataFacts()->statistics.sum;
  name_->setText(qt(number.name));
  digits_->setText(numberText(value_, 12));
  digits_->setAccessibleName(name_->text() + " = " + digits_->text());
}

}  // namespace fibra::gui
