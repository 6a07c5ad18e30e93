#pragma once

#include "fibra/expression/language/node.hpp"

/// Ways to bracket the factors of a product. `kept` are the variables that the whole is not summed
/// over.
namespace fibra::expression {

/// The product of some factors, summed over the variables that are not `needed`.
NodePtr partOf(const Nodes& some, const IndexVariables& needed);
/// The factors whose bits are set in `subset`, and the rest.
std::pair<NodePtr, NodePtr> halvesOf(const Nodes& factors, std::size_t subset,
                                     const IndexVariables& kept);
NodePtr pairOf(const Nodes& factors, std::size_t n, std::size_t m, const IndexVariables& kept);

/// Factors that share a variable outside `ignored` fall into one group, and so does one whose
/// variables among `ignored` another has too.
std::vector<Nodes> groupsOf(const Nodes& factors, const IndexVariables& ignored);

/// Σ_{a,b} x[i,a] · y[j,b] = (Σ_a x[i,a]) · (Σ_b y[j,b]), for each sum that lies within no other.
NodePtr separated(const NodePtr& node);

}  // namespace fibra::expression
