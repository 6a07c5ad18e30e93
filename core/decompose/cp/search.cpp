#include "fibra/decompose/cp/search.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/formatted.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/cp/reseeding.hpp"
#include "fibra/decompose/diagnostics/match.hpp"
#include "fibra/decompose/effort.hpp"
#include "fibra/decompose/singular_start.hpp"

namespace fibra {
namespace {

/// The least budget for a second start.
constexpr std::size_t kLeastRace = 40;
/// Of the budget. Reseeding has the rest.
constexpr double kShareOfStarts = 0.4;
/// Enough to rank the starts. Only the leader is taken further.
constexpr double kRoughTolerance = 1e-4;

Schedule scheduleOf(const CpProblem& problem) {
  const CpOptions& options = problem.options;
  Schedule schedule{{},
                    options.maxIterations,
                    options.tolerance,
                    options.initial ? options.starts.value_or(1) : options.starts,
                    options.isPlain(),
                    0,
                    options.onIteration};
  for (std::size_t n = 0; n < problem.tensor->order(); ++n) {
    if (!isFixed(options, n)) schedule.modes.push_back(n);
  }
  // A whole matrix has no better model than its singular vectors, and others would only be turned.
  const bool solved = problem.tensor->order() == 2 && !options.absentUnknown &&
                      algorithmFor(options).slowness == 1 &&
                      findMethod(options.method).hasFreeSigns();
  if (!options.isPlain() && !options.initial && !solved && hasRoomForCopies(problem.sizes()))
    schedule.budget = std::max<std::size_t>(
        searchBudget(problem.sizes(), options.maxIterations, algorithmFor(options).slowness), 1);
  return schedule;
}

}  // namespace

CpModel Leader::stored(const Modes& modes) const {
  CpModel copy{modes, model.weights, {}};
  for (std::size_t n = 0; n < modes.size(); ++n) copy.factors.push_back(model.factors->factor(n));
  return copy;
}

CpSearch::CpSearch(CpFitting& fitting, const CpProblem& problem, const Job& job)
    : fitting_(fitting), problem_(problem), job_(job), search_(fitting, scheduleOf(problem), job) {}

/// A sketch stands for a start in comparisons, so that the starts' models need not be kept.
CpModel CpSearch::sketchOf(const StoredModel& model) const {
  CpModel sketch{{}, model.weights, {}};
  for (std::size_t n = 0; n < problem_.tensor->order(); ++n) {
    const Matrix& factor = sketch.factors.emplace_back(model.factors->sketch(n));
    sketch.modes.push_back({static_cast<Index>(factor.rows())});
  }
  normalize(sketch);
  return sketch;
}

void CpSearch::lead(FitRun run, bool lasting) {
  // Two models of a long tensor may not fit side by side, so the old one goes first.
  leader_ = {std::move(run), {}, fitting_.singular(), {}};
  for (std::size_t n = 0; n < problem_.tensor->order(); ++n)
    leader_.cosines.push_back(cosinesOf(fitting_.gram(n)));
  leader_.model = fitting_.setAside(lasting);
}

FitRun CpSearch::succeed(FitRun run) const {
  const FitRun& before = leader_.run;
  run.search = before.search;
  run.stability = before.stability;
  run.startFits = before.startFits;
  run.startLogLikelihoods = before.startLogLikelihoods;
  const std::size_t start =
      std::ranges::find(before.startFits, before.fit) - before.startFits.begin();
  if (start < run.startFits.size()) run.startFits[start] = run.fit;
  if (start < run.startLogLikelihoods.size())
    run.startLogLikelihoods[start] = run.logLikelihood.value_or(0);
  return run;
}

void CpSearch::race(const Leg& leg, double share, bool goesOn) {
  FitRun best = search_.runStarts(leg, share, [&](const FitRun& run, bool better, bool last) {
    const bool compared = others_.size() + 1 < kComparedStarts;
    if (!better) {
      if (compared && run.stop != StopReason::StoppedByUser)
        others_.push_back({run.objective, sketchOf(fitting_.setAside(false))});
      return;
    }
    if (compared && leader_.model.factors)
      others_.push_back({leader_.run.objective, sketchOf(leader_.model)});
    lead(run, goesOn || !last);
  });
  leader_.run = std::move(best);
}

void CpSearch::reseedLeader(const Leg& leg) {
  const CpOptions& options = problem_.options;
  if (options.rank == 1 || search_.spare() == 0) return;
  const Modes& modes = problem_.tensor->modes();
  const SparseTensor sample(modes,
                            FibreSample(*problem_.tensor, problem_.statistics).tellingEntries());
  SearchRun counts = leader_.run.search.value_or(SearchRun());
  // Where starts agree, there is less to hope for.
  const std::size_t mostFailures =
      counts.startsAgreed > 2 && leader_.run.startFits.size() <= counts.startsAgreed + 1
          ? 3
          : 9 + options.rank;
  Random random(options.seed, 2);
  for (std::size_t failures = 0;
       failures < mostFailures && search_.spare() > 0 && leader_.run.fit < 1;) {
    search_.enter(formatted("Reseeding {}", ++counts.reseedings));
    CpModel stored = leader_.stored(modes);
    reseed(stored, sample, leader_.model.valueScale, options, failures++, random);
    fitting_.resume(std::move(stored), job_.stop);
    const double rival = leader_.run.objective;
    FitRun run = search_.descend({leg.tolerance, leg.maxIterations, rival});
    job_.throwIfStopped();
    if (!(run.objective < rival) || fitAlike(run.objective, rival)) continue;
    failures = 0;
    ++counts.helped;
    lead(succeed(std::move(run)), true);
    leader_.run.search = counts;
  }
  leader_.run.search = counts;
}

void CpSearch::finishLeader(const Leg& leg) {
  if (leader_.run.iterations() >= leg.maxIterations) return;
  search_.enter(leader_.run.startFits.size() > 1 ? "Best start" : "");
  fitting_.resume(leader_.stored(problem_.tensor->modes()), job_.stop);
  FitRun run = search_.descend(leg, leader_.run);
  run.innerIterations += leader_.run.innerIterations;
  lead(succeed(std::move(run)), false);
}

/// A start that stalled far below the leader says nothing of whether its components are unique.
void CpSearch::compareStarts() {
  if (others_.empty()) return;
  FitRun& run = leader_.run;
  const double least = run.objective;
  const double margin = run.search          ? closeMargin(least)
                        : run.logLikelihood ? 1e-3 * std::abs(least) + 1
                                            : 0.01 * least + 1e-3;
  // A plain fit falls back on the runner-up.
  const double bound = std::max(
      least + margin,
      run.search ? least
                 : std::ranges::min_element(others_, {}, &OtherStart::objective)->objective);
  const CpModel kept = sketchOf(leader_.model);
  double sum = 0;
  double count = 0;
  std::size_t agreed = 1;
  for (const OtherStart& other : others_) {
    if (other.objective > bound) continue;
    const double score = matchModels(kept, other.sketch).score;
    sum += score;
    ++count;
    agreed += score >= kSameModel ? 1 : 0;
  }
  if (count > 0) run.stability = sum / count;
  // A matrix has many equally good sets of components, so only its fits can agree.
  if (run.search && problem_.tensor->order() > 2) run.search->startsAgreed = agreed;
}

Leader CpSearch::find() {
  const Schedule& schedule = search_.schedule();
  const Leg whole{schedule.tolerance, schedule.maxIterations};
  if (schedule.budget == 0) {
    race(whole, 0, false);
  } else {
    const Leg rough{std::max(whole.tolerance, kRoughTolerance),
                    std::max<std::size_t>(whole.maxIterations / 3,
                                          std::min<std::size_t>(whole.maxIterations, 30))};
    // A lone start is not interrupted.
    const bool alone = schedule.budget < kLeastRace && schedule.starts.value_or(1) == 1;
    race(alone ? whole : rough, alone ? 0 : kShareOfStarts, true);
    const double raced = leader_.run.objective;
    try {
      job_.throwIfStopped();
      reseedLeader(rough);
      if (!alone || leader_.run.objective < raced) finishLeader(whole);
    } catch (const Stopped&) {
      leader_.run.stop = StopReason::StoppedByUser;
    }
  }
  compareStarts();
  if (leader_.run.search) leader_.run.search->iterations = search_.iterations();
  return std::move(leader_);
}

Leader CpSearch::refit(CpModel stored, const FitRun& before) {
  leader_.run = before;
  search_.enter("Refitting");
  fitting_.resume(std::move(stored), job_.stop);
  lead(succeed(search_.descend({search_.schedule().tolerance, search_.schedule().maxIterations})),
       false);
  if (leader_.run.search) leader_.run.search->iterations += search_.iterations();
  return std::move(leader_);
}

}  // namespace fibra
