#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fibra/base/profile.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra {

struct StepCost {
  double entries = 0;  ///< Of its result. An estimate can pass any integer.
  double bytes = 0;
  double seconds = 0;
};

struct PlanStep {
  enum class Origin {
    Given,  ///< An operand.
    Computed,
    Reused,  ///< Kept from an earlier run, so it has no inputs.
  };

  Origin origin = Origin::Computed;
  std::string name;     ///< An operand's, the result's, or "T2".
  std::string formula;  ///< "T2[j] = Σ_k A[j,k] · T1[k]". Of an operand, its name.
  std::string kernel;   ///< "SpMV", "Masked SpGEMM", "Element-wise", "Operand"
  bool onGpu = false;
  bool streamed = false;
  std::vector<std::size_t> inputs;  ///< Earlier steps.
  Shape shape;                      ///< Empty for a number.
  bool dense = false;
  StepCost estimate;
  std::string basis;             ///< Of the estimated entries: "exact", "sketch" or "sample".
  std::optional<StepCost> real;  ///< Once it has run.
};

/// The plan of an expression, and once it has run, how that went.
struct ExpressionRun {
  std::string written;    ///< The statements, one on each line, with their sums spelled out.
  std::string rewritten;  ///< The result, after the rewrites that always apply.
  std::vector<std::string> rewrites;  ///< Those that applied, as sentences.
  std::vector<PlanStep> steps;        ///< In the order that they run. The last is the result.
  std::vector<std::string> replans;   ///< Why the run planned again, each time.
  /// Why the plan cannot run, if a step does not fit in memory, and which step that is.
  std::string refusal;
  std::optional<std::size_t> refusedStep;
  double peakBytes = 0;  ///< Estimated, of main memory beside the operands.
  std::string device;    ///< The description of the GPU if a step uses it, else of the CPU.
  double planSeconds = 0;
  double computeSeconds = 0;
  DeviceReason deviceReason{};  ///< A result keeps it in its profile.

  /// Such a result is stored as a vector of one number.
  bool isNumber() const { return steps.back().shape.empty(); }
  bool usesGpu() const {
    for (const PlanStep& step : steps) {
      if (step.onGpu) return true;
    }
    return false;
  }
};

}  // namespace fibra
