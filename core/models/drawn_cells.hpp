#pragma once

#include <array>
#include <span>
#include <vector>

#include "fibra/tensor/matrix.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra {

/// Cells of a non-negative CP model, each drawn from a component in proportion to what that gives
/// it.
struct DrawnCells {
  std::vector<std::vector<Index>> indices;  ///< For each mode.
  std::vector<Index> components;

  std::size_t size() const { return components.size(); }
  std::array<Index, kMaxOrder> at(std::size_t k) const {
    std::array<Index, kMaxOrder> cell{};
    for (std::size_t n = 0; n < indices.size(); ++n) cell[n] = indices[n][k];
    return cell;
  }
};

/// About `count` of them. Each index comes as often as its loading says, to within one (a Latin
/// hypercube).
DrawnCells drawCells(std::span<const double> weights, std::span<const Matrix> factors,
                     std::size_t count, std::uint64_t seed);

}  // namespace fibra
