#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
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

/// How a model was fitted. Only a CP model's run has the members from `method` on.
struct FitRun {
  double fit = 0;                 ///< 1 − ‖X − M‖ / ‖X‖
  std::vector<double> fits;       ///< After each whole iteration of the start that was kept.
  std::vector<double> startFits;  ///< The final fit of each start.
  double objective = 0;           ///< What the method lowered. A project does not keep it.
  StopReason stop = StopReason::Converged;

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

  std::optional<HeldOut> heldOut{};
  std::optional<double> coreConsistency{};  ///< Up to 100.
  std::optional<double> stability{};  ///< The mean match score of the other starts with the best.
  std::optional<double> splitHalf{};  ///< The match score of models of two halves of the data.
  /// The lowest product over the modes of the cosines between two components.
  std::optional<double> congruence{};

  std::size_t iterations() const { return fits.size(); }
  double varianceExplained() const { return fibra::varianceExplained(fit); }
  bool degenerate() const { return congruence.value_or(1) < kDegenerateCongruence; }
};

/// The best start at one rank of a sweep.
struct SweptRank {
  std::vector<double> weights;
  FitRun run;
  std::vector<std::string> warnings;

  std::size_t rank() const { return weights.size(); }
};

struct SweepRun {
  std::vector<SweptRank> ranks;  ///< Rising. A stopped sweep has those that it finished.
  std::size_t suggestedRank = 0;
  std::string reason;  ///< In a few plain sentences.
};

}  // namespace fibra
