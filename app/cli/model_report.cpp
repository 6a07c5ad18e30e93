#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/cli/report.hpp"
#include "fibra/operations/models/cells.hpp"

namespace fibra::cli {
namespace {

Json orNull(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json diagnosticsOf(const FitRun& run) {
  Json json{{"core_consistency", orNull(run.coreConsistency)},
            {"stability", orNull(run.stability)},
            {"split_half", orNull(run.splitHalf)},
            {"degenerate", run.degenerate()}};
  if (run.logLikelihood) json["log_likelihood"] = *run.logLikelihood;
  if (const auto& held = run.heldOut) {
    json.update({{"held_out_error", held->error},
                 {"held_out_error_of_mean", held->errorOfMean},
                 {"held_out_entries", held->entries}});
  }
  return json;
}

/// As people read them, with an empty text for each that the run lacks.
std::vector<std::pair<std::string, std::string>> diagnosticRows(const FitRun& run) {
  const auto shown = [](const std::optional<double>& value, int decimals) {
    return value ? formatted("{:.{}f}", *value, decimals) : "";
  };
  return {{"Log-likelihood", run.logLikelihood ? formatNumber(*run.logLikelihood, 9) : ""},
          {"Held-out error", run.heldOut ? formatNumber(run.heldOut->error, 4) : ""},
          {"Core consistency",
           run.coreConsistency.value_or(0) < -999 ? "below -999" : shown(run.coreConsistency, 1)},
          {"Stability", shown(run.stability, 3)},
          {"Split-half", shown(run.splitHalf, 3)}};
}

void describeCpRun(Report& report, const FitRun& run) {
  report.json["method"] = keyOf(run.method);
  report.json.update(diagnosticsOf(run));
  if (run.logLikelihood) {
    report.json.update({{"log_likelihoods", run.logLikelihoods},
                        {"start_log_likelihoods", run.startLogLikelihoods},
                        {"inner_iterations", run.innerIterations}});
  }
  report.rows.emplace_back("Method", methodTitle(run));
  for (const auto& row : diagnosticRows(run)) {
    if (!row.second.empty()) report.rows.push_back(row);
  }
}

void describeRun(Report& report, const FitRun& run) {
  report.json.update({{"fit", run.fit},
                      {"absent", run.absentUnknown ? "unknown" : "zero"},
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
       {"Iterations", formatted("{}; {}", formatCount(run.iterations()), describeStop(run))},
       {"Device", formatted("{}; {}", run.device, run.layout)}});
  if (run.startFits.size() < 2) return;
  const auto [worst, best] =
      std::ranges::minmax(run.logLikelihood ? run.startLogLikelihoods : run.startFits);
  report.rows.emplace_back("Starts",
                           formatted("{}, with {} from {:.6f} to {:.6f}", run.startFits.size(),
                                     run.logLikelihood ? "log-likelihoods" : "fits", worst, best));
}

void describeWeights(Report& report, const std::vector<double>& weights) {
  constexpr std::size_t kWeightsShown = 10;
  report.json.update({{"rank", weights.size()}, {"weights", weights}});
  std::string shown;
  for (std::size_t r = 0; r < std::min(weights.size(), kWeightsShown); ++r)
    shown += formatted("{:.6g}  ", weights[r]);
  shown.resize(shown.size() - 2);
  report.rows.emplace_back("Rank", formatCount(weights.size()));
  report.rows.emplace_back("Weights", shown + (weights.size() > kWeightsShown ? "  …" : ""));
}

void describeSweep(Report& report, const SweepRun& sweep) {
  for (const SweptRank& swept : sweep.ranks) {
    Json entry{{"rank", swept.rank()},
               {"fit", swept.run.fit},
               {"iterations", swept.run.iterations()},
               {"start_fits", swept.run.startFits},
               {"warnings", swept.warnings}};
    entry.update(diagnosticsOf(swept.run));
    report.json["ranks"].push_back(entry);
    std::string text = formatted("fit {:.6f}", swept.run.fit);
    for (const auto& [name, value] : diagnosticRows(swept.run)) {
      if (!value.empty()) text += formatted(", {} {}", lowerCase(name), value);
    }
    report.rows.emplace_back(formatted("At rank {}", swept.rank()),
                             text + (swept.run.degenerate() ? ", degenerate" : ""));
  }
  report.json.update({{"suggested_rank", sweep.suggestedRank}, {"reason", sweep.reason}});
  report.rows.emplace_back("Suggestion", sweep.reason);
}

}  // namespace

void describeModel(Report& report, const Item& item) {
  const auto& [weights, run] = *item.modelFacts();
  describeModes(report, modesOf(item));
  if (item.isTucker()) {
    report.json["ranks"] = item.tuckerRanks;
    report.rows.emplace_back("Core", formatShape(item.tuckerRanks));
    if (run && run->absentUnknown) report.rows.emplace_back("Absent cells", "unknown");
  } else {
    describeWeights(report, weights);
    if (run) describeCpRun(report, *run);
  }
  if (run) describeRun(report, *run);
  if (item.sweep) describeSweep(report, *item.sweep);
  if (item.fitToData) {
    report.json["fit"] = *item.fitToData;
    if (!run) report.rows.emplace_back("Fit", formatted("{:.6f}", *item.fitToData));
  }
}

}  // namespace fibra::cli
