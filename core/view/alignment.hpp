#pragma once

#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/models/cp_model.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {

/// How to draw the columns of one model's factor over those of another's.
struct Alignment {
  std::vector<Index> rows;  ///< For each row of the first, that of the second, or `kNoIndex`.
  /// The columns' norms over the rows that the two share.
  std::vector<double> firstNorms;
  std::vector<double> secondNorms;
};

Alignment alignFactors(const CpModel& first, const CpModel& second, std::size_t mode,
                       const Job& job = {});

}  // namespace fibra
