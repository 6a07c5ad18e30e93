#include "fibra/operations/repeat/amendments.hpp"

#include <algorithm>
#include <filesystem>

#include "fibra/base/formatted.hpp"
#include "fibra/operations/operation.hpp"

namespace fibra {
namespace {

/// Tells a model from its siblings. Unlike its name and its id, it lasts through a renaming and a
/// move to another project.
std::string markOf(const Item& model) {
  const ModelFacts& facts = *model.modelFacts();
  std::string mark = formatted("{} {}", facts.kind->key, facts.run ? facts.run->fit : 0.0);
  if (!facts.weights.empty()) mark += formatted(" {}", facts.weights.front());
  return mark;
}

}  // namespace

Recipe amendmentOf(const Call& call, const Item& holder) {
  Recipe recipe = call.recipe();
  for (const Words& list : call.operation->lists) {
    if (!list.areFiles || !recipe.lists.contains(list.name)) continue;
    for (std::string& file : recipe.lists[list.name])
      file = std::filesystem::absolute(file).lexically_normal().string();
  }
  // A step that takes data too needs nothing of the model, and must outlast it.
  if (call.operation->inputs.at(0).accepts == Accepts::Model &&
      call.first().content != holder.content)
    recipe.operands = {{kNoItem, markOf(call.first())}};
  return recipe;
}

const Item* subjectOf(const Recipe& step, const Item& holder, const Project& project) {
  if (step.operands.empty()) return &holder;
  const auto found = std::ranges::find_if(project.items(), [&](const Item& item) {
    return item.parent == holder.id && item.modelFacts() != nullptr &&
           markOf(item) == step.operands[0].name;
  });
  return found != project.items().end() ? &*found : nullptr;
}

}  // namespace fibra
