#include "fibra/gui/expression/outcome_pane.hpp"

#include <QBoxLayout>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

#include "fibra/gui/panels/number_page.hpp"
#include "fibra/gui/widgets/plot_area.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {

OutcomePane::OutcomePane()
    : tabs_(new QTabBar),
      open_(new QPushButton("Open the result")),
      plan_(new PlotArea(PlotArea::Renderer::Painter)),
      pattern_(new PlotArea(PlotArea::Renderer::Painter)),
      number_(new NumberPage),
      pages_(new QStackedWidget) {
  tabs_->setAccessibleName("Plan or result");
  tabs_->setExpanding(false);
  tabs_->setDrawBase(false);
  tabs_->addTab("Plan");
  tabs_->addTab("Result");
  plan_->setAccessibleName("Plan plot");
  pattern_->setAccessibleName("Result plot");
  auto* close = new QPushButton("Close the editor");
  close->setShortcut(QKeySequence("Ctrl+W"));
  close->setToolTip(close->shortcut().toString(QKeySequence::NativeText));

  auto* strip = new QWidget;
  strip->setObjectName("tabStrip");
  QBoxLayout* row = rowIn(strip, 16);
  row->setContentsMargins(0, 0, 14, 0);
  row->addWidget(tabs_, 1);
  for (QPushButton* button : {open_, close}) {
    setRole(button, "link");
    row->addWidget(button);
  }
  for (QWidget* page : QWidgetList{plan_, pattern_, number_}) pages_->addWidget(page);
  QBoxLayout* column = columnIn(this);
  column->addWidget(strip);
  column->addWidget(pages_, 1);

  connect(tabs_, &QTabBar::currentChanged, this, &OutcomePane::openTab);
  connect(open_, &QPushButton::clicked, this, [this] { emit resultWanted(result()); });
  connect(close, &QPushButton::clicked, this, &OutcomePane::closeWanted);
  connect(&loading_, &LatestTask::failed, pattern_, &PlotArea::showMessage);
  showResult(nullptr);
}

void OutcomePane::showPlan(PlanPtr plan) {
  plan_->setAccessibleDescription(planSummary(*plan) + " The arrow keys read the steps.");
  plan_->showView(makeViewOfPlan(std::move(plan)));
  plan_->revealSelection();
}

void OutcomePane::showReason(const QString& reason) {
  plan_->setAccessibleDescription(reason);
  plan_->showMessage(reason);
}

void OutcomePane::showResult(const Item* result) {
  loading_.cancel();
  result_ = result != nullptr ? std::optional(*result) : std::nullopt;
  open_->setVisible(result != nullptr);
  pattern_->showMessage(result != nullptr ? "Loading…" : "Run the expression to see its result.");
  openTab();
}

void OutcomePane::openTab() {
  if (tabs_->currentIndex() == 0) {
    pages_->setCurrentWidget(plan_);
  } else if (result_ && result_->isNumber()) {
    number_->showNumber(*result_);
    pages_->setCurrentWidget(number_);
  } else {
    pages_->setCurrentWidget(pattern_);
    if (!result_ || pattern_->view() != nullptr) return;
    loading_.run([this, item = *result_](const Job& /*job*/) -> Completion {
      return
          [this, subject = Subject::load(item)] { pattern_->showView(makePatternView(subject)); };
    });
  }
}

void OutcomePane::selectTab(int number) { tabs_->setCurrentIndex(number); }
PlotArea* OutcomePane::plot() const { return tabs_->currentIndex() == 0 ? plan_ : pattern_; }
bool OutcomePane::busy() const { return loading_.busy() || pattern_->busy(); }

void OutcomePane::setTheme(const Theme& theme) {
  for (PlotArea* each : {plan_, pattern_}) each->setTheme(theme);
}

}  // namespace fibra::gui
