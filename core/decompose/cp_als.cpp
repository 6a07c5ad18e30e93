#include "fibra/decompose/cp_als.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/random.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/decompose/als_state.hpp"

namespace fibra {
namespace {

constexpr double kDegenerateCongruence = -0.85;

void setStart(CpWorkspace& workspace, const Shape& shape, const CpAlsOptions& options,
              std::size_t start) {
  if (start == 0 && options.initial) {
    CpModel initial = *options.initial;
    normalize(initial);
    for (std::size_t n = 0; n < shape.size(); ++n) workspace.setFactor(n, initial.factors[n]);
    return;
  }
  const Random seeds(options.seed + start);
  for (std::size_t n = 0; n < shape.size(); ++n) {
    workspace.setFactor(n, randomMatrix(shape[n], options.rank, seeds.bitsAt(n), 0));
  }
}

/// Iterations still to come, if the change of fit falls as the power of the iteration number that
/// it has followed over the last half. ALS slows down as it goes, so a geometric law promises too
/// much.
double iterationsLeft(std::span<const double> fits, const CpAlsOptions& options) {
  const auto allowed = static_cast<double>(options.maxIterations - fits.size());
  if (fits.size() < 4 || options.tolerance == 0) return allowed;
  const auto change = [&](std::size_t k) { return std::abs(fits[k] - fits[k - 1]); };
  const double latest = change(fits.size() - 1);
  const double power = std::log2(change((fits.size() - 1) / 2) / latest);
  const double needed =
      static_cast<double>(fits.size()) * (std::pow(latest / options.tolerance, 1 / power) - 1);
  return power > 0 && std::isfinite(needed) ? std::clamp(needed, 0.0, allowed) : allowed;
}

Progress progressOf(const CpRun& run, std::size_t start, const CpAlsOptions& options) {
  const auto done = static_cast<double>(run.iterations());
  const double left = iterationsLeft(run.fits, options);
  const std::span recent =
      std::span(run.iterationSeconds).last(std::min<std::size_t>(run.iterations(), 50));
  const double pace =
      std::accumulate(recent.begin(), recent.end(), 0.0) / static_cast<double>(recent.size());
  const auto laterStarts = static_cast<double>(options.starts - start - 1);
  const std::string prefix = options.starts > 1
                                 ? formatted("Start {} of {}, iteration", start + 1, options.starts)
                                 : "Iteration";
  return {.activity = formatted("{} {}, fit {:.6f}", prefix, run.iterations(), run.fit),
          .fraction = (static_cast<double>(start) + done / (done + left)) /
                      static_cast<double>(options.starts),
          .secondsLeft = (left + laterStarts * (done + left)) * pace};
}

struct StartOutcome {
  CpRun run;
  bool singular = false;  ///< In the last iteration.
};

StartOutcome iterate(AlsState& state, std::size_t order, std::size_t start,
                     const CpAlsOptions& options, const Job& job) {
  StartOutcome outcome;
  CpRun& run = outcome.run;
  run.stop = StopReason::IterationLimit;
  while (run.iterations() < options.maxIterations) {
    const Stopwatch watch;
    outcome.singular = false;
    for (std::size_t n = 0; n < order; ++n) {
      // Before the first update there are no weights, and so no model to keep.
      if (job.stop.stop_requested() && (n > 0 || run.iterations() > 0)) {
        run.stop = StopReason::StoppedByUser;
        return outcome;
      }
      outcome.singular |= state.update(n);
      run.fit = state.fit();
    }
    const bool settled =
        !run.fits.empty() && std::abs(run.fit - run.fits.back()) < options.tolerance;
    run.fits.push_back(run.fit);
    run.iterationSeconds.push_back(watch.seconds());
    if (options.onIteration) options.onIteration(start, run.fits);
    job.report(progressOf(run, start, options));
    if (settled) {
      run.stop = StopReason::Converged;
      break;
    }
  }
  return outcome;
}

/// The one thing that most needs saying about a model, if any.
std::vector<std::string> warningsFor(const StartOutcome& outcome, const AlsState& state,
                                     const CpAlsOptions& options) {
  const std::size_t rank = options.rank;
  if (outcome.run.fit == 0 && outcome.singular) {
    return {
        "The model is empty, because the starting model is zero wherever the data has an entry. "
        "Use another start."};
  }
  if (outcome.singular) {
    return {
        formatted("Rank {} is too high for this data: some components repeat others or are "
                  "empty. Try a lower rank.",
                  rank)};
  }
  if (const double congruence = state.lowestCongruence(); congruence < kDegenerateCongruence) {
    return {
        formatted("The model is degenerate: two components largely cancel each other "
                  "(congruence {:.2f}), so neither can be read alone. Try a lower rank or "
                  "another seed.",
                  congruence)};
  }
  // The squared residual is known to a rounding of ‖X‖², and its root magnifies that near a fit
  // of 1.
  constexpr double kRounding = std::numeric_limits<float>::epsilon();
  const double noise = kRounding / std::max(1 - outcome.run.fit, std::sqrt(kRounding));
  if (options.precision == Precision::Float32 && outcome.run.stop == StopReason::Converged &&
      noise > options.tolerance) {
    return {formatted(
        "In single precision a fit this high is known only to about {:.0e}, which is coarser than "
        "the tolerance, so the run may have stopped early. Use double precision to go on.",
        noise)};
  }
  return {};
}

void checkOptions(const Shape& shape, const CpAlsOptions& options) {
  if (options.rank == 0 || options.maxIterations == 0 || options.starts == 0) {
    throw Error("CP needs a rank, a number of iterations and a number of starts of at least 1.");
  }
  if (!options.initial) return;
  if (const Shape start = shapeOf(options.initial->modes); start != shape) {
    throw Error(formatted("The starting model is {}, but the data is {}.", formatShape(start),
                          formatShape(shape)));
  }
  if (options.initial->rank() != options.rank) {
    throw Error(formatted("The starting model has rank {}, but rank {} was asked for.",
                          options.initial->rank(), options.rank));
  }
}

void compareLabels(const Modes& data, const Modes& start, std::vector<std::string>& warnings) {
  for (std::size_t n = 0; n < data.size(); ++n) {
    if (data[n].labels && start[n].labels && *data[n].labels != *start[n].labels) {
      warnings.push_back(
          formatted("The starting model labels {} differently from the data. Its rows were "
                    "matched by position.",
                    data[n].title(n)));
    }
  }
}

}  // namespace

void checkCpData(const Shape& shape, const Statistics& statistics) {
  if (shape.size() < kMinCpOrder || shape.size() > kMaxCpOrder) {
    throw Error(formatted("CP needs data with {} to {} modes, and this has {}.", kMinCpOrder,
                          kMaxCpOrder, shape.size()));
  }
  if (statistics.largestMagnitude() == 0 && statistics.nonFinite == 0)
    throw Error("There is nothing to fit: every value is zero.");
  if (!std::isfinite(statistics.norm)) {
    throw Error(
        "The data's norm is not a finite number: a value is NaN or infinite, or the values "
        "are too near the largest number, 1.8e308.");
  }
}

CpAlsResult cpAls(const Backend& backend, const TensorPtr& tensor, const CpAlsOptions& options,
                  const Job& job) {
  const Stopwatch watch;
  const Shape shape = tensor->shape();
  const Statistics statistics = statisticsOf(tensor->values());
  checkCpData(shape, statistics);
  checkOptions(shape, options);

  job.report({.activity = "Preparing"});
  const CpSetup setup{options.rank, options.precision, unitScale(statistics.largestMagnitude()),
                      options.memoryLimit};
  const auto workspace = backend.prepareCp(tensor, setup, job);
  job.throwIfStopped();
  const double prepareSeconds = watch.seconds();

  CpAlsResult best;
  std::vector<double> startFits;
  bool stopped = false;
  for (std::size_t start = 0; start < options.starts && !stopped; ++start) {
    setStart(*workspace, shape, options, start);
    AlsState state(*workspace, shape.size(), options.precision, statistics.norm * setup.valueScale,
                   job.trace);
    const StartOutcome outcome = iterate(state, shape.size(), start, options, job);
    startFits.push_back(outcome.run.fit);
    if (start == 0 || outcome.run.fit > best.run.fit) {
      best.model = {};  // Two models of a long tensor may not fit side by side.
      best = {state.model(tensor->modes(), setup.valueScale), outcome.run,
              warningsFor(outcome, state, options)};
    }
    stopped = outcome.run.stop == StopReason::StoppedByUser ||
              (job.stop.stop_requested() && start + 1 < options.starts);
  }

  if (options.initial) compareLabels(tensor->modes(), options.initial->modes, best.warnings);
  CpRun& run = best.run;
  const MemoryPlan plan = workspace->plan();
  if (stopped) run.stop = StopReason::StoppedByUser;
  run.startFits = std::move(startFits);
  run.onGpu = backend.kind() == DeviceKind::Gpu;
  run.device = backend.description();
  run.layout = plan.layout;
  run.streamed = plan.streamed;
  run.prepareSeconds = prepareSeconds;
  run.computeSeconds = watch.seconds() - prepareSeconds;
  if (job.trace != nullptr) run.profile = job.trace->totals();
  return best;
}

}  // namespace fibra
