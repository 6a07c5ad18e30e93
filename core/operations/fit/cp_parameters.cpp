#include "fibra/operations/fit/cp_parameters.hpp"

#include <algorithm>

#include "fibra/decompose/method.hpp"
#include "fibra/operations/cluster/parameters.hpp"
#include "fibra/operations/fit/fitting.hpp"
#include "fibra/operations/fit/rank_sweep.hpp"
#include "fibra/operations/fit/structure_options.hpp"

namespace fibra {
namespace {

using Whole = std::int64_t;

Parameter& rowOf(std::vector<Parameter>& table, std::string_view name) {
  return *std::ranges::find(table, name, &Parameter::name);
}

bool isPlain(const Arguments& arguments) {
  return argument<bool>(arguments, "plain") == true || argument<double>(arguments, "tol") == 0.0;
}

std::vector<Parameter> leadingParameters() {
  using enum ParameterType;
  std::vector<fibra::Choice> choices;
  for (const Method& method : methods())
    choices.push_back({std::string(method.key), std::string(method.label)});
  return {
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
       .choices = choices},
      {.name = "loss",
       .type = Choice,
       .label = "Loss",
       .help =
           "Generalised CP: the method of that name. Huber's loss also goes with --method nonneg.",
       .choices = {{"bernoulli", "Bernoulli"},
                   {"negative-binomial", "Negative binomial"},
                   {"gamma", "Gamma"},
                   {"huber", "Huber"}}},
      {.name = "absent",
       .type = Choice,
       .label = "Absent cells are",
       .help = "What a cell without an entry stands for. Unless set: unknown if the file says so.",
       .defaultValue = "zero",
       .choices = {{"zero", "zero"}, {"unknown", "unknown"}}},
  };
}

std::vector<Parameter> methodParameters() {
  using enum ParameterType;
  return {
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
       .help = "The most updates of a mode in each iteration. Unless set: 2 for Poisson CP (10 if "
               "plain), and 2 "
               "to 10 for non-negative CP.",
       .minimum = 1,
       .maximum = 1000,
       .advanced = true},
      {.name = "ridge",
       .type = Real,
       .label = "Ridge",
       .help = "For unknown cells: keeps the factors small, so that the model predicts better from "
               "few entries. Unless set: chosen from the data, or if plain 0, and in a plain sweep "
               "0.1.",
       .minimum = 0,
       .maximum = 1e6,
       .advanced = true},
      {.name = "holdout",
       .type = Real,
       .label = "Share held out",
       .help = "For unknown cells: the share of the entries, such as 0.1, that is kept out of the "
               "fit to test its predictions. Unless the fit is plain, it then goes on with all of "
               "them.",
       .minimum = 0,
       .maximum = 0.9},
      {.name = "dispersion",
       .type = Real,
       .label = "Dispersion",
       .help = "The negative binomial's r, for a variance of m + m² / r. Unless set: estimated.",
       .minimum = 1e-6,
       .maximum = 1e9,
       .advanced = true},
      {.name = "split-half",
       .type = ParameterType::Mode,
       .label = "Split-half along",
       .help = "Also fit the odd and the even indices of this mode apart, and score how well the "
               "two models agree.",
       .advanced = true},
  };
}

/// All but those of several processes.
std::vector<Parameter> parametersOfMethod(const Arguments& arguments) {
  std::vector<Parameter> table = withFitParameters(leadingParameters());
  std::ranges::move(methodParameters(), std::back_inserter(table));
  std::ranges::move(structureParameters(), std::back_inserter(table));
  const auto named = std::ranges::find(
      methods(), argument<std::string>(arguments, "method").value_or(""), &Method::key);
  const Method& chosen = named != methods().end() ? *named : methods().front();
  if (isPlain(arguments)) rowOf(table, "tol").defaultValue = chosen.plainTolerance;
  rowOf(table, "tol").help +=
      " For plain Poisson CP it bounds the KKT violation, by default at 0.0001.";
  for (const Method& method : methods()) {
    for (const std::string_view name : method.parameters) {
      if (std::ranges::count(chosen.parameters, name) == 0)
        rowOf(table, name).idle = "with this method";
    }
  }
  if (argument<std::string>(arguments, "absent") != "unknown")
    rowOf(table, "ridge").idle = rowOf(table, "holdout").idle = "unless absent cells are unknown";
  if (chosen.generalised)
    rowOf(table, "ridge").idle = rowOf(table, "holdout").idle = "with this method";
  return withDeviceParameters(std::move(table));
}

}  // namespace

std::vector<Parameter> cpParameters(const Arguments& arguments) {
  return withClusterParameters(parametersOfMethod(arguments), arguments, false);
}

std::vector<Parameter> sweepParameters(const Arguments& arguments) {
  std::vector<Parameter> table = parametersOfMethod(arguments);
  rowOf(table, "rank") = rankRangeParameter();
  const bool withGaps = rowOf(table, "holdout").idle.empty();
  if (withGaps) rowOf(table, "holdout").defaultValue = 0.1;
  if (isPlain(arguments)) rowOf(table, "starts").defaultValue = Whole{5};
  if (withGaps && isPlain(arguments)) rowOf(table, "ridge").defaultValue = 0.1;
  std::erase_if(table,
                [](const Parameter& row) { return row.name == "init" || row.name == "fixed"; });
  return table;
}

}  // namespace fibra
