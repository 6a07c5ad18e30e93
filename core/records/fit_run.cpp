#include "fibra/records/fit_run.hpp"

namespace fibra {

std::string_view keyOf(StopReason reason) {
  if (reason == StopReason::Converged) return "converged";
  return reason == StopReason::IterationLimit ? "iteration-limit" : "stopped";
}

std::string_view describe(StopReason reason) {
  if (reason == StopReason::Converged) return "the fit stopped changing";
  return reason == StopReason::IterationLimit ? "reached the iteration limit"
                                              : "stopped on request";
}

std::string_view keyOf(CpMethod method) {
  if (method == CpMethod::LeastSquares) return "als";
  return method == CpMethod::NonNegative ? "nonneg" : "poisson";
}

std::string methodTitle(const FitRun& run) {
  const std::string title = run.method == CpMethod::LeastSquares  ? "Least-squares CP"
                            : run.method == CpMethod::NonNegative ? "Non-negative CP"
                                                                  : "Poisson CP";
  return run.absentUnknown ? title + ", absent cells unknown" : title;
}

std::string_view describeStop(const FitRun& run) {
  return run.method == CpMethod::Poisson && run.stop == StopReason::Converged
             ? "the likelihood reached a peak"
             : describe(run.stop);
}

}  // namespace fibra
