#pragma once

#include <string>
#include <vector>

#include "fibra/models/entries.hpp"
#include "fibra/project/item.hpp"

/// Cells as people name them, and what a model says of them.
namespace fibra {

/// Each text lists a label for every mode, or a number from 1 where a mode has no labels, as by
/// `joinList`. Throws an `Error` that names what is wrong.
std::vector<Cell> parseCells(const Modes& modes, std::span<const std::string> texts);
std::string cellText(const Modes& modes, std::span<const Index> cell);

/// Each text is MODE=LABEL. They come back by rising mode.
Slices parseSlices(const Modes& modes, std::span<const std::string> texts);
std::vector<std::string> sliceTexts(const Modes& modes, const Slices& slices);

/// A data set with the model's values at the entries of `where`, whose labels are matched to the
/// model's.
Item predictAt(const Item& model, const Item& where, const Job& job = {});

}  // namespace fibra
