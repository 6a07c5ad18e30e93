#include "fibra/expression/language/rewrites.hpp"

#include <algorithm>
#include <array>

namespace fibra::expression {
namespace {

constexpr std::size_t kMostTerms = 16;
constexpr double kHighestPower = 4;

/// How many copies of its base a factor is: 1 unless it is a small power of something with a sum
/// or an addition in it.
std::size_t copiesIn(const Node& factor) {
  if (factor.op != Op::Power || factor.children[1]->op != Op::Number) return 1;
  const double exponent = factor.children[1]->number;
  const Op base = factor.child()->op;
  const bool small = exponent >= 2 && exponent <= kHighestPower && exponent == std::round(exponent);
  return small && (base == Op::Add || base == Op::Sum || base == Op::Product)
             ? static_cast<std::size_t>(exponent)
             : 1;
}

/// Terms of equal value become one, with their count: a·b + b·a = 2·a·b.
NodePtr gathered(const Nodes& terms) {
  Nodes distinct;
  std::vector<double> counts;
  for (const NodePtr& term : terms) {
    const auto twin =
        std::ranges::find_if(distinct, [&](const NodePtr& other) { return isSame(*other, *term); });
    if (twin != distinct.end()) {
      ++counts[twin - distinct.begin()];
    } else {
      distinct.push_back(term);
      counts.push_back(1);
    }
  }
  for (std::size_t n = 0; n < distinct.size(); ++n)
    distinct[n] = product({number(counts[n]), distinct[n]});
  return simplified(addition(distinct));
}

NodePtr withZeroFor(const NodePtr& node, const Node& tensor) {
  if (isSame(*node, tensor)) return number(0);
  if (node->isTensor() || node->op == Op::Number) return node;
  Nodes children;
  for (const NodePtr& child : node->children) children.push_back(withZeroFor(child, tensor));
  return withChildren(*node, std::move(children));
}

/// Rounding must not make a sum of squares negative.
NodePtr withSignOf(const Node& original, const NodePtr& form) {
  if (original.bounds.low < 0 || form->bounds.low >= 0) return form;
  return makeNode({.op = Op::Function, .children = {form}, .function = Function::Abs});
}

}  // namespace

std::string sentenceFor(Rewrite rewrite) {
  constexpr std::array kSentences{
      "Earlier statements were written out where they are used.",
      "Constants were folded.",
      "What a zero or an empty operand multiplies was dropped.",
      "A diagonal factor became a scaling.",
      "A sum was taken of each term by itself.",
      "Additions and powers were multiplied out, so that each term is a plain product.",
      "A sum over all cells was split into that over a sparse operand's entries, and the rest.",
      "A product is computed only at the entries of a sparse operand.",
      "Factors are multiplied in the cheapest order, which is not the written one.",
      "A common subexpression is computed once."};
  return kSentences.at(static_cast<std::size_t>(rewrite));
}

NodePtr asWritten(const NodePtr& node) {
  if (node->isTensor() || node->op == Op::Number) return node;
  const auto [summed, factors] = contractionOf(node);
  if (factors.size() == 1) {
    Nodes parts;
    for (const NodePtr& child : node->children) parts.push_back(held(asWritten(child)));
    if (node->op != Op::Add) return withChildren(*node, std::move(parts));
    NodePtr total = parts[0];
    for (std::size_t n = 1; n < parts.size(); ++n) total = addition({held(total), parts[n]});
    return total;
  }
  NodePtr result = asWritten(factors[0]);
  for (auto next = factors.begin() + 1; next != factors.end(); ++next) {
    const NodePtr factor = asWritten(*next);
    const NodePtr pair =
        product({held(result), factor->op == Op::Reciprocal ? factor : held(factor)});
    result = sum(without(common(summed, pair->free), variablesOf({next + 1, factors.end()})), pair);
  }
  return result;
}

NodePtr expanded(const NodePtr& node) {
  if (!node->bounds.finite()) return nullptr;
  const auto [summed, factors] = contractionOf(node);
  std::vector<Nodes> terms(1);
  bool changed = false;
  for (const NodePtr& factor : factors) {
    const std::size_t copies = copiesIn(*factor);
    const NodePtr& base = copies > 1 ? factor->child() : factor;
    const Nodes choices = base->op == Op::Add ? base->children : Nodes{base};
    changed = changed || copies > 1 || (choices.size() > 1 && factors.size() > 1);
    for (std::size_t copy = 0; copy < copies; ++copy) {
      if (terms.size() * choices.size() > kMostTerms) return nullptr;
      std::vector<Nodes> longer;
      for (const Nodes& term : terms) {
        for (const NodePtr& choice : choices) longer.emplace_back(term).push_back(choice);
      }
      terms = std::move(longer);
    }
  }
  if (!changed) return nullptr;
  Nodes sums;
  for (const Nodes& term : terms) sums.push_back(simplified(sum(summed, product(term))));
  return withSignOf(*node, gathered(sums));
}

NodePtr splitAt(const NodePtr& node, const NodePtr& sparse) {
  if (node->op != Op::Sum || !node->bounds.finite()) return nullptr;
  const NodePtr& body = node->child();
  const NodePtr elsewhere = simplified(withZeroFor(body, *sparse));
  const NodePtr atEntries =
      product({unary(Op::Nonzero, sparse), addition({body, negated(elsewhere)})});
  return withSignOf(*node, simplified(sum(node->variables, addition({atEntries, elsewhere}))));
}

}  // namespace fibra::expression
