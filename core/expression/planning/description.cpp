#include "fibra/expression/planning/description.hpp"

#include <algorithm>
#include <array>

#include "fibra/base/formatted.hpp"
#include "fibra/expression/language/formula.hpp"
#include "fibra/expression/planning/step_maker.hpp"

namespace fibra::expression {
namespace {

NodePtr rightSideOf(const Step& step) {
  if (step.body) return sum(without(step.body->free, step.variables), step.body);
  Nodes inputs;
  for (const Value& input : step.inputs)
    inputs.push_back(inputNode(inputs.size(), input.variables));
  if (step.method == Method::Union) return unary(Op::Nonzero, addition(inputs));
  return sum(without(variablesOf(inputs), step.variables), product(inputs));
}

}  // namespace

Description::Description(const Program& program, const Options& options)
    : program_(program), options_(options), rewrites_(program.rewrites) {
  const Definition& result = program.statements.back();
  run_.written = program.written;
  run_.rewritten = formulaOf(spelled(result.name), result.left, result.node);
}

std::string Description::nameFor(const Step& step, bool isResult) {
  if (!step.operand.empty()) return step.operand;
  if (isResult) return spelled(program_.statements.back().name);
  const auto isTaken = [&](const std::string& name) {
    return std::ranges::count(run_.steps, name, &PlanStep::name) > 0;
  };
  for (const auto& [name, left, modes, node, known] : program_.statements) {
    if (node->key == step.key && placesOf(node->free, left) == step.order &&
        !isTaken(spelled(name)))
      return spelled(name);
  }
  std::string name;
  do {
    name = formatted("T{}", ++temporaries_);
  } while (program_.written.find(name) != std::string::npos);
  return name;
}

PlanStep& Description::add(const PlacedStep& placed, bool isResult) {
  const Step& step = *placed.step;
  const bool known = step.method == Method::Known;
  const auto earlier = places_.find({step.key, step.order});
  if (known && !isResult && earlier != places_.end()) return run_.steps[earlier->second];

  PlanStep record;
  record.name = nameFor(step, isResult);
  std::vector<std::string> names;
  for (const Value& input : step.inputs) {
    const std::size_t place = places_.at({input.step->key, input.step->order});
    names.push_back(run_.steps[place].name);
    if (std::ranges::count(record.inputs, place) == 0) record.inputs.push_back(place);
    if (!read_.insert(place).second && run_.steps[place].origin == PlanStep::Origin::Computed)
      rewrites_.insert(Rewrite::Shared);
  }
  if (known) {
    record.origin = step.operand.empty() ? PlanStep::Origin::Reused : PlanStep::Origin::Given;
  }
  record.formula = !step.operand.empty() || (known && !step.body)
                       ? record.name
                       : formulaOf(record.name, step.variables, rightSideOf(step), names);
  record.kernel = step.kernel;
  record.onGpu = placed.onGpu;
  record.streamed = placed.streamed;
  record.shape = lengthsOf(step.variables);
  record.dense = step.sketch.dense;
  record.estimate = {std::round(step.sketch.entries), std::round(step.resultBytes()),
                     placed.seconds};
  record.basis =
      std::array{"exact", "sample", "sketch"}[static_cast<std::size_t>(step.sketch.basis)];
  // Its entries that no term reaches are dropped.
  if (isResult && step.method == Method::Masked) record.basis = "sketch";
  rewrites_.insert(step.rewrites.begin(), step.rewrites.end());
  places_[{step.key, step.order}] = run_.steps.size();
  return run_.steps.emplace_back(std::move(record));
}

void Description::addAll(const Schedule& schedule) {
  for (std::size_t n = 0; n < schedule.steps.size(); ++n) {
    const PlanStep& record = add(schedule.steps[n], n + 1 == schedule.steps.size());
    if (schedule.refusedStep != n) continue;
    run_.refusedStep = &record - run_.steps.data();
    run_.refusal = titleOf(record) + " " + schedule.refusal;
  }
  run_.peakBytes = schedule.peakBytes;
}

ExpressionRun Description::finish() {
  if (!program_.optimized) rewrites_.clear();
  for (const Rewrite rewrite : rewrites_) run_.rewrites.push_back(sentenceFor(rewrite));
  run_.device = (run_.usesGpu() ? options_.gpu : options_.cpu)->description();
  return std::move(run_);
}

std::string titleOf(const PlanStep& step) {
  return formatted("The step {} ({})", step.formula, step.kernel);
}

}  // namespace fibra::expression
