#include "fibra/gui/window/actions.hpp"

#include <QActionGroup>
#include <QBoxLayout>
#include <QMainWindow>
#include <QMenuBar>
#include <QPushButton>
#include <QUndoStack>

#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/widgets.hpp"
#include "fibra/gui/window/application.hpp"
#include "fibra/operations/data/prepare_operation.hpp"

namespace fibra::gui {
namespace {

QKeySequence keys(const char* text) { return {QString(text)}; }

QAction* addNumbered(QMenu* menu, QActionGroup* group, const QString& text, int number) {
  QAction* action = group->addAction(menu->addAction(text));
  action->setData(number);
  return action;
}

void addSelectionMenu(Actions& actions, QMenu* menu) {
  const auto add = [menu](const char* text, const char* brief, const char* shortcut = "") {
    QAction* action = menu->addAction(text, keys(shortcut));
    action->setData(brief);
    return action;
  };
  actions.nameComponent = add("&Name the Component", "", "Shift+F2");
  actions.componentEntries = add("&Entries behind the Component", "Show its entries");
  actions.componentRows = add("&Source Rows of the Component…", "Show its source rows…");
  actions.colourPattern =
      add("Colour the &Pattern by Component", "Colour the pattern by component");
  menu->addSeparator();
  actions.placeRows = add("Source &Rows of the Cell or Slice…", "Show the source rows here…");
  actions.leaveOut = add("&Leave Out and Fit Again", "Leave it out and fit again");
  menu->addSeparator();
  actions.clearSelection = add("&Clear the Selection", "Clear");
}

void addViewMenu(Actions& actions, QMenu* view) {
  actions.tabs = new QActionGroup(view);
  QMenu* tab = view->addMenu("Ta&b");
  for (int k = 1; k <= 8; ++k)
    addNumbered(tab, actions.tabs, QString("Tab &%1").arg(k), k - 1)
        ->setShortcut(QString("Ctrl+%1").arg(k));
  view->addSeparator();
  actions.profile = view->addAction("&Profile", keys("Ctrl+P"));
  actions.enlargeProfile = view->addAction("&Enlarge Profile", keys("Ctrl+Shift+P"));
  actions.enlargeProfile->setCheckable(true);
  view->addSeparator();
  actions.zoomIn = view->addAction("Zoom &In");
  actions.zoomIn->setShortcuts({keys("Ctrl++"), keys("Ctrl+=")});
  actions.zoomOut = view->addAction("Zoom &Out", QKeySequence::ZoomOut);
  actions.resetZoom = view->addAction("&Reset View", keys("Ctrl+0"));
  view->addSeparator();
  QMenu* theme = view->addMenu("&Theme");
  actions.themes = new QActionGroup(view);
  const QStringList themeNames{"As the &System", "&Light", "&Dark"};
  for (int k = 0; k < themeNames.size(); ++k) {
    QAction* action = addNumbered(theme, actions.themes, themeNames[k], k);
    action->setCheckable(true);
    action->setChecked(static_cast<ThemeChoice>(k) == themeChoice());
  }
  actions.resetLayout = view->addAction("Reset &Layout");
}

}  // namespace

Actions::Actions(QMainWindow* window, QUndoStack& history) {
  QMenu* file = window->menuBar()->addMenu("&File");
  newProject = file->addAction("&New Project", QKeySequence::New);
  open = file->addAction("&Open…", QKeySequence::Open);
  openWithOptions = file->addAction("Open with O&ptions…", keys("Ctrl+Shift+O"));
  openModel = file->addAction("Open a Model &beside This Data…");
  recent = file->addMenu("Open &Recent");
  sample = file->addAction("Open the Sa&mple");
  recover = file->addAction("Reco&ver Unsaved Work…");
  file->addSeparator();
  importTable = file->addAction("&Import Table…", keys("Ctrl+I"));
  importAgain = file->addAction("Import A&gain with Other Files…", keys("Ctrl+Shift+I"));
  file->addSeparator();
  save = file->addAction("&Save", QKeySequence::Save);
  saveAs = file->addAction("Save &As…", keys("Ctrl+Shift+S"));
  exportItem = file->addAction("&Export…", keys("Ctrl+E"));
  exportFigure = file->addAction("Export Fig&ure…", keys("Ctrl+Shift+E"));
  exportReport = file->addAction("Export Repor&t…");
  exportProfile = file->addMenu("Export Pro&file");
  for (const char* format : {"&Kernels as CSV…", "&Events as CSV…", "Chrome &Trace for Perfetto…"})
    exportProfile->addAction(format)->setData(exportProfile->actions().size() - 1);
  exportProfilePlot = exportProfile->addAction("The &Plot as a Figure…");
  file->addSeparator();
  quit = file->addAction("&Quit", keys("Ctrl+Q"));
  quit->setMenuRole(QAction::QuitRole);

  QMenu* edit = window->menuBar()->addMenu("&Edit");
  QAction* undo = history.createUndoAction(window, "&Undo");
  QAction* redo = history.createRedoAction(window, "&Redo");
  undo->setShortcuts(QKeySequence::Undo);
  redo->setShortcuts({keys("Ctrl+Shift+Z"), keys("Ctrl+Y")});
  edit->addActions({undo, redo});
  edit->addSeparator();
  rename = edit->addAction("Re&name", keys("F2"));
  remove = edit->addAction("Re&move", QKeySequence::Delete);
#ifdef Q_OS_MACOS
  remove->setShortcuts({Qt::Key_Backspace, Qt::Key_Delete});  // A Mac's "delete" is the first.
#endif
  remove->setShortcutContext(Qt::WidgetShortcut);  // Only in the tree.
  edit->addSeparator();
  copyCommand = edit->addAction("&Copy as Command", keys("Ctrl+Shift+C"));
  edit->addSeparator();
  // Qt's standard key is this one where there is any.
  preferences = edit->addAction("&Preferences…", keys("Ctrl+,"));
  preferences->setMenuRole(QAction::PreferencesRole);

  prepare = window->menuBar()->addMenu("&Prepare");
  prepare->setToolTipsVisible(true);
  for (const Preparation& step : preparations()) {
    QAction* action = prepare->addAction(qt(step.title) + (step.parameters.empty() ? "" : "…"));
    action->setData(prepare->actions().size() - 1);
    action->setToolTip(toolTipOf(qt(step.help)));
  }

  QMenu* analyse = window->menuBar()->addMenu("&Analyse");
  decompose = analyse->addAction("&Decompose…", keys("Ctrl+D"));
  findRank = analyse->addAction("&Find the Rank…", keys("Ctrl+Shift+D"));
  multiply = analyse->addAction("&Multiply…", keys("Ctrl+M"));
  expression = analyse->addAction("&Expression…", keys("Ctrl+L"));
  runAgain = analyse->addAction("&Run Again…", keys("Ctrl+R"));
  continueRun = analyse->addAction("Con&tinue the Run", keys("Ctrl+Shift+R"));
  applyModel = analyse->addAction("&Apply to Other Data…");
  compare = analyse->addAction("&Compare", keys("Ctrl+K"));
  stop = analyse->addAction("&Stop All Jobs", keys("Ctrl+."));

  addSelectionMenu(*this, window->menuBar()->addMenu("&Selection"));

  addViewMenu(*this, window->menuBar()->addMenu("&View"));

  QMenu* help = window->menuBar()->addMenu("&Help");
  guide = help->addAction("User &Guide", QKeySequence::HelpContents);
  shortcuts = help->addAction("&Mouse and Keys in Plots");
  help->addSeparator();
  about = help->addAction("&About Fibra");
  about->setMenuRole(QAction::AboutRole);
}

QWidget* makeButtonBar(const Actions& actions) {
  auto* bar = new QWidget;
  bar->setObjectName("buttonBar");
  QBoxLayout* row = rowIn(bar);
  row->setContentsMargins(12, 2, 12, 8);
  for (QAction* action :
       {actions.open, actions.importTable, actions.save, actions.decompose, actions.findRank,
        actions.multiply, actions.expression, actions.exportItem, actions.exportFigure}) {
    auto* button = new QPushButton(action->text().remove('&'));
    button->setMinimumWidth(action == actions.decompose ? 124 : 88);
    button->setEnabled(action->isEnabled());
    button->setToolTip(action->shortcut().toString(QKeySequence::NativeText));
    if (action == actions.decompose) setRole(button, "primary");
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    row->addWidget(button);
  }
  row->addStretch();
  return bar;
}

}  // namespace fibra::gui
