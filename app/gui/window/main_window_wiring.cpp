#include <QActionGroup>
#include <QApplication>
#include <QMenu>
#include <QStackedWidget>
#include <QStyleHints>

#include "fibra/gui/commands/help_commands.hpp"
#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/expression/expression_editor.hpp"
#include "fibra/gui/expression/outcome_pane.hpp"
#include "fibra/gui/panels/activity_panel.hpp"
#include "fibra/gui/panels/item_tabs.hpp"
#include "fibra/gui/panels/profile_panel.hpp"
#include "fibra/gui/panels/project_tree.hpp"
#include "fibra/gui/panels/side_panel.hpp"
#include "fibra/gui/panels/start_page.hpp"
#include "fibra/gui/widgets/plot_area.hpp"
#include "fibra/gui/window/application.hpp"
#include "fibra/gui/window/main_window.hpp"
#include "fibra/gui/window/status_bar.hpp"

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

}  // namespace

void MainWindow::connectActions() {
  const auto on = [this](QAction* action, const std::function<void()>& command) {
    connect(action, &QAction::triggered, this, command);
  };
  on(actions_.newProject, [this] { files_.newProject(); });
  on(actions_.open, [this] { files_.chooseAndOpen(); });
  on(actions_.openWithOptions, [this] { files_.chooseAndOpenWithOptions(); });
  on(actions_.openModel, [this] { files_.chooseModelFor(*selectedData()); });
  on(actions_.importTable, [this] { data_.chooseAndImport(); });
  on(actions_.importAgain, [this] { data_.importAgain(*selectedItem(), true); });
  for (QAction* action : actions_.prepare->actions()) {
    on(action,
       [this, action] { data_.prepare(preparations()[action->data().toInt()], *selectedData()); });
  }
  on(actions_.sample, [this] { files_.openSample(); });
  on(actions_.save, [this] { files_.save(); });
  on(actions_.saveAs, [this] { files_.saveAs(); });
  on(actions_.exportItem, [this] { items_.exportToFile(*selectedItem()); });
  on(actions_.quit, [this] { close(); });
  on(actions_.rename, [this] { tree_->edit(tree_->currentIndex()); });
  on(actions_.remove, [this] { document_.remove(selectedItem()->id); });
  on(actions_.copyCommand, [this] { items_.copyAsCommand(*selectedItem()); });
  on(actions_.decompose, [this] { items_.decompose(*selectedData()); });
  on(actions_.multiply, [this] { items_.multiply(*selectedData()); });
  on(actions_.runAgain, [this] { runAgain(); });
  on(actions_.stop, [this] {
    for (const auto& [id, job] : jobs_.all()) jobs_.stop(id);
  });
  on(actions_.zoomIn, [this] { activePlot()->zoomBy(1.5); });
  on(actions_.zoomOut, [this] { activePlot()->zoomBy(1 / 1.5); });
  on(actions_.resetZoom, [this] { activePlot()->resetZoom(); });
  on(actions_.shortcuts, [this] { inform(this, "Mouse and keys in plots", kPlotHelp); });
  on(actions_.guide, [this] { help_->showGuide(); });
  on(actions_.about, [this] { help_->showAbout(); });
  connect(actions_.tabs, &QActionGroup::triggered, this, [this](const QAction* action) {
    actions_.enlargeProfile->setChecked(false);
    const int number = action->data().toInt();
    editing_ ? editor_->outcome()->selectTab(number) : itemTabs_->selectTab(number);
  });
  connect(actions_.themes, &QActionGroup::triggered, this, [this](const QAction* action) {
    setThemeChoice(static_cast<ThemeChoice>(action->data().toInt()));
    updateTheme();
  });
  connect(QApplication::styleHints(), &QStyleHints::colorSchemeChanged, this,
          &MainWindow::updateTheme);
}

void MainWindow::connectPanels() {
  // Queued, as the selection also moves while rows are being taken out of the tree.
  const auto follow = [this](auto* sender, auto signal) {
    connect(sender, signal, this, &MainWindow::showSelection, Qt::QueuedConnection);
  };
  follow(tree_, &ProjectTree::selectionMoved);
  follow(&document_, &Document::changed);
  follow(&jobs_, &Jobs::listChanged);
  connect(&document_, &Document::changed, this, &MainWindow::updateActions);
  connect(&document_, &Document::typed, this, &MainWindow::updateActions);
  connect(start_, &StartPage::fileChosen, this, [this](const QString& path) { open({path}); });
  connect(itemTabs_, &ItemTabs::viewStateChanged, &document_, &Document::setViewState);
  connect(itemTabs_, &ItemTabs::hintChanged, side_, &SidePanel::setHint);
  connect(itemTabs_->plot(), &PlotArea::readoutChanged, side_, &SidePanel::showReadout);
  connect(itemTabs_, &ItemTabs::loadFailed, this, [this](const QString& reason) {
    showProblem(this, "This item cannot be shown.", reason);
  });
  connect(
      &model_, &ProjectModel::renameRefused, this,
      [this](const QString& reason) { showProblem(this, "The item keeps its name.", reason); },
      Qt::QueuedConnection);

  connect(&document_, &Document::restored, this, [this](ItemId id) { tree_->select({id}); });
  connect(&document_, &Document::replaced, this, [this] {
    // Ids mean other items now, so what is shown must be shown afresh.
    tree_->select({document_.selected()});
    shown_ = {};
    itemTabs_->clear();
    itemTabs_->forgetSelections();
    side_->showItem(nullptr);
    profile_->reset();
    showSelection();
  });
  connect(&jobs_, &Jobs::progressed, this, &MainWindow::showRunningFit);
  connect(&jobs_, &Jobs::ended, this, [this](const JobStatus& job) {
    // An import gives its reason in its own dialog.
    if (job.state == JobState::Failed && job.kind != JobKind::Import)
      showProblem(this, job.title, job.detail);
  });
}

void MainWindow::connectCommands() {
  connect(&files_, &FileCommands::tablesChosen, &data_, &DataCommands::importTables);
  connect(&files_, &FileCommands::itemOpened, this, [this](ItemId id) {
    showNewItem(id, true);
    profiles_.addCeilingsLater(id);
  });
  connect(&files_, &FileCommands::fileUsed, this, [this](const QString& path) {
    addRecentFile(path);
    updateRecentFiles();
  });
  const auto ended = [this](JobId job, ItemId result) { showNewItem(result, shown_.job == job); };
  connect(&items_, &ItemCommands::runStarted, this, &MainWindow::showNewJob);
  connect(&items_, &ItemCommands::runEnded, this, ended);
  connect(&data_, &DataCommands::runStarted, this, &MainWindow::showNewJob);
  connect(&data_, &DataCommands::runEnded, this, ended);
  connect(&data_, &DataCommands::runEnded, this,
          [this](JobId /*job*/, ItemId result) { profiles_.addCeilingsLater(result); });
  connect(&items_, &ItemCommands::noted, this, [this](const QString& message) {
    activity_->log(message);
    status_->showMessage(message, 4000);
  });
}

void MainWindow::connectExports() {
  connect(actions_.exportFigure, &QAction::triggered, this, [this] {
    const std::optional<ViewSource> shown = itemTabs_->viewSource();
    if (!shown) return;
    exports_.exportFigure({qt(shown->subject->item.name) + ", " + shown->tab.name,
                           itemTabs_->plot()->frame().size, [source = *shown](bool withSelection) {
                             // The selection is what the Entries tab lists.
                             return withSelection || source.tab.name == "Entries"
                                        ? source.make()
                                        : source.tab.make(source.subject, source.state);
                           }});
  });
  connect(actions_.exportProfilePlot, &QAction::triggered, this, [this] {
    exports_.exportFigure(
        {profile_->plot()->accessibleName(), profile_->plot()->frame().size,
         [make = profile_->viewMaker()](bool /*withSelection*/) { return make(); }});
  });
  connect(actions_.exportProfile, &QMenu::aboutToShow, this,
          [this] { actions_.exportProfilePlot->setEnabled(profile_->viewMaker() != nullptr); });
  connect(actions_.exportReport, &QAction::triggered, this,
          [this] { exports_.exportReport(*selectedItem()); });
  connect(itemTabs_, &ItemTabs::shownChanged, this, [this] {
    actions_.exportFigure->setEnabled(!editing_ && itemTabs_->viewSource().has_value());
  });
  actions_.exportFigure->setEnabled(false);
}

void MainWindow::connectProfile() {
  const auto bringForward = [this] { activity_->setCurrentWidget(profile_); };
  connect(actions_.profile, &QAction::triggered, this, [this] {
    activity_->setCurrentIndex(profile_->isVisible() ? 0 : activity_->indexOf(profile_));
    if (profile_->isVisible()) profile_->setFocus(Qt::TabFocusReason);
  });
  connect(actions_.enlargeProfile, &QAction::toggled, this, [this, bringForward](bool large) {
    if (large) bringForward();
    pages_->setVisible(!large);
    updateActions();
  });
  connect(actions_.compare, &QAction::triggered, this, [this, bringForward] {
    bringForward();
    profile_->showComparison();
    profiles_.compare(*selectedItem());
  });
  connect(actions_.exportProfile, &QMenu::triggered, this, [this](const QAction* action) {
    if (action == actions_.exportProfilePlot) return;
    if (const auto run = profile_->run())
      profiles_.exportToFile(*run, static_cast<ProfileFormat>(action->data().toInt()));
  });
  connect(profile_, &ProfilePanel::runChanged, this,
          [this] { actions_.exportProfile->setEnabled(profile_->run().has_value()); });
  actions_.exportProfile->setEnabled(false);
  connect(activity_, &QTabWidget::currentChanged, this, &MainWindow::shareRoom);
  connect(profile_, &ProfilePanel::itemChosen, this, [this](ItemId id) { tree_->select({id}); });
}

}  // namespace fibra::gui
