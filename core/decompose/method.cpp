#include "fibra/decompose/method.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/formatted.hpp"
#include "fibra/decompose/cp/fitting.hpp"

namespace fibra {

std::span<const Method> methods() {
  constexpr Algorithm kAlternating{FitKernel::Mttkrp, prepareLeastSquares};
  constexpr Algorithm kByRows{FitKernel::RowSolves, prepareCompletion};
  static const std::vector<Method> table{
      {.key = "als",
       .label = "Least squares (CP-ALS)",
       .title = "Least-squares CP",
       .name = "CP",
       .advice = "For any values. Components can be negative, and can cancel.",
       .overAllCells = kAlternating,
       .overKnownCells = kByRows},
      {.key = "nonneg",
       .label = "Non-negative",
       .title = "Non-negative CP",
       .name = "Non-negative CP",
       .advice = "Components only add up, which makes them easy to read.",
       .nonNegative = true,
       .parameters = {"nonneg-modes", "inner-iters"},
       .overAllCells = kAlternating,
       .overKnownCells = kByRows},
      {.key = "poisson",
       .label = "Poisson, for counts",
       .title = "Poisson CP",
       .name = "Poisson CP",
       .advice = "For counts of events: each component is a pattern of rates.",
       .loss = &kPoissonDeviance,
       .columnSize = ColumnSize::Sum,
       .plainTolerance = 1e-4,
       .convergence = "the likelihood reached a peak",
       .parameters = {"inner-iters"},
       .check = checkPoisson,
       .overAllCells = {FitKernel::Poisson, preparePoisson}},
  };
  return table;
}

const Method& findMethod(std::string_view key) {
  const auto found = std::ranges::find(methods(), key, &Method::key);
  if (found == methods().end()) throw Error(formatted("There is no method \"{}\".", key));
  return *found;
}

const Algorithm& algorithmFor(const CpOptions& options) {
  const Method& method = findMethod(options.method);
  const Algorithm& algorithm = options.absentUnknown ? method.overKnownCells : method.overAllCells;
  if (algorithm.prepare != nullptr) return algorithm;
  throw Error(
      formatted("{} takes an absent cell as a count of zero. For unknown cells, use least "
                "squares or non-negative CP.",
                method.title));
}

void Penalty::admit(Matrix& factor) const {
  if (!nonNegative) return;
  for (double& value : factor.values()) value = std::abs(value);
}

Penalty penaltyFor(const CpOptions& options, std::size_t mode) {
  const auto& chosen = options.nonNegativeModes;
  return {findMethod(options.method).nonNegative &&
              (chosen.empty() || std::ranges::count(chosen, mode) > 0),
          options.ridge.value_or(0)};
}

bool hasFreeSigns(const CpOptions& options, std::size_t mode) {
  return findMethod(options.method).loss->lowerBound < 0 && !penaltyFor(options, mode).nonNegative;
}

std::string_view describeStop(const FitRun& run) {
  return run.stop == StopReason::Converged ? findMethod(run.method).convergence
                                           : describe(run.stop);
}

}  // namespace fibra
