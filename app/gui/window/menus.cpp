#include <QActionGroup>
#include <QClipboard>
#include <QGuiApplication>
#include <QJsonDocument>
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
#include "fibra/gui/panels/selection_panel.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/views/projected_view.hpp"
#include "fibra/gui/widgets/plot_area.hpp"
#include "fibra/gui/window/application.hpp"
#include "fibra/gui/window/main_window.hpp"
#include "fibra/gui/window/sample.hpp"
#include "fibra/gui/window/status_bar.hpp"
#include "fibra/gui/window/window_layout.hpp"
#include "fibra/operations/data/source_rows.hpp"
#include "fibra/operations/models/cells.hpp"
#include "fibra/operations/products/bench_operation.hpp"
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

using Now = const Selected&;

bool hasItem(Now now) { return now.item != nullptr; }
bool hasData(Now now) { return now.data != nullptr; }
bool hasModel(Now now) { return hasItem(now) && now.item->modelFacts() != nullptr; }
bool isFromFile(Now now) {
  return hasItem(now) && now.item->dataFacts() != nullptr &&
         (now.item->recipe.operation == "import" || isRead(*now.item));
}

/// The operation that made the item, unless that was read, or is a model whose data is gone.
const Operation* repeatable(Now now) {
  const Operation* maker = hasItem(now) ? makerOf(*now.item) : nullptr;
  return maker == nullptr || !maker->spelledAs.empty() || (maker->model != nullptr && !hasData(now))
             ? nullptr
             : maker;
}

bool isFitted(Now now) { return repeatable(now) != nullptr && repeatable(now)->model != nullptr; }

/// The data set that is shown, or that the shown model describes.
const Item* shownData(Now now) {
  if (!now.shown) return nullptr;
  if (now.shown->tensor) return &now.shown->item;
  return now.shown->relatives.data ? &*now.shown->relatives.data : nullptr;
}

bool showsCpBesideData(Now now) { return shownData(now) != nullptr && now.shown->cp; }
bool hasComponent(Now now) {
  return showsCpBesideData(now) && now.within.componentOf(now.shown->item);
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

std::vector<Command> MainWindow::operationMenus() {
  std::vector<Command> commands;
  for (const Operation& operation : operations()) {
    if (operation.group.empty()) continue;
    const auto input = [accepts = operation.inputs.at(0).accepts](Now now) {
      return accepts == Accepts::Data                     ? now.data
             : accepts != Accepts::Model || hasModel(now) ? now.item
                                                          : nullptr;
    };
    const QString group = qt(operation.group);
    commands.push_back(
        {.menu = '&' + group.left(1).toUpper() + group.mid(1),
         .text = qt(operation.title) + (operation.hasChoices() ? "…" : ""),
         .enabled = input,
         .run =
             [this, input, &operation](Now now) {
               Call call(operation.key, {*input(now)});
               const std::string region =
                   operation.has("where") ? itemTabs_->plot()->zoomedCells() : "";
               if (!region.empty() && now.shown && now.shown->item.id == call.first().id)
                 call.arguments["where"] = region;
               if (operation.key == "permute" && hasModel(now) && now.item->isCpModel()) {
                 call.inputs.push_back({"model", *now.item});
                 call.arguments["by"] = "component";
               }
               operations_.askFor(call);
             },
         .help = qt(operation.help)});
  }
  return commands;
}

std::vector<Command> MainWindow::analyseMenu() {
  const QString analyse = "&Analyse";
  const auto runsAgain = [](Now now) {
    return repeatable(now) != nullptr || (hasItem(now) && isRead(*now.item));
  };
  const auto asking = [this](const char* operation) {
    return [this, operation](Now now) { operations_.askFor(Call(operation, {*now.item})); };
  };
  const auto unfinished = [](Now now) {
    if (!isFitted(now)) return false;
    const auto& run = now.item->modelFacts()->run;
    return run && run->stop != StopReason::Converged && !now.item->record.sweep;
  };
  return {
      {analyse, "&Decompose…", "Ctrl+D", hasData,
       [this](Now now) { operations_.decompose(*now.data, "cp"); }},
      {analyse, "&Find the Rank…", "Ctrl+Shift+D", hasData,
       [this](Now now) { operations_.decompose(*now.data, "sweep"); }},
      {analyse, "&Multiply…", "Ctrl+M", hasData,
       [this](Now now) { operations_.multiply(*now.data); }},
      {analyse, "&Expression…", "Ctrl+L", &Selected::anything, [this](Now) { openEditor(); }},
      {analyse, "&Run Again…", "Ctrl+R", runsAgain, [this](Now now) { runAgain(*now.item); }},
      {analyse, "Con&tinue the Run", "Ctrl+Shift+R", unfinished,
       [this](Now now) { runner_.start(Call("continue", {*now.item})); }},
      {analyse, "&Apply to Other Data…", "",
       [](Now now) { return hasItem(now) && now.item->isCpModel(); },
       [this](Now now) { operations_.applyToOtherData(*now.item); }},
      {analyse, ""},
      {analyse, "Add Attri&butes…", "Ctrl+T", hasItem, asking("annotate")},
      {analyse, "Find C&lusters…", "", hasModel, asking("clusters")},
      {analyse, "&Validate by Halves…", "", showsCpBesideData, asking("validate")},
      {analyse, "Resam&ple for Bands…", "", showsCpBesideData, asking("bands")},
      {analyse, ""},
      {analyse, "Ben&ch…", "Ctrl+K",
       [](Now now) {
         return hasItem(now) && !now.item->record.bench &&
                (hasData(now) || usualKernelFor(*now.item) == "again");
       },
       [this](Now now) {
         const std::string kernel = usualKernelFor(*now.item);
         operations_.askFor(
             Call("bench", {kernel == "again" ? *now.item : *now.data},
                  {{"kernel", kernel == "again" ? kernel : usualKernelFor(*now.data)}}));
       }},
      {analyse, "&Stop All Jobs", "Ctrl+.", [this](Now) { return jobs_.anyActive(); },
       [this](Now) {
         for (const auto& [id, job] : jobs_.all()) jobs_.stop(id);
       }},
  };
}

void MainWindow::runAgain(const Item& result) {
  if (result.record.expression) return evaluateAgain(result);
  if (result.record.table)
    return files_.findSources(result, [this](const Item& item) { operations_.importAgain(item); });
  if (isRead(result)) {
    return files_.findSources(result, [this](const Item& item) {
      files_.openWithOptions(qt(item.recipe.input), item.recipe.arguments);
    });
  }
  try {
    operations_.askFor(callOf(result, document_.project(), IfGone::DropOptional));
  } catch (const Error& error) {
    showProblem(this, "This cannot be run again.", qt(error.what()));
  }
}

std::vector<Command> MainWindow::selectionMenu() {
  const QString menu = "&Selection";
  const auto importOf = [this](Now now) {
    return shownData(now) != nullptr ? importBehind(*shownData(now), document_.project()) : nullptr;
  };
  const auto listRows = [this, importOf](Now now, const Call& call) {
    files_.findSources(*importOf(now),
                       [this, call](const Item& /*table*/) { runner_.start(call); });
  };
  const auto placeOf = [](Now now) {
    return sliceTexts(now.shown->item.modes(), now.within.place);
  };
  const auto isSliceOrCell = [](Now now) {
    const std::size_t fixed = now.within.place.size();
    return shownData(now) != nullptr && isFitted(now) &&
           (fixed == 1 || fixed == now.shown->axes.size());
  };
  return {
      {menu, "&Name the Component", "Shift+F2",
       [](Now now) { return now.shown && now.shown->hasComponents(); },
       [this](Now) { selection_->editName(); }},
      {menu, "Name the Components after Their &Groups", "",
       [this](Now now) {
         const View* view = itemTabs_->plot()->view();
         return hasModel(now) && view != nullptr && !view->proposedNames().empty();
       },
       [this](Now now) { nameComponentsAsProposed(*now.item); }, "Name them after their groups"},
      {menu, "&Entries behind the Component", "", hasComponent,
       [this](Now) { itemTabs_->selectTab("Entries"); }, "Show its entries"},
      {menu, "&Source Rows of the Component…", "",
       [=](Now now) { return hasComponent(now) && importOf(now) != nullptr; },
       [=](Now now) {
         listRows(now, Call("source-rows", {now.shown->item},
                            {{"component", static_cast<std::int64_t>(*now.within.component + 1)}}));
       },
       "Show its source rows…"},
      {menu, "Colour the &Pattern by Component", "", showsCpBesideData,
       [this](Now now) { colourPattern(*now.data); }, "Colour the pattern by component"},
      {menu, ""},
      {menu, "Source &Rows of the Cell or Slice…", "",
       [=](Now now) { return !now.within.place.empty() && importOf(now) != nullptr; },
       [=](Now now) {
         Call call("source-rows", {*shownData(now)});
         call.lists["in"] = placeOf(now);
         listRows(now, call);
       },
       "Show the source rows here…"},
      {menu, "&Leave Out and Fit Again", "", isSliceOrCell,
       [=, this](Now now) {
         Call call("refit", {*now.item});
         call.lists["without"] = placeOf(now);
         runner_.start(call);
       },
       "Leave it out and fit again"},
      {menu, ""},
      {menu, "&Clear the Selection", "",
       [](Now now) { return now.within.component || !now.within.place.empty(); },
       [this](Now) { itemTabs_->select({}); }, "Clear"},
  };
}

void MainWindow::nameComponentsAsProposed(const Item& model) {
  const std::vector<std::string> proposed = itemTabs_->plot()->view()->proposedNames();
  Annotations annotations = model.annotations;
  std::vector<std::string>& names = annotations.componentNames;
  names.resize(proposed.size());
  for (std::size_t r = 0; r < names.size(); ++r) {
    if (!names[r].empty() || proposed[r].empty()) continue;
    names[r] = proposed[r];
    if (std::ranges::count(proposed, proposed[r]) > 1)
      names[r] += " (" + std::to_string(r + 1) + ')';
  }
  document_.annotate(model.id, annotations, "Name Components");
}

void MainWindow::colourPattern(const Item& source) {
  QJsonObject state = QJsonDocument::fromJson(QByteArray::fromStdString(source.viewState)).object();
  state["tab"] = "Pattern";
  state["Pattern"] = ProjectedView::colouredBy(shown_.item, state["Pattern"].toObject());
  document_.setViewState(source.id,
                         QJsonDocument(state).toJson(QJsonDocument::Compact).toStdString());
  tree_->select({source.id});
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
