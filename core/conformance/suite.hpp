#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fibra/compute/backend.hpp"

namespace fibra::conformance {

struct Case {
  std::string name;
  /// Throws if the back end differs from the reference.
  std::function<void(const Backend&)> check;
};

/// What every back end must pass to decompose. It needs no Qt, so that fibra-gpu-check can run it.
std::vector<Case> suite();
/// The cases for non-negative CP, Poisson CP, CP with unknown cells, and Tucker.
std::vector<Case> methodSuite();
/// The cases for a back end that multiplies.
std::vector<Case> productSuite();

}  // namespace fibra::conformance
