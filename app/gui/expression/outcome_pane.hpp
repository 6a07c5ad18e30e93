#pragma once

#include <QWidget>
#include <optional>

#include "fibra/gui/session/latest_task.hpp"
#include "fibra/gui/views/plan_view.hpp"

class QPushButton;
class QStackedWidget;
class QTabBar;

namespace fibra::gui {

class NumberPage;
class PlotArea;

/// Beside the editor: the plan of its text, and a first look at the last result.
class OutcomePane : public QWidget {
  Q_OBJECT

 public:
  OutcomePane();

  void showPlan(PlanPtr plan);
  /// In place of a plan.
  void showReason(const QString& reason);
  /// Null for none.
  void showResult(const Item* result);
  ItemId result() const { return result_ ? result_->id : kNoItem; }

  void selectTab(int number);
  /// The one of the tab in front.
  PlotArea* plot() const;
  void setTheme(const Theme& theme);
  bool busy() const;

 signals:
  void resultWanted(fibra::ItemId result);
  void closeWanted();

 private:
  void openTab();

  QTabBar* tabs_;
  QPushButton* open_;
  PlotArea* plan_;
  PlotArea* pattern_;
  NumberPage* number_;
  QStackedWidget* pages_;
  std::optional<Item> result_;
  LatestTask loading_;
};

}  // namespace fibra::gui
