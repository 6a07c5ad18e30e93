#include <QActionGroup>
#include <QMenu>

#include "fibra/gui/commands/recovery_commands.hpp"
#include "fibra/gui/dialogs/parameter_dialog.hpp"
#include "fibra/gui/expression/expression_editor.hpp"
#include "fibra/gui/panels/activity_panel.hpp"
#include "fibra/gui/session/preferences.hpp"
#include "fibra/gui/window/application.hpp"
#include "fibra/gui/window/file_open_events.hpp"
#include "fibra/gui/window/main_window.hpp"
#include "fibra/gui/window/status_bar.hpp"
#include "fibra/gui/window/window_layout.hpp"

namespace fibra::gui {
namespace {

/// A choice's key is the number of a `ThemeChoice`.
Parameter themeParameter() {
  return {.name = "theme",
          .type = ParameterType::Choice,
          .label = "Theme",
          .help = "Of the window and its plots.",
          .defaultValue = std::to_string(static_cast<int>(themeChoice())),
          .choices = {{"0", "As the system"}, {"1", "Light"}, {"2", "Dark"}}};
}

Parameter plotsParameter() {
  return {.name = "plots",
          .type = ParameterType::Choice,
          .label = "Plots",
          .help =
              "With no graphics card, as on many remote desktops, they are quicker without "
              "OpenGL. A change applies when Fibra next starts.",
          .defaultValue = std::string(prefersOpenGl() ? "opengl" : "painted"),
          .choices = {{"opengl", "With OpenGL"}, {"painted", "Without OpenGL"}}};
}

}  // namespace

void MainWindow::connectSettings(const std::shared_ptr<const Devices>& devices) {
  connect(actions_.preferences, &QAction::triggered, this,
          [this, devices] { askForPreferences(devices); });
  connect(&status_->searchForGpu(), &LatestTask::completed, editor_,
          &ExpressionEditor::followPreferences);
  connect(actions_.resetLayout, &QAction::triggered, this, [this] {
    activity_->setCurrentIndex(0);
    layout_->reset();
  });

  const Autosave& autosave = recovery_->autosave();
  connect(&autosave, &Autosave::kept, status_, &StatusBar::showAutosave);
  connect(&autosave, &Autosave::failed, status_, &StatusBar::showAutosaveFailure);
  connect(actions_.recover, &QAction::triggered, this, [this] { recovery_->offer(true); });
  new FileOpenEvents(this, [this](const QStringList& paths) { open(paths); });
}

void MainWindow::offerRecovery() { recovery_->offer(false); }

void MainWindow::askForPreferences(const std::shared_ptr<const Devices>& devices) {
  std::vector<Parameter> parameters = preferenceParameters();
  parameters.push_back(themeParameter());
  parameters.push_back(plotsParameter());
  ParameterDialog::ask(
      this,
      {.title = "Preferences",
       .introduction = "New jobs start from these choices, and can change them under Advanced. "
                       "Run Again keeps the choices of the run that it repeats.",
       .verb = "OK",
       .parameters = parameters,
       .arguments = storedPreferences(),
       .foldAdvanced = false,
       .check =
           [devices, gpu = status_->gpu()](const Arguments& chosen) {
             if (argument<std::int64_t>(chosen, "memory-limit").value_or(1 << 20) < 1 << 20)
               throw Error("The memory limit is under 1 MiB. Give it a unit, such as 8G.");
             return "Computing on: " + deviceFor(chosen, *devices->cpu(), gpu).text;
           },
       .waiting = "Computing on:"},
      [this](const Arguments& chosen) {
        storePreferences(chosen);
        preferOpenGl(argument<std::string>(chosen, "plots") == "opengl");
        status_->followPreferences();
        editor_->followPreferences();
        QAction* theme =
            actions_.themes->actions().at(std::stoi(std::get<std::string>(chosen.at("theme"))));
        if (!theme->isChecked()) theme->trigger();
      });
}

}  // namespace fibra::gui
