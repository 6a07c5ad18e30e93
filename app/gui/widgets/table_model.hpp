#pragma once

#include <QAbstractTableModel>
#include <QColor>

#include "fibra/records/table.hpp"

namespace fibra::gui {

/// For `Qt::TextAlignmentRole`.
QVariant cellAlignment(bool numeric);

/// A stretch of a table's rows, each read as it comes into sight.
class TableModel : public QAbstractTableModel {
 public:
  /// Qt counts a table's pixels in 32 bits.
  static constexpr std::size_t kMostRows = 25'000'000;
  /// A cell's share of the largest in its column, for the column that the rows fall by.
  static constexpr int kBarRole = Qt::UserRole;

  /// Shows the rows from `first`, as they stand. `sorted` says how they were put in order.
  void show(Table table, std::optional<RowOrder> sorted, std::size_t first = 0);
  /// The rows whose place is `marked` get a background.
  void mark(std::function<bool(const Slices&)> marked, const QColor& colour);
  const Table& table() const { return table_; }
  std::size_t first() const { return first_; }

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  QVariant barOf(std::size_t row, std::size_t column) const;

  Table table_;
  std::optional<RowOrder> sorted_;
  std::size_t first_ = 0;
  std::function<bool(const Slices&)> marked_;
  QColor markColour_;
};

}  // namespace fibra::gui
