#include "fibra/expression/language/masks.hpp"

#include <algorithm>

#include "fibra/base/parallel.hpp"
#include "fibra/expression/running/kernels.hpp"

namespace fibra::expression {
namespace {

void addFactors(const NodePtr& node, Nodes& factors) {
  if (node->op != Op::Product) return factors.push_back(node);
  for (const NodePtr& child : node->children) addFactors(child, factors);
}

}  // namespace

void addMasks(Masks& masks, const Masks& more) {
  for (const Mask& mask : more) {
    const auto isIt = [&](const Mask& other) {
      return other.operands == mask.operands && isSame(*other.node, *mask.node);
    };
    if (std::ranges::none_of(masks, isIt)) masks.push_back(mask);
  }
}

Mask jointMask(const Masks& masks) {
  Mask joint = masks.front();
  Nodes factors;
  for (const Mask& mask : masks) {
    addFactors(mask.node, factors);
    joint.operands.insert(mask.operands.begin(), mask.operands.end());
  }
  joint.node = product(std::move(factors));
  return joint;
}

Masks masksAlong(const Masks& masks, const IndexVariables& variables) {
  Masks along = masks;
  std::erase_if(along,
                [&](const Mask& mask) { return common(mask.node->free, variables).empty(); });
  return along;
}

Masked sumOverKnown(const IndexVariables& variables, const Masked& body) {
  const Masks along = masksAlong(body.masks, variables);
  if (along.empty()) return {sum(variables, body.node), body.masks};
  Mask joint = jointMask(along);
  Masked result{sum(variables, product({joint.node, body.node})), body.masks};
  std::erase_if(result.masks,
                [&](const Mask& mask) { return !masksAlong({mask}, variables).empty(); });
  joint.node = unary(Op::Nonzero, held(sum(common(variables, joint.node->free), joint.node)));
  result.masks.push_back(std::move(joint));
  return result;
}

bool contracts(const NodePtr& body, const IndexVariable& variable) {
  Nodes factors;
  addFactors(body, factors);
  std::erase_if(factors, [&](const NodePtr& factor) { return !holds(factor->free, variable); });
  const auto within = [&](const NodePtr& term) { return contracts(term, variable); };
  return std::ranges::any_of(factors, [&](const NodePtr& factor) {
    return !covers(factor->free, variablesOf(factors)) ||
           (factor->op == Op::Add && std::ranges::any_of(factor->children, within));
  });
}

TensorPtr atKnownCells(const TensorPtr& values, const TensorPtr& mask) {
  const TensorPtr known = std::ranges::count(mask->values(), 0) > 0 ? withoutZeros(mask) : mask;
  if (known->isFull()) return values;
  if (known->entryCount() == 0)
    throw Error("No cell of the result is known: each needs an unknown cell of an operand.");
  Buffer<double> kept(known->entryCount(), 0);
  std::size_t next = 0;
  stoppableFor(kept.size(), [&](std::size_t e) {
    const std::array cell = known->position(e);
    while (next < values->entryCount() && values->position(next) < cell) ++next;
    if (next < values->entryCount() && values->position(next) == cell)
      kept[e] = values->values()[next];
  });
  return shared(known->withValues(std::move(kept)).withModes(values->modes()).withAbsentUnknown());
}

}  // namespace fibra::expression
