#include "fibra/records/fit_run.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"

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

std::string formatShare(double share) {
  const double nearest = 100 * std::min(std::abs(share), std::abs(1 - share));
  if (nearest < 1e-6) return share < 0.5 ? "0%" : "100%";
  return formatted("{:.{}f}%", 100 * share,
                   std::max(1 - static_cast<int>(std::floor(std::log10(nearest))), 1));
}

std::string headlineOf(const FitRun& run) {
  if (!run.logLikelihood) return formatShare(run.varianceExplained()) + " of the variance";
  if (const auto share = run.devianceExplained()) return formatShare(*share) + " of the deviance";
  return "log-likelihood " + formatNumber(*run.logLikelihood);
}

}  // namespace fibra
