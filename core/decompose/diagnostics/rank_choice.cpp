#include "fibra/decompose/diagnostics/rank_choice.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"

namespace fibra {
namespace {

constexpr double kLeastConsistency = 50;
constexpr double kLeastAgreement = 0.8;
/// Of the data's variance.
constexpr double kLeastGain = 1e-6;
/// Held-out errors this near the lowest count as equal, relative to it.
constexpr double kErrorMargin = 0.02;

class Judge {
 public:
  Judge(const std::vector<SweptRank>& ranks, const Shape& shape, std::uint64_t entries)
      : ranks_(ranks), shape_(shape), entries_(static_cast<double>(entries)) {
    for (const Index length : shape) {
      numbers_ += length - 1;
      cells_ *= length;
    }
  }

  /// What speaks against the rank at position k, if anything.
  std::string fault(std::size_t k) const {
    const FitRun& run = ranks_[k].run;
    // A matrix's later components are ever smaller, so none counts after one that is noise.
    const bool isMatrix = shape_.size() == 2;
    for (std::size_t j = std::max<std::size_t>(isMatrix ? 1 : k, 1); j <= k; ++j) {
      if (!gains(j)) return "the added component explains no more than noise would";
    }
    // A matrix has many equally good sets of components, so starts and halves need not agree.
    if (isMatrix && run.method == "als") return {};
    if (run.degenerate()) return "two components largely cancel each other";
    // A Poisson model does not seek the least-squares core.
    if (const double consistency = run.coreConsistency.value_or(100);
        consistency < kLeastConsistency && !run.logLikelihood) {
      return "core consistency is " +
             (consistency < 0 ? "below 0" : formatted("only {:.0f}", consistency));
    }
    if (const double halves = run.splitHalf.value_or(1); halves < kLeastAgreement)
      return formatted("the two halves of the data disagree (match score {:.3f})", halves);
    if (const double stability = run.stability.value_or(1); stability < kLeastAgreement)
      return formatted("the starts disagree (stability {:.3f})", stability);
    return {};
  }

 private:
  /// By Akaike's criterion, with the numbers that a component adds.
  bool gains(std::size_t k) const {
    const FitRun& run = ranks_[k].run;
    const FitRun& lower = ranks_[k - 1].run;
    if (run.logLikelihood && lower.logLikelihood)
      return *run.logLikelihood - *lower.logLikelihood > numbers_;
    const double left = 1 - run.varianceExplained();
    const double gain = run.varianceExplained() - lower.varianceExplained();
    if (gain <= kLeastGain) return false;
    if (shape_.size() > 2 || run.absentUnknown)
      return gain > 2 * left * numbers_ / (run.absentUnknown ? entries_ : cells_);
    // Noise in a matrix passes that: its largest component reaches the Marchenko-Pastur edge.
    const double rows = std::max(shape_[0] - static_cast<double>(ranks_[k].rank()), 0.0);
    const double columns = std::max(shape_[1] - static_cast<double>(ranks_[k].rank()), 0.0);
    return gain * rows * columns >
           1.25 * left * std::pow(std::sqrt(rows + 1) + std::sqrt(columns + 1), 2);
  }

  const std::vector<SweptRank>& ranks_;
  const Shape& shape_;
  double entries_;
  double numbers_ = 1;
  double cells_ = 1;
};

std::string meritsOf(const FitRun& run) {
  std::string text = run.logLikelihood
                         ? "log-likelihood " + formatNumber(*run.logLikelihood)
                         : formatted("{:.1f}% of the variance", 100 * run.varianceExplained());
  if (run.coreConsistency && !run.logLikelihood)
    text += formatted(", core consistency {:.0f}", *run.coreConsistency);
  if (run.stability) text += formatted(", stability {:.2f}", *run.stability);
  if (run.splitHalf) text += formatted(", split-half {:.2f}", *run.splitHalf);
  return text;
}

const char* const kTryHigher =
    " It is the highest rank that was tried, so a higher one may be better.";

void byHeldOutError(SweepRun& sweep) {
  const auto errorOf = [](const SweptRank& rank) {
    return rank.run.heldOut.value_or(HeldOut{}).error;
  };
  const double lowest = errorOf(std::ranges::min(sweep.ranks, {}, errorOf));
  const double ofMean = sweep.ranks.front().run.heldOut.value_or(HeldOut{}).errorOfMean;
  const SweptRank& chosen = *std::ranges::find_if(sweep.ranks, [&](const SweptRank& rank) {
    return errorOf(rank) <= (1 + kErrorMargin) * lowest + 1e-3 * ofMean;
  });
  sweep.suggestedRank = chosen.rank();
  sweep.reason = formatted(
      "Rank {} is the lowest that predicts the held-out entries about as well as any: its error is "
      "{}, "
      "where guessing the mean gives {}.{}",
      chosen.rank(), formatNumber(errorOf(chosen), 3), formatNumber(ofMean, 3),
      lowest >= ofMean                 ? " No rank beats the mean, so try a larger ridge."
      : &chosen == &sweep.ranks.back() ? kTryHigher
                                       : "");
}

void byDiagnostics(SweepRun& sweep, const Judge& judge) {
  const std::vector<SweptRank>& ranks = sweep.ranks;
  std::size_t after = ranks.size();
  while (after > 0 && !judge.fault(after - 1).empty()) --after;
  sweep.suggestedRank = ranks[std::max<std::size_t>(after, 1) - 1].rank();
  if (after == 0) {
    sweep.reason = formatted(
        "No rank passes every check. At rank {}, the lowest that was tried, {}. Try "
        "lower ranks, more iterations or another method.",
        sweep.suggestedRank, judge.fault(0));
    return;
  }
  sweep.reason =
      formatted("Rank {} is the highest that passes every check: {}.{}", sweep.suggestedRank,
                meritsOf(ranks[after - 1].run),
                after == ranks.size()
                    ? kTryHigher
                    : formatted(" At rank {}, {}.", ranks[after].rank(), judge.fault(after)));
}

}  // namespace

SweepRun suggestRank(std::vector<SweptRank> ranks, const Shape& shape, std::uint64_t entries) {
  SweepRun sweep{std::move(ranks), 0, {}};
  if (sweep.ranks.front().run.heldOut) {
    byHeldOutError(sweep);
  } else {
    byDiagnostics(sweep, Judge(sweep.ranks, shape, entries));
  }
  return sweep;
}

}  // namespace fibra
