#include "fibra/decompose/iteration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fibra/base/formatted.hpp"

namespace fibra {
namespace {

constexpr std::size_t kMostStarts = 12;
/// So many starts that all fit alike end the search for others.
constexpr std::size_t kEnoughAlike = 3;
/// A start needs about so many iterations to show where it leads.
constexpr std::size_t kTrialIterations = 10;
/// From so many iterations on, it is dropped if at its pace it would need `kPatience` more to lead.
/// A larger budget is more patient.
constexpr std::size_t kLeastIterations = 8;
constexpr double kPatience = 25;
/// Gains are judged by their mean over so many iterations.
constexpr std::size_t kWindow = 3;

/// Iterations still to come, if the objective's change falls as the power of the iteration number
/// that it has followed over the last half. ALS slows down as it goes, so a geometric law promises
/// too much.
double iterationsLeft(std::span<const double> objectives, double allowed, double tolerance) {
  if (objectives.size() < 4 || tolerance == 0) return allowed;
  const auto change = [&](std::size_t k) { return std::abs(objectives[k] - objectives[k - 1]); };
  const double latest = change(objectives.size() - 1);
  const double power = std::log2(change((objectives.size() - 1) / 2) / latest);
  const double needed =
      static_cast<double>(objectives.size()) * (std::pow(latest / tolerance, 1 / power) - 1);
  return power > 0 && std::isfinite(needed) ? std::clamp(needed, 0.0, allowed) : allowed;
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

/// The length of the extrapolation. It grows while the objective falls, but only slowly past the
/// length that last failed (after Ang, Cohen, Gillis and Hien).
class Momentum {
 public:
  double step() const { return step_; }
  void succeeded() {
    cap_ = std::min(1.05 * cap_, 1.0);
    step_ = std::min(1.1 * step_, cap_);
  }
  void failed() {
    cap_ = step_;
    step_ /= 1.3;
  }

 private:
  double step_ = 0.5;
  double cap_ = 1;
};

/// The gain of the iteration `back` before the last.
double gainOf(std::span<const double> objectives, std::size_t back) {
  return std::abs(objectives.rbegin()[back + 1] - objectives.rbegin()[back]);
}

/// The step of over-relaxation. Beyond its best value, the error shrinks by the step itself in each
/// iteration, and below it more slowly (Young).
class Relaxation {
 public:
  double step() const { return step_; }
  void follow(std::span<const double> objectives) {
    if (objectives.size() < 3) return;
    const double rate = std::sqrt(gainOf(objectives, 0) / gainOf(objectives, 1));
    step_ = rate > std::pow(step_, 0.75) ? step_ + 0.06 * (0.92 - step_) : 0.95 * step_;
  }

 private:
  double step_ = 0.45;
};

double recentGain(std::span<const double> objectives) {
  const std::size_t count = std::min(kWindow, objectives.size() - 1);
  return std::abs(objectives.rbegin()[count] - objectives.back()) / static_cast<double>(count);
}

/// Gains that grow lead off a saddle, however small they are.
bool hasSettled(std::span<const double> objectives, double least, double rounding) {
  if (objectives.size() < 2) return false;
  if (recentGain(objectives) <= rounding) return true;
  return objectives.size() > kWindow && recentGain(objectives) <= least &&
         gainOf(objectives, 0) <= std::max(gainOf(objectives, kWindow - 1), rounding);
}

}  // namespace

IterationResult IterationResult::ofFit(double reached, Precision precision, bool warmingUp) {
  const double explained = varianceExplained(reached);
  return {.unexplained = (1 - reached) * (1 - reached),
          .rounding =
              roundingOf(precision) * std::abs(explained) / 4 + 2 * roundingOf(Precision::Float64),
          .fit = reached,
          .settled = warmingUp ? std::optional(false) : std::nullopt};
}

double gainScale(double unexplained) {
  return std::min(std::abs(unexplained), std::abs(1 - unexplained));
}

bool fitAlike(double unexplained, double other) {
  return std::abs(unexplained - other) <= 2e-4 * gainScale(std::min(unexplained, other)) + 1e-12;
}

Search::Search(Fitting& fitting, Schedule schedule, const Job& job)
    : fitting_(fitting), schedule_(std::move(schedule)), job_(job) {
  if (schedule_.plain) schedule_.starts = schedule_.starts.value_or(1);
}

std::size_t Search::spare() const {
  const std::size_t spent = iterations_ - firstIterations_.value_or(iterations_);
  // However long an iteration is, half as many again do not multiply the wait.
  const std::size_t budget =
      schedule_.budget == 0 ? 0 : std::max(schedule_.budget, firstIterations_.value_or(0) / 2);
  return spent + kTrialIterations > budget ? 0 : budget - spent;
}

void Search::take(const IterationResult& result, FitRun& run) const {
  run.objective = !schedule_.plain       ? result.unexplained
                  : result.logLikelihood ? -*result.logLikelihood
                                         : 1 - result.fit;
  run.fit = result.fit;
  run.logLikelihood = result.logLikelihood;
  run.likelihoodRange = result.likelihoodRange;
  run.innerIterations = result.innerIterations;
}

bool Search::sweep(FitRun& run, bool extrapolated) {
  for (const std::size_t mode : schedule_.modes) {
    const bool midway = mode != schedule_.modes.front();
    const Updated updated =
        updateUnlessStopped(fitting_, mode, midway || run.iterations() > 0, job_);
    if (updated == Updated::Wholly) continue;
    if (extrapolated) {
      fitting_.retreat();
    } else if (midway || updated == Updated::Partly) {
      take(fitting_.endIteration(), run);
    }
    return false;
  }
  return true;
}

void Search::report(const FitRun& run, double iterationsLeft) {
  if (schedule_.plain && run.iterations() == 1) liveFits_ = liveDeviances_ = {};
  const bool leads = schedule_.plain || liveFits_.empty() || run.objective < lowest_;
  if (leads) lowest_ = run.objective;
  liveFits_.push_back(leads ? run.fit : liveFits_.back());
  if (const auto share = run.devianceExplained())
    liveDeviances_.push_back(leads ? *share : liveDeviances_.back());
  if (schedule_.onIteration)
    schedule_.onIteration({schedule_.plain ? start_ : 0, liveFits_, liveDeviances_});

  const auto laterStarts = static_cast<double>(schedule_.starts.value_or(start_ + 1) - start_ - 1);
  const double ofOneStart = static_cast<double>(run.iterations()) + iterationsLeft;
  const double left = iterationsLeft + (schedule_.plain ? laterStarts * ofOneStart
                                                        : laterStarts * kTrialIterations +
                                                              static_cast<double>(spare()));
  const auto done = static_cast<double>(iterations_);
  fraction_ = std::max(schedule_.plain ? 0 : std::min(fraction_, 0.99), done / (done + left));
  job_.report(
      {.activity = formatted("{} {}, {}", stage_.empty() ? "Iteration" : stage_ + ", iteration",
                             run.iterations(), headlineOf(run)),
       .fraction = fraction_,
       .secondsLeft = left * seconds_ / done});
}

FitRun Search::descend(const Leg& leg, FitRun run) {
  const double patience = kPatience + static_cast<double>(schedule_.budget) / 30;
  std::vector<double> objectives;  // Of the iterations that were accepted.
  Momentum momentum;
  Relaxation relaxation;
  bool confirming = false;
  for (run.stop = StopReason::IterationLimit; run.iterations() < leg.maxIterations;) {
    const Stopwatch watch;
    // A start begins and ends with plain iterations.
    const bool hasty = !schedule_.plain && !objectives.empty() && !confirming &&
                       run.iterations() + 1 < leg.maxIterations;
    const bool relaxed = fitting_.overRelax(hasty ? relaxation.step() : 0);
    const bool extrapolated = hasty && !relaxed && fitting_.extrapolate(momentum.step());
    if (!sweep(run, extrapolated)) {
      run.stop = StopReason::StoppedByUser;
      break;
    }
    const IterationResult result = fitting_.endIteration();
    const bool accepted = !extrapolated || result.unexplained <= run.objective;
    if (accepted) {
      take(result, run);
      if (schedule_.plain || !result.settled) objectives.push_back(run.objective);
      if (extrapolated) momentum.succeeded();
      if (relaxed) relaxation.follow(objectives);
    } else {
      fitting_.retreat();
      momentum.failed();
    }
    run.fits.push_back(run.fit);
    if (run.logLikelihood) run.logLikelihoods.push_back(*run.logLikelihood);
    seconds_ += run.iterationSeconds.emplace_back(watch.seconds());
    ++iterations_;

    const double least = schedule_.plain
                             ? leg.tolerance
                             : leg.tolerance * gainScale(run.objective) + result.rounding;
    const auto allowed = static_cast<double>(leg.maxIterations - run.iterations());
    // The objective says little of when a method will meet a test of its own.
    report(run, result.settled ? allowed : iterationsLeft(objectives, allowed, least));
    if (!accepted) continue;
    confirming = result.settled.value_or(
        schedule_.plain ? objectives.size() > 1 && gainOf(objectives, 0) < least
                        : hasSettled(objectives, least, result.rounding));
    if (confirming && !extrapolated && !relaxed) {
      run.stop = StopReason::Converged;
      break;
    }
    if (leg.rival && objectives.size() >= kLeastIterations &&
        run.objective - *leg.rival > patience * recentGain(objectives))
      break;
  }
  return run;
}

FitRun Search::runStarts(Leg leg, double share, const Ended& ended) {
  job_.throwIfStopped();
  FitRun best;
  std::vector<double> fits;
  std::vector<double> logLikelihoods;
  std::vector<double> objectives;
  std::size_t alike = 0;
  bool stopped = false;
  for (bool last = false; !last && !stopped; ++start_) {
    if (schedule_.starts != 1U)
      enter(formatted("Start {}{}", start_ + 1,
                      schedule_.starts ? formatted(" of {}", *schedule_.starts) : ""));
    FitRun run;
    try {
      fitting_.begin(start_, job_.stop);
      run = descend(leg);
    } catch (const Stopped&) {
      if (start_ == 0) throw;
      stopped = true;
      break;
    }
    if (start_ == 0) firstIterations_ = iterations_;
    fits.push_back(run.fit);
    if (run.logLikelihood) logLikelihoods.push_back(*run.logLikelihood);
    objectives.push_back(run.objective);
    const bool better = start_ == 0 || run.objective < best.objective;
    if (better) best = run;
    if (!schedule_.plain) leg.rival = best.objective;
    alike = std::ranges::count_if(objectives,
                                  [&](double other) { return fitAlike(best.objective, other); });
    last = schedule_.starts
               ? fits.size() == *schedule_.starts
               : fits.size() == kMostStarts || alike >= kEnoughAlike ||
                     static_cast<double>(iterations_ - *firstIterations_ + kTrialIterations) >
                         share * static_cast<double>(schedule_.budget);
    ended(run, better, last);
    stopped = run.stop == StopReason::StoppedByUser || (job_.stop.stop_requested() && !last);
  }
  start_ = fits.size() - 1;
  if (stopped) best.stop = StopReason::StoppedByUser;
  best.startFits = std::move(fits);
  best.startLogLikelihoods = std::move(logLikelihoods);
  if (!schedule_.plain) best.search = {.startsAgreed = alike, .iterations = iterations_};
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

double roundingOf(Precision precision) {
  return precision == Precision::Float32 ? std::numeric_limits<float>::epsilon()
                                         : std::numeric_limits<double>::epsilon();
}

}  // namespace fibra
