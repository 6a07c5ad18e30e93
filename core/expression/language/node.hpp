#pragma once

#include <cstdint>
#include <memory>

#include "fibra/expression/language/arithmetic.hpp"
#include "fibra/expression/language/index_variables.hpp"

namespace fibra {
class SparseTensor;
}

/// An expression with its operands found and its sums explicit. Nodes are immutable and shared.
namespace fibra::expression {

/// A hash of an operation and of its inputs' keys. It does not depend on the names of the indices,
/// nor on the order of unlike terms or factors.
using Key = std::uint64_t;
Key mixed(Key key, std::uint64_t more);

struct Leaf {
  std::string name;
  std::shared_ptr<const SparseTensor> tensor{};  ///< Null where an expression is only checked.
  Key key = 0;
  Bounds bounds{};
};

enum class Op {
  Number,
  Operand,
  Identity,  ///< 1 where its two variables agree.
  Held,      ///< Its child as a tensor of its own, computed before it is used.
  Input,     ///< Within a step: the step's input of this `number`.
  Add,
  Product,
  Reciprocal,
  Power,
  Function,
  Nonzero,  ///< 0 for 0, else 1.
  Sum,
};

struct Node;
using NodePtr = std::shared_ptr<const Node>;
using Nodes = std::vector<NodePtr>;

struct Node {
  Op op = Op::Number;
  Nodes children{};
  IndexVariables
      variables{};  ///< The indices of a tensor, which may repeat, or those that a sum runs over.
  double number = 0;
  Function function = Function::Abs;
  std::shared_ptr<const Leaf> leaf{};
  /// A held child keeps variables of its own: these, one for each of `variables`.
  IndexVariables inner{};
  std::string name{};  ///< Of the statement that a held child is.

  /// Those that are not summed within. Nodes of one key are equal if these are paired in order.
  IndexVariables free{};
  Key key = 0;
  Bounds bounds{};
  std::size_t operands = 0;  ///< One that is held counts once.

  bool isNumber(double value) const { return op == Op::Number && number == value; }
  /// Nothing in it is computed in the pass that uses it.
  bool isTensor() const { return op >= Op::Operand && op <= Op::Input; }
  const NodePtr& child() const { return children.front(); }
  /// What a variable of a held child is called outside.
  IndexVariables outer(const IndexVariables& own) const;
};

inline bool isSame(const Node& a, const Node& b) { return a.key == b.key && a.free == b.free; }

/// Works out `free` and what follows it.
NodePtr makeNode(Node node);

NodePtr number(double value);
NodePtr unary(Op op, NodePtr child);
/// A single term or factor stands for itself.
NodePtr addition(Nodes terms);
NodePtr product(Nodes factors);
NodePtr negated(NodePtr node);
/// A variable that the body lacks multiplies it by its length.
NodePtr sum(const IndexVariables& variables, NodePtr body);
NodePtr held(NodePtr node);
NodePtr withChildren(const Node& node, Nodes children);

/// With `to[n]` in place of `from[n]`, and new variables for its own sums.
NodePtr renamed(const NodePtr& node, IndexVariables from = {}, IndexVariables to = {});

/// Any node, read as a sum over some variables, or none, of a product of some factors, or one.
struct Contraction {
  IndexVariables summed;
  Nodes factors;
};

Contraction contractionOf(const NodePtr& node);
/// The free variables of them all.
IndexVariables variablesOf(const Nodes& nodes);

}  // namespace fibra::expression
