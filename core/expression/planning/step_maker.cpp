#include "fibra/expression/planning/step_maker.hpp"

#include <algorithm>
#include <bit>

namespace fibra::expression {
namespace {

/// Keys of steps that compute no node.
constexpr Key kPositionsTag = 1;
constexpr Key kUnionTag = 2;

/// The variables of a value in the order of its node's.
IndexVariables freeOf(const Value& value) {
  IndexVariables free(value.variables.size());
  for (std::size_t n = 0; n < free.size(); ++n) free[value.step->order[n]] = value.variables[n];
  return free;
}

IndexVariables inOrder(const IndexVariables& free, const Order& order) {
  IndexVariables variables;
  for (const std::size_t place : order) variables.push_back(free[place]);
  return variables;
}

Key mixedWith(Key key, const Order& order) {
  for (const std::size_t place : order) key = mixed(key, place);
  return key;
}

}  // namespace

NodePtr inputNode(std::size_t place, const IndexVariables& variables) {
  return makeNode({.op = Op::Input, .variables = variables, .number = static_cast<double>(place)});
}

Sketch sketchOfSum(const Value& sparse, const IndexVariables& kept) {
  constexpr double kFewCells = 1 << 20;
  constexpr double kMostCellsForAnEntry = 8;
  Sketch sketch = projection(sparse.indexed(), kept);
  const bool dense = common(kept, sparse.variables).size() <= 1 &&
                     cellCount(kept) <= kMostCellsForAnEntry * sketch.entries + kFewCells;
  return dense ? denseSketch(kept) : sketch;
}

double StepMaker::totalCost(const Value& value) {
  double total = 0;
  for (const Step* step : stepsOf(*value.step)) total += step->cost;
  return total;
}

Value StepMaker::finish(Step step, const Goal& goal) const {
  step.key = goal.key;
  step.order = placesOf(goal.free, step.variables);
  if (step.positions == 0) step.positions = mixedWith(step.key, step.order);
  if (step.method != Method::Known) step.sketch.bounds = goal.bounds;
  step.cost = machine_.cost(step);
  IndexVariables variables = step.variables;
  return {std::make_shared<const Step>(std::move(step)), std::move(variables)};
}

Value StepMaker::operand(const Node& node) {
  return finish({.kernel = "Operand",
                 .variables = node.variables,
                 .sketch = *knowledge_.store.sketch(node.leaf->tensor),
                 .known = node.leaf->tensor,
                 .operand = node.leaf->name,
                 .body = std::make_shared<const Node>(node)},
                Goal::of(node));
}

std::optional<Value> StepMaker::atHand(const Goal& goal, const NodePtr& meaning,
                                       const Order* order) {
  std::vector<Result> results = knowledge_.results(goal.key);
  std::erase_if(results,
                [&](const Result& one) { return order != nullptr && one.order != *order; });
  if (results.empty()) return std::nullopt;
  const auto best = std::ranges::find(results, placesOf(goal.free, goal.wanted), &Result::order);
  const Result& result = best != results.end() ? *best : results[0];
  Sketch sketch = *knowledge_.store.sketch(result.tensor);
  if (goal.free.empty()) sketch.modes.clear();
  return finish({.kernel = "Reused",
                 .variables = inOrder(goal.free, result.order),
                 .sketch = std::move(sketch),
                 .known = result.tensor,
                 .body = meaning},
                goal);
}

Value StepMaker::constant(const Goal& goal, bool identity) {
  Sketch sketch = denseSketch(goal.free);
  sketch.dense = false;
  return finish({.method = Method::Constant,
                 .kernel = identity ? "Identity" : "Zeros",
                 .variables = goal.free,
                 .sketch = withEntries(sketch, identity ? goal.free[0]->length : 0),
                 .body = identity ? makeNode({Op::Identity, {}, goal.free}) : number(0)},
                goal);
}

Value StepMaker::relabelled(const Value& value, const Goal& goal, const Rewrites& rewrites) {
  auto step = std::make_shared<Step>(*value.step);
  step->key = goal.key;
  step->order = placesOf(goal.free, value.variables);
  step->rewrites.insert(rewrites.begin(), rewrites.end());
  if (step->method != Method::Known && goal.bounds.finite()) step->sketch.bounds = goal.bounds;
  return {step, value.variables};
}

Value StepMaker::arranged(const Value& value, const IndexVariables& variables) {
  if (value.variables == variables) return value;
  const Goal goal{value.step->key, freeOf(value), value.step->sketch.bounds};
  const Order order = placesOf(goal.free, variables);
  const Step& source = *value.step;
  const NodePtr meaning = source.known && source.body
                              ? renamed(source.body, source.variables, value.variables)
                              : nullptr;
  if (const auto known = atHand(goal, meaning, &order)) {
    StepPtr& shared = arrangements_.try_emplace({goal.key, order}, known->step).first->second;
    return {shared, variables};
  }
  // Several plans for one key compete, and a rearranging serves only the one that it reads.
  StepPtr& step = arrangements_[{mixed(goal.key, std::bit_cast<Key>(value.step.get())), order}];
  if (step) return {step, variables};
  const bool dense = value.dense();
  const bool matrix = variables.size() == 2;
  Step made{.method = Method::Arrange,
            .kernel = matrix ? "Transpose" : "Reorder modes",
            .inputs = {value},
            .variables = variables,
            .sketch = projection(value.indexed(), variables)};
  made.sketch.dense = dense;
  made.hostTime = value.entries() * (dense    ? rates_.gatheredInput
                                     : matrix ? rates_.transposedEntry
                                              : rates_.sortedEntry);
  made.workBytes = dense ? 0 : value.entries() * (matrix ? sizeof(Index) : kSortBytes);
  step = finish(std::move(made), goal).step;
  return {step, variables};
}

Value StepMaker::diagonal(const Goal& goal, const Value& value) {
  if (value.dense()) return plainPass(goal, {value}, inputNode(0, value.variables), false);
  const IndexVariables variables = joined({}, value.variables);
  Sketch sketch{.basis = Basis::Sketch};
  double cells = 1;
  for (const IndexVariable& variable : variables)
    cells *= sketch.modes.emplace_back(value.indexed().mode(variable)).used;
  return finish({.method = Method::Diagonal,
                 .kernel = "Diagonal",
                 .inputs = {value},
                 .variables = variables,
                 .sketch = withEntries(sketch, std::min(cells, value.entries())),
                 .hostTime = value.entries() * rates_.products.sparseEntry},
                goal);
}

Value StepMaker::positionsOfAny(const std::vector<Value>& values) {
  IndexVariables variables;
  for (const Value& value : values) variables = joined(std::move(variables), value.variables);
  std::optional<Value> all;
  for (const Value& value : values) {
    const Key own = mixedWith(mixed(value.step->positions, kPositionsTag),
                              placesOf(variables, value.variables));
    Goal goal{own, variables, {0, 1}};
    for (const IndexVariable& variable : variables) goal.key = mixed(goal.key, variable->length);
    const Value next = arranged(
        value.variables.size() == variables.size()
            ? value
            : plainPass(goal, {value}, unary(Op::Nonzero, inputNode(0, value.variables)), true),
        variables);
    if (!all) {
      all = next;
      continue;
    }
    goal.key = mixed(mixed(all->step->positions, next.step->positions), kUnionTag);
    all = finish({.method = Method::Union,
                  .kernel = "Union",
                  .inputs = {*all, next},
                  .variables = variables,
                  .sketch = unionOf(all->step->sketch, next.step->sketch, variables),
                  .hostTime = (all->entries() + next.entries()) * rates_.searchedInput},
                 goal);
  }
  return *all;
}

}  // namespace fibra::expression
