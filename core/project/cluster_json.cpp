#include "fibra/project/cluster_json.hpp"

#include <nlohmann/json.hpp>

#include "fibra/base/error.hpp"

namespace fibra {

using Json = nlohmann::json;

Json clusterJson(const ClusterRun& run) {
  Json processes = Json::array();
  for (const ProcessRun& process : run.processes) {
    processes.push_back({{"host", process.host},
                         {"device", process.device},
                         {"compute_seconds", process.computeSeconds},
                         {"transfer_seconds", process.transferSeconds},
                         {"wait_seconds", process.waitSeconds},
                         {"products", process.products},
                         {"stolen", process.stolen},
                         {"peak_bytes", process.peakBytes}});
  }
  return {{"processes", processes},       {"grid", {run.gridRows, run.gridColumns}},
          {"schedule", run.schedule},     {"reason", run.reason},
          {"bytes", run.bytes},           {"predicted_bytes", run.predictedBytes},
          {"setup_bytes", run.setupBytes}};
}

ClusterRun clusterOf(const Json& json) {
  ClusterRun run{{},
                 json.at("grid").at(0),
                 json.at("grid").at(1),
                 json.at("schedule"),
                 json.at("reason"),
                 json.at("bytes"),
                 json.at("predicted_bytes"),
                 json.at("setup_bytes")};
  for (const Json& process : json.at("processes")) {
    run.processes.push_back({process.at("host"), process.at("device"),
                             process.at("compute_seconds"), process.at("transfer_seconds"),
                             process.at("wait_seconds"), process.at("products"),
                             process.at("stolen"), process.at("peak_bytes")});
  }
  bool square = !run.bytes.empty() && run.bytes.size() == run.processes.size();
  for (const auto& row : run.bytes) square = square && row.size() == run.bytes.size();
  if (!square) throw Error("a run lacks the bytes between its processes");
  return run;
}

}  // namespace fibra
