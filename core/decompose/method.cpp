#include "fibra/decompose/method.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/formatted.hpp"
#include "fibra/decompose/cp/fitting.hpp"

namespace fibra {

std::span<const Method> methods() {
  constexpr Algorithm kAlternating{FitKernel::Mttkrp, prepareLeastSquares};
  constexpr Algorithm kByRows{FitKernel::RowSolves, prepareCompletion};
  constexpr Algorithm kStructured{FitKernel::Mttkrp, prepareStructured, 3};
  constexpr Algorithm kReweighted{FitKernel::RowSolves, prepareStructured, 6};
  constexpr Algorithm kMultiplicative{FitKernel::Poisson, prepareMultiplicative, 4};
  const auto generalised = [=](Method method) {
    const bool rates = method.loss->lowerBound == 0;
    method.name = method.title;
    method.columnSize = rates ? ColumnSize::Sum : ColumnSize::Norm;
    method.convergence = "the loss stopped falling";
    method.overAllCells = method.overKnownCells = rates ? kMultiplicative : kReweighted;
    if (!rates) method.structured = kReweighted;
    method.generalised = true;
    return method;
  };
  static const std::vector<Method> table{
      {.key = "als",
       .label = "Least squares (CP-ALS)",
       .title = "Least-squares CP",
       .name = "CP",
       .advice = "For any values. Components can be negative, and can cancel.",
       .overAllCells = kAlternating,
       .overKnownCells = kByRows,
       .structured = kStructured},
      {.key = "nonneg",
       .label = "Non-negative",
       .title = "Non-negative CP",
       .name = "Non-negative CP",
       .advice = "Components only add up, which makes them easy to read.",
       .nonNegative = true,
       .parameters = {"nonneg-modes", "inner-iters"},
       .overAllCells = kAlternating,
       .overKnownCells = kByRows,
       .structured = kStructured},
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
      generalised({.key = "negative-binomial",
                   .label = "Negative binomial, for bursty counts",
                   .title = "Negative binomial CP",
                   .advice = "For counts that vary more than Poisson’s, as events in bursts do.",
                   .loss = &kNegativeBinomialDeviance,
                   .parameters = {"dispersion"},
                   .check = checkCounts}),
      generalised({.key = "bernoulli",
                   .label = "Bernoulli, for presence",
                   .title = "Bernoulli CP",
                   .advice = "For values of 0 and 1. The model gives the odds of a 1.",
                   .loss = &kBernoulliDeviance,
                   .check = checkPresence}),
      generalised({.key = "gamma",
                   .label = "Gamma, for positive amounts",
                   .title = "Gamma CP",
                   .advice = "For positive amounts whose noise grows with their size.",
                   .loss = &kGammaDeviance,
                   .check = checkAmounts}),
      generalised({.key = "huber",
                   .label = "Huber, for data with outliers",
                   .title = "Huber CP",
                   .advice = "As least squares, but a few wild cells do not bend the components.",
                   .loss = &kHuberLoss}),
      generalised({.key = "nonneg-huber",
                   .label = "Huber, non-negative",
                   .title = "Non-negative Huber CP",
                   .advice = "As non-negative CP, but a few wild cells do not bend the components.",
                   .loss = &kHuberLoss,
                   .nonNegative = true,
                   .parameters = {"nonneg-modes"}}),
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
  if (!options.coupled.empty() && method.loss != &kSquaredError)
    throw Error(
        formatted("Coupled data sets are weighed against each other by their squared errors, so {} "
                  "cannot couple them.",
                  method.title));
  if (options.isStructured() && method.structured.prepare == nullptr)
    throw Error(
        formatted("{} multiplies its loadings, which would undo a constraint. Use least squares, "
                  "non-negative CP or Huber CP.",
                  method.title));
  if (options.isStructured()) return method.structured;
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
