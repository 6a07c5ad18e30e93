#include "fibra/expression/language/node.hpp"

#include <algorithm>
#include <bit>

#include "fibra/base/random.hpp"

namespace fibra::expression {
namespace {

/// Adds a part's variables to the node's, and how they are joined to its key.
void wire(Node& node, const IndexVariables& variables) {
  node.free = joined(std::move(node.free), variables);
  for (const IndexVariable& variable : variables)
    node.key = mixed(node.key, placeOf(node.free, variable));
}

void identify(Node& node) {
  node.free.clear();
  node.key = mixed(mixed(static_cast<Key>(node.op), std::bit_cast<Key>(node.number)),
                   static_cast<Key>(node.function));
  if (node.op == Op::Held) {
    const IndexVariables variables = node.outer(node.child()->free);
    node.key = node.child()->key;
    wire(node, variables);
    // Only a diagonal differs from the child.
    if (node.free.size() == variables.size()) node.key = node.child()->key;
  } else if (node.isTensor()) {
    if (node.leaf) node.key = mixed(node.key, node.leaf->key);
    if (node.op == Op::Identity) node.key = mixed(node.key, node.variables[0]->length);
    wire(node, node.variables);
  } else {
    Nodes children = node.children;
    if (node.op != Op::Power) std::ranges::stable_sort(children, {}, &Node::key);
    for (const NodePtr& child : children) {
      node.key = mixed(node.key, child->key);
      wire(node, child->free);
    }
  }
  if (node.op != Op::Sum) return;
  for (const IndexVariable& variable : node.free)
    node.key = mixed(node.key, static_cast<Key>(holds(node.variables, variable)));
  node.free = without(std::move(node.free), node.variables);
}

Bounds boundsOf(const Node& node) {
  const auto folded = [&](Bounds (*combine)(Bounds, Bounds)) {
    Bounds bounds = node.child()->bounds;
    for (std::size_t n = 1; n < node.children.size(); ++n)
      bounds = combine(bounds, node.children[n]->bounds);
    return bounds;
  };
  switch (node.op) {
    case Op::Number:
      return {node.number, node.number};
    case Op::Operand:
      return node.leaf->bounds;
    case Op::Identity:
    case Op::Nonzero:
      return {0, 1};
    case Op::Held:
      return node.child()->bounds;
    case Op::Add:
      return folded(boundsOfSum);
    case Op::Product:
      return folded(boundsOfProduct);
    case Op::Power:
      return folded(boundsOfPower);
    case Op::Reciprocal:
      return boundsOfPower(node.child()->bounds, {-1, -1});
    case Op::Function:
      return boundsOf(node.function, node.child()->bounds);
    case Op::Sum:
      return boundsOfProduct(node.child()->bounds,
                             {cellCount(node.variables), cellCount(node.variables)});
    default:
      return {};
  }
}

NodePtr joinedBy(Op op, Nodes parts, double neutral) {
  if (parts.empty()) return number(neutral);
  return parts.size() == 1 ? parts[0] : makeNode({op, std::move(parts)});
}

}  // namespace

Key mixed(Key key, std::uint64_t more) { return Random(key, more).bitsAt(0); }

IndexVariables Node::outer(const IndexVariables& own) const {
  IndexVariables result;
  for (const IndexVariable& variable : own) result.push_back(variables[placeOf(inner, variable)]);
  return result;
}

NodePtr makeNode(Node node) {
  identify(node);
  node.bounds = boundsOf(node);
  node.operands = node.isTensor() ? 1 : 0;
  if (!node.isTensor()) {
    for (const NodePtr& child : node.children) node.operands += child->operands;
  }
  return std::make_shared<const Node>(std::move(node));
}

NodePtr number(double value) { return makeNode({.number = value}); }
NodePtr unary(Op op, NodePtr child) { return makeNode({op, {std::move(child)}}); }
NodePtr addition(Nodes terms) { return joinedBy(Op::Add, std::move(terms), 0); }
NodePtr product(Nodes factors) { return joinedBy(Op::Product, std::move(factors), 1); }
NodePtr negated(NodePtr node) { return product({number(-1), std::move(node)}); }

NodePtr sum(const IndexVariables& variables, NodePtr body) {
  const double copies = cellCount(without(variables, body->free));
  if (IndexVariables own = common(variables, body->free); !own.empty())
    body = makeNode({Op::Sum, {body}, std::move(own)});
  return copies == 1 ? body : product({number(copies), body});
}

NodePtr held(NodePtr node) {
  if (node->isTensor() || node->op == Op::Number) return node;
  return makeNode(
      {.op = Op::Held, .children = {node}, .variables = node->free, .inner = node->free});
}

NodePtr withChildren(const Node& node, Nodes children) {
  if (node.op == Op::Sum) return sum(node.variables, children[0]);
  Node copy = node;
  copy.children = std::move(children);
  return makeNode(std::move(copy));
}

NodePtr renamed(const NodePtr& node, IndexVariables from, IndexVariables to) {
  if (node->op == Op::Number) return node;
  Node copy = *node;
  for (IndexVariable& variable : copy.variables) {
    if (node->op == Op::Sum) {
      from.insert(from.begin(), variable);
      to.insert(to.begin(), makeVariable(variable->name, variable->length));
    }
    if (holds(from, variable)) variable = to[placeOf(from, variable)];
  }
  if (!node->isTensor()) {
    for (NodePtr& child : copy.children) child = renamed(child, from, to);
  }
  return makeNode(std::move(copy));
}

Contraction contractionOf(const NodePtr& node) {
  const bool sums = node->op == Op::Sum;
  const NodePtr& body = sums ? node->child() : node;
  return {sums ? node->variables : IndexVariables{},
          body->op == Op::Product ? body->children : Nodes{body}};
}

IndexVariables variablesOf(const Nodes& nodes) {
  IndexVariables variables;
  for (const NodePtr& node : nodes) variables = joined(std::move(variables), node->free);
  return variables;
}

}  // namespace fibra::expression
