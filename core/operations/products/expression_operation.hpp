#pragma once

#include <span>
#include <string>
#include <vector>

#include "fibra/expression/language/tokens.hpp"
#include "fibra/expression/lineage.hpp"
#include "fibra/operations/devices/devices.hpp"
#include "fibra/operations/operand.hpp"
#include "fibra/operations/parameter.hpp"
#include "fibra/records/expression_run.hpp"

/// Expressions in index notation. A mistake in one throws `expression::ExpressionError`.
/// A result's recipe has the operation "eval", the text as its `input`, and in the list "names"
/// what the text calls each of its operands.
namespace fibra {

/// A data set or a model. Expressions may also name a random operand, as "random:100x8"[i,r].
struct NamedOperand {
  std::string name;
  Operand operand;
};

/// Every item, under its own name.
std::vector<NamedOperand> namedOperandsIn(const Project& project);
/// Those of a result, as its text names them. Throws if one is gone.
std::vector<NamedOperand> namedOperandsOf(const Item& result, const Project& project);

/// no-optimize, device, precision, threads, memory-limit
Parameters expressionParameters();

struct PlannedExpression {
  ExpressionRun plan;  ///< One that does not fit has a `refusal`.
  std::vector<std::string> warnings;
};

/// Sketches the operands that `lineage` does not know, which takes a pass over each. May open the
/// GPU.
PlannedExpression planExpression(const std::string& text, std::span<const NamedOperand> operands,
                                 const Arguments& arguments, const Devices& devices,
                                 expression::Lineage& lineage, const Job& job = {});

/// Returns the result as a data set with its plan and a profile, named as the last statement names
/// it, beneath the first operand that is a data set. Throws `DoesNotFit` with the plan's refusal.
Item runExpression(const std::string& text, std::span<const NamedOperand> operands,
                   const Arguments& arguments, const Devices& devices, expression::Lineage& lineage,
                   const Job& job = {});

/// What may follow a model's name and a dot, with the shape of each: "weights" or "core", and
/// "factor1", "factor2", … A mode's name serves for its factor too. Nothing for a data set.
std::vector<std::pair<std::string, Shape>> partsOf(const Item& item);

}  // namespace fibra
