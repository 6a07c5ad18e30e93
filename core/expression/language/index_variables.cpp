#include "fibra/expression/language/index_variables.hpp"

#include <algorithm>

namespace fibra::expression {

Letter makeLetter(std::string name, Index length) {
  return std::make_shared<const Variable>(Variable{std::move(name), length});
}

std::size_t placeOf(const Letters& letters, const Letter& letter) {
  return std::ranges::find(letters, letter) - letters.begin();
}

std::vector<std::size_t> placesOf(const Letters& letters, const Letters& wanted) {
  std::vector<std::size_t> places(wanted.size());
  for (std::size_t n = 0; n < wanted.size(); ++n) places[n] = placeOf(letters, wanted[n]);
  return places;
}

Letters joined(Letters first, const Letters& second) {
  for (const Letter& letter : second) {
    if (!holds(first, letter)) first.push_back(letter);
  }
  return first;
}

Letters common(Letters first, const Letters& second) {
  std::erase_if(first, [&](const Letter& letter) { return !holds(second, letter); });
  return first;
}

Letters without(Letters first, const Letters& second) {
  std::erase_if(first, [&](const Letter& letter) { return holds(second, letter); });
  return first;
}

bool covers(const Letters& all, const Letters& some) {
  return std::ranges::all_of(some, [&](const Letter& letter) { return holds(all, letter); });
}

double cellCount(const Letters& letters) {
  // Capped, so that products of such counts stay finite.
  constexpr double kMost = 1e100;
  double cells = 1;
  for (const Letter& letter : letters) cells = std::min(cells * letter->length, kMost);
  return cells;
}

Shape lengthsOf(const Letters& letters) {
  Shape shape;
  for (const Letter& letter : letters) shape.push_back(letter->length);
  return shape;
}

Modes storedModes(const Letters& letters) {
  return unlabelledModes(letters.empty() ? Shape{1} : lengthsOf(letters));
}

}  // namespace fibra::expression
