#include "fibra/gui/window/file_commands.hpp"

#include <QFileInfo>
#include <algorithm>

#include "fibra/gui/dialogs/parameter_dialog.hpp"
#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/models/item_facts.hpp"
#include "fibra/gui/window/sample.hpp"
#include "fibra/operations/read_operation.hpp"

namespace fibra::gui {
namespace {

constexpr const char* kDataPatterns =
    "*.tns *.sptensor *.tensor *.ktensor *.ktns *.mtx *.smtx *.npy *.txt *.gz";

QString nameOf(const QString& path) { return QFileInfo(path).fileName(); }

/// Whether stopping all jobs would lose a result or a file.
bool hasWorkToLose(const Jobs& jobs) {
  return jobs.anyActive(JobKind::Decompose) || jobs.anyActive(JobKind::Multiply) ||
         jobs.anyActive(JobKind::Export);
}

}  // namespace

FileCommands::FileCommands(QWidget* window, Document& document, Jobs& jobs)
    : window_(window), document_(document), jobs_(jobs) {
  connect(&jobs, &Jobs::ended, this, [this](const JobStatus& job) {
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
  chooseFilesToOpen(
      window_, "Open",
      {QString("Projects, data and models (*.fibra %1)").arg(kDataPatterns), "All files (*)"}, true,
      [this](const QStringList& paths) { open(paths); });
}

void FileCommands::chooseAndOpenWithOptions() {
  chooseFilesToOpen(window_, "Open with options",
                    {QString("Data and models (%1)").arg(kDataPatterns), "All files (*)"}, false,
                    [this](const QStringList& paths) { openWithOptions(paths.first()); });
}

void FileCommands::open(const QStringList& paths) {
  QStringList projects;
  QStringList others;
  for (const QString& path : paths) {
    (path.endsWith(".fibra", Qt::CaseInsensitive) ? projects : others)
        << QFileInfo(path).absoluteFilePath();
  }
  const auto readOthers = [this, others] {
    for (const QString& path : others) read(path, {});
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
  const Parameters all = readParameters();
  ParameterDialog::ask(window_,
                       {"Open with options",
                        "How should " + nameOf(path) + " be read?",
                        "Open",
                        {all.begin(), all.end()},
                        arguments,
                        false},
                       [this, path](const Arguments& chosen) { read(path, chosen); });
}

void FileCommands::askHowToRead(const QString& path, const Arguments& arguments,
                                const QString& question, const std::string& parameter) {
  Parameter asked = *std::ranges::find(readParameters(), parameter, &Parameter::name);
  // Leaving it as it was would only bring the question back.
  std::erase_if(asked.choices,
                [&](const Choice& choice) { return asked.defaultValue == Value(choice.key); });
  asked.required = true;
  if (asked.type == ParameterType::Flag) asked.suggestion = true;
  Arguments others = arguments;
  others.erase(parameter);
  ParameterDialog::ask(window_, {"Open " + nameOf(path), question, "Open", {asked}, others, false},
                       [this, path](const Arguments& chosen) { read(path, chosen); });
}

JobOutcome FileCommands::adding(const Item& item, const QString& path) {
  return {summaryOf(item), [this, item, path] {
            emit itemOpened(document_.add(item));
            if (!path.isEmpty()) emit fileUsed(path);
          }};
}

void FileCommands::read(const QString& path, const Arguments& arguments) {
  jobs_.start({JobKind::Open, "Open " + nameOf(path)},
              [this, path, arguments](const Job& job) -> JobOutcome {
                if (looksLikeProject(pathOf(path)))
                  return {"it is a project", [this, path] { openProjectFile(path, [] {}); }};
                try {
                  return adding(readItem(pathOf(path), arguments, job), path);
                } catch (const NeedsChoice& choice) {
                  return {"it can be read in more than one way",
                          [this, path, arguments, question = qt(choice.what()),
                           parameter = std::string(choice.parameter())] {
                            askHowToRead(path, arguments, question, parameter);
                          },
                          JobState::Stopped};
                }
              });
}

void FileCommands::openSample() {
  jobs_.start({JobKind::Open, "Open the sample"},
              [this](const Job& job) { return adding(readSample(job), {}); });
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
      const FileStamp stamp = saveProject(snapshot.project, pathOf(path), expected, job);
      return {qt(formatBytes(stamp.size)), [this, snapshot, path, stamp, then] {
                document_.markSaved(snapshot, path, stamp);
                emit fileUsed(path);
                if (then) then();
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
