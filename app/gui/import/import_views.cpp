#include "fibra/gui/import/import_views.hpp"

#include <QApplication>
#include <QBoxLayout>

#include "fibra/gui/import/row_lists.hpp"
#include "fibra/gui/models/item_facts.hpp"
#include "fibra/gui/models/tables.hpp"
#include "fibra/gui/panels/widgets.hpp"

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
  for (std::size_t n = 0; n < request.modes.size(); ++n)
    mark(request.modes[n].column, QString("mode %1").arg(n + 1));
  if (const auto value = argument<std::string>(request.arguments, "value")) mark(*value, "value");
  for (const table::Filter& filter : request.filters) mark(filter.column, "filter");
  emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
  if (rowCount() > 0) emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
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
  if (!run.timeZone.empty()) sizes << "times in " + qt(run.timeZone);
  add(paragraph(sizes.join(" · ")));
  for (std::size_t n = 0; n < outline.modes.size(); ++n) add(modeRow(outline.modes[n], n));
  add(paragraph(QString("%1 read, %2 used, %3 dropped")
                    .arg(qt(formatCount(run.rows, "row", "rows")), countText(run.rowsUsed()),
                         countText(run.rows - run.rowsUsed()))));
  for (const QString& line : droppedRowsOf(run)) add(paragraph(line, "warning"));
  for (const std::string& warning : outline.warnings) add(paragraph(qt(warning), "muted"));
}

}  // namespace fibra::gui
