#pragma once

#include <array>

#include "fibra/models/cp_model.hpp"
#include "fibra/tensor/scan.hpp"
#include "fibra/view/bins.hpp"

namespace fibra {

/// Two modes in bins. A map has a row for each bin of the second, and a column for each of the
/// first.
struct MapPlane {
  std::array<std::size_t, 2> modes{};
  std::array<Bins, 2> bins{};
};

/// The product of a component's loadings in the two modes, with each bin's mean, over its peak.
Matrix componentMap(const CpModel& model, std::size_t component, const MapPlane& plane);

/// The data, the model and their difference, each summed within `slices` and each bin. With
/// `absentUnknown` the sums are over the known cells, and NaN where there is none.
std::array<Matrix, 3> fitMaps(const SparseTensor& data, const CpModel& model, bool absentUnknown,
                              const MapPlane& plane, const Slices& slices, const Job& job = {});

/// From (x₀, y₀) to (x₁, y₁), where the middle of the map's element (i, j) is (j + ½, i + ½).
using Segment = std::array<double, 4>;
/// By marching squares. They stop at a NaN.
std::vector<Segment> contourOf(const Matrix& map, double level);

}  // namespace fibra
