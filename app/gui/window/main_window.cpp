#include "fibra/gui/window/main_window.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QDir>
#include <QDropEvent>
#include <QMenu>
#include <QMimeData>
#include <QSplitter>
#include <QStackedWidget>
#include <QStyleHints>

#include "fibra/gui/canvas/open_gl.hpp"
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
#include "fibra/gui/panels/side_panel.hpp"
#include "fibra/gui/panels/start_page.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/session/preferences.hpp"
#include "fibra/gui/widgets/notice_bar.hpp"
#include "fibra/gui/widgets/plot_area.hpp"
#include "fibra/gui/widgets/table_view.hpp"
#include "fibra/gui/widgets/widgets.hpp"
#include "fibra/gui/window/application.hpp"
#include "fibra/gui/window/file_open_events.hpp"
#include "fibra/gui/window/status_bar.hpp"
#include "fibra/gui/window/window_layout.hpp"

namespace fibra::gui {
namespace {

QStringList localFilesIn(const QMimeData* data) {
  QStringList paths;
  for (const QUrl& url : data->urls()) {
    if (url.isLocalFile()) paths << url.toLocalFile();
  }
  return paths;
}

QSplitter* split(Qt::Orientation orientation, const QWidgetList& parts, int stretching) {
  auto* splitter = new QSplitter(orientation);
  for (QWidget* part : parts) splitter->addWidget(part);
  splitter->setHandleWidth(1);
  splitter->setChildrenCollapsible(false);
  splitter->setStretchFactor(stretching, 1);
  return splitter;
}

}  // namespace

MainWindow::MainWindow(const std::shared_ptr<const Devices>& devices)
    : jobs_(devices),
      model_(document_, jobs_),
      catalog_(document_, jobs_),
      runner_(document_, jobs_, devices),
      files_(this, document_, jobs_, runner_),
      operations_(this, document_, runner_),
      profiles_(this, document_, jobs_, devices, [this] { return itemTabs_->busy(); }),
      exports_(this, document_, jobs_),
      recovery_(std::make_unique<RecoveryCommands>(this, document_, jobs_, files_)),
      help_(std::make_unique<HelpCommands>(this, devices)),
      commands_(this, allCommands(), [this] { return selected(); }),
      tree_(new ProjectTree(&model_)),
      start_(new StartPage(commands_["Open"], commands_["Open the Sample"],
                           commands_["Import Table"])),
      itemTabs_(new ItemTabs),
      editor_(new ExpressionEditor(document_, jobs_, runner_)),
      pages_(new QStackedWidget),
      profile_(new ProfilePanel(catalog_, commands_["Export Profile"]->menu())),
      selection_(new SelectionPanel(
          commands_.list({"Name the Components after Their Groups", "Entries behind the Component",
                          "Source Rows of the Component", "Colour the Pattern by Component"}),
          commands_.list({"Source Rows of the Cell or Slice", "Leave Out and Fit Again"}),
          commands_["Clear the Selection"])),
      side_(new SidePanel(itemTabs_->sliceControls(),
                          commands_.list({"Continue the Run", "Run Again", "Apply to Other Data",
                                          "Replay on Other Files", "Copy as Command"}),
                          selection_)),
      status_(new StatusBar(document_, jobs_, devices)) {
  finishMenus();
  activity_ = new ActivityPanel(jobs_, profile_, commands_["Enlarge Profile"]);
  layOut();
  followSelection();
  followJobs();
  connectPanels();
  connectEditor();
  updateTheme();
  updateRecentFiles();
  updateCommands();
  setAcceptDrops(true);
  start_->setFocus();
}

// The panels refer to the members, so they go first, and no signal may reach a window in pieces.
MainWindow::~MainWindow() {
  jobs_.disconnect();
  jobs_.finishAll();
  for (QObject* child : findChildren<QObject*>()) child->disconnect(this);
  delete takeCentralWidget();
}

void MainWindow::layOut() {
  left_ = new QWidget;
  left_->setMinimumWidth(170);
  QBoxLayout* project = columnIn(left_, 4);
  project->setContentsMargins(4, 12, 0, 0);
  QLabel* heading = plainLabel("PROJECT", "heading");
  heading->setIndent(10);
  project->addWidget(heading);
  project->addWidget(tree_);
  tree_->addActions(
      commands_.list({"Prepare", "Decompose", "Find the Rank", "Multiply", "Expression",
                      "Open a Model beside This Data", "Run Again", "Continue the Run",
                      "Apply to Other Data", "Replay on Other Files", "Bench", "Copy as Command",
                      "Export", "Export Report", "Rename", "Remove"}));

  for (QWidget* page : QWidgetList{start_, itemTabs_, editor_}) pages_->addWidget(page);
  activity_->setMinimumHeight(84);
  middle_ = split(Qt::Vertical, {pages_, activity_}, 0);
  middle_->setObjectName("middle");

  auto* centre = new QWidget;
  QBoxLayout* column = columnIn(centre);
  column->addWidget(
      makeButtonBar(commands_.list({"Open", "Import Table", "Save", "Decompose", "Find the Rank",
                                    "Multiply", "Expression", "Export", "Export Figure"}),
                    commands_["Decompose"]));
  const QString shortfall = prefersOpenGl() ? OpenGl::found().shortfall() : QString();
  if (!shortfall.isEmpty()) qWarning("%s", qUtf8Printable(shortfall));
  column->addWidget(makeNoticeBar("openGl", shortfall));
  QSplitter* columns = split(Qt::Horizontal, {left_, middle_, side_}, 1);
  columns->setObjectName("columns");
  column->addWidget(columns, 1);
  setCentralWidget(centre);
  setStatusBar(status_);

  layout_ = std::make_unique<WindowLayout>(this);
  layout_->manage(columns, "columns", {232, 700, 256});
  layout_->manage(middle_, "rows", {500, 112}, [this] { return !heightOfJobs_; });
  layout_->manage(editor_, "editor", {450, 590});
}

void MainWindow::connectPanels() {
  connect(start_, &StartPage::fileChosen, this, [this](const QString& path) { open({path}); });
  new FileOpenEvents(this, [this](const QStringList& paths) { open(paths); });
  connect(&files_, &FileCommands::tablesChosen, &operations_, &OperationCommands::importTables);
  connect(&files_, &FileCommands::fileUsed, this, [this](const QString& path) {
    addRecentFile(path);
    updateRecentFiles();
  });
  connect(
      &model_, &ProjectModel::renameRefused, this,
      [this](const QString& reason) { showProblem(this, "The item keeps its name.", reason); },
      Qt::QueuedConnection);
  for (const TableView* table : findChildren<TableView*>()) offerExport(table);

  connect(commands_["Enlarge Profile"], &QAction::toggled, this, [this](bool large) {
    if (large) activity_->setCurrentWidget(profile_);
    pages_->setVisible(!large);
    updateCommands();
  });
  connect(commands_["Export Profile"]->menu(), &QMenu::aboutToShow, this,
          &MainWindow::updateCommands);
  connect(profile_, &ProfilePanel::runChanged, this, [this] { commands_.update(); });
  connect(activity_, &QTabWidget::currentChanged, this, &MainWindow::shareRoom);

  connect(&recovery_->autosave(), &Autosave::kept, status_, &StatusBar::showAutosave);
  connect(&recovery_->autosave(), &Autosave::failed, status_, &StatusBar::showAutosaveFailure);
  connect(&status_->searchForGpu(), &LatestTask::completed, editor_,
          &ExpressionEditor::followPreferences);
  connect(QApplication::styleHints(), &QStyleHints::colorSchemeChanged, this,
          &MainWindow::updateTheme);
}

void MainWindow::offerExport(const TableView* view) {
  connect(view, &TableView::exportWanted, this,
          [this](const Table& table, const QString& name) { exports_.exportTable(table, name); });
}

void MainWindow::shareRoom() {
  const bool profiling = activity_->currentWidget() == profile_;
  if (profiling == heightOfJobs_.has_value()) return;
  const int height =
      heightOfJobs_.value_or(std::max(activity_->height(), middle_->height() * 11 / 20));
  heightOfJobs_ = profiling ? std::optional(activity_->height()) : std::nullopt;
  if (!profiling) commands_["Enlarge Profile"]->setChecked(false);
  middle_->setSizes({middle_->height() - middle_->handleWidth() - height, height});
}

PlotArea* MainWindow::activePlot() const {
  const bool profiling = pages_->isHidden() || profile_->isAncestorOf(focusWidget());
  return profiling ? profile_->plot() : editing_ ? editor_->outcome()->plot() : itemTabs_->plot();
}

void MainWindow::updateRecentFiles() {
  const QStringList paths = recentFiles();
  start_->setRecentFiles(paths);
  // One of them may be in the middle of sending its signal.
  QMenu* menu = commands_["Open Recent"]->menu();
  for (QAction* entry : std::exchange(recent_, {})) {
    menu->removeAction(entry);
    entry->deleteLater();
  }
  for (const QString& path : paths) {
    recent_ << new QAction(withoutMnemonics(QDir::toNativeSeparators(path)), menu);
    connect(recent_.last(), &QAction::triggered, this, [this, path] { open({path}); });
  }
  menu->insertActions(menu->actions().first(), recent_);
  commands_.update();
}

void MainWindow::updateTheme() {
  const Theme theme = applyTheme();
  itemTabs_->plot()->setTheme(theme);
  profile_->plot()->setTheme(theme);
  side_->setTheme(theme);
  editor_->setTheme(theme);
}

void MainWindow::offerRecovery() { recovery_->offer(false); }

void MainWindow::closeEvent(QCloseEvent* event) {
  if (mayClose_ || files_.canLeave()) {
    jobs_.abandonAll();
    recovery_->autosave().discard();
    layout_->storeGeometry();
    return;
  }
  event->ignore();
  files_.confirmLeaving([this] {
    mayClose_ = true;
    close();
  });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (localFilesIn(event->mimeData()).isEmpty()) return;
  // Accepting a move would let the file manager delete the file.
  event->setDropAction(Qt::CopyAction);
  event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
  event->setDropAction(Qt::CopyAction);
  event->accept();
  open(localFilesIn(event->mimeData()));
}

}  // namespace fibra::gui
