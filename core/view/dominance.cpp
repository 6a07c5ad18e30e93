#include "fibra/view/dominance.hpp"

#include <array>
#include <cmath>

namespace fibra {
namespace {

/// For each bin and component, the sum of the loadings' magnitudes.
Matrix binnedLoadings(const CpModel& model, const PatternAxis& axis, const Job& job) {
  if (!axis.mode) return {1, model.rank(), 1};
  const Matrix& factor = model.factors[*axis.mode];
  Matrix sums(axis.bins.count(), model.rank());
  scan(axis.bins.end - axis.bins.begin, 1, job,
       [&](std::size_t /*part*/, std::size_t begin, std::size_t end) {
         for (std::size_t k = begin; k < end; ++k) {
           const auto position = static_cast<Index>(axis.bins.begin + k);
           const auto row = factor.row(axis.order ? axis.order->indexAt[position] : position);
           const auto sum = sums.row(axis.bins.of(position));
           for (std::size_t r = 0; r < row.size(); ++r) sum[r] += std::abs(row[r]);
         }
       });
  return sums;
}

}  // namespace

Dominance::Dominance(const CpModel& model, std::vector<std::size_t> shown, const Slices& slices,
                     const Job& job)
    : model_(model), shown_(std::move(shown)), weights_(model.weights) {
  for (std::size_t mode = 0; mode < model.order(); ++mode) {
    if (std::ranges::count(shown_, mode) > 0) continue;
    const auto slice = std::ranges::find(slices, mode, &Slice::mode);
    const Bins all = slice != slices.end() ? Bins{slice->index, slice->index + 1}
                                           : Bins::whole(model.modes[mode].length, 1);
    const Matrix sums = binnedLoadings(model, {mode, all}, job);
    for (std::size_t r = 0; r < sums.values().size(); ++r) weights_[r] *= sums(0, r);
  }
}

Dominant Dominance::among(std::span<const double* const> rows) const {
  Dominant dominant;
  double largest = 0;
  double total = 0;
  for (std::uint32_t r = 0; r < weights_.size(); ++r) {
    double part = weights_[r];
    for (const double* row : rows) part *= row[r];
    total += std::abs(part);
    if (std::abs(part) <= largest) continue;
    largest = std::abs(part);
    dominant.component = r;
  }
  dominant.share = total > 0 ? static_cast<float>(largest / total) : 0;
  return dominant;
}

Dominant Dominance::at(std::span<const Index> indices) const {
  std::array<const double*, kMaxOrder> rows{};
  for (std::size_t k = 0; k < shown_.size(); ++k)
    rows[k] = model_.factors[shown_[k]].row(indices[k]).data();
  return among({rows.data(), shown_.size()});
}

std::vector<Dominant> Dominance::in(const Volume& volume, const Job& job) const {
  std::array<Matrix, 3> loadings;
  for (std::size_t k = 0; k < loadings.size(); ++k)
    loadings[k] = binnedLoadings(model_, volume.axes[k], job);
  std::vector<Dominant> all(volume.voxels.size());
  std::ranges::transform(volume.voxels, all.begin(), [&](const Voxel& voxel) {
    const auto row = [&](std::size_t k) -> const double* {
      return loadings[k].row(voxel.bin[k]).data();
    };
    return among(std::array{row(0), row(1), row(2)});
  });
  return all;
}

std::vector<Dominant> Dominance::in(const Pattern& pattern, const PatternAxis& across,
                                    const PatternAxis& down, const Job& job) const {
  const Matrix columns = binnedLoadings(model_, across, job);
  const Matrix rows = binnedLoadings(model_, down, job);
  std::vector<Dominant> cells(pattern.cells.size());
  scan(cells.size(), partsFor(cells.size(), 0), job,
       [&](std::size_t /*part*/, std::size_t begin, std::size_t end) {
         for (std::size_t cell = begin; cell < end; ++cell) {
           if (pattern.cells[cell].entries == 0) continue;
           cells[cell] = among(std::array{columns.row(cell % columns.rows()).data(),
                                          rows.row(cell / columns.rows()).data()});
         }
       });
  return cells;
}

}  // namespace fibra
