#pragma once

#include <QAbstractTableModel>
#include <QColor>
#include <functional>

#include "fibra/gui/session/profile_model.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::gui {

/// For `Qt::TextAlignmentRole`.
QVariant cellAlignment(bool numeric);

/// A tensor's entries, read as they come into sight. Qt counts a table's pixels in 32 bits, so
/// the model shows one page at a time, and pages are as long as that allows.
class EntriesModel : public QAbstractTableModel {
 public:
  explicit EntriesModel(std::size_t pageSize = 25'000'000) : pageSize_(pageSize) {}

  /// Null empties the table.
  void show(TensorPtr tensor, std::size_t page = 0);
  /// The entries that `marked` picks out get a background. It is asked as they come into sight.
  void mark(std::function<bool(std::size_t)> marked, const QColor& colour);
  const TensorPtr& tensor() const { return tensor_; }
  std::size_t entryCount() const { return tensor_ ? tensor_->entryCount() : 0; }
  std::size_t pageSize() const { return pageSize_; }

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  bool isNumeric(std::size_t column) const;

  std::size_t pageSize_;
  TensorPtr tensor_;
  std::size_t first_ = 0;
  std::function<bool(std::size_t)> marked_;
  QColor markColour_;
};

}  // namespace fibra::gui
