#include "fibra/operations/data/prepare_operation.hpp"

#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/operations/data/preparation_step.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

/// Up to this size, an estimate tries the step.
constexpr std::uint64_t kMostEntriesTried = 20'000'000;

const std::vector<PreparationStep>& allSteps() {
  static const std::vector<PreparationStep> steps = [] {
    std::vector<PreparationStep> all = cellSteps();
    all.push_back(permuteStep());
    for (PreparationStep& step : modeSteps()) all.push_back(std::move(step));
    for (PreparationStep& step : valueSteps()) all.push_back(std::move(step));
    return all;
  }();
  return steps;
}

/// Of a part's indices, in the whole. Empty if they are the same. A part of a mode without labels
/// is labelled with its former numbers.
std::vector<Index> placesIn(const Mode& part, const Mode& whole) {
  if (!part.labels || (whole.labels && !labelsDiffer(part, whole))) return {};
  if (whole.labels) return matchIndices(part, whole);
  std::vector<Index> places;
  for (const std::string& label : *part.labels)
    places.push_back(static_cast<Index>(std::strtoul(label.c_str(), nullptr, 10) - 1));
  return places;
}

Outcome runStep(const PreparationStep& step, const Call& call, const Job& job) {
  const Item& data = call.first();
  const TensorPtr tensor = data.tensor(job);
  Profiler profiler(job);
  job.report({.activity = call.operation->title});
  Prepared prepared = [&] {
    const TraceScope scope(profiler.job().trace, {.name = call.operation->title});
    const StopScope stoppable(job.stop);
    return step.run({*tensor, call.arguments, profiler.job(), &call});
  }();
  job.throwIfStopped();

  Item item = makeDataItem(formatted("{}, {}", data.name, prepared.how),
                           std::make_shared<const SparseTensor>(std::move(prepared.result.tensor)),
                           {.format = "Prepared"});
  item.annotations.credit = data.annotations.credit;
  item.addAttributes(prepared.attributes);
  if (tensor->absentUnknown() && prepared.addsUp)
    item.warnings.emplace_back("Only the known cells were counted.");
  recordRun(item, profiler, "");
  return {{item}};
}

}  // namespace

std::vector<Operation> preparations() {
  std::vector<Operation> all;
  for (const PreparationStep& step : allSteps()) {
    const auto tryOut = [&step](const Call& call, const Context& context) {
      Estimate estimate;
      if (call.first().dataFacts()->statistics.entries > kMostEntriesTried) return estimate;
      const Item result = runStep(step, call, context.job).items[0];
      estimate.shape = result.shape;
      estimate.entries = result.dataFacts()->statistics.entries;
      return estimate;
    };
    all.push_back(
        {.key = step.key,
         .title = step.title,
         .help = step.help,
         .group = "prepare",
         .made = "prepared",
         .inputs = {{"INPUT"}},
         .parameters = [&step](const Arguments&) { return step.parameters; },
         .yield = Yield::Data,
         .keepsLabels = step.labels == PreparationStep::Labels::Kept,
         .estimate = tryOut,
         .run = [&step](const Call& call,
                        const Context& context) { return runStep(step, call, context.job); }});
    if (step.other) all.back().inputs.push_back(*step.other);
    if (step.resolve != nullptr) all.back().resolve = step.resolve;
  }
  return all;
}

OriginalUnits::OriginalUnits(const Item& data, const Project& project, const Job& job) {
  const Item* item = &data;
  // A project file can come from anywhere, and its parents might form a ring.
  while (links_.size() < project.items().size()) {
    const auto step =
        std::ranges::find(allSteps(), item->recipe.operation,
                          [](const PreparationStep& each) { return std::string_view(each.key); });
    if (step == allSteps().end() || step->values == PreparationStep::Values::Changed) break;
    const Item* before = project.find(item->parent);
    if (before == nullptr || before->dataFacts() == nullptr ||
        before->shape.size() != item->shape.size())
      throw Error(
          formatted("\"{}\" was prepared from data that is not in the project, so its original "
                    "units are unknown.",
                    item->name));
    Link& link = links_.emplace_back();
    const Modes modes = item->modes();
    const Modes wider = before->modes();
    for (std::size_t n = 0; n < modes.size(); ++n)
      link.places.push_back(step->labels == PreparationStep::Labels::Kept
                                ? placesIn(modes[n], wider[n])
                                : std::vector<Index>());
    if (step->values == PreparationStep::Values::Scaled)
      link.undo = step->run({*before->tensor(job),
                             completeArguments(step->parameters, item->recipe.arguments), job})
                      .result.undo;
    item = before;
  }
  if (!std::ranges::any_of(links_, [](const Link& link) { return link.undo != nullptr; }))
    throw Error(
        formatted("\"{}\" was not scaled, or not since a step that cannot be undone.", data.name));
}

double OriginalUnits::operator()(std::span<const Index> cell, double value) const {
  std::vector<Index> place(cell.begin(), cell.end());
  for (const Link& link : links_) {
    if (link.undo) value = link.undo(place, value);
    for (std::size_t n = 0; n < place.size(); ++n) {
      if (!link.places[n].empty()) place[n] = link.places[n][place[n]];
    }
  }
  return value;
}

}  // namespace fibra
