#pragma once

#include "fibra/compute/synthetic.hpp"
#include "fibra/conformance/suite.hpp"

namespace fibra::conformance {

using MakeTensor = std::function<TensorPtr()>;

inline MakeTensor drawn(const Shape& shape, std::size_t draws, Spread spread = Spread::Skewed) {
  return [=] { return randomTensor(shape, draws, spread, draws); };
}

/// Each kernel of a `Multiplier`, in both precisions.
std::vector<Case> kernelCases();
/// Products of tensors, with their transposes, modes and refusals.
std::vector<Case> tensorProductCases();
/// `Backend::mttkrp`, on every mode.
std::vector<Case> mttkrpCases();

/// Throws if `Backend::mttkrp` differs from the definition. Returns its plan.
MemoryPlan compareMttkrp(const Backend& backend, const TensorPtr& tensor, std::size_t mode,
                         std::span<const Matrix> factors, const ProductSetup& setup);

/// Adds the case in both precisions.
void addProductCase(std::vector<Case>& cases, const std::string& name,
                    const std::function<void(const Backend&, const ProductSetup&)>& check);

}  // namespace fibra::conformance
