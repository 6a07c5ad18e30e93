#pragma once

#include <optional>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/models/cp_model.hpp"

namespace fibra {

struct MatchedPair {
  std::size_t first = 0;  ///< A component of the first model.
  std::size_t second = 0;
  /// For each mode, signed. Nothing for a mode that was left out.
  std::vector<std::optional<double>> cosines;
  /// The product of the absolute cosines, times 1 − |w₁ − w₂| / max(w₁, w₂) if weights count.
  double score = 0;
};

struct ModelMatch {
  std::vector<MatchedPair> pairs;  ///< As many as the lower rank, by the first model's components.
  double score = 0;                ///< The mean of theirs.
  bool weighted = true;            ///< Weights count unless a mode was left out.
};

/// Pairs the components so that the score is highest. Rows are matched by their labels where both
/// models have some, else by position. A mode is left out if it is `skipped`, or if the models
/// share no labels there or differ in length without labels. Throws if their orders differ or no
/// mode is left.
ModelMatch matchModels(const CpModel& first, const CpModel& second,
                       std::optional<std::size_t> skipped = {}, const Job& job = {});

}  // namespace fibra
