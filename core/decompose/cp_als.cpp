#include "fibra/decompose/cp_als.hpp"

#include "fibra/base/error_text.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/decompose/cp/checks.hpp"
#include "fibra/decompose/cp/solver.hpp"
#include "fibra/decompose/diagnostics/core_consistency.hpp"
#include "fibra/decompose/diagnostics/match.hpp"
#include "fibra/decompose/diagnostics/noise.hpp"
#include "fibra/decompose/empty_slices.hpp"
#include "fibra/decompose/progress_shares.hpp"
#include "fibra/decompose/start_rows.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

/// The most multiply-adds for a sweep's core consistency, at each rank.
constexpr double kSweepCoreWork = 1e11;
/// More than the starts that a search makes of its own accord.
constexpr std::size_t kHalvesSeedGap = 100;

/// Every other index of the mode, so that both halves span it.
TensorPtr halfOf(const SparseTensor& tensor, std::size_t mode, Index parity) {
  Coordinates entries =
      entriesWhere(tensor, [&](std::size_t e) { return tensor.indices(mode)[e] % 2 == parity; });
  for (Index& index : entries.indices[mode]) index /= 2;
  Shape shape = tensor.shape();
  shape[mode] = (shape[mode] + 1 - parity) / 2;
  return std::make_shared<const SparseTensor>(unlabelledModes(shape), std::move(entries));
}

void addSplitHalf(const Backend& backend, const SparseTensor& tensor, std::size_t mode,
                  CpOptions options, std::vector<CpResult>& results, ProgressShares shares,
                  const Job& job) {
  options.initial = nullptr;
  options.holdout = 0;
  std::vector<CpModel> firsts;
  for (const Index parity : {0, 1}) {
    const TensorPtr half = halfOf(tensor, mode, parity);
    CpSolver solver(backend, half, statisticsOf(half->values()), options, job);
    for (std::size_t k = 0; k < results.size(); ++k) {
      const std::size_t rank = results[k].model.rank();
      CpResult fitted =
          solver.fit(rank, shares.next(rank, parity == 0 ? ", first half" : ", second half"));
      job.throwIfStopped();
      if (parity == 0) {
        firsts.push_back(std::move(fitted.model));
      } else {
        results[k].run.splitHalf = matchModels(firsts[k], fitted.model, mode).score;
      }
    }
    options.seed += options.starts.value_or(
        kHalvesSeedGap);  // The halves must not agree only because their starts do.
  }
}

void addSplitHalfOrStandby(const Backend& backend, const SparseTensor& tensor, std::size_t mode,
                           const CpOptions& options, std::vector<CpResult>& results,
                           const ProgressShares& shares, const Job& job) {
  const auto addOn = [&](const Backend& device) {
    addSplitHalf(device, tensor, mode, options, results, shares, job);
  };
  if (!options.standby) return addOn(backend);
  const auto failure = deviceFailureOf([&] { addOn(backend); });
  if (!failure) return;
  addOn(*options.standby);
  for (CpResult& result : results)
    result.warnings.push_back("Split-half ran on the CPU, as the GPU could not. " + *failure);
}

/// Outside a sweep, core consistency is given only where it adds little to the time, and not for a
/// Poisson model, which does not seek the least-squares core.
double coreWorkFor(const CpResult& result, const SparseTensor& tensor) {
  if (result.run.logLikelihood) return 0;
  // The host works it out, however quick the device was.
  const double share = result.run.onGpu ? 0.005 : 0.1;
  const FitRun& run = result.run;
  return 3e8 + share *
                   static_cast<double>(run.search ? run.search->iterations
                                                  : run.iterations() * run.startFits.size()) *
                   static_cast<double>(tensor.entryCount() * tensor.order() * result.model.rank());
}

void judgeAgainstNoise(CpResult& result, const SparseTensor& tensor, const Statistics& statistics,
                       const CpOptions& options, bool sweeping) {
  FitRun& run = result.run;
  const std::size_t rank = result.model.rank();
  const auto standsGiven = [&](double residual) {
    run.noiseGain = noiseGain(run, rank, tensor.shape(), statistics, residual);
    return standsAboveNoise(run, rank, tensor.shape(), statistics);
  };
  // For a single fit, a bound mostly saves the pass over the entries.
  if (!sweeping && (options.isPlain() || standsGiven(statistics.largestMagnitude()))) return;
  if (standsGiven(run.logLikelihood ? 0 : largestResidual(tensor, result.model))) return;
  if (options.isPlain() || !options.fixedModes.empty() || run.stop == StopReason::StoppedByUser)
    return;
  // Of a small table, or of exact data, noise is not the question.
  if (statistics.entries < 100 || run.fit > 0.999) return;
  result.warnings.push_back(
      formatted("At rank {}, a component explains on average no more than it would of noise, so "
                "some or all are chance. A sweep shows which ranks stand above noise.",
                rank));
}

std::vector<CpResult> fitRanks(const Backend& backend, TensorPtr tensor, std::size_t lowest,
                               CpOptions options, bool sweeping, const Job& job) {
  options.absentUnknown |=
      options.fixedModes.empty() ? tensor->hasUnknownCells() : tensor->absentUnknown();
  Statistics statistics = statisticsOf(tensor->values());
  checkCpData(tensor->shape(), statistics);
  checkMethod(tensor->shape(), statistics, options);
  if (options.fixedModes.empty()) options.initial = startAlong(options.initial, tensor->modes());
  checkStart(tensor->modes(), options);
  std::vector<std::string> warnings;
  const Modes modes = tensor->modes();
  alignFixedModes(tensor, options, warnings);
  if (tensor->entryCount() != statistics.entries) statistics = statisticsOf(tensor->values());
  if (options.initial && options.fixedModes.empty())
    warnOfLabels(tensor->modes(), options.initial->modes, warnings);
  // A starting model's rows count in the first update, even where the data has no entry. So do
  // those
  // that a constraint or coupled data fills.
  const OccupiedSlices occupied(
      tensor, Shape(options.initial || options.isStructured() ? 0 : modes.size(), options.rank),
      job);
  for (std::size_t n = 0; options.absentUnknown && n < modes.size(); ++n) {
    if (occupied.tensor()->length(n) < tensor->length(n)) warnOfEmptySlices(*tensor, n, warnings);
  }
  tensor = occupied.tensor();

  ProgressShares shares(job, lowest, options.rank, options.splitHalfMode.has_value());
  std::vector<CpResult> results;
  try {
    for (CpSolver solver(backend, tensor, statistics, options, job);
         lowest + results.size() <= options.rank;) {
      const std::size_t rank = lowest + results.size();
      CpResult result = solver.fit(rank, shares.next(rank, ""));
      if (result.run.stop == StopReason::StoppedByUser && !results.empty()) break;
      result.warnings.insert(result.warnings.end(), warnings.begin(), warnings.end());
      CpResult& kept = results.emplace_back(std::move(result));
      judgeAgainstNoise(kept, *tensor, statistics, options, sweeping);
      job.throwIfStopped();
      if (!options.coupled.empty()) continue;
      const auto failure = failureOf([&] {
        kept.run.coreConsistency =
            coreConsistency(*tensor, kept.model, options.absentUnknown,
                            sweeping ? kSweepCoreWork : coreWorkFor(kept, *tensor), job);
      });
      if (failure) kept.warnings.push_back("The core consistency is left out. " + *failure);
    }
    if (const auto mode = options.splitHalfMode) {
      const auto failure = failureOf(
          [&] { addSplitHalfOrStandby(backend, *tensor, *mode, options, results, shares, job); });
      if (failure) {
        for (CpResult& result : results)
          result.warnings.push_back("Split-half failed on one of the halves. " + *failure);
      }
    }
  } catch (const Stopped&) {
    if (results.empty()) throw;
  }
  for (CpResult& result : results) {
    occupied.restore(result.model.factors);
    cutToModes(result.model, modes);
  }
  return results;
}

}  // namespace

void checkCpData(const Shape& shape, const Statistics& statistics) {
  checkData("CP", shape, statistics);
}

MemoryPlan planCp(const Backend& backend, const Shape& shape, const Statistics& statistics,
                  const CpOptions& options) {
  checkCpData(shape, statistics);
  checkMethod(shape, statistics, options);
  const CpSetup setup{
      .rank = options.rank, .precision = options.precision, .memoryLimit = options.memoryLimit};
  const Shape fitted = plannedShape(shape, statistics.entries, Shape(shape.size(), options.rank));
  const FitKernel kernel = algorithmFor(options).kernel;
  if (kernel == FitKernel::Mttkrp) return backend.planCp(fitted, statistics.entries, setup);
  return backend.planEntries(fitted, statistics.entries,
                             kernel == FitKernel::Poisson ? EntryUse::Poisson : EntryUse::RowSolves,
                             setup);
}

CpResult fitCp(const Backend& backend, const TensorPtr& tensor, const CpOptions& options,
               const Job& job) {
  return std::move(fitRanks(backend, tensor, options.rank, options, false, job).front());
}

std::vector<CpResult> sweepRanks(const Backend& backend, const TensorPtr& tensor,
                                 std::size_t lowest, const CpOptions& options, const Job& job) {
  if (lowest == 0 || lowest > options.rank || options.initial)
    throw Error("A sweep needs rising ranks from 1 up, and random starts.");
  return fitRanks(backend, tensor, lowest, options, true, job);
}

}  // namespace fibra
