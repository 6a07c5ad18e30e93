#pragma once

#include <algorithm>

#include "fibra/findings/scores.hpp"
#include "fibra/findings/slice_measures.hpp"

namespace fibra {

/// How far each slice lies from its like, in robust standard deviations, in each of five ways.
struct Unusual {
  enum Way { kSize, kMix, kMisfit, kCell, kLeverage, kWays };

  struct Slice {
    std::array<double, kWays> scores{};
    double size = 1;    ///< Over the usual.
    double misfit = 1;  ///< Likewise.
    double leverage = 0;
    std::size_t component = 0;  ///< The one that differs most.
    bool stronger = false;      ///< Than it usually is.

    double score() const { return std::ranges::max(scores); }
  };

  SliceMeasures measures;
  std::vector<Slice> slices{};
  double limit = 0;
  std::string like{};  ///< "weekday", or empty if all the slices are alike.
  /// How much more the model misses a usual one of these slices than one of its own.
  double drift = 1;

  /// Why it stands out, if it does. `titles` are the components'.
  std::string reason(Index slice, std::span<const std::string> titles) const;
};

/// Judges a model's slices against each other or, with `later`, those against the model's own. That
/// model must have the same loadings in the other modes.
Unusual judgeSlices(const SliceMeasures& own, const SliceMeasures* later = nullptr,
                    const Job& job = {});

/// By falling score.
Table unusualTable(const std::shared_ptr<const Unusual>& unusual, const AttributeList& attributes,
                   std::vector<std::string> titles);

}  // namespace fibra
