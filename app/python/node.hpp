#pragma once

#include <map>
#include <span>

#include "fibra/operations/operation.hpp"

namespace fibra::python {

struct Node;
using NodePtr = std::shared_ptr<Node>;

/// An item as Python holds it. It keeps alive what it was made from, but not its results, so a loop
/// of fits takes the memory of one. Only a thread that holds the GIL may touch it.
struct Node {
  Item item;  ///< Its id is that in the file that it came from, if any.
  NodePtr parent{};
  std::vector<NodePtr> operands{};  ///< Beside those of its recipe. Null where one is gone.
  std::vector<std::weak_ptr<Node>> results{};
};

/// Some nodes as a project, for the engine.
class Assembly {
 public:
  Assembly() = default;
  /// Makes a node of each of its items.
  explicit Assembly(Project opened);

  /// With all that it was made from.
  ItemId add(const NodePtr& node);
  /// Adds all that lies beneath it, too.
  void addBeneath(const NodePtr& node);
  /// Makes a node of a new item, whose parent and operands have this project's ids.
  NodePtr addNew(Item item);

  const Project& project() const { return project_; }
  const Item& itemOf(const NodePtr& node) { return *project_.find(add(node)); }
  /// Null if there is none.
  NodePtr nodeOf(ItemId id) const;

 private:
  NodePtr link(Item item, ItemId id);

  Project project_;
  std::map<ItemId, NodePtr> nodes_;
  std::map<const Node*, ItemId> ids_;
};

}  // namespace fibra::python
