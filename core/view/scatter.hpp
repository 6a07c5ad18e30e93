#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra {

struct ScatterPoint {
  Index index = 0;
  double x = 0;
  double y = 0;
};

/// A point for each index of a mode, at the size of a picture.
struct Scatter {
  /// The furthest from the mean first, with both ranges taken as equally long.
  std::vector<ScatterPoint> points;
  std::pair<double, double> across;  ///< The least and the greatest x; never the same twice.
  std::pair<double, double> up;
  bool thinned = false;
};

/// Of more than `side` × `side` ÷ 4 points, it keeps one in each square of a grid with that side.
/// Points that are not finite are left out.
Scatter makeScatter(Index count, const std::function<std::pair<double, double>(Index)>& placeOf,
                    std::size_t side, const Job& job = {});

}  // namespace fibra
