#pragma once

#include <functional>
#include <optional>
#include <span>

#include "fibra/base/trace.hpp"
#include "fibra/compute/backend.hpp"
#include "fibra/records/fit_run.hpp"

/// What all decompositions share: the loop over starts, iterations and modes.
namespace fibra {

struct IterationResult {
  /// What the method lowers, with its penalty, as a share of that of no model. For a loss other
  /// than least squares, of the rank-1 model.
  double unexplained = 1;
  double rounding = 0;  ///< A change of it that may be no more than rounding.
  double fit = 0;
  std::optional<double> logLikelihood{};
  std::optional<LikelihoodRange> likelihoodRange{};
  /// Set where the method, and not the objective, says whether the run is done.
  std::optional<bool> settled{};
  std::uint64_t innerIterations = 0;

  /// Of least squares. A start that is `warmingUp` goes on, however little it has changed.
  static IterationResult ofFit(double reached, Precision precision, bool warmingUp = false);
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

  /// Between iterations: has the updates go beyond their minimum by `step` times their change, if
  /// the method can. Below 1 that still lowers a quadratic objective. Returns whether they will.
  virtual bool overRelax(double /*step*/) { return false; }
  /// For the other methods, between iterations: moves the model on by `step` times its change since
  /// the last such call. Returns whether it did.
  virtual bool extrapolate(double /*step*/) { return false; }
  /// Goes back to the model that was last moved on from.
  virtual void retreat() {}
};

struct Schedule {
  std::vector<std::size_t> modes;  ///< Those that an iteration updates.
  std::size_t maxIterations = 1;
  double tolerance = 0;
  std::optional<std::size_t> starts{};  ///< Unless set: as many as the budget allows.
  bool plain = true;
  std::size_t budget = 0;  ///< Iterations, beside those of the first start.
  FitObserver onIteration{};
};

/// A stretch of one start's iterations.
struct Leg {
  double tolerance;
  std::size_t maxIterations;  ///< Of the start in all.
  /// An objective to beat. The leg is given up once that is out of reach.
  std::optional<double> rival{};
};

/// The measure of a gain: the share that is explained, or the share that is left if that is less.
double gainScale(double unexplained);
/// Whether two objectives are as good as equal.
bool fitAlike(double unexplained, double other);
/// How far above the least objective a start may end, and still count for the stability.
inline double closeMargin(double least) { return 0.01 * gainScale(least) + 1e-9; }
inline constexpr std::size_t kComparedStarts = 20;
/// The match score from which two starts have found the same model.
inline constexpr double kSameModel = 0.9;

/// The iterations of one fit, over all its starts.
class Search {
 public:
  Search(Fitting& fitting, Schedule schedule, const Job& job);

  /// Iterates from where the fitting stands, and adds to `run`. Throws `Stopped` only if the run
  /// has no model yet.
  FitRun descend(const Leg& leg, FitRun run = {});

  /// Called after each start, while the fitting holds its model.
  using Ended = std::function<void(const FitRun& run, bool best, bool last)>;
  /// Returns the best start's run, with the results of all starts. They take up to `share` of the
  /// budget. Throws `Stopped` only if no update has ended.
  FitRun runStarts(Leg leg, double share, const Ended& ended);

  const Schedule& schedule() const { return schedule_; }
  std::size_t iterations() const { return iterations_; }
  /// What is left of the budget.
  std::size_t spare() const;
  /// Names what follows in the progress: "Reseeding 2".
  void enter(std::string stage) { stage_ = std::move(stage); }

 private:
  /// Updates every mode. Returns false on a stop, after which `run` has the model's figures.
  bool sweep(FitRun& run, bool extrapolated);
  void take(const IterationResult& result, FitRun& run) const;
  void report(const FitRun& run, double iterationsLeft);

  Fitting& fitting_;
  Schedule schedule_;
  const Job& job_;
  std::string stage_;
  std::size_t start_ = 0;
  std::size_t iterations_ = 0;
  std::optional<std::size_t> firstIterations_;
  double seconds_ = 0;
  double fraction_ = 0;
  double lowest_ = 0;  ///< The objective at the end of the live curves.
  std::vector<double> liveFits_;
  std::vector<double> liveDeviances_;
};

void recordDevice(FitRun& run, const Backend& backend, const MemoryPlan& plan, const Job& job);

/// 1 − ‖X − M‖ / ‖X‖, from the ratio of their squares, in which rounding is all that is left near
/// 0.
double fitOfShare(double residualShare);

/// The relative rounding of a stored factor.
double roundingOf(Precision precision);

}  // namespace fibra
