#pragma once

#include "fibra/expression/language/operands.hpp"
#include "fibra/expression/options.hpp"
#include "naive.hpp"

namespace fibra::testing {

/// Some statements with their operands, and the value of each statement by the oracle.
struct RandomCase {
  std::vector<std::string> statements;
  std::vector<Cells> expected;
  std::vector<expression::NamedSource> sources;
};

/// A large case has few indices and long modes, so that its passes span blocks and tasks.
RandomCase randomCase(std::uint64_t seed, bool large);

/// A machine that is good and bad at other things, so that the planner takes every kind of plan.
expression::Rates randomRates(std::uint64_t seed);

}  // namespace fibra::testing
