#include "fibra/gui/window/main_window.hpp"

#include <QActionGroup>
#include <QBoxLayout>
#include <QDir>
#include <QDropEvent>
#include <QMenu>
#include <QMimeData>
#include <QSplitter>
#include <QStackedWidget>

#include "fibra/gui/canvas/open_gl.hpp"
#include "fibra/gui/commands/help_commands.hpp"
#include "fibra/gui/commands/recovery_commands.hpp"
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
#include "fibra/gui/widgets/widgets.hpp"
#include "fibra/gui/window/application.hpp"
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
      files_(this, document_, jobs_),
      data_(this, document_, jobs_),
      items_(this, document_, jobs_, devices),
      profiles_(this, document_, jobs_, catalog_, devices, [this] { return itemTabs_->busy(); }),
      exports_(this, document_, jobs_),
      recovery_(std::make_unique<RecoveryCommands>(this, document_, jobs_, files_)),
      help_(std::make_unique<HelpCommands>(this, devices)),
      actions_(this, document_.history()),
      tree_(new ProjectTree(&model_)),
      start_(new StartPage(actions_.open, actions_.sample, actions_.importTable)),
      itemTabs_(new ItemTabs),
      editor_(new ExpressionEditor(document_, jobs_, devices)),
      pages_(new QStackedWidget),
      profile_(new ProfilePanel(catalog_, jobs_, actions_.compare, actions_.exportProfile)),
      activity_(new ActivityPanel(jobs_, profile_, actions_.enlargeProfile)),
      selection_(new SelectionPanel(
          {actions_.componentEntries, actions_.componentRows, actions_.colourPattern},
          {actions_.placeRows, actions_.leaveOut}, actions_.clearSelection)),
      side_(new SidePanel(itemTabs_->sliceControls(),
                          {actions_.continueRun, actions_.runAgain, actions_.applyModel,
                           actions_.importAgain, actions_.copyCommand},
                          selection_)),
      status_(new StatusBar(document_, jobs_, devices)) {
  layOut();
  connectActions();
  connectPanels();
  connectCommands();
  connectProfile();
  connectModels();
  connectExports();
  connectExpressions();
  connectSettings(devices);
  updateTheme();
  updateRecentFiles();
  updateActions();
  setAcceptDrops(true);
  start_->setFocus();
}

// The panels refer to the members, so they go first, and no signal may reach a window in pieces.
MainWindow::~MainWindow() {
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
  tree_->addActions({actions_.prepare->menuAction(), actions_.decompose, actions_.findRank,
                     actions_.multiply, actions_.expression, actions_.openModel, actions_.runAgain,
                     actions_.continueRun, actions_.applyModel, actions_.importAgain,
                     actions_.compare, actions_.copyCommand, actions_.exportItem,
                     actions_.exportReport, actions_.rename, actions_.remove});

  for (QWidget* page : QWidgetList{start_, itemTabs_, editor_}) pages_->addWidget(page);
  activity_->setMinimumHeight(84);
  middle_ = split(Qt::Vertical, {pages_, activity_}, 0);
  middle_->setObjectName("middle");

  auto* centre = new QWidget;
  QBoxLayout* column = columnIn(centre);
  column->addWidget(makeButtonBar(actions_));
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

void MainWindow::shareRoom() {
  const bool profiling = activity_->currentWidget() == profile_;
  if (profiling == heightOfJobs_.has_value()) return;
  const int height =
      heightOfJobs_.value_or(std::max(activity_->height(), middle_->height() * 11 / 20));
  heightOfJobs_ = profiling ? std::optional(activity_->height()) : std::nullopt;
  if (!profiling) actions_.enlargeProfile->setChecked(false);
  middle_->setSizes({middle_->height() - middle_->handleWidth() - height, height});
}

PlotArea* MainWindow::activePlot() const {
  const bool profiling = pages_->isHidden() || profile_->isAncestorOf(focusWidget());
  return profiling ? profile_->plot() : editing_ ? editor_->outcome()->plot() : itemTabs_->plot();
}

const Item* MainWindow::selectedItem() const { return document_.project().find(shown_.item); }

const Item* MainWindow::selectedData() const {
  const Item* item = selectedItem();
  if (item != nullptr && item->dataFacts() != nullptr) return item;
  const auto job = jobs_.all().find(shown_.job);
  const ItemId source = job != jobs_.all().end() ? job->second.source : kNoItem;
  item = document_.project().find(item != nullptr ? item->parent : source);
  return item != nullptr && item->dataFacts() != nullptr ? item : nullptr;
}

void MainWindow::showSelection() {
  if (tree_->selected() == Node() && model_.rowCount() > 0)
    tree_->setCurrentIndex(model_.index(0, 0));
  if (shown_ != tree_->selected()) {
    shown_ = tree_->selected();
    const Item* item = selectedItem();
    itemTabs_->clear();
    if (item != nullptr) {
      itemTabs_->showItem(*item, Relatives::of(*item, document_.project()));
      document_.setSelected(item->id);
    }
    showRunningFit();
    side_->showItem(shown_.job != 0 ? selectedData() : item);
    profile_->follow(shown_.item);
  } else if (const Item* item = selectedItem()) {
    itemTabs_->updateItem(*item, Relatives::of(*item, document_.project()));
  }
  updateActions();
}

void MainWindow::showRunningFit() {
  const auto found = jobs_.all().find(shown_.job);
  if (found == jobs_.all().end()) return;
  const JobStatus& job = found->second;
  if (job.fits) {
    itemTabs_->showRun({job.fits->get(), job.detail});
  } else {
    itemTabs_->showProgress(job.detail);
  }
}

void MainWindow::showNewJob(JobId job) {
  tree_->select({kNoItem, job});
  showSelection();  // At once, as a short job may end before a queued call is made.
  // Someone who tunes an expression wants its profile to stay in sight.
  if (!editing_ || jobs_.all().at(job).kind != JobKind::Evaluate) activity_->setCurrentIndex(0);
}

void MainWindow::showNewItem(ItemId id, bool select) {
  const Item& item = *document_.project().find(id);
  for (const std::string& warning : item.warnings) activity_->log(qt(item.name + " — " + warning));
  if (select) tree_->select({id});
}

void MainWindow::updateActions() {
  const Item* item = selectedItem();
  const bool anything = shown_ != Node();
  const bool computed = item != nullptr && (item->product || item->expression ||
                                            (fitKindOf(*item) && selectedData() != nullptr));
  for (QAction* action : {actions_.rename, actions_.remove, actions_.exportItem})
    action->setEnabled(item != nullptr);
  for (QAction* action : {actions_.save, actions_.saveAs})
    action->setEnabled(anything || document_.modified());
  for (QAction* action : actions_.prepare->actions()) action->setEnabled(selectedData() != nullptr);
  for (QAction* action :
       {actions_.decompose, actions_.findRank, actions_.multiply, actions_.openModel})
    action->setEnabled(selectedData() != nullptr);
  const bool imported = item != nullptr && isImported(*item);
  const bool read = item != nullptr && isRead(*item);
  actions_.importAgain->setEnabled(imported);
  actions_.copyCommand->setEnabled(computed || imported || (item != nullptr && isPrepared(*item)));
  actions_.compare->setEnabled(computed && (item->product || fitKindOf(*item) == FitKind::Cp));
  const bool fitted = computed && item->modelFacts() != nullptr && item->modelFacts()->run;
  actions_.continueRun->setEnabled(fitted && !item->sweep &&
                                   item->modelFacts()->run->stop != StopReason::Converged);
  actions_.exportReport->setEnabled(item != nullptr && item->modelFacts() != nullptr);
  actions_.applyModel->setEnabled(item != nullptr && item->isCpModel());
  actions_.runAgain->setEnabled(computed || imported || read);
  actions_.runAgain->setText(read ? "&Read Again…" : "&Run Again…");
  actions_.stop->setEnabled(jobs_.anyActive());
  actions_.tabs->setEnabled(anything);
  actions_.expression->setEnabled(anything);
  editing_ = editing_ && (anything || model_.rowCount() > 0);
  actions_.exportFigure->setEnabled(!editing_ && itemTabs_->viewSource().has_value());

  const bool first = anything && left_->isHidden();
  pages_->setCurrentIndex(editing_ ? 2 : anything ? 1 : 0);
  left_->setVisible(anything);
  if (first) tree_->setFocus();
  side_->setVisible(anything && !editing_ && !actions_.enlargeProfile->isChecked());
  QString name = document_.path().isEmpty() ? "Untitled" : QFileInfo(document_.path()).fileName();
  setWindowTitle(name.replace("[*]", "[*][*]") + "[*] — Fibra");
  setWindowModified(document_.modified());
}

void MainWindow::updateRecentFiles() {
  const QStringList paths = recentFiles();
  start_->setRecentFiles(paths);
  actions_.recent->clear();
  actions_.recent->setEnabled(!paths.isEmpty());
  for (const QString& path : paths) {
    actions_.recent->addAction(withoutMnemonics(QDir::toNativeSeparators(path)), this,
                               [this, path] { open({path}); });
  }
  actions_.recent->addSeparator();
  QAction* clear = actions_.recent->addAction("&Clear the List");
  const auto forget = [this] {
    clearRecentFiles();
    updateRecentFiles();
  };
  connect(clear, &QAction::triggered, this, forget, Qt::QueuedConnection);
}

void MainWindow::updateTheme() {
  const Theme theme = applyTheme();
  itemTabs_->plot()->setTheme(theme);
  profile_->plot()->setTheme(theme);
  side_->setTheme(theme);
  editor_->setTheme(theme);
}

void MainWindow::runAgain() {
  if (selectedItem()->product) {
    items_.multiplyAgain(*selectedItem());
  } else if (selectedItem()->expression) {
    evaluateAgain(*selectedItem());
  } else if (isImported(*selectedItem())) {
    files_.findSources(*selectedItem(),
                       [this](const Item& item) { data_.importAgain(item, false); });
  } else if (fitKindOf(*selectedItem())) {
    items_.askToFit(FitRequest::repeating(*selectedItem(), *selectedData(), document_.project()));
  } else {
    files_.findSources(*selectedItem(), [this](const Item& item) {
      files_.openWithOptions(qt(item.recipe.input), item.recipe.arguments);
    });
  }
}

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
