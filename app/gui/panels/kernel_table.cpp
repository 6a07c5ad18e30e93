#include "fibra/gui/panels/kernel_table.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QTableView>

#include "fibra/gui/widgets/table_view.hpp"
#include "fibra/gui/widgets/widgets.hpp"
#include "fibra/records/kernel_table.hpp"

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

/// With each kernel's share of its run, and that run's title.
Table kernelsOfRuns(const Runs& runs) {
  std::vector<Profile> profiles;
  std::vector<std::pair<double, std::string>> extras;
  bool anyGpu = false;
  for (const auto& run : runs) {
    const std::vector<KernelTotal>& kernels = profiles.emplace_back(run->profile).kernels;
    double seconds = 0;
    for (const KernelTotal& kernel : kernels) seconds += kernel.seconds;
    for (const KernelTotal& kernel : kernels)
      extras.emplace_back(seconds > 0 ? kernel.seconds / seconds : 0, run->title.toStdString());
    anyGpu = anyGpu || std::ranges::any_of(kernels, &KernelTotal::onGpu);
  }
  Table table = kernelTable(profiles);
  const auto named = [&](const char* key) {
    return std::ranges::find(table.columns, key, &Column::key);
  };
  if (!anyGpu) named("device")->heading.clear();
  named("limit")->at = [roof = named("limit")->at,
                        share = named("share_of_ceiling")->at](std::size_t row) {
    const Datum reached = share(row);
    const bool low = std::holds_alternative<double>(reached) && std::get<double>(reached) < 0.1;
    return low ? Datum("far below the " + std::get<std::string>(roof(row)) + " roof") : roof(row);
  };
  table.order = {static_cast<std::size_t>(named("seconds") - table.columns.begin())};
  table.columns.insert(named("seconds") + 1,
                       {"share",
                        "Share",
                        Column::Type::Share,
                        [extras](std::size_t row) { return extras[row].first; },
                        {},
                        "Of the time of all kernels and copies"});
  table.add({"run", runs.size() > 1 ? "Run" : "", Column::Type::Label,
             [extras](std::size_t row) { return extras[row].second; }});
  return table;
}

}  // namespace

KernelTable::KernelTable() : table_(new TableView("Time by kernel")) {
  table_->rows()->setObjectName("kernels");
  table_->rows()->verticalHeader()->hide();
  columnIn(this)->addWidget(table_);
}

void KernelTable::showRuns(const Runs& runs) {
  QStringList lines;
  for (const auto& run : runs) {
    if (run->profile.cpu) lines << ceilingsText("CPU", *run->profile.cpu);
    if (run->profile.gpu) lines << ceilingsText("GPU", *run->profile.gpu);
  }
  lines.removeDuplicates();
  if (lines.isEmpty()) lines << "No ceilings were measured for this run.";
  Table table = kernelsOfRuns(runs);
  table.caption = (noteOnProcesses(runs) + ' ' + lines.join('\n')).trimmed().toStdString();
  table_->showTable(std::make_shared<const Table>(std::move(table)));
}

}  // namespace fibra::gui
