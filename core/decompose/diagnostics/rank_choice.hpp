#pragma once

#include "fibra/records/fit_run.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra {

/// Suggests one of the ranks, which rise, for data of this shape. docs/reference/methods.md gives
/// the rule.
SweepRun suggestRank(std::vector<SweptRank> ranks, const Shape& shape, std::uint64_t entries);

}  // namespace fibra
