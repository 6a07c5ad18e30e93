#pragma once

#include "fibra/models/cp_model.hpp"
#include "fibra/models/tucker_model.hpp"

/// A starting model with its rows in the order of the data's labels. A label that it lacks gets
/// small random loadings. A mode without labels in common stays as it is, and null stays null.
namespace fibra {

CpPtr startAlong(const CpPtr& start, const Modes& modes);
TuckerPtr startAlong(const TuckerPtr& start, const Modes& modes);

}  // namespace fibra
