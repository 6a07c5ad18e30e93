#include "fibra/expression/planning/step_maker.hpp"

#include <algorithm>
#include <bit>

namespace fibra::expression {
namespace {

/// Keys of steps that compute no node.
constexpr Key kPositionsTag = 1;
constexpr Key kUnionTag = 2;

/// The letters of a value in the order of its node's.
Letters freeOf(const Value& value) {
  Letters free(value.letters.size());
  for (std::size_t n = 0; n < free.size(); ++n) free[value.step->order[n]] = value.letters[n];
  return free;
}

Letters inOrder(const Letters& free, const Order& order) {
  Letters letters;
  for (const std::size_t place : order) letters.push_back(free[place]);
  return letters;
}

Key mixedWith(Key key, const Order& order) {
  for (const std::size_t place : order) key = mixed(key, place);
  return key;
}

}  // namespace

NodePtr inputNode(std::size_t place, const Letters& letters) {
  return makeNode({.op = Op::Input, .letters = letters, .number = static_cast<double>(place)});
}

Sketch sketchOfSum(const Value& sparse, const Letters& kept) {
  constexpr double kFewCells = 1 << 20;
  constexpr double kMostCellsForAnEntry = 8;
  Sketch sketch = projection(sparse.lettered(), kept);
  const bool dense = common(kept, sparse.letters).size() <= 1 &&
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
  step.order = placesOf(goal.free, step.letters);
  if (step.positions == 0) step.positions = mixedWith(step.key, step.order);
  if (step.method != Method::Known) step.sketch.bounds = goal.bounds;
  step.cost = machine_.cost(step);
  Letters letters = step.letters;
  return {std::make_shared<const Step>(std::move(step)), std::move(letters)};
}

Value StepMaker::operand(const Node& node) {
  return finish({.kernel = "Operand",
                 .letters = node.letters,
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
                 .letters = inOrder(goal.free, result.order),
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
                 .letters = goal.free,
                 .sketch = withEntries(sketch, identity ? goal.free[0]->length : 0),
                 .body = identity ? makeNode({Op::Identity, {}, goal.free}) : number(0)},
                goal);
}

Value StepMaker::relabelled(const Value& value, const Goal& goal, const Rewrites& rewrites) {
  auto step = std::make_shared<Step>(*value.step);
  step->key = goal.key;
  step->order = placesOf(goal.free, value.letters);
  step->rewrites.insert(rewrites.begin(), rewrites.end());
  if (step->method != Method::Known && goal.bounds.finite()) step->sketch.bounds = goal.bounds;
  return {step, value.letters};
}

Value StepMaker::arranged(const Value& value, const Letters& letters) {
  if (value.letters == letters) return value;
  const Goal goal{value.step->key, freeOf(value), value.step->sketch.bounds};
  const Order order = placesOf(goal.free, letters);
  const Step& source = *value.step;
  const NodePtr meaning =
      source.known && source.body ? renamed(source.body, source.letters, value.letters) : nullptr;
  if (const auto known = atHand(goal, meaning, &order)) {
    StepPtr& shared = arrangements_.try_emplace({goal.key, order}, known->step).first->second;
    return {shared, letters};
  }
  // Several plans for one key compete, and a rearranging serves only the one that it reads.
  StepPtr& step = arrangements_[{mixed(goal.key, std::bit_cast<Key>(value.step.get())), order}];
  if (step) return {step, letters};
  const bool dense = value.dense();
  const bool matrix = letters.size() == 2;
  Step made{.method = Method::Arrange,
            .kernel = matrix ? "Transpose" : "Reorder modes",
            .inputs = {value},
            .letters = letters,
            .sketch = projection(value.lettered(), letters)};
  made.sketch.dense = dense;
  made.hostTime = value.entries() * (dense    ? rates_.gatheredInput
                                     : matrix ? rates_.transposedEntry
                                              : rates_.sortedEntry);
  made.workBytes = dense ? 0 : value.entries() * (matrix ? sizeof(Index) : kSortBytes);
  step = finish(std::move(made), goal).step;
  return {step, letters};
}

Value StepMaker::diagonal(const Goal& goal, const Value& value) {
  if (value.dense()) return plainPass(goal, {value}, inputNode(0, value.letters), false);
  const Letters letters = joined({}, value.letters);
  Sketch sketch{.basis = Basis::Sketch};
  double cells = 1;
  for (const Letter& letter : letters)
    cells *= sketch.modes.emplace_back(value.lettered().mode(letter)).used;
  return finish({.method = Method::Diagonal,
                 .kernel = "Diagonal",
                 .inputs = {value},
                 .letters = letters,
                 .sketch = withEntries(sketch, std::min(cells, value.entries())),
                 .hostTime = value.entries() * rates_.products.sparseEntry},
                goal);
}

Value StepMaker::positionsOfAny(const std::vector<Value>& values) {
  Letters letters;
  for (const Value& value : values) letters = joined(std::move(letters), value.letters);
  std::optional<Value> all;
  for (const Value& value : values) {
    const Key own =
        mixedWith(mixed(value.step->positions, kPositionsTag), placesOf(letters, value.letters));
    Goal goal{own, letters, {0, 1}};
    for (const Letter& letter : letters) goal.key = mixed(goal.key, letter->length);
    const Value next = arranged(
        value.letters.size() == letters.size()
            ? value
            : plainPass(goal, {value}, unary(Op::Nonzero, inputNode(0, value.letters)), true),
        letters);
    if (!all) {
      all = next;
      continue;
    }
    goal.key = mixed(mixed(all->step->positions, next.step->positions), kUnionTag);
    all = finish({.method = Method::Union,
                  .kernel = "Union",
                  .inputs = {*all, next},
                  .letters = letters,
                  .sketch = unionOf(all->step->sketch, next.step->sketch, letters),
                  .hostTime = (all->entries() + next.entries()) * rates_.searchedInput},
                 goal);
  }
  return *all;
}

}  // namespace fibra::expression
