#include <map>

#include "fibra/base/error_text.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/decompose/diagnostics/match.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/operations/findings/attributes.hpp"
#include "fibra/operations/repeat/amendments.hpp"
#include "fibra/operations/repeat/repeat.hpp"

namespace fibra {
namespace {

/// A component keeps its name if it matches so well.
constexpr double kSameComponent = 0.7;

Call sourceCall(const Item& root, std::span<const std::string> files) {
  if (files.empty()) throw UsageError("Name the other files, with --with.");
  if (root.recipe.operation == "import") {
    Call call(recipeToRepeat(root));
    call.lists["table"].assign(files.begin(), files.end());
    return call;
  }
  if (root.recipe.operation != "read" || root.dataFacts() == nullptr)
    throw Error(formatted("\"{}\" is no data set from a file. Replay the one that it lies beneath.",
                          root.name));
  if (files.size() > 1)
    throw UsageError(formatted("\"{}\" was read from one file, so it takes one.", root.name));
  Call call(root.recipe);
  call.text = files[0];
  return call;
}

/// Returns how many were not found again.
std::size_t carryNames(const Item& old, Item& now, const Job& job) {
  const std::vector<std::string>& names = old.annotations.componentNames;
  std::size_t lost = names.size() - std::ranges::count(names, "");
  if (lost == 0 || !old.isCpModel()) return lost;
  const CpPtr model = now.modelAs<CpModel>();
  ModelMatch match;
  failureOf([&] { match = matchModels(*old.modelAs<CpModel>(), *model, {}, job); });
  now.annotations.componentNames.assign(model->rank(), "");
  for (const MatchedPair& pair : match.pairs) {
    // Other data can have another size, so the weights do not count.
    double likeness = 1;
    for (const std::optional<double>& cosine : pair.cosines)
      likeness *= std::abs(cosine.value_or(1));
    if (pair.first >= names.size() || names[pair.first].empty() || likeness < kSameComponent)
      continue;
    now.annotations.componentNames[pair.second] = names[pair.first];
    --lost;
  }
  return lost;
}

class Replay {
 public:
  Replay(const Call& call, const Context& context)
      : source_(*call.project),
        project_(source_),
        old_(treeOf(call.first(), source_)),
        context_(context) {}

  Outcome on(std::span<const std::string> files, bool planOnly) {
    const Call first = sourceCall(old_[0], files);
    for (const Item& item : old_) {
      const Operation* operation = findOperation(item.recipe.operation);
      if (operation == nullptr) continue;  // It came with another, or from a file.
      std::string problem;
      if (!planOnly && &item == old_.data()) {
        repeat(item, first);
      } else if (!planOnly) {
        problem = failureOf([&] { repeat(item, callBeneath(item)); }).value_or("");
      }
      context_.job.throwIfStopped();
      if (!problem.empty()) warn(item, "was not made. " + problem);
      const std::string& name = made_.contains(item.id) ? names_.at(made_.at(item.id)) : item.name;
      rows_.push_back({name, operation->title,
                       planOnly ? Datum() : Datum(problem.empty() ? 1.0 : 0.0), problem});
    }
    for (const auto& [before, now] : made_)
      warnOfLostAttributes(*source_.find(before), *project_.find(now));
    using enum Column::Type;
    const std::size_t count = rows_.size();
    outcome_.table = tableOf({{"item", "Item", Label},
                              {"step", "Step", Label},
                              {"done", "Done", Truth},
                              {"problem", "Problem", Label}},
                             rows_);
    outcome_.table->caption =
        planOnly ? formatCount(count, "step", "steps") + " would run."
                 : formatted("{} of {} ran.", made_.size(), formatCount(count, "step", "steps"));
    if (!planOnly && made_.size() < count) outcome_.shortfall = "Only " + outcome_.table->caption;
    for (const Item& item : project_.items()) {
      if (names_.contains(item.id)) outcome_.tree.emplace_back(item).name = names_.at(item.id);
    }
    return std::move(outcome_);
  }

 private:
  void warn(const Item& item, const std::string& what) {
    outcome_.report.warnings.push_back(formatted("\"{}\" {}", item.name, what));
  }

  ItemId add(const Item& item) {
    const ItemId id = project_.add(item);
    names_[id] = item.name;
    return id;
  }

  Call callBeneath(const Item& item) const {
    Call call = callOf(item, source_);
    for (Given& given : call.inputs) {
      Item* input = std::get_if<Item>(&given.operand);
      if (input == nullptr || std::ranges::count(old_, input->id, &Item::id) == 0) continue;
      if (!made_.contains(input->id)) throw Error(formatted("It needs \"{}\".", input->name));
      *input = *project_.find(made_.at(input->id));
    }
    return call;
  }

  Outcome runStep(Call call, const std::string& name) const {
    const auto report = [&](const Progress& progress) {
      context_.job.report({name + ": " + progress.activity,
                           (static_cast<double>(rows_.size()) + progress.fraction.value_or(0)) /
                               static_cast<double>(old_.size())});
    };
    call.project = std::make_shared<const Project>(project_);
    Outcome outcome =
        run(call, {context_.devices, {context_.job.stop, report, context_.job.trace}});
    context_.job.throwIfStopped();
    return outcome;
  }

  void repeat(const Item& old, const Call& call) {
    Outcome outcome = runStep(call, old.name);
    Item& result = outcome.items.at(outcome.items.size() - 1);
    result.viewState = old.viewState;
    // A name that was not made of its data's may be the user's own.
    if (const Item* parent = source_.find(old.parent);
        parent != nullptr && !old.name.starts_with(parent->name))
      result.name = old.name;
    if (const std::size_t lost = carryNames(old, result, context_.job); lost > 0)
      warn(old, formatted("has {} that did not come again.",
                          formatCount(lost, "named component", "named components")));
    ItemId id = outcome.items.front().parent;
    for (Item& item : outcome.items) {
      item.parent = id;
      id = add(item);
    }
    made_[old.id] = id;
    for (const auto& [model, data] : outcome.companions) add(model);
    if (const Item* parent = source_.find(old.parent)) amendFrom(old, *parent);
    amendFrom(old, old);
    context_.job.throwIfStopped();
  }

  /// Repeats the holder's amendments that were run on `old`.
  void amendFrom(const Item& old, const Item& holder) {
    for (const Recipe& step : holder.annotations.amendments) {
      const Item* subject = subjectOf(step, holder, source_);
      if (subject == nullptr || subject->id != old.id) continue;
      Call amend(step);
      amend.inputs = {{amend.operation->inputs.at(0).role, *project_.find(made_.at(old.id))}};
      if (const auto failure = failureOf([&] {
            const Item amended = runStep(amend, old.name).amended.value();
            project_.annotate(amended.id, amended.annotations);
          }))
        warn(holder, formatted("lacks what {} gave it. {}", step.operation, *failure));
    }
  }

  /// Such as the clusters of a model that has been deleted.
  void warnOfLostAttributes(const Item& old, const Item& now) {
    const ModeAttributes before = old.attributes();
    const ModeAttributes after = inheritedAttributes(project_.lineageOf(now));
    for (std::size_t n = 0; n < std::min(before.size(), after.size()); ++n) {
      for (const AttributePtr& each : before[n]) {
        if (!findAttribute(after[n], each->name))
          warn(old, formatted("has the attribute \"{}\", which was not made again.", each->name));
      }
    }
  }

  const Project& source_;
  Project project_;
  std::vector<Item> old_;
  const Context& context_;
  std::map<ItemId, ItemId> made_;
  std::map<ItemId, std::string>
      names_;  ///< Of the new items, without a number to tell them from the old.
  TableRows rows_;
  Outcome outcome_;
};

}  // namespace

std::vector<Item> treeOf(const Item& root, const Project& project) {
  std::vector tree{root};
  for (const Item& item : project.items()) {
    if (item.id != root.id && std::ranges::count(project.lineageOf(item), root.id, &Item::id) > 0)
      tree.push_back(item);
  }
  return tree;
}

Operation replayOperation() {
  const auto parameters = [](const Arguments&) {
    return std::vector<Parameter>{{.name = "plan-only",
                                   .type = ParameterType::Flag,
                                   .label = "Plan only",
                                   .help = "List the steps, and run none.",
                                   .defaultValue = false,
                                   .onlyPrints = true},
                                  threadsParameter()};
  };
  return {.key = "replay",
          .title = "Replay",
          .help = "Run all that lies beneath a data set again, on other files.",
          .inputs = {{"PROJECT", "PROJECT.fibra:ITEM, or a project with one data set from a file.",
                      Accepts::Recipe, Kept::Not}},
          .lists = {{"with", "FILE", "The files that take the place of its own.", false, true}},
          .parameters = parameters,
          .yield = Yield::Tree,
          .keys = {{"rows",
                    "For each `item`: its `step`, whether it was `done`, and else the `problem`"}},
          .run = [](const Call& call, const Context& context) {
            if (!call.project)
              throw UsageError("Only a project has steps to replay. Name a .fibra file.");
            return Replay(call, context)
                .on(call.list("with"), argument<bool>(call.arguments, "plan-only").value());
          }};
}

}  // namespace fibra
