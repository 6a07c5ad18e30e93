#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fibra/base/trace.hpp"

namespace fibra {

enum class StopReason { Converged, IterationLimit, StoppedByUser };

/// As scripts and project files have it: "converged", "iteration-limit", "stopped".
std::string_view keyOf(StopReason reason);
/// As people read it: "the fit stopped changing".
std::string_view describe(StopReason reason);

/// 1 − ‖X − M‖² / ‖X‖², from the fit 1 − ‖X − M‖ / ‖X‖.
inline double varianceExplained(double fit) { return 1 - (1 - fit) * (1 - fit); }

/// Two components whose congruence is below this largely cancel each other.
inline constexpr double kDegenerateCongruence = -0.85;

/// Of the entries that were kept out of a fit. Errors are root mean squares.
struct HeldOut {
  std::uint64_t entries = 0;
  double error = 0;
  double errorOfMean = 0;  ///< Of guessing the mean of the other entries.
};

/// The log-likelihoods between which a model's share of the deviance runs from 0 to 1.
struct LikelihoodRange {
  double rankOne = 0;    ///< Of the rank-1 model.
  double saturated = 0;  ///< Of the data itself.

  double devianceExplained(double logLikelihood) const {
    return (logLikelihood - rankOne) / (saturated - rankOne);
  }
};

/// What a fit tried beside the start that it kept.
struct SearchRun {
  std::size_t startsAgreed = 1;  ///< Those that came to the kept model.
  std::size_t reseedings = 0;    ///< Components that were moved, to see if that helps…
  std::size_t helped = 0;        ///< …and how often it did.
  std::size_t iterations = 0;    ///< Of all starts and reseedings.
};

/// The curves of a running fit, with a value for each iteration. Those of a search show the best
/// model so far, as one start.
struct LiveCurves {
  std::size_t start = 0;
  std::span<const double> fits;
  std::span<const double> deviancesExplained{};  ///< Empty for least squares.
};

/// Called after each iteration, on the job's thread.
using FitObserver = std::function<void(const LiveCurves&)>;

/// A constraint as it was applied.
struct AppliedConstraint {
  std::string kind;  ///< "smooth"
  std::string mode;
  std::optional<double> strength{};
};

/// One of the data sets of a coupled fit.
struct CoupledShare {
  std::string name;
  double weight = 1;
  double varianceExplained = 0;
};

/// How a model was fitted. The members from `method` on are CP's, and some are PARAFAC2's too.
struct FitRun {
  double fit = 0;                 ///< 1 − ‖X − M‖ / ‖X‖
  std::vector<double> fits;       ///< After each whole iteration of the start that was kept.
  std::vector<double> startFits;  ///< The final fit of each start.
  double objective = 0;           ///< What the method lowered. A project does not keep it.
  StopReason stop = StopReason::Converged;
  std::optional<SearchRun> search{};  ///< Nothing for a plain fit.

  bool onGpu = false;
  std::string device;  ///< The back end's description.
  std::string layout;
  bool streamed = false;
  double prepareSeconds = 0;
  double computeSeconds = 0;
  std::vector<double> iterationSeconds;  ///< Beside `fits`.
  std::vector<KernelTotal> profile;      ///< Empty when the job had no trace.

  std::string method = "als";  ///< The key of a `Method`.
  bool absentUnknown = false;  ///< Then the fits are over the stored entries.

  std::optional<double> logLikelihood{};  ///< Poisson: Σ x log m − Σ m. It picks the best start.
  std::vector<double> logLikelihoods{};   ///< Poisson: beside `fits`.
  std::vector<double> startLogLikelihoods{};  ///< Poisson: beside `startFits`.
  std::uint64_t innerIterations = 0;  ///< Poisson: of all modes, in the start that was kept.
  std::optional<LikelihoodRange> likelihoodRange{};

  std::optional<double> lossShape{};
  /// For a generalised loss, whose log-likelihood is minus half its deviance: that of a constant,
  /// and what a cell's noise adds to the deviance. A project does not keep them.
  std::optional<double> constantLikelihood{};
  double dispersion = 1;
  std::vector<AppliedConstraint> constraints{};
  std::vector<CoupledShare>
      shares{};  ///< The data's own comes first. The fit is then that of all together.
  std::optional<double> ridge{};  ///< With unknown cells.
  std::optional<HeldOut> heldOut{};
  /// What a component could gain from noise alone, in log-likelihood or as a share of the variance.
  /// A project does not keep it.
  double noiseGain = 0;
  std::optional<double> coreConsistency{};  ///< Up to 100.
  std::optional<double> stability{};        ///< The mean match score with starts that fit as well.
  std::optional<double> splitHalf{};  ///< The match score of models of two halves of the data.
  /// The lowest product over the modes of the cosines between two components.
  std::optional<double> congruence{};

  std::size_t iterations() const { return fits.size(); }
  double varianceExplained() const { return fibra::varianceExplained(fit); }
  std::optional<double> devianceExplained() const {
    if (!likelihoodRange || !logLikelihood) return std::nullopt;
    return likelihoodRange->devianceExplained(*logLikelihood);
  }
  /// The share of the deviance, or for least squares of the variance.
  double explained() const { return devianceExplained().value_or(varianceExplained()); }
  bool degenerate() const { return congruence.value_or(1) < kDegenerateCongruence; }
};

/// The figure that a model leads with: "93.2% of the variance".
std::string headlineOf(const FitRun& run);
/// "93.2%", with as many digits as it takes not to read as none or as all.
std::string formatShare(double share);

/// The best start at one rank of a sweep.
struct SweptRank {
  std::vector<double> weights;
  FitRun run;
  std::vector<std::string> warnings;

  std::size_t rank() const { return weights.size(); }
};

struct SweepRun {
  std::vector<SweptRank> ranks;  ///< Rising. A stopped sweep has those that it finished.
  std::optional<std::size_t> suggestedRank;  ///< Nothing if no rank stands above noise.
  std::string reason;                        ///< In a few plain sentences.

  /// The rank whose model stands for the sweep.
  std::size_t shownRank() const { return suggestedRank.value_or(ranks.front().rank()); }
};

}  // namespace fibra
