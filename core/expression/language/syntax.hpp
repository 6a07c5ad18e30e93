#pragma once

#include "fibra/expression/language/tokens.hpp"

/// An expression as it was written.
namespace fibra::expression {

inline constexpr std::size_t kMostBytes = 10'000;
/// Of parentheses, functions, powers and signs within one another.
inline constexpr std::size_t kMostNesting = 32;
/// Operands and numbers, in all statements.
inline constexpr std::size_t kMostOperands = 256;

struct Word {
  std::string text;
  Place place;
  bool quoted = false;  ///< Between brackets, it is then a label and no index.
};

/// `A[i,"LAX"]`, `model.weights[r]`, `t`
struct Reference {
  Word name;
  Word part;
  std::vector<Word> indices;
  Place place;
};

struct Syntax {
  enum class Kind { Number, Reference, Add, Negate, Product, Reciprocal, Power, Function };

  Kind kind = Kind::Number;
  std::vector<Syntax> children{};
  double number = 0;
  Function function = Function::Abs;
  Reference reference{};
};

struct Statement {
  Reference left;
  std::vector<Syntax> terms;  ///< What `+` and `-` part outside all parentheses.
};

/// At least one statement. Throws `ExpressionError`.
std::vector<Statement> parse(std::string_view text);

}  // namespace fibra::expression
