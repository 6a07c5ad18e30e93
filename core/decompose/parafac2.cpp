#include "fibra/decompose/parafac2.hpp"

#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/cp/checks.hpp"
#include "fibra/decompose/diagnostics/match.hpp"
#include "fibra/decompose/diagnostics/noise.hpp"
#include "fibra/decompose/diagnostics/rank_choice.hpp"
#include "fibra/decompose/effort.hpp"
#include "fibra/decompose/parafac2/fitting.hpp"
#include "fibra/decompose/progress_shares.hpp"

namespace fibra {
namespace {

void checkSlices(const SparseTensor& tensor, const StackedSlices& data,
                 const Parafac2Options& options) {
  const Modes& modes = tensor.modes();
  if (tensor.hasUnknownCells() && tensor.entryCount() != data.indices.size() * data.matrix.columns)
    throw Error(
        formatted("PARAFAC2 can leave out whole rows of {} within a slice, but not single unknown "
                  "cells. Use CP, or count them as zeros (--absent zero).",
                  modes[options.varying].title(options.varying)));
  for (Index k = 0; k < data.count(); ++k) {
    const std::size_t rows = data.starts[k + 1] - data.starts[k];
    if (rows > 0 && rows < options.rank)
      throw Error(
          formatted("The slice \"{}\" has {} with entries, and PARAFAC2 needs as many as the rank. "
                    "Leave it out, or lower the rank.",
                    modes[options.slices].label(k), formatCount(rows, "row", "rows")));
  }
  const auto& start = options.initial;
  if (start && (shapeOf(start->modes) != tensor.shape() || start->rank() != options.rank ||
                start->slicesMode() != options.slices || start->varyingMode() != options.varying))
    throw Error("The starting model has another shape or rank, or other roles for its modes.");
}

/// With columns of norm 1 that lean positive, and falling weights.
ModelPtr finishedParafac2(Parafac2Fitting& fitting, const StackedSlices& data, const Modes& modes,
                          const Parafac2Options& options, double scale) {
  const std::size_t rank = options.rank;
  Matrix profiles = fitting.profiles();
  std::vector<Matrix> factors{fitting.state().a, fitting.state().c};
  std::vector<double> weights(rank, 1 / scale);
  std::vector<ColumnMap> maps;
  std::vector<double> signs(rank, 1);
  std::vector<std::size_t> components(rank);
  std::iota(components.begin(), components.end(), std::size_t{0});
  for (const Matrix& factor : factors) {
    const std::vector<ColumnMeasure> columns = measureColumns(factor);
    UnitColumns unit(columns, ColumnSize::Norm);
    for (std::size_t r = 0; r < rank; ++r) {
      const double sign = columns[r].lean < 0 ? -1 : 1;
      weights[r] *= unit.sizes[r];
      unit.multipliers[r] *= sign;
      signs[r] *= sign;
    }
    maps.push_back({components, unit.multipliers});
  }
  maps.push_back({components, signs});
  sortByWeight(weights, maps);
  rewriteColumns(factors[0], maps[0]);
  rewriteColumns(factors[1], maps[1]);
  rewriteColumns(profiles, maps[2]);

  std::vector<Buffer<double>> parts{
      {weights.begin(), weights.end()}, {options.slices + 1.0, options.varying + 1.0}, {}, {}};
  Matrix mean(modes[options.varying].length, rank);
  std::vector<double> counts(mean.rows());
  for (const Index i : data.indices) ++counts[i];
  for (std::size_t k = 0; k < data.count(); ++k) {
    for (std::size_t row = data.starts[k]; row < data.starts[k + 1]; ++row) {
      parts[2].push_back(static_cast<double>(k + 1));
      parts[3].push_back(data.indices[row] + 1.0);
      addMultiple(mean.row(data.indices[row]), 1 / counts[data.indices[row]], profiles.row(row));
    }
  }
  parts.push_back(std::move(profiles).release());
  if (options.slices > 3 - options.slices - options.varying) std::swap(factors[0], factors[1]);
  factors.insert(factors.begin() + static_cast<std::ptrdiff_t>(options.varying), std::move(mean));
  return std::make_shared<const Parafac2Model>(modes, std::move(factors), std::move(parts));
}

/// What a start ended with, in the two modes that all slices share.
struct EndedStart {
  double objective;
  CpModel loadings;

  /// A slice's sign can move between its row of A and its profiles, so only A's sizes count.
  EndedStart(const FitRun& run, const Parafac2Fitting::State& state)
      : objective(run.objective),
        loadings(unlabelledModes(
                     {static_cast<Index>(state.a.rows()), static_cast<Index>(state.c.rows())}),
                 std::vector<double>(state.a.columns(), 1), {state.a, state.c}) {
    for (double& value : loadings.factors[0].values()) value = std::abs(value);
    normalize(loadings);
  }
};

/// Matches the best start with those that fit about as well, if any does.
void compareStarts(std::span<const EndedStart> starts, FitRun& run) {
  const EndedStart& best = *std::ranges::min_element(starts, {}, &EndedStart::objective);
  std::vector<double> scores;
  for (const EndedStart& other : starts) {
    if (&other != &best && other.objective <= best.objective + closeMargin(best.objective))
      scores.push_back(matchModels(best.loadings, other.loadings).score);
  }
  if (scores.empty()) return;
  run.stability = std::reduce(scores.begin(), scores.end()) / static_cast<double>(scores.size());
  if (run.search)
    run.search->startsAgreed =
        1 + std::ranges::count_if(scores, [](double score) { return score >= kSameModel; });
}

/// The data, checked and stacked for fits up to the options' rank.
class PreparedSlices {
 public:
  PreparedSlices(const Backend& backend, const SparseTensor& tensor, const Parafac2Options& options,
                 const Job& job)
      : backend_(backend),
        tensor_(tensor),
        statistics_(statisticsOf(tensor.values())),
        scale_(unitScale(statistics_.largestMagnitude())),
        data_(stacked(options, job)) {
    checkSlices(tensor, data_, options);
  }

  const Statistics& statistics() const { return statistics_; }
  /// A component has a free profile in each slice, so it fits noise as one of this shape does.
  Shape stackedShape() const {
    return {1, static_cast<Index>(data_.indices.size()), static_cast<Index>(data_.matrix.columns)};
  }

  Parafac2Result fit(const Parafac2Options& options, const Job& job) {
    Parafac2Fitting fitting(backend_, data_, options, job);
    const double prepareSeconds = watch_.seconds();
    Parafac2Fitting::State best;
    std::vector<EndedStart> starts;
    Parafac2Result result;
    result.run = Search(fitting, scheduleOf(options), job)
                     .runStarts({options.tolerance, options.maxIterations}, 1,
                                [&](const FitRun& run, bool better, bool /*last*/) {
                                  if (better) best = fitting.state();
                                  if (better || starts.size() < kComparedStarts)
                                    starts.emplace_back(run, fitting.state());
                                });
    Matrix congruence = cosinesOf(crossProduct(best.a, best.a));
    for (const Matrix* factor : {&best.h, &best.c})
      multiplyElements(congruence, cosinesOf(crossProduct(*factor, *factor)));
    fitting.resume(std::move(best));
    result.model = finishedParafac2(fitting, data_, tensor_.modes(), options, scale_);
    FitRun& run = result.run;
    run.congruence = std::ranges::min(congruence.values());
    compareStarts(starts, run);
    run.absentUnknown = tensor_.hasUnknownCells();
    run.prepareSeconds = prepareSeconds;
    run.computeSeconds = std::exchange(watch_, {}).seconds() - prepareSeconds;
    recordDevice(run, backend_, fitting.plan(), job);
    result.warnings = modelWarnings(
        run, false, 3,
        {.rank = options.rank, .tolerance = options.tolerance, .precision = options.precision});
    return result;
  }

 private:
  StackedSlices stacked(const Parafac2Options& options, const Job& job) const {
    planParafac2(backend_, tensor_.shape(), statistics_, options);
    job.report({.activity = "Preparing"});
    return {tensor_, options.slices, options.varying, scale_, job};
  }

  Schedule scheduleOf(const Parafac2Options& options) const {
    Schedule schedule{{0},
                      options.maxIterations,
                      options.tolerance,
                      options.initial ? options.starts.value_or(1) : options.starts,
                      options.isPlain(),
                      0,
                      options.onIteration};
    if (!schedule.plain && !schedule.starts)
      schedule.budget = searchBudget(
          {FitKernel::Mttkrp, tensor_.shape(), statistics_.entries, Shape(3, options.rank)},
          options.maxIterations);
    return schedule;
  }

  Stopwatch watch_;
  const Backend& backend_;
  const SparseTensor& tensor_;
  Statistics statistics_;
  double scale_;
  StackedSlices data_;
};

}  // namespace

MemoryPlan planParafac2(const Backend& backend, const Shape& shape, const Statistics& statistics,
                        const Parafac2Options& options) {
  if (shape.size() != 3)
    throw Error(
        formatted("PARAFAC2 needs data with 3 modes, and this has {}. A matrix can be split by an "
                  "attribute (--slices).",
                  shape.size()));
  checkData("PARAFAC2", shape, statistics);
  if (options.slices == options.varying)
    throw Error("The slices and their profiles need different modes.");
  const Index columns = shape[3 - options.slices - options.varying];
  if (options.rank > std::min(columns, shape[options.varying]))
    throw Error(
        formatted("The rank of PARAFAC2 can be at most {}, the length of a slice's shorter side.",
                  std::min(columns, shape[options.varying])));
  if (backend.multiplier() == nullptr) throw Error("This device has no SpMM.");
  const std::uint64_t rows =
      std::min(statistics.entries, std::uint64_t{shape[options.slices]} * shape[options.varying]);
  MemoryPlan plan =
      backend.multiplier()->plan({Kernel::Spmm, columns, rows, options.rank, statistics.entries},
                                 {options.precision, options.memoryLimit});
  if (backend.kind() == DeviceKind::Cpu)
    plan.bytes +=
        2 * compressedBytes(rows, statistics.entries) + 2 * rows * options.rank * sizeof(double);
  return plan;
}

Parafac2Result fitParafac2(const Backend& backend, const SparseTensor& tensor,
                           const Parafac2Options& options, const Job& job) {
  return PreparedSlices(backend, tensor, options, job).fit(options, job);
}

Parafac2Sweep sweepParafac2(const Backend& backend, const SparseTensor& tensor, std::size_t lowest,
                            Parafac2Options options, const Job& job) {
  const std::size_t highest = options.rank;
  if (lowest == 0 || lowest > highest || options.initial)
    throw Error("A sweep needs rising ranks from 1 up, and random starts.");
  PreparedSlices slices(backend, tensor, options, job);
  ProgressShares shares(job, lowest, highest, false);
  std::vector<SweptRank> ranks;
  std::vector<ModelPtr> models;
  try {
    for (options.rank = lowest; options.rank <= highest; ++options.rank) {
      auto [model, run, warnings] = slices.fit(options, shares.next(options.rank, ""));
      if (run.stop == StopReason::StoppedByUser && !ranks.empty()) break;
      run.noiseGain = noiseGain(run, options.rank, slices.stackedShape(), slices.statistics(),
                                largestResidual(tensor, *model));
      const std::span weights = model->partValues()[0];
      ranks.push_back({{weights.begin(), weights.end()}, std::move(run), std::move(warnings)});
      models.push_back(std::move(model));
      job.throwIfStopped();
    }
  } catch (const Stopped&) {
    if (ranks.empty()) throw;
  }
  return {suggestRank(std::move(ranks), slices.stackedShape(), slices.statistics()),
          std::move(models)};
}

}  // namespace fibra
