#include "fibra/expression/planning/planner.hpp"

#include <algorithm>

#include "fibra/base/parallel.hpp"
#include "fibra/expression/planning/factors.hpp"
#include "fibra/expression/planning/fusion.hpp"
#include "fibra/expression/planning/sample.hpp"

namespace fibra::expression {
namespace {

/// Beyond this many parts the search turns greedy throughout, and tries no other forms.
constexpr std::size_t kPatience = 1500;
/// Other forms of other forms.
constexpr int kMostRewriteDepth = 3;
constexpr std::size_t kMostSamples = 6;

/// The cheapest of the plans that are offered for one goal.
class Choice {
 public:
  Choice(Goal goal, StepMaker& maker) : goal_(std::move(goal)), maker_(maker) {}

  const Goal& goal() const { return goal_; }
  double cost() const { return cost_; }

  /// Keeps a value that is `margin` times cheaper than the best so far.
  void offer(const std::optional<Value>& value, const Rewrites& rewrites = {}, double margin = 1) {
    if (!value || value->variables.size() != goal_.free.size()) return;
    const double cost =
        StepMaker::totalCost(goal_.wanted.empty() ? *value : maker_.arranged(*value, goal_.wanted));
    if (best_.step && cost * margin >= cost_) return;
    const bool asItIs = rewrites.empty() && value->step->key == goal_.key;
    best_ = asItIs ? *value : StepMaker::relabelled(*value, goal_, rewrites);
    cost_ = cost;
  }

  const Value& best() const { return best_; }

 private:
  Goal goal_;
  StepMaker& maker_;
  Value best_;
  double cost_ = 0;
};

class Planner {
 public:
  Planner(const Machine& machine, const Knowledge& knowledge, bool optimize, const Job& job)
      : maker_(machine, knowledge), optimize_(optimize), job_(job) {}

  const StepMaker& maker() const { return maker_; }

  Value result(const Definition& statement) {
    const IndexVariables& left = statement.left;
    const NodePtr& node = statement.node;
    Goal all{node->key, left, node->bounds, left};
    for (const IndexVariable& variable : left)
      all.key = mixed(mixed(all.key, variable->length), placeOf(node->free, variable));
    if (!left.empty() && (node->isNumber(0) || cellCount(left) == 0))
      return maker_.constant(all, false);
    if (node->free.size() < left.size())
      return maker_.arranged(fuse(all, held(node), maker_, planPart_, optimize_).value, left);
    Goal goal = Goal::of(*node);
    goal.wanted = left;
    return maker_.arranged(node->isTensor() ? plan(node) : search(node, goal), left);
  }

 private:
  Value plan(const NodePtr& node) {
    if (node->op == Op::Held) {
      const Value own = plan(node->child());
      Value value{own.step, node->outer(own.variables)};
      if (value.variables.size() == node->free.size()) return value;
      return remembered(node, [&] { return maker_.diagonal(Goal::of(*node), value); });
    }
    return remembered(node, [&] {
      if (node->op == Op::Identity && node->free.size() == 2)
        return maker_.constant(Goal::of(*node), true);
      if (node->op == Op::Identity) return maker_.pass(Goal::of(*node), {}, number(1), false);
      if (node->op != Op::Operand) return search(node, Goal::of(*node));
      if (node->variables.size() == node->free.size()) return maker_.operand(*node);
      Node whole = *node;
      for (IndexVariable& variable : whole.variables)
        variable = makeVariable(variable->name, variable->length);
      return maker_.diagonal(Goal::of(*node), {plan(makeNode(whole)).step, node->variables});
    });
  }

  /// Nodes of one key get one step, which is how a common subexpression is computed once.
  Value remembered(const NodePtr& node, const std::function<Value()>& make) {
    if (!planned_.contains(node->key)) planned_[node->key] = make().step;
    Value value{planned_[node->key], {}};
    for (const std::size_t place : value.step->order) value.variables.push_back(node->free[place]);
    return value;
  }

  Value search(const NodePtr& node, const Goal& goal) {
    job_.throwIfStopped();
    if (const auto known = maker_.atHand(goal, node)) return *known;
    Choice choice(goal, maker_);
    const Contraction whole = contractionOf(node);
    const std::size_t count = whole.factors.size();
    const bool patient = planned_.size() < kPatience;
    // A number that a product is scaled by is no matter of order.
    const bool orders = count > 1 && std::ranges::none_of(whole.factors, [](const NodePtr& factor) {
                          return factor->free.empty();
                        });
    if (orders && count <= (patient ? kMostExactFactors : 3)) {
      offerSplits(whole.factors, choice);
    } else if (orders) {
      choice.offer(plan(shortened(whole.factors, goal.free)), {Rewrite::Order});
    }
    if (orders && count > 2) offerFusedKernels(whole.factors, choice);
    const Fused fused = fuse(goal, product(whole.factors), maker_, planPart_, optimize_);
    choice.offer(fused.value);
    if (optimize_) choice.offer(fuseAroundSums(goal, node, maker_, planPart_));
    if (count > 1 && !orders && optimize_) offerScaled(whole, choice);
    if (optimize_ && patient) offerOtherForms(node, fused.sparseTensors, choice);
    return choice.best();
  }

  void offerScaled(const Contraction& whole, Choice& choice) {
    Nodes numbers;
    Nodes rest;
    for (const NodePtr& factor : whole.factors)
      (factor->free.empty() ? numbers : rest).push_back(factor);
    if (rest.size() < 2) return;
    numbers.push_back(held(sum(whole.summed, product(rest))));
    choice.offer(fuse(choice.goal(), product(numbers), maker_, planPart_, true).value);
  }

  /// Every way to part the factors in two. With the plans of the parts remembered, this is dynamic
  /// programming over the subsets.
  void offerSplits(const Nodes& factors, Choice& choice) {
    const Goal& goal = choice.goal();
    // The written order, which takes the last factor last, comes first and so wins a tie.
    const std::size_t written = (std::size_t{1} << (factors.size() - 1)) - 1;
    for (std::size_t subset = written; subset > 0; --subset) {
      const auto [first, second] = halvesOf(factors, subset, goal.free);
      const Rewrites rewrites = subset == written ? Rewrites{} : Rewrites{Rewrite::Order};
      const Value x = plan(first);
      const Value y = plan(second);
      if (choice.best().step &&
          std::max(StepMaker::totalCost(x), StepMaker::totalCost(y)) >= choice.cost()) {
        continue;
      }
      choice.offer(maker_.product(goal, x, y), rewrites);
      choice.offer(maker_.product(goal, y, x), rewrites);
      // An element-wise factor is fused into the pass.
      const auto fusable = [](const NodePtr& part) {
        return part->op == Op::Sum || part->op == Op::Product ? held(part) : part;
      };
      choice.offer(
          fuse(goal, product({fusable(first), fusable(second)}), maker_, planPart_, optimize_)
              .value,
          rewrites);
    }
  }

  /// Kernels that take more than two inputs, of which the first is sparse.
  void offerFusedKernels(const Nodes& factors, Choice& choice) {
    for (std::size_t n = 0; n < factors.size(); ++n) {
      const NodePtr& head = factors[n];
      if (head->free.size() < 2 || plan(head).dense()) continue;
      Nodes own{head};
      Nodes others;
      for (std::size_t m = 0; m < factors.size(); ++m) {
        if (m != n) (covers(head->free, factors[m]->free) ? own : others).push_back(factors[m]);
      }
      if (others.size() < 2) continue;
      const NodePtr tensor = partOf(own, joined(choice.goal().free, variablesOf(others)));
      const IndexVariables outside = without(variablesOf(others), head->free);
      if (outside.size() > kMostExactFactors || plan(tensor).dense()) continue;
      for (const IndexVariable& rank : outside) offerAround(tensor, others, rank, choice);
      if (others.size() < kMostExactFactors) offerMasked(tensor, others, choice);
    }
  }

  /// `kernel` gives the product at the head's entries, for the goal that it is handed.
  void offerAtEntries(const NodePtr& head, Nodes others, Choice& choice,
                      const std::function<std::optional<Value>(const Goal&)>& kernel) {
    const Goal& goal = choice.goal();
    others.push_back(head);
    const bool sumsMore = goal.free.size() < head->free.size();
    auto value = kernel(sumsMore ? Goal::of(*partOf(others, head->free)) : goal);
    if (value && sumsMore) value = maker_.productPass(goal, {*value});
    choice.offer(value, {Rewrite::Mask});
  }

  void offerMasked(const NodePtr& head, const Nodes& others, Choice& choice) {
    if (!covers(head->free, choice.goal().free)) return;
    for (std::size_t subset = 1; subset < std::size_t{1} << (others.size() - 1); ++subset) {
      const auto [first, second] = halvesOf(others, subset, head->free);
      if (!covers(head->free, without(first->free, second->free)) ||
          !covers(head->free, without(second->free, first->free))) {
        continue;
      }
      for (const auto& [x, y] : {std::pair(first, second), std::pair(second, first)}) {
        offerAtEntries(head, others, choice, [&](const Goal& goal) {
          return maker_.masked(goal, plan(head), plan(x), plan(y));
        });
      }
    }
  }

  /// The head times a factor for each of its modes, which all share the variable `rank`.
  void offerAround(const NodePtr& head, const Nodes& others, const IndexVariable& rank,
                   Choice& choice) {
    const Goal& goal = choice.goal();
    const IndexVariables around = joined(head->free, {rank});
    const std::vector<Nodes> groups = groupsOf(others, around);
    if (groups.size() < 2 || !covers(around, goal.free)) return;
    std::vector<Value> values;
    for (const Nodes& group : groups) {
      if (!holds(values.emplace_back(plan(partOf(group, around))).variables, rank)) return;
    }
    const Value tensor = plan(head);
    if (holds(goal.free, rank)) return choice.offer(maker_.mttkrp(goal, tensor, values));

    const auto isFor = [&](std::size_t value, std::size_t mode) {
      return values[value].variables.size() == 2 &&
             holds(values[value].variables, tensor.variables[mode]);
    };
    if (values.size() == 2 && isFor(1, 0)) std::swap(values[0], values[1]);
    if (values.size() == 2 && tensor.variables.size() == 2 && isFor(0, 0) && isFor(1, 1)) {
      offerAtEntries(head, others, choice, [&](const Goal& own) {
        return maker_.sampled(own, tensor, values[0], values[1]);
      });
    }
    values.insert(values.begin(), tensor);
    choice.offer(maker_.productPass(goal, values), {Rewrite::Mask});
  }

  /// Multiplies the pair that is cheapest to compute and to read again, until few factors are left.
  NodePtr shortened(Nodes factors, const IndexVariables& kept) {
    const std::size_t few = planned_.size() < kPatience ? 4 : 3;
    while (factors.size() > few) {
      std::tuple<bool, double, std::size_t, std::size_t> best{true, HUGE_VAL, 0, 1};
      for (std::size_t n = 0; n < factors.size(); ++n) {
        // In a long product, each factor tries only its nearest partners.
        for (std::size_t m = n + 1, tried = 0; m < factors.size() && tried < few; ++m) {
          const bool apart = common(factors[n]->free, factors[m]->free).empty();
          if (apart && m > n + 1) continue;
          tried += apart ? 0 : 1;
          const Value value = plan(pairOf(factors, n, m, kept));
          const double cost = StepMaker::totalCost(value) - costOfHeld(factors[n]) -
                              costOfHeld(factors[m]) +
                              value.entries() * maker_.rates().products.spgemmTerm;
          best = std::min(best, {apart, cost, n, m});
        }
      }
      const auto [apart, cost, n, m] = best;
      factors[n] = held(pairOf(factors, n, m, kept));
      factors.erase(factors.begin() + static_cast<std::ptrdiff_t>(m));
    }
    return partOf(factors, kept);
  }

  double costOfHeld(const NodePtr& node) {
    return node->op == Op::Held ? StepMaker::totalCost(plan(node)) : 0;
  }

  void offerOtherForms(const NodePtr& node, const Nodes& sparseTensors, Choice& choice) {
    if (choice.cost() < maker_.rates().negligible || rewriteDepth_ == kMostRewriteDepth) return;
    // Another form may lead back to this one.
    planned_.try_emplace(node->key, choice.best().step);
    ++rewriteDepth_;
    constexpr double kMargin = 2;
    const double written = choice.cost();
    const auto offer = [&](const NodePtr& form, Rewrite rewrite) {
      if (form && form->key != node->key)
        choice.offer(plan(form), {rewrite}, choice.cost() < written ? 1 : kMargin);
    };
    offer(expanded(node), Rewrite::Expand);
    if (!sparseTensors.empty()) {
      const auto order = [](const NodePtr& tensor) { return tensor->free.size(); };
      offer(splitAt(node, std::ranges::max(sparseTensors, {}, order)), Rewrite::Split);
    }
    --rewriteDepth_;
  }

  StepMaker maker_;
  bool optimize_;
  const Job& job_;
  const PlanPart planPart_ = [this](const NodePtr& node) { return plan(node); };
  std::unordered_map<Key, StepPtr> planned_;
  int rewriteDepth_ = 0;
};

/// Samples the products that are in the plan, or that could be if they were small. Returns whether
/// there were any.
bool settle(std::vector<Doubt> doubts, const Value& plan, const Rates& rates, Store& store,
            const Job& job) {
  const std::vector<const Step*> steps = stepsOf(*plan.step);
  const auto isPlanned = [&](const Doubt& doubt) {
    return std::ranges::any_of(steps, [&](const Step* step) {
      return step->key == doubt.key && step->method == Method::SparseBySparse;
    });
  };
  const double cost = StepMaker::totalCost(plan);
  std::erase_if(doubts, [&](const Doubt& doubt) {
    return !isPlanned(doubt) &&
           (cost < rates.negligible || doubt.terms * rates.products.spgemmTerm > cost);
  });
  std::ranges::stable_partition(doubts, isPlanned);
  std::size_t taken = 0;
  for (const auto& [key, x, y, kept, terms] : doubts) {
    if (store.sampledEntries(key) || taken++ >= kMostSamples) continue;
    const StopScope stoppable(job.stop);
    store.keepSample(key, sampleProduct(*x.step->known, x.variables, *y.step->known, y.variables,
                                        kept, terms, distinct(x.indexed(), kept)));
  }
  return taken > 0;
}

}  // namespace

StepPtr planProgram(const Program& program, const Machine& machine, const Knowledge& knowledge,
                    const Job& job) {
  Planner first(machine, knowledge, program.optimized, job);
  const Value plan = first.result(program.statements.back());
  if (!settle(first.maker().doubts(), plan, machine.options().rates, knowledge.store, job))
    return plan.step;
  return Planner(machine, knowledge, program.optimized, job).result(program.statements.back()).step;
}

}  // namespace fibra::expression
