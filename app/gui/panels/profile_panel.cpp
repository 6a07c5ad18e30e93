#include "fibra/gui/panels/profile_panel.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

#include "fibra/gui/panels/kernel_table.hpp"
#include "fibra/gui/profile/profile_views.hpp"
#include "fibra/gui/widgets/elided_list.hpp"
#include "fibra/gui/widgets/plot_area.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

constexpr const char* kTimeHint =
    "Scroll to zoom, drag to move, Shift+drag to zoom to a stretch. The arrow keys read values.";

QComboBox* addList(QBoxLayout* row, const QString& name) {
  auto* list = new ElidedList(name.toLower(), name);
  row->addWidget(plainLabel(name, "muted"));
  row->addWidget(list, 1);
  return list;
}

}  // namespace

ProfilePanel::ProfilePanel(const RunCatalog& catalog, QMenu* exports)
    : catalog_(catalog),

      tabs_(new QTabBar),

      summary_(new ElidedLabel({}, "muted")),
      resetZoom_(new QPushButton("Reset")),
      plot_(new PlotArea(PlotArea::Renderer::Painter)),
      table_(new KernelTable),
      pages_(new QStackedWidget) {
  layOut(exports);
  connect(tabs_, &QTabBar::currentChanged, this, &ProfilePanel::openTab);
  connect(runList_, &QComboBox::currentIndexChanged, this, [this] {
    runKey_ = runList_->currentData().toString();
    const RunCatalog::Entry* chosen = entry(runKey_);
    if (chosen != nullptr && chosen->item != kNoItem) emit itemChosen(chosen->item);
    sync();
  });
  connect(besideList_, &QComboBox::currentIndexChanged, this, [this] {
    besideKey_ = besideList_->currentData().toString();
    sync();
  });
  connect(resetZoom_, &QPushButton::clicked, plot_, &PlotArea::resetZoom);
  connect(plot_, &PlotArea::navigated, this, [this] {
    zoom_ = plot_->view()->state();
    resetZoom_->setEnabled(plot_->view()->zoomed());
  });
  connect(&catalog, &RunCatalog::changed, this, &ProfilePanel::sync);
  connect(&loading_, &LatestTask::completed, this, &ProfilePanel::openTab);
  connect(&loading_, &LatestTask::failed, plot_, &PlotArea::showMessage);
}

void ProfilePanel::layOut(QMenu* exports) {
  setObjectName("profile");
  plot_->setObjectName("profilePlot");
  QBoxLayout* column = columnIn(this);
  QBoxLayout* choices = rowIn(nullptr);
  column->addLayout(choices);
  choices->setContentsMargins(14, 6, 14, 2);
  runList_ = addList(choices, "Run");
  besideList_ = addList(choices, "Beside");
  auto* exportButton = new QPushButton("Export profile");
  exportButton->setMenu(exports);
  connect(this, &ProfilePanel::runChanged, exportButton,
          [this, exportButton] { exportButton->setEnabled(entry(runKey_) != nullptr); });
  choices->addWidget(exportButton);

  tabs_->setAccessibleName("Views of the profile");
  tabs_->setExpanding(false);
  tabs_->setDrawBase(false);
  for (const char* name :
       {"Timeline", "Processes", "Kernels", "Roofline", "Memory", "Side by side"})
    tabs_->addTab(name);
  tabs_->setTabVisible(Processes, false);
  auto* strip = new QWidget;
  strip->setObjectName("tabStrip");
  column->addWidget(strip);
  QBoxLayout* row = rowIn(strip);
  row->setContentsMargins(0, 0, 14, 0);
  row->addWidget(tabs_);
  summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  summary_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  row->addWidget(summary_, 1);
  setRole(resetZoom_, "link");
  resetZoom_->setAccessibleName("Show the whole run");
  row->addWidget(resetZoom_);

  pages_->addWidget(plot_);
  pages_->addWidget(table_);
  setFocusProxy(tabs_);
  column->addSpacing(2);
  column->addWidget(pages_, 1);
}

void ProfilePanel::follow(ItemId item) {
  runKey_ = RunCatalog::keyOf(item);
  sync();
}

void ProfilePanel::reset() {
  besideKey_.clear();
  loaded_.clear();
  runs_.clear();
  follow(kNoItem);
}

void ProfilePanel::showEvent(QShowEvent* /*event*/) { sync(); }

const RunCatalog::Entry* ProfilePanel::entry(const QString& key) const {
  const auto found = std::ranges::find(entries_, key, &RunCatalog::Entry::key);
  return found == entries_.end() ? nullptr : &*found;
}

std::optional<ProfiledRun> ProfilePanel::run() const {
  const RunCatalog::Entry* chosen = entry(runKey_);
  return chosen != nullptr ? std::optional(chosen->run) : std::nullopt;
}

void ProfilePanel::fill(QComboBox* list, const QString& key, const QString& nothing) const {
  const QSignalBlocker quiet(list);
  list->clear();
  if (list == besideList_ || entry(key) == nullptr) list->addItem(nothing);
  for (const RunCatalog::Entry& each : entries_) list->addItem(each.run.title, each.key);
  list->setCurrentIndex(std::max(list->findData(key), 0));
}

void ProfilePanel::sync() {
  entries_ = catalog_.entries();
  emit runChanged();
  if (!isVisible()) return;
  fill(runList_, runKey_, "none");
  fill(besideList_, besideKey_, "nothing");

  std::vector<ProfiledRun> wanted;
  QStringList marks{runKey_};
  for (const QString& key : {runKey_, besideKey_ == runKey_ ? QString() : besideKey_}) {
    const RunCatalog::Entry* chosen = entry(key);
    if (chosen == nullptr) break;
    const Profile& profile = wanted.emplace_back(chosen->run).profile;
    marks << key << chosen->run.title << numberText(profile.seconds, 17)
          << (profile.cpu ? "+" : "");
  }
  summary_->setWholeText(wanted.empty() ? QString() : summaryOf(wanted.front().profile));
  const bool shared = !wanted.empty() && wanted.front().cluster;
  if (!shared && tabs_->currentIndex() == Processes) tabs_->setCurrentIndex(Timeline);
  tabs_->setTabVisible(Processes, shared);
  tabs_->updateGeometry();
  if (marks != loaded_) {
    if (marks.value(0) != loaded_.value(0)) zoom_ = {};
    loaded_ = marks;
    runs_.clear();
    loading_.run([this, wanted](const Job& job) -> Completion {
      Runs runs;
      for (const ProfiledRun& run : wanted) runs.push_back(LoadedRun::load(run, job));
      return [this, runs] { runs_ = runs; };
    });
    openTab();
  }
}

void ProfilePanel::openTab() {
  const int tab = tabs_->currentIndex();
  const bool timed = tab == Timeline || tab == Memory;
  pages_->setCurrentIndex(tab == Kernels && !runs_.empty() ? 1 : 0);
  plot_->setAccessibleName(tabs_->tabText(tab) + " plot");
  plot_->setAccessibleDescription(timed ? kTimeHint : "The arrow keys read values.");
  resetZoom_->setToolTip(kTimeHint);
  resetZoom_->setVisible(timed);
  resetZoom_->setEnabled(zoom_.contains("zoom"));
  if (runs_.empty()) {
    plot_->showMessage(entry(runKey_) != nullptr
                           ? "Loading…"
                           : "Select an item that has a profile, or choose a job under “Run”.");
  } else if (tab == Kernels) {
    table_->showRuns(runs_);
  } else {
    plot_->showView(viewMaker()());
  }
}

ProfilePanel::ViewMaker ProfilePanel::viewMaker() const {
  const int tab = tabs_->currentIndex();
  if (runs_.empty() || tab == Kernels) return {};
  return [tab, runs = runs_, zoom = zoom_] {
    if (tab == Timeline || tab == Memory)
      return (tab == Timeline ? makeTimelineView : makeMemoryView)(runs, zoom);
    if (tab == Processes) return makeProcessesView(runs.front()->cluster);
    return makeStillView(
        std::bind_front(tab == Roofline ? rooflineFigure : sideBySideFigure, runs));
  };
}

}  // namespace fibra::gui
