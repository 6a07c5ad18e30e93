#include "fibra/gui/import/row_lists.hpp"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>
#include <algorithm>
#include <cmath>

#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/panels/elided_list.hpp"
#include "fibra/gui/panels/widgets.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra::gui {
namespace {

using table::Bin;
using table::ModeSpec;

/// More files than this are listed only on request.
constexpr int kMostFiles = 3;

QComboBox* columnList(const Columns& columns, const std::string& chosen) {
  auto* list = new ElidedList({}, {});
  listColumns(list, columns, chosen);
  return list;
}

/// A mode for each moment is seldom wanted.
ModeSpec modeOf(const table::ColumnPreview& column) {
  const bool days =
      column.kind == table::ColumnKind::Time && std::ranges::count(column.bins, Bin::Day) > 0;
  return {column.name, days ? Bin::Day : Bin::None};
}

void dissolveLoneGroups(std::vector<ModeSpec>& modes) {
  for (ModeSpec& mode : modes) {
    if (std::ranges::count(modes, mode.shared, &ModeSpec::shared) == 1) mode.shared = 0;
  }
}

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
    changed();
  });
}

FileList::FileList(std::vector<std::filesystem::path>& files)
    : RowList("File", "Add files…"), files_(files) {
  rebuild();
}

void FileList::choose(QWidget* parent, const std::function<void(const QStringList&)>& then) {
  chooseFilesToOpen(parent, "Choose tables",
                    {QString("Tables (%1 *.txt *.gz)").arg(kTablePatterns), "All files (*)"}, true,
                    then);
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
  auto* name = new ElidedLabel(qt(files_[row].filename().string()));
  name->setToolTip(toolTipOf(qt(files_[row].string())));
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

ModeList::ModeList(std::vector<ModeSpec>& modes, const Columns& columns)
    : RowList("Mode", "Add a mode"), modes_(modes), columns_(columns) {}

bool ModeList::canAppend() const { return !columns_.empty() && modes_.size() < kMaxOrder; }

void ModeList::append() {
  const auto unused = std::ranges::find_if(columns_, [this](const auto& column) {
    return std::ranges::count(modes_, column.name, &ModeSpec::column) == 0;
  });
  modes_.push_back(modeOf(unused != columns_.end() ? *unused : columns_.front()));
  changed(nameOf(count() - 1, "column"));
}

void ModeList::toggle(int column) {
  const auto uses = [&](const ModeSpec& mode) { return placeOf(columns_, mode.column) == column; };
  if (std::erase_if(modes_, uses) == 0 && canAppend()) modes_.push_back(modeOf(columns_[column]));
  dissolveLoneGroups(modes_);
  changed();
}

void ModeList::fillRow(int row) {
  QLabel* number = plainLabel(QString::number(row + 1), "muted");
  number->setFixedWidth(16);
  addPart(number, "number");
  addList(columnList(columns_, modes_[row].column), "column", 5, [this, row](const QVariant& name) {
    const int place = placeOf(columns_, name.toString().toStdString());
    if (place < 0) return;
    const int shared = modes_[row].shared;
    modes_[row] = modeOf(columns_[place]);
    modes_[row].shared = shared;
  });
  addBins(row);
  addSharing(row);
  for (const int step : {-1, 1}) {
    const char* part = step < 0 ? "move up" : "move down";
    const int to = row + step;
    addButton(step < 0 ? "up" : "down", part, to >= 0 && to < count(), [this, row, to, part] {
      std::swap(modes_[row], modes_[to]);
      changed(nameOf(to, to == 0 || to + 1 == count() ? "column" : part));
    });
  }
  addButton("remove", "remove", true, [this, row] {
    modes_.erase(modes_.begin() + row);
    dissolveLoneGroups(modes_);
    changed();
  });
}

void ModeList::addBins(int row) {
  const ModeSpec& mode = modes_[row];
  const int place = placeOf(columns_, mode.column);
  std::vector<Bin> bins = place >= 0 ? columns_[place].bins : std::vector<Bin>();
  if (std::ranges::count(bins, mode.bin) == 0) bins.push_back(mode.bin);
  auto* list = new ElidedList({}, {});
  for (const Bin bin : bins)
    list->addItem(qt(table::binNames()[static_cast<int>(bin)].label), static_cast<int>(bin));
  list->setCurrentIndex(list->findData(static_cast<int>(mode.bin)));
  list->setEnabled(bins.size() > 1);
  addList(list, "bins", 5, [this, row](const QVariant& bin) {
    modes_[row].bin = static_cast<Bin>(bin.toInt());
    modes_[row].width = modes_[row].bin == Bin::Width ? 10 : 0;
  });
  if (mode.bin != Bin::Width) return;

  auto* width = new QLineEdit(QString::number(mode.width, 'g', QLocale::FloatingPointShortest));
  width->setPlaceholderText("width");
  width->setFixedWidth(56);
  addPart(width, "width");
  connect(width, &QLineEdit::textChanged, this, [this, row](const QString& text) {
    const double number = text.toDouble();
    modes_[row].width = std::isfinite(number) ? number : 0;
    edited();
  });
}

void ModeList::addSharing(int row) {
  auto* list = new ElidedList({}, {});
  list->setToolTip("Two modes, such as sender and receiver, can have one set of labels");
  list->addItem("Own labels", -1);
  for (int other = 0; other < count(); ++other) {
    if (other == row) continue;
    list->addItem(QString("Same as %1").arg(other + 1), other);
    if (list->currentIndex() == 0 && modes_[row].shared != 0 &&
        modes_[other].shared == modes_[row].shared)
      list->setCurrentIndex(list->count() - 1);
  }
  list->setEnabled(count() > 1);
  addList(list, "labels", 4, [this, row](const QVariant& choice) {
    const int other = choice.toInt();
    if (other >= 0 && modes_[other].shared == 0)
      modes_[other].shared = std::ranges::max(modes_, {}, &ModeSpec::shared).shared + 1;
    modes_[row].shared = other >= 0 ? modes_[other].shared : 0;
    dissolveLoneGroups(modes_);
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
  addList(comparisons, "comparison", 3, [this, row](const QVariant& comparison) {
    filters_[row].comparison = static_cast<table::Comparison>(comparison.toInt());
  });
  auto* operand = new QLineEdit(qt(filter.operand));
  operand->setPlaceholderText(filter.comparison <= table::Comparison::Unequal ? "a, b, c"
                                                                              : "value");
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
