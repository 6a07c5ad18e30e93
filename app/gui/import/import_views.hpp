#pragma once

#include <QAbstractTableModel>
#include <QFrame>
#include <QHeaderView>

#include "fibra/operations/data/import_operation.hpp"

class QLabel;

/// The parts of the import dialog that show what is there and what will come of it.
namespace fibra::gui {

/// The first rows of a table. A heading gives the column's kind, and what the import uses it for.
class PreviewModel : public QAbstractTableModel {
 public:
  const table::Preview& preview() const { return preview_; }
  void setPreview(table::Preview preview);
  void markUses(const ImportRequest& request);
  /// −1 if none is used.
  int firstUsedColumn() const;

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  table::Preview preview_;
  std::vector<QStringList> uses_;  ///< By column: "mode 2", "value", "filter".
};

/// Sets the three lines of a heading apart.
class PreviewHeader : public QHeaderView {
 public:
  PreviewHeader() : QHeaderView(Qt::Horizontal) {}

 protected:
  void paintSection(QPainter* painter, const QRect& rect, int section) const override;
  QSize sectionSizeFromContents(int section) const override;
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
