#pragma once

#include <QMainWindow>

#include "fibra/gui/commands/command_table.hpp"
#include "fibra/gui/commands/export_commands.hpp"
#include "fibra/gui/commands/file_commands.hpp"
#include "fibra/gui/commands/operation_commands.hpp"
#include "fibra/gui/commands/profile_commands.hpp"
#include "fibra/gui/session/project_model.hpp"
#include "fibra/gui/session/run_catalog.hpp"

class QSplitter;
class QStackedWidget;

namespace fibra::gui {

class ActivityPanel;
class ExpressionEditor;
class HelpCommands;
class PlotArea;
class ProfilePanel;
class ProjectTree;
class RecoveryCommands;
class SelectionPanel;
class SidePanel;
class ItemTabs;
class StartPage;
class StatusBar;
class TableView;
class WindowLayout;

/// Puts the panels together, and keeps them in step with the project and the selection.
class MainWindow : public QMainWindow {
 public:
  explicit MainWindow(const std::shared_ptr<const Devices>& devices);
  ~MainWindow() override;

  void open(const QStringList& paths) { files_.open(paths); }
  /// Asks about the work that a crash has left behind, if there is any.
  void offerRecovery();
  const Document& document() const { return document_; }
  const Jobs& jobs() const { return jobs_; }
  /// Whether all that it shows is up to date, and no job runs.
  bool idle() const;

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  // main_window.cpp
  void layOut();
  void connectPanels();
  void offerExport(const TableView* view);
  /// Gives the bottom panel the room that its tab in front needs.
  void shareRoom();
  /// The one that the zoom commands act on.
  PlotArea* activePlot() const;
  void updateRecentFiles();
  void updateTheme();

  // menus.cpp
  std::vector<Command> allCommands();
  std::vector<Command> fileMenu();
  std::vector<Command> editMenu();
  /// An entry for each operation that has a group.
  std::vector<Command> operationMenus();
  std::vector<Command> analyseMenu();
  std::vector<Command> selectionMenu();
  std::vector<Command> viewMenu();
  /// Sets what only a few entries have.
  void finishMenus();
  void exportFigure();
  void copy(const std::function<std::string()>& commands);
  void runAgain(const Item& result);
  void colourPattern(const Item& source);

  // selection.cpp
  void followSelection();
  void followJobs();
  Selected selected() const;
  /// Null while nothing, or a running job, is selected.
  const Item* selectedItem() const;
  /// The selected data set, or the one that the selected result or job belongs to.
  const Item* selectedData() const;
  void showSelection();
  void showRunningFit();
  void showNewJob(JobId job);
  void showNewItem(ItemId id, JobId job);
  void showAnswer(const QString& title, const Outcome& outcome);
  /// Brings up the view of what a job has added to the shown item.
  void showFindings(const Outcome& outcome);
  void nameComponentsAsProposed(const Item& model);
  /// Follows the component and the place that are selected in the views.
  void updateSelection();
  void updateCommands();

  // editor_page.cpp
  void connectEditor();
  /// The expression editor takes the place of the views and the side panel.
  void openEditor();
  void closeEditor();
  void evaluateAgain(const Item& result);

  // preferences_dialog.cpp
  void askForPreferences();

  Document document_;
  Jobs jobs_;
  ProjectModel model_;
  RunCatalog catalog_;
  Runner runner_;
  FileCommands files_;
  OperationCommands operations_;
  ProfileCommands profiles_;
  ExportCommands exports_;
  std::unique_ptr<RecoveryCommands> recovery_;
  std::unique_ptr<HelpCommands> help_;
  std::unique_ptr<WindowLayout> layout_;
  CommandTable commands_;
  QList<QAction*> recent_;

  ProjectTree* tree_;
  StartPage* start_;
  ItemTabs* itemTabs_;
  ExpressionEditor* editor_;
  QStackedWidget* pages_;
  ProfilePanel* profile_;
  SelectionPanel* selection_;
  SidePanel* side_;
  StatusBar* status_;
  ActivityPanel* activity_ = nullptr;
  QWidget* left_ = nullptr;
  QSplitter* middle_ = nullptr;
  std::optional<int> heightOfJobs_;  ///< To go back to, while the profile is in front.

  Node shown_;
  bool showingIsDue_ = false;
  bool editing_ = false;
  bool mayClose_ = false;
};

}  // namespace fibra::gui
