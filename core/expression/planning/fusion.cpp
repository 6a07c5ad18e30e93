#include "fibra/expression/planning/fusion.hpp"

#include <algorithm>

#include "fibra/expression/planning/factors.hpp"

namespace fibra::expression {
namespace {

/// Sparse parts of a formula, which is zero wherever all of them are. Empty if it may be nowhere.
using Support = Nodes;

class Fusion {
 public:
  Fusion(NodePtr body, StepMaker& maker, const PlanPart& plan, bool optimize)
      : body_(std::move(body)), maker_(maker), plan_(plan), optimize_(optimize) {}

  Fused run(const Goal& goal) {
    loop_ = joined(body_->free, goal.free);
    const Support support = supportOf(body_);
    cells_ = support.empty() ? cellCount(loop_) : cellsOf(support);
    if (support.size() == 1) {
      mask_ = support[0];
      inputs_.push_back(plan_(mask_));
    } else if (unionPays(support)) {
      std::vector<Value> values(support.size());
      std::ranges::transform(support, values.begin(), plan_);
      inputs_.push_back(maker_.positionsOfAny(values));
    }
    const bool driven = !inputs_.empty();
    const NodePtr body = withInputs(body_);
    Value value = maker_.pass(goal, inputs_, body, driven);
    if (!rewrites_.empty()) value = StepMaker::relabelled(value, goal, rewrites_);
    return {value, driven ? Nodes{} : sparseTensors_};
  }

 private:
  double cellsOf(const Support& support) const {
    double cells = 0;
    for (const NodePtr& part : support)
      cells += plan_(part).entries() * cellCount(without(loop_, part->free));
    return cells;
  }

  /// Repeating a part along the variables that it lacks can fill the result.
  bool unionPays(const Support& support) const {
    if (support.empty()) return false;
    const std::size_t order = variablesOf(support).size();
    return 2 * cells_ < cellCount(loop_) ||
           std::ranges::all_of(
               support, [&](const NodePtr& part) { return part->free.size() == order; });
  }

  Support ofWhole(const NodePtr& node) {
    whole_.push_back(node);
    return plan_(node).dense() ? Support{} : Support{node};
  }

  Support ofTerms(const Node& node) {
    Support all;
    bool everywhere = false;
    for (const NodePtr& term : node.children) {
      const Support own = supportOf(term);
      everywhere = everywhere || own.empty();
      for (const NodePtr& part : own) {
        const auto isPart = [&](const NodePtr& other) { return isSame(*other, *part); };
        if (std::ranges::none_of(all, isPart)) all.push_back(part);
      }
    }
    return everywhere ? Support{} : all;
  }

  Support ofFactors(const NodePtr& node) {
    Support best;
    double least = 0;
    IndexVariables sparseVariables;
    for (const NodePtr& factor : node->children) {
      const Support own = supportOf(factor);
      if (own.empty()) continue;
      sparseVariables = joined(std::move(sparseVariables), variablesOf(own));
      double cost = cellsOf(own) * maker_.rates().searchedInput;
      for (const NodePtr& part : own)
        cost += part->isTensor() ? 0 : StepMaker::totalCost(plan_(part));
      if (best.empty() || cost < least) std::tie(best, least) = std::pair(own, cost);
    }
    // Sparse factors along different variables make a join, which no one of them bounds well.
    return node == body_ || covers(variablesOf(best), sparseVariables) ? best : ofWhole(node);
  }

  Support supportOf(const NodePtr& node) {
    if (node->isTensor() || node->op == Op::Sum) return ofWhole(node);
    if (node->op == Op::Number) return {};
    if (node->op == Op::Add) return ofTerms(*node);
    if (node->op == Op::Product) return ofFactors(node);
    const Support own = supportOf(node->child());
    if (node->op == Op::Power) supportOf(node->children[1]);
    const bool keepsZero =
        node->op == Op::Power ? node->children[1]->op == Op::Number && node->children[1]->number > 0
        : node->op == Op::Function ? valueOf(node->function, 0) == 0
                                   : node->op == Op::Nonzero;
    return keepsZero ? own : Support{};
  }

  NodePtr input(const Value& value, bool shared = true) {
    const auto same = std::ranges::find_if(inputs_, [&](const Value& other) {
      return shared && other.step == value.step && other.variables == value.variables;
    });
    const std::size_t place = same - inputs_.begin();
    if (place == inputs_.size()) inputs_.push_back(value);
    return inputNode(place, value.variables);
  }

  /// The factors of a sum over one variable, if all are dense. Those without the variable come
  /// last.
  std::vector<Value> dotFactors(const NodePtr& node) const {
    const auto [summed, factors] = contractionOf(node);
    if (summed.size() != 1 || node->free.empty()) return {};
    std::vector<Value> values;
    for (const NodePtr& factor : factors) {
      if (!factor->isTensor() || !values.emplace_back(plan_(factor)).dense()) return {};
    }
    return values;
  }

  NodePtr dot(const IndexVariables& summed, const std::vector<Value>& factors) {
    Nodes inside;
    Nodes outside;
    for (const Value& factor : factors) {
      // The pass may rearrange these, so nothing else reads them.
      const bool has = holds(factor.variables, summed[0]);
      (has ? inside : outside).push_back(input(factor, !has));
    }
    outside.push_back(sum(summed, product(inside)));
    return product(outside);
  }

  /// For a part that is not element-wise.
  NodePtr cheapestWay(const NodePtr& node) {
    Value best = plan_(node);
    if (node->isTensor() && !best.dense()) sparseTensors_.push_back(node);
    if (node->isTensor() || (mask_ && isSame(*node, *mask_)) || !optimize_) return input(best);
    const Rates& rates = maker_.rates();
    double least = StepMaker::totalCost(best) +
                   cells_ * (best.dense() ? rates.gatheredInput : rates.searchedInput);
    bool masked = false;
    if (mask_ && covers(node->free, mask_->free)) {
      const Value atEntries = plan_(simplified(product({unary(Op::Nonzero, held(mask_)), node})));
      const double cost = StepMaker::totalCost(atEntries) - StepMaker::totalCost(inputs_[0]) +
                          cells_ * rates.alignedInput;
      masked = cost < least && covers(atEntries.variables, node->free);
      if (masked) std::tie(best, least) = std::pair(atEntries, cost);
    }
    const std::vector<Value> factors = dotFactors(node);
    const bool dots = !factors.empty() &&
                      cells_ * static_cast<double>(factors.size()) *
                              (rates.gatheredInput + rates.dotColumn * node->variables[0]->length) <
                          least;
    if (masked || (dots && !inputs_.empty() && !inputs_[0].dense()))
      rewrites_.insert(Rewrite::Mask);
    return dots ? dot(node->variables, factors) : input(best);
  }

  /// A function of few cells is computed once, and not again at each cell that reads it.
  bool isInvariant(const NodePtr& node) const {
    if (!optimize_ || node == body_ || (node->op != Op::Function && node->op != Op::Power) ||
        node->free.size() == loop_.size()) {
      return false;
    }
    return cells_ * maker_.rates().function >
           2 * (maker_.rates().step + cellCount(node->free) * maker_.rates().power);
  }

  NodePtr withInputs(const NodePtr& node) {
    if (node->op == Op::Number) return node;
    if (std::ranges::count(whole_, node) > 0) return cheapestWay(node);
    if (isInvariant(node) && plan_(node).dense()) return input(plan_(node));
    Nodes children;
    for (const NodePtr& child : node->children) children.push_back(withInputs(child));
    return withChildren(*node, std::move(children));
  }

  NodePtr body_;
  StepMaker& maker_;
  const PlanPart& plan_;
  bool optimize_;
  IndexVariables loop_;
  double cells_ = 0;
  Nodes whole_;  ///< The parts that are inputs of the pass, or dot products within it.
  NodePtr mask_;
  std::vector<Value> inputs_;
  Nodes sparseTensors_;
  Rewrites rewrites_;
};

}  // namespace

Fused fuse(const Goal& goal, const NodePtr& body, StepMaker& maker, const PlanPart& plan,
           bool optimize) {
  return Fusion(optimize ? separated(body) : body, maker, plan, optimize).run(goal);
}

std::optional<Value> fuseAroundSums(const Goal& goal, const NodePtr& node, StepMaker& maker,
                                    const PlanPart& plan) {
  // A product that is masked already would be masked again, without end.
  const bool masked = std::ranges::count(contractionOf(node).factors, Op::Nonzero, &Node::op) > 0;
  const NodePtr body = node->op == Op::Sum && !masked ? separated(node) : node;
  if (body == node) return std::nullopt;
  return Fusion(body, maker, plan, true).run(goal).value;
}

}  // namespace fibra::expression
