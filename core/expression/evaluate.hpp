#pragma once

#include "fibra/expression/language/program.hpp"
#include "fibra/expression/lineage.hpp"
#include "fibra/expression/options.hpp"
#include "fibra/records/expression_run.hpp"

/// Both take a program that was made with the store of `lineage`.
namespace fibra::expression {

/// The plan alone.
ExpressionRun explain(const Program& program, const Options& options, Lineage& lineage,
                      const Job& job = {});

struct Evaluation {
  TensorPtr tensor;  ///< With the labels of its operands.
  ExpressionRun run;
  std::vector<std::string> warnings{};
};

/// Plans again where a step's result is far from its estimate. Unless it is held to the GPU, it
/// goes on with the CPU if that fails. Throws `DoesNotFit` or `Stopped`.
Evaluation evaluate(const Program& program, const Options& options, Lineage& lineage,
                    const Job& job = {});

}  // namespace fibra::expression
