#pragma once

#include "fibra/operations/fit/cp_parameters.hpp"
#include "fibra/operations/operation.hpp"

/// CP models. `run(Call("cp", {data}, {{"rank", std::int64_t{4}}}), {devices})` fits one.
namespace fibra {

Operation cpOperation();
/// Fits each rank on one prepared tensor. A stopped sweep gives the ranks that it finished.
Operation sweepOperation();

/// The method that suits a data set, from its facts alone.
struct CpProposal {
  Arguments arguments;  ///< method and absent, and for unknown cells a holdout.
  std::string reason;   ///< "The values are counts, so …"
};
CpProposal proposeCp(const Item& data);
Operation proposeOperation();

}  // namespace fibra
