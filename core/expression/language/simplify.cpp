#include <algorithm>

#include "fibra/expression/language/rewrites.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::expression {
namespace {

/// A statement with more operands is computed by itself, which bounds the size of the tree.
constexpr std::size_t kMostInlined = 12;

/// Each function takes parts that are simplified, and returns what is.
class Simplifier {
 public:
  explicit Simplifier(Rewrites& applied) : applied_(applied) {}

  NodePtr whole(const NodePtr& node) {
    if (node->isTensor()) return tensor(node);
    if (node->op == Op::Number) return node;
    Nodes parts;
    for (const NodePtr& child : node->children) parts.push_back(whole(child));
    switch (node->op) {
      case Op::Add:
        return ofTerms(parts);
      case Op::Product:
        return ofFactors(parts);
      case Op::Sum:
        return ofSum(node->variables, parts[0]);
      case Op::Power:
        if (parts[1]->isNumber(1)) return noted(Rewrite::Constants, parts[0]);
        if (parts[1]->isNumber(0)) return noted(Rewrite::Constants, number(1));
        [[fallthrough]];
      default:
        return folded(withChildren(*node, parts));
    }
  }

 private:
  struct Factors {
    double numerator = 1;
    double denominator = 1;
    std::size_t numbers = 0;
    Nodes scalars;
    Contraction rest;
  };

  NodePtr noted(Rewrite rewrite, NodePtr node) {
    applied_.insert(rewrite);
    return node;
  }

  NodePtr tensor(const NodePtr& node) {
    if (node->leaf && node->leaf->tensor && node->leaf->tensor->entryCount() == 0)
      return noted(Rewrite::Zeros, number(0));
    if (node->op == Op::Identity && node->free.size() == 1)
      return noted(Rewrite::Diagonal, number(1));
    if (node->name.empty() || node->child()->operands > kMostInlined) return node;
    // Any plan would first take the sums of a single operand.
    if (node->child()->op == Op::Sum && node->child()->operands == 1) return node;
    return noted(Rewrite::Inline, whole(renamed(node->child(), node->inner, node->variables)));
  }

  /// A reciprocal is left to its product, as dividing by 6 is exact where multiplying is not.
  NodePtr folded(const NodePtr& node) {
    const auto isNumber = [](const NodePtr& part) { return part->op == Op::Number; };
    if (node->op == Op::Reciprocal || !std::ranges::all_of(node->children, isNumber)) return node;
    const double value = node->child()->number;
    return noted(Rewrite::Constants,
                 number(node->op == Op::Power     ? raised(value, node->children[1]->number)
                        : node->op == Op::Nonzero ? static_cast<double>(value != 0)
                                                  : valueOf(node->function, value)));
  }

  NodePtr ofTerms(const Nodes& parts) {
    Nodes terms;
    double constant = 0;
    std::size_t numbers = 0;
    for (const NodePtr& part : parts) {
      for (const NodePtr& term : part->op == Op::Add ? part->children : Nodes{part}) {
        if (term->op != Op::Number) {
          terms.push_back(term);
        } else {
          constant += term->number;
          if (++numbers > 1) applied_.insert(Rewrite::Constants);
        }
      }
    }
    if (constant != 0) terms.push_back(number(constant));
    return addition(std::move(terms));
  }

  static void gather(const NodePtr& factor, Factors& all) {
    if (factor->op == Op::Product) {
      for (const NodePtr& part : factor->children) gather(part, all);
    } else if (factor->op == Op::Number) {
      all.numerator = times(all.numerator, factor->number);
      if (factor->number != -1) ++all.numbers;
    } else if (factor->op == Op::Reciprocal && factor->child()->op == Op::Number) {
      all.denominator *= factor->child()->number;
    } else if (factor->free.empty()) {
      all.scalars.push_back(factor);
    } else if (factor->op == Op::Sum) {
      const NodePtr own = renamed(factor);
      all.rest.summed = joined(std::move(all.rest.summed), own->variables);
      gather(own->child(), all);
    } else {
      all.rest.factors.push_back(factor);
    }
  }

  NodePtr ofFactors(const Nodes& parts, const IndexVariables& summed = {}) {
    Factors all;
    for (const NodePtr& part : parts) gather(part, all);
    if (all.numbers > 1) applied_.insert(Rewrite::Constants);
    if (all.numerator == 0 || std::isinf(all.denominator)) return noted(Rewrite::Zeros, number(0));
    auto& [variables, factors] = all.rest;
    variables = joined(summed, variables);
    all.numerator = times(all.numerator, cellCount(without(variables, variablesOf(factors))));
    variables = common(variables, variablesOf(factors));

    Nodes outer = all.scalars;
    if (variables.empty()) {
      outer.insert(outer.end(), factors.begin(), factors.end());
    } else if (const NodePtr other = simplerSum(all.rest)) {
      outer.insert(outer.end(),
                   {other, number(all.numerator), unary(Op::Reciprocal, number(all.denominator))});
      return ofFactors(outer);
    } else {
      outer.push_back(sum(variables, product(factors)));
    }
    if (outer.empty() || all.numerator == 0) return number(over(all.numerator, all.denominator));
    if (all.numerator != 1) outer.insert(outer.begin(), number(all.numerator));
    if (all.denominator != 1) outer.push_back(unary(Op::Reciprocal, number(all.denominator)));
    return product(std::move(outer));
  }

  NodePtr ofSum(const IndexVariables& variables, const NodePtr& body) {
    return ofFactors({body}, variables);
  }

  /// Σ (a + b) = Σ a + Σ b, and Σ_j δ[i,j] · f(j) = f(i). Null if neither applies.
  NodePtr simplerSum(const Contraction& rest) {
    const auto& [variables, factors] = rest;
    if (factors.size() == 1 && factors[0]->op == Op::Add) {
      Nodes terms;
      for (const NodePtr& term : factors[0]->children) terms.push_back(ofSum(variables, term));
      return noted(Rewrite::SumOfTerms, ofTerms(terms));
    }
    for (const NodePtr& factor : factors) {
      const IndexVariables gone = common(factor->variables, variables);
      if (factor->op != Op::Identity || gone.empty()) continue;
      const NodePtr body =
          renamed(product(factors), {gone[0]}, without(factor->variables, {gone[0]}));
      return noted(Rewrite::Diagonal, ofSum(without(variables, {gone[0]}), whole(body)));
    }
    return nullptr;
  }

  Rewrites& applied_;
};

}  // namespace

NodePtr simplified(const NodePtr& node, Rewrites& applied) {
  return Simplifier(applied).whole(node);
}

NodePtr simplified(const NodePtr& node) {
  Rewrites ignored;
  return simplified(node, ignored);
}

}  // namespace fibra::expression
