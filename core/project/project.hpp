#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fibra/project/item.hpp"

namespace fibra {

/// Data sets and their results. A value: a copy is a cheap snapshot to save from or to undo to.
class Project {
 public:
  /// In the order they were added.
  const std::vector<Item>& items() const { return items_; }
  /// Null if there is none. The pointer lasts until the next `add`, `restore` or `remove`.
  const Item* find(ItemId id) const;
  const Item* findByName(std::string_view name) const;

  /// The item, and then each that it lies beneath.
  std::vector<Item> lineageOf(const Item& item) const;

  /// Gives the item a new id and, if its name is taken, a number after the name. An item whose
  /// parent is gone stands on its own.
  ItemId add(Item item);
  /// Puts an item back under the id that it has, as when a removal is undone.
  void restore(Item item);
  /// Removes the item and the results beneath it, and returns them, parents first.
  std::vector<Item> remove(ItemId id);
  /// Throws if the name is blank or another item has it.
  void rename(ItemId id, const std::string& name);
  /// An empty name takes the component's name away.
  void nameComponent(ItemId id, std::size_t component, const std::string& name);
  void annotate(ItemId id, Annotations annotations) { at(id).annotations = std::move(annotations); }
  void setViewState(ItemId id, std::string json);
  /// Has `change` edit each item, but for its id, its parent and its name.
  void changeEach(const std::function<void(Item&)>& change);

  /// A JSON object that the window owns, or empty.
  std::string viewState;

 private:
  Item& at(ItemId id);
  std::string freeName(const std::string& wanted) const;

  std::vector<Item> items_;
  ItemId nextId_ = 1;
};

}  // namespace fibra
