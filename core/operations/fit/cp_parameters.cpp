#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/operations/cluster/parameters.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/fit/tucker_operation.hpp"

namespace fibra {
namespace {

using Whole = std::int64_t;

bool says(const Arguments& arguments, std::string_view name, const char* key) {
  const auto found = arguments.find(name);
  return found != arguments.end() && found->second == Value(key);
}

Parameter& rowOf(std::vector<Parameter>& table, std::string_view name) {
  return *std::ranges::find(table, name, &Parameter::name);
}

void removeRows(std::vector<Parameter>& table, std::initializer_list<std::string_view> names) {
  std::erase_if(table,
                [&](const Parameter& row) { return std::ranges::count(names, row.name) > 0; });
}

Parameter ranksParameter(const char* help, std::optional<Value> suggestion = {}) {
  return {.name = "ranks",
          .type = ParameterType::Text,
          .label = "Ranks",
          .help = help,
          .required = true,
          .suggestion = std::move(suggestion)};
}

/// `own`, and then those that only CP has.
std::vector<Parameter> withMethodParameters(std::vector<Parameter> own) {
  using enum ParameterType;
  const std::vector<Parameter> more{
      {.name = "fixed",
       .type = Text,
       .label = "Fixed modes",
       .help = "Keep the starting model's factors of these modes, by name or number, and fit the "
               "rest. This applies a model to new data.",
       .advanced = true},
      {.name = "nonneg-modes",
       .type = Text,
       .label = "Non-negative modes",
       .help = "For the non-negative method: by name or number. Unless set: all.",
       .advanced = true},
      {.name = "inner-iters",
       .type = Integer,
       .label = "Inner iterations",
       .help = "The most updates of a mode in each iteration. Unless set: 10 for Poisson CP, and 2 "
               "to 10 for non-negative CP.",
       .minimum = 1,
       .maximum = 1000,
       .advanced = true},
      {.name = "ridge",
       .type = Real,
       .label = "Ridge",
       .help = "For unknown cells: keeps the factors small, so that the model predicts better from "
               "few entries. Try 0.1 to 3. Unless set: 0, or in a sweep 0.1.",
       .minimum = 0,
       .maximum = 1e6},
      {.name = "holdout",
       .type = Real,
       .label = "Share held out",
       .help = "For unknown cells: the share of the entries, such as 0.1, that is kept out of the "
               "fit to test its predictions.",
       .minimum = 0,
       .maximum = 0.9},
      {.name = "split-half",
       .type = ParameterType::Mode,
       .label = "Split-half along",
       .help = "Also fit the odd and the even indices of this mode apart, and score how well the "
               "two models agree.",
       .advanced = true},
  };
  own.insert(own.end(), more.begin(), more.end());
  return own;
}

/// Sparse counts are mostly ones. Ratings lie on a short scale, and mostly in its upper half.
bool looksLikeRatings(const Statistics& values, double share) {
  const double mean = values.sum / static_cast<double>(values.entries);
  return share < 0.5 && values.minimum > 0 && values.maximum >= 5 && values.maximum <= 10 &&
         mean > values.maximum / 2;
}

}  // namespace

Parameters cpParameters() {
  using enum ParameterType;
  static const std::vector<Parameter> own = withDeviceParameters(withMethodParameters({
      {.name = "rank",
       .type = Integer,
       .label = "Rank",
       .help = "The number of components.",
       .required = true,
       .suggestion = Whole{8},
       .minimum = 1,
       .maximum = 10'000},
      {.name = "method",
       .type = Choice,
       .label = "Method",
       .help = "How the model is fitted.",
       .defaultValue = "als",
       .choices = {{"als", "Least squares (CP-ALS)"},
                   {"nonneg", "Non-negative"},
                   {"poisson", "Poisson, for counts"}}},
      {.name = "absent",
       .type = Choice,
       .label = "Absent cells are",
       .help = "What a cell without an entry stands for. Unless set: unknown if the file says so.",
       .defaultValue = "zero",
       .choices = {{"zero", "zero"}, {"unknown", "unknown"}}},
      {.name = "iters",
       .type = Integer,
       .label = "Most iterations",
       .help = "Stop after this many iterations.",
       .defaultValue = Whole{500},
       .minimum = 1,
       .maximum = 1e9,
       .advanced = true},
      {.name = "tol",
       .type = Real,
       .label = "Tolerance",
       .help = "Stop when an iteration changes the fit by less. 0 runs every iteration. For "
               "Poisson CP it bounds the KKT violation, by default at 0.0001.",
       .defaultValue = 1e-6,
       .minimum = 0,
       .maximum = 1,
       .advanced = true},
      {.name = "seed",
       .type = Integer,
       .label = "Seed",
       .help = "Picks the random start, the same on every device.",
       .defaultValue = Whole{1},
       .minimum = 0,
       .maximum = 4294967295.0,
       .advanced = true},
      {.name = "starts",
       .type = Integer,
       .label = "Starts",
       .help = "Fit from this many starts, and keep the best.",
       .defaultValue = Whole{1},
       .minimum = 1,
       .maximum = 10'000,
       .advanced = true},
      {.name = "init",
       .type = Model,
       .label = "Start from",
       .help = "A model to start from: a ktensor file, or PROJECT.fibra:ITEM.",
       .advanced = true},
  }));
  static const std::vector<Parameter> parameters = withClusterParameters(own, false);
  return parameters;
}

std::vector<Parameter> cpParametersFor(const Arguments& arguments) {
  std::vector<Parameter> table(cpParameters().begin(), cpParameters().end());
  if (says(arguments, "method", "poisson")) rowOf(table, "tol").defaultValue = 1e-4;
  return table;
}

bool appliesToCp(std::string_view parameter, const Arguments& arguments) {
  const bool nonNegative = says(arguments, "method", "nonneg");
  if (parameter == "nonneg-modes") return nonNegative;
  if (parameter == "inner-iters") return nonNegative || says(arguments, "method", "poisson");
  if (parameter == "ridge" || parameter == "holdout") return says(arguments, "absent", "unknown");
  return parameter != "schedule";
}

std::vector<Parameter> sweepParametersFor(const Arguments& arguments) {
  std::vector<Parameter> table = cpParametersFor(arguments);
  rowOf(table, "rank") =
      ranksParameter("The lowest and the highest rank to try, such as 1-8.", "1-8");
  rowOf(table, "starts").defaultValue = Whole{5};
  if (appliesToCp("holdout", arguments))
    rowOf(table, "holdout").defaultValue = rowOf(table, "ridge").defaultValue = 0.1;
  removeRows(table, {"init", "fixed", "processes", "hostfile", "control-port", "schedule"});
  return table;
}

Parameters tuckerParameters() {
  static const std::vector<Parameter> parameters = [] {
    std::vector<Parameter> table = cpParametersFor({});
    rowOf(table, "rank") = ranksParameter("The number of components of each mode, such as 3,3,3.");
    rowOf(table, "tol").help =
        "Stop when an iteration changes the fit by less. 0 runs every iteration.";
    rowOf(table, "absent") = absentParameter();
    rowOf(table, "init").help = "A Tucker model to start from: PROJECT.fibra:ITEM.";
    removeRows(table, {"method", "fixed", "nonneg-modes", "inner-iters", "ridge", "holdout",
                       "split-half", "processes", "hostfile", "control-port", "schedule"});
    return table;
  }();
  return parameters;
}

CpProposal proposeCp(const Item& data) {
  if (data.dataFacts() == nullptr) return {};
  const Statistics& values = data.dataFacts()->statistics;
  const double share = density(data.shape, values.entries);
  const bool positive = -values.minimum <= 0.05 * values.maximum;
  const auto withGaps = [&](const char* method, const char* reason) {
    CpProposal proposal{{{"method", method}, {"absent", "unknown"}}, reason};
    if (share < 0.5) proposal.arguments["ridge"] = 0.3;
    if (values.entries >= 200) proposal.arguments["holdout"] = 0.1;
    return proposal;
  };
  if (data.hasUnknownCells()) {
    return positive
               ? withGaps(
                     "nonneg",
                     "Some cells are unknown and the rest are not negative, so "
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
  if (values.counts()) {
    CpProposal proposal =
        whole("poisson",
              "The values are counts, so Poisson CP suits them. Each component is a "
              "kind of event, with its share at every label.");
    // Large data seldom meets the tolerance, and gains most from changing modes often.
    if (values.entries > 20'000)
      proposal.arguments.insert({{"iters", Whole{100}}, {"inner-iters", Whole{2}}});
    return proposal;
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

}  // namespace fibra
