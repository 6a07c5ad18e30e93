#include <QMenu>

#include "fibra/gui/dialogs/parameter_dialog.hpp"
#include "fibra/gui/expression/expression_editor.hpp"
#include "fibra/gui/session/preferences.hpp"
#include "fibra/gui/window/application.hpp"
#include "fibra/gui/window/main_window.hpp"
#include "fibra/gui/window/status_bar.hpp"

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

void MainWindow::askForPreferences() {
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
       .checkFor =
           [devices = runner_.devices(), gpu = status_->gpu()](const Arguments& chosen) {
             return [=](const Job& /*job*/) -> QString {
               if (argument<std::int64_t>(chosen, "memory-limit").value_or(1 << 20) < 1 << 20)
                 throw Error("The memory limit is under 1 MiB. Give it a unit, such as 8G.");
               return "Computing on: " + deviceFor(chosen, *devices->cpu(), gpu).text;
             };
           },
       .waiting = "Computing on:"},
      [this](const Arguments& chosen) {
        storePreferences(chosen);
        preferOpenGl(argument<std::string>(chosen, "plots") == "opengl");
        status_->followPreferences();
        editor_->followPreferences();
        QAction* theme = commands_["Theme"]->menu()->actions().at(
            std::stoi(std::get<std::string>(chosen.at("theme"))));
        if (!theme->isChecked()) theme->trigger();
      });
}

}  // namespace fibra::gui
