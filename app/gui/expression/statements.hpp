#pragma once

#include <map>
#include <string>
#include <vector>

#include "fibra/expression/language/tokens.hpp"

/// What the editor needs to know of a text that may be unfinished, and so cannot be parsed.
namespace fibra::gui {

struct Statement {
  std::vector<expression::Token> tokens;  ///< Without comments and line ends.

  /// Whether it starts with a name and has come to its "=".
  bool defines() const;
  /// The number of indices on its left.
  std::size_t order() const;
  /// Whether this token is a name, and not that of a model's part.
  bool hasNameAt(std::size_t token) const;
};

/// The last is the one that the text ends in, and may be empty.
std::vector<Statement> statementsIn(std::string_view text);

/// The text with other names for some of its operands. A statement whose name one of them takes
/// gets primes.
std::string withOperandsRenamed(const std::string& text,
                                const std::map<std::string, std::string>& names);

/// The length of UTF-8 text as a `QString`.
int utf16Length(std::string_view text);

}  // namespace fibra::gui
