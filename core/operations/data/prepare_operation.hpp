#pragma once

#include "fibra/operations/operation.hpp"

namespace fibra {

/// The steps that make a new data set from another.
std::vector<Operation> preparations();

}  // namespace fibra
