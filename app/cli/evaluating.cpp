#include "fibra/cli/evaluating.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/cli/computing.hpp"
#include "fibra/cli/outputs.hpp"
#include "fibra/expression/language/syntax.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/products/expression_operation.hpp"
#include "fibra/project/plan_json.hpp"

namespace fibra::cli {
namespace {

std::string costText(const PlanStep& step, const StepCost& cost) {
  return formatted("{} {}, {}", formatNumber(cost.entries), cost.entries == 1 ? "entry" : "entries",
                   step.origin == PlanStep::Origin::Computed ? formatDuration(cost.seconds)
                   : step.dense                              ? "dense"
                                                             : "sparse");
}

void addLines(Report& report, std::string heading, const std::string& text) {
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    report.rows.emplace_back(std::exchange(heading, ""), text.substr(start, end - start));
  }
}

void explain(Report& report, const ExpressionRun& run) {
  addLines(report, "Written", run.written);
  if (run.rewritten != run.written) addLines(report, "Rewritten", run.rewritten);
  for (const std::string& rewrite : run.rewrites)
    addLines(report, &rewrite == run.rewrites.data() ? "Rewrites" : "", rewrite);
  std::size_t number = 0;
  for (const PlanStep& step : run.steps) {
    if (step.origin != PlanStep::Origin::Computed) {
      report.rows.emplace_back(step.kernel,
                               formatted("{}: {}, {}", step.name, formatShape(step.shape),
                                         costText(step, step.estimate)));
      continue;
    }
    report.rows.emplace_back(formatted("Step {}", ++number), step.formula);
    report.rows.emplace_back(
        "",
        formatted("  {} on the {}{}. Expected {} ({}){}", step.kernel, step.onGpu ? "GPU" : "CPU",
                  step.streamed ? ", streamed" : "", costText(step, step.estimate), step.basis,
                  step.real ? "; found " + costText(step, *step.real) : ""));
  }
  for (const std::string& replan : run.replans) report.rows.emplace_back("Planned again", replan);
}

void describePlan(Report& report, const ExpressionRun& run, bool inWords) {
  report.json.update({{"plan", planJson(run)},
                      {"device", run.usesGpu() ? "gpu" : "cpu"},
                      {"device_name", run.device},
                      {"streamed", std::ranges::any_of(run.steps, &PlanStep::streamed)}});
  report.rows.emplace_back("Device", run.device);
  describeReason(report, run.deviceReason);
  if (inWords) explain(report, run);
}

void describeTimes(Report& report, const ExpressionRun& run, double read, double total) {
  report.json["seconds"] = {{"read", read},
                            {"prepare", run.planSeconds},
                            {"compute", run.computeSeconds},
                            {"total", total}};
  report.rows.emplace_back(
      "Time", formatted("{} reading, {} planning, {} computing", formatDuration(read),
                        formatDuration(run.planSeconds), formatDuration(run.computeSeconds)));
}

/// Those that the recipe lists, as items.
std::vector<Item> operandItems(const Item& result, std::span<const NamedOperand> given) {
  std::vector<Item> items;
  for (std::size_t n = 0; n < result.recipe.operands.size(); ++n) {
    const std::string& name = result.recipe.lists.at("names")[n];
    const auto found = std::ranges::find(given, name, &NamedOperand::name);
    items.push_back(
        itemOf(found != given.end() ? found->operand : parseRandomOperand(name).value()));
  }
  return items;
}

}  // namespace

Report evaluateExpression(const Request& request, const Devices& devices, const Job& job,
                          Profile& profile) {
  const Stopwatch watch;
  const std::string& text = request.input;
  // A slip of the pen shows before a long file is read.
  expression::parse(text);
  if (request.output) checkOutput(*request.output, false);
  Report report;
  std::vector<NamedOperand> operands;
  if (!request.operands.empty()) {
    for (Item& item : loadOperands(request, job, report))
      operands.push_back({request.lists.at("names")[operands.size()], std::move(item)});
  }
  const double readSeconds = watch.seconds();

  // One run has nothing to reuse, and so frees each result once it has been read.
  expression::Lineage lineage(0);
  if (request.planOnly) {
    const auto [plan, warnings] =
        planExpression(text, operands, request.arguments, devices, lineage, job);
    report.warn(warnings);
    report.json["shape"] = plan.steps.back().shape;
    describePlan(report, plan, true);
    describeTimes(report, plan, readSeconds, watch.seconds());
    if (plan.refusal.empty()) return report;
    report.print(request.json);
    throw DoesNotFit(plan.refusal);
  }
  Item result = runExpression(text, operands, request.arguments, devices, lineage, job);
  report.describe(result);
  describePlan(report, *result.expression, request.explain);
  if (request.output && namesProject(*request.output)) devices.addCeilings(result.profile.value());
  profile = result.profile.value();
  try {
    const auto write = [&](const std::filesystem::path& path) {
      return exportProduct(result, path, operandItems(result, operands), job);
    };
    if (request.output) report.warn(writeOrRescue(*request.output, write));
  } catch (const Error&) {
    report.print(request.json);
    throw;
  }
  describeTimes(report, *result.expression, readSeconds, watch.seconds());
  return report;
}

}  // namespace fibra::cli
