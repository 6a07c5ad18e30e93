#include "fibra/operations/fit/refitting.hpp"

#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/operations/cp_operation.hpp"
#include "fibra/operations/models/beside_data.hpp"
#include "fibra/operations/models/cells.hpp"
#include "fibra/prepare/selection.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

const Operation* fitThatMade(const Item& model) {
  const Operation* operation = findOperation(model.recipe.operation);
  return operation != nullptr && operation->model != nullptr ? operation : nullptr;
}

/// Those that take the place of the model's own arguments, and so have no defaults.
std::vector<Parameter> overriding(std::initializer_list<std::string_view> names) {
  std::vector<Parameter> table = cpParameters();
  std::erase_if(table,
                [&](const Parameter& row) { return std::ranges::count(names, row.name) == 0; });
  for (Parameter& row : table) row.defaultValue.reset();
  return table;
}

/// With the options of the model or, for one that was read, those that suit the data.
Call startingFrom(const Item& model, const Item& data, Arguments arguments) {
  const ModelFacts& facts = *model.modelFacts();
  Call call(facts.kind->key, {data, model},
            fitThatMade(model) != nullptr ? model.recipe.arguments : proposeCp(data).arguments);
  if (data.id != model.parent && data.dataFacts()->absentUnknown)
    call.arguments["absent"] = "unknown";
  for (const char* name : {"init", "starts", "split-half"}) call.arguments.erase(name);
  std::string ranks;
  for (const Index rank : facts.ranks) ranks += formatted("{}{}", ranks.empty() ? "" : ",", rank);
  arguments.insert({{"rank", std::int64_t{facts.ranks.front()}}, {"ranks", ranks}});
  arguments.merge(call.arguments);
  std::erase_if(arguments, [&](const auto& each) { return !call.operation->has(each.first); });
  call.arguments = std::move(arguments);
  return call;
}

/// The modes in which the model knows most of the data's labels, or else has its length. If that is
/// all, the first is left free.
std::string sharedModes(const Modes& model, const Modes& data) {
  std::vector<std::string> keys;
  for (std::size_t n = 0; n < data.size(); ++n) {
    const bool shared =
        labelsDiffer(data[n], model[n])
            ? 2 * std::ranges::count(matchIndices(data[n], model[n]), kNoIndex) < data[n].length
            : model[n].length == data[n].length;
    if (shared) keys.push_back(prepare::modeKey(data, n));
  }
  return joinList(std::span(keys).subspan(keys.size() == data.size() ? 1 : 0));
}

/// One label for each mode names an entry, and any others name slices.
Item without(const Item& data, std::span<const std::string> texts, const Job& job) {
  if (texts.empty()) throw UsageError("Name a slice to leave out, with --without.");
  const Modes modes = data.modes();
  std::map<std::size_t, std::vector<std::string>> dropped;
  for (const std::string& text : texts) {
    const auto [mode, index] = parseSlices(modes, {&text, 1}).front();
    dropped[mode].push_back(modes[mode].label(index));
  }
  const bool isEntry =
      texts.size() > 1 && texts.size() == modes.size() && dropped.size() == modes.size();
  if (!isEntry && dropped.size() > 1)
    throw UsageError("Leave out slices of one mode, or an entry with one --without for each mode.");
  std::vector<std::string> labels;
  for (const auto& [mode, own] : dropped) labels.insert(labels.end(), own.begin(), own.end());
  const std::size_t mode = dropped.begin()->first;
  const std::string list = joinList(labels);
  const Call step =
      isEntry ? Call("drop-entry", {data}, {{"cell", list}})
              : Call("slice", {data}, {{"mode", prepare::modeKey(modes, mode)}, {"drop", list}});
  const Devices none(nullptr, {});
  Item rest = run(step, {none, job}).items.back();
  rest.name = data.name + ", without " +
              (isEntry || modes[mode].labels ? "" : modes[mode].title(mode) + " = ") + list;
  return rest;
}

Call leaveOut(Call asked, const Job& job) {
  const Item& model = asked.first();
  if (fitThatMade(model) == nullptr || !asked.project)
    throw Error(
        formatted("\"{}\" was not fitted in a project, so there is no fit to repeat.", model.name));
  Call call = callOf(model, *asked.project, IfGone::DropOptional);
  const Item data = call.first();
  const Item rest = without(data, asked.list("without"), job);
  call.inputs[0].operand = rest;
  call.inputs[0].source = data;
  if (rest.shape != data.shape && !call.arguments.contains("fixed")) {
    call.drop("start");
    call.arguments.erase("init");
  }
  if (rest.dataFacts()->absentUnknown && !data.dataFacts()->absentUnknown)
    call.arguments["absent"] = "unknown";
  asked.arguments.merge(call.arguments);
  call.arguments = std::move(asked.arguments);
  return call;
}

}  // namespace

Operation continueOperation() {
  return {.key = "continue",
          .title = "Continue the run",
          .help = "Fit on from a model, with its own options.",
          .inputs = {modelInput(), dataBesideModel()},
          .parameters =
              [](const Arguments&) { return overriding({"iters", "tol", "device", "threads"}); },
          .yield = Yield::Model,
          .resolve =
              [](const Call& call, const Job& /*job*/) {
                Call next = startingFrom(call.first(), dataOfModel(call), call.arguments);
                if (!call.project || !call.first().recipe.lists.contains("roles")) return next;
                for (const Given& given :
                     callOf(call.first(), *call.project, IfGone::DropOptional).inputs) {
                  if (given.role == "couple") next.inputs.push_back(given);
                }
                return next;
              }};
}

Operation applyOperation() {
  const auto holdShared = [](const Call& call, const Job& /*job*/) {
    const Item& model = call.first();
    const Item& data = *call.find("INPUT");
    model.expect(CpModel::kKind);
    if (data.shape.size() != model.shape.size())
      throw Error(formatted("The model has {} modes, but \"{}\" has {}.", model.shape.size(),
                            data.name, data.shape.size()));
    Arguments arguments = call.arguments;
    const std::string shared = sharedModes(model.modes(), data.modes());
    if (!shared.empty()) arguments.try_emplace("fixed", shared);
    if (!arguments.contains("fixed"))
      throw Error(formatted("\"{}\" has no mode with the model's labels or length.", data.name));
    if (data.dataFacts()->absentUnknown) arguments["absent"] = "unknown";
    Call fit = startingFrom(model, data, arguments);
    fit.arguments.erase("couple-weights");
    return fit;
  };
  return {
      .key = "apply",
      .title = "Apply to other data",
      .help =
          "Find a CP model's components in other data. The modes that the two share stay fixed.",
      .inputs = {modelInput(), {"INPUT"}},
      .parameters =
          [](const Arguments&) { return overriding({"fixed", "iters", "device", "threads"}); },
      .yield = Yield::Model,
      .resolve = holdShared};
}

Operation refitOperation() {
  return {.key = "refit",
          .title = "Leave out and fit again",
          .help = "Repeat a project's fit without some slices or an entry of its data.",
          .inputs = {modelInput()},
          .lists = {{"without", "MODE=LABEL",
                     "A slice to leave out. It can be repeated within a mode. One for each mode "
                     "names an entry."}},
          .parameters = [](const Arguments&) { return overriding({"device", "threads"}); },
          .yield = Yield::Model,
          .resolve = leaveOut};
}

}  // namespace fibra
