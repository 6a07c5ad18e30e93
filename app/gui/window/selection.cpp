#include <QFileInfo>
#include <QStackedWidget>

#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/panels/activity_panel.hpp"
#include "fibra/gui/panels/item_tabs.hpp"
#include "fibra/gui/panels/profile_panel.hpp"
#include "fibra/gui/panels/project_tree.hpp"
#include "fibra/gui/panels/selection_panel.hpp"
#include "fibra/gui/panels/side_panel.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/widgets/plot_area.hpp"
#include "fibra/gui/widgets/table_view.hpp"
#include "fibra/gui/window/main_window.hpp"

namespace fibra::gui {

void MainWindow::followSelection() {
  // Queued, as the selection also moves while rows are being taken out of the tree.
  const auto follow = [this](auto* sender, auto signal) {
    connect(sender, signal, this, [this] {
      showingIsDue_ = true;
      QMetaObject::invokeMethod(this, &MainWindow::showSelection, Qt::QueuedConnection);
    });
  };
  follow(tree_, &ProjectTree::selectionMoved);
  follow(&document_, &Document::changed);
  follow(&jobs_, &Jobs::listChanged);
  const auto select = [this](ItemId id) { tree_->select({id}); };
  connect(&document_, &Document::restored, this, select);
  connect(&operations_, &OperationCommands::itemWanted, this, select);
  connect(profile_, &ProfilePanel::itemChosen, this, select);
  connect(&document_, &Document::changed, this, &MainWindow::updateCommands);
  connect(&document_, &Document::typed, this, &MainWindow::updateCommands);
  connect(&document_, &Document::replaced, this, [this] {
    // Ids mean other items now, so what is shown must be shown afresh.
    tree_->select({document_.selected()});
    shown_ = {};
    itemTabs_->clear();
    itemTabs_->forgetSelections();
    side_->showItem(nullptr);
    profile_->reset();
    showSelection();
  });

  connect(itemTabs_, &ItemTabs::viewStateChanged, &document_, &Document::setViewState);
  connect(itemTabs_, &ItemTabs::hintChanged, side_, &SidePanel::setHint);
  connect(itemTabs_->plot(), &PlotArea::readoutChanged, side_, &SidePanel::showReadout);
  connect(itemTabs_, &ItemTabs::loadFailed, this, [this](const QString& reason) {
    showProblem(this, "This item cannot be shown.", reason);
  });
  connect(itemTabs_, &ItemTabs::shownChanged, this, &MainWindow::updateSelection);
  connect(itemTabs_, &ItemTabs::rankChosen, this,
          [this](std::size_t rank) { operations_.openRank(itemTabs_->subject()->item, rank); });
  connect(selection_, &SelectionPanel::componentChosen, this,
          [this](std::optional<std::size_t> component) {
            itemTabs_->select({shown_.item, component, itemTabs_->selection().place});
            itemTabs_->plot()->revealSelection();
          });
  connect(selection_, &SelectionPanel::named, this,
          [this](ItemId id, std::size_t component, const QString& name) {
            const Item* model = document_.project().find(id);
            if (model != nullptr && model->isCpModel() &&
                component < model->modelFacts()->weights.size())
              document_.nameComponent(id, component, name.toStdString());
          });
}

void MainWindow::followJobs() {
  connect(&jobs_, &Jobs::progressed, this, &MainWindow::showRunningFit);
  connect(&jobs_, &Jobs::ended, this, [this](const JobStatus& job) {
    if (job.state == JobState::Failed && !job.explained) showProblem(this, job.title, job.detail);
  });
  connect(&runner_, &Runner::started, this, &MainWindow::showNewJob);
  connect(&runner_, &Runner::added, this, &MainWindow::showNewItem);
  connect(&runner_, &Runner::answered, this, &MainWindow::showAnswer);
  connect(&runner_, &Runner::amended, this, &MainWindow::showFindings);
  connect(&runner_, &Runner::portQuestioned, this,
          [this](const QString& reason, const std::function<void()>& allow) {
            ask(this, "Open a port to the network?", reason, {{"Open the Port", allow, true}});
          });
}

Selected MainWindow::selected() const {
  return {shown_ != Node(), selectedItem(), selectedData(), itemTabs_->subject(),
          itemTabs_->selection()};
}

const Item* MainWindow::selectedItem() const { return document_.project().find(shown_.item); }

const Item* MainWindow::selectedData() const {
  const Item* item = selectedItem();
  if (item != nullptr && item->dataFacts() != nullptr) return item;
  const auto job = jobs_.all().find(shown_.job);
  const ItemId source = job != jobs_.all().end() ? job->second.source : kNoItem;
  item = document_.project().find(item != nullptr ? item->parent : source);
  return item != nullptr && item->dataFacts() != nullptr ? item : nullptr;
}

bool MainWindow::idle() const {
  return !showingIsDue_ && !jobs_.anyActive() && !operations_.busy() && !itemTabs_->busy() &&
         !profile_->busy() && std::ranges::none_of(findChildren<TableView*>(), &TableView::busy);
}

void MainWindow::showSelection() {
  showingIsDue_ = false;
  if (tree_->selected() == Node() && model_.rowCount() > 0)
    tree_->setCurrentIndex(model_.index(0, 0));
  if (shown_ != tree_->selected()) {
    shown_ = tree_->selected();
    const Item* item = selectedItem();
    itemTabs_->clear();
    if (item != nullptr) {
      itemTabs_->showItem(*item, Relatives::of(*item, document_.project(), runner_.devices()));
      document_.setSelected(item->id);
    }
    showRunningFit();
    side_->showItem(shown_.job != 0 ? selectedData() : item);
    profile_->follow(shown_.item);
  } else if (const Item* item = selectedItem()) {
    itemTabs_->updateItem(*item, Relatives::of(*item, document_.project(), runner_.devices()));
  }
  updateCommands();
}

void MainWindow::showRunningFit() {
  const auto found = jobs_.all().find(shown_.job);
  if (found == jobs_.all().end()) return;
  const JobStatus& job = found->second;
  if (job.fits) {
    FitHistory history = job.fits->get();
    history.status = job.detail;
    itemTabs_->showRun(std::move(history));
  } else {
    itemTabs_->showProgress(job.detail);
  }
}

void MainWindow::showNewJob(JobId job) {
  // The editor stays while its own runs move the selection.
  if (!jobs_.all().at(job).fromEditor) closeEditor();
  tree_->select({kNoItem, job});
  showSelection();  // At once, as a short job may end before a queued call is made.
  // Someone who tunes an expression wants its profile to stay in sight.
  if (!editing_) activity_->setCurrentIndex(0);
}

void MainWindow::showNewItem(ItemId id, JobId job) {
  const Item& item = *document_.project().find(id);
  for (const std::string& warning : item.warnings) activity_->log(qt(item.name + " — " + warning));
  if (item.record.profile && !item.record.profile->cpu && !item.record.profile->gpu &&
      !item.record.cluster)
    profiles_.addCeilingsLater(id);
  if (job == 0) closeEditor();
  if (job == 0 || job == shown_.job) tree_->select({id});
}

void MainWindow::showAnswer(const QString& title, const Outcome& outcome) {
  QStringList lines;
  for (const auto& [label, text] : factsIn(outcome.report, Section::Main))
    lines << label + ": " + text;
  for (const std::string& warning : outcome.report.warnings) lines << qt(warning);
  if (!outcome.table) return inform(this, title, lines.join('\n'));
  Table table = *outcome.table;
  table.caption = (QStringList(qt(table.caption)) + lines).join('\n').toStdString();
  offerExport(showTableWindow(this, title, std::make_shared<const Table>(std::move(table))));
}

void MainWindow::showFindings(const Outcome& outcome) {
  for (const std::string& warning : outcome.report.warnings) activity_->log(qt(warning));
  const Item* item = selectedItem();
  const ItemId id = outcome.amended.value().id;
  if (item == nullptr || (item->id != id && item->parent != id)) return;
  showSelection();
  itemTabs_->selectTab(outcome.table ? "Validation" : "Scores");
}

void MainWindow::updateSelection() {
  commands_.update();
  selection_->display(itemTabs_->subject(), itemTabs_->selection());
}

void MainWindow::updateCommands() {
  const bool anything = shown_ != Node();
  editing_ = editing_ && (anything || model_.rowCount() > 0);
  commands_.update();
  commands_["Run Again"]->setText(
      selectedItem() != nullptr && isRead(*selectedItem()) ? "&Read Again…" : "&Run Again…");

  const bool first = anything && left_->isHidden();
  pages_->setCurrentIndex(editing_ ? 2 : anything ? 1 : 0);
  left_->setVisible(anything);
  if (first) tree_->setFocus();
  side_->setVisible(anything && !editing_ && !commands_["Enlarge Profile"]->isChecked());
  QString name = document_.path().isEmpty() ? "Untitled" : QFileInfo(document_.path()).fileName();
  setWindowTitle(name.replace("[*]", "[*][*]") + "[*] — Fibra");
  setWindowModified(document_.modified());
}

}  // namespace fibra::gui
