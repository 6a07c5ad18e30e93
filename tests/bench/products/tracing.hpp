#pragma once

#include "fibra/compute/backend.hpp"

namespace fibra::bench {

/// Prints what recording a profile adds to the time of a few jobs.
void printTracingCost(const Backend& backend);

}  // namespace fibra::bench
