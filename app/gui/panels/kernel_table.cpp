#include "fibra/gui/panels/kernel_table.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QShortcut>
#include <QTableView>

#include "fibra/gui/panels/entries_table.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

QString ceilingsText(const char* device, const Ceilings& ceilings) {
  QString text = QString("Measured ceilings of the %1: %2 GB/s; %3 GFLOP/s in FP64, %4 in FP32")
                     .arg(device, billionsText(ceilings.bytesPerSecond),
                          billionsText(ceilings.doubleFlops), billionsText(ceilings.singleFlops));
  if (ceilings.linkBytesPerSecond > 0)
    text += QString("; link %1 GB/s").arg(billionsText(ceilings.linkBytesPerSecond));
  return text;
}

}  // namespace

KernelTable::KernelTable()
    : model_(new ProfileModel),
      table_(makeTable(model_, "Time by kernel")),
      ceilings_(paragraph({}, "muted")) {
  table_->setObjectName("kernels");
  table_->setAccessibleDescription("Enter sorts by the current column.");
  table_->verticalHeader()->hide();
  QHeaderView* header = table_->horizontalHeader();
  header->setMinimumSectionSize(40);
  header->setSectionResizeMode(QHeaderView::ResizeToContents);
  header->setSectionResizeMode(ProfileModel::Run, QHeaderView::Stretch);
  header->setSectionsClickable(true);
  header->setSortIndicator(ProfileModel::Time, Qt::DescendingOrder);
  table_->setSortingEnabled(true);
  // The style sheet's arrow would cover the end of a heading, so the model writes one.
  header->setSortIndicatorShown(false);

  auto* enter = new QShortcut(table_);
  enter->setKeys({Qt::Key_Return, Qt::Key_Enter});
  enter->setContext(Qt::WidgetShortcut);
  connect(enter, &QShortcut::activated, this, [this, header] {
    const int column = std::max(table_->currentIndex().column(), 0);
    const bool falling = header->sortIndicatorSection() == column &&
                         header->sortIndicatorOrder() == Qt::DescendingOrder;
    table_->sortByColumn(column, falling ? Qt::AscendingOrder : Qt::DescendingOrder);
    table_->setCurrentIndex(model_->index(0, column));
  });

  ceilings_->setContentsMargins(8, 4, 8, 6);
  QBoxLayout* column = columnIn(this);
  column->setContentsMargins(6, 0, 6, 0);
  column->addWidget(table_, 1);
  column->addWidget(ceilings_);
}

void KernelTable::showRuns(const Runs& runs) {
  model_->showRuns(runs);
  QStringList lines;
  bool anyGpu = false;
  for (const auto& run : runs) {
    const Profile& profile = run->profile;
    if (profile.cpu) lines << ceilingsText("CPU", *profile.cpu);
    if (profile.gpu) lines << ceilingsText("GPU", *profile.gpu);
    anyGpu = anyGpu || std::ranges::any_of(profile.kernels, &KernelTotal::onGpu);
  }
  lines.removeDuplicates();
  if (lines.isEmpty()) lines << "No ceilings were measured for this run.";
  ceilings_->setText((noteOnProcesses(runs) + ' ' + lines.join('\n')).trimmed());
  table_->horizontalHeader()->setStretchLastSection(runs.size() < 2);
  table_->setColumnHidden(ProfileModel::Device, !anyGpu);
  table_->setColumnHidden(ProfileModel::Run, runs.size() < 2);
}

}  // namespace fibra::gui
