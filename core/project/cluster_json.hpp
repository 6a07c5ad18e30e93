#pragma once

#include <nlohmann/json_fwd.hpp>

#include "fibra/records/cluster_run.hpp"

/// A run on several processes, as the manifest and the command line have it.
namespace fibra {

nlohmann::json clusterJson(const ClusterRun& run);
ClusterRun clusterOf(const nlohmann::json& json);

}  // namespace fibra
