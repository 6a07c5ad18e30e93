#include "fibra/python/node.hpp"

#include <algorithm>

namespace fibra::python {

Assembly::Assembly(Project opened) : project_(std::move(opened)) {
  for (const Item& item : project_.items()) link(item, item.id);
}

NodePtr Assembly::link(Item item, ItemId id) {
  const auto node = std::make_shared<Node>(std::move(item));
  node->parent = nodeOf(node->item.parent);
  if (node->parent) {
    std::erase_if(node->parent->results, [](const auto& result) { return result.expired(); });
    node->parent->results.push_back(node);
  }
  for (const OperandName& operand : node->item.recipe.operands)
    node->operands.push_back(nodeOf(operand.id));
  ids_[node.get()] = id;
  return nodes_[id] = node;
}

ItemId Assembly::add(const NodePtr& node) {
  if (!node) return kNoItem;
  if (const auto known = ids_.find(node.get()); known != ids_.end()) return known->second;
  Item item = node->item;
  item.parent = add(node->parent);
  for (std::size_t k = 0; k < node->operands.size(); ++k)
    item.recipe.operands[k].id = add(node->operands[k]);
  // The views' settings name items by their ids, and a result must be younger than its parent.
  ItemId id = item.id;
  if (id != kNoItem && (nodes_.empty() || id > nodes_.rbegin()->first)) {
    project_.restore(std::move(item));
  } else {
    id = project_.add(std::move(item));
  }
  nodes_[id] = node;
  return ids_[node.get()] = id;
}

void Assembly::addBeneath(const NodePtr& node) {
  add(node);
  for (const std::weak_ptr<Node>& result : node->results) {
    if (const NodePtr alive = result.lock()) addBeneath(alive);
  }
}

NodePtr Assembly::addNew(Item item) {
  item.id = kNoItem;
  const ItemId id = project_.add(item);
  return link(std::move(item), id);
}

NodePtr Assembly::nodeOf(ItemId id) const {
  const auto found = nodes_.find(id);
  return found != nodes_.end() ? found->second : nullptr;
}

}  // namespace fibra::python
