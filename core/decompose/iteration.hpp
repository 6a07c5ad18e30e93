#pragma once

#include <functional>
#include <optional>
#include <span>

#include "fibra/compute/backend.hpp"
#include "fibra/records/fit_run.hpp"

/// What all decompositions share: the loop over starts, iterations and modes.
namespace fibra {

struct IterationResult {
  double objective = 0;  ///< The loop ranks the starts by it, and ends one when it stops falling.
  double fit = 0;
  std::optional<double> logLikelihood{};
  /// Set where the method, and not the objective, says whether the run is done.
  std::optional<bool> settled{};
  std::uint64_t innerIterations = 0;

  /// Of least squares. A start that is `warmingUp` goes on, however little it has changed.
  static IterationResult ofFit(double reached, bool warmingUp = false) {
    return {1 - reached, reached, {}, warmingUp ? std::optional(false) : std::nullopt};
  }
};

/// A method on its prepared tensor.
class Fitting {
 public:
  virtual ~Fitting() = default;

  virtual MemoryPlan plan() const = 0;
  /// Sets the factors for a start, counted from 0. Once `stop` is requested, this and an update may
  /// throw `Stopped`. An update that does so leaves the model as it was.
  virtual void begin(std::size_t start, const std::stop_token& stop) = 0;
  /// Improves one mode's factor. After it the model is whole. Returns false if a stop may have left
  /// some rows as they were.
  virtual bool update(std::size_t mode) = 0;
  virtual IterationResult endIteration() = 0;
};

struct Schedule {
  std::vector<std::size_t> modes;  ///< Those that an iteration updates.
  std::size_t maxIterations = 1;
  double tolerance = 0;
  std::size_t starts = 1;
  std::function<void(std::size_t start, std::span<const double> fits)> onIteration{};
};

/// Returns the best start's run, with the results of all starts and the time. `ended` is called
/// after each, while the fitting holds its model. Throws `Stopped` only if no update has ended.
FitRun runStarts(Fitting& fitting, const Schedule& schedule, const Job& job,
                 const std::function<void(const FitRun& run, bool best)>& ended);

void recordDevice(FitRun& run, const Backend& backend, const MemoryPlan& plan, const Job& job);

/// 1 − ‖X − M‖ / ‖X‖, from the ratio of their squares, in which rounding is all that is left near
/// 0.
double fitOfShare(double residualShare);

}  // namespace fibra
