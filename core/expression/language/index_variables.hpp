#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fibra/tensor/mode.hpp"

namespace fibra::expression {

struct Variable {
  std::string name;
  Index length = 0;
};

/// An index of an expression. Two are the same only if they are one object, whatever their names.
using IndexVariable = std::shared_ptr<const Variable>;
using IndexVariables = std::vector<IndexVariable>;

IndexVariable makeVariable(std::string name, Index length);

/// The first place, or `variables.size()`.
std::size_t placeOf(const IndexVariables& variables, const IndexVariable& variable);
inline bool holds(const IndexVariables& variables, const IndexVariable& variable) {
  return placeOf(variables, variable) < variables.size();
}
/// The place of each of `wanted`.
std::vector<std::size_t> placesOf(const IndexVariables& variables, const IndexVariables& wanted);

/// These keep the order of `first`. A variable of `second` joins only once.
IndexVariables joined(IndexVariables first, const IndexVariables& second);
IndexVariables common(IndexVariables first, const IndexVariables& second);
IndexVariables without(IndexVariables first, const IndexVariables& second);
bool covers(const IndexVariables& all, const IndexVariables& some);

double cellCount(const IndexVariables& variables);
Shape lengthsOf(const IndexVariables& variables);
/// A number is stored as a vector of one cell.
Modes storedModes(const IndexVariables& variables);

}  // namespace fibra::expression
