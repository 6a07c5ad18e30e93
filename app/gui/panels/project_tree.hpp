#pragma once

#include <QTreeView>

#include "fibra/gui/session/project_model.hpp"

namespace fibra::gui {

/// The left of the window.
class ProjectTree : public QTreeView {
  Q_OBJECT

 public:
  explicit ProjectTree(ProjectModel* model);

  Node selected() const { return ProjectModel::nodeAt(currentIndex()); }
  void select(Node node) { setCurrentIndex(model_->indexOf(node)); }

 signals:
  void selectionMoved();

 protected:
  void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
  void drawRow(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;

 private:
  ProjectModel* model_;
};

}  // namespace fibra::gui
