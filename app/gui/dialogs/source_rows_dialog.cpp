#include "fibra/gui/dialogs/source_rows_dialog.hpp"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QTableView>

#include "fibra/gui/panels/entries_table.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

class RowsModel : public QAbstractTableModel {
 public:
  void show(table::SourceRows rows) {
    beginResetModel();
    found_ = std::move(rows);
    endResetModel();
  }

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(found_.rows.size());
  }
  int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(found_.headings.size());
  }
  QVariant data(const QModelIndex& index, int role) const override {
    if (!index.isValid() || role != Qt::DisplayRole) return {};
    return qt(found_.rows[index.row()][index.column()]);
  }
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    if (role == Qt::TextAlignmentRole) return cellAlignment(orientation == Qt::Vertical);
    if (role != Qt::DisplayRole) return {};
    return orientation == Qt::Vertical ? countText(section + 1) : qt(found_.headings[section]);
  }

 private:
  table::SourceRows found_;
};

QString outcomeText(const table::SourceRows& rows, const QString& what) {
  QString text =
      QString("%1 went into %2.")
          .arg(rows.found == 0 ? "No row" : qt(formatCount(rows.found, "row", "rows")), what);
  if (rows.found > rows.rows.size())
    text += QString(" These are the first %1.").arg(countText(rows.rows.size()));
  return text;
}

}  // namespace

void SourceRowsDialog::showFor(QWidget* parent, const QString& what, Search search) {
  auto* dialog = new SourceRowsDialog(parent, what, std::move(search));
  deleteOnceFinished(dialog);
  dialog->show();
}

SourceRowsDialog::SourceRowsDialog(QWidget* parent, const QString& what, Search search)
    : QDialog(parent) {
  setWindowTitle("Source rows");
  setObjectName("sourceRows");
  resize(960, 520);
  QLabel* status = paragraph("Reading the file again…");
  auto* model = new RowsModel;
  QTableView* rows = makeTable(model, "Source rows");
  rows->setObjectName("preview");
  rows->horizontalHeader()->setSectionResizeMode(QHeaderView::Interactive);
  rows->horizontalHeader()->setMinimumSectionSize(40);
  rows->horizontalHeader()->setMaximumSectionSize(420);
  rows->horizontalHeader()->setResizeContentsPrecision(60);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QBoxLayout* column = columnIn(this, 12);
  column->setContentsMargins(18, 16, 18, 14);
  for (QWidget* part : QWidgetList{status, rows, buttons}) column->addWidget(part);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

  connect(&poll_, &QTimer::timeout, status, [this, status] {
    const Progress now = progress_.get();
    if (now.fraction) {
      status->setText(QString("Reading the file again: %1, %2")
                          .arg(percentText(*now.fraction, 0), qt(now.activity)));
    }
  });
  connect(&searching_, &LatestTask::failed, status, [this, status, rows](const QString& reason) {
    poll_.stop();
    status->setText(reason);
    setRole(status, "warning");
    rows->setEnabled(false);
  });
  poll_.start(250);
  searching_.run([=, this, search = std::move(search)](const Job& job) -> Completion {
    const auto found = std::make_shared<table::SourceRows>(
        search({job.stop, [this](const Progress& now) { progress_.set(now); }}));
    return [=, this] {
      poll_.stop();
      status->setText(outcomeText(*found, what));
      model->show(std::move(*found));
      rows->resizeColumnsToContents();
    };
  });
}

}  // namespace fibra::gui
