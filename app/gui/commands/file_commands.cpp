#include "fibra/gui/commands/file_commands.hpp"

#include <QFileInfo>
#include <algorithm>

#include "fibra/gui/dialogs/parameter_dialog.hpp"
#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/input_files.hpp"
#include "fibra/project/source_paths.hpp"
#include "fibra/table/preview.hpp"

namespace fibra::gui {
namespace {

constexpr const char* kDataPatterns =
    "*.tns *.sptensor *.tensor *.ktensor *.ktns *.mtx *.smtx *.npy *.npz *.mat *.h5 *.hdf5 *.h5ad "
    "*.bsp *.bin *.txt *.gz";

QString nameOf(const QString& path) { return QFileInfo(path).fileName(); }

/// Whether stopping all jobs would lose a result or a file.
bool hasWorkToLose(const Jobs& jobs) {
  return std::ranges::any_of(jobs.all(), [](const auto& entry) {
    const JobStatus& job = entry.second;
    return job.active() && (job.makesResult() || job.kind == JobKind::Export);
  });
}

/// The selected data set if it has the model's shape, or else the only one that has.
const Item* dataFor(const Item& model, const Document& document) {
  const Item* selected = document.project().find(document.selected());
  if (selected != nullptr && selected->modelFacts() != nullptr)
    selected = document.project().find(selected->parent);
  std::vector<const Item*> alike;
  for (const Item& item : document.project().items()) {
    if (item.dataFacts() == nullptr || item.shape != model.shape) continue;
    if (&item == selected) return selected;
    alike.push_back(&item);
  }
  return alike.size() == 1 ? alike.front() : nullptr;
}

}  // namespace

FileCommands::FileCommands(QWidget* window, Document& document, Jobs& jobs, Runner& runner)
    : window_(window), document_(document), jobs_(jobs), runner_(runner) {
  connect(&document, &Document::replaced, this, [this] { unplaced_.clear(); });
  connect(&jobs, &Jobs::ended, this, [this](const JobStatus& job) {
    if (!jobs_.anyActive(JobKind::Open)) placeModels();
    if (job.kind != JobKind::Save) return;
    const Completion waiting = std::exchange(afterSave_, {});
    if (waiting && job.state == JobState::Finished) waiting();
  });
}

void FileCommands::newProject() {
  confirmLeaving([this] {
    jobs_.abandonAll();
    document_.replace({});
  });
}

void FileCommands::chooseAndOpen() {
  chooseFilesToOpen(window_, "Open",
                    {QString("Projects, data, models and tables (*.fibra %1 %2)")
                         .arg(kDataPatterns, kTablePatterns),
                     "All files (*)"},
                    true, [this](const QStringList& paths) { open(paths); });
}

void FileCommands::chooseAndOpenWithOptions() {
  chooseFilesToOpen(window_, "Open with options",
                    {QString("Data and models (%1)").arg(kDataPatterns), "All files (*)"}, false,
                    [this](const QStringList& paths) { openWithOptions(paths.first()); });
}

void FileCommands::chooseModelFor(const Item& data) {
  chooseFilesToOpen(window_, "Open a model beside " + qt(data.name),
                    {"Models (*.ktensor *.ktns *.npz *.mat *.tns *.txt *.gz)", "All files (*)"},
                    false,
                    [this, data](const QStringList& paths) { read({paths.first(), {}, data}); });
}

void FileCommands::open(const QStringList& paths) {
  QStringList projects;
  QStringList tables;
  QStringList others;
  for (const QString& path : paths) {
    (path.endsWith(".fibra", Qt::CaseInsensitive) ? projects
     : table::looksLikeTable(pathOf(path))        ? tables
                                                  : others)
        << QFileInfo(path).absoluteFilePath();
  }
  const auto readOthers = [this, others, tables] {
    for (const QString& path : others) read({path});
    if (!tables.isEmpty()) emit tablesChosen(tables);
  };
  if (projects.size() > 1) {
    showProblem(window_, "Nothing was opened.",
                "A window holds one project at a time. Choose one of them.");
  } else if (projects.isEmpty()) {
    readOthers();
  } else {
    openProjectFile(projects.first(), readOthers);
  }
}

void FileCommands::openWithOptions(const QString& path, const Arguments& arguments) {
  if (table::looksLikeTable(pathOf(path))) {
    emit tablesChosen({path});
    return;
  }
  std::vector<Parameter> all(readParameters().begin(), readParameters().end());
  // A name that the file lacks brings up the list of those that it has.
  std::ranges::find(all, "array", &Parameter::name)->help += " Type ? to pick from a list.";
  ParameterDialog::ask(window_,
                       {"Open with options", "How should " + nameOf(path) + " be read?", "Open",
                        all, arguments, false},
                       [this, path](const Arguments& chosen) { read({path, chosen}); });
}

void FileCommands::askHowToRead(const Reading& reading, const NeedsChoice& question) {
  const std::string parameter = question.parameter();
  Parameter asked = *std::ranges::find(readParameters(), parameter, &Parameter::name);
  asked.choices = choicesFor(question, readParameters());
  if (!asked.choices.empty()) asked.type = ParameterType::Choice;
  asked.required = true;
  if (asked.type == ParameterType::Flag) asked.suggestion = true;
  Arguments others = reading.arguments;
  others.erase(parameter);
  // The reader's own words list the arrays once more.
  const QString text = parameter == "array"
                           ? "Which of the arrays in " + nameOf(reading.path) + " should be read?"
                           : qt(question.what());
  ParameterDialog::ask(
      window_, {"Open " + nameOf(reading.path), text, "Open", {asked}, others, false},
      [this, reading](const Arguments& chosen) { read({reading.path, chosen, reading.data}); });
}

void FileCommands::read(const Reading& reading) {
  const QString& path = reading.path;
  Call call("read", {}, reading.arguments);
  call.text = path.toStdString();
  if (reading.data) call.inputs.push_back({"data", *reading.data});
  const auto answer = [this, reading, path](const std::exception& error) -> JobOutcome {
    if (dynamic_cast<const IsProject*>(&error) != nullptr)
      return {"it is a project", [this, path] { openProjectFile(path, [] {}); }};
    const auto* question = dynamic_cast<const NeedsChoice*>(&error);
    if (question == nullptr) throw;
    return {"it can be read in more than one way",
            [this, reading, asked = *question] { askHowToRead(reading, asked); },
            JobState::Stopped};
  };
  const auto awaitsData = [this, reading](const Item& item) {
    const bool waits = item.modelFacts() != nullptr && !reading.data;
    if (waits) unplaced_.emplace_back(item, reading.path);
    return waits;
  };
  runner_.start(call, {.describe = [](JobStatus& status) { status.kind = JobKind::Open; },
                       .onFailure = answer,
                       .holdsBack = awaitsData,
                       .onAdded = [this, path](ItemId /*id*/) { emit fileUsed(path); }});
}

void FileCommands::placeModels() {
  for (const auto& [model, path] : std::exchange(unplaced_, {})) {
    emit fileUsed(path);
    const Item* data = dataFor(model, document_);
    if (data == nullptr) {
      runner_.add(model);
      continue;
    }
    const auto describe = [title = "Compare " + nameOf(path) + " with " + qt(data->name)](
                              JobStatus& status) { status = {JobKind::Open, title}; };
    const auto addAlone = [this, model = Item(model)](const std::exception& error) {
      Item alone = model;
      alone.warnings.push_back(messageOf(error).toStdString());
      return JobOutcome{summaryOf(alone), [this, alone] { runner_.add(alone); }};
    };
    runner_.start(Call("info", {model, *data}), {describe, addAlone});
  }
}

void FileCommands::findSources(const Item& item, const std::function<void(const Item&)>& then) {
  const std::vector<std::filesystem::path> sources = sourcesOf(item);
  const auto missing = std::ranges::find_if(
      sources, [](const auto& file) { return !QFileInfo::exists(qt(file.string())); });
  if (missing == sources.end()) return then(item);
  const auto follow = [this, item, then, before = *missing](const QStringList& paths) {
    document_.followMove(before, pathOf(paths.first()));
    Item found = item;
    followMove(found, before, pathOf(paths.first()));
    findSources(found, then);
  };
  const QString name = qt(missing->filename().string());
  ask(window_, name + " is no longer where it was.",
      "It was in " + qt(missing->parent_path().string()) + ". If it has moved, point to it.",
      {{"Locate…", [this, name, follow] {
          chooseFilesToOpen(window_, "Locate " + name, {"All files (*)"}, false, follow);
        }}});
}

void FileCommands::openSample(Item (*reader)(const Job&)) {
  jobs_.start({JobKind::Open, "Open the sample"}, [this, reader](const Job& job) {
    const Item sample = reader(job);
    return JobOutcome{summaryOf(sample), [this, sample] { runner_.add(sample); }};
  });
}

void FileCommands::openProjectFile(const QString& path, const Completion& then) {
  confirmLeaving([this, path, then] {
    const int agreedAt = document_.snapshot().revision;
    jobs_.start(
        {JobKind::Open, "Open " + nameOf(path)}, [this, path, then, agreedAt](const Job& job) {
          const OpenedProject opened = openProject(pathOf(path));
          job.throwIfStopped();
          const auto apply = [this, path, then, agreedAt, opened] {
            // What has changed or is being saved since the user agreed must not be lost either.
            if (document_.snapshot().revision != agreedAt || jobs_.anyActive(JobKind::Save)) {
              openProjectFile(path, then);
              return;
            }
            jobs_.abandonAll();
            document_.replace(opened.project, path, opened.stamp);
            emit fileUsed(path);
            then();
          };
          return JobOutcome{qt(formatCount(opened.project.items().size(), "item", "items")), apply};
        });
  });
}

void FileCommands::save(const Completion& then) {
  if (jobs_.anyActive(JobKind::Save)) {
    afterSave_ = [this, then] { save(then); };
  } else if (document_.path().isEmpty()) {
    saveAs(then);
  } else {
    saveTo(document_.path(), document_.stamp(), then);
  }
}

void FileCommands::saveAs(const Completion& then) {
  if (jobs_.anyActive(JobKind::Save)) {
    afterSave_ = [this, then] { saveAs(then); };
    return;
  }
  const auto& items = document_.project().items();
  QString name = QFileInfo(document_.path()).completeBaseName();
  if (name.isEmpty()) name = items.empty() ? "Untitled" : qt(items.front().name);
  chooseFileToSave(window_, "Save project", {"Fibra projects (*.fibra)"}, name,
                   [this, then](const QString& path) { saveTo(path, {}, then); });
}

void FileCommands::saveTo(const QString& path, const std::optional<FileStamp>& expected,
                          const Completion& then) {
  const auto work = [this, path, expected, then,
                     snapshot = document_.snapshot()](const Job& job) -> JobOutcome {
    try {
      checkSpares(pathOf(path), snapshot.project);
      const SavedProject saved = saveProject(snapshot.project, pathOf(path), expected, job);
      return {qt(formatBytes(saved.stamp.size)), [this, snapshot, path, saved, then] {
                document_.markSaved(snapshot, path, saved.stamp);
                emit fileUsed(path);
                QStringList losses;
                for (const std::string& warning : saved.warnings) losses << qt(warning);
                if (losses.isEmpty() && then) then();
                if (losses.isEmpty()) return;
                const QString headline = "The project was saved, but not all of it could be read.";
                then ? ask(window_, headline, losses.join("\n\n"), {{"Go On", then}})
                     : showProblem(window_, headline, losses.join("\n\n"));
              }};
    } catch (const ChangedOnDisk&) {
      return {"the file has been changed elsewhere",
              [this, path, then] { askAboutChangedFile(path, then); }, JobState::Stopped};
    }
  };
  jobs_.start({JobKind::Save, "Save " + nameOf(path)}, work);
}

void FileCommands::askAboutChangedFile(const QString& path, const Completion& then) {
  ask(window_, nameOf(path) + " has been changed since you opened it.",
      "Another window or program has saved it. If you overwrite it, those changes are lost.",
      {{"Save As…", [this, then] { saveAs(then); }},
       {"Overwrite", [this, path, then] { saveTo(path, {}, then); }, true}});
}

bool FileCommands::canLeave() const {
  return !document_.modified() && !jobs_.anyActive(JobKind::Save) && !hasWorkToLose(jobs_);
}

void FileCommands::confirmLeaving(const Completion& then) {
  const auto askAgain = [this, then] { confirmLeaving(then); };
  const bool running = hasWorkToLose(jobs_);
  const QString jobsLost = "Jobs that are still running will be stopped, and their results lost.";
  if (canLeave()) {
    then();
  } else if (jobs_.anyActive(JobKind::Save)) {
    afterSave_ = askAgain;
  } else if (document_.modified()) {
    ask(window_, "Save the changes to this project?",
        "If you don’t, they will be lost. " + (running ? jobsLost : QString()),
        {{"Save", [this, askAgain] { save(askAgain); }}, {"Don’t Save", then, true}});
  } else {
    ask(window_, "Stop the running jobs?", jobsLost, {{"Stop Jobs", then, true}});
  }
}

}  // namespace fibra::gui
