#pragma once

#include <functional>
#include <memory>

#include "fibra/base/kernel_rates.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/records/cluster_run.hpp"
#include "fibra/view/timeline_index.hpp"

namespace fibra::gui {

/// What was recorded of an item's making, of a job, or of one run of a bench.
struct ProfiledRun {
  QString title;
  Profile profile;
  /// May read the project file. Gives null where only the totals were recorded.
  std::function<TimelinePtr()> timeline;
  std::shared_ptr<const ClusterRun> cluster{};  ///< Set if several processes computed it.
};

/// A run with its events at hand.
struct LoadedRun {
  QString title;
  Profile profile;
  TimelineIndex index{};
  QString problem{};  ///< Why there is no timeline, if there is none.
  std::shared_ptr<const ClusterRun> cluster{};

  /// Is slow for a long run.
  static std::shared_ptr<const LoadedRun> load(const ProfiledRun& run, const Job& job = {});
};

/// The run that is shown, and perhaps one beside it.
using Runs = std::vector<std::shared_ptr<const LoadedRun>>;

/// "12.5 ms · CPU, 8 threads, AVX2 · FP64"
QString summaryOf(const Profile& profile);
/// How to read the kernels' totals if one of the runs had several processes; otherwise empty.
QString noteOnProcesses(const Runs& runs);
/// The largest of B, KiB, MiB, … of which `bytes` holds one: its size and its name.
std::pair<double, QString> byteUnitFor(std::uint64_t bytes);
/// A rate in billions a second; empty if it is not known.
QString billionsText(std::optional<double> perSecond);
/// Adds those of the kernel's rates that are known to a read-out.
void addRates(Facts& facts, const KernelRates& rates);

/// The names of the runs' kernels, and with `copies` of those too; the longest in all first.
std::vector<std::string> kernelNames(const Runs& runs, bool copies);

}  // namespace fibra::gui
