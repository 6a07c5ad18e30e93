#pragma once

#include <set>

#include "fibra/expression/language/node.hpp"

/// Other forms of a node with the same value. A form may lack a variable that makes no difference.
namespace fibra::expression {

enum class Rewrite {
  Inline,
  Constants,
  Zeros,
  Diagonal,
  SumOfTerms,
  Expand,
  Split,
  Mask,
  Order,
  Shared,
};

using Rewrites = std::set<Rewrite>;

std::string sentenceFor(Rewrite rewrite);

/// The rewrites that always pay. Afterwards no sum holds an addition, and a product that has
/// variables is numbers times one sum over plain factors.
NodePtr simplified(const NodePtr& node, Rewrites& applied);
NodePtr simplified(const NodePtr& node);

/// One operation at a time, and products from left to right. An index is summed once no later
/// factor has it.
NodePtr asWritten(const NodePtr& node);

/// The planner takes the following only where they save much, as their terms can cancel. Each
/// returns null if it does not apply, or if a value might not be finite.

/// Multiplies out the additions and small powers among a product's factors.
NodePtr expanded(const NodePtr& node);

/// Σ f(S) = Σ nonzero(S) · (f(S) − f(0)) + Σ f(0), where `sparse` is a tensor within the sum.
NodePtr splitAt(const NodePtr& node, const NodePtr& sparse);

}  // namespace fibra::expression
