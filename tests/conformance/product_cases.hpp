#pragma once

#include "fibra/conformance/suite.hpp"

namespace fibra::conformance {

/// Each kernel of a `Multiplier`, in both precisions.
std::vector<Case> kernelCases();
/// Products of tensors, with their transposes, modes and refusals.
std::vector<Case> tensorProductCases();

/// Adds the case in both precisions.
void addProductCase(std::vector<Case>& cases, const std::string& name,
                    const std::function<void(const Backend&, const ProductSetup&)>& check);

}  // namespace fibra::conformance
