#pragma once

#include "fibra/expression/language/syntax.hpp"

/// Where each index is summed. One that joins factors of a single product, and appears nowhere else
/// in the statement, is summed in that product. Any other that is not on the left is summed around
/// each term that holds it.
namespace fibra::expression {

std::vector<std::string> summedIn(const Syntax& product, const Statement& statement);

/// The indices of a term that look as if they were summed in its inner products, and are not,
/// because several products use the same name.
std::vector<std::string> reusedIn(const Syntax& term, const Statement& statement);

}  // namespace fibra::expression
