#pragma once

#include <QWidget>

#include "fibra/gui/session/profile_model.hpp"

class QLabel;
class QTableView;

namespace fibra::gui {

/// The Kernels tab of a profile. A click on a heading, or Enter in a column, sorts by it.
class KernelTable : public QWidget {
 public:
  KernelTable();
  void showRuns(const Runs& runs);

 private:
  ProfileModel* model_;
  QTableView* table_;
  QLabel* ceilings_;
};

}  // namespace fibra::gui
