#include "fibra/gui/profile/run.hpp"

#include <QStringList>
#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace fibra::gui {

std::shared_ptr<const LoadedRun> LoadedRun::load(const ProfiledRun& run, const Job& job) {
  auto loaded = std::make_shared<LoadedRun>(LoadedRun{run.title, run.profile});
  loaded->cluster = run.cluster;
  TimelinePtr timeline;
  try {
    timeline = run.timeline();
    if (!timeline) loaded->problem = "Only the totals of this run were recorded: see Kernels.";
  } catch (const Error& error) {
    loaded->problem = qt(error.what());
  }
  loaded->index = TimelineIndex::of(std::move(timeline), job);
  return loaded;
}

QString summaryOf(const Profile& profile) {
  if (profile.device.empty()) return timeText(profile.seconds);
  return QStringList{timeText(profile.seconds), qt(profile.device),
                     profile.singlePrecision ? "FP32" : "FP64"}
      .join(" · ");
}

QString noteOnProcesses(const Runs& runs) {
  if (std::ranges::none_of(runs, [](const auto& run) { return run->cluster != nullptr; }))
    return {};
  return "A kernel’s time is summed over the processes, so its rates are those of one process.";
}

std::pair<double, QString> byteUnitFor(std::uint64_t bytes) {
  const std::uint64_t unit = std::uint64_t{1} << (std::bit_width(bytes | 1) - 1) / 10 * 10;
  return {static_cast<double>(unit), qt(formatBytes(unit)).section(' ', -1)};
}

QString billionsText(std::optional<double> perSecond) {
  if (!perSecond) return {};
  if (*perSecond >= 100e9) return numberText(std::round(*perSecond / 1e9));
  return QString::number(*perSecond / 1e9, 'f', *perSecond < 1e9 ? 2 : 1);
}

void addRates(Facts& facts, const KernelRates& rates) {
  if (rates.bytesPerSecond) facts.emplace_back("GB/s", billionsText(rates.bytesPerSecond));
  if (rates.flopsPerSecond) facts.emplace_back("GFLOP/s", billionsText(rates.flopsPerSecond));
  if (rates.shareOfCeiling) {
    facts.emplace_back(QString("Of the %1 ceiling").arg(rates.limit),
                       percentText(*rates.shareOfCeiling));
  }
}

std::vector<std::string> kernelNames(const Runs& runs, bool copies) {
  std::map<std::string, double> seconds;
  for (const auto& run : runs) {
    for (const KernelTotal& kernel : run->profile.kernels) {
      if (copies || kernel.kind == EventKind::Kernel) seconds[kernel.name] += kernel.seconds;
    }
  }
  std::vector<std::string> names;
  names.reserve(seconds.size());
  for (const auto& [name, total] : seconds) names.push_back(name);
  std::ranges::sort(names, std::greater(), [&](const std::string& name) { return seconds[name]; });
  return names;
}

}  // namespace fibra::gui
