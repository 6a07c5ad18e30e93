#include <algorithm>

#include "fibra/expression/planning/step_maker.hpp"

namespace fibra::expression {
namespace {

/// A shorter sum gains nothing from vectors.
constexpr Index kShortestDot = 4;

std::size_t inputOf(const Node& node) { return static_cast<std::size_t>(node.number); }

bool hasDot(const Node& node) {
  return node.op == Op::Sum ||
         std::ranges::any_of(node.children, [](const NodePtr& child) { return hasDot(*child); });
}

/// The body with its sum over `variable` taken first, if only dense factors have that variable.
NodePtr withDot(const NodePtr& body, const IndexVariable& variable,
                const std::vector<Value>& inputs) {
  Nodes inside;
  Nodes outside;
  for (const NodePtr& factor : contractionOf(body).factors) {
    const bool has = holds(factor->free, variable);
    if (has && (factor->op != Op::Input || !inputs[inputOf(*factor)].dense())) return nullptr;
    (has ? inside : outside).push_back(factor);
  }
  outside.push_back(sum({variable}, product(inside)));
  return product(outside);
}

/// The variables of the largest input come first, so that it is read in order.
IndexVariables loopOver(const Goal& goal, const std::vector<Value>& inputs, const Node& body,
                        bool driven) {
  const IndexVariables all = joined(body.free, goal.free);
  if (!driven && all.size() == goal.free.size() && !goal.wanted.empty()) return goal.wanted;
  IndexVariables loop = driven ? inputs[0].variables : IndexVariables{};
  std::vector<const Value*> bySize;
  bySize.reserve(inputs.size());
  for (const Value& input : inputs) bySize.push_back(&input);
  std::ranges::stable_sort(bySize, std::greater(), &Value::entries);
  for (const Value* input : bySize) loop = joined(std::move(loop), common(input->variables, all));
  return joined(std::move(loop), all);
}

}  // namespace

double StepMaker::timePerCell(const Step& step, const Node& node) const {
  if (node.op == Op::Number) return 0;
  if (node.op == Op::Sum) {
    const auto factors = static_cast<double>(node.operands);
    return rates_.products.sparseEntry +
           factors * (rates_.gatheredInput + rates_.dotColumn * node.variables[0]->length);
  }
  if (node.op == Op::Input) {
    const Value& input = step.inputs[inputOf(node)];
    const bool aligned = step.driven ? input.variables == step.inputs[0].variables &&
                                           input.step->positions == step.inputs[0].step->positions
                                     : input.dense() && input.variables == step.loop;
    return aligned || input.variables.empty() ? rates_.alignedInput
           : input.dense()                    ? rates_.gatheredInput
                                              : rates_.searchedInput;
  }
  double time = node.op == Op::Function                                  ? rates_.function
                : node.op == Op::Power && !node.children[1]->isNumber(2) ? rates_.power
                                                                         : 0;
  for (const NodePtr& child : node.children) time += rates_.operation + timePerCell(step, *child);
  return time;
}

Value StepMaker::plainPass(const Goal& goal, std::vector<Value> inputs, NodePtr body, bool driven) {
  if (hasDot(*body)) {
    // A dot product reads rows, so its variable comes last in each of its inputs.
    const std::function<NodePtr(const NodePtr&, const IndexVariables&)> byRows =
        [&](const NodePtr& node, const IndexVariables& last) {
          if (node->op == Op::Input && !last.empty()) {
            Value& input = inputs[inputOf(*node)];
            input = arranged(input, joined(without(input.variables, last), last));
            return inputNode(inputOf(*node), input.variables);
          }
          Nodes children;
          for (const NodePtr& child : node->children)
            children.push_back(byRows(child, node->op == Op::Sum ? node->variables : last));
          return children.empty() ? node : withChildren(*node, children);
        };
    body = byRows(body, {});
  }
  Step step{.method = Method::Pass, .inputs = std::move(inputs), .body = std::move(body)};
  step.driven = driven;
  step.loop = loopOver(goal, step.inputs, *step.body, driven);
  step.variables = common(step.loop, goal.free);
  const bool sums = step.variables.size() < step.loop.size();
  step.kernel = step.body->op == Op::Input && sums ? "Sum"
                : hasDot(*step.body)               ? "Fused dot products"
                : sums                             ? "Element-wise and sum"
                                                   : "Element-wise";
  step.cells = cellCount(step.loop);
  step.sketch = denseSketch(step.variables);
  if (driven) {
    const Value& driver = step.inputs[0];
    step.cells = driver.entries() * cellCount(without(step.loop, driver.variables));
    step.sketch =
        sums ? sketchOfSum(driver, step.variables) : projection(driver.indexed(), step.variables);
    // Another sparse input can turn entries into zeros, which are then dropped.
    const bool mayDrop = std::ranges::any_of(step.inputs, [&](const Value& input) {
      return !input.dense() && (input.step->positions != driver.step->positions ||
                                input.variables != driver.variables);
    });
    if (mayDrop && !step.sketch.dense) step.sketch.basis = Basis::Sketch;
    if (step.loop == driver.variables && !sums && !mayDrop) {
      step.positions = driver.step->positions;
    } else if (!step.sketch.dense) {
      const bool sorts = sums && !addsIntoTable(cellCount(step.variables), step.cells);
      const double emitted = sorts ? step.cells : step.sketch.entries;
      step.hostTime = emitted * (sorts ? rates_.sortedEntry : rates_.searchedInput);
      step.workBytes = storageBytes(emitted, step.variables.size() + 1, false) +
                       (sorts  ? emitted * kSortBytes
                        : sums ? 8 * cellCount(step.variables)
                               : 0);
    }
  }
  if (sums && step.sketch.dense && !goal.wanted.empty()) {
    step.variables = goal.wanted;
    step.sketch = denseSketch(step.variables);
  }
  const bool scatters =
      !std::equal(step.variables.begin(), step.variables.end(), step.loop.begin());
  step.hostTime += step.cells * (rates_.cell + timePerCell(step, *step.body) +
                                 (scatters ? rates_.gatheredInput : 0) +
                                 (sums && !step.variables.empty() ? rates_.cell : 0));
  return finish(std::move(step), goal);
}

Value StepMaker::pass(const Goal& goal, const std::vector<Value>& inputs, const NodePtr& body,
                      bool driven) {
  IndexVariables summed = without(body->free, goal.free);
  if (driven) summed = without(std::move(summed), inputs[0].variables);
  // Arrays that are read in one order make one long dot product, which is how a total is taken.
  const auto isInOrder = [&](const Value& input) { return input.variables == inputs[0].variables; };
  const bool plain = body->free.size() == 1 || body->op == Op::Sum ||
                     (goal.free.empty() && std::ranges::all_of(inputs, isInOrder));
  Value best = plainPass(goal, inputs, body, driven);
  for (const IndexVariable& variable : plain ? IndexVariables{} : summed) {
    const NodePtr other =
        variable->length < kShortestDot ? nullptr : withDot(body, variable, inputs);
    if (!other) continue;
    Value dotted = plainPass(goal, inputs, other, driven);
    if (totalCost(dotted) < totalCost(best)) best = std::move(dotted);
  }
  return best;
}

Value StepMaker::productPass(const Goal& goal, std::vector<Value> factors) {
  // The sparse factor with the fewest entries for its cells drives.
  const auto density = [](const Value& value) {
    return value.dense() ? 2 : value.entries() / cellCount(value.variables);
  };
  std::iter_swap(factors.begin(), std::ranges::min_element(factors, {}, density));
  Nodes nodes;
  for (const Value& factor : factors) nodes.push_back(inputNode(nodes.size(), factor.variables));
  const bool driven = !factors[0].dense();
  return pass(goal, factors, expression::product(nodes), driven);
}

}  // namespace fibra::expression
