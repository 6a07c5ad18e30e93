#pragma once

#include "fibra/records/fit_run.hpp"
#include "fibra/tensor/mode.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra {

/// Suggests one of the ranks, which rise, or none. docs/reference/methods.md gives
/// the rule.
SweepRun suggestRank(std::vector<SweptRank> ranks, const Shape& shape,
                     const Statistics& statistics);

}  // namespace fibra
