#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/decompose/method.hpp"
#include "fibra/operations/describe/fact_writer.hpp"

namespace fibra {
namespace {

/// A Poisson model does not seek a least-squares fit, so only scripts get that.
void describeExplained(const FactWriter& out, const FitRun& run) {
  if (const auto share = run.devianceExplained())
    out.fact("deviance_explained", *share, "Deviance explained", formatShare(*share));
  out.fact("variance_explained", run.varianceExplained(), "Variance explained",
           run.logLikelihood ? "" : formatShare(run.varianceExplained()));
}

void describeDiagnostics(const FactWriter& out, const FitRun& run) {
  const auto measure = [&](const char* key, const char* label, std::optional<double> value,
                           int decimals) {
    out.fact(key, orNull(value), label,
             !value       ? ""
             : *value < 0 ? "below 0"
                          : formatted("{:.{}f}", *value, decimals));
  };
  if (run.lossShape)
    out.fact("loss_shape", *run.lossShape,
             findMethod(run.method).loss == &kHuberLoss ? "Huber’s threshold" : "Dispersion r",
             formatNumber(*run.lossShape, 3));
  if (const auto value = run.logLikelihood; value && !findMethod(run.method).generalised) {
    out.fact("log_likelihood", *value, "Log-likelihood",
             formatNumber(std::abs(*value) > 1e5 ? std::round(*value) : *value));
  }
  if (const auto& held = run.heldOut) {
    out.fact("held_out_error", held->error, "Held-out error", formatNumber(held->error, 4));
    out.fact("held_out_error_of_mean", held->errorOfMean, "…guessing the mean",
             formatNumber(held->errorOfMean, 4));
    out.keys({{"held_out_entries", held->entries}});
  }
  if (const auto ridge = run.ridge) out.fact("ridge", *ridge, "Ridge", formatNumber(*ridge, 2));
  measure("core_consistency", "Core consistency", run.coreConsistency, 1);
  measure("stability", "Stability", run.stability, 3);
  measure("split_half", "Split-half", run.splitHalf, 3);
  out.fact("degenerate", run.degenerate(), "Degenerate", run.degenerate() ? "yes" : "");
}

void describeStructure(const FactWriter& out, const FitRun& run) {
  Json constraints = Json::array();
  for (const auto& [kind, mode, strength] : run.constraints) {
    constraints.push_back({{"kind", kind}, {"mode", mode}, {"strength", orNull(strength)}});
    if (strength) out.row(formatted("λ, {} {}", kind, mode), formatNumber(*strength, 3));
  }
  if (!constraints.empty()) out.keys({{"constraints", constraints}});
  Json shares = Json::array();
  for (const auto& [name, weight, explained] : run.shares) {
    shares.push_back({{"name", name}, {"weight", weight}, {"variance_explained", explained}});
    out.row("…of " + name, formatShare(explained));
  }
  if (!shares.empty()) out.keys({{"coupled", shares}});
}

void describeRun(const FactWriter& out, const FitRun& run, bool hasComponents) {
  describeExplained(out, run);
  describeStructure(out, run);
  out.fact("fit", run.fit, "Fit", run.logLikelihood ? "" : formatNumber(run.fit));
  if (hasComponents) describeDiagnostics(out, run);
  out.fact("iterations", run.iterations(), "Iterations", formatCount(run.iterations()));
  out.fact("stop", keyOf(run.stop), "Ended", std::string(describeStop(run)));
  out.keys({{"absent", run.absentUnknown ? "unknown" : "zero"},
            {"fits", run.fits},
            {"start_fits", run.startFits},
            {"iteration_seconds", run.iterationSeconds}});
  if (run.logLikelihood) {
    out.keys({{"log_likelihoods", run.logLikelihoods},
              {"start_log_likelihoods", run.startLogLikelihoods},
              {"inner_iterations", run.innerIterations}});
  }
  if (const auto& search = run.search) {
    const std::size_t count = run.startFits.size();
    out.fact("starts_agreed", search->startsAgreed, "Starts agreed",
             count > 1 ? formatted("{} of {}", search->startsAgreed, count) : "");
    out.in(Section::Detail)
        .fact("search",
              Json{{"iterations", search->iterations},
                   {"reseedings", search->reseedings},
                   {"helped", search->helped}},
              "Search",
              formatted("{} in all{}", formatCount(search->iterations, "iteration", "iterations"),
                        search->reseedings > 0
                            ? formatted("; {} of {} helped", search->helped,
                                        formatCount(search->reseedings, "reseeding", "reseedings"))
                            : ""));
  }
  const std::vector<double>& starts = run.logLikelihood ? run.startLogLikelihoods : run.startFits;
  if (starts.size() < 2) return;
  const auto [worst, best] = std::ranges::minmax(starts);
  out.in(Section::Detail)
      .row("Starts", formatted("{}, with {} from {:.6f} to {:.6f}", starts.size(),
                               run.logLikelihood ? "log-likelihoods" : "fits", worst, best));
}

void describeWeights(const FactWriter& out, const std::vector<double>& weights) {
  constexpr std::size_t kWeightsShown = 10;
  std::string shown;
  for (std::size_t r = 0; r < std::min(weights.size(), kWeightsShown); ++r)
    shown += formatted("{}{:.6g}", r > 0 ? "  " : "", weights[r]);
  out.fact("weights", weights, "Weights", shown + (weights.size() > kWeightsShown ? "  …" : ""));
}

void describeSweep(const FactWriter& out, const SweepRun& sweep) {
  Json ranks = Json::array();
  for (const SweptRank& swept : sweep.ranks) {
    const FitRun& run = swept.run;
    Json& entry = ranks.emplace_back(Json{{"rank", swept.rank()},
                                          {"fit", run.fit},
                                          {"iterations", run.iterations()},
                                          {"start_fits", run.startFits},
                                          {"warnings", swept.warnings}});
    Report diagnostics;
    describeExplained({diagnostics}, run);
    describeDiagnostics({diagnostics}, run);
    std::string text;
    for (const Fact& fact : diagnostics.facts) {
      entry[fact.key] = Json::parse(fact.json);
      if (!fact.text.empty())
        text += formatted("{}{} {}", text.empty() ? "" : ", ", lowerCase(fact.label), fact.text);
    }
    out.row(formatted("At rank {}", swept.rank()), text);
  }
  out.keys({{"ranks", ranks},
            {"suggested_rank", sweep.suggestedRank ? Json(*sweep.suggestedRank) : Json()}});
  out.fact("reason", sweep.reason, "Suggestion", sweep.reason);
}

}  // namespace

void describeModel(const FactWriter& out, const Item& item) {
  const auto& [kind, ranks, weights, run, fitToData] = *item.modelFacts();
  const bool byMethod = item.isCpModel();
  const std::string absent = run && run->absentUnknown ? ", absent cells unknown" : "";
  if (!byMethod) out.row("Method", std::string(kind->title) + absent);
  if (byMethod && run)
    out.fact("method", run->method, "Method", std::string(findMethod(run->method).title) + absent);
  if (kind->sharesComponents) {
    out.fact("rank", weights.size(),
             item.record.sweep && item.record.sweep->suggestedRank ? "Suggested rank" : "Rank",
             formatCount(weights.size()));
    describeWeights(out.in(Section::Detail), weights);
  } else {
    out.fact("ranks", ranks, "Ranks", formatShape(ranks));
  }
  if (run) describeRun(out, *run, kind->sharesComponents);
  if (fitToData) out.fact("fit", *fitToData, "Fit to the data", formatNumber(*fitToData));
  if (item.record.sweep) describeSweep(out.in(Section::Detail), *item.record.sweep);
}

}  // namespace fibra
