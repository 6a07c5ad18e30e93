#include "fibra/cli/report.hpp"

#include <algorithm>
#include <iostream>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/operations/devices/placement.hpp"
#include "fibra/operations/models/cells.hpp"
#include "fibra/project/cluster_json.hpp"
#include "fibra/project/profile_json.hpp"
#include "fibra/records/expression_run.hpp"

namespace fibra::cli {
namespace {

void describeProduct(Report& report, const ProductRun& run) {
  report.json.update({{"kernel", run.kernel},
                      {"streamed", run.streamed},
                      {"device", run.onGpu ? "gpu" : "cpu"},
                      {"device_name", run.device},
                      {"layout", run.layout}});
  report.rows.insert(report.rows.end(), {{"Kernel", run.kernel},
                                         {"Device", formatted("{}; {}", run.device, run.layout)}});
}

void describeCluster(Report& report, const ClusterRun& run) {
  report.json["bytes_moved"] = run.bytesMoved();
  report.json["cluster"] = clusterJson(run);
  if (!run.schedule.empty()) report.json["schedule"] = run.schedule;
  if (!run.reason.empty()) report.rows.emplace_back("Schedule", run.reason);
  report.rows.emplace_back(
      "Moved", formatted("{} between processes; the cost model gives {}",
                         formatBytes(run.bytesMoved()), formatBytes(run.predictedBytes)));
}

void describeData(Report& report, const Item& item) {
  const auto& [statistics, reading, absentUnknown] = *item.dataFacts();
  const double share = density(item.shape, statistics.entries);
  const bool noneFinite = statistics.nonFinite > 0 && statistics.nonFinite == statistics.entries;
  describeModes(report, modesOf(item));
  report.json.update({{"entries", statistics.entries},
                      {"sum", statistics.sum},
                      {"norm", statistics.norm},
                      {"minimum", noneFinite ? Json() : Json(statistics.minimum)},
                      {"maximum", noneFinite ? Json() : Json(statistics.maximum)},
                      {"density", share},
                      {"format", reading.format},
                      {"duplicates", reading.duplicates},
                      {"index_base", reading.indexBase},
                      {"absent", absentUnknown ? "unknown" : "zero"},
                      {"non_finite", statistics.nonFinite}});
  report.rows.insert(
      report.rows.end(),
      {{"Entries", formatCount(statistics.entries)},
       {"Density", formatNumber(100 * share, 3) + "%"},
       {"Values", noneFinite ? "all NaN or infinite"
                             : formatted("{} to {}", formatNumber(statistics.minimum),
                                         formatNumber(statistics.maximum))},
       {"Sum", formatNumber(statistics.sum, 9)},
       {"Norm", formatNumber(statistics.norm, 9)}});
  if (item.expression && item.expression->isNumber()) {
    report.json.update(
        {{"shape", Json::array()}, {"modes", Json::array()}, {"value", statistics.sum}});
    report.rows = {{"Value", formatNumber(statistics.sum, 15)}};
  }
  if (absentUnknown) report.rows.emplace_back("Absent cells", "unknown");
  if (item.expression) return;
  if (item.product) return describeProduct(report, *item.product);
  report.rows.emplace_back("Read as", reading.format);
}

}  // namespace

void describeModes(Report& report, const Modes& modes) {
  const Shape shape = shapeOf(modes);
  report.json["shape"] = shape;
  report.rows.emplace_back("Shape", formatShape(shape));
  std::string titles;
  for (std::size_t n = 0; n < modes.size(); ++n) {
    report.json["modes"].push_back({{"name", modes[n].name},
                                    {"length", modes[n].length},
                                    {"labelled", modes[n].labels != nullptr}});
    titles += (n == 0 ? "" : " × ") + modes[n].title(n);
  }
  if (std::ranges::any_of(modes, [](const Mode& mode) { return !mode.name.empty(); }))
    report.rows.emplace_back("Modes", titles);
}

void describeReason(Report& report, const DeviceReason& reason) {
  const auto device =
      std::ranges::find(report.rows, "Device", &std::pair<std::string, std::string>::first);
  if (reason.text.empty() || device == report.rows.end()) return;
  report.json["device_reason"] = reason.text;
  report.json["device_estimate"] = estimateJson(reason);
  if (reason.text != kAskedFor) report.rows.emplace(device + 1, "Why there", reason.text);
}

void Report::warn(const std::vector<std::string>& more) {
  warnings.insert(warnings.end(), more.begin(), more.end());
}

void Report::describe(const Item& item) {
  json["kind"] = kindOf(item);
  (item.dataFacts() != nullptr ? describeData : describeModel)(*this, item);
  if (item.profile) describeReason(*this, item.profile->deviceReason);
  if (item.cluster) describeCluster(*this, *item.cluster);
  warn(item.warnings);
}

void Report::print(bool asJson) const {
  for (const std::string& warning : warnings) std::cerr << "Warning: " << warning << '\n';
  if (asJson) {
    Json whole = json;
    whole["warnings"] = warnings;
    std::cout << whole.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
  } else {
    std::size_t width = 0;
    for (const auto& [name, value] : rows) width = std::max(width, name.size());
    for (const auto& [name, value] : rows)
      std::cout << formatted("{:{}}  {}\n", name, width, value);
  }
  if (!std::cout.flush()) throw Error("The result could not be written to standard output.");
}

}  // namespace fibra::cli
