#include "fibra/gui/panels/entries_table.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QTableView>
#include <algorithm>
#include <numeric>

#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/widgets.hpp"
#include "fibra/models/entries.hpp"
#include "fibra/view/dominance.hpp"

namespace fibra::gui {
namespace {

/// Qt looks for typed letters by formatting row after row, on the GUI thread.
class LongTable : public QTableView {
 public:
  void keyboardSearch(const QString& text) override {
    constexpr int kMostSearchedRows = 10'000;
    if (model()->rowCount() <= kMostSearchedRows) QTableView::keyboardSearch(text);
  }
};

}  // namespace

QTableView* makeTable(QAbstractItemModel* model, const QString& accessibleName) {
  auto* table = new LongTable;
  model->setParent(table);
  table->setModel(model);
  table->setAccessibleName(accessibleName);
  table->setFrameShape(QFrame::NoFrame);
  table->setShowGrid(false);
  table->setWordWrap(false);
  table->setAlternatingRowColors(true);
  table->setTabKeyNavigation(false);
  table->setCornerButtonEnabled(false);
  table->setSelectionMode(QAbstractItemView::SingleSelection);
  for (QHeaderView* header : {table->horizontalHeader(), table->verticalHeader()}) {
    header->setHighlightSections(false);
    header->setSectionsClickable(false);
  }
  table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
  table->horizontalHeader()->setMinimumSectionSize(80);
  table->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
  table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 8);
  return table;
}

EntriesTable::EntriesTable()
    : model_(new EntriesModel),
      jump_(new QLineEdit),
      pages_(new QComboBox),
      table_(makeTable(model_, "Entries")) {
  jump_->setAccessibleName("Go to entry");
  jump_->setFixedWidth(260);
  pages_->setAccessibleName("Part of the table");
  pages_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  QBoxLayout* bar = rowIn(nullptr);
  bar->setContentsMargins(14, 8, 14, 8);
  bar->addWidget(jump_);
  bar->addWidget(pages_);
  bar->addStretch();
  QBoxLayout* column = columnIn(this);
  column->addLayout(bar);
  column->addWidget(table_);

  connect(pages_, &QComboBox::activated, this,
          [this](int page) { model_->show(model_->tensor(), page); });
  for (const auto signal : {&QTableView::clicked, &QTableView::activated}) {
    connect(table_, signal, this, [this](const QModelIndex& index) {
      const std::size_t entry = pages_->currentIndex() * model_->pageSize() + index.row();
      emit cellPicked(placeOf(cellOf(*model_->tensor(), entry)));
    });
  }
  connect(jump_, &QLineEdit::returnPressed, this, [this] {
    const std::size_t number = jump_->text().remove(',').toULongLong();
    if (number == 0 || model_->entryCount() == 0) {
      jump_->selectAll();
    } else {
      goTo(std::min(number, model_->entryCount()) - 1);
    }
  });
}

void EntriesTable::setTensor(const TensorPtr& tensor) {
  if (tensor == model_->tensor()) return;
  model_->show(tensor);
  const std::size_t count = model_->entryCount();
  jump_->clear();
  jump_->setPlaceholderText(count == 0 ? "There are no entries"
                                       : "Go to entry, 1 to " + countText(count));
  pages_->clear();
  for (std::size_t first = 0; first < count; first += model_->pageSize()) {
    pages_->addItem(
        QString("Entries %1 – %2")
            .arg(countText(first + 1), countText(std::min(first + model_->pageSize(), count))));
  }
  pages_->setVisible(pages_->count() > 1);
  table_->verticalHeader()->setFixedWidth(fontMetrics().horizontalAdvance(countText(count)) + 28);
}

void EntriesTable::showSelection(const Selection& selection, const CpPtr& model) {
  const TensorPtr tensor = model_->tensor();
  if (!tensor || tensor->entryCount() == 0) return;
  std::function<bool(std::size_t)> marked;
  if (!selection.place.empty()) {
    marked = [tensor, place = selection.place](std::size_t e) { return liesIn(*tensor, e, place); };
  } else if (model) {
    std::vector<std::size_t> modes(model->order());
    std::iota(modes.begin(), modes.end(), std::size_t{0});
    marked = [tensor, model, dominance = Dominance(*model, modes),
              component = *selection.component](std::size_t e) {
      return dominance.at(cellOf(*tensor, e)).component == component;
    };
  }
  model_->mark(std::move(marked), palette().highlight().color());

  std::vector<Index> leading;
  while (const auto index = selection.indexIn(leading.size())) leading.push_back(*index);
  if (leading.empty()) return;
  table_->scrollTo(indexOf(std::min(entryFrom(*tensor, leading), tensor->entryCount() - 1)));
}

QModelIndex EntriesTable::indexOf(std::size_t entry) {
  const auto page = static_cast<int>(entry / model_->pageSize());
  if (page != pages_->currentIndex()) model_->show(model_->tensor(), page);
  pages_->setCurrentIndex(page);
  return model_->index(static_cast<int>(entry % model_->pageSize()), 0);
}

void EntriesTable::goTo(std::size_t entry) {
  const QModelIndex index = indexOf(entry);
  table_->setCurrentIndex(index);
  table_->scrollTo(index, QAbstractItemView::PositionAtCenter);
  table_->setFocus();
}

}  // namespace fibra::gui
