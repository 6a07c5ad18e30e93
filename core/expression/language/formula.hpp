#pragma once

#include <span>

#include "fibra/expression/language/node.hpp"

namespace fibra::expression {

/// "C[i,k] = Σ_j A[i,j] · B[j,k]". IndexVariables that share a name are told apart by primes.
/// `inputs` are the names of a step's inputs.
std::string formulaOf(const std::string& name, const IndexVariables& left, const NodePtr& right,
                      std::span<const std::string> inputs = {});

}  // namespace fibra::expression
