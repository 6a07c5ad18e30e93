#include "fibra/view/alignment.hpp"

#include <cmath>

#include "fibra/tensor/scan.hpp"

namespace fibra {

Alignment alignFactors(const CpModel& first, const CpModel& second, std::size_t mode,
                       const Job& job) {
  Alignment alignment{matchIndices(first.modes[mode], second.modes[mode]),
                      std::vector<double>(first.rank()), std::vector<double>(second.rank())};
  const auto addSquares = [](std::vector<double>& sums, std::span<const double> row) {
    for (std::size_t r = 0; r < row.size(); ++r) sums[r] += row[r] * row[r];
  };
  scan(alignment.rows.size(), 1, job,
       [&](std::size_t /*part*/, std::size_t begin, std::size_t end) {
         for (auto i = static_cast<Index>(begin); i < end; ++i) {
           if (alignment.rows[i] == kNoIndex) continue;
           addSquares(alignment.firstNorms, first.factors[mode].row(i));
           addSquares(alignment.secondNorms, second.factors[mode].row(alignment.rows[i]));
         }
       });
  for (auto* norms : {&alignment.firstNorms, &alignment.secondNorms}) {
    for (double& norm : *norms) norm = std::sqrt(norm);
  }
  return alignment;
}

}  // namespace fibra
