#pragma once

#include <QDialog>
#include <QTimer>
#include <functional>

#include "fibra/gui/session/jobs.hpp"
#include "fibra/gui/session/latest_task.hpp"
#include "fibra/table/rows/row_search.hpp"

namespace fibra::gui {

/// Rows of an imported file, in a window that stays beside the main one. Closing it stops the
/// search.
class SourceRowsDialog : public QDialog {
 public:
  static constexpr std::size_t kMostRows = 10'000;

  using Search = std::function<table::SourceRows(const Job&)>;

  /// `what` ends the sentence "12 rows went into …". Returns at once.
  static void showFor(QWidget* parent, const QString& what, Search search);

 private:
  SourceRowsDialog(QWidget* parent, const QString& what, Search search);

  Shared<Progress> progress_;
  QTimer poll_;
  LatestTask searching_{this};
};

}  // namespace fibra::gui
