#pragma once

#include <functional>
#include <span>

#include "fibra/tensor/mode.hpp"

namespace fibra::prepare {

/// A test of a cell by its labels and its value: `abs(emission - excitation) < 15 or value = 0`.
struct CellTest {
  std::function<bool(std::span<const Index> cell, double value)> holds;
  bool readsLabels = false;
};

/// Throws an `Error` that names what it cannot read.
CellTest parseCellTest(std::string_view formula, const Modes& modes);

/// The formula for the cells that have one of these indices in the mode.
std::string formulaFor(const Modes& modes, std::size_t mode, std::vector<Index> indices);

}  // namespace fibra::prepare
