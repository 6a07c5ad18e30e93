#pragma once

#include <QJsonObject>
#include <QWidget>

#include "fibra/gui/session/latest_task.hpp"
#include "fibra/gui/session/run_catalog.hpp"

class QComboBox;
class QMenu;
class QPushButton;
class QStackedWidget;
class QTabBar;

namespace fibra::gui {

class ElidedLabel;
class KernelTable;
class PlotArea;
class View;

/// Where a run spent its time and memory, alone or beside another. It loads only while in sight.
class ProfilePanel : public QWidget {
  Q_OBJECT

 public:
  /// `exports` gets a button.
  ProfilePanel(const RunCatalog& catalog, QMenu* exports);

  /// Shows the run that made the item.
  void follow(ItemId item);
  /// Forgets the runs of a project that has been closed.
  void reset();
  /// The one chosen under "Run".
  std::optional<ProfiledRun> run() const;

  PlotArea* plot() const { return plot_; }
  using ViewMaker = std::function<std::unique_ptr<View>()>;
  /// Makes the plot in front again, with its zoom. Empty if there is none.
  ViewMaker viewMaker() const;
  bool busy() const { return loading_.busy(); }

 signals:
  /// The user has chosen the run of this item.
  void itemChosen(fibra::ItemId item);
  /// `run` may give something else now.
  void runChanged();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  enum Tab { Timeline, Processes, Kernels, Roofline, Memory, SideBySide };

  void layOut(QMenu* exports);
  const RunCatalog::Entry* entry(const QString& key) const;
  /// Brings the lists up to date, and loads the chosen runs unless they are loaded.
  void sync();
  void fill(QComboBox* list, const QString& key, const QString& nothing) const;
  void openTab();

  const RunCatalog& catalog_;

  QTabBar* tabs_;
  QComboBox* runList_;
  QComboBox* besideList_;
  ElidedLabel* summary_;
  QPushButton* resetZoom_;
  PlotArea* plot_;
  KernelTable* table_;
  QStackedWidget* pages_;

  std::vector<RunCatalog::Entry> entries_;
  QString runKey_;
  QString besideKey_;
  QStringList loaded_;  ///< Tells apart what `runs_` holds, or is about to.
  Runs runs_;
  QJsonObject zoom_;
  LatestTask loading_;
};

}  // namespace fibra::gui
