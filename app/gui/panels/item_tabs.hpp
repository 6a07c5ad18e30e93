#pragma once

#include <QWidget>
#include <map>

#include "fibra/gui/session/latest_task.hpp"
#include "fibra/gui/views/fit_view.hpp"
#include "fibra/gui/views/tabs.hpp"

class QPushButton;
class QStackedWidget;
class QTabBar;

namespace fibra::gui {

class ControlPanel;
class NumberPage;
class PlotArea;
class TableView;

/// The middle of the window: the tabs of the selected item, with their controls.
class ItemTabs : public QWidget {
  Q_OBJECT

 public:
  ItemTabs();

  /// Loads the item's data off the GUI thread, and restores its view state.
  void showItem(const Item& item, Relatives relatives = {});
  /// Takes in the names and the relatives that the shown item has now.
  void updateItem(const Item& item, Relatives relatives);
  /// Shows a running decomposition; call again as it goes on.
  void showRun(FitHistory history);
  /// Shows a job that has only its progress.
  void showProgress(const QString& text);
  void clear();

  /// Does nothing if the item has no such tab.
  void selectTab(int number);
  void selectTab(const QString& name);
  /// Null until the item is loaded.
  const SubjectPtr& subject() const { return subject_; }
  /// The tab in front, if it is a view of an item.
  std::optional<ViewSource> viewSource() const;
  /// Whether that is a figure, and no table.
  bool showsPlot() const;

  /// That of the shown data set, or of the data set that the shown model describes.
  Selection selection() const;
  void select(Selection selection);
  /// For when ids come to mean other items.
  void forgetSelections() { selections_.clear(); }

  PlotArea* plot() const { return plot_; }
  /// For the side panel, which must adopt it.
  QWidget* sliceControls() const;
  /// Whether data is being loaded or binned.
  bool busy() const;

 signals:
  void viewStateChanged(fibra::ItemId item, const std::string& json);
  /// How to use the mouse in the tab in front.
  void hintChanged(const QString& hint);
  void loadFailed(const QString& reason);
  /// Another subject or tab is shown, or the selection has changed.
  void shownChanged();
  /// A click asks for one of the shown sweep's models.
  void rankChosen(std::size_t rank);

 private:
  void setTabs(const QStringList& names, const QString& current);
  QString tab() const;
  void openTab();
  void takeInItem();
  void pick(const Pick& pick);
  void showSelection();
  void choose(const QString& key, qint64 option);
  void type(const QString& key, const QString& text);
  /// The plot, the table or the number.
  void showPage();
  void updateControls();
  void storeState();

  QTabBar* tabs_;
  ControlPanel* controls_;
  ControlPanel* slices_;
  QPushButton* resetZoom_;
  QWidget* bar_;
  PlotArea* plot_;
  TableView* table_;
  NumberPage* number_;
  QStackedWidget* pages_;

  Item item_;  ///< As it is now, which may be ahead of `subject_`.
  Relatives relatives_;
  SubjectPtr subject_;
  std::map<ItemId, Selection> selections_;
  QJsonObject state_;  ///< The tab in front, and the state of each view under its tab's name.
  FitHistory history_;
  bool running_ = false;
  LatestTask loading_;
};

}  // namespace fibra::gui
