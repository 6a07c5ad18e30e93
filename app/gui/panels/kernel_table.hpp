#pragma once

#include <QWidget>

#include "fibra/gui/profile/run.hpp"

namespace fibra::gui {

class TableView;

/// The Kernels tab of a profile.
class KernelTable : public QWidget {
 public:
  KernelTable();
  void showRuns(const Runs& runs);

 private:
  TableView* table_;
};

}  // namespace fibra::gui
