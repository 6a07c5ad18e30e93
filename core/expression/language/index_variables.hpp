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
using Letter = std::shared_ptr<const Variable>;
using Letters = std::vector<Letter>;

Letter makeLetter(std::string name, Index length);

/// The first place, or `letters.size()`.
std::size_t placeOf(const Letters& letters, const Letter& letter);
inline bool holds(const Letters& letters, const Letter& letter) {
  return placeOf(letters, letter) < letters.size();
}
/// The place of each of `wanted`.
std::vector<std::size_t> placesOf(const Letters& letters, const Letters& wanted);

/// These keep the order of `first`. A letter of `second` joins only once.
Letters joined(Letters first, const Letters& second);
Letters common(Letters first, const Letters& second);
Letters without(Letters first, const Letters& second);
bool covers(const Letters& all, const Letters& some);

double cellCount(const Letters& letters);
Shape lengthsOf(const Letters& letters);
/// A number is stored as a vector of one cell.
Modes storedModes(const Letters& letters);

}  // namespace fibra::expression
