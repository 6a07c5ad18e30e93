#pragma once

#include "fibra/expression/language/tokens.hpp"
#include "fibra/expression/lineage.hpp"
#include "fibra/operations/operation.hpp"
#include "fibra/records/expression_run.hpp"

/// Expressions in index notation. A mistake in one throws `expression::ExpressionError`.
namespace fibra {

/// An estimate has the plan, with a `refusal` if it does not fit. It sketches the operands that the
/// context's lineage does not know, which takes a pass over each.
Operation evalOperation();

/// Gives an expression an item or a random operand by that name. It need not use all that it is
/// given, and may spell out random ones itself, as "random:100x8"[i,r].
Given namedOperand(std::string name, Operand operand);

}  // namespace fibra
