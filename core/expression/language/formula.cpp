#include "fibra/expression/language/formula.hpp"

#include <algorithm>

#include "fibra/base/formatted.hpp"

namespace fibra::expression {
namespace {

/// How tightly a form holds together. A part that is looser than its place allows is put in
/// parentheses.
enum class Level { Terms, Sum, Factors, Power, Whole };

bool isNegative(const Node& node) {
  return node.op == Op::Product ? isNegative(*node.child())
                                : node.op == Op::Number && node.number < 0;
}

class Printer {
 public:
  explicit Printer(std::span<const std::string> inputs) : inputs_(inputs) {}

  std::string tensor(const std::string& name, const IndexVariables& variables) {
    return variables.empty() ? name : name + "[" + list(variables) + "]";
  }

  std::string text(const Node& node, Level place) {
    const auto [words, level] = form(node);
    return level < place ? "(" + words + ")" : words;
  }

 private:
  std::string list(const IndexVariables& variables) {
    std::string words;
    for (const IndexVariable& variable : variables) {
      seen_ = joined(std::move(seen_), {variable});
      const auto twins =
          std::count_if(seen_.begin(), seen_.begin() + placeOf(seen_, variable),
                        [&](const IndexVariable& other) { return other->name == variable->name; });
      words += (words.empty() ? "" : ",") + variable->name +
               (twins < 3 ? std::string(twins, '\'') : formatted("_{}", twins));
    }
    return words;
  }

  std::string terms(const Node& node) {
    std::string words;
    for (const NodePtr& term : node.children) {
      const std::string part = text(*term, Level::Sum);
      words += words.empty()       ? part
               : isNegative(*term) ? " − " + part.substr(std::string_view("−").size())
                                   : " + " + part;
    }
    return words;
  }

  std::pair<std::string, Level> factors(const Node& node) {
    std::string sign;
    std::string words;
    Level level = Level::Factors;
    for (const NodePtr& factor : node.children) {
      const bool first = &factor == node.children.data();
      if (first && factor->isNumber(-1)) {
        sign = "−";
      } else if (factor->op == Op::Reciprocal) {
        words += (words.empty() ? "1 / " : " / ") + text(*factor->child(), Level::Power);
      } else {
        // A sum runs to the end of its term.
        const bool open = factor->op == Op::Sum && &factor == &node.children.back();
        const Level place = open                            ? Level::Sum
                            : !first && isNegative(*factor) ? Level::Whole
                            : first && isNegative(*factor)  ? Level::Terms
                                                            : Level::Factors;
        words += (words.empty() ? "" : " · ") + text(*factor, place);
        if (open) level = Level::Sum;
      }
    }
    return {sign + words, level};
  }

  std::pair<std::string, Level> form(const Node& node) {
    using enum Level;
    switch (node.op) {
      case Op::Number:
        return {formatted("{}{}", node.number < 0 ? "−" : "", std::abs(node.number)),
                node.number < 0 ? Factors : Whole};
      case Op::Operand:
        return {tensor(node.leaf->name, node.variables), Whole};
      case Op::Identity:
        return {tensor("δ", node.variables), Whole};
      case Op::Input:
        return {tensor(inputs_[static_cast<std::size_t>(node.number)], node.variables), Whole};
      case Op::Held:
        if (!node.name.empty()) return {tensor(node.name, node.variables), Whole};
        return {text(*renamed(node.child(), node.inner, node.variables), Whole), Whole};
      case Op::Add:
        return {terms(node), Terms};
      case Op::Product:
        return factors(node);
      case Op::Reciprocal:
        return {"1 / " + text(*node.child(), Power), Factors};
      case Op::Power: {
        const std::string base = text(*node.child(), Whole);
        return {base + "^" + text(*node.children[1], Whole), Power};
      }
      case Op::Sum: {
        const std::string over = list(node.variables);
        return {(node.variables.size() > 1 ? "Σ_{" + over + "} " : "Σ_" + over + " ") +
                    text(*node.child(), Sum),
                Sum};
      }
      default:
        return {formatted("{}({})",
                          node.op == Op::Nonzero
                              ? "nonzero"
                              : kFunctionNames[static_cast<std::size_t>(node.function)],
                          text(*node.child(), Terms)),
                Whole};
    }
  }

  std::span<const std::string> inputs_;
  IndexVariables seen_;
};

}  // namespace

std::string formulaOf(const std::string& name, const IndexVariables& left, const NodePtr& right,
                      std::span<const std::string> inputs) {
  Printer printer(inputs);
  const std::string result = printer.tensor(name, left);
  return result + " = " + printer.text(*right, Level::Terms);
}

}  // namespace fibra::expression
