#include "fibra/operations/findings/attributes.hpp"
#include "fibra/python/bindings.hpp"

namespace fibra::python {
namespace {

nb::list modesOf(const Node& node) {
  nb::list all;
  for (const Mode& mode : node.item.modes()) {
    all.append(nb::make_tuple(mode.length, mode.name,
                              mode.labels ? nb::cast(*mode.labels) : nb::none(),
                              kLabelKindKeys.at(static_cast<std::size_t>(mode.kind)), mode.unit));
  }
  return all;
}

nb::dict attributesAlong(const NodePtr& node, std::size_t mode) {
  Assembly assembly;
  const Item item = assembly.itemOf(node);
  const ModeAttributes attributes = inheritedAttributes(assembly.project().lineageOf(item));
  nb::dict all;
  for (const AttributePtr& each : attributes.at(mode)) {
    nb::list values;
    for (Index i = 0; i < item.shape[mode]; ++i)
      values.append(each->isNumber()   ? nb::cast(each->numbers[i])
                    : each->isKnown(i) ? nb::cast(each->text(i))
                                       : nb::none());
    all[nb::cast(each->name)] = values;
  }
  return all;
}

TensorPtr tensorOf(const Node& node) {
  return withoutGil([item = node.item] { return item.tensor(); });
}

nb::list factorsOf(const Node& node) {
  const ModelPtr model = node.item.model();
  nb::list all;
  for (const Matrix& factor : model->factors)
    all.append(viewOf(factor.values().data(), {factor.rows(), factor.columns()}, model));
  return all;
}

nb::dict partsOf(const Node& node) {
  const ModelPtr model = node.item.model();
  const std::vector<std::span<const double>> values = model->partValues();
  nb::dict all;
  for (std::size_t k = 0; const ModelPart& part : model->parts())
    all[part.name] = viewOf(values[k++].data(), {part.shape.begin(), part.shape.end()}, model);
  return all;
}

std::vector<std::string> componentsOf(const Node& node) {
  const ModelFacts* facts = node.item.modelFacts();
  std::vector<std::string> titles(facts != nullptr ? facts->weights.size() : 0);
  for (std::size_t r = 0; r < titles.size(); ++r) titles[r] = node.item.componentTitle(r);
  return titles;
}

void nameComponent(const NodePtr& node, std::size_t component, const std::string& name) {
  Project project;
  const ItemId id = project.add(node->item);
  project.nameComponent(id, component, name);
  node->item.annotations = project.find(id)->annotations;
}

}  // namespace

void bindItems(nb::module_& module) {
  nb::class_<Node>(module, "Item")
      .def_prop_rw(
          "name", [](const Node& node) { return node.item.name; },
          [](Node& node, const std::string& name) { node.item.name = name; })
      .def_ro("parent", &Node::parent)
      .def("kind", [](const Node& node) { return kindOf(node.item); })
      .def("shape", [](const Node& node) { return node.item.shape; })
      .def("summary", [](const Node& node) { return summaryLine(node.item); })
      .def("warnings", [](const Node& node) { return node.item.warnings; })
      .def("facts", [](const Node& node) { return jsonOf(describe(node.item)); })
      .def("modes", modesOf)
      .def("attributes", attributesAlong)
      .def("absent_unknown", [](const Node& node) { return tensorOf(node)->absentUnknown(); })
      .def("values",
           [](const Node& node) {
             const TensorPtr tensor = tensorOf(node);
             return viewOf(tensor->values().data(), {tensor->entryCount()}, tensor);
           })
      .def("indices",
           [](const Node& node, std::size_t mode) {
             const TensorPtr tensor = tensorOf(node);
             if (mode >= tensor->order()) throw nb::index_error();
             return viewOf(tensor->indices(mode).data(), {tensor->entryCount()}, tensor);
           })
      .def("factors", factorsOf)
      .def("parts", partsOf)
      .def("components", componentsOf)
      .def("name_component", nameComponent);
}

}  // namespace fibra::python
