#pragma once

#include "fibra/expression/planning/placement.hpp"

namespace fibra::expression {

/// What a step is to compute: a node, without the tree beneath it.
struct Goal {
  Key key = 0;
  IndexVariables free;
  Bounds bounds;
  /// An order of those variables that spares the user a rearranging. Empty if any will do.
  IndexVariables wanted{};

  static Goal of(const Node& node) { return {node.key, node.free, node.bounds}; }
};

/// A sampling that would sharpen the estimate of a product of two tensors that are at hand.
struct Doubt {
  Key key = 0;
  Value x;
  Value y;
  IndexVariables kept;
  double terms = 0;
};

/// What the planner knows beyond the expression.
struct Knowledge {
  Store& store;
  /// The results of a key that are at hand.
  std::function<std::vector<Result>(Key)> results;
  /// The products' kernels take 0 · ∞ for NaN. So they are kept from what may not be finite.
  bool careful = false;
};

/// Makes steps, with their sketches and costs. It adds the steps that bring the inputs' modes into
/// the order that a kernel takes.
class StepMaker {
 public:
  StepMaker(const Machine& machine, const Knowledge& knowledge)
      : machine_(machine), rates_(machine.options().rates), knowledge_(knowledge) {}

  const Rates& rates() const { return rates_; }
  const std::vector<Doubt>& doubts() const { return doubts_; }

  /// Those whose variables are distinct.
  Value operand(const Node& node);
  /// `meaning` only serves to describe it, and may be null.
  std::optional<Value> atHand(const Goal& goal, const NodePtr& meaning,
                              const Order* order = nullptr);
  Value constant(const Goal& goal, bool identity);
  /// A value's result, as the answer to another goal.
  static Value relabelled(const Value& value, const Goal& goal, const Rewrites& rewrites);

  Value arranged(const Value& value, const IndexVariables& variables);
  Value diagonal(const Goal& goal, const Value& value);
  /// The positions where any of the sparse values, repeated along the variables that it lacks, has
  /// an entry.
  Value positionsOfAny(const std::vector<Value>& values);

  /// Sums `body` over those of its variables that the goal lacks, and repeats it along those that
  /// only the goal has. If `driven`, the body is zero wherever the first input is. A sum within the
  /// body runs over one variable of dense inputs.
  Value pass(const Goal& goal, const std::vector<Value>& inputs, const NodePtr& body, bool driven);
  /// One pass that multiplies the values.
  Value productPass(const Goal& goal, std::vector<Value> factors);

  /// Each of these returns nothing if its kernel does not suit.
  std::optional<Value> product(const Goal& goal, const Value& x, const Value& y);
  std::optional<Value> sampled(const Goal& goal, const Value& mask, const Value& x, const Value& y);
  std::optional<Value> masked(const Goal& goal, const Value& mask, const Value& x, const Value& y);
  std::optional<Value> mttkrp(const Goal& goal, const Value& tensor,
                              const std::vector<Value>& factors);

  /// With all the steps that it needs, each counted once.
  static double totalCost(const Value& value);

 private:
  Value finish(Step step, const Goal& goal) const;
  Value plainPass(const Goal& goal, std::vector<Value> inputs, NodePtr body, bool driven);
  double timePerCell(const Step& step, const Node& node) const;
  Precision precision() const { return machine_.options().setup.precision; }
  bool barsKernels(const std::vector<Value>& inputs) const;
  Value sparseByDense(const Goal& goal, const Value& x, const Value& y);
  Value sparseBySparse(const Goal& goal, const Value& x, const Value& y);
  Value denseByDense(const Goal& goal, const Value& x, const Value& y);

  const Machine& machine_;
  const Rates& rates_;
  const Knowledge& knowledge_;
  Joins joins_;
  std::map<std::pair<Key, Order>, StepPtr> arrangements_;
  std::vector<Doubt> doubts_;
};

NodePtr inputNode(std::size_t place, const IndexVariables& variables);

/// A sum of a sparse tensor is stored dense if at most one of its modes is sparse, as in a sparse
/// matrix times a dense one, unless nearly all of it would be zeros.
Sketch sketchOfSum(const Value& sparse, const IndexVariables& kept);

}  // namespace fibra::expression
