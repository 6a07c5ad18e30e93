#include "fibra/gui/views/list_view.hpp"
#include "fibra/gui/views/model_views.hpp"
#include "fibra/models/entries.hpp"

namespace fibra::gui {
namespace {

List listBehind(const Subject& subject, std::size_t component, const Job& job) {
  const CpModel& model = *subject.model;
  const TensorPtr tensor = subject.relatives.data->tensor();
  const auto entries = entriesBehind(*tensor, model, component, kEntriesBehind, job);
  const QString title = numberedTitle(subject.item, component);
  if (entries.empty()) return {QString("“%1” gives nothing to any entry.").arg(title)};

  List list = List::ofCells(QString("The %1 to which “%2” gives the most.")
                                .arg(qt(formatCount(entries.size(), "entry", "entries")), title),
                            subject.axes, {"Value", "Model", "Component"}, 2);
  for (const std::size_t entry : entries) {
    const std::vector<Index> cell = cellOf(*tensor, entry);
    list.addCell(subject.axes, cell,
                 {tensor->values()[entry], model.valueAt(cell), partOf(model, component, cell)});
  }
  return list;
}

class EntriesView : public ListView {
 public:
  using ListView::ListView;

  QString hint() const override {
    return "Choose the component above. Click an entry to select it.";
  }

  Task prepare(const Frame& /*frame*/) override {
    const std::size_t component = selection().componentOf(subject()->item).value_or(0);
    return listing({numberedTitle(subject()->item, component)},
                   [model = subject(), component](const Job& job) {
                     if (model->model->rank() == 0) return List{"This model has no components."};
                     return listBehind(*model, component, job);
                   });
  }
};

}  // namespace

std::unique_ptr<View> makeEntriesView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<EntriesView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
