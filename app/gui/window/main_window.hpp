#pragma once

#include <QMainWindow>

#include "fibra/gui/commands/data_commands.hpp"
#include "fibra/gui/commands/export_commands.hpp"
#include "fibra/gui/commands/file_commands.hpp"
#include "fibra/gui/commands/item_commands.hpp"
#include "fibra/gui/commands/profile_commands.hpp"
#include "fibra/gui/session/project_model.hpp"
#include "fibra/gui/window/actions.hpp"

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

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void layOut();
  void connectActions();
  void connectPanels();
  void connectCommands();
  void connectProfile();
  void connectModels();
  void connectExports();
  void connectExpressions();
  void connectSettings(const std::shared_ptr<const Devices>& devices);
  void askForPreferences(const std::shared_ptr<const Devices>& devices);
  /// The expression editor takes the place of the views and the side panel.
  void openEditor();
  void closeEditor();
  void evaluateAgain(const Item& result);
  /// Follows the component and the place that are selected in the views.
  void updateSelection();
  void colourPattern();
  /// Of the selected component, or else of the selected place.
  void showSourceRows(bool ofComponent);
  /// Gives the bottom panel the room that its tab in front needs.
  void shareRoom();
  /// The one that the zoom commands act on.
  PlotArea* activePlot() const;

  /// Null while nothing, or a running job, is selected.
  const Item* selectedItem() const;
  /// The selected data set, or the one that the selected result or job belongs to.
  const Item* selectedData() const;
  void showSelection();
  void showRunningFit();
  void showNewJob(JobId job);
  void showNewItem(ItemId id, bool select);
  void updateActions();
  void updateRecentFiles();
  void updateTheme();
  void runAgain();

  Document document_;
  Jobs jobs_;
  ProjectModel model_;
  RunCatalog catalog_;
  FileCommands files_;
  DataCommands data_;
  ItemCommands items_;
  ProfileCommands profiles_;
  ExportCommands exports_;
  std::unique_ptr<RecoveryCommands> recovery_;
  std::unique_ptr<HelpCommands> help_;
  std::unique_ptr<WindowLayout> layout_;
  Actions actions_;

  ProjectTree* tree_;
  StartPage* start_;
  ItemTabs* itemTabs_;
  ExpressionEditor* editor_;
  QStackedWidget* pages_;
  ProfilePanel* profile_;
  ActivityPanel* activity_;
  SelectionPanel* selection_;
  SidePanel* side_;
  StatusBar* status_;
  QWidget* left_ = nullptr;
  QSplitter* middle_ = nullptr;
  std::optional<int> heightOfJobs_;  ///< To go back to, while the profile is in front.

  Node shown_;
  bool editing_ = false;
  bool mayClose_ = false;
};

}  // namespace fibra::gui
