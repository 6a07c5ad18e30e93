#include "fibra/operations/fit/rank_sweep.hpp"

#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/operations/fit/cp_parameters.hpp"
#include "fibra/operations/fit/fitting.hpp"

namespace fibra {

Operation asSweep(Operation fit, std::string key, std::string title) {
  fit.sweepOf = std::exchange(fit.key, std::move(key));
  fit.help = formatted(
      "Fit {} at several ranks, and suggest one. A project gets every rank, and another file that "
      "one.",
      std::exchange(fit.title, std::move(title)));
  std::erase_if(fit.inputs, [](const Input& input) { return input.role == "start"; });
  fit.jobTitle = [](const Call& call) {
    return "Rank sweep " + argument<std::string>(call.arguments, "ranks").value_or("");
  };
  return fit;
}

const Operation* findSweepOf(const Operation& fit) {
  const auto found = std::ranges::find(operations(), fit.key, &Operation::sweepOf);
  return found != operations().end() ? &*found : nullptr;
}

Parameter rankRangeParameter() {
  return ranksParameter("The lowest and the highest rank to try, such as 1-8.", "1-8");
}

std::pair<std::size_t, std::size_t> rankRangeOf(const Arguments& arguments) {
  constexpr std::size_t kMostSweptRanks = 200;
  const std::optional given = argument<std::string>(arguments, "ranks");
  if (!given) {
    const auto rank = static_cast<std::size_t>(argument<std::int64_t>(arguments, "rank").value());
    return {rank, rank};
  }
  std::string text = *given;
  if (const std::size_t dash = text.find("–"); dash != std::string::npos)
    text.replace(dash, 3, "-");
  const Shape ends = parseRanks(text, '-').value_or(Shape());
  if (ends.empty() || ends.size() > 2 || ends.front() > ends.back() ||
      ends.back() > cpParameters().front().maximum ||
      ends.back() - ends.front() >= kMostSweptRanks) {
    throw UsageError(
        formatted("Ranks (--ranks) must be the lowest and the highest of up to {} ranks, "
                  "such as 1-8, but is \"{}\".",
                  kMostSweptRanks, *given));
  }
  return {ends.front(), ends.back()};
}

Item sweepItem(SweepRun sweep, std::vector<ModelPtr> models, const Placement& placement,
               Profiler& profiler) {
  const std::size_t lowest = sweep.ranks.front().rank();
  const std::size_t highest = sweep.ranks.back().rank();
  for (SweptRank& each : sweep.ranks)
    each.run.profile.clear();  // The kernels' totals are the whole sweep's.
  std::vector<std::string> warnings = sweep.ranks[sweep.shownRank() - lowest].warnings;
  if (profiler.job().stop.stop_requested())
    warnings.push_back(formatted("The sweep was stopped, and ends at rank {}.", highest));
  std::string name = formatted(
      "{}, ranks {}–{}", methodName(*models.front(), sweep.ranks.front().run), lowest, highest);
  Item item = makeSweepItem(std::move(name), std::move(sweep), std::move(models));
  recordFit(item, placement, warnings, profiler);
  return item;
}

Item modelOfSweep(const Item& sweep, std::size_t rank) {
  const std::vector<ModelPtr> models = sweep.sweptModels();
  const std::vector<SweptRank>& ranks = sweep.record.sweep->ranks;
  const auto found = std::ranges::find(ranks, rank, &SweptRank::rank);
  if (found == ranks.end())
    throw Error(formatted("\"{}\" has no model of rank {}.", sweep.name, rank));
  Item item = fittedItem(models[found - ranks.begin()], found->run);
  item.parent = sweep.parent;
  item.warnings = found->warnings;
  if (rank == sweep.record.sweep->shownRank())
    item.annotations.componentNames = sweep.annotations.componentNames;
  item.recipe = sweep.recipe;
  item.recipe.operation = sweep.kind()->key;
  item.recipe.arguments.erase("ranks");
  item.recipe.arguments["rank"] = static_cast<std::int64_t>(rank);
  return item;
}

}  // namespace fibra
