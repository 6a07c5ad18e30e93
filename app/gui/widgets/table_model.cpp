#include "fibra/gui/widgets/table_model.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/gui/plots/text.hpp"

namespace fibra::gui {
namespace {

bool standsRight(const Column& column) {
  return column.holdsNumbers() || column.type == Column::Type::Position;
}

}  // namespace

QVariant cellAlignment(bool numeric) {
  return ((numeric ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
}

void TableModel::show(Table table, std::optional<RowOrder> sorted, std::size_t first) {
  beginResetModel();
  table_ = std::move(table);
  sorted_ = sorted;
  first_ = first;
  endResetModel();
}

void TableModel::mark(std::function<bool(const Slices&)> marked, const QColor& colour) {
  marked_ = std::move(marked);
  markColour_ = colour;
  if (rowCount() > 0)
    emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1), {Qt::BackgroundRole});
}

int TableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(std::min(table_.rows - first_, kMostRows));
}

int TableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
}

QVariant TableModel::barOf(std::size_t row, std::size_t column) const {
  if (sorted_ != RowOrder{column, true}) return {};
  const Datum largest = table_.columns[column].at(0);
  const Datum own = table_.columns[column].at(row);
  if (!std::holds_alternative<double>(largest) || !std::holds_alternative<double>(own)) return {};
  const double share = std::abs(std::get<double>(own) / std::get<double>(largest));
  return share <= 1 ? share : QVariant();
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Column& column = table_.columns[index.column()];
  const std::size_t row = first_ + index.row();
  switch (role) {
    case Qt::DisplayRole:
      return qt(formatDatum(column.at(row), column.type));
    case Qt::ToolTipRole:
      return column.holdsNumbers() ? QVariant() : toolTipOf(data(index).toString());
    case Qt::TextAlignmentRole:
      return cellAlignment(standsRight(column));
    case Qt::BackgroundRole:
      return marked_ && table_.place && marked_(table_.place(row)) ? markColour_ : QVariant();
    case kBarRole:
      return barOf(row, index.column());
    default:
      return {};
  }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  const auto at = static_cast<std::size_t>(section);
  if (orientation == Qt::Vertical) {
    if (role == Qt::TextAlignmentRole) return cellAlignment(true);
    return role == Qt::DisplayRole ? countText(first_ + at + 1) : QVariant();
  }
  if (at >= table_.columns.size()) return {};
  const Column& column = table_.columns[at];
  if (role == Qt::TextAlignmentRole) return cellAlignment(standsRight(column));
  if (role == Qt::ToolTipRole && !column.help.empty()) return toolTipOf(qt(column.help));
  if (role != Qt::DisplayRole) return {};
  // The style sheet's arrow would cover the end of a heading.
  return qt(column.heading) + (!sorted_ || sorted_->column != at ? ""
                               : sorted_->falling                ? " ↓"
                                                                 : " ↑");
}

}  // namespace fibra::gui
