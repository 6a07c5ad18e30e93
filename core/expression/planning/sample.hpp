#pragma once

#include "fibra/expression/planning/sketch.hpp"

namespace fibra::expression {

/// The entries of a product of two sparse tensors, from multiplying some of its rows and columns.
/// It takes one pass over each tensor, in whatever order their modes are. `terms` is what the
/// sketches expect, and `rows` the distinct positions of X in the kept variables.
double sampleProduct(const SparseTensor& x, const IndexVariables& xVariables, const SparseTensor& y,
                     const IndexVariables& yVariables, const IndexVariables& kept, double terms,
                     double rows);

}  // namespace fibra::expression
