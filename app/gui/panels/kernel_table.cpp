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
  for (const MemoryLevel& level : ceilings.levels)
    text += QString("; %1 %2 GB/s, gathered %3")
                .arg(qt(level.name), billionsText(level.streamed), billionsText(level.gathered));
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
  named("name")->at = [name = named("name")->at, mode = named("mode")->at](std::size_t row) {
    const std::string number = formatDatum(mode(row), Column::Type::Count);
    return std::get<std::string>(name(row)) + (number.empty() ? "" : ", mode " + number);
  };
  const auto moveAfter = [&](const char* key, const char* before) {
    const Column column = *named(key);
    table.columns.erase(named(key));
    table.columns.insert(named(before) + 1, column);
  };
  moveAfter("cause", "seconds");
  moveAfter("gb_ceiling", "gb_per_second");
  moveAfter("least_gb_per_second", "gb_ceiling");
  moveAfter("least_gb_ceiling", "least_gb_per_second");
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
    if (const std::string verdict = verdictOf(run->profile); !verdict.empty()) lines << qt(verdict);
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
