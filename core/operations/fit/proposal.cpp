#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/operations/cp_operation.hpp"
#include "fibra/operations/describe/fact_writer.hpp"

namespace fibra {
namespace {

/// Sparse counts are mostly ones. Ratings lie on a short scale, and mostly in its upper half.
bool looksLikeRatings(const Statistics& values, double share) {
  const double mean = values.sum / static_cast<double>(values.entries);
  return share < 0.5 && values.minimum > 0 && values.maximum >= 5 && values.maximum <= 10 &&
         mean > values.maximum / 2;
}

Outcome propose(const Call& call, const Context& /*context*/) {
  const auto [arguments, reason] = proposeCp(call.first());
  Outcome outcome;
  const FactWriter out{outcome.report};
  Json proposed;
  for (const Parameter& parameter : cpParameters(arguments)) {
    const auto found = arguments.find(parameter.name);
    if (found == arguments.end()) continue;
    proposed[parameter.name] =
        std::visit([](const auto& held) { return Json(held); }, found->second);
    out.row("--" + parameter.name, valueText(parameter, found->second));
  }
  out.keys({{"arguments", proposed}});
  out.fact("reason", reason, "Because", reason);
  return outcome;
}

}  // namespace

CpProposal proposeCp(const Item& data) {
  if (data.dataFacts() == nullptr) return {};
  const Statistics& values = data.dataFacts()->statistics;
  const double share = density(data.shape, values.entries);
  const bool positive = -values.minimum <= 0.05 * values.maximum;
  const auto withGaps = [&](const char* method, const char* reason) {
    CpProposal proposal{{{"method", method}, {"absent", "unknown"}}, reason};
    if (values.entries >= 200) proposal.arguments["holdout"] = 0.1;
    return proposal;
  };
  if (data.hasUnknownCells()) {
    return positive
               ? withGaps(
                     "nonneg",
                     "Some cells are unknown and the rest are hardly ever negative, so "
                     "non-negative CP is fitted to the known cells. It can predict the others.")
               : withGaps("als",
                          "Some cells are unknown, so the model is fitted to the known "
                          "cells. It can predict the others.");
  }
  if (looksLikeRatings(values, share)) {
    return withGaps("als",
                    "The values look like ratings, where an absent cell is unknown and not "
                    "zero. So the model is fitted to the entries alone, and can predict the rest.");
  }
  const auto whole = [](const char* method, const std::string& reason) {
    return CpProposal{{{"method", method}, {"absent", "zero"}}, reason};
  };
  if (values.counts() && values.maximum == 1 &&
      values.sum / static_cast<double>(values.entries) * share > 0.05)
    return whole("bernoulli",
                 "The values are 0 or 1, and ones are common, so Bernoulli CP suits them. It "
                 "models the odds of a 1.");
  if (values.counts()) {
    return whole("poisson",
                 "The values are counts, so Poisson CP suits them. Each component is a "
                 "kind of event, with its share at every label.");
  }
  if (values.minimum >= 0) {
    return whole("nonneg",
                 "No value is negative, so non-negative CP suits the data. Its components "
                 "only add up, which makes them easy to read.");
  }
  if (positive) {
    return whole("nonneg",
                 formatted("The values are positive but for what looks like noise, down to {}. "
                           "So non-negative CP suits them, whose components only add up.",
                           formatNumber(values.minimum, 3)));
  }
  return whole("als", "The values have both signs, so least squares suits them.");
}

Operation proposeOperation() {
  return {.key = "propose",
          .title = "Propose a method",
          .help = "Say which method of CP suits a data set, as the window does.",
          .inputs = {{"INPUT"}},
          .keys = {{"arguments", "The flags for `cp`, without their dashes, and their values"},
                   {"reason", "Why"}},
          .run = propose};
}

}  // namespace fibra
