#include "fibra/gui/import/row_lists.hpp"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>
#include <algorithm>

#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/elided_list.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

/// More files than this are listed only on request.
constexpr int kMostFiles = 3;

}  // namespace

int placeOf(const Columns& columns, const std::string& name) {
  for (const auto letterCase : {Qt::CaseSensitive, Qt::CaseInsensitive}) {
    for (int k = 0; k < std::ssize(columns); ++k) {
      if (qt(columns[k].name).compare(qt(name), letterCase) == 0) return k;
    }
  }
  const int number = qt(name).toInt();
  return number >= 1 && number <= std::ssize(columns) ? number - 1 : -1;
}

void listColumns(QComboBox* list, const Columns& columns, const std::string& chosen) {
  list->clear();
  for (const auto& column : columns) list->addItem(qt(column.name), qt(column.name));
  const int place = placeOf(columns, chosen);
  if (place < 0 && !chosen.empty())
    list->addItem(qt(columns.empty() ? chosen : chosen + " (missing)"), qt(chosen));
  list->setCurrentIndex(place >= 0 ? place : list->findData(qt(chosen)));
}

QComboBox* columnList(const Columns& columns, const std::string& chosen) {
  auto* list = new ElidedList({}, {});
  listColumns(list, columns, chosen);
  return list;
}

RowList::RowList(const QString& noun, const QString& addText)
    : noun_(noun), rows_(columnIn(nullptr, 4)), add_(new QPushButton(addText)) {
  setRole(add_, "link");
  add_->setAutoDefault(false);
  QBoxLayout* column = columnIn(this, 2);
  column->addLayout(rows_);
  column->addWidget(add_, 0, Qt::AlignLeft);
  connect(add_, &QPushButton::clicked, this, [this] { append(); });
}

QString RowList::nameOf(int row, const char* part) const {
  return QString("%1 %2 %3").arg(noun_, QString::number(row + 1), part);
}

void RowList::rebuild(const QString& focus) {
  const QWidget* focused = window()->focusWidget();
  const bool inRow = focused != add_ && isAncestorOf(focused);
  const QString wanted = focus.isEmpty() && inRow ? focused->objectName() : focus;
  if (inRow) add_->setFocus();
  for (QWidget* old : findChildren<QWidget*>()) old->setObjectName({});
  clearLayout(rows_);
  add_->setEnabled(true);
  last_ = add_;
  for (int row = 0; row < count(); ++row) {
    auto* parts = new QWidget(this);
    filling_ = rowIn(parts, 4);
    rows_->addWidget(parts);
    fillRow(row);
    parts->show();
  }
  if (last_ != add_) setTabOrder(last_, add_);
  if (auto* part = wanted.isEmpty() ? nullptr : findChild<QWidget*>(wanted)) part->setFocus();
  add_->setEnabled(canAppend());
}

void RowList::changed(const QString& focus) {
  rebuild(focus);
  edited();
}

void RowList::addPart(QWidget* widget, const char* part, int stretch) {
  filling_->addWidget(widget, stretch);
  widget->setObjectName(nameOf(rows_->count() - 1, part));
  if ((widget->focusPolicy() & Qt::TabFocus) == 0) return;
  widget->setAccessibleName(widget->objectName());
  setTabOrder(std::exchange(last_, widget), widget);
}

void RowList::addButton(const char* icon, const char* part, bool enabled,
                        const std::function<void()>& action) {
  auto* button = new QToolButton;
  button->setIcon(QIcon(QString(":/icons/%1.svg").arg(icon)));
  button->setIconSize({12, 12});
  button->setFixedSize(22, 24);
  setRole(button, "link");
  addPart(button, part);
  button->setText(button->objectName());
  button->setToolTip(button->objectName());
  button->setEnabled(enabled);
  connect(button, &QToolButton::clicked, this, action);
}

void RowList::addList(QComboBox* list, const char* part, int stretch,
                      const std::function<void(const QVariant&)>& chosen) {
  addPart(list, part, stretch);
  connect(list, &QComboBox::currentIndexChanged, this, [this, list, chosen] {
    chosen(list->currentData());
    edited();
  });
}

FileList::FileList(std::vector<std::filesystem::path>& files)
    : RowList("File", "Add files…"), files_(files) {
  rebuild();
}

void FileList::choose(QWidget* parent, const std::function<void(const QStringList&)>& then) {
  chooseFilesToOpen(parent, "Choose tables",
                    {QString("Tables (%1 *.txt *.dat *.gz)").arg(kTablePatterns), "All files (*)"},
                    true, then);
}

int FileList::count() const {
  const auto all = static_cast<int>(files_.size());
  return unfolded_ ? all : std::min(all, kMostFiles);
}

void FileList::fillRow(int row) {
  if (const auto rest = std::ssize(files_) - row; row + 1 == count() && rest > 1) {
    auto* more = new QPushButton(QString("and %1 more").arg(rest));
    setRole(more, "link");
    more->setAutoDefault(false);
    addPart(more, "and the rest");
    connect(more, &QPushButton::clicked, this, [this, row] {
      unfolded_ = true;
      rebuild(nameOf(row, "remove"));
    });
    return;
  }
  auto* name = new ElidedLabel(QString::fromStdU16String(files_[row].filename().u16string()));
  name->setToolTip(toolTipOf(QString::fromStdU16String(files_[row].u16string())));
  addPart(name, "name", 1);
  addButton("remove", "remove", true, [this, row] {
    files_.erase(files_.begin() + row);
    changed();
  });
}

void FileList::append() {
  choose(this, [this](const QStringList& paths) {
    for (const QString& path : paths) {
      if (std::ranges::count(files_, pathOf(path)) == 0) files_.push_back(pathOf(path));
    }
    changed();
  });
}

FilterList::FilterList(std::vector<table::Filter>& filters, const Columns& columns)
    : RowList("Filter", "Add a filter"), filters_(filters), columns_(columns) {}

void FilterList::append() {
  filters_.push_back({columns_.front().name, table::Comparison::Equal, {}});
  changed(nameOf(count() - 1, "column"));
}

void FilterList::fillRow(int row) {
  const table::Filter& filter = filters_[row];
  addList(columnList(columns_, filter.column), "column", 4, [this, row](const QVariant& name) {
    filters_[row].column = name.toString().toStdString();
  });
  auto* comparisons = new QComboBox;
  for (const auto& name : table::comparisonNames())
    comparisons->addItem(qt(name.label), static_cast<int>(name.comparison));
  comparisons->setCurrentIndex(static_cast<int>(filter.comparison));
  auto* operand = new QLineEdit(qt(filter.operand));
  const auto compare = [this, row, operand](const QVariant& comparison) {
    filters_[row].comparison = static_cast<table::Comparison>(comparison.toInt());
    const bool takesList = filters_[row].comparison <= table::Comparison::Unequal;
    operand->setPlaceholderText(takesList ? "a, b, c" : "value");
  };
  compare(comparisons->currentData());
  addList(comparisons, "comparison", 3, compare);
  addPart(operand, "value", 5);
  connect(operand, &QLineEdit::textChanged, this, [this, row](const QString& text) {
    filters_[row].operand = text.trimmed().toStdString();
    edited();
  });
  addButton("remove", "remove", true, [this, row] {
    filters_.erase(filters_.begin() + row);
    changed();
  });
}

}  // namespace fibra::gui
