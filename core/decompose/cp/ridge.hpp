#pragma once

#include "fibra/decompose/cp/fitting.hpp"

/// The ridge of a fit over the known cells.
namespace fibra {

/// Entries that are kept out of a fit.
struct Validation {
  TensorPtr entries;
  double mean = 0;  ///< Of the other entries.

  /// Of a model of the tensor times `valueScale`.
  HeldOut errorOf(const CpModel& model, double valueScale) const;
};

/// Whether the known cells are so few that the best ridge must be found by trial.
bool needsValidation(const CpProblem& problem);

/// Short trial fits, each from the one before. They set the ridge in `options`, to which the
/// problem refers.
class RidgePath {
 public:
  RidgePath(CpFitting& fitting, const CpProblem& problem, CpOptions& options, const Job& job)
      : fitting_(fitting),
        problem_(problem),
        options_(options),
        job_{job.stop, {}, job.trace},
        shown_(job) {}

  /// The ridge that predicts best. Without held-out entries, one as large as the noise. Returns
  /// the trial's model, if one was needed.
  std::optional<CpModel> choose(const Validation* validation);
  /// Lowers the ridge for as long as it, and not noise, is what limits a stored model's fit.
  /// Returns the model to go on from, if it did.
  std::optional<CpModel> relieve(CpModel stored, double unexplained);

 private:
  struct Trial {
    double ridge = 0;
    CpModel stored;
    double unexplained = 0;  ///< Of the variance.
    double error = 0;        ///< At the held-out entries.
  };

  Trial at(double ridge, const Trial* from = nullptr);
  /// Multiplies the ridge by `factor` for as long as the measure falls below `share` of the last.
  /// Returns whether it did once.
  bool follow(Trial& best, double factor, double Trial::* measure, double share);

  CpFitting& fitting_;
  CpProblem problem_;
  CpOptions& options_;
  Job job_;
  const Job& shown_;
  const Validation* validation_ = nullptr;
};

}  // namespace fibra
