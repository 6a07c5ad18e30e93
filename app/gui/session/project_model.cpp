#include "fibra/gui/session/project_model.hpp"

#include <algorithm>

#include "fibra/gui/session/item_facts.hpp"

namespace fibra::gui {
namespace {

constexpr int kItemRole = Qt::UserRole + 1;
constexpr int kJobRole = Qt::UserRole + 2;

}  // namespace

struct ProjectModel::Row {
  Node node;
  QString name;
  QString detail;
};

ProjectModel::ProjectModel(Document& document, const Jobs& jobs)
    : document_(document), jobs_(jobs) {
  setColumnCount(1);
  connect(&document, &Document::changed, this, &ProjectModel::sync);
  connect(&document, &Document::restored, this, &ProjectModel::sync);
  connect(&document, &Document::replaced, this, &ProjectModel::sync);
  connect(&jobs, &Jobs::listChanged, this, &ProjectModel::sync);
}

Node ProjectModel::nodeAt(const QModelIndex& index) {
  return {index.data(kItemRole).toULongLong(), index.data(kJobRole).toInt()};
}

QModelIndex ProjectModel::indexOf(Node node) const {
  for (const QStandardItem* row : findItems({}, Qt::MatchContains | Qt::MatchRecursive)) {
    if (nodeAt(row->index()) == node) return row->index();
  }
  return {};
}

bool ProjectModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  const ItemId id = nodeAt(index).item;
  // Qt commits an open editor as its row is removed, when the item has gone already.
  if (role != Qt::EditRole || document_.project().find(id) == nullptr) return false;
  try {
    document_.rename(id, value.toString().trimmed().toStdString());
    return true;
  } catch (const Error& error) {
    emit renameRefused(qt(error.what()));
    return false;
  }
}

std::vector<ProjectModel::Row> ProjectModel::rowsBeneath(ItemId parent) const {
  const Project& project = document_.project();
  const auto shownBeneath = [&](ItemId id) { return project.find(id) != nullptr ? id : kNoItem; };
  std::vector<Row> rows;
  for (const Item& item : project.items()) {
    if (shownBeneath(item.parent) == parent)
      rows.push_back({{item.id}, qt(item.name), summaryOf(item)});
  }
  std::ranges::sort(rows, {}, [](const Row& row) { return row.node.item; });
  for (const auto& [id, job] : jobs_.all()) {
    if (job.makesResult() && job.active() && shownBeneath(job.source) == parent) {
      rows.push_back({{kNoItem, id}, job.title, "running"});
    }
  }
  return rows;
}

void ProjectModel::sync() { syncBeneath(invisibleRootItem(), kNoItem); }

void ProjectModel::syncBeneath(QStandardItem* branch, ItemId parent) {
  const std::vector<Row> rows = rowsBeneath(parent);
  const auto nodeIn = [&](int row) { return nodeAt(branch->child(row)->index()); };
  for (int k = branch->rowCount() - 1; k >= 0; --k) {
    if (std::ranges::find(rows, nodeIn(k), &Row::node) == rows.end()) branch->removeRow(k);
  }
  for (int k = 0; k < std::ssize(rows); ++k) {
    const Row& row = rows[k];
    if (k == branch->rowCount() || nodeIn(k) != row.node) {
      auto* added = new QStandardItem;
      added->setData(qulonglong{row.node.item}, kItemRole);
      added->setData(row.node.job, kJobRole);
      added->setEditable(row.node.item != kNoItem);
      branch->insertRow(k, added);
    }
    QStandardItem* child = branch->child(k);
    child->setText(row.name);
    child->setData(row.detail, kDetailRole);
    child->setToolTip(toolTipOf(row.name + '\n' + row.detail));
    if (row.node.item != kNoItem) syncBeneath(child, row.node.item);
  }
}

}  // namespace fibra::gui
