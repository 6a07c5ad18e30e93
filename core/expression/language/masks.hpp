#pragma once

#include <set>

#include "fibra/expression/language/node.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

/// Unknown cells. An operand is computed with as if they were zeros, and masks say where the result
/// then holds.
namespace fibra::expression {

struct Mask {
  NodePtr node;                    ///< 1 at the known cells, and 0 elsewhere.
  std::set<std::string> operands;  ///< Whose unknown cells it stands for.
  Place place;                     ///< Of one of them.
};

using Masks = std::vector<Mask>;

/// A value that is known where all its masks are 1.
struct Masked {
  NodePtr node;
  Masks masks{};
};

/// Adds those that it lacks.
void addMasks(Masks& masks, const Masks& more);
/// Of at least one.
Mask jointMask(const Masks& masks);
/// Those that have one of the variables.
Masks masksAlong(const Masks& masks, const IndexVariables& variables);

/// Over the cells that are known. A sum without any is unknown.
Masked sumOverKnown(const IndexVariables& variables, const Masked& body);

/// Whether a sum over the variable joins factors with different indices, as in a matrix product. To
/// leave out a term would there be to take it for zero.
bool contracts(const NodePtr& body, const IndexVariable& variable);

/// The values at the cells where the mask is not zero. The other cells are unknown.
TensorPtr atKnownCells(const TensorPtr& values, const TensorPtr& mask);

}  // namespace fibra::expression
