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

}  // namespace fibra
