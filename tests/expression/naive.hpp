#pragma once

#include <map>
#include <string>
#include <vector>

#include "fibra/tensor/mode.hpp"

/// The oracle for expressions: a tree of its own, evaluated cell by cell from the language's rules.
/// An index is one character.
namespace fibra::testing {

struct Formula {
  enum class Kind { Number, Operand, Add, Product, Negate, Reciprocal, Power, Call };

  Kind kind = Kind::Number;
  std::vector<Formula> parts{};
  double number = 0;
  std::string name{};  ///< Of the operand or the function.
  std::string indices{};
};

struct Assignment {
  std::string name;
  std::string indices;
  std::vector<Formula> terms;
};

std::string textOf(const Assignment& assignment);

struct Cell {
  double value = 0;
  /// Rounding in any order of computing stays far below this. Infinite where that order decides the
  /// value, as for the root of a difference that cancels.
  double scale = 0;
};

struct Cells {
  Shape shape;
  std::vector<Cell> cells;
};

using Lengths = std::map<char, Index>;

Cells evaluateNaively(const Assignment& assignment, const Lengths& lengths,
                      const std::map<std::string, Cells>& operands);

}  // namespace fibra::testing
