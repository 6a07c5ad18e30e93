#pragma once

#include <QWidget>

#include "fibra/gui/session/tables.hpp"
#include "fibra/gui/views/subject.hpp"

class QComboBox;
class QLineEdit;
class QTableView;

namespace fibra::gui {

/// A table with rows of one height, which costs the same however many there are.
QTableView* makeTable(QAbstractItemModel* model, const QString& accessibleName);

/// The Entries tab.
class EntriesTable : public QWidget {
  Q_OBJECT

 public:
  EntriesTable();
  /// Null empties the table.
  void setTensor(const TensorPtr& tensor);
  /// Marks the entries in the selected place or, without one, those that the selected component of
  /// `model` dominates. It scrolls to a place that fixes the first mode.
  void showSelection(const Selection& selection, const CpPtr& model);

 signals:
  void cellPicked(const fibra::Slices& cell);

 private:
  /// Brings up the entry's page.
  QModelIndex indexOf(std::size_t entry);
  void goTo(std::size_t entry);

  EntriesModel* model_;
  QLineEdit* jump_;
  QComboBox* pages_;
  QTableView* table_;
};

}  // namespace fibra::gui
