#pragma once

#include "fibra/expression/planning/step_maker.hpp"

namespace fibra::expression {

/// The best plan for a part of an expression.
using PlanPart = std::function<Value(const NodePtr&)>;

struct Fused {
  Value value;
  /// If the pass must visit every cell: the sparse tensors that it reads there.
  Nodes sparseTensors;
};

/// One pass for all that is element-wise in `body`, with the sums that the goal asks for. It visits
/// only the cells where the body can differ from zero. Each inner sum is computed before, in full
/// or at those cells alone, or within the pass, whichever is cheapest. Without `optimize`, in full.
Fused fuse(const Goal& goal, const NodePtr& body, StepMaker& maker, const PlanPart& plan,
           bool optimize);

/// Fuses a sum of a product, if some factors need no part of the sum, or only their own.
std::optional<Value> fuseAroundSums(const Goal& goal, const NodePtr& node, StepMaker& maker,
                                    const PlanPart& plan);

}  // namespace fibra::expression
