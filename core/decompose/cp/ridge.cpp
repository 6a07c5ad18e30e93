#include "fibra/decompose/cp/ridge.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/formatted.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/cp/search.hpp"
#include "fibra/decompose/effort.hpp"

namespace fibra {
namespace {

/// With more known cells for each number, the fitted noise is at most 3% of its variance.
constexpr double kAmpleCells = 30;
/// With fewer, a model can be exact without the data being so.
constexpr double kScarceCells = 1.5;
constexpr std::uint64_t kLeastValidated = 100;
/// Of the root mean square, from the known cells to all.
constexpr double kMostGrowth = 3;
constexpr double kFirstRidge = 0.1;
constexpr double kLeastRidge = 1e-6;
constexpr double kMostRidge = 1e3;

/// The known cells for each number of the model, of which some only trade scale with others.
double cellsPerNumber(const CpProblem& problem) {
  const auto rank = static_cast<double>(problem.options.rank);
  const std::size_t order = problem.tensor->order();
  const std::size_t free = order - problem.options.fixedModes.size();
  double rows = 1 - static_cast<double>(free);
  for (std::size_t n = 0; n < order; ++n)
    rows += isFixed(problem.options, n) ? 0 : problem.tensor->length(n);
  return static_cast<double>(problem.statistics.entries) / (std::max(rows, 1.0) * rank);
}

/// Over all cells, known or not.
double rootMeanSquare(const CpModel& model) {
  Matrix terms(model.rank(), model.rank(), 1);
  double cells = 1;
  for (const Matrix& factor : model.factors) {
    multiplyElements(terms, crossProduct(factor, factor));
    cells *= static_cast<double>(factor.rows());
  }
  return std::sqrt(statisticsOf(terms.values()).sum / cells);
}

}  // namespace

HeldOut Validation::errorOf(const CpModel& model, double valueScale) const {
  std::vector<double> errors(entries->entryCount());
  for (std::size_t e = 0; e < errors.size(); ++e)
    errors[e] = entries->values()[e] - model.valueAt(entries->position(e)) / valueScale;
  const double root = std::sqrt(errors.size());
  const double error = statisticsOf(errors).norm / root;
  std::ranges::transform(entries->values(), errors.begin(), [&](double x) { return x - mean; });
  return {errors.size(), error, statisticsOf(errors).norm / root};
}

bool needsValidation(const CpProblem& problem) {
  return cellsPerNumber(problem) < kAmpleCells && problem.statistics.entries >= kLeastValidated;
}

RidgePath::Trial RidgePath::at(double ridge, const Trial* from) {
  options_.ridge = ridge;
  shown_.report({.activity = formatted("Trying a ridge of {:.2g}", ridge)});
  CpOptions brief = options_;
  brief.tolerance = 1e-3;
  brief.maxIterations = from != nullptr
                            ? std::max<std::size_t>(searchBudget(problem_.sizes(), 500) / 30, 12)
                        : validation_ != nullptr ? 100
                                                 : 30;
  brief.starts = validation_ != nullptr ? std::nullopt : std::optional<std::size_t>(1);
  brief.onIteration = {};
  const CpProblem problem{problem_.backend, problem_.tensor, problem_.statistics, brief};
  // A first fit that is stuck would make the data look noisy.
  const Leader ended = from != nullptr ? CpSearch(fitting_, problem, job_).refit(from->stored, {})
                                       : CpSearch(fitting_, problem, job_).find();
  job_.throwIfStopped();
  const FitRun& run = ended.run;
  Trial trial{ridge, ended.stored(problem_.tensor->modes()), (1 - run.fit) * (1 - run.fit)};
  if (validation_ != nullptr)
    trial.error = validation_->errorOf(trial.stored, ended.model.valueScale).error;
  return trial;
}

bool RidgePath::follow(Trial& best, double factor, double Trial::* measure, double share) {
  const double first = best.ridge;
  while (best.ridge > 0 && best.ridge * factor < kMostRidge) {
    Trial next = at(best.ridge * factor < kLeastRidge ? 0 : best.ridge * factor, &best);
    if (!(next.*measure < share * best.*measure)) break;
    best = std::move(next);
  }
  options_.ridge = best.ridge;
  return best.ridge != first;
}

std::optional<CpModel> RidgePath::choose(const Validation* validation) {
  options_.ridge = kFirstRidge;
  if (validation == nullptr && cellsPerNumber(problem_) <= kScarceCells) return std::nullopt;
  // A starting model may have seen the held-out entries.
  const CpPtr initial =
      options_.fixedModes.empty() ? std::exchange(options_.initial, nullptr) : options_.initial;
  validation_ = validation;
  // In data that is nearly all its mean, the usual ridge would wipe out the rest.
  const Statistics& values = problem_.statistics;
  const double spread =
      1 - std::pow(values.sum / values.norm, 2) / static_cast<double>(values.entries);
  Trial best =
      at((validation != nullptr ? kFirstRidge : 1e-3) * std::clamp(100 * spread, 1e-6, 1.0));
  if (validation == nullptr) {
    // The noise's variance is the ridge for factors whose elements are drawn with a variance of 1.
    options_.ridge = best.unexplained < kLeastRidge ? 0 : best.unexplained;
  } else if (!follow(best, std::sqrt(10), &Trial::error, 0.998)) {
    follow(best, 0.1, &Trial::error, 0.98);
  }
  options_.initial = initial;
  return std::move(best.stored);
}

std::optional<CpModel> RidgePath::relieve(CpModel stored, double unexplained) {
  const double cells = cellsPerNumber(problem_);
  // A small table may well be exact. It is taken so, unless its unknown cells then grow large.
  const bool scarce = cells <= kScarceCells;
  if (cells < 1 || (scarce && problem_.statistics.entries >= kLeastValidated)) return std::nullopt;
  const double given = options_.ridge.value_or(0);
  Trial best{given, std::move(stored), unexplained};
  // Even no ridge at all leaves a share 1 − 1 / cells of noise.
  if (!follow(best, 0.1, &Trial::unexplained, std::max((1 - 1 / cells) / 2, 0.1)))
    return std::nullopt;
  if (!scarce || rootMeanSquare(best.stored) < kMostGrowth) return std::move(best.stored);
  options_.ridge = given;
  return std::nullopt;
}

}  // namespace fibra
