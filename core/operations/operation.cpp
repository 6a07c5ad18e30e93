#include "fibra/operations/operation.hpp"

#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/operations/findings/attributes.hpp"
#include "fibra/operations/repeat/amendments.hpp"
#include "fibra/records/expression_run.hpp"

namespace fibra {
namespace {

void checkInputs(const Call& call) {
  for (const Input& input : call.operation->inputs) {
    if (input.flag.empty() && !input.named &&
        std::ranges::count(call.inputs, input.role, &Given::role) == 0)
      throw UsageError(formatted("{} is required.", input.role));
  }
  for (const Given& given : call.inputs) {
    const Accepts accepts = call.operation->input(given.role).accepts;
    const auto* item = std::get_if<Item>(&given.operand);
    const bool isModel = item != nullptr && item->modelFacts() != nullptr;
    if (accepts == Accepts::Data && isModel)
      throw Error(formatted("\"{}\" is a model, and a data set is needed.", item->name));
    if (accepts == Accepts::Model && !isModel)
      throw Error(
          formatted("\"{}\" is a data set, and a model is needed.", itemOf(given.operand).name));
  }
}

/// The first operand that is a data set of a project, or else a model's data.
ItemId parentAmong(std::span<const Operand> operands) {
  ItemId ofModel = kNoItem;
  for (const Operand& operand : operands) {
    const auto* item = std::get_if<Item>(&operand);
    if (item == nullptr || item->id == kNoItem) continue;
    if (item->dataFacts() != nullptr) return item->id;
    if (ofModel == kNoItem) ofModel = item->parent;
  }
  return ofModel;
}

Seconds secondsOf(const Item& result, double whole) {
  const Record& record = result.record;
  if (record.product) return {0, record.product->prepareSeconds, record.product->computeSeconds};
  if (record.expression)
    return {0, record.expression->planSeconds, record.expression->computeSeconds};
  const ModelFacts* model = result.modelFacts();
  if (model == nullptr || !model->run) return {0, 0, whole};
  const double prepare = model->run->prepareSeconds;
  return {0, prepare,
          record.sweep ? record.profile.value().seconds - prepare : model->run->computeSeconds};
}

void recordOrigins(const Call& call, Outcome& outcome) {
  Origins& origins = outcome.origins;
  for (const Given& given : call.inputs) {
    const Kept kept = call.operation->input(given.role).kept;
    if (kept == Kept::AsOperand) origins.operands.push_back(given.operand);
    if (kept != Kept::AsParent) continue;
    origins.parent = given.source ? *given.source : itemOf(given.operand);
    if (call.project && call.project->find(origins.parent->id) != nullptr &&
        call.project->find(origins.parent->id)->content == origins.parent->content)
      origins.parent = withInheritedAttributes(*origins.parent, *call.project);
    if (given.source) outcome.items.insert(outcome.items.begin(), itemOf(given.operand));
  }
  if (call.operation->made.empty()) return;
  outcome.items.front().parent =
      origins.parent ? origins.parent->id : parentAmong(origins.operands);
  Item& result = outcome.items.back();
  if (result.recipe.operation.empty()) result.recipe = call.recipe();
  if (auto& profile = result.record.profile)
    profile->singlePrecision = precisionOf(call.arguments) == Precision::Float32;
  for (const Parameter& parameter : call.operation->parameters(call.arguments)) {
    if (!parameter.idle.empty() && call.arguments.contains(parameter.name))
      result.warnings.push_back(
          formatted("--{} has no effect {}.", parameter.name, parameter.idle));
  }
}

}  // namespace

const Input& Operation::input(std::string_view role) const {
  const auto found = std::ranges::find(inputs, role, &Input::role);
  if (found == inputs.end()) throw UsageError(formatted("{} has no input \"{}\".", key, role));
  return *found;
}

const Operation* findOperation(std::string_view key) {
  const auto found = std::ranges::find(operations(), key, &Operation::key);
  return found != operations().end() ? &*found : nullptr;
}

const Operation& operationFor(std::string_view key) {
  if (const Operation* operation = findOperation(key)) return *operation;
  throw UsageError(formatted("There is no operation \"{}\".", key));
}

Call resolve(Call call, const Job& job) {
  for (const Operation* asked = nullptr; asked != call.operation;) {
    asked = call.operation;
    checkInputs(call);
    if (asked->resolve) call = asked->resolve(std::move(call), job);
  }
  const std::vector<Parameter> parameters = call.operation->parameters(call.arguments);
  call.arguments = completeArguments(parameters, std::move(call.arguments));
  // A recipe may run again in another folder.
  for (auto& [name, value] : call.arguments) {
    if (findParameter(parameters, name)->type == ParameterType::File)
      value = std::filesystem::absolute(std::get<std::string>(value)).lexically_normal().string();
  }
  return call;
}

Estimate estimate(const Call& call, const Context& context) {
  const Call resolved = resolve(call, context.job);
  Estimate found;
  if (const auto& own = resolved.operation->estimate)
    withThreads(threadsOf(resolved.arguments), [&] { found = own(resolved, context); });
  return found;
}

Outcome run(const Call& call, const Context& context) {
  const Stopwatch watch;
  const Call resolved = resolve(call, context.job);
  const Operation& operation = *resolved.operation;
  Outcome outcome;
  withThreads(threadsOf(resolved.arguments), [&] { outcome = operation.run(resolved, context); });
  if (outcome.amended && operation.isAmendment)
    outcome.amended->addAmendments({amendmentOf(resolved, *outcome.amended)});
  // An operation that has handed over to another has nothing to add.
  if (outcome.items.empty() || outcome.origins.parent) return outcome;

  recordOrigins(resolved, outcome);
  const Item& result = outcome.items.back();
  Report report;
  if (!operation.made.empty()) {
    FactWriter{report}.keys({{"device", "cpu"}});
    if (!outcome.seconds) outcome.seconds = secondsOf(result, watch.seconds());
  }
  if (outcome.describesResult) {
    report.append(describeModes(result));
    report.append(describe(result));
  }
  report.append(outcome.report);
  outcome.report = std::move(report);
  return outcome;
}

std::string jobTitle(const Call& call) {
  return call.operation->jobTitle ? call.operation->jobTitle(call) : call.operation->title;
}

}  // namespace fibra
