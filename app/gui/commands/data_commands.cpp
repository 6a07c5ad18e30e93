#include "fibra/gui/commands/data_commands.hpp"

#include <QWidget>

#include "fibra/gui/dialogs/preparation_dialog.hpp"
#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/import/import_dialog.hpp"
#include "fibra/gui/import/row_lists.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/session/preferences.hpp"

namespace fibra::gui {
namespace {

ImportRequest withFiles(ImportRequest request, const QStringList& paths) {
  request.files.clear();
  for (const QString& path : paths) request.files.push_back(pathOf(path));
  return request;
}

}  // namespace

DataCommands::DataCommands(QWidget* window, Document& document, Jobs& jobs)
    : window_(window), document_(document), jobs_(jobs) {
  connect(&document, &Document::replaced, &loading_, &LatestTask::cancel);
  connect(&loading_, &LatestTask::failed, this, [this](const QString& reason) {
    showProblem(window_, "This data set cannot be prepared.", reason);
  });
}

void DataCommands::chooseAndImport() {
  FileList::choose(window_, [this](const QStringList& paths) { importTables(paths); });
}

void DataCommands::importTables(const QStringList& paths) {
  ImportRequest fresh = withFiles({}, paths);
  if (const int threads = threadsOf(preferredArguments()); threads > 0)
    fresh.arguments["threads"] = std::int64_t{threads};
  askToImport(fresh.files == unfinished_.files ? unfinished_ : fresh);
}

void DataCommands::importAgain(const Item& imported, bool otherFiles) {
  try {
    const ImportRequest request = parseImport(imported.recipe);
    if (otherFiles) {
      FileList::choose(window_, [this, request](const QStringList& paths) {
        askToImport(withFiles(request, paths));
      });
    } else {
      askToImport(request);
    }
  } catch (const std::exception& error) {
    showProblem(window_, "This import cannot be run again.", messageOf(error));
  }
}

void DataCommands::askToImport(const ImportRequest& start, const QString& failure) {
  ImportDialog::ask(window_, start, failure,
                    [this](const ImportRequest& request) { startImport(request); });
}

void DataCommands::startImport(const ImportRequest& request) {
  unfinished_ = request;
  const auto id = std::make_shared<JobId>();
  const auto work = [this, request, id](const Job& job) -> JobOutcome {
    try {
      const Item item = runImport(request, job);
      return {summaryOf(item), [this, id, item] {
                unfinished_ = {};
                emit runEnded(*id, document_.add(item));
              }};
    } catch (const std::exception& error) {
      job.throwIfStopped();
      const QString reason = messageOf(error);
      return {reason, [this, request, reason] { askToImport(request, reason); }, JobState::Failed};
    }
  };
  *id = jobs_.start(
      {JobKind::Import,
       "Import " + QString::fromStdU16String(request.files.front().filename().u16string())},
      work);
  emit runStarted(*id);
}

void DataCommands::prepare(const Preparation& step, const Item& data) {
  if (step.parameters.empty()) {
    startPreparation(step, data, {});
    return;
  }
  // The labels come with the bulk data, which may still be in the project's file.
  loading_.run([this, step, data](const Job& /*job*/) -> Completion {
    return [this, step, data, modes = data.tensor()->modes()] {
      askForPreparation(window_, step, data, modes, [this, step, data](const Arguments& chosen) {
        startPreparation(step, data, chosen);
      });
    };
  });
}

void DataCommands::startPreparation(const Preparation& step, const Item& data,
                                    const Arguments& arguments) {
  const auto id = std::make_shared<JobId>();
  const auto work = [this, key = step.key, data, arguments, id](const Job& job) -> JobOutcome {
    const Item result = runPreparation(key, data, arguments, job);
    return {summaryOf(result),
            [this, id, data, result] { emit runEnded(*id, document_.addBeneath(data, result)); }};
  };
  *id = jobs_.start({JobKind::Prepare, qt(step.title), data.id}, work);
  emit runStarted(*id);
}

}  // namespace fibra::gui
