#include "fibra/expression/language/index_variables.hpp"

#include <algorithm>

namespace fibra::expression {

IndexVariable makeVariable(std::string name, Index length) {
  return std::make_shared<const Variable>(Variable{std::move(name), length});
}

std::size_t placeOf(const IndexVariables& variables, const IndexVariable& variable) {
  return std::ranges::find(variables, variable) - variables.begin();
}

std::vector<std::size_t> placesOf(const IndexVariables& variables, const IndexVariables& wanted) {
  std::vector<std::size_t> places(wanted.size());
  for (std::size_t n = 0; n < wanted.size(); ++n) places[n] = placeOf(variables, wanted[n]);
  return places;
}

IndexVariables joined(IndexVariables first, const IndexVariables& second) {
  for (const IndexVariable& variable : second) {
    if (!holds(first, variable)) first.push_back(variable);
  }
  return first;
}

IndexVariables common(IndexVariables first, const IndexVariables& second) {
  std::erase_if(first, [&](const IndexVariable& variable) { return !holds(second, variable); });
  return first;
}

IndexVariables without(IndexVariables first, const IndexVariables& second) {
  std::erase_if(first, [&](const IndexVariable& variable) { return holds(second, variable); });
  return first;
}

bool covers(const IndexVariables& all, const IndexVariables& some) {
  return std::ranges::all_of(some,
                             [&](const IndexVariable& variable) { return holds(all, variable); });
}

double cellCount(const IndexVariables& variables) {
  // Capped, so that products of such counts stay finite.
  constexpr double kMost = 1e100;
  double cells = 1;
  for (const IndexVariable& variable : variables) cells = std::min(cells * variable->length, kMost);
  return cells;
}

Shape lengthsOf(const IndexVariables& variables) {
  Shape shape;
  for (const IndexVariable& variable : variables) shape.push_back(variable->length);
  return shape;
}

Modes storedModes(const IndexVariables& variables) {
  return unlabelledModes(variables.empty() ? Shape{1} : lengthsOf(variables));
}

}  // namespace fibra::expression
