#pragma once

#include <QStandardItemModel>

#include "fibra/gui/session/document.hpp"
#include "fibra/gui/session/jobs.hpp"

namespace fibra::gui {

/// A row of the project tree: an item, or a result that is still being computed.
struct Node {
  ItemId item = kNoItem;
  JobId job = 0;

  bool operator==(const Node&) const = default;
};

/// Data sets, with their finished and running results beneath them.
class ProjectModel : public QStandardItemModel {
  Q_OBJECT

 public:
  /// The second line of a row.
  static constexpr int kDetailRole = Qt::AccessibleDescriptionRole;

  ProjectModel(Document& document, const Jobs& jobs);

  static Node nodeAt(const QModelIndex& index);
  QModelIndex indexOf(Node node) const;
  /// Renames the item in the document.
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;

  /// Brings the rows up to date. Those that stay keep their identity, and so their selection.
  void sync();

 signals:
  void renameRefused(const QString& reason);

 private:
  struct Row;

  std::vector<Row> rowsBeneath(ItemId parent) const;
  void syncBeneath(QStandardItem* branch, ItemId parent);

  Document& document_;
  const Jobs& jobs_;
};

}  // namespace fibra::gui
