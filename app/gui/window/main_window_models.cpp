#include <QJsonDocument>
#include <set>

#include "fibra/gui/dialogs/source_rows_dialog.hpp"
#include "fibra/gui/panels/item_tabs.hpp"
#include "fibra/gui/panels/project_tree.hpp"
#include "fibra/gui/panels/selection_panel.hpp"
#include "fibra/gui/views/model_views.hpp"
#include "fibra/gui/views/projected_view.hpp"
#include "fibra/gui/widgets/plot_area.hpp"
#include "fibra/gui/window/main_window.hpp"
#include "fibra/models/entries.hpp"
#include "fibra/operations/data/source_rows.hpp"

namespace fibra::gui {
namespace {

/// The data set that is shown, or that the shown model describes. It may be null.
const Item* dataOf(const Subject& subject) {
  if (subject.tensor) return &subject.item;
  return subject.relatives.data ? &*subject.relatives.data : nullptr;
}

table::CellFilter cellsBehind(const Item& model, std::size_t component, const SparseTensor& tensor,
                              const Job& job) {
  std::set<std::vector<Index>> cells;
  for (const std::size_t entry :
       entriesBehind(tensor, *model.model(), component, kEntriesBehind, job))
    cells.insert(cellOf(tensor, entry));
  return
      [cells](std::span<const Index> cell) { return cells.contains({cell.begin(), cell.end()}); };
}

table::CellFilter cellsIn(const Slices& place) {
  return [place](std::span<const Index> cell) {
    return std::ranges::all_of(place,
                               [&](const Slice& slice) { return cell[slice.mode] == slice.index; });
  };
}

}  // namespace

void MainWindow::connectModels() {
  const auto on = [this](QAction* action, const std::function<void()>& command) {
    connect(action, &QAction::triggered, this, command);
  };
  on(actions_.findRank,
     [this] { items_.askToFit(FitRequest::proposedFor(*selectedData(), FitKind::Sweep)); });
  on(actions_.continueRun,
     [this] { items_.startFit(FitRequest::startingFrom(*selectedItem(), *selectedData())); });
  on(actions_.applyModel, [this] { items_.applyToOtherData(*selectedItem()); });
  on(actions_.nameComponent, [this] { selection_->editName(); });
  on(actions_.componentEntries, [this] { itemTabs_->selectTab("Entries"); });
  on(actions_.componentRows, [this] { showSourceRows(true); });
  on(actions_.placeRows, [this] { showSourceRows(false); });
  on(actions_.colourPattern, [this] { colourPattern(); });
  on(actions_.leaveOut, [this] {
    const Subject& model = *itemTabs_->subject();
    items_.leaveOut(model.item, *model.relatives.data, itemTabs_->selection().place);
  });
  on(actions_.clearSelection, [this] { itemTabs_->select({}); });

  connect(itemTabs_, &ItemTabs::shownChanged, this, &MainWindow::updateSelection);
  connect(itemTabs_, &ItemTabs::rankChosen, this,
          [this](std::size_t rank) { items_.openRank(itemTabs_->subject()->item, rank); });
  connect(&items_, &ItemCommands::itemWanted, this, [this](ItemId id) { tree_->select({id}); });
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
  updateSelection();
}

void MainWindow::updateSelection() {
  const SubjectPtr subject = itemTabs_->subject();
  const Selection selection = itemTabs_->selection();
  const Item* source = subject ? dataOf(*subject) : nullptr;
  const bool cp = subject && subject->model;
  const bool component = cp && selection.componentOf(subject->item) && source != nullptr;
  const bool imported = source != nullptr && importBehind(*source, document_.project()) != nullptr;
  const std::size_t fixed = selection.place.size();
  actions_.nameComponent->setEnabled(cp && subject->model->rank() > 0);
  actions_.componentEntries->setEnabled(component);
  actions_.componentRows->setEnabled(component && imported);
  actions_.colourPattern->setEnabled(cp && source != nullptr);
  actions_.placeRows->setEnabled(fixed > 0 && imported);
  actions_.leaveOut->setEnabled(source != nullptr && fitKindOf(subject->item) &&
                                (fixed == 1 || fixed == subject->axes.size()));
  actions_.clearSelection->setEnabled(selection.component || fixed > 0);
  selection_->display(subject, selection);
}

void MainWindow::colourPattern() {
  const Item* source = selectedData();
  QJsonObject state =
      QJsonDocument::fromJson(QByteArray::fromStdString(source->viewState)).object();
  state["tab"] = "Pattern";
  state["Pattern"] = ProjectedView::colouredBy(shown_.item, state["Pattern"].toObject());
  document_.setViewState(source->id,
                         QJsonDocument(state).toJson(QJsonDocument::Compact).toStdString());
  tree_->select({source->id});
}

void MainWindow::showSourceRows(bool ofComponent) {
  const SubjectPtr subject = itemTabs_->subject();
  const Selection selection = itemTabs_->selection();
  const Item* imported = importBehind(*dataOf(*subject), document_.project());
  if (imported == nullptr) return;
  const QString what = ofComponent ? QString("the entries to which “%1” gives the most")
                                         .arg(numberedTitle(subject->item, *selection.component))
                                   : placeText(selection.place, subject->axes);
  files_.findSources(*imported, [=, this](const Item& table) {
    SourceRowsDialog::showFor(this, what, [=](const Job& job) {
      const TensorPtr tensor = dataOf(*subject)->tensor();
      return sourceRows(table, tensor->modes(),
                        ofComponent ? cellsBehind(subject->item, *selection.component, *tensor, job)
                                    : cellsIn(selection.place),
                        SourceRowsDialog::kMostRows, job);
    });
  });
}

}  // namespace fibra::gui
