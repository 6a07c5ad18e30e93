#include "fibra/decompose/cp/solver.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/random.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/cp/checks.hpp"
#include "fibra/decompose/diagnostics/match.hpp"
#include "fibra/decompose/pseudo_inverse.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

constexpr std::size_t kComparedStarts = 20;

/// A sketch stands for a start in comparisons, so that the starts' models need not be kept.
CpModel sketchOf(const StoredModel& model, std::size_t order) {
  CpModel sketch{{}, model.weights, {}};
  for (std::size_t n = 0; n < order; ++n) {
    const Matrix& factor = sketch.factors.emplace_back(model.factors->sketch(n));
    sketch.modes.push_back({static_cast<Index>(factor.rows())});
  }
  normalize(sketch);
  return sketch;
}

struct OtherStart {
  double objective;
  CpModel sketch;
};

/// Over the starts that fit about as well as the best, or else the runner-up. One that stalled far
/// below says nothing of whether the best model's components are unique.
double stabilityOf(const FitRun& best, const CpModel& kept, std::span<const OtherStart> others) {
  const double least = best.objective;
  const double margin = best.logLikelihood ? 1e-3 * std::abs(least) + 1 : 0.01 * least + 1e-3;
  const double bound = std::max(
      least + margin, std::ranges::min_element(others, {}, &OtherStart::objective)->objective);
  double sum = 0;
  double count = 0;
  for (const OtherStart& other : others) {
    if (other.objective > bound) continue;
    sum += matchModels(kept, other.sketch).score;
    ++count;
  }
  return sum / count;
}

HeldOut errorAt(const SparseTensor& heldOut, const CpModel& model, double mean) {
  std::vector<double> errors(heldOut.entryCount());
  for (std::size_t e = 0; e < errors.size(); ++e)
    errors[e] = heldOut.values()[e] - model.valueAt(heldOut.position(e));
  const double root = std::sqrt(errors.size());
  const double error = statisticsOf(errors).norm / root;
  std::ranges::transform(heldOut.values(), errors.begin(), [=](double x) { return x - mean; });
  return {errors.size(), error, statisticsOf(errors).norm / root};
}

}  // namespace

CpSolver::CpSolver(const Backend& backend, TensorPtr tensor, CpOptions options, const Job& job)
    : backend_(backend), tensor_(std::move(tensor)), options_(std::move(options)) {
  const Stopwatch watch;
  job.report({.activity = "Preparing"});
  if (options_.absentUnknown && options_.holdout > 0) holdOut();
  statistics_ = statisticsOf(tensor_->values());
  checkCpData(tensor_->shape(), statistics_);
  fitting_ = algorithmFor(options_).prepare({backend_, tensor_, statistics_, options_}, job);
  prepareSeconds_ = watch.seconds();
}

void CpSolver::holdOut() {
  const Random random(options_.seed, 1);
  const auto isHeld = [&](std::size_t e) { return random.uniformAt(e) < options_.holdout; };
  heldOut_ = keepEntries(*tensor_, isHeld);
  if (heldOut_->entryCount() == 0 || heldOut_->entryCount() == tensor_->entryCount()) {
    throw Error(formatted("{} too few to hold out a share of {}. Hold out none (--holdout 0).",
                          formatCount(tensor_->entryCount(), "entry is", "entries are"),
                          formatNumber(options_.holdout)));
  }
  tensor_ = keepEntries(*tensor_, std::not_fn(isHeld));
}

CpSolver::Leader CpSolver::takeLeader(const FitRun& run, bool lasting) {
  Leader leader{run, {}, fitting_->singular(), {}};
  for (std::size_t n = 0; n < tensor_->order(); ++n)
    leader.cosines.push_back(cosinesOf(fitting_->gram(n)));
  leader.model = fitting_->setAside(lasting);
  return leader;
}

CpResult CpSolver::resultOf(const Leader& leader) const {
  const std::size_t order = tensor_->order();
  CpResult result{finishedModel(leader.model, tensor_->modes(), options_), leader.run, {}};
  const auto productWithout = [&](std::size_t skipped) {
    Matrix product(options_.rank, options_.rank, 1);
    for (std::size_t n = 0; n < order; ++n) {
      if (n != skipped) multiplyElements(product, leader.cosines[n]);
    }
    return product;
  };
  const auto dependent = [&] {
    const auto [lightest, heaviest] = std::ranges::minmax(result.model.weights);
    bool found = options_.fixedModes.empty() && lightest <= 1e-9 * heaviest;
    for (std::size_t n = 0; n < order && !found; ++n)
      found = !isFixed(options_, n) && pseudoInverse(productWithout(n), 1e-5).singular;
    return found;
  };
  result.run.congruence = std::ranges::min(productWithout(order).values());
  result.warnings =
      modelWarnings(result.run, leader.singular ? *leader.singular : dependent(), options_);
  return result;
}

CpResult CpSolver::fit(std::size_t rank, const Job& job) {
  if (std::exchange(options_.rank, rank) != rank) fitting_->rankChanged();
  Schedule schedule{
      {}, options_.maxIterations, options_.tolerance, options_.starts, options_.onIteration};
  for (std::size_t n = 0; n < tensor_->order(); ++n) {
    if (!isFixed(options_, n)) schedule.modes.push_back(n);
  }

  const std::size_t order = tensor_->order();
  Leader leader;
  std::vector<OtherStart> others;
  std::size_t starts = 0;
  FitRun run = runStarts(*fitting_, schedule, job, [&](const FitRun& ended, bool better) {
    const bool compared = others.size() + 1 < kComparedStarts;
    const bool isLast = ++starts == options_.starts;
    if (!better) {
      if (compared && ended.stop != StopReason::StoppedByUser)
        others.push_back({ended.objective, sketchOf(fitting_->setAside(false), order)});
      return;
    }
    if (compared && leader.model.factors)
      others.push_back({leader.run.objective, sketchOf(leader.model, order)});
    leader = {};  // Two models of a long tensor may not fit side by side.
    leader = takeLeader(ended, !isLast);
  });

  const Stopwatch watch;
  if (!others.empty()) run.stability = stabilityOf(run, sketchOf(leader.model, order), others);
  CpResult best = resultOf(leader);
  run.computeSeconds += watch.seconds();
  run.congruence = best.run.congruence;
  run.method = options_.method;
  run.absentUnknown = options_.absentUnknown;
  run.prepareSeconds = prepareSeconds_;
  recordDevice(run, backend_, fitting_->plan(), job);
  warnOfData(*tensor_, statistics_, options_, best.warnings);
  if (heldOut_) {
    const HeldOut held =
        errorAt(*heldOut_, best.model, statistics_.sum / static_cast<double>(statistics_.entries));
    run.heldOut = held;
    if (held.error > held.errorOfMean) {
      best.warnings.emplace_back(
          "The model predicts the held-out entries worse than the data's mean "
          "does. Use a larger ridge or a lower rank.");
    }
  }
  best.run = std::move(run);
  return best;
}

}  // namespace fibra
