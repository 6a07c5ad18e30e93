#include "fibra/gui/expression/suggestion_list.hpp"

#include <QApplication>
#include <QPainter>
#include <QStandardItemModel>
#include <QStyledItemDelegate>

#include "fibra/gui/plots/text.hpp"

namespace fibra::gui {
namespace {

constexpr int kDetailRole = Qt::AccessibleDescriptionRole;
constexpr int kPadding = 8;

class RowDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
    return {80, option.fontMetrics.height() + 8};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    const QPalette colours = QApplication::palette();
    const QFontMetrics& metrics = option.fontMetrics;
    if (option.state.testAnyFlags(QStyle::State_Selected | QStyle::State_HasFocus))
      painter->fillRect(option.rect, colours.highlight());
    QRect room = option.rect.adjusted(kPadding, 0, -kPadding, 0);
    const QString detail =
        metrics.elidedText(index.data(kDetailRole).toString(), Qt::ElideRight, room.width() / 2);
    painter->setPen(colours.placeholderText().color());
    painter->drawText(room, Qt::AlignRight | Qt::AlignVCenter, detail);
    room.setRight(room.right() - metrics.horizontalAdvance(detail) - kPadding);
    painter->setPen(colours.text().color());
    painter->drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                      metrics.elidedText(index.data().toString(), Qt::ElideMiddle, room.width()));
  }
};

}  // namespace

SuggestionList::SuggestionList(const QString& name, const QString& accessibleName)
    : rows_(new QStandardItemModel(this)) {
  setObjectName(name);
  setAccessibleName(accessibleName);
  setModel(rows_);
  setEditTriggers(NoEditTriggers);
  setUniformItemSizes(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  // For the column, as a completer replaces the delegate of the whole view.
  setItemDelegateForColumn(0, new RowDelegate(this));
}

QAbstractItemModel* SuggestionList::rows() const { return rows_; }

void SuggestionList::setSuggestions(std::vector<Suggestion> suggestions) {
  suggestions_ = std::move(suggestions);
  QList<QStandardItem*> rows;
  for (const Suggestion& each : suggestions_) {
    auto* row = rows.emplace_back(new QStandardItem(each.head + each.tail));
    row->setData(each.detail, kDetailRole);
    row->setToolTip(toolTipOf(row->text() + '\n' + each.detail));
  }
  rows_->clear();
  rows_->invisibleRootItem()->appendRows(rows);
}

}  // namespace fibra::gui
