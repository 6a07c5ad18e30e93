#include <numeric>

#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/views/list_view.hpp"
#include "fibra/gui/views/model_views.hpp"
#include "fibra/models/tables.hpp"
#include "fibra/view/dominance.hpp"

namespace fibra::gui {
namespace {

Cell cellAt(const Slices& place) {
  Cell cell(place.size());
  std::ranges::transform(place, cell.begin(), &Slice::index);
  return cell;
}

class DataEntriesView : public ListView {
 public:
  using ListView::ListView;

  QString hint() const override { return "Click an entry to select it, or a heading to sort."; }

  Task prepare(const Frame& /*frame*/) override {
    return listTask(
        {true}, [tensor = subject()->tensor](const Job& /*job*/) { return entryTable(tensor); });
  }

  /// Without a selected place, it marks the entries that the selected component dominates.
  std::optional<Listing> listing() const override {
    Listing rows = ListView::listing().value();
    const Selection& chosen = selection();
    if (chosen.place.empty() && chosen.component) {
      // A model has been loaded by the time that one of its components is selected.
      const CpPtr model = subject()->relatives.model(chosen.model)->modelAs<CpModel>();
      std::vector<std::size_t> modes(model->order());
      std::iota(modes.begin(), modes.end(), std::size_t{0});
      rows.marked = [model, dominance = Dominance(*model, modes),
                     component = *chosen.component](const Slices& place) {
        return dominance.at(cellAt(place)).component == component;
      };
    }
    Cell leading;
    while (const auto index = chosen.indexIn(leading.size())) leading.push_back(*index);
    if (!leading.empty()) rows.rowToShow = entryFrom(*subject()->tensor, leading);
    return rows;
  }
};

class ComponentEntriesView : public ListView {
 public:
  using ListView::ListView;

  QString hint() const override {
    return "Choose the component above. Click an entry to select it.";
  }

  Task prepare(const Frame& /*frame*/) override {
    const std::size_t component = selection().componentOf(subject()->item).value_or(0);
    const QString title = numberedTitle(subject()->item, component);
    return listTask({title}, [model = subject(), component, title](const Job& job) {
      if (model->cp->rank() == 0) throw Error("This model has no components.");
      Table table = componentTable(model->relatives.data->tensor(job), model->cp, component);
      table.caption = "What “" + title.toStdString() + "” gives to each entry.";
      return table;
    });
  }
};

}  // namespace

std::unique_ptr<View> makeEntriesView(SubjectPtr subject, QJsonObject state) {
  if (subject->tensor)
    return std::make_unique<DataEntriesView>(std::move(subject), std::move(state));
  return std::make_unique<ComponentEntriesView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
