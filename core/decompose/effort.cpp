#include "fibra/decompose/effort.hpp"

#include <algorithm>

namespace fibra {
namespace {

constexpr double kSearchWork = 4e10;
/// Iterations that the singular vectors and the sampling are worth, at the most.
constexpr double kOverhead = 30;
constexpr double kMostSearchIterations = 1500;

double factorElements(const FitSizes& sizes) {
  double elements = 0;
  for (std::size_t n = 0; n < sizes.shape.size(); ++n)
    elements += 1.0 * sizes.shape[n] * sizes.ranks[n];
  return elements;
}

double indexCount(const FitSizes& sizes) {
  return static_cast<double>(sizes.entries * sizes.shape.size());
}

/// In multiply-adds of an MTTKRP whose factors stay in the cache.
double iterationWork(const FitSizes& sizes) {
  const double rank = std::ranges::max(sizes.ranks);
  const double elements = factorElements(sizes);
  const double gathering = indexCount(sizes) * (rank + 10) * (elements > 1 << 15 ? 4 : 1);
  const double updating = elements * (rank + 100);
  switch (sizes.kernel) {
    case FitKernel::Poisson:
      return 3 * (gathering + updating);
    case FitKernel::RowSolves:
      return (gathering + updating) * (2 + rank / 4);
    case FitKernel::Ttmc:
      return 4 * gathering + updating +
             2 * indexCount(sizes) * static_cast<double>(cellsOf(sizes.ranks));
    case FitKernel::Mttkrp:
      break;
  }
  return gathering + updating;
}

}  // namespace

std::size_t searchBudget(const FitSizes& sizes, std::size_t maxIterations, double slowness) {
  const auto affordable = [&](double work) {
    return std::max(kSearchWork / work - kOverhead, 0.0);
  };
  // A slow method keeps enough for a few reseedings, wherever a quick one has any.
  const double work = iterationWork(sizes);
  const double iterations =
      slowness > 1 ? std::max(affordable(slowness * work), std::min(3 * affordable(work), 80.0))
                   : affordable(work);
  return static_cast<std::size_t>(
      std::min({iterations, kMostSearchIterations, 3.0 * static_cast<double>(maxIterations)}));
}

bool hasRoomForCopies(const FitSizes& sizes) {
  return factorElements(sizes) <= std::max(0x1p21, indexCount(sizes) / 8);
}

}  // namespace fibra
