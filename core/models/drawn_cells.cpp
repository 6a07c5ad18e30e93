#include "fibra/models/drawn_cells.hpp"

#include <algorithm>
#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/base/random.hpp"

namespace fibra {

DrawnCells drawCells(std::span<const double> weights, std::span<const Matrix> factors,
                     std::size_t count, std::uint64_t seed) {
  const std::size_t rank = weights.size();
  Matrix sums(factors.size(), rank);
  std::vector masses(weights.begin(), weights.end());
  for (std::size_t n = 0; n < factors.size(); ++n) {
    for (std::size_t k = 0; k < factors[n].values().size(); ++k)
      sums(n, k % rank) += factors[n].values()[k];
    std::ranges::transform(masses, sums.row(n), masses.begin(), std::multiplies());
  }
  const double total = std::reduce(masses.begin(), masses.end());
  DrawnCells cells;
  std::vector<std::size_t> starts{0};
  for (Index r = 0; r < rank; ++r) {
    starts.push_back(
        starts.back() +
        (total > 0 ? static_cast<std::size_t>(masses[r] / total * static_cast<double>(count)) : 0));
    cells.components.resize(starts.back(), r);
  }
  cells.indices.assign(factors.size(), std::vector<Index>(cells.size()));
  parallelFor(factors.size() * rank, [&](std::size_t task) {
    const std::size_t n = task / rank;
    const std::size_t r = task % rank;
    const std::span own = std::span(cells.indices[n]).subspan(starts[r], starts[r + 1] - starts[r]);
    Random random(seed, task);
    const double offset = random.uniform();
    Index i = 0;
    double reached = factors[n](0, r);
    for (std::size_t k = 0; k < own.size(); ++k) {
      const double wanted =
          (static_cast<double>(k) + offset) / static_cast<double>(own.size()) * sums(n, r);
      while (reached < wanted && i + 1 < factors[n].rows()) reached += factors[n](++i, r);
      own[k] = i;
      std::swap(own[k], own[random.bits() % (k + 1)]);
    }
  });
  return cells;
}

}  // namespace fibra
