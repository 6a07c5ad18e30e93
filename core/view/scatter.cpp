#include "fibra/view/scatter.hpp"

#include <cmath>

#include "fibra/tensor/scan.hpp"
#include "fibra/view/histogram.hpp"

namespace fibra {

Scatter makeScatter(Index count, const std::function<std::pair<double, double>(Index)>& placeOf,
                    std::size_t side, const Job& job) {
  const auto forEachPoint = [&](const auto& visit) {
    scan(count, 1, job, [&](std::size_t /*part*/, std::size_t begin, std::size_t end) {
      for (auto index = static_cast<Index>(begin); index < end; ++index) {
        const auto [x, y] = placeOf(index);
        if (std::isfinite(x) && std::isfinite(y)) visit(ScatterPoint{index, x, y});
      }
    });
  };
  Scatter scatter;
  auto& [left, right] = scatter.across;
  auto& [bottom, top] = scatter.up;
  ScatterPoint mean;
  double seen = 0;
  forEachPoint([&](const ScatterPoint& point) {
    if (++seen == 1) scatter = {{}, {point.x, point.x}, {point.y, point.y}};
    scatter.across = {std::min(left, point.x), std::max(right, point.x)};
    scatter.up = {std::min(bottom, point.y), std::max(top, point.y)};
    mean = {0, std::lerp(mean.x, point.x, 1 / seen), std::lerp(mean.y, point.y, 1 / seen)};
  });
  // Values that differ only by rounding would be spread over the whole picture.
  for (auto* range : {&scatter.across, &scatter.up}) {
    auto& [low, high] = *range;
    if (high - low > 1e-4 * std::abs(high)) continue;
    const double room = high != 0 ? std::abs(high) / 2 : 1;
    *range = {low - room, high + room};
  }

  const bool crowded = count > side * side / 4;
  std::vector<bool> taken(side * side);
  const auto stepOf = [side](double share) {
    return std::min(static_cast<std::size_t>(share * static_cast<double>(side)), side - 1);
  };
  forEachPoint([&](const ScatterPoint& point) {
    const std::size_t square = stepOf(shareBetween(point.y, bottom, top)) * side +
                               stepOf(shareBetween(point.x, left, right));
    if (crowded && taken[square]) {
      scatter.thinned = true;
    } else {
      taken[square] = true;
      scatter.points.push_back(point);
    }
  });
  std::ranges::stable_sort(scatter.points, std::greater(), [&](const ScatterPoint& point) {
    return std::hypot((point.x - mean.x) / (right - left), (point.y - mean.y) / (top - bottom));
  });
  return scatter;
}

}  // namespace fibra
