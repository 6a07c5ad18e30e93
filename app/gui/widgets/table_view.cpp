#include "fibra/gui/widgets/table_view.hpp"

#include <QBoxLayout>
#include <QClipboard>
#include <QDialog>
#include <QDialogButtonBox>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLineEdit>
#include <QPainter>
#include <QPushButton>
#include <QShortcut>
#include <QStyledItemDelegate>
#include <QTableView>

#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/widgets.hpp"
#include "fibra/io/table_files.hpp"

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

class BarDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    QRectF bar = option.rect.adjusted(4, 3, -2, -3);
    bar.setLeft(bar.right() - bar.width() * index.data(TableModel::kBarRole).toDouble());
    painter->fillRect(bar, QColor(60, 130, 220, 56));
  }
};

/// "12 rows", or "rows 1 to 10,000 of 336,776"
QString shareOfRows(std::size_t first, std::size_t count, std::size_t all) {
  if (count == all) return qt(formatCount(all, "row", "rows"));
  return QString("rows %1 to %2 of %3")
      .arg(countText(first + 1), countText(first + count), countText(all));
}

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

TableView::TableView(const QString& name)
    : caption_(paragraph({}, "muted")),
      model_(new TableModel),
      rows_(makeTable(model_, name)),
      footer_(new QWidget),
      note_(paragraph({}, "muted")),
      jump_(new QLineEdit) {
  rows_->setItemDelegate(new BarDelegate(rows_));
  rows_->setAccessibleDescription("A click on a heading, or Ctrl+Enter in a column, sorts by it.");
  QHeaderView* header = rows_->horizontalHeader();
  header->setSectionResizeMode(QHeaderView::Interactive);
  header->setMinimumSectionSize(40);
  header->setMaximumSectionSize(420);
  header->setResizeContentsPrecision(60);
  header->setSectionsClickable(true);
  caption_->setContentsMargins(14, 8, 14, 8);
  jump_->setAccessibleName("Go to row");
  jump_->setPlaceholderText("Go to row");
  jump_->setFixedWidth(110);

  QBoxLayout* row = rowIn(footer_, 14);
  row->setContentsMargins(14, 4, 14, 4);
  row->addWidget(note_, 1);
  row->addWidget(jump_);
  const auto addLink = [&](const char* text, const std::function<void()>& action) {
    auto* link = new QPushButton(text);
    link->setAutoDefault(false);
    setRole(link, "link");
    row->addWidget(link);
    connect(link, &QPushButton::clicked, this, action);
  };
  addLink("Copy the table", [this] { copy(); });
  addLink("Export the table…", [this] { emit exportWanted(asOrdered(), rows_->accessibleName()); });
  QBoxLayout* column = columnIn(this);
  column->addWidget(caption_);
  column->addWidget(rows_, 1);
  column->addWidget(footer_);
  setFocusProxy(rows_);
  connectParts();
  showMessage({});
}

void TableView::connectParts() {
  // A click on a heading would otherwise select every row of that column.
  disconnect(rows_->horizontalHeader(), &QHeaderView::sectionPressed, rows_, nullptr);
  disconnect(rows_->horizontalHeader(), &QHeaderView::sectionEntered, rows_, nullptr);
  connect(rows_->horizontalHeader(), &QHeaderView::sectionClicked, this, &TableView::sortBy);
  auto* keys = new QShortcut(rows_);
  keys->setKeys({QKeySequence("Ctrl+Return"), QKeySequence("Ctrl+Enter")});
  keys->setContext(Qt::WidgetShortcut);
  connect(keys, &QShortcut::activated, this, [this] { sortBy(rows_->currentIndex().column()); });
  for (const auto signal : {&QTableView::clicked, &QTableView::activated}) {
    connect(rows_, signal, this, [this](const QModelIndex& index) {
      if (const auto& place = model_->table().place)
        emit picked(place(model_->first() + index.row()));
    });
  }
  connect(jump_, &QLineEdit::returnPressed, this, [this] {
    const std::size_t number = jump_->text().remove(',').toULongLong();
    if (number == 0) return jump_->selectAll();
    const QModelIndex index = indexOf(number - 1);
    rows_->setCurrentIndex(index);
    rows_->scrollTo(index, QAbstractItemView::PositionAtCenter);
    rows_->setFocus();
  });
  for (const LatestTask* task : {&sorting_, &copying_})
    connect(task, &LatestTask::failed, this, [this](const QString& reason) { say(reason, true); });
}

void TableView::setName(const QString& name) { rows_->setAccessibleName(name); }

void TableView::showMessage(const QString& message) {
  showTable(std::make_shared<const Table>(Table{.caption = message.toStdString()}));
}

void TableView::showTable(TablePtr table) {
  if (table == table_) return;
  table_ = std::move(table);
  std::vector<std::string> keys;
  for (const Column& column : table_->columns) keys.push_back(column.key);
  if (!keys.empty() && std::exchange(keys_, keys) != keys) order_ = table_->order;
  if (!order_) order_ = table_->order;
  caption_->setText(qt(table_->caption));
  caption_->setVisible(!table_->caption.empty());
  footer_->setVisible(!keys.empty());
  jump_->clear();
  model_->show({}, {});
  sorting_.cancel();
  if (!keys.empty()) arrange();
}

void TableView::sortBy(int column) {
  if (column < 0) return;
  const RowOrder usual{static_cast<std::size_t>(column), table_->columns[column].holdsNumbers()};
  const RowOrder reversed{usual.column, !usual.falling};
  // A third click brings back the table's own order.
  const bool third = order_ == reversed && table_->order != reversed;
  order_ = third ? table_->order : order_ == usual ? reversed : usual;
  arrange();
}

Table TableView::asOrdered() const {
  Table ordered = *table_;
  ordered.order = order_;
  return ordered;
}

void TableView::arrange() {
  sorting_.cancel();
  if (!order_) return present(*table_);
  say("Sorting…", false);
  sorting_.run([this, whole = asOrdered()](const Job& job) -> Completion {
    return [this, first = inReadingOrder(whole, kMostSortedRows, job)] { present(first); };
  });
}

void TableView::present(Table shown, std::size_t first) {
  constexpr int kLeastColumnWidth = 96;
  const int current = rows_->currentIndex().column();
  model_->show(std::move(shown), order_, first);
  for (int c = 0; c < model_->columnCount(); ++c) {
    rows_->setColumnHidden(c, table_->columns[c].heading.empty());
    const int needed = std::max(static_cast<QAbstractItemView*>(rows_)->sizeHintForColumn(c),
                                rows_->horizontalHeader()->sectionSizeHint(c));
    rows_->setColumnWidth(c,
                          std::max(needed + 12, model_->columnCount() > 6 ? 0 : kLeastColumnWidth));
  }
  if (current >= 0 && rows_->hasFocus()) rows_->setCurrentIndex(model_->index(0, current));
  rows_->verticalHeader()->setFixedWidth(
      fontMetrics().horizontalAdvance(countText(model_->table().rows)) + 28);
  jump_->setVisible(model_->rowCount() > 1000);
  const auto count = static_cast<std::size_t>(model_->rowCount());
  const QString share = shareOfRows(first, count, table_->rows);
  say(count < table_->rows ? "Showing " + share + ". Export writes them all." : share, false);
}

void TableView::say(const QString& text, bool alarming) {
  note_->setText(text);
  setRole(note_, alarming ? "warning" : "muted");
}

void TableView::copy() {
  copying_.run([this, whole = asOrdered()](const Job& job) -> Completion {
    const Table first = inReadingOrder(whole, kMostCopiedRows, job);
    return [this, text = qt(tableText(first, '\t')), count = first.rows, all = whole.rows] {
      QGuiApplication::clipboard()->setText(text);
      say("Copied " + shareOfRows(0, count, all) + '.', count < all);
    };
  });
}

void TableView::mark(std::function<bool(const Slices&)> marked) {
  model_->mark(std::move(marked), palette().highlight().color());
}

QModelIndex TableView::indexOf(std::size_t row) {
  row = std::min(row, std::max<std::size_t>(model_->table().rows, 1) - 1);
  const std::size_t first = row - row % TableModel::kMostRows;
  if (first != model_->first()) present(model_->table(), first);
  return model_->index(static_cast<int>(row - first), 0);
}

void TableView::reveal(std::size_t row) {
  if (!order_) rows_->scrollTo(indexOf(row));
}

TableView* showTableWindow(QWidget* parent, const QString& title, TablePtr table) {
  auto* dialog = new QDialog(parent);
  dialog->setWindowTitle(title);
  dialog->setObjectName("tableWindow");
  dialog->resize(960, 520);
  auto* view = new TableView(title);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  buttons->button(QDialogButtonBox::Close)->setAutoDefault(false);
  QBoxLayout* column = columnIn(dialog, 6);
  column->setContentsMargins(4, 6, 4, 10);
  buttons->setContentsMargins(0, 0, 12, 0);
  column->addWidget(view);
  column->addWidget(buttons);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  deleteOnceFinished(dialog);
  view->showTable(std::move(table));
  dialog->show();
  return view;
}

}  // namespace fibra::gui
