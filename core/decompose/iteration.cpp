#include "fibra/decompose/iteration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/trace.hpp"

namespace fibra {
namespace {

/// Iterations still to come, if the objective's change falls as the power of the iteration number
/// that it has followed over the last half. ALS slows down as it goes, so a geometric law promises
/// too much.
double iterationsLeft(std::span<const double> objectives, const Schedule& schedule) {
  const auto allowed = static_cast<double>(schedule.maxIterations - objectives.size());
  if (objectives.size() < 4 || schedule.tolerance == 0) return allowed;
  const auto change = [&](std::size_t k) { return std::abs(objectives[k] - objectives[k - 1]); };
  const double latest = change(objectives.size() - 1);
  const double power = std::log2(change((objectives.size() - 1) / 2) / latest);
  const double needed = static_cast<double>(objectives.size()) *
                        (std::pow(latest / schedule.tolerance, 1 / power) - 1);
  return power > 0 && std::isfinite(needed) ? std::clamp(needed, 0.0, allowed) : allowed;
}

Progress progressOf(const FitRun& run, std::span<const double> objectives, std::size_t start,
                    const Schedule& schedule) {
  const auto done = static_cast<double>(run.iterations());
  // The objective says little of when Poisson CP will meet its own test.
  const double left = run.logLikelihood ? static_cast<double>(schedule.maxIterations) - done
                                        : iterationsLeft(objectives, schedule);
  const std::span recent =
      std::span(run.iterationSeconds).last(std::min<std::size_t>(run.iterations(), 50));
  const double pace =
      std::accumulate(recent.begin(), recent.end(), 0.0) / static_cast<double>(recent.size());
  const auto laterStarts = static_cast<double>(schedule.starts - start - 1);
  const std::string prefix =
      schedule.starts > 1 ? formatted("Start {} of {}, iteration", start + 1, schedule.starts)
                          : "Iteration";
  const std::string measure = run.logLikelihood
                                  ? "log-likelihood " + formatNumber(*run.logLikelihood, 8)
                                  : formatted("fit {:.6f}", run.fit);
  return {.activity = formatted("{} {}, {}", prefix, run.iterations(), measure),
          .fraction = (static_cast<double>(start) + done / (done + left)) /
                      static_cast<double>(schedule.starts),
          .secondsLeft = (left + laterStarts * (done + left)) * pace};
}

/// Returns whether the method says that the run has settled, if it has a say.
std::optional<bool> measure(Fitting& fitting, FitRun& run) {
  const IterationResult result = fitting.endIteration();
  run.objective = result.objective;
  run.fit = result.fit;
  run.logLikelihood = result.logLikelihood;
  run.innerIterations = result.innerIterations;
  return result.settled;
}

enum class Updated { Wholly, Partly, Not };

/// Before the first update there is no model to keep, so that one is always tried.
Updated updateUnlessStopped(Fitting& fitting, std::size_t mode, bool hasModel, const Job& job) {
  if (hasModel && job.stop.stop_requested()) return Updated::Not;
  try {
    return fitting.update(mode) ? Updated::Wholly : Updated::Partly;
  } catch (const Stopped&) {
    if (!hasModel) throw;
    return Updated::Not;
  }
}

FitRun iterate(Fitting& fitting, std::size_t start, const Schedule& schedule, const Job& job) {
  fitting.begin(start, job.stop);
  std::vector<double> objectives;
  FitRun run;
  run.stop = StopReason::IterationLimit;
  while (run.iterations() < schedule.maxIterations) {
    const Stopwatch watch;
    for (const std::size_t mode : schedule.modes) {
      const bool midway = mode != schedule.modes.front();
      const Updated updated =
          updateUnlessStopped(fitting, mode, midway || run.iterations() > 0, job);
      if (updated != Updated::Wholly) {
        if (midway || updated == Updated::Partly) measure(fitting, run);
        run.stop = StopReason::StoppedByUser;
        return run;
      }
    }
    const std::optional<bool> verdict = measure(fitting, run);
    const bool settled = verdict.value_or(
        !objectives.empty() && std::abs(run.objective - objectives.back()) < schedule.tolerance);
    objectives.push_back(run.objective);
    run.fits.push_back(run.fit);
    if (run.logLikelihood) run.logLikelihoods.push_back(*run.logLikelihood);
    run.iterationSeconds.push_back(watch.seconds());
    if (schedule.onIteration) schedule.onIteration(start, run.fits);
    job.report(progressOf(run, objectives, start, schedule));
    if (settled) {
      run.stop = StopReason::Converged;
      break;
    }
  }
  return run;
}

}  // namespace

FitRun runStarts(Fitting& fitting, const Schedule& schedule, const Job& job,
                 const std::function<void(const FitRun&, bool)>& ended) {
  job.throwIfStopped();
  const Stopwatch watch;
  FitRun best;
  std::vector<double> fits;
  std::vector<double> logLikelihoods;
  bool stopped = false;
  for (std::size_t start = 0; start < schedule.starts && !stopped; ++start) {
    FitRun run;
    try {
      run = iterate(fitting, start, schedule, job);
    } catch (const Stopped&) {
      if (start == 0) throw;
      stopped = true;
      break;
    }
    fits.push_back(run.fit);
    if (run.logLikelihood) logLikelihoods.push_back(*run.logLikelihood);
    const bool better = start == 0 || run.objective < best.objective;
    if (better) best = run;
    ended(run, better);
    stopped = run.stop == StopReason::StoppedByUser ||
              (job.stop.stop_requested() && start + 1 < schedule.starts);
  }
  if (stopped) best.stop = StopReason::StoppedByUser;
  best.startFits = std::move(fits);
  best.startLogLikelihoods = std::move(logLikelihoods);
  best.computeSeconds = watch.seconds();
  return best;
}

void recordDevice(FitRun& run, const Backend& backend, const MemoryPlan& plan, const Job& job) {
  run.onGpu = backend.kind() == DeviceKind::Gpu;
  run.device = backend.description();
  run.layout = plan.layout;
  run.streamed = plan.streamed;
  if (job.trace != nullptr) run.profile = job.trace->totals();
}

double fitOfShare(double residualShare) {
  return residualShare < 16 * std::numeric_limits<double>::epsilon() ? 1
                                                                     : 1 - std::sqrt(residualShare);
}

}  // namespace fibra
