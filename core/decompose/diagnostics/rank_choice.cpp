#include "fibra/decompose/diagnostics/rank_choice.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/decompose/diagnostics/noise.hpp"

namespace fibra {
namespace {

constexpr double kLeastConsistency = 50;
constexpr double kLeastAgreement = 0.8;
/// A component that gains so many times what any later one does stands at a cliff.
constexpr double kCliff = 4;
/// Real data has no white noise. What lies this far below a cliff, and is this small a share of the
/// variance, is taken for artefacts of the measurement.
constexpr double kSteepCliff = 12;
constexpr double kSlightShare = 0.003;
constexpr double kWeightyShare = 0.01;

/// Weighs the checks of each rank, by its position k in the sweep.
class Judge {
 public:
  Judge(const std::vector<SweptRank>& ranks, const Shape& shape, const Statistics& statistics)
      : ranks_(ranks), isMatrix_(shape.size() == 2) {
    // Noise that lies only in the stored entries is that much stronger there.
    const FitRun& first = ranks.front().run;
    doubt_ = std::max(
        first.absentUnknown || first.logLikelihood ? 1 : 1 / density(shape, statistics.entries),
        1.5);
    double best = gainOfMean(first, shape, statistics);
    spread_ = 1 - best;
    for (const SweptRank& each : ranks) {
      // The lowest rank is set against the mean.
      const double added = gains_.empty() ? static_cast<double>(each.rank()) : 1;
      gains_.push_back((gainOf(each.run) - best) / added);
      best = std::max(best, gainOf(each.run));
    }
  }

  /// Why the rank adds nothing to the lower ones, if so.
  std::string futility(std::size_t k) const {
    if (!(gains_[k] > ranks_[k].run.noiseGain))
      return k == 0 ? "the model explains no more than the mean and noise would"
                    : "the added component explains no more than noise would";
    for (std::size_t j = 0; j < k; ++j) {
      if (endsSignal(j))
        return formatted(
            "the added component explains far less than those up to rank {}, and little more than "
            "noise would",
            ranks_[j].rank());
    }
    for (std::size_t j = 0; j < k && !leadsToEnd(k); ++j) {
      if (leavesSlightGains(j))
        return formatted(
            "the added component explains under a twelfth of what the last at rank {} did",
            ranks_[j].rank());
    }
    if (const auto& held = ranks_[k].run.heldOut) {
      double lowest = held->errorOfMean;
      for (std::size_t j = 0; j < k; ++j)
        lowest = std::min(lowest, ranks_[j].run.heldOut.value_or(*held).error);
      if (held->error >= lowest) return "the held-out entries are predicted no better";
    }
    return {};
  }

  /// What speaks against reading the rank's components, if anything.
  std::string flaw(std::size_t k) const {
    const FitRun& run = ranks_[k].run;
    // A matrix has many equally good sets of components, so starts and halves need not agree.
    if (isMatrix_ && run.method == "als") return {};
    if (run.degenerate()) return "two components largely cancel each other";
    if (const double halves = run.splitHalf.value_or(1); halves < kLeastAgreement)
      return formatted("the two halves of the data disagree (match score {:.3f})", halves);
    // Similar components lower either of these, even where they are all that the data holds.
    if (endsSignal(k)) return {};
    // A Poisson model does not seek the least-squares core. Nor does the core tell against a
    // weighty component that other starts find too.
    const bool weighty = gains_[k] > kWeightyShare * spread_ && run.stability >= kLeastAgreement;
    if (const double consistency = run.coreConsistency.value_or(100);
        !run.logLikelihood && !weighty && consistency < kLeastConsistency)
      return "core consistency is " +
             (consistency < 0 ? "below 0" : formatted("only {:.0f}", consistency));
    if (const double stability = run.stability.value_or(1); stability < kLeastAgreement)
      return formatted("starts that fit equally well disagree (stability {:.3f})", stability);
    return {};
  }

  std::string fault(std::size_t k) const {
    const std::string text = futility(k);
    return text.empty() ? flaw(k) : text;
  }

  /// Whether the rank stands at a cliff, is found again or has a sound core, and all that follows
  /// may be noise.
  bool endsSignal(std::size_t k) const {
    const FitRun& run = ranks_[k].run;
    const bool reliable = isMatrix_ || run.stability >= kLeastAgreement ||
                          run.coreConsistency.value_or(100) >= kLeastConsistency;
    bool ends = reliable && k + 1 < gains_.size() && gains_[k] > run.noiseGain;
    for (std::size_t j = k + 1; ends && j < gains_.size(); ++j)
      ends = gains_[k] > kCliff * gains_[j] && gains_[j] < doubt_ * ranks_[j].run.noiseGain;
    return ends;
  }

 private:
  bool leadsToEnd(std::size_t k) const {
    while (k < gains_.size() && !endsSignal(k)) ++k;
    return k < gains_.size();
  }

  /// The first component of data that is not centred is mostly its mean, and no cliff.
  bool leavesSlightGains(std::size_t k) const {
    return k > 0 && !ranks_[k].run.logLikelihood &&
           std::all_of(gains_.begin() + static_cast<std::ptrdiff_t>(k) + 1, gains_.end(),
                       [&](double gain) {
                         return gain < kSlightShare * spread_ && kSteepCliff * gain < gains_[k];
                       });
  }

  const std::vector<SweptRank>& ranks_;
  bool isMatrix_;
  double doubt_ = 1;   ///< A gain up to so many times that of white noise may still be noise.
  double spread_ = 1;  ///< For least squares: the share of the variance that lies about the mean.
  std::vector<double> gains_;
};

std::string meritsOf(const FitRun& run) {
  std::string text = headlineOf(run);
  if (run.heldOut) {
    text +=
        formatted(", a held-out error of {} where the mean gives {}",
                  formatNumber(run.heldOut->error, 3), formatNumber(run.heldOut->errorOfMean, 3));
  }
  if (run.coreConsistency && *run.coreConsistency >= kLeastConsistency && !run.logLikelihood)
    text += formatted(", core consistency {:.0f}", *run.coreConsistency);
  if (run.stability && *run.stability >= kLeastAgreement)
    text += formatted(", stability {:.2f}", *run.stability);
  if (run.splitHalf) text += formatted(", split-half {:.2f}", *run.splitHalf);
  return text;
}

/// The highest that passes. One above two that are flawed is luck, unless it ends the signal.
std::optional<std::size_t> soundPosition(const Judge& judge, std::size_t count) {
  std::optional<std::size_t> chosen;
  bool beyondFlaws = false;
  for (std::size_t k = 0; k < count; ++k) {
    if (judge.fault(k).empty() && (!beyondFlaws || judge.endsSignal(k))) chosen = k;
    beyondFlaws |= chosen && k > 0 && !judge.flaw(k).empty() && !judge.flaw(k - 1).empty();
  }
  return chosen;
}

}  // namespace

SweepRun suggestRank(std::vector<SweptRank> ranks, const Shape& shape,
                     const Statistics& statistics) {
  const Judge judge(ranks, shape, statistics);
  const std::optional<std::size_t> chosen = soundPosition(judge, ranks.size());
  const std::size_t lowest = ranks.front().rank();
  if (!chosen) {
    bool anyGains = false;
    for (std::size_t k = 0; k < ranks.size(); ++k) anyGains |= judge.futility(k).empty();
    std::string reason =
        formatted("No rank {}. At rank {}, {}.{}",
                  anyGains ? "passes the checks" : "stands above noise", lowest, judge.fault(0),
                  lowest > 1 ? " The range may start too high: try lower ranks." : "");
    return {std::move(ranks), std::nullopt, std::move(reason)};
  }
  const std::size_t rank = ranks[*chosen].rank();
  std::string reason =
      formatted("Rank {} is the highest that stands above noise and holds up: {}. ", rank,
                meritsOf(ranks[*chosen].run));
  reason += *chosen + 1 == ranks.size()
                ? "The range may be too short: try higher ranks."
                : formatted("At rank {}, {}.", rank + 1, judge.fault(*chosen + 1));
  if (*chosen == 0 && lowest > 1) reason += " A lower rank than those tried may do as well.";
  return {std::move(ranks), rank, std::move(reason)};
}

}  // namespace fibra
