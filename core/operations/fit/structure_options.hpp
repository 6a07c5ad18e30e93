#pragma once

#include "fibra/decompose/cp_als.hpp"
#include "fibra/operations/operation.hpp"

namespace fibra {

/// --smooth, --sparse, --unimodal and --couple-weights.
std::vector<Parameter> structureParameters();
Input coupledInput();

std::vector<Constraint> constraintsOf(const Call& call);

/// Joined to the data by the modes' names and labels. `warnings` say what that left out.
std::vector<CoupledData> coupledDataOf(const Call& call, std::vector<std::string>& warnings,
                                       const Job& job);

/// A fit's models of its coupled data sets, as items beside those.
std::vector<std::pair<Item, Item>> companionsOf(const Call& call, CpResult& result);

}  // namespace fibra
