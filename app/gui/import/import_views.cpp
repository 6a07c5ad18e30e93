#include "fibra/gui/import/import_views.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QPainter>
#include <algorithm>

#include "fibra/base/list_text.hpp"
#include "fibra/gui/import/row_lists.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/widgets/table_model.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

constexpr std::size_t kLongestCell = 300;

QWidget* modeRow(const Mode& mode, std::size_t position) {
  auto* name = new ElidedLabel(qt(mode.title(position)));
  name->setFixedWidth(170);
  QLabel* length = plainLabel(countText(mode.length));
  length->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  length->setFixedWidth(76);
  std::string range = mode.length > 0 ? mode.label(0) : "";
  if (mode.length > 1) range += " … " + mode.label(mode.length - 1);
  auto* row = new QWidget;
  QBoxLayout* parts = rowIn(row, 14);
  parts->addWidget(name);
  parts->addWidget(length);
  parts->addWidget(new ElidedLabel(qt(range), "muted"), 1);
  return row;
}

}  // namespace

void PreviewModel::setPreview(table::Preview preview) {
  beginResetModel();
  preview_ = std::move(preview);
  uses_.assign(preview_.columns.size(), {});
  endResetModel();
}

void PreviewModel::markUses(const ImportRequest& request) {
  if (uses_.empty()) return;
  uses_.assign(uses_.size(), {});
  const auto mark = [this](const std::string& column, const QString& use) {
    const int place = placeOf(preview_.columns, column);
    if (place >= 0 && !uses_[place].contains(use)) uses_[place] << use;
  };
  const std::size_t first = request.arguments.contains("files-as") ? 2 : 1;
  for (std::size_t n = 0; n < request.modes.size(); ++n)
    mark(request.modes[n].column, QString("mode %1").arg(n + first));
  if (const auto value = argument<std::string>(request.arguments, "value")) mark(*value, "value");
  for (const table::Filter& filter : request.filters) mark(filter.column, "filter");
  const auto others = splitList(argument<std::string>(request.arguments, "except").value_or(""));
  for (const table::ColumnPreview& column : preview_.columns) {
    if (request.arguments.contains("columns-as") && column.kind == table::ColumnKind::Number &&
        uses_[&column - preview_.columns.data()].isEmpty() &&
        std::ranges::count(others, column.name) == 0)
      uses_[&column - preview_.columns.data()] << "values";
  }
  emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
  if (rowCount() > 0) emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

int PreviewModel::firstUsedColumn() const {
  const auto used = std::ranges::find_if_not(uses_, &QStringList::isEmpty);
  return used == uses_.end() ? -1 : static_cast<int>(used - uses_.begin());
}

int PreviewModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(preview_.rows.size());
}

int PreviewModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(preview_.columns.size());
}

QVariant PreviewModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const auto& row = preview_.rows[index.row()];
  if (role == Qt::DisplayRole && index.column() < std::ssize(row))
    return qt(std::string_view(row[index.column()]).substr(0, kLongestCell));
  if (role == Qt::TextAlignmentRole)
    return cellAlignment(preview_.columns[index.column()].kind == table::ColumnKind::Number);
  const bool used = !uses_[index.column()].isEmpty();
  if (role == Qt::BackgroundRole && used) return QApplication::palette().highlight();
  return {};
}

QVariant PreviewModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation == Qt::Vertical || section >= columnCount()) return {};
  const table::ColumnPreview& column = preview_.columns[section];
  if (role == Qt::TextAlignmentRole) return cellAlignment(column.kind == table::ColumnKind::Number);
  const char* kind = std::array{"text", "number", "time"}.at(static_cast<std::size_t>(column.kind));
  if (role == Qt::DisplayRole)
    return QStringList{qt(column.name).simplified(), kind, uses_[section].join(", ")}.join('\n');
  if (role != Qt::ToolTipRole) return {};
  return toolTipOf(QString("%1: %2 in the first %3. Click to add it as a mode, or to remove it.")
                       .arg(qt(column.name), qt(formatCount(column.distinct, "value", "values")),
                            qt(formatCount(preview_.rowsSampled, "row", "rows"))));
}

void PreviewHeader::paintSection(QPainter* painter, const QRect& rect, int section) const {
  const QPalette colours = QApplication::palette();
  const QStringList lines = model()->headerData(section, orientation()).toString().split('\n');
  const int alignment = model()->headerData(section, orientation(), Qt::TextAlignmentRole).toInt();
  painter->fillRect(rect, lines.last().isEmpty() ? colours.base() : colours.highlight());
  painter->fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), colours.placeholderText());
  QRect line(rect.left() + 9, rect.top() + 4, rect.width() - 18, fontMetrics().height());
  const std::array inks{colours.text(), colours.placeholderText(), colours.accent()};
  for (int k = 0; k < lines.size(); ++k) {
    QFont type = font();
    type.setBold(k == 0);
    painter->setFont(type);
    painter->setPen(inks.at(k).color());
    painter->drawText(
        line, alignment,
        painter->fontMetrics().elidedText(lines[k], Qt::ElideRight, line.width() + 1));
    line.translate(0, line.height());
  }
}

QSize PreviewHeader::sectionSizeFromContents(int section) const {
  QFont bold = font();
  bold.setBold(true);
  const QString text = model()->headerData(section, orientation()).toString();
  return {QFontMetrics(bold).size(0, text).width() + 20, 3 * fontMetrics().height() + 9};
}

OutlinePanel::OutlinePanel() : state_(plainLabel({}, "muted")), content_(new QWidget) {
  setObjectName("outline");
  state_->setObjectName("outlineState");
  QBoxLayout* head = rowIn(nullptr);
  head->addWidget(plainLabel("RESULT", "heading"), 1);
  head->addWidget(state_);
  columnIn(content_, 3)->setAlignment(Qt::AlignTop);
  QBoxLayout* column = columnIn(this, 4);
  column->setContentsMargins(14, 10, 10, 8);
  column->addLayout(head);
  column->addWidget(scrolling(content_, "Result"), 1);
}

void OutlinePanel::showMessage(const QString& text) {
  clearLayout(content_->layout());
  content_->setEnabled(true);
  state_->clear();
  if (!text.isEmpty()) content_->layout()->addWidget(paragraph(text, "muted"));
}

void OutlinePanel::markStale() {
  content_->setEnabled(false);
  state_->setText("Counting…");
}

void OutlinePanel::showOutline(const ImportOutline& outline) {
  showMessage({});
  const auto add = [this](QWidget* widget) {
    content_->layout()->addWidget(widget);
    widget->show();
  };
  const TableRun& run = outline.run;
  state_->setText(outline.whole
                      ? "From all rows"
                      : "Partial: the first " + countText(run.rows) + " rows. Counting the rest…");
  const auto shape = shapeOf(outline.modes);
  add(paragraph((outline.whole ? "" : "at least ") + qt(formatShape(shape)), "figure"));
  QStringList sizes{qt(formatCount(outline.entries, "entry", "entries"))};
  if (outline.entries > 0) sizes << "density " + densityText(shape, outline.entries);
  if (!run.timeZone.empty()) sizes << "time zone: " + qt(run.timeZone);
  add(paragraph(sizes.join(" · ")));
  if (outline.absent) {
    add(paragraph(outline.absent == table::Absent::Zero
                      ? "A cell without a row is zero."
                      : "A cell without a row is unknown, and takes no part in a fit."));
  }
  auto* modes = new QWidget;
  columnIn(modes, 3)->setContentsMargins(0, 8, 0, 8);
  for (std::size_t n = 0; n < outline.modes.size(); ++n)
    modes->layout()->addWidget(modeRow(outline.modes[n], n));
  add(modes);
  add(paragraph(QString("%1 read, %2 used, %3 dropped")
                    .arg(qt(formatCount(run.rows, "row", "rows")), countText(run.rowsUsed()),
                         countText(run.rows - run.rowsUsed()))));
  for (const QString& line : droppedRowsOf(run)) add(paragraph(line, "warning"));
  for (const QString& warning : otherWarningsOf(outline.warnings, run))
    add(paragraph(warning, "muted"));
}

}  // namespace fibra::gui
