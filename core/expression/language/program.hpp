#pragma once

#include <span>

#include "fibra/expression/language/masks.hpp"
#include "fibra/expression/language/operands.hpp"
#include "fibra/expression/language/rewrites.hpp"

namespace fibra::expression {

class Store;

struct Definition {
  std::string name;
  IndexVariables left;  ///< Distinct. The node may lack some.
  Modes modes;
  NodePtr node;
  std::optional<Mask> known{};  ///< Set if some of its cells may be unknown.
};

/// The statements, checked against their operands and rewritten.
struct Program {
  std::vector<Definition> statements;  ///< The last is the result.
  std::string written;
  bool optimized = true;
  Rewrites rewrites;
  std::vector<std::size_t> sources;  ///< Those that it names, by their first use.
  std::vector<std::string> warnings;
};

/// Throws `ExpressionError`. Without a store, the program can be read but not planned.
Program makeProgram(std::string_view text, std::span<const NamedSource> sources, bool optimize,
                    Store* store);

}  // namespace fibra::expression
