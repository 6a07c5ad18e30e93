#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fibra/base/error.hpp"

namespace fibra::expression {

/// The bytes of an expression's UTF-8 text from `begin` up to `end`.
struct Place {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// A mistake at one place. `what()` adds the line and column, and shows that line.
class ExpressionError : public Error {
 public:
  ExpressionError(std::string_view text, Place place, const std::string& problem);

  Place place() const { return place_; }
  /// What is wrong, without the place.
  const std::string& problem() const { return problem_; }

 private:
  Place place_;
  std::string problem_;
};

enum class TokenKind {
  Name,      ///< Plain or in quotes.
  Function,  ///< The name of one, before its parenthesis.
  Index,     ///< A name between brackets.
  Number,
  Symbol,
  Comment,
  LineEnd,
  Unknown,  ///< A character without a meaning, or a quote that is never closed.
};

struct Token {
  TokenKind kind = TokenKind::Unknown;
  Place place;
  /// A name without its quotes. A symbol in its plain form: "*" for "×", "^" for "**".
  std::string text;
};

/// Takes any text, and leaves out its blanks.
std::vector<Token> tokenize(std::string_view text);

/// A name as an expression must have it: in quotes unless it is one plain word.
std::string spelled(std::string_view name);

enum class Function { Abs, Sqrt, Exp, Log, Log1p };
/// In the order of `Function`.
inline constexpr std::string_view kFunctionNames[] = {"abs", "sqrt", "exp", "log", "log1p"};

}  // namespace fibra::expression
