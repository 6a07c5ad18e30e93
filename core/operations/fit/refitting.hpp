#pragma once

#include "fibra/operations/operation.hpp"

/// Operations that come down to another fit, with the options of a model that is there.
namespace fibra {

/// Goes on from where a fit ended.
Operation continueOperation();
/// Finds a model's components in other data, with the modes that the two share held fixed.
Operation applyOperation();
/// Fits again in the same way, without a slice or an entry.
Operation refitOperation();

}  // namespace fibra
