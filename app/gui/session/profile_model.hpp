#pragma once

#include <QAbstractTableModel>
#include <vector>

#include "fibra/gui/profile/run.hpp"

namespace fibra::gui {

/// The time that runs spent in each kernel. It stays sorted as it last was.
class ProfileModel : public QAbstractTableModel {
 public:
  enum Column { Kernel, Calls, Time, Share, Bytes, Flops, Ceiling, Limit, Device, Run, Columns };

  void showRuns(const Runs& runs);

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  void sort(int column, Qt::SortOrder order) override;

 private:
  struct Cell {
    QString text;
    double number = 0;  ///< Sorts before the text does. Below zero if it is not known.
  };
  using Row = std::array<Cell, Columns>;

  void sortRows();

  std::vector<Row> rows_;
  int sortedBy_ = Time;
  Qt::SortOrder order_ = Qt::DescendingOrder;
};

}  // namespace fibra::gui
