#include "fibra/gui/commands/recovery_commands.hpp"

#include "fibra/gui/commands/file_commands.hpp"
#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/dialogs/recovery_dialog.hpp"
#include "fibra/gui/session/latest_task.hpp"
#include "fibra/gui/window/application.hpp"

namespace fibra::gui {

RecoveryCommands::RecoveryCommands(QWidget* window, Document& document, Jobs& jobs,
                                   FileCommands& files)
    : window_(window),
      document_(document),
      jobs_(jobs),
      files_(files),
      autosave_(document, jobs, autosaveRoot()) {
  const auto tell = [this](const QString& reason) {
    showProblem(window_, "Fibra cannot autosave.",
                reason +
                    "\n\nYour project is unharmed, but a crash would lose its changes, so "
                    "save it yourself. Fibra keeps trying, and the status bar says how it goes.");
  };
  connect(&autosave_, &Autosave::failed, this, tell, Qt::SingleShotConnection);
}

void RecoveryCommands::offer(bool asked) {
  autosave_.findAbandoned([this, asked](const std::vector<Autosave::Folder>& found) {
    if (!found.empty()) {
      auto* dialog = new RecoveryDialog(
          window_, found, [this](const Autosave::Folder& folder) { recover(folder); },
          [this](const Autosave::Folder& folder) { autosave_.remove(folder); });
      dialog->open();
    } else if (asked) {
      inform(window_, "There is nothing to recover.",
             "Fibra keeps a copy of unsaved changes, and offers it here after a crash.");
    }
  });
}

void RecoveryCommands::recover(const Autosave::Folder& folder) {
  files_.confirmLeaving([this, folder] {
    const auto work = [this, folder, agreedAt = document_.snapshot().revision](const Job& job) {
      Project project;
      try {
        project = folder->open();
      } catch (const std::bad_alloc&) {
        throw;  // It is no sign of damage.
      } catch (const std::exception& error) {
        return JobOutcome{"the autosave is damaged",
                          [this, folder, why = messageOf(error)] { askAboutDamaged(folder, why); },
                          JobState::Stopped};
      }
      job.throwIfStopped();
      const auto apply = [this, folder, project, agreedAt] {
        // What has changed or is being saved since the user agreed must not be lost either.
        if (document_.snapshot().revision != agreedAt || jobs_.anyActive(JobKind::Save)) {
          recover(folder);
          return;
        }
        jobs_.abandonAll();
        autosave_.adopt(folder, project);
      };
      return JobOutcome{qt(formatCount(project.items().size(), "item", "items")), apply};
    };
    jobs_.start({JobKind::Open, "Recover " + titleOf(folder->note())}, work);
  });
}

void RecoveryCommands::askAboutDamaged(const Autosave::Folder& folder, const QString& reason) {
  const QString original = QDir::toNativeSeparators(folder->note().original);
  ask(window_, "The autosave of “" + titleOf(folder->note()) + "” cannot be recovered.",
      reason + (original.isEmpty() ? QString() : "\n\n" + original + " has not been touched."),
      {{"Keep It", [] {}}, {"Discard It", [this, folder] { autosave_.remove(folder); }, true}});
}

}  // namespace fibra::gui
