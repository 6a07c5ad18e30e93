#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/records/expression_run.hpp"

namespace fibra {
namespace {

std::string costText(const PlanStep& step, const StepCost& cost) {
  return formatted("{} {}, {}", formatNumber(cost.entries), cost.entries == 1 ? "entry" : "entries",
                   step.origin == PlanStep::Origin::Computed ? formatDuration(cost.seconds)
                   : step.dense                              ? "dense"
                                                             : "sparse");
}

void addLines(const FactWriter& out, std::string heading, const std::string& text) {
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    out.row(std::exchange(heading, ""), text.substr(start, end - start));
  }
}

}  // namespace

void explainPlan(const FactWriter& out, const ExpressionRun& run) {
  addLines(out, "Written", run.written);
  if (run.rewritten != run.written) addLines(out, "Rewritten", run.rewritten);
  for (const std::string& rewrite : run.rewrites)
    addLines(out, &rewrite == run.rewrites.data() ? "Rewrites" : "", rewrite);
  std::size_t number = 0;
  for (const PlanStep& step : run.steps) {
    if (step.origin != PlanStep::Origin::Computed) {
      out.row(step.kernel, formatted("{}: {}, {}", step.name, formatShape(step.shape),
                                     costText(step, step.estimate)));
      continue;
    }
    out.row(formatted("Step {}", ++number), step.formula);
    out.row("", formatted("  {} on the {}{}. Expected {} ({}){}", step.kernel,
                          step.onGpu ? "GPU" : "CPU", step.streamed ? ", streamed" : "",
                          costText(step, step.estimate), step.basis,
                          step.real ? "; found " + costText(step, *step.real) : ""));
  }
  for (const std::string& replan : run.replans) out.row("Planned again", replan);
}

}  // namespace fibra
