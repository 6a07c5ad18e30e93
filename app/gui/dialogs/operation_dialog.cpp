#include "fibra/gui/dialogs/operation_dialog.hpp"

#include "fibra/gui/dialogs/decompose_inputs.hpp"
#include "fibra/gui/dialogs/preparation_inputs.hpp"
#include "fibra/gui/dialogs/product_inputs.hpp"
#include "fibra/gui/session/item_facts.hpp"

namespace fibra::gui {
namespace {

/// The operations whose parameters need more than a field each.
DialogInputs* editorFor(const Operation& operation, const Modes& modes) {
  static const std::map<std::string, DialogInputs* (*)(const Modes&)> editors{
      {"slice", makeSliceInputs}, {"reorder", makeReorderInputs}, {"label", makeLabelInputs}};
  const auto found = editors.find(operation.key);
  return found != editors.end() ? found->second(modes) : nullptr;
}

void askForArguments(const CallQuestion& question) {
  const Call& call = question.call;
  const Operation& operation = *call.operation;
  ParameterDialog::Setup setup{.title = qt(operation.title),
                               .introduction = qt(operation.help),
                               .verb = "Apply",
                               .parameters = {},
                               .arguments = call.arguments,
                               .inputs = editorFor(operation, question.modes),
                               .waiting = "Working out the result…",
                               .verdictLines = 2};
  if (operation.yield == Yield::Data)
    setup.introduction += " The result is a new data set beneath “" + qt(call.first().name) + "”.";
  for (Parameter& parameter : operation.parameters(call.arguments)) {
    if (parameter.type == ParameterType::Mode) parameter.choices = modeChoices(question.modes);
    if (setup.inputs == nullptr && !parameter.onlyPrints) setup.parameters.push_back(parameter);
  }
  askWithEstimate(question, setup, [call](const Arguments& arguments) {
    Call chosen = call;
    chosen.arguments = arguments;
    return chosen;
  });
}

}  // namespace

void askForCall(const CallQuestion& question) {
  const Operation& operation = *question.call.operation;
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
