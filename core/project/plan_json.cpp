#include "fibra/project/plan_json.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "fibra/base/error.hpp"

namespace fibra {
namespace {

using Json = nlohmann::json;

/// In the order of `PlanStep::Origin`.
constexpr std::array<std::string_view, 3> kOrigins{"operand", "computed", "reused"};

Json costJson(const StepCost& cost) {
  return {{"entries", cost.entries}, {"bytes", cost.bytes}, {"seconds", cost.seconds}};
}

StepCost costOf(const Json& json) {
  return {json.at("entries"), json.at("bytes"), json.at("seconds")};
}

Json stepJson(const PlanStep& step) {
  return {{"origin", kOrigins.at(static_cast<std::size_t>(step.origin))},
          {"name", step.name},
          {"formula", step.formula},
          {"kernel", step.kernel},
          {"device", step.onGpu ? "gpu" : "cpu"},
          {"streamed", step.streamed},
          {"inputs", step.inputs},
          {"shape", step.shape},
          {"dense", step.dense},
          {"estimate", costJson(step.estimate)},
          {"basis", step.basis},
          {"real", step.real ? costJson(*step.real) : Json()}};
}

PlanStep stepOf(const Json& json, std::size_t place) {
  const auto origin = std::ranges::find(kOrigins, json.at("origin").get<std::string>());
  const PlanStep step{
      static_cast<PlanStep::Origin>(origin - kOrigins.begin()),
      json.at("name"),
      json.at("formula"),
      json.at("kernel"),
      json.at("device") == "gpu",
      json.at("streamed"),
      json.at("inputs").get<std::vector<std::size_t>>(),
      json.at("shape").get<Shape>(),
      json.at("dense"),
      costOf(json.at("estimate")),
      json.at("basis"),
      json.at("real").is_null() ? std::nullopt : std::optional(costOf(json.at("real")))};
  if (origin == kOrigins.end() ||
      std::ranges::any_of(step.inputs, [place](std::size_t input) { return input >= place; })) {
    throw Error("a step of a plan is not valid");
  }
  return step;
}

}  // namespace

Json planJson(const ExpressionRun& run) {
  Json steps = Json::array();
  for (const PlanStep& step : run.steps) steps.push_back(stepJson(step));
  return {{"written", run.written},
          {"rewritten", run.rewritten},
          {"rewrites", run.rewrites},
          {"steps", steps},
          {"replans", run.replans},
          {"refusal", run.refusal.empty() ? Json() : Json(run.refusal)},
          {"peak_bytes", run.peakBytes},
          {"device_name", run.device},
          {"plan_seconds", run.planSeconds},
          {"compute_seconds", run.computeSeconds}};
}

ExpressionRun planOf(const Json& json) {
  ExpressionRun run;
  json.at("written").get_to(run.written);
  json.at("rewritten").get_to(run.rewritten);
  json.at("rewrites").get_to(run.rewrites);
  for (const Json& step : json.at("steps")) run.steps.push_back(stepOf(step, run.steps.size()));
  if (run.steps.empty()) throw Error("a plan has no steps");
  json.at("replans").get_to(run.replans);
  json.at("peak_bytes").get_to(run.peakBytes);
  json.at("device_name").get_to(run.device);
  json.at("plan_seconds").get_to(run.planSeconds);
  json.at("compute_seconds").get_to(run.computeSeconds);
  return run;
}

}  // namespace fibra
