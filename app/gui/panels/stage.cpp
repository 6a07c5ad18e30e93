#include "fibra/gui/panels/stage.hpp"

#include <QBoxLayout>
#include <QJsonDocument>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

#include "fibra/gui/panels/control_panel.hpp"
#include "fibra/gui/panels/entries_table.hpp"
#include "fibra/gui/panels/plot_area.hpp"
#include "fibra/gui/panels/widgets.hpp"

namespace fibra::gui {
namespace {

struct Tab {
  const char* name;
  bool forModels;
  /// Null for the two tabs that the stage fills itself.
  std::unique_ptr<View> (*make)(SubjectPtr, QJsonObject);
};

constexpr const char* kEntries = "Entries";
constexpr const char* kFit = "Fit";
constexpr Tab kTabs[] = {{"Pattern", false, makePatternView},
                         {"3-D", false, makeCloudView},
                         {"Modes", false, makeModesView},
                         {kEntries, false, nullptr},
                         {"Components", true, makeComponentsView},
                         {"Factors", true, makeFactorsView},
                         {kFit, true, nullptr}};

QString hintFor(const View* view) {
  if (view == nullptr) return {};
  switch (view->drag()) {
    case Drag::Orbit:
      return "Point at a cell to read it, or click to pick it. Drag to turn, and scroll to zoom.";
    case Drag::ZoomToRegion:
      return "Point at a cell to read it. Drag or scroll to zoom, and Shift+drag to move.";
    default:
      return "Point at the plot, or use the arrow keys in it, to read its values.";
  }
}

}  // namespace

Stage::Stage()
    : tabs_(new QTabBar),
      controls_(new ControlPanel(ControlPanel::Kind::Bar)),
      slices_(new ControlPanel(ControlPanel::Kind::Slices)),
      resetZoom_(new QPushButton("Reset view")),
      bar_(new QWidget),
      plot_(new PlotArea),
      entries_(new EntriesTable),
      pages_(new QStackedWidget) {
  tabs_->setAccessibleName("Views");
  tabs_->setExpanding(false);
  tabs_->setDrawBase(false);
  auto* strip = new QWidget;
  strip->setObjectName("tabStrip");
  rowIn(strip)->addWidget(tabs_);

  QBoxLayout* row = rowIn(bar_);
  row->setContentsMargins(14, 8, 14, 4);
  row->addWidget(controls_);
  row->addStretch();
  row->addWidget(resetZoom_);
  pages_->addWidget(plot_);
  pages_->addWidget(entries_);
  QBoxLayout* column = columnIn(this);
  column->addWidget(strip);
  column->addWidget(bar_);
  column->addWidget(pages_, 1);

  connect(tabs_, &QTabBar::currentChanged, this, &Stage::openTab);
  connect(controls_, &ControlPanel::chosen, this, &Stage::choose);
  connect(slices_, &ControlPanel::chosen, this, &Stage::choose);
  connect(resetZoom_, &QPushButton::clicked, plot_, &PlotArea::resetZoom);
  connect(plot_, &PlotArea::navigated, this, &Stage::storeState);
  connect(&loading_, &LatestTask::completed, this, &Stage::openTab);
  connect(&loading_, &LatestTask::failed, plot_, &PlotArea::showMessage);
  connect(&loading_, &LatestTask::failed, this, &Stage::loadFailed);
}

QWidget* Stage::sliceControls() const { return slices_; }
bool Stage::busy() const { return loading_.busy() || plot_->busy(); }
QString Stage::tab() const { return tabs_->tabText(tabs_->currentIndex()); }
void Stage::selectTab(int number) { tabs_->setCurrentIndex(number); }

void Stage::clear() {
  loading_.cancel();
  plot_->showMessage({});
  pages_->setCurrentWidget(plot_);
  entries_->setTensor(nullptr);
  subject_.reset();
  running_ = false;
  updateControls();
}

void Stage::showItem(const Item& item) {
  clear();
  const bool isModel = item.modelFacts() != nullptr;
  state_ = QJsonDocument::fromJson(QByteArray::fromStdString(item.viewState)).object();
  history_ = isModel ? FitHistory::of(item) : FitHistory();
  QStringList names;
  for (const Tab& each : kTabs) {
    if (each.forModels == isModel) names << each.name;
  }
  setTabs(names, state_.value("tab").toString());
  plot_->showMessage("Loading…");
  loading_.run([this, item](const Job& /*job*/) -> Completion {
    return [this, subject = Subject::load(item)] { subject_ = subject; };
  });
}

void Stage::showRun(FitHistory history) {
  history_ = std::move(history);
  if (running_) {
    plot_->refresh();
    return;
  }
  clear();
  running_ = true;
  setTabs({kFit}, kFit);
  openTab();
}

void Stage::showProgress(const QString& text) {
  setTabs({"Running"}, "Running");
  plot_->showMessage(text);
}

void Stage::setTabs(const QStringList& names, const QString& current) {
  const QSignalBlocker quiet(tabs_);
  while (tabs_->count() > 0) tabs_->removeTab(0);
  for (const QString& name : names) tabs_->addTab(name);
  tabs_->setCurrentIndex(static_cast<int>(names.indexOf(current)));
}

void Stage::openTab() {
  if (!subject_ && !running_) return;
  std::unique_ptr<View> view = tab() == kFit ? makeFitView(&history_) : nullptr;
  for (const Tab& each : kTabs) {
    if (each.name == tab() && each.make != nullptr)
      view = each.make(subject_, state_.value(tab()).toObject());
  }
  if (tab() == kEntries) entries_->setTensor(subject_->tensor);
  pages_->setCurrentIndex(tab() == kEntries ? 1 : 0);
  plot_->setAccessibleName(tab() + " plot");
  plot_->showView(std::move(view));
  updateControls();
  storeState();
}

void Stage::choose(const QString& key, qint64 option) {
  if (plot_->view() == nullptr) return;
  plot_->view()->choose(key, option);
  plot_->refresh();
  updateControls();
  storeState();
}

void Stage::updateControls() {
  const View* view = plot_->view();
  const std::vector<Control> controls = view != nullptr ? view->controls() : std::vector<Control>();
  bar_->setVisible(!controls.empty());
  controls_->setControls(controls, tabs_);
  slices_->setControls(controls, plot_);
  resetZoom_->setVisible(view != nullptr && view->drag() != Drag::Nothing);
  plot_->setAccessibleDescription(hintFor(view));
  emit hintChanged(hintFor(view));
}

void Stage::storeState() {
  const View* view = plot_->view();
  resetZoom_->setEnabled(view != nullptr && view->zoomed());
  if (!subject_) return;
  state_["tab"] = tab();
  if (view != nullptr) state_[tab()] = view->state();
  emit viewStateChanged(subject_->item.id,
                        QJsonDocument(state_).toJson(QJsonDocument::Compact).toStdString());
}

}  // namespace fibra::gui
