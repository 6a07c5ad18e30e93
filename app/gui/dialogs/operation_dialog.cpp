#include "fibra/gui/dialogs/operation_dialog.hpp"

#include "fibra/gui/dialogs/decompose_inputs.hpp"
#include "fibra/gui/dialogs/input_ticks.hpp"
#include "fibra/gui/dialogs/preparation_inputs.hpp"
#include "fibra/gui/dialogs/product_inputs.hpp"
#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/session/item_facts.hpp"

namespace fibra::gui {
namespace {

/// The operations whose parameters need more than a field each.
DialogInputs* editorFor(const Call& call, const Modes& modes) {
  static const std::map<std::string, DialogInputs* (*)(const Modes&, const Arguments&)> editors{
      {"slice", makeSliceInputs}, {"reorder", makeReorderInputs}, {"label", makeLabelInputs}};
  const auto found = editors.find(call.operation->key);
  return found != editors.end() ? found->second(modes, call.arguments) : nullptr;
}

constexpr const char* kOther = "other";
constexpr const char* kTable = "table";

/// For an operation with a second input: adds a field that lists the data sets, and returns them.
std::vector<Item> offerOtherData(const CallQuestion& question, ParameterDialog::Setup& setup) {
  const Call& call = question.call;
  std::vector<Item> others;
  if (call.operation->inputs.size() < 2 || !call.operation->inputs[1].flag.empty()) return others;
  const Input& input = call.operation->inputs[1];
  Parameter choice{.name = kOther,
                   .type = ParameterType::Choice,
                   .label = input.label,
                   .help = input.help,
                   .required = true};
  for (const Item& item : question.project.items()) {
    if (item.dataFacts() == nullptr || item.id == call.first().id) continue;
    if (call.find(input.role) != nullptr && call.find(input.role)->id == item.id)
      setup.arguments[kOther] = std::to_string(others.size());
    choice.choices.push_back({std::to_string(others.size()), item.name});
    others.push_back(item);
  }
  setup.parameters.insert(setup.parameters.begin(), choice);
  return others;
}

void askForArguments(const CallQuestion& question) {
  const Call& call = question.call;
  const Operation& operation = *call.operation;
  ParameterDialog::Setup setup{
      .title = qt(operation.title),
      .introduction = qt(operation.help),
      .verb = "Apply",
      .parameters = {},
      .arguments = {},
      .inputs = editorFor(call, question.modes),
      .waiting = "Working out the result…",
      .verdictLines = operation.yield == Yield::Annotations && operation.estimate ? 5 : 2};
  if (operation.yield == Yield::Data)
    setup.introduction += " The result is a new data set beneath “" + qt(call.first().name) + "”.";
  for (Parameter& parameter : operation.parameters(call.arguments)) {
    if (parameter.type == ParameterType::Mode) parameter.choices = modeChoices(question.modes);
    if (setup.inputs == nullptr && !parameter.onlyPrints) setup.parameters.push_back(parameter);
  }
  if (setup.inputs == nullptr) setup.arguments = call.arguments;
  if (!operation.lists.empty() && operation.lists[0].name == kTable)
    setup.parameters.insert(setup.parameters.begin() + 1,
                            {kTable, ParameterType::File, "Table", operation.lists[0].help});
  if (operation.has("where"))
    setup.introduction += " To mark a region, first drag over it in Pattern.";
  const std::vector<Item> others = offerOtherData(question, setup);
  if (operation.group == "prepare" && operation.inputs.size() > 1 &&
      operation.inputs[1].flag.empty() && others.empty())
    return inform(question.parent, "There is no other data set.",
                  "Open or import the other one, and select this one again.");
  askWithEstimate(question, setup, [call, others](const Arguments& arguments) {
    Call chosen = call;
    chosen.arguments = arguments;
    if (const auto table = argument<std::string>(arguments, kTable)) {
      chosen.arguments.erase(kTable);
      chosen.lists[kTable] = {*table};
    }
    if (const auto other = argument<std::string>(arguments, kOther)) {
      chosen.arguments.erase(kOther);
      chosen.drop(call.operation->inputs[1].role);
      chosen.inputs.push_back({call.operation->inputs[1].role, others.at(std::stoul(*other))});
    }
    return chosen;
  });
}

}  // namespace

void askForCall(const CallQuestion& question) {
  const Operation& operation = *question.call.operation;
  if (operation.inputs.at(0).many) return askForManyInputs(question);
  if (operation.model != nullptr) return DecomposeInputs::ask(question);
  ProductInputs::offers(operation) ? ProductInputs::ask(question) : askForArguments(question);
}

void askWithEstimate(const CallQuestion& question, ParameterDialog::Setup setup,
                     const std::function<Call(const Arguments&)>& callFor) {
  setup.checkFor =
      [callFor, devices = question.devices,
       project = std::make_shared<const Project>(question.project)](const Arguments& arguments) {
        Call call = callFor(arguments);
        call.project = project;
        return [call, devices](const Job& job) { return estimateText(call, {*devices, job}); };
      };
  ParameterDialog::ask(
      question.parent, std::move(setup),
      [callFor, then = question.then](const Arguments& chosen) { then(callFor(chosen)); });
}

}  // namespace fibra::gui
