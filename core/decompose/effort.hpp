#pragma once

#include "fibra/compute/cost_model.hpp"

/// How hard a fit searches.
namespace fibra {

/// The iterations that a fit may spend on other starts and on reseeding: about a second's worth on
/// two cores. They follow from the sizes alone, so that every device tries the same.
std::size_t searchBudget(const FitSizes& sizes, std::size_t maxIterations, double slowness = 1);

/// Whether further sets of factors take little memory, or little beside the tensor.
bool hasRoomForCopies(const FitSizes& sizes);

}  // namespace fibra
