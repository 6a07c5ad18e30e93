#pragma once

#include <limits>
#include <span>
#include <vector>

#include "fibra/models/cp_model.hpp"
#include "fibra/view/pattern.hpp"
#include "fibra/view/volume.hpp"

/// Which component of a CP model gives the most to some cells. Parts count by their magnitude.
namespace fibra {

struct Dominant {
  static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t component = kNone;  ///< There is none where the model is zero.
  float share = 0;                  ///< Of all components' parts.
};

/// A model seen along some of its modes, with the others summed or sliced. The sums factorise, so
/// no cell is visited.
class Dominance {
 public:
  /// The model must outlive it.
  Dominance(const CpModel& model, std::vector<std::size_t> shown, const Slices& slices = {},
            const Job& job = {});

  /// With an index for each mode that is shown.
  Dominant at(std::span<const Index> indices) const;
  /// For each bin of a pattern that holds an entry, beside `pattern.cells`.
  std::vector<Dominant> in(const Pattern& pattern, const PatternAxis& across,
                           const PatternAxis& down, const Job& job = {}) const;
  /// Beside `volume.voxels`.
  std::vector<Dominant> in(const Volume& volume, const Job& job = {}) const;

 private:
  Dominant among(std::span<const double* const> rows) const;

  const CpModel& model_;
  std::vector<std::size_t> shown_;
  std::vector<double> weights_;  ///< Times what the modes that are not shown give.
};

}  // namespace fibra
