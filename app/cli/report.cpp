#include "fibra/cli/report.hpp"

#include <algorithm>
#include <iostream>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"

namespace fibra::cli {
namespace {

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

void describeProduct(Report& report, const ProductRun& run) {
  report.json.update({{"kernel", run.kernel},
                      {"streamed", run.streamed},
                      {"device", run.onGpu ? "gpu" : "cpu"},
                      {"device_name", run.device},
                      {"layout", run.layout}});
  report.rows.insert(report.rows.end(), {{"Kernel", run.kernel},
                                         {"Device", formatted("{}; {}", run.device, run.layout)}});
}

void describeData(Report& report, const Item& item) {
  const auto& [statistics, reading] = *item.dataFacts();
  const double share = density(item.shape, statistics.entries);
  const bool noneFinite = statistics.nonFinite > 0 && statistics.nonFinite == statistics.entries;
  describeModes(report, item.tensor()->modes());
  report.json.update({{"entries", statistics.entries},
                      {"sum", statistics.sum},
                      {"norm", statistics.norm},
                      {"minimum", noneFinite ? Json() : Json(statistics.minimum)},
                      {"maximum", noneFinite ? Json() : Json(statistics.maximum)},
                      {"density", share},
                      {"format", reading.format},
                      {"duplicates", reading.duplicates},
                      {"index_base", reading.indexBase},
                      {"absent", reading.absentUnknown ? "unknown" : "zero"},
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
  if (reading.absentUnknown) report.rows.emplace_back("Absent cells", "unknown");
  if (item.product) return describeProduct(report, *item.product);
  report.rows.emplace_back("Read as", reading.format);
}

void describeRun(Report& report, const CpRun& run) {
  report.json.update({{"fit", run.fit},
                      {"variance_explained", run.varianceExplained()},
                      {"iterations", run.iterations()},
                      {"stop", keyOf(run.stop)},
                      {"streamed", run.streamed},
                      {"device", run.onGpu ? "gpu" : "cpu"},
                      {"device_name", run.device},
                      {"layout", run.layout},
                      {"fits", run.fits},
                      {"start_fits", run.startFits},
                      {"iteration_seconds", run.iterationSeconds}});
  report.rows.insert(
      report.rows.end(),
      {{"Fit", formatted("{:.6f}", run.fit)},
       {"Variance explained", formatted("{:.2f}%", 100 * run.varianceExplained())},
       {"Iterations", formatted("{}; {}", formatCount(run.iterations()), describe(run.stop))},
       {"Device", formatted("{}; {}", run.device, run.layout)}});
  if (run.startFits.size() > 1) {
    const auto [worst, best] = std::ranges::minmax(run.startFits);
    report.rows.emplace_back("Starts", formatted("{}, with fits from {:.6f} to {:.6f}",
                                                 run.startFits.size(), worst, best));
  }
}

void describeModel(Report& report, const Item& item) {
  constexpr std::size_t kWeightsShown = 10;
  const auto& [weights, run] = *item.modelFacts();
  describeModes(report, item.model()->modes);
  report.json.update({{"rank", weights.size()}, {"weights", weights}});
  std::string shown;
  for (std::size_t r = 0; r < std::min(weights.size(), kWeightsShown); ++r)
    shown += formatted("{:.6g}  ", weights[r]);
  shown.resize(shown.size() - 2);
  report.rows.emplace_back("Rank", formatCount(weights.size()));
  report.rows.emplace_back("Weights", shown + (weights.size() > kWeightsShown ? "  …" : ""));
  if (run) describeRun(report, *run);
  if (item.fitToData) {
    report.json["fit"] = *item.fitToData;
    if (!run) report.rows.emplace_back("Fit", formatted("{:.6f}", *item.fitToData));
  }
}

}  // namespace

void Report::warn(const std::vector<std::string>& more) {
  warnings.insert(warnings.end(), more.begin(), more.end());
}

void Report::describe(const Item& item) {
  json["kind"] = item.dataFacts() != nullptr ? "tensor" : "cp";
  (item.dataFacts() != nullptr ? describeData : describeModel)(*this, item);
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
