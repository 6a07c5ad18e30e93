#include "fibra/decompose/cp/solver.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/random.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/cp/checks.hpp"
#include "fibra/decompose/pseudo_inverse.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

constexpr double kValidationShare = 0.1;

}  // namespace

CpSolver::CpSolver(const Backend& backend, TensorPtr tensor, const Statistics& statistics,
                   CpOptions options, const Job& job)
    : backend_(backend),
      whole_(std::move(tensor)),
      tensor_(whole_),
      statistics_(statistics),
      options_(std::move(options)),
      highestRank_(options_.rank),
      choosesRidge_(options_.absentUnknown && !options_.ridge && !options_.isPlain() &&
                    !findMethod(options_.method).generalised) {
  checkCpData(whole_->shape(), statistics_);
  // With unknown cells, the entries to prepare depend on the rank.
  if (!options_.absentUnknown) prepare(whole_, job);
}

void CpSolver::prepare(const TensorPtr& tensor, const Job& job) {
  if (fitting_ && tensor == tensor_) return;
  const Stopwatch watch;
  job.report({.activity = "Preparing"});
  fitting_.reset();
  if (std::exchange(tensor_, tensor) != tensor) statistics_ = statisticsOf(tensor->values());
  checkCpData(tensor_->shape(), statistics_);
  const std::size_t rank = std::exchange(options_.rank, highestRank_);
  fitting_ = algorithmFor(options_).prepare(problem(), job);
  if (std::exchange(options_.rank, rank) != rank) fitting_->rankChanged();
  prepareSeconds_ += watch.seconds();
}

Validation CpSolver::holdOut(double share, const Job& job) {
  const Random random(options_.seed, 1);
  const auto isHeld = [&](std::size_t e) { return random.uniformAt(e) < share; };
  const TensorPtr held = keepEntries(*whole_, isHeld);
  if (held->entryCount() == 0 || held->entryCount() == whole_->entryCount()) {
    throw Error(formatted("{} too few to hold out a share of {}. Hold out none (--holdout 0).",
                          formatCount(whole_->entryCount(), "entry is", "entries are"),
                          formatNumber(share)));
  }
  if (tensor_ == whole_) prepare(keepEntries(*whole_, std::not_fn(isHeld)), job);
  return {held, statistics_.sum / static_cast<double>(statistics_.entries)};
}

Leader CpSolver::fitKnownCells(const Job& job) {
  const bool tested = options_.holdout > 0;
  const bool validated = choosesRidge_ && needsValidation(problem());
  std::optional<Validation> validation;
  if (tested || validated) validation = holdOut(tested ? options_.holdout : kValidationShare, job);
  if (!validation) prepare(whole_, job);
  std::optional<CpModel> trial;
  if (choosesRidge_)
    trial =
        RidgePath(*fitting_, problem(), options_, job).choose(validated ? &*validation : nullptr);
  if (!tested) prepare(whole_, job);
  if (trial && !options_.initial) fitting_->beginNextFrom(std::move(*trial));

  Leader leader = CpSearch(*fitting_, problem(), job).find();
  // The leader may lie in the workspace, which is about to change.
  const auto fetch = [&] {
    CpModel stored = leader.stored(whole_->modes());
    leader.model.factors = std::make_shared<HostFactors>(stored.factors);
    leader.run.ridge = options_.ridge.value_or(0);
    return stored;
  };
  const auto refit = [&](CpModel stored) {
    leader = CpSearch(*fitting_, problem(), job).refit(std::move(stored), leader.run);
  };
  std::optional<HeldOut> heldOut;
  try {
    if (choosesRidge_) {
      job.throwIfStopped();
      auto relieved = RidgePath(*fitting_, problem(), options_, job)
                          .relieve(fetch(), 1 - leader.run.varianceExplained());
      if (relieved) refit(std::move(*relieved));
    }
    if (tested && validation) {
      CpModel stored = fetch();
      heldOut = validation->errorOf(stored, leader.model.valueScale);
      if (!options_.isPlain()) {
        job.throwIfStopped();
        prepare(whole_, job);
        refit(std::move(stored));
      }
    }
  } catch (const Stopped&) {
    leader.run.stop = StopReason::StoppedByUser;
  }
  leader.run.heldOut = heldOut;
  leader.run.ridge = leader.run.ridge.value_or(options_.ridge.value_or(0));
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
      modelWarnings(result.run, leader.singular ? *leader.singular : dependent(), order, options_);
  return result;
}

CpResult CpSolver::fit(std::size_t rank, const Job& job) {
  if (std::exchange(options_.rank, rank) != rank && fitting_) fitting_->rankChanged();
  const Stopwatch watch;
  const double preparedBefore = prepareSeconds_;
  CpResult result = resultOf(options_.absentUnknown ? fitKnownCells(job)
                                                    : CpSearch(*fitting_, problem(), job).find());
  FitRun& run = result.run;
  run.method = options_.method;
  run.absentUnknown = options_.absentUnknown;
  if (fitting_) fitting_->conclude(result);
  run.prepareSeconds = prepareSeconds_;
  run.computeSeconds = watch.seconds() - (prepareSeconds_ - preparedBefore);
  recordDevice(run, backend_, fitting_ ? fitting_->plan() : MemoryPlan(), job);
  warnOfData(*tensor_, statistics_, options_, result.warnings);
  if (run.heldOut && run.heldOut->error > run.heldOut->errorOfMean) {
    result.warnings.emplace_back(
        "The model predicts the held-out entries worse than the data's mean does. Use a larger "
        "ridge or a lower rank.");
  }
  return result;
}

}  // namespace fibra
