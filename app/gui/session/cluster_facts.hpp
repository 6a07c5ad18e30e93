#pragma once

#include "fibra/gui/plots/text.hpp"
#include "fibra/operations/devices/placement.hpp"
#include "fibra/records/cluster_run.hpp"

/// What the window says of jobs on several processes.
namespace fibra::gui {

/// The processes, their grid and schedule, and the bytes that moved.
Facts clusterFactsOf(const ClusterRun& run);

/// As `planText`, for arguments that may ask for several processes. Throws if they are all to run
/// on this computer, and do not fit.
QString planTextFor(const Arguments& arguments, const MemoryPlan& memory, const std::string& device,
                    const DeviceReason& reason);

}  // namespace fibra::gui
