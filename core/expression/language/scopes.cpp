#include "fibra/expression/language/scopes.hpp"

#include <algorithm>
#include <map>

namespace fibra::expression {
namespace {

using Uses = std::map<std::string, std::size_t>;

void count(const Syntax& syntax, Uses& uses) {
  for (const Word& index : syntax.reference.indices) {
    if (!index.quoted) ++uses[index.text];
  }
  for (const Syntax& child : syntax.children) count(child, uses);
}

Uses usesIn(const Syntax& syntax) {
  Uses uses;
  count(syntax, uses);
  return uses;
}

/// One on the left is never all within a product.
Uses usesIn(const Statement& statement) {
  Uses uses;
  for (const Word& index : statement.left.indices) ++uses[index.text];
  for (const Syntax& term : statement.terms) count(term, uses);
  return uses;
}

/// For each index, how many factors have it.
Uses factorsWith(const Syntax& product) {
  Uses factors;
  for (const Syntax& factor : product.children) {
    for (const auto& [name, uses] : usesIn(factor)) ++factors[name];
  }
  return factors;
}

/// Counts the uses within products that look like contractions: some index of theirs is in only one
/// factor. The outermost product of a term does not count, as its sum is the term's.
void countJoining(const Syntax& syntax, bool outermost, Uses& joining) {
  const bool isProduct = syntax.kind == Syntax::Kind::Product;
  if (!isProduct || outermost) {
    const bool linear = isProduct || syntax.kind == Syntax::Kind::Negate;
    for (const Syntax& child : syntax.children) countJoining(child, outermost && linear, joining);
    return;
  }
  const Uses factors = factorsWith(syntax);
  if (std::ranges::none_of(factors, [](const auto& index) { return index.second == 1; })) return;
  for (const auto& [name, uses] : usesIn(syntax)) joining[name] += factors.at(name) > 1 ? uses : 0;
}

}  // namespace

std::vector<std::string> summedIn(const Syntax& product, const Statement& statement) {
  const Uses everywhere = usesIn(statement);
  const Uses factors = factorsWith(product);
  std::vector<std::string> names;
  for (const auto& [name, uses] : usesIn(product)) {
    if (factors.at(name) > 1 && uses == everywhere.at(name)) names.push_back(name);
  }
  return names;
}

std::vector<std::string> reusedIn(const Syntax& term, const Statement& statement) {
  Uses joining;
  countJoining(term, true, joining);
  std::vector<std::string> names;
  for (const auto& [name, uses] : usesIn(term)) {
    if (joining[name] == uses && std::ranges::count(statement.left.indices, name, &Word::text) == 0)
      names.push_back(name);
  }
  return names;
}

}  // namespace fibra::expression
