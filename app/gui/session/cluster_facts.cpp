#include "fibra/gui/session/cluster_facts.hpp"

#include <algorithm>
#include <set>

#include "fibra/gui/session/item_facts.hpp"
#include "fibra/operations/cluster/mpirun.hpp"
#include "fibra/operations/cluster/parameters.hpp"

namespace fibra::gui {
namespace {

QString scheduleTitle(const std::string& key) {
  for (const Parameter& parameter : withClusterParameters({}, false)) {
    const auto found = std::ranges::find(parameter.choices, key, &Choice::key);
    if (found != parameter.choices.end()) return qt(found->label);
  }
  return qt(key);
}

}  // namespace

Facts clusterFactsOf(const ClusterRun& run) {
  std::set<std::string> hosts;
  for (const ProcessRun& process : run.processes) hosts.insert(process.host);
  Facts facts{{"Processes", countText(run.processes.size()) + ", on " +
                                qt(formatCount(hosts.size(), "computer", "computers"))}};
  if (!run.schedule.empty()) {
    facts.emplace_back("Grid", countText(run.gridRows) + " × " + countText(run.gridColumns));
    facts.emplace_back("Schedule", scheduleTitle(run.schedule));
  }
  facts.emplace_back("Bytes moved", qt(formatBytes(run.bytesMoved())));
  facts.emplace_back("…predicted", qt(formatBytes(run.predictedBytes)));
  facts.emplace_back("Moved in set-up", qt(formatBytes(run.setupBytes)));
  return facts;
}

QString planTextFor(const Arguments& arguments, const MemoryPlan& memory, const std::string& device,
                    const DeviceReason& reason) {
  if (!arguments.contains("processes")) return planText(memory, device, reason);
  const auto hostFile = argument<std::string>(arguments, "hostfile");
  const bool elsewhere = hostFile && namesOtherHosts(*hostFile);
  const QString need =
      QString("Needs at least %1 of memory %2")
          .arg(qt(formatBytes(memory.bytes)),
               elsewhere ? "for each process."
                         : "in all; " + qt(formatBytes(memory.availableBytes)) + " is available.");
  if (!elsewhere && memory.bytes > memory.availableBytes) throw Error(need.toStdString());
  return need + "\nRuns on: " + qt(device) + '.';
}

}  // namespace fibra::gui
