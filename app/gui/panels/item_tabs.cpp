#include "fibra/gui/panels/item_tabs.hpp"

#include <QBoxLayout>
#include <QJsonDocument>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

#include "fibra/gui/panels/number_page.hpp"
#include "fibra/gui/session/preferences.hpp"
#include "fibra/gui/views/plan_view.hpp"
#include "fibra/gui/widgets/control_panel.hpp"
#include "fibra/gui/widgets/plot_area.hpp"
#include "fibra/gui/widgets/table_view.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

constexpr const char* kFit = "Fit";

QStringList namesOf(const std::vector<Tab>& tabs) {
  QStringList names;
  for (const Tab& tab : tabs) names << tab.name;
  return names;
}

/// All that the views show of an item's name and relatives.
QStringList signatureOf(const Item& item, const Relatives& relatives) {
  QStringList parts;
  const auto add = [&](const Item& each) {
    parts << QString::number(each.id) << qt(each.name)
          << numberedTitles(each, each.annotations.componentNames.size());
  };
  add(item);
  if (relatives.data) add(*relatives.data);
  std::ranges::for_each(relatives.models, add);
  return parts;
}

/// What must be loaded again when it changes.
std::vector<const void*> findingsIn(const Item& item, const Relatives& relatives) {
  std::vector<const void*> parts{item.annotations.validation.get(),
                                 item.annotations.attributes.get()};
  for (const Item& above : relatives.above) {
    if (above.annotations.attributes) parts.push_back(above.annotations.attributes.get());
  }
  return parts;
}

ItemId dataIdOf(const Subject& subject) {
  return subject.relatives.data ? subject.relatives.data->id : subject.item.id;
}

QString hintFor(const View* view) {
  if (view == nullptr) return {};
  if (!view->hint().isEmpty()) return view->hint();
  switch (view->drag()) {
    case Drag::Orbit:
      return "Point at a cell to read it, or click to select it. Drag to turn, and scroll to zoom.";
    case Drag::ZoomToRegion:
      return "Point at a cell to read it, or click to select it. Drag or scroll to zoom, and "
             "Shift+drag to move.";
    default:
      return "Point at the plot, or use the arrow keys in it, to read its values.";
  }
}

}  // namespace

ItemTabs::ItemTabs()
    : tabs_(new QTabBar),
      controls_(new ControlPanel(ControlPanel::Kind::Bar)),
      slices_(new ControlPanel(ControlPanel::Kind::Slices)),
      resetZoom_(new QPushButton("Reset view")),
      bar_(new QWidget),
      plot_(new PlotArea(prefersOpenGl() ? PlotArea::Renderer::Vtk : PlotArea::Renderer::Painter)),
      table_(new TableView({})),
      number_(new NumberPage),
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
  for (QWidget* page : QWidgetList{plot_, table_, number_}) pages_->addWidget(page);
  QBoxLayout* column = columnIn(this);
  column->addWidget(strip);
  column->addWidget(bar_);
  column->addWidget(pages_, 1);

  connect(tabs_, &QTabBar::currentChanged, this, &ItemTabs::openTab);
  connect(controls_, &ControlPanel::chosen, this, &ItemTabs::choose);
  connect(slices_, &ControlPanel::chosen, this, &ItemTabs::choose);
  connect(controls_, &ControlPanel::typed, this, &ItemTabs::type);
  connect(plot_, &PlotArea::picked, this, &ItemTabs::pick);
  connect(plot_, &PlotArea::dismissed, this, [this] { select({}); });
  connect(table_, &TableView::picked, this,
          [this](const Slices& place) { pick({.place = place}); });
  connect(plot_, &PlotArea::prepared, this, [this](const QString& failure) {
    failure.isEmpty() ? showPage() : table_->showMessage(failure);
    if (plot_->view() != nullptr && !plot_->view()->proposedNames().empty()) emit shownChanged();
  });
  connect(resetZoom_, &QPushButton::clicked, plot_, &PlotArea::resetZoom);
  connect(plot_, &PlotArea::navigated, this, &ItemTabs::storeState);
  connect(&loading_, &LatestTask::completed, this, &ItemTabs::openTab);
  connect(&loading_, &LatestTask::failed, plot_, &PlotArea::showMessage);
  connect(&loading_, &LatestTask::failed, this, &ItemTabs::loadFailed);
}

QWidget* ItemTabs::sliceControls() const { return slices_; }
bool ItemTabs::busy() const { return loading_.busy() || plot_->busy(); }
QString ItemTabs::tab() const { return tabs_->tabText(tabs_->currentIndex()); }
void ItemTabs::selectTab(int number) { tabs_->setCurrentIndex(number); }

void ItemTabs::selectTab(const QString& name) {
  selectTab(static_cast<int>(namesOf(tabsOf(item_, relatives_)).indexOf(name)));
}

std::optional<ViewSource> ItemTabs::viewSource() const {
  if (!subject_) return std::nullopt;
  for (const Tab& each : tabsOf(subject_->item, subject_->relatives)) {
    if (each.name == tab() && each.make != nullptr)
      return ViewSource{each, subject_, state_.value(tab()).toObject(), selection()};
  }
  return std::nullopt;
}

Selection ItemTabs::selection() const {
  const auto found = subject_ ? selections_.find(dataIdOf(*subject_)) : selections_.end();
  if (found == selections_.end()) return {};
  Selection selection = found->second;
  // Its model may have been removed.
  if (selection.model != subject_->item.id && subject_->relatives.model(selection.model) == nullptr)
    selection.component.reset();
  return selection;
}

void ItemTabs::select(Selection selection) {
  std::ranges::sort(selection.place, {}, &Slice::mode);
  if (!subject_ || selection == this->selection()) return;
  selections_[dataIdOf(*subject_)] = std::move(selection);
  showSelection();
}

void ItemTabs::pick(const Pick& pick) {
  if (!subject_) return;
  Selection next = selection();
  if (pick.component && subject_->hasComponents()) {
    next.model = subject_->item.id;
    next.component = pick.component;
  }
  if (!pick.place.empty()) next.place = pick.place;
  select(std::move(next));
  if (pick.rank) emit rankChosen(*pick.rank);
}

void ItemTabs::showSelection() {
  const Selection now = selection();
  if (View* view = plot_->view()) {
    view->select(now);
    plot_->refresh();
    updateControls();
  }
  emit shownChanged();
}

void ItemTabs::clear() {
  loading_.cancel();
  plot_->showMessage({});
  pages_->setCurrentWidget(plot_);
  table_->showMessage({});
  table_->mark({});
  subject_.reset();
  item_ = {};
  relatives_ = {};
  running_ = false;
  updateControls();
  emit shownChanged();
}

void ItemTabs::showItem(const Item& item, Relatives relatives) {
  clear();
  item_ = item;
  relatives_ = std::move(relatives);
  state_ = QJsonDocument::fromJson(QByteArray::fromStdString(item.viewState)).object();
  setTabs(namesOf(tabsOf(item_, relatives_)), state_.value("tab").toString());
  plot_->showMessage("Loading…");
  loading_.run([this, item, relatives = relatives_](const Job& job) -> Completion {
    if (item.dataFacts() != nullptr) item.tensor(job);
    return [this, subject = Subject::load(item, relatives)] {
      subject_ = subject;
      takeInItem();
    };
  });
}

void ItemTabs::takeInItem() {
  auto subject = std::make_shared<Subject>(*subject_);
  subject->item = item_;
  subject->relatives = relatives_;
  subject_ = std::move(subject);
}

void ItemTabs::updateItem(const Item& item, Relatives relatives) {
  if (item.id == item_.id && findingsIn(item, relatives) != findingsIn(item_, relatives_))
    return showItem(item, std::move(relatives));
  if (item.id != item_.id || signatureOf(item, relatives) == signatureOf(item_, relatives_)) return;
  item_ = item;
  relatives_ = std::move(relatives);
  const QString before = tab();
  setTabs(namesOf(tabsOf(item_, relatives_)), before);
  if (!subject_) return;
  takeInItem();
  if (tab() != before || plot_->view() == nullptr) {
    openTab();
    return;
  }
  plot_->view()->setSubject(subject_);
  showSelection();
}

void ItemTabs::showRun(FitHistory history) {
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

void ItemTabs::showProgress(const QString& text) {
  setTabs({"Running"}, "Running");
  plot_->showMessage(text);
}

void ItemTabs::setTabs(const QStringList& names, const QString& current) {
  const QSignalBlocker quiet(tabs_);
  while (tabs_->count() > 0) tabs_->removeTab(0);
  for (const QString& name : names) tabs_->addTab(name);
  tabs_->setCurrentIndex(static_cast<int>(names.indexOf(current)));
}

void ItemTabs::openTab() {
  if (!subject_ && !running_) return;
  const std::optional<ViewSource> source = viewSource();
  plot_->setAccessibleName(tab() + " plot");
  plot_->showView(running_ ? makeFitView(&history_) : source ? source->make() : nullptr);
  updateControls();
  storeState();
  emit shownChanged();
}

void ItemTabs::type(const QString& key, const QString& text) {
  if (plot_->view() == nullptr) return;
  plot_->view()->type(key, text);
  plot_->refresh();
  showPage();
  storeState();
}

void ItemTabs::choose(const QString& key, qint64 option) {
  if (plot_->view() == nullptr) return;
  plot_->view()->choose(key, option);
  plot_->view()->share(key, state_);
  plot_->refresh();
  updateControls();
  storeState();
  emit shownChanged();
}

void ItemTabs::showPage() {
  const View* view = plot_->view();
  const std::optional<Listing> listing = view != nullptr ? view->listing() : std::nullopt;
  const bool number = subject_ && view == nullptr && item_.isNumber();
  pages_->setCurrentIndex(number ? 2 : listing ? 1 : 0);
  if (number) number_->showNumber(item_);
  if (!listing) return;
  table_->setName(qt(item_.name) + ", " + tab());
  listing->table ? table_->showTable(listing->table) : table_->showMessage("Listing…");
  table_->mark(listing->marked);
  if (listing->rowToShow) table_->reveal(*listing->rowToShow);
}

bool ItemTabs::showsPlot() const { return viewSource() && pages_->currentWidget() == plot_; }

void ItemTabs::updateControls() {
  showPage();
  const View* view = plot_->view();
  const std::vector<Control> controls = view != nullptr ? view->controls() : std::vector<Control>();
  bar_->setVisible(!controls.empty());
  controls_->setControls(controls, tabs_);
  slices_->setControls(controls, plot_);
  resetZoom_->setVisible(view != nullptr && view->drag() != Drag::Nothing);
  plot_->setAccessibleDescription(hintFor(view));
  emit hintChanged(hintFor(view));
}

void ItemTabs::storeState() {
  const View* view = plot_->view();
  resetZoom_->setEnabled(view != nullptr && view->zoomed());
  if (!subject_) return;
  state_["tab"] = tab();
  if (view != nullptr) state_[tab()] = view->state();
  emit viewStateChanged(subject_->item.id,
                        QJsonDocument(state_).toJson(QJsonDocument::Compact).toStdString());
}

}  // namespace fibra::gui
