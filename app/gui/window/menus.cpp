#include <QActionGroup>
#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>

#include "fibra/gui/commands/command_text.hpp"
#include "fibra/gui/commands/help_commands.hpp"
#include "fibra/gui/commands/recovery_commands.hpp"
#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/expression/expression_editor.hpp"
#include "fibra/gui/expression/outcome_pane.hpp"
#include "fibra/gui/panels/activity_panel.hpp"
#include "fibra/gui/panels/item_tabs.hpp"
#include "fibra/gui/panels/profile_panel.hpp"
#include "fibra/gui/panels/project_tree.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/widgets/plot_area.hpp"
#include "fibra/gui/window/application.hpp"
#include "fibra/gui/window/main_window.hpp"
#include "fibra/gui/window/menu_conditions.hpp"
#include "fibra/gui/window/sample.hpp"
#include "fibra/gui/window/status_bar.hpp"
#include "fibra/gui/window/window_layout.hpp"
#include "fibra/operations/repeat/repeat.hpp"

namespace fibra::gui {
namespace {

constexpr const char* kPlotHelp =
    "Arrow keys: move the read-out; with Ctrl, ten steps at a time\n"
    "Click: keep the read-out at that place, and select what is there\n"
    "Enter, Space: select what the read-out is on. Escape: select nothing\n"
    "Wheel, + and −: zoom Pattern, 3-D and the timeline\n"
    "Drag: zoom Pattern to a region; turn 3-D; move the timeline\n"
    "Shift+drag: move Pattern and 3-D; zoom the timeline to a stretch\n"
    "Shift+arrow keys: move Pattern and the timeline; turn 3-D; scroll the others\n"
    "Double click, Home: reset the view";

bool isFromFile(Now now) {
  return hasItem(now) && now.item->dataFacts() != nullptr &&
         (now.item->recipe.operation == "import" || isRead(*now.item));
}

}  // namespace

std::vector<Command> MainWindow::fileMenu() {
  const QString file = "&File";
  const QString profile = "&File/Export Pro&file";
  const auto hasWork = [this](Now now) { return now.anything || document_.modified(); };
  const auto exportProfile = [&](const char* text, ProfileFormat format) {
    return Command{
        profile, text, "", [this](Now) { return profile_->run().has_value(); },
        [this, format](Now) { profiles_.exportToFile(profile_->run().value(), format); }};
  };
  return {
      {file, "&New Project", "Ctrl+N", {}, [this](Now) { files_.newProject(); }},
      {file, "&Open…", "Ctrl+O", {}, [this](Now) { files_.chooseAndOpen(); }},
      {file,
       "Open with O&ptions…",
       "Ctrl+Shift+O",
       {},
       [this](Now) { files_.chooseAndOpenWithOptions(); }},
      {file, "Open a Model &beside This Data…", "", hasData,
       [this](Now now) { files_.chooseModelFor(*now.data); }},
      {"&File/Open &Recent", ""},
      {"&File/Open &Recent", "&Clear the List", "", [this](Now) { return !recent_.isEmpty(); },
       [this](Now) {
         clearRecentFiles();
         updateRecentFiles();
       }},
      {file, "Open the Sa&mple", "", {}, [this](Now) { files_.openSample(readSample); }},
      {file,
       "Open the Serolog&y Sample",
       "",
       {},
       [this](Now) { files_.openSample(readSerologySample); }},
      {file, "Reco&ver Unsaved Work…", "", {}, [this](Now) { recovery_->offer(true); }},
      {file, ""},
      {file, "&Import Table…", "Ctrl+I", {}, [this](Now) { operations_.chooseAndImport(); }},
      {file,
       "Import a Fol&der…",
       "",
       {},
       [this](Now) {
         chooseFolder(this, "Choose a folder",
                      [this](const QStringList& paths) { files_.open(paths); });
       }},
      {file, "Rep&lay on Other Files…", "Ctrl+Shift+I", isFromFile,
       [this](Now now) { operations_.replay(*now.item); }},
      {file, ""},
      {file, "&Save", "Ctrl+S", hasWork, [this](Now) { files_.save(); }},
      {file, "Save &As…", "Ctrl+Shift+S", hasWork, [this](Now) { files_.saveAs(); }},
      {file, "&Export…", "Ctrl+E", hasItem, [this](Now now) { exports_.exportItem(*now.item); }},
      {file, "Export Fig&ure…", "Ctrl+Shift+E",
       [this](Now) { return !editing_ && itemTabs_->showsPlot(); },
       [this](Now) { exportFigure(); }},
      {file, "Export Repor&t…", "", hasModel,
       [this](Now now) { exports_.exportReport(*now.item); }},
      exportProfile("&Kernels as CSV…", ProfileFormat::KernelsCsv),
      exportProfile("&Events as CSV…", ProfileFormat::EventsCsv),
      exportProfile("Chrome &Trace for Perfetto…", ProfileFormat::ChromeTrace),
      {profile, "The &Plot as a Figure…", "",
       [this](Now) { return profile_->viewMaker() != nullptr; },
       [this](Now) {
         exports_.exportFigure(
             {profile_->plot()->accessibleName(),
              [make = profile_->viewMaker()](bool /*withSelection*/) { return make(); }});
       }},
      {file, ""},
      {file, "&Quit", "Ctrl+Q", {}, [this](Now) { close(); }},
  };
}

void MainWindow::exportFigure() {
  const ViewSource source = itemTabs_->viewSource().value();
  exports_.exportFigure(
      {qt(source.subject->item.name) + ", " + source.tab.name, [source](bool withSelection) {
         return withSelection ? source.make() : source.tab.make(source.subject, source.state);
       }});
}

std::vector<Command> MainWindow::editMenu() {
  const QString edit = "&Edit";
  const auto copyScript = [&](const char* text, Language language) {
    return Command{edit, text, "",
                   [](Now now) { return hasItem(now) && makerOf(*now.item) != nullptr; },
                   [this, language](Now now) {
                     copy([&] { return scriptOf(*now.item, document_.project(), language); });
                   }};
  };
  return {
      {edit, ""},
      {edit, "Re&name", "F2", hasItem, [this](Now) { tree_->edit(tree_->currentIndex()); }},
      {edit, "Re&move", "Del", hasItem, [this](Now now) { document_.remove(now.item->id); }},
      {edit, ""},
      {edit, "&Copy as Command", "Ctrl+Shift+C", repeatable,
       [this](Now now) { copy([&] { return commandOf(document_, *now.item); }); }},
      copyScript("Copy as &Shell Script", Language::Shell),
      copyScript("Copy as P&ython", Language::Python),
      {edit, ""},
      {edit, "&Preferences…", "Ctrl+,", {}, [this](Now) { askForPreferences(); }},
  };
}

void MainWindow::copy(const std::function<std::string()>& commands) {
  try {
    const QString command = qt(commands());
    QGuiApplication::clipboard()->setText(command);
    activity_->log("Copied: " + command);
    status_->showMessage(command.contains('\n') ? "The script was copied." : "Copied: " + command,
                         4000);
  } catch (const std::exception& error) {
    showProblem(this, "Nothing was copied.", messageOf(error));
  }
}

std::vector<Command> MainWindow::viewMenu() {
  const QString view = "&View";
  std::vector<Command> commands;
  for (int k = 1; k <= 8; ++k) {
    commands.push_back({"&View/Ta&b", QString("Tab &%1").arg(k), QString("Ctrl+%1").arg(k),
                        &Selected::anything, [this, k](Now) {
                          commands_["Enlarge Profile"]->setChecked(false);
                          editing_ ? editor_->outcome()->selectTab(k - 1)
                                   : itemTabs_->selectTab(k - 1);
                        }});
  }
  const auto theme = [this](const char* text, int choice) {
    return Command{"&View/&Theme", text, "", {}, [this, choice](Now) {
                     setThemeChoice(static_cast<ThemeChoice>(choice));
                     updateTheme();
                   }};
  };
  commands.insert(
      commands.end(),
      {
          {view, ""},
          {view,
           "&Profile",
           "Ctrl+P",
           {},
           [this](Now) {
             activity_->setCurrentIndex(profile_->isVisible() ? 0 : activity_->indexOf(profile_));
             if (profile_->isVisible()) profile_->setFocus(Qt::TabFocusReason);
           }},
          {view, "&Enlarge Profile", "Ctrl+Shift+P"},
          {view, ""},
          {view, "Zoom &In", "Ctrl++; Ctrl+=", {}, [this](Now) { activePlot()->zoomBy(1.5); }},
          {view, "Zoom &Out", "Ctrl+-", {}, [this](Now) { activePlot()->zoomBy(1 / 1.5); }},
          {view, "&Reset View", "Ctrl+0", {}, [this](Now) { activePlot()->resetZoom(); }},
          {view, ""},
          theme("As the &System", 0),
          theme("&Light", 1),
          theme("&Dark", 2),
          {view,
           "Reset &Layout",
           "",
           {},
           [this](Now) {
             activity_->setCurrentIndex(0);
             layout_->reset();
           }},
          {"&Help", "User &Guide", "", {}, [this](Now) { help_->showGuide(); }},
          {"&Help",
           "&Mouse and Keys in Plots",
           "",
           {},
           [this](Now) { inform(this, "Mouse and keys in plots", kPlotHelp); }},
          {"&Help", ""},
          {"&Help", "&About Fibra", "", {}, [this](Now) { help_->showAbout(); }},
      });
  return commands;
}

std::vector<Command> MainWindow::allCommands() {
  std::vector<Command> all;
  for (const auto& menu :
       {fileMenu(), editMenu(), operationMenus(), analyseMenu(), selectionMenu(), viewMenu()})
    all.insert(all.end(), menu.begin(), menu.end());
  return all;
}

void MainWindow::finishMenus() {
  QAction* undo = document_.history().createUndoAction(this, "&Undo");
  QAction* redo = document_.history().createRedoAction(this, "&Redo");
  // Their texts follow the last change.
  undo->setObjectName("Undo");
  redo->setObjectName("Redo");
  undo->setShortcuts(QKeySequence::Undo);
  redo->setShortcuts(QKeySequence::listFromString("Ctrl+Shift+Z; Ctrl+Y"));
  QMenu* edit = commands_["Edit"]->menu();
  edit->insertActions(edit->actions().first(), {undo, redo});
#ifdef Q_OS_MACOS
  commands_["Remove"]->setShortcuts(
      {Qt::Key_Backspace, Qt::Key_Delete});  // A Mac's "delete" is the first.
#endif
  commands_["Remove"]->setShortcutContext(Qt::WidgetShortcut);  // Only in the tree.
  commands_["User Guide"]->setShortcuts(QKeySequence::HelpContents);
  commands_["Quit"]->setMenuRole(QAction::QuitRole);
  commands_["Preferences"]->setMenuRole(QAction::PreferencesRole);
  commands_["About Fibra"]->setMenuRole(QAction::AboutRole);
  commands_["Enlarge Profile"]->setCheckable(true);
  auto* themes = new QActionGroup(this);
  for (QAction* theme : commands_["Theme"]->menu()->actions())
    themes->addAction(theme)->setCheckable(true);
  themes->actions().at(static_cast<int>(themeChoice()))->setChecked(true);
}

}  // namespace fibra::gui
