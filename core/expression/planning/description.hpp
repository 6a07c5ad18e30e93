#pragma once

#include "fibra/expression/language/program.hpp"
#include "fibra/expression/planning/placement.hpp"
#include "fibra/records/expression_run.hpp"

namespace fibra::expression {

/// Writes down a plan for people, a step at a time. Steps of a later plan can refer to the results
/// of an earlier one.
class Description {
 public:
  Description(const Program& program, const Options& options);

  /// Returns its record, which lasts until the next call. A result that is at hand from an earlier
  /// step gets no second one.
  PlanStep& add(const PlacedStep& placed, bool isResult);
  /// The whole of a schedule, with its refusal.
  void addAll(const Schedule& schedule);

  ExpressionRun& run() { return run_; }
  ExpressionRun finish();

 private:
  std::string nameFor(const Step& step, bool isResult);

  const Program& program_;
  const Options& options_;
  ExpressionRun run_;
  Rewrites rewrites_;
  std::map<std::pair<Key, Order>, std::size_t> places_;
  std::set<std::size_t> read_;
  std::size_t temporaries_ = 0;
};

/// "The step T2[i,k] = Σ_j A[i,j] · B[j,k] (SpGEMM)"
std::string titleOf(const PlanStep& step);

}  // namespace fibra::expression
