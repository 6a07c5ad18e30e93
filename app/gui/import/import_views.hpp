#pragma once

#include <QAbstractTableModel>
#include <QFrame>

#include "fibra/operations/import_operation.hpp"

class QBoxLayout;
class QLabel;

/// The parts of the import dialog that show what is there and what will come of it.
namespace fibra::gui {

/// The first rows of a table. A heading gives the column's kind, and what the import uses it for.
class PreviewModel : public QAbstractTableModel {
 public:
  const table::Preview& preview() const { return preview_; }
  void setPreview(table::Preview preview);
  void markUses(const ImportRequest& request);

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  table::Preview preview_;
  std::vector<QStringList> uses_;  ///< By column: "mode 2", "value", "filter".
};

/// The shape that an import will have, and what becomes of the rows.
class OutlinePanel : public QFrame {
 public:
  OutlinePanel();

  void showOutline(const ImportOutline& outline);
  void showMessage(const QString& text);
  /// Keeps what is shown, greyed, until the next outline.
  void markStale();

 private:
  QLabel* state_;
  QWidget* content_;
};

}  // namespace fibra::gui
