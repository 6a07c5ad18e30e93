#include "fibra/project/project.hpp"

#include <algorithm>

namespace fibra {

const Item* Project::find(ItemId id) const {
  const auto found = std::ranges::find(items_, id, &Item::id);
  return found == items_.end() ? nullptr : &*found;
}

const Item* Project::findByName(std::string_view name) const {
  const auto found = std::ranges::find(items_, name, &Item::name);
  return found == items_.end() ? nullptr : &*found;
}

std::vector<Item> Project::lineageOf(const Item& item) const {
  std::vector<Item> lineage{item};
  // A project file can come from anywhere, and its parents might form a ring.
  while (lineage.size() <= items_.size() && find(lineage.back().parent) != nullptr)
    lineage.push_back(*find(lineage.back().parent));
  return lineage;
}

Item& Project::at(ItemId id) {
  const auto found = std::ranges::find(items_, id, &Item::id);
  if (found == items_.end()) throw Error("That item is no longer in the project.");
  return *found;
}

std::string Project::freeName(const std::string& wanted) const {
  std::string name = wanted;
  for (int number = 2; findByName(name) != nullptr; ++number) {
    name = wanted + " (" + std::to_string(number) + ")";
  }
  return name;
}

ItemId Project::add(Item item) {
  const ItemId id = item.id = nextId_;
  restore(std::move(item));
  return id;
}

void Project::restore(Item item) {
  if (item.id == kNoItem || find(item.id) != nullptr) throw Error("Two items cannot share an id.");
  if (find(item.parent) == nullptr) item.parent = kNoItem;
  item.name = freeName(item.name);
  nextId_ = std::max(nextId_, item.id + 1);
  const auto place = std::ranges::upper_bound(items_, item.id, {}, &Item::id);
  items_.insert(place, std::move(item));
}

std::vector<Item> Project::remove(ItemId id) {
  // A parent is older than its results, so one pass in order finds them all.
  std::vector<Item> removed;
  std::vector<Item> kept;
  for (Item& item : items_) {
    const bool goes =
        item.id == id || std::ranges::find(removed, item.parent, &Item::id) != removed.end();
    (goes ? removed : kept).push_back(std::move(item));
  }
  items_ = std::move(kept);
  return removed;
}

void Project::rename(ItemId id, const std::string& name) {
  if (name.find_first_not_of(" \t") == std::string::npos) throw Error("A name cannot be blank.");
  if (const Item* other = findByName(name); other != nullptr && other->id != id) {
    throw Error("Another item is already named \"" + name + "\".");
  }
  at(id).name = name;
}

void Project::nameComponent(ItemId id, std::size_t component, const std::string& name) {
  Item& item = at(id);
  if (item.modelFacts() == nullptr || component >= item.modelFacts()->weights.size())
    throw Error("\"" + item.name + "\" has no such component.");
  item.annotations.componentNames.resize(
      std::max(item.annotations.componentNames.size(), component + 1));
  item.annotations.componentNames[component] = name;
}

void Project::setViewState(ItemId id, std::string json) { at(id).viewState = std::move(json); }

void Project::changeEach(const std::function<void(Item&)>& change) {
  std::ranges::for_each(items_, change);
}

}  // namespace fibra
