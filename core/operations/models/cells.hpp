#pragma once

#include <string>
#include <vector>

#include "fibra/project/item.hpp"

/// Cells as people name them, and what a model says of them.
namespace fibra {

using Cell = std::vector<Index>;

/// Each text lists a label for every mode, or a number from 1 where a mode has no labels, as by
/// `joinList`. Throws an `Error` that names what is wrong.
std::vector<Cell> parseCells(const Modes& modes, std::span<const std::string> texts);
std::string cellText(const Modes& modes, std::span<const Index> cell);

/// Of a data set or a model of either kind.
Modes modesOf(const Item& item);

/// The value of a CP or Tucker model at each cell.
std::vector<double> predict(const Item& model, std::span<const Cell> cells, const Job& job = {});
/// A data set with the model's values at the entries of `where`, whose labels are matched to the
/// model's.
Item predictAt(const Item& model, const Item& where, const Job& job = {});

}  // namespace fibra
