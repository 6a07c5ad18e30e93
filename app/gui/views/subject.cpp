#include "fibra/gui/views/subject.hpp"

#include "fibra/gui/plots/text.hpp"
#include "fibra/operations/findings/attributes.hpp"
#include "fibra/project/project.hpp"

namespace fibra::gui {

Relatives Relatives::of(const Item& item, const Project& project,
                        std::shared_ptr<const Devices> devices) {
  const bool isData = item.dataFacts() != nullptr;
  Relatives relatives{.above = project.lineageOf(item),
                      .original = appliedFrom(item, project),
                      .devices = std::move(devices)};
  relatives.above.erase(relatives.above.begin());
  const Item* parent = project.find(item.parent);
  if (!isData && parent != nullptr && parent->dataFacts() != nullptr && parent->shape == item.shape)
    relatives.data = *parent;
  for (const Item& other : project.items()) {
    const bool related = isData ? other.parent == item.id && other.shape == item.shape
                                : other.id != item.id && other.shape.size() == item.shape.size();
    if (related && other.isCpModel()) relatives.models.push_back(other);
  }
  std::ranges::stable_partition(relatives.models,
                                [&](const Item& other) { return other.parent == item.parent; });
  return relatives;
}

const Item* Relatives::model(ItemId id) const {
  const auto found = std::ranges::find(models, id, &Item::id);
  return found == models.end() ? nullptr : &*found;
}

SubjectPtr Subject::load(const Item& item, Relatives relatives) {
  auto subject = std::make_shared<Subject>();
  subject->item = item;
  subject->relatives = std::move(relatives);
  if (item.dataFacts() != nullptr) {
    subject->tensor = item.tensor();
    // Implied indices are written out on first use, which must not fall to the GUI thread.
    for (std::size_t n = 0; n < item.shape.size(); ++n) subject->tensor->indices(n);
    subject->axes = axesOf(subject->tensor->modes());
  } else {
    subject->model = item.model();
    subject->cp = modelAs<CpModel>(subject->model);
    subject->axes = axesOf(subject->model->modes);
  }
  std::vector<Item> lineage = subject->relatives.above;
  lineage.insert(lineage.begin(), item);
  try {
    subject->attributes = attributesOf(lineage, item.modes());
    subject->validation = item.validation();
  } catch (const Error&) {
    subject->attributes.resize(item.shape.size());  // The item itself can still be shown.
  }
  return subject;
}

QString numberedTitle(const Item& model, std::size_t component) {
  const auto& names = model.annotations.componentNames;
  if (component >= names.size() || names[component].empty())
    return "Component " + countText(component + 1);
  return countText(component + 1) + " · " + qt(names[component]);
}

QString plainTitle(const Item& model, std::size_t component) {
  return qt(model.componentTitle(component));
}

bool isLeftOut(const Frame& frame, const Item& model, std::size_t component) {
  return frame.leavesOut(plainTitle(model, component)) ||
         frame.leavesOut(QString::number(component + 1));
}

QStringList numberedTitles(const Item& model, std::size_t count) {
  QStringList titles;
  for (std::size_t r = 0; r < count; ++r) titles << numberedTitle(model, r);
  return titles;
}

std::optional<Index> Selection::indexIn(std::size_t mode) const {
  const auto found = std::ranges::find(place, mode, &Slice::mode);
  return found == place.end() ? std::nullopt : std::optional(found->index);
}

bool Selection::meets(const Slices& other) const {
  const auto shared = std::ranges::count_if(
      other, [&](const Slice& slice) { return indexIn(slice.mode) == slice.index; });
  return shared > 0 && shared == std::min(std::ssize(place), std::ssize(other));
}

Slices placeOf(std::span<const Index> cell) {
  Slices place;
  for (const Index index : cell) place.push_back({place.size(), index});
  return place;
}

}  // namespace fibra::gui
