#pragma once

#include "fibra/expression/language/program.hpp"
#include "fibra/expression/planning/step_maker.hpp"

namespace fibra::expression {

/// A product of up to this many factors gets the best order. A longer one is first shortened
/// greedily.
inline constexpr std::size_t kMostExactFactors = 6;

/// The cheapest steps to the program's result, with its modes in the written order. Where that
/// choice depends on the size of a product, it samples the product and chooses again.
StepPtr planProgram(const Program& program, const Machine& machine, const Knowledge& knowledge,
                    const Job& job);

}  // namespace fibra::expression
