#pragma once

#include <QWidget>

#include "fibra/gui/session/latest_task.hpp"
#include "fibra/gui/widgets/table_model.hpp"

class QLabel;
class QLineEdit;
class QTableView;

namespace fibra::gui {

/// Has rows of one height, and so costs the same however many there are.
QTableView* makeTable(QAbstractItemModel* model, const QString& accessibleName);

/// Shows any `Table`. It sorts by a heading, copies and exports, and says when it is cut.
class TableView : public QWidget {
  Q_OBJECT

 public:
  static constexpr std::size_t kMostSortedRows = 10'000;
  static constexpr std::size_t kMostCopiedRows = 100'000;

  explicit TableView(const QString& name);

  /// With the same columns as the last one, it keeps the user's order. Columns without a heading
  /// are hidden, and are exported all the same.
  void showTable(TablePtr table);
  void showMessage(const QString& message);
  void mark(std::function<bool(const Slices&)> marked);
  /// Scrolls to a row, unless the table is sorted.
  void reveal(std::size_t row);
  /// Names the table for screen readers, and its file.
  void setName(const QString& name);

  bool busy() const { return sorting_.busy() || copying_.busy(); }
  QTableView* rows() const { return rows_; }
  const TableModel& model() const { return *model_; }

 signals:
  void picked(const fibra::Slices& place);
  /// All of it, in the order that is shown.
  void exportWanted(const fibra::Table& table, const QString& name);

 private:
  void connectParts();
  void sortBy(int column);
  void arrange();
  void present(Table shown, std::size_t first = 0);
  QModelIndex indexOf(std::size_t row);
  Table asOrdered() const;
  void copy();
  void say(const QString& text, bool alarming);

  TablePtr table_;
  std::optional<RowOrder> order_;
  std::vector<std::string> keys_;  ///< Of the last table that had columns.
  QLabel* caption_;
  TableModel* model_;
  QTableView* rows_;
  QWidget* footer_;
  QLabel* note_;
  QLineEdit* jump_;
  LatestTask sorting_{this};
  LatestTask copying_{this};
};

/// Opens a window for a table, which stays beside the main one.
TableView* showTableWindow(QWidget* parent, const QString& title, TablePtr table);

}  // namespace fibra::gui
