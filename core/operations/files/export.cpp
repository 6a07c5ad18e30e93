#include "fibra/operations/files/export.hpp"

#include <algorithm>

#include "fibra/base/error_text.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/replace_file.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/operations/findings/attributes.hpp"
#include "fibra/project/item_content.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/project/source_paths.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;

bool sameModel(const Item& first, const Item& second) try {
  if (first.name != second.name || first.shape != second.shape || first.kind() != second.kind() ||
      first.modelFacts()->weights != second.modelFacts()->weights) {
    return false;
  }
  return first.model()->factors == second.model()->factors &&
         std::ranges::equal(first.model()->partValues(), second.model()->partValues(),
                            std::ranges::equal);
} catch (const UnreadableData&) {
  return false;
}

/// A damaged item is the same as none, so that it keeps no whole one out.
bool sameData(const Item& first, const Item& second) try {
  const DataFacts* a = first.dataFacts();
  const DataFacts* b = second.dataFacts();
  if (a == nullptr || b == nullptr || first.shape != second.shape ||
      a->statistics.entries != b->statistics.entries ||
      a->statistics.maximum != b->statistics.maximum || a->absentUnknown != b->absentUnknown) {
    return false;
  }
  // Neither is loaded to find that they are the same.
  const auto place = first.content->place();
  if (first.content == second.content || (place && place == second.content->place())) return true;
  const TensorPtr x = first.tensor();
  const TensorPtr y = second.tensor();
  for (std::size_t n = 0; n < x->order(); ++n) {
    const Mode& p = x->modes()[n];
    const Mode& q = y->modes()[n];
    const bool sameLabels = p.labels && q.labels ? *p.labels == *q.labels : p.labels == q.labels;
    if (p.name != q.name || !sameLabels) return false;
    if (!x->isFull() && !std::ranges::equal(x->indices(n), y->indices(n))) return false;
  }
  // By their bytes, so that a NaN equals itself.
  return std::ranges::equal(std::as_bytes(x->values()), std::as_bytes(y->values()));
} catch (const UnreadableData&) {
  return false;
}

/// Whichever links led to their files.
bool sameRecipe(Item first, Item second) {
  for (Item* item : {&first, &second}) {
    makePathsRelative(*item, ".");
    for (OperandName& operand : item->recipe.operands) operand.id = kNoItem;
  }
  return first.recipe == second.recipe;
}

void gainAttributes(Project& project, Item present, const Item& from) {
  present.addAttributes(from.attributes());
  present.addAmendments(from.annotations.amendments);
  project.annotate(present.id, present.annotations);
}

/// Results from the same data gather under one copy of it. What was not merely read is kept for
/// its recipe too.
ItemId addOnce(Project& project, Item item, ItemId parent) {
  const bool hasOwnRecipe = !item.recipe.operation.empty() && item.recipe.operation != "read";
  for (const Item& present : project.items()) {
    if ((hasOwnRecipe && !sameRecipe(present, item)) || !sameData(present, item)) continue;
    const auto lacksAttributes = [](const Item& each) { return !each.annotations.attributes; };
    if (std::ranges::all_of(project.lineageOf(present), lacksAttributes))
      gainAttributes(project, present, item);
    return present.id;
  }
  item.parent = parent;
  // Those numbers belong to another project.
  for (OperandName& operand : item.recipe.operands) operand.id = kNoItem;
  return project.add(std::move(item));
}

/// An operand can be a model, which the project may hold already.
ItemId addOperand(Project& project, const Item& operand, ItemId parent) {
  for (const Item& present : project.items()) {
    if (present.modelFacts() != nullptr && operand.modelFacts() != nullptr &&
        sameModel(present, operand)) {
      return present.id;
    }
  }
  return addOnce(project, operand, parent);
}

std::vector<std::string> addToProject(const fs::path& path,
                                      const std::function<void(Project&)>& add, const Job& job) {
  // Runs that finish together each find the other's save, and add to that. One wins each round.
  constexpr int kAttempts = 5000;
  for (int attempt = 1;; ++attempt) {
    try {
      OpenedProject opened = fs::exists(path) ? openProject(path) : OpenedProject{};
      add(opened.project);
      return saveProject(opened.project, path, opened.stamp, job).warnings;
    } catch (const ChangedOnDisk&) {
      if (attempt == kAttempts) throw;
    }
  }
}

void addWithOrigins(Project& project, Item item, const Origins& origins,
                    std::span<const Item> steps) {
  const ItemId root = origins.parent ? addOnce(project, *origins.parent, kNoItem) : kNoItem;
  ItemId parent = root;
  for (const Item& step : steps) parent = addOnce(project, step, parent);
  if (origins.operands.empty()) {
    addOnce(project, std::move(item), parent);
    return;
  }
  item.recipe.operands.clear();
  for (const Operand& given : origins.operands) {
    const Item operand = itemOf(given);
    const bool ofSameData =
        origins.parent && operand.parent != kNoItem && operand.parent == origins.parent->id;
    const ItemId id = addOperand(project, operand, ofSameData ? root : kNoItem);
    item.recipe.operands.push_back({id, operand.name});
    if (parent == kNoItem && operand.dataFacts() != nullptr) parent = id;
  }
  item.parent = parent;
  project.add(std::move(item));
}

/// Copies items into a project that may hold some of them, each after what it was made from.
class Copier {
 public:
  Copier(const Project& source, Project& project) : source_(source), project_(project) {}

  ItemId operator()(ItemId id) {
    const Item* found = source_.find(id);
    if (found == nullptr || !copies_.try_emplace(id, kNoItem).second)
      return found != nullptr ? copies_[id] : kNoItem;
    Item item = *found;
    item.parent = (*this)(item.parent);
    for (OperandName& operand : item.recipe.operands) operand.id = (*this)(operand.id);
    const auto twin = std::ranges::find_if(project_.items(), [&](const Item& present) {
      return present.parent == item.parent && present.name == item.name &&
             sameRecipe(present, item) &&
             (item.modelFacts() != nullptr ? sameModel(present, item) : sameData(present, item));
    });
    if (twin == project_.items().end()) return copies_[id] = project_.add(std::move(item));
    gainAttributes(project_, *twin, item);
    return copies_[id] = twin->id;
  }

 private:
  const Project& source_;
  Project& project_;
  std::map<ItemId, ItemId> copies_;
};

}  // namespace

bool namesProject(const fs::path& path) { return lowerCase(path.extension().string()) == ".fibra"; }

void checkOutput(const fs::path& path, const ModelKind* kind) {
  if (!namesProject(path)) writerFor(path, kind);
  checkReplaceable(path);
  if (namesProject(path) && fs::exists(path)) openProject(path);
}

std::vector<std::string> exportItem(const Item& item, const fs::path& path, const Origins& origins,
                                    const Job& job, std::span<const Item> steps) {
  checkOutput(path, item.kind());
  if (namesProject(path))
    return addToProject(
        path, [&](Project& project) { addWithOrigins(project, item, origins, steps); }, job);
  const TraceScope scope(job.trace, {.name = "Write file"});
  return writerFor(path, item.kind())(item, path, job);
}

std::vector<std::string> exportAmended(const Item& item, const Project* source,
                                       const fs::path& path, const Job& job) {
  const auto add = [&](Project& project) {
    if (project.items().empty() && source != nullptr) project = *source;
    const auto isIt = [&](const Item& present) {
      return present.name == item.name &&
             (item.modelFacts() != nullptr ? sameModel(present, item) : sameData(present, item));
    };
    const auto found = std::ranges::find_if(project.items(), isIt);
    const Item& present =
        found != project.items().end() ? *found : *project.find(addOperand(project, item, kNoItem));
    gainAttributes(project, present, item);
  };
  return addToProject(path, add, job);
}

std::vector<ItemId> addTree(std::span<const Item> tree, const std::function<ItemId(Item)>& add,
                            const std::function<ItemId(ItemId)>& outside) {
  std::vector<ItemId> ids;
  const auto renumbered = [&](ItemId id) {
    const std::size_t at = std::ranges::find(tree, id, &Item::id) - tree.begin();
    return id == kNoItem ? id : at < ids.size() ? ids[at] : outside(id);
  };
  for (Item item : tree) {
    item.parent = renumbered(item.parent);
    for (OperandName& operand : item.recipe.operands) operand.id = renumbered(operand.id);
    ids.push_back(add(std::move(item)));
  }
  return ids;
}

std::vector<std::string> exportChain(const Item& item, const Project& source, const fs::path& path,
                                     const Job& job) {
  checkOutput(path, item.kind());
  return addToProject(path, [&](Project& project) { Copier(source, project)(item.id); }, job);
}

std::vector<std::string> exportTree(std::span<const Item> tree, const Project& source,
                                    const fs::path& path, const Job& job) {
  const auto add = [&](Project& project) {
    addTree(tree, [&](Item item) { return project.add(std::move(item)); }, Copier(source, project));
  };
  return addToProject(path, add, job);
}

Origins originsIn(const Project& project, const Item& item) {
  Origins origins;
  if (const Item* parent = project.find(item.parent))
    origins.parent = withInheritedAttributes(*parent, project);
  failureOf([&] {
    const Call call = callOf(item, project);
    for (const Given& given : call.inputs) {
      if (call.operation->input(given.role).kept == Kept::AsOperand)
        origins.operands.push_back(given.operand);
    }
  });
  return origins;
}

}  // namespace fibra
