#include "fibra/operations/fitting.hpp"

#include <charconv>
#include <ranges>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/operations/read_operation.hpp"

namespace fibra {

const DataFacts& factsToFit(const Item& data) {
  if (data.dataFacts() == nullptr)
    throw Error(formatted("\"{}\" is a model. Only a data set can be decomposed.", data.name));
  return *data.dataFacts();
}

std::optional<Item> startOf(const Item* given, const Arguments& arguments, const Job& job) {
  if (given != nullptr) return *given;
  const auto name = argument<std::string>(arguments, "init");
  return name ? std::optional(loadInput(*name, Wanted::Model, {}, job)) : std::nullopt;
}

std::optional<Shape> parseRanks(std::string_view text, char separator) {
  Shape ranks;
  for (const auto part : std::views::split(text, separator)) {
    const std::string_view word = trimmed({part.begin(), part.end()});
    Index& rank = ranks.emplace_back();
    const auto [end, status] = std::from_chars(word.data(), word.data() + word.size(), rank);
    if (status != std::errc() || end != word.data() + word.size() || rank == 0) return std::nullopt;
  }
  return ranks;
}

void recordFit(Item& model, const Item& data, const Item* start, Recipe recipe,
               const Placement& placement, const std::vector<std::string>& warnings,
               Profiler& profiler) {
  model.parent = data.id;
  model.recipe = std::move(recipe);
  if (start != nullptr) {
    model.recipe.arguments.erase("init");
    model.recipe.operands = {{start->id, start->name}};
  }
  model.warnings = placement.warnings;
  model.warnings.insert(model.warnings.end(), warnings.begin(), warnings.end());
  recordRun(model, profiler, placement.device);
}

}  // namespace fibra
