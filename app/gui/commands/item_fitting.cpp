#include <QWidget>
#include <algorithm>

#include "fibra/base/list_text.hpp"
#include "fibra/gui/commands/item_commands.hpp"
#include "fibra/gui/dialogs/decompose_inputs.hpp"
#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/operations/data/prepare_operation.hpp"
#include "fibra/operations/models/cells.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra::gui {
namespace {

JobOutcome outcomeOf(const Item& result, bool stopped) {
  const FitRun& run = *result.modelFacts()->run;
  const QString summary =
      result.sweep ? QString("rank %1 is suggested%2")
                         .arg(result.sweep->suggestedRank)
                         .arg(stopped ? ", of those finished" : "")
                   : QString("fit %1; %2")
                         .arg(numberText(run.fit, 4),
                              stopped ? "the model so far is kept" : qt(describeStop(run)));
  return {summary, {}, stopped ? JobState::Stopped : JobState::Finished};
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
    if (shared) keys.push_back(modeKey(data, n));
  }
  return joinList(std::span(keys).subspan(keys.size() == data.size() ? 1 : 0));
}

Item without(const Item& data, const Slices& place, const Job& job) {
  const Modes modes = modesOf(data);
  Cell cell(place.size());
  std::ranges::transform(place, cell.begin(), &Slice::index);
  if (place.size() > 1) {
    Item rest = runPreparation("drop-entry", data, {{"cell", cellText(modes, cell)}}, job);
    rest.name = data.name + ", without " + cellText(modes, cell);
    return rest;
  }
  const Mode& mode = modes[place[0].mode];
  const std::string label = mode.label(cell[0]);
  Item rest = runPreparation(
      "slice", data, {{"mode", modeKey(modes, place[0].mode)}, {"drop", joinList({&label, 1})}},
      job);
  rest.name =
      data.name + ", without " + (mode.labels ? "" : mode.title(place[0].mode) + " = ") + label;
  return rest;
}

}  // namespace

void ItemCommands::decompose(const Item& data, const Arguments& arguments) {
  askToFit(arguments.empty() ? FitRequest::proposedFor(data)
                             : FitRequest{FitKind::Cp, data, arguments});
}

// The modes' names come with the bulk data, which may still be in the project's file.
void ItemCommands::askToFit(const FitRequest& request) {
  loading_.run([this, request](const Job& /*job*/) -> Completion {
    return [this, request, modes = modesOf(request.data)] { showDialog(request, modes); };
  });
}

void ItemCommands::showDialog(const FitRequest& request, const Modes& modes) {
  DecomposeInputs::ask(window_, document_.project(), request, modes, devices_,
                       [this](const FitRequest& chosen) { startFit(chosen); });
}

void ItemCommands::startFit(const FitRequest& request) {
  const auto fits = std::make_shared<Shared<std::vector<double>>>();
  const auto id = std::make_shared<JobId>();
  const auto work = [this, request, fits, id, devices = devices_](const Job& job) {
    Item result = request.run(*devices, job, [&](std::size_t, std::span<const double> now) {
      fits->edit([&](std::vector<double>& shown) {
        shown.resize(now.size());  // Shrinks when a new start begins.
        shown.back() = now.back();
      });
    });
    const bool stopped = job.stop.stop_requested();
    if (result.profile && !result.cluster) devices->addCeilings(*result.profile);
    JobOutcome outcome = outcomeOf(result, stopped);
    outcome.apply = [this, id, data = request.data, result] {
      emit runEnded(*id, document_.addBeneath(data, result));
    };
    return outcome;
  };
  const auto again = [this, request](Arguments answer) {
    FitRequest answered = request;
    answer.merge(answered.arguments);
    answered.arguments = std::move(answer);
    startFit(answered);
  };
  *id = jobs_.start({JobKind::Decompose, request.title(), request.data.id, fits},
                    askingAboutPort(work, again));
  emit runStarted(*id);
}

void ItemCommands::applyToOtherData(const Item& model) {
  std::vector<Item> candidates;
  Parameter choice{.name = "data",
                   .type = ParameterType::Choice,
                   .label = "Data set",
                   .help = "It has as many modes as the model, in the same order.",
                   .required = true};
  for (const Item& item : document_.project().items()) {
    if (item.dataFacts() == nullptr || item.id == model.parent ||
        item.shape.size() != model.shape.size())
      continue;
    choice.choices.push_back({std::to_string(candidates.size()), item.name});
    candidates.push_back(item);
  }
  if (candidates.empty()) {
    inform(window_, "There is no other data set with as many modes.",
           "Open or import the new data, and select this model again.");
  } else if (candidates.size() == 1) {
    applyTo(model, candidates[0]);
  } else {
    ParameterDialog::ask(
        window_,
        {"Apply to other data",
         QString("Find the components of “%1” in other data.").arg(qt(model.name)),
         "Next…",
         {choice}},
        [this, model, candidates](const Arguments& chosen) {
          applyTo(model, candidates[std::stoul(argument<std::string>(chosen, "data").value())]);
        });
  }
}

void ItemCommands::applyTo(const Item& model, const Item& data) {
  loading_.run([this, model, data](const Job& /*job*/) -> Completion {
    const Modes modes = modesOf(data);
    FitRequest request = FitRequest::startingFrom(model, data);
    request.arguments["fixed"] = sharedModes(modesOf(model), modes);
    return [this, request, modes] { showDialog(request, modes); };
  });
}

void ItemCommands::leaveOut(const Item& model, const Item& data, const Slices& place) {
  const auto work = [this, place, before = FitRequest::repeating(model, data, document_.project()),
                     devices = devices_](const Job& job) {
    FitRequest request = before;
    request.data = without(before.data, place, job);
    if (request.data.shape != before.data.shape && !request.arguments.contains("fixed"))
      request.dropStart();
    const bool nowUnknown =
        request.data.dataFacts()->absentUnknown && !before.data.dataFacts()->absentUnknown;
    if (nowUnknown) request.arguments["absent"] = "unknown";
    // A method that does not suit what is left gives its reason in the dialog.
    bool suits = true;
    try {
      request.estimate(*devices);
    } catch (const Error&) {
      suits = false;
    }
    const auto goOn = [this, request, suits, source = before.data] {
      FitRequest placed = request;
      placed.data = *document_.project().find(document_.addBeneath(source, request.data));
      suits ? startFit(placed) : askToFit(placed);
    };
    return JobOutcome{qt(request.data.name), goOn};
  };
  jobs_.start({JobKind::Prepare, "Leave out", data.id}, work);
}

void ItemCommands::openRank(const Item& sweep, std::size_t rank) {
  loading_.run([this, sweep, rank](const Job& /*job*/) -> Completion {
    return [this, model = modelOfSweep(sweep, rank)] {
      const auto& items = document_.project().items();
      const auto known = std::ranges::find_if(items, [&](const Item& item) {
        return item.parent == model.parent && item.recipe == model.recipe && item.isCpModel() &&
               item.modelFacts()->weights == model.modelFacts()->weights;
      });
      emit itemWanted(known != items.end() ? known->id : document_.add(model));
    };
  });
}

}  // namespace fibra::gui
