#include "fibra/gui/commands/operation_commands.hpp"

#include <QWidget>

#include "fibra/base/format.hpp"
#include "fibra/gui/dialogs/product_inputs.hpp"
#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/import/import_dialog.hpp"
#include "fibra/gui/import/row_lists.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/session/preferences.hpp"
#include "fibra/operations/cp_operation.hpp"
#include "fibra/operations/fit/rank_sweep.hpp"
#include "fibra/operations/repeat/repeat.hpp"

namespace fibra::gui {
namespace {

ImportRequest withFiles(ImportRequest request, const QStringList& paths) {
  request.files.clear();
  for (const QString& path : paths) request.files.push_back(pathOf(path));
  return request;
}

}  // namespace

OperationCommands::OperationCommands(QWidget* window, Document& document, Runner& runner)
    : window_(window), document_(document), runner_(runner) {
  connect(&document, &Document::replaced, &loading_, &LatestTask::cancel);
  connect(&loading_, &LatestTask::failed, this, [this](const QString& reason) {
    showProblem(window_, "That cannot be done with this item.", reason);
  });
}

void OperationCommands::askFor(const Call& call) {
  if (!call.operation->hasChoices()) {
    runner_.start(call);
    return;
  }
  // The labels may still be in the project's file.
  loading_.run([this, call](const Job& /*job*/) -> Completion {
    const auto* first = std::get_if<Item>(&call.inputs.at(0).operand);
    return [this, call, modes = first != nullptr ? first->modes() : Modes()] {
      askForCall({window_, document_.project(), call, modes, runner_.devices(),
                  [this](const Call& chosen) { runner_.start(chosen); }});
    };
  });
}

void OperationCommands::decompose(const Item& data, std::string_view operation) {
  Call call(operation, {data}, preferredArguments());
  call.arguments.merge(proposeCp(data).arguments);
  askFor(call);
}

void OperationCommands::multiply(const Item& data) {
  Call call = ProductInputs::usualCall(data);
  call.arguments = preferredArguments();
  askFor(call);
}

void OperationCommands::applyToOtherData(const Item& model) {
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

void OperationCommands::applyTo(const Item& model, const Item& data) {
  const Call call("apply", {model, data},
                  model.modelFacts()->run ? Arguments() : preferredArguments());
  loading_.run([this, call](const Job& job) -> Completion {
    return [this, fit = resolve(call, job)] { askFor(fit); };
  });
}

void OperationCommands::openRank(const Item& sweep, std::size_t rank) {
  loading_.run([this, sweep, rank](const Job& /*job*/) -> Completion {
    return [this, model = modelOfSweep(sweep, rank)] {
      const auto& items = document_.project().items();
      const auto known = std::ranges::find_if(items, [&](const Item& item) {
        return item.parent == model.parent && item.recipe == model.recipe &&
               item.kind() == model.kind() &&
               item.modelFacts()->weights == model.modelFacts()->weights;
      });
      const Item* data = document_.project().find(model.parent);
      emit itemWanted(known != items.end() ? known->id
                                           : runner_.add(model, data != nullptr ? *data : Item()));
    };
  });
}

void OperationCommands::replay(const Item& data) {
  chooseFilesToOpen(window_, "Choose the other files", {"All files (*)"},
                    data.record.table.has_value(), [this, data](const QStringList& paths) {
                      constexpr qsizetype kMostListed = 12;
                      Call call("replay", {data});
                      for (const QString& path : paths)
                        call.lists["with"].push_back(path.toStdString());
                      QStringList steps;
                      for (const Item& item : treeOf(data, document_.project())) {
                        if (findOperation(item.recipe.operation) != nullptr) steps << qt(item.name);
                      }
                      ask(window_,
                          QString("Make %1 again from the other files?")
                              .arg(qt(formatCount(steps.size(), "item", "items"))),
                          steps.mid(0, kMostListed).join('\n') +
                              (steps.size() > kMostListed
                                   ? "\nand " + countText(steps.size() - kMostListed) + " more"
                                   : QString()) +
                              "\n\nThe present ones stay as they are.",
                          {{"Replay", [this, call] { runner_.start(call); }}});
                    });
}

void OperationCommands::chooseAndImport() {
  FileList::choose(window_, [this](const QStringList& paths) { importTables(paths); });
}

void OperationCommands::importTables(const QStringList& paths) {
  ImportRequest fresh = withFiles({}, paths);
  if (const int threads = threadsOf(preferredArguments()); threads > 0)
    fresh.arguments["threads"] = std::int64_t{threads};
  askToImport(fresh.files == unfinished_.files ? unfinished_ : fresh);
}

void OperationCommands::importAgain(const Item& imported) {
  try {
    askToImport(parseImport(imported.recipe));
  } catch (const std::exception& error) {
    showProblem(window_, "This import cannot be run again.", messageOf(error));
  }
}

void OperationCommands::askToImport(const ImportRequest& start, const QString& failure) {
  ImportDialog::ask(window_, start, failure,
                    [this](const ImportRequest& request) { startImport(request); });
}

void OperationCommands::startImport(const ImportRequest& request) {
  unfinished_ = request;
  const auto askAgain = [this, request](const std::exception& error) {
    const QString reason = messageOf(error);
    return JobOutcome{reason, [this, request, reason] { askToImport(request, reason); },
                      JobState::Failed};
  };
  runner_.start(Call(recipeOf(request)),
                {.onFailure = askAgain, .onAdded = [this](ItemId /*id*/) { unfinished_ = {}; }});
}

}  // namespace fibra::gui
