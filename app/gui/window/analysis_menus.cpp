#include <QJsonDocument>

#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/panels/item_tabs.hpp"
#include "fibra/gui/panels/project_tree.hpp"
#include "fibra/gui/panels/selection_panel.hpp"
#include "fibra/gui/views/projected_view.hpp"
#include "fibra/gui/widgets/plot_area.hpp"
#include "fibra/gui/window/menu_conditions.hpp"
#include "fibra/operations/data/source_rows.hpp"
#include "fibra/operations/models/cells.hpp"
#include "fibra/operations/products/bench_operation.hpp"

namespace fibra::gui {
namespace {

bool isFitted(Now now) { return repeatable(now) != nullptr && repeatable(now)->model != nullptr; }

/// The data set that is shown, or that the shown model describes.
const Item* shownData(Now now) {
  if (!now.shown) return nullptr;
  if (now.shown->tensor) return &now.shown->item;
  return now.shown->relatives.data ? &*now.shown->relatives.data : nullptr;
}

bool showsCpBesideData(Now now) { return shownData(now) != nullptr && now.shown->cp; }
bool hasComponent(Now now) {
  return showsCpBesideData(now) && now.within.componentOf(now.shown->item);
}

}  // namespace

std::vector<Command> MainWindow::operationMenus() {
  std::vector<Command> commands;
  for (const Operation& operation : operations()) {
    if (operation.group.empty()) continue;
    const auto input = [accepts = operation.inputs.at(0).accepts](Now now) {
      return accepts == Accepts::Data                     ? now.data
             : accepts != Accepts::Model || hasModel(now) ? now.item
                                                          : nullptr;
    };
    const QString group = qt(operation.group);
    commands.push_back(
        {.menu = '&' + group.left(1).toUpper() + group.mid(1),
         .text = qt(operation.title) + (operation.hasChoices() ? "…" : ""),
         .enabled = input,
         .run =
             [this, input, &operation](Now now) {
               Call call(operation.key, {*input(now)});
               const std::string region =
                   operation.has("where") ? itemTabs_->plot()->zoomedCells() : "";
               if (!region.empty() && now.shown && now.shown->item.id == call.first().id)
                 call.arguments["where"] = region;
               if (operation.key == "permute" && hasModel(now) && now.item->isCpModel()) {
                 call.inputs.push_back({"model", *now.item});
                 call.arguments["by"] = "component";
               }
               operations_.askFor(call);
             },
         .help = qt(operation.help)});
  }
  return commands;
}

std::vector<Command> MainWindow::analyseMenu() {
  const QString analyse = "&Analyse";
  const auto runsAgain = [](Now now) {
    return repeatable(now) != nullptr || (hasItem(now) && isRead(*now.item));
  };
  const auto asking = [this](const char* operation) {
    return [this, operation](Now now) { operations_.askFor(Call(operation, {*now.item})); };
  };
  const auto unfinished = [](Now now) {
    if (!isFitted(now)) return false;
    const auto& run = now.item->modelFacts()->run;
    return run && run->stop != StopReason::Converged && !now.item->record.sweep;
  };
  return {
      {analyse, "&Decompose…", "Ctrl+D", hasData,
       [this](Now now) { operations_.decompose(*now.data, "cp"); }},
      {analyse, "&Find the Rank…", "Ctrl+Shift+D", hasData,
       [this](Now now) { operations_.decompose(*now.data, "sweep"); }},
      {analyse, "&Multiply…", "Ctrl+M", hasData,
       [this](Now now) { operations_.multiply(*now.data); }},
      {analyse, "&Expression…", "Ctrl+L", &Selected::anything, [this](Now) { openEditor(); }},
      {analyse, "&Run Again…", "Ctrl+R", runsAgain, [this](Now now) { runAgain(*now.item); }},
      {analyse, "Con&tinue the Run", "Ctrl+Shift+R", unfinished,
       [this](Now now) { runner_.start(Call("continue", {*now.item})); }},
      {analyse, "&Apply to Other Data…", "",
       [](Now now) { return hasItem(now) && now.item->isCpModel(); },
       [this](Now now) { operations_.applyToOtherData(*now.item); }},
      {analyse, ""},
      {analyse, "Add Attri&butes…", "Ctrl+T", hasItem, asking("annotate")},
      {analyse, "Find C&lusters…", "", hasModel, asking("clusters")},
      {analyse, "&Validate by Halves…", "", showsCpBesideData, asking("validate")},
      {analyse, "Resam&ple for Bands…", "", showsCpBesideData, asking("bands")},
      {analyse, ""},
      {analyse, "Ben&ch…", "Ctrl+K",
       [](Now now) {
         return hasItem(now) && !now.item->record.bench &&
                (hasData(now) || usualKernelFor(*now.item) == "again");
       },
       [this](Now now) {
         const std::string kernel = usualKernelFor(*now.item);
         operations_.askFor(
             Call("bench", {kernel == "again" ? *now.item : *now.data},
                  {{"kernel", kernel == "again" ? kernel : usualKernelFor(*now.data)}}));
       }},
      {analyse, "&Stop All Jobs", "Ctrl+.", [this](Now) { return jobs_.anyActive(); },
       [this](Now) {
         for (const auto& [id, job] : jobs_.all()) jobs_.stop(id);
       }},
  };
}

void MainWindow::runAgain(const Item& result) {
  if (result.record.expression) return evaluateAgain(result);
  if (result.record.table)
    return files_.findSources(result, [this](const Item& item) { operations_.importAgain(item); });
  if (isRead(result)) {
    return files_.findSources(result, [this](const Item& item) {
      files_.openWithOptions(qt(item.recipe.input), item.recipe.arguments);
    });
  }
  try {
    operations_.askFor(callOf(result, document_.project(), IfGone::DropOptional));
  } catch (const Error& error) {
    showProblem(this, "This cannot be run again.", qt(error.what()));
  }
}

std::vector<Command> MainWindow::selectionMenu() {
  const QString menu = "&Selection";
  const auto importOf = [this](Now now) {
    return shownData(now) != nullptr ? importBehind(*shownData(now), document_.project()) : nullptr;
  };
  const auto listRows = [this, importOf](Now now, const Call& call) {
    files_.findSources(*importOf(now),
                       [this, call](const Item& /*table*/) { runner_.start(call); });
  };
  const auto placeOf = [](Now now) {
    return sliceTexts(now.shown->item.modes(), now.within.place);
  };
  const auto isSliceOrCell = [](Now now) {
    const std::size_t fixed = now.within.place.size();
    return shownData(now) != nullptr && isFitted(now) &&
           (fixed == 1 || fixed == now.shown->axes.size());
  };
  return {
      {menu, "&Name the Component", "Shift+F2",
       [](Now now) { return now.shown && now.shown->hasComponents(); },
       [this](Now) { selection_->editName(); }},
      {menu, "Name the Components after Their &Groups", "",
       [this](Now now) {
         const View* view = itemTabs_->plot()->view();
         return hasModel(now) && view != nullptr && !view->proposedNames().empty();
       },
       [this](Now now) { nameComponentsAsProposed(*now.item); }, "Name them after their groups"},
      {menu, "&Entries behind the Component", "", hasComponent,
       [this](Now) { itemTabs_->selectTab("Entries"); }, "Show its entries"},
      {menu, "&Source Rows of the Component…", "",
       [=](Now now) { return hasComponent(now) && importOf(now) != nullptr; },
       [=](Now now) {
         listRows(now, Call("source-rows", {now.shown->item},
                            {{"component", static_cast<std::int64_t>(*now.within.component + 1)}}));
       },
       "Show its source rows…"},
      {menu, "Colour the &Pattern by Component", "", showsCpBesideData,
       [this](Now now) { colourPattern(*now.data); }, "Colour the pattern by component"},
      {menu, ""},
      {menu, "Source &Rows of the Cell or Slice…", "",
       [=](Now now) { return !now.within.place.empty() && importOf(now) != nullptr; },
       [=](Now now) {
         Call call("source-rows", {*shownData(now)});
         call.lists["in"] = placeOf(now);
         listRows(now, call);
       },
       "Show the source rows here…"},
      {menu, "&Leave Out and Fit Again", "", isSliceOrCell,
       [=, this](Now now) {
         Call call("refit", {*now.item});
         call.lists["without"] = placeOf(now);
         runner_.start(call);
       },
       "Leave it out and fit again"},
      {menu, ""},
      {menu, "&Clear the Selection", "",
       [](Now now) { return now.within.component || !now.within.place.empty(); },
       [this](Now) { itemTabs_->select({}); }, "Clear"},
  };
}

void MainWindow::nameComponentsAsProposed(const Item& model) {
  const std::vector<std::string> proposed = itemTabs_->plot()->view()->proposedNames();
  Annotations annotations = model.annotations;
  std::vector<std::string>& names = annotations.componentNames;
  names.resize(proposed.size());
  for (std::size_t r = 0; r < names.size(); ++r) {
    if (!names[r].empty() || proposed[r].empty()) continue;
    names[r] = proposed[r];
    if (std::ranges::count(proposed, proposed[r]) > 1)
      names[r] += " (" + std::to_string(r + 1) + ')';
  }
  document_.annotate(model.id, annotations, "Name Components");
}

void MainWindow::colourPattern(const Item& source) {
  QJsonObject state = QJsonDocument::fromJson(QByteArray::fromStdString(source.viewState)).object();
  state["tab"] = "Pattern";
  state["Pattern"] = ProjectedView::colouredBy(shown_.item, state["Pattern"].toObject());
  document_.setViewState(source.id,
                         QJsonDocument(state).toJson(QJsonDocument::Compact).toStdString());
  tree_->select({source.id});
}

}  // namespace fibra::gui
