#include "fibra/gui/session/tables.hpp"

#include <QLocale>
#include <algorithm>

#include "fibra/gui/plots/text.hpp"

namespace fibra::gui {
namespace {

/// Every digit that it takes to tell the value from its neighbours.
QString exactText(double value) {
  if (!std::isfinite(value) || (value == std::trunc(value) && std::abs(value) < 1e15))
    return numberText(value);
  return QString::number(value, 'g', QLocale::FloatingPointShortest);
}

}  // namespace

QVariant cellAlignment(bool numeric) {
  return ((numeric ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
}

void EntriesModel::show(TensorPtr tensor, std::size_t page) {
  beginResetModel();
  if (tensor != tensor_) marked_ = {};
  tensor_ = std::move(tensor);
  first_ = std::min(page * pageSize_, entryCount());
  endResetModel();
}

void EntriesModel::mark(std::function<bool(std::size_t)> marked, const QColor& colour) {
  marked_ = std::move(marked);
  markColour_ = colour;
  if (rowCount() > 0)
    emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1), {Qt::BackgroundRole});
}

int EntriesModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(std::min(entryCount() - first_, pageSize_));
}

int EntriesModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() || !tensor_ ? 0 : static_cast<int>(tensor_->order()) + 1;
}

bool EntriesModel::isNumeric(std::size_t column) const {
  return column >= tensor_->order() || !tensor_->modes()[column].labels;
}

QVariant EntriesModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const auto column = static_cast<std::size_t>(index.column());
  if (role == Qt::TextAlignmentRole) return cellAlignment(isNumeric(column));
  const std::size_t entry = first_ + index.row();
  if (role == Qt::BackgroundRole && marked_ && marked_(entry)) return markColour_;
  if (role != Qt::DisplayRole) return {};
  if (column == tensor_->order()) return exactText(tensor_->values()[entry]);
  return qt(tensor_->modes()[column].label(tensor_->indices(column)[entry]));
}

QVariant EntriesModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (!tensor_) return {};
  const auto at = static_cast<std::size_t>(section);
  if (role == Qt::TextAlignmentRole)
    return cellAlignment(orientation == Qt::Vertical || isNumeric(at));
  if (role != Qt::DisplayRole) return {};
  if (orientation == Qt::Vertical) return countText(first_ + at + 1);
  return at < tensor_->order() ? qt(tensor_->modes()[at].title(at)) : "value";
}

}  // namespace fibra::gui
