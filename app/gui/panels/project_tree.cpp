#include "fibra/gui/panels/project_tree.hpp"

#include <QPainter>
#include <QStyledItemDelegate>
#include <algorithm>

namespace fibra::gui {
namespace {

constexpr int kIndent = 18;
constexpr int kMostIndent = 72;

int depthBelow(const QAbstractItemModel& model, const QModelIndex& branch) {
  int depth = 0;
  for (int row = 0; row < model.rowCount(branch); ++row)
    depth = std::max(depth, 1 + depthBelow(model, model.index(row, 0, branch)));
  return depth;
}

/// Makes room for two lines, and edits the first.
class RowDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
    return {80, 2 * option.fontMetrics.height() + 16};
  }
  void updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                            const QModelIndex& /*index*/) const override {
    editor->setGeometry(option.rect.adjusted(-4, 6, -10, -6));
  }
};

}  // namespace

ProjectTree::ProjectTree(ProjectModel* model) : model_(model) {
  setModel(model);
  setAccessibleName("Project");
  setItemDelegate(new RowDelegate(this));
  setHeaderHidden(true);
  setFrameShape(QFrame::NoFrame);
  setIndentation(kIndent);
  setUniformRowHeights(true);
  setExpandsOnDoubleClick(false);
  setEditTriggers(QAbstractItemView::DoubleClicked);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  connect(model, &QAbstractItemModel::rowsInserted, this,
          [this](const QModelIndex& branch) { expand(branch); });
  // A long chain of preparations must leave room for the names.
  const auto indent = [this, model] {
    setIndentation(std::clamp(kMostIndent / std::max(depthBelow(*model, {}), 1), 3, kIndent));
  };
  connect(model, &QAbstractItemModel::rowsInserted, this, indent);
  connect(model, &QAbstractItemModel::rowsRemoved, this, indent);
}

void ProjectTree::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
  QTreeView::currentChanged(current, previous);
  emit selectionMoved();
}

void ProjectTree::drawRow(QPainter* painter, const QStyleOptionViewItem& option,
                          const QModelIndex& index) const {
  const QPalette colours = window()->palette();
  painter->save();
  painter->setRenderHint(QPainter::Antialiasing);
  if (index == currentIndex()) {
    painter->setPen(hasFocus() ? QPen(colours.accent(), 1) : QPen(Qt::NoPen));
    painter->setBrush(colours.highlight());
    painter->drawRoundedRect(QRectF(option.rect).adjusted(2.5, 1.5, -6.5, -1.5), 5, 5);
  }

  const int line = fontMetrics().height();
  QRect text(visualRect(index).left() + kIndent - indentation(), option.rect.top() + 7, 0, line);
  text.setRight(option.rect.right() - 10);
  if (model()->hasChildren(index)) {
    const QPolygonF open{{-4, -2}, {4, -2}, {0, 3}};
    const QPolygonF closed{{-2, -4}, {-2, 4}, {3, 0}};
    painter->setPen(Qt::NoPen);
    painter->setBrush(colours.placeholderText());
    painter->drawPolygon(
        (isExpanded(index) ? open : closed).translated(text.left() - 8, text.center().y() + 1));
  }
  const auto write = [&](const QString& words, const QColor& colour,
                         Qt::TextElideMode cut = Qt::ElideRight) {
    painter->setPen(colour);
    painter->drawText(text, Qt::AlignVCenter | Qt::TextSingleLine,
                      painter->fontMetrics().elidedText(words, cut, text.width()));
    text.translate(0, line + 2);
  };
  // A prepared item is named after the one above it, and only the end tells them apart.
  const QString name = index.data().toString();
  const QString above = index.parent().data().toString() + ", ";
  write(index.parent().isValid() && name.startsWith(above) ? "… " + name.mid(above.size()) : name,
        colours.text().color(), Qt::ElideMiddle);
  QFont small = font();
  small.setPixelSize(10);
  painter->setFont(small);
  write(index.data(ProjectModel::kDetailRole).toString(), colours.placeholderText().color());
  painter->restore();
}

}  // namespace fibra::gui
