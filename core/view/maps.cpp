#include "fibra/view/maps.hpp"

#include <algorithm>
#include <cmath>

namespace fibra {
namespace {

/// For each bin, the sum of its rows.
Matrix binnedRows(const Matrix& factor, const Bins& bins) {
  Matrix sums(bins.count(), factor.columns());
  for (Index i = bins.begin; i < bins.end; ++i) {
    for (std::size_t r = 0; r < factor.columns(); ++r) sums(bins.of(i), r) += factor(i, r);
  }
  return sums;
}

Matrix modelMap(const CpModel& model, const MapPlane& plane, const Slices& slices) {
  std::vector<double> weights = model.weights;
  for (std::size_t n = 0; n < model.order(); ++n) {
    if (n == plane.modes[0] || n == plane.modes[1]) continue;
    const auto slice = std::ranges::find(slices, n, &Slice::mode);
    const Matrix all = binnedRows(model.factors[n], Bins::whole(model.modes[n].length, 1));
    for (std::size_t r = 0; r < weights.size(); ++r)
      weights[r] *= slice != slices.end() ? model.factors[n](slice->index, r) : all(0, r);
  }
  const Matrix across = binnedRows(model.factors[plane.modes[0]], plane.bins[0]);
  const Matrix up = binnedRows(model.factors[plane.modes[1]], plane.bins[1]);
  Matrix map(up.rows(), across.rows());
  for (std::size_t k = 0; k < map.values().size(); ++k) {
    for (std::size_t r = 0; r < weights.size(); ++r)
      map.values()[k] += weights[r] * up(k / map.columns(), r) * across(k % map.columns(), r);
  }
  return map;
}

}  // namespace

Matrix componentMap(const CpModel& model, std::size_t component, const MapPlane& plane) {
  std::array<std::vector<double>, 2> means;
  for (const std::size_t side : {0, 1}) {
    const Bins& bins = plane.bins[side];
    means[side].resize(bins.count());
    for (Index i = bins.begin; i < bins.end; ++i)
      means[side][bins.of(i)] += model.factors[plane.modes[side]](i, component) /
                                 (bins.endOf(bins.of(i)) - bins.beginOf(bins.of(i)));
    const double peak =
        std::abs(std::ranges::max(means[side], {}, [](double x) { return std::abs(x); }));
    for (double& mean : means[side]) mean = peak > 0 ? mean / peak : 0;
  }
  Matrix map(means[1].size(), means[0].size());
  for (std::size_t k = 0; k < map.values().size(); ++k)
    map.values()[k] = means[1][k / map.columns()] * means[0][k % map.columns()];
  return map;
}

std::array<Matrix, 3> fitMaps(const SparseTensor& data, const CpModel& model, bool absentUnknown,
                              const MapPlane& plane, const Slices& slices, const Job& job) {
  Matrix observed(plane.bins[1].count(), plane.bins[0].count(), absentUnknown ? NAN : 0);
  Matrix expected = absentUnknown ? observed : modelMap(model, plane, slices);
  const auto add = [](double& sum, double value) { sum = std::isnan(sum) ? value : sum + value; };
  scan(data.entryCount(), 1, job, [&](std::size_t /*part*/, std::size_t begin, std::size_t end) {
    for (std::size_t e = begin; e < end; ++e) {
      if (!liesIn(data, e, slices)) continue;
      const std::size_t row = plane.bins[1].of(data.indices(plane.modes[1])[e]);
      const std::size_t column = plane.bins[0].of(data.indices(plane.modes[0])[e]);
      add(observed(row, column), data.values()[e]);
      if (absentUnknown) add(expected(row, column), model.valueAt(data.position(e)));
    }
  });
  Matrix residual = observed;
  std::ranges::transform(observed.values(), expected.values(), residual.values().begin(),
                         std::minus());
  return {std::move(observed), std::move(expected), std::move(residual)};
}

std::vector<Segment> contourOf(const Matrix& map, double level) {
  constexpr std::array<std::array<std::size_t, 2>, 5> kCorners{
      {{0, 0}, {0, 1}, {1, 1}, {1, 0}, {0, 0}}};
  std::vector<Segment> segments;
  for (std::size_t i = 0; i + 1 < map.rows(); ++i) {
    for (std::size_t j = 0; j + 1 < map.columns(); ++j) {
      if (std::isnan(map(i, j) + map(i, j + 1) + map(i + 1, j) + map(i + 1, j + 1))) continue;
      Segment segment{};
      std::size_t ends = 0;
      for (std::size_t side = 0; side < 4; ++side) {
        const auto [i0, j0] = kCorners[side];
        const auto [i1, j1] = kCorners[side + 1];
        const double from = map(i + i0, j + j0);
        const double to = map(i + i1, j + j1);
        if ((from < level) == (to < level)) continue;
        const double share = (level - from) / (to - from);
        segment[ends % 2 * 2] =
            0.5 + std::lerp(static_cast<double>(j + j0), static_cast<double>(j + j1), share);
        segment[ends % 2 * 2 + 1] =
            0.5 + std::lerp(static_cast<double>(i + i0), static_cast<double>(i + i1), share);
        if (++ends % 2 == 0) segments.push_back(segment);
      }
    }
  }
  return segments;
}

}  // namespace fibra
