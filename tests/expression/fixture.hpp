#pragma once

#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/expression/evaluate.hpp"
#include "fibra/testing/support.hpp"

namespace fibra::testing {

inline TensorPtr denseTensor(const Shape& shape, std::uint64_t seed) {
  return std::make_shared<const SparseTensor>(SparseTensor::full(
      unlabelledModes(shape), randomMatrix(cellsOf(shape), 1, seed, 0).release()));
}

/// Some operands, and the stages of an expression over them.
struct Workbench {
  std::vector<expression::NamedSource> sources{};
  expression::Options options{makeCpuBackend()};
  expression::Lineage lineage{0};
  bool optimize = true;

  void add(const std::string& name, const expression::Source& source) {
    sources.push_back({name, [source] { return source; }});
  }
  expression::Program program(const std::string& text) {
    return makeProgram(text, sources, optimize, &lineage.store());
  }
  ExpressionRun plan(const std::string& text) { return explain(program(text), options, lineage); }
  expression::Evaluation run(const std::string& text) {
    return evaluate(program(text), options, lineage);
  }
  std::string result(const std::string& text) { return textOf(*run(text).tensor); }
};

/// Those of the steps that are computed: "SpMV, SpMV".
inline std::string kernelsOf(const ExpressionRun& run) {
  std::string kernels;
  for (const PlanStep& step : run.steps) {
    if (step.origin != PlanStep::Origin::Given)
      kernels += (kernels.empty() ? "" : ", ") + step.kernel;
  }
  return kernels;
}

}  // namespace fibra::testing
