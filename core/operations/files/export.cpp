#include "fibra/operations/files/export.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/replace_file.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/operations/data/prepare_operation.hpp"
#include "fibra/operations/files/output_formats.hpp"
#include "fibra/project/item_content.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/project/source_paths.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;

bool sameModel(const Item& first, const Item& second) try {
  if (first.name != second.name || first.shape != second.shape ||
      first.tuckerRanks != second.tuckerRanks ||
      first.modelFacts()->weights != second.modelFacts()->weights) {
    return false;
  }
  if (first.isCpModel()) return first.model()->factors == second.model()->factors;
  return first.tuckerModel()->core == second.tuckerModel()->core &&
         first.tuckerModel()->factors == second.tuckerModel()->factors;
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
  for (Item* item : {&first, &second}) makePathsRelative(*item, ".");
  return first.recipe == second.recipe;
}

/// Results from the same data gather under one copy of it. An import or a preparation is kept for
/// its recipe too.
ItemId addOnce(Project& project, Item item, ItemId parent) {
  const bool hasOwnRecipe = item.table || findPreparation(item.recipe.operation) != nullptr;
  for (const Item& present : project.items()) {
    if ((!hasOwnRecipe || sameRecipe(present, item)) && sameData(present, item)) return present.id;
  }
  item.parent = parent;
  // Those numbers belong to another project.
  for (OperandName& operand : item.recipe.operands) operand.id = kNoItem;
  return project.add(std::move(item));
}

/// An expression's operand can be a model, which the project may hold already.
ItemId addOperand(Project& project, const Item& operand) {
  for (const Item& present : project.items()) {
    if (present.modelFacts() != nullptr && operand.modelFacts() != nullptr &&
        sameModel(present, operand)) {
      return present.id;
    }
  }
  return addOnce(project, operand, kNoItem);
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

void checkOutputFor(const fs::path& path, Content content) {
  if (!namesProject(path)) writerFor(path, content);
  checkReplaceable(path);
  if (namesProject(path) && fs::exists(path)) openProject(path);
}

}  // namespace

bool namesProject(const fs::path& path) { return lowerCase(path.extension().string()) == ".fibra"; }

void checkOutput(const fs::path& path, bool isModel) {
  checkOutputFor(path, isModel ? Content::Cp : Content::Data);
}

void checkTuckerOutput(const fs::path& path) { checkOutputFor(path, Content::Tucker); }

std::vector<std::string> exportItem(const Item& item, const fs::path& path, const Item* source,
                                    const Job& job) {
  checkOutputFor(path, contentOf(item));
  const TraceScope scope(namesProject(path) ? nullptr : job.trace, {.name = "Write file"});
  if (!namesProject(path)) return writerFor(path, contentOf(item))(item, path, job);
  return addToProject(
      path,
      [&](Project& project) {
        addOnce(project, item, source != nullptr ? addOnce(project, *source, kNoItem) : kNoItem);
      },
      job);
}

std::vector<std::string> exportProduct(const Item& item, const fs::path& path,
                                       std::span<const Item> operands, const Job& job) {
  if (!namesProject(path)) return exportItem(item, path, nullptr, job);
  return addToProject(
      path,
      [&](Project& project) {
        Item result = item;
        result.recipe.operands.clear();
        result.parent = kNoItem;
        for (const Item& operand : operands) {
          const ItemId id = addOperand(project, operand);
          result.recipe.operands.push_back({id, operand.name});
          if (result.parent == kNoItem && operand.dataFacts() != nullptr) result.parent = id;
        }
        project.add(std::move(result));
      },
      job);
}

}  // namespace fibra
