#pragma once

#include <QWidget>

#include "fibra/project/item.hpp"

class QLabel;

namespace fibra::gui {

/// Takes the place of the plots for a result that is one number.
class NumberPage : public QWidget {
 public:
  NumberPage();
  void showNumber(const Item& number);

 private:
  QLabel* name_;
  QLabel* digits_;
  double value_ = 0;
};

}  // namespace fibra::gui
