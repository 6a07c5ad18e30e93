#include <algorithm>

#include "fibra/base/parallel.hpp"
#include "fibra/python/bindings.hpp"
#include "fibra/table/cells/label_order.hpp"

namespace fibra::python {
namespace {

using Texts = std::vector<std::string>;
/// Its length, name, labels, kind and unit.
using ModeParts = std::tuple<Index, std::string, std::optional<Texts>, std::string, std::string>;

Modes modesFrom(const std::vector<ModeParts>& parts) {
  Modes modes;
  for (const auto& [length, name, labels, kind, unit] : parts)
    modes.push_back({length, name, labels ? std::make_shared<const Texts>(*labels) : nullptr,
                     labelKindOf(kind), unit});
  return modes;
}

using Positions = std::variant<Array<std::int8_t>, Array<std::int16_t>, Array<std::int32_t>,
                               Array<std::uint32_t>, Array<std::int64_t>>;

template <class To, class From>
Buffer<To> copyOf(const Array<From>& array) {
  Buffer<To> copy(array.size());
  parallelBlocks(copy.size(), 1 << 18, [&](std::size_t begin, std::size_t end) {
    std::copy(array.data() + begin, array.data() + end, copy.data() + begin);
  });
  return copy;
}

NodePtr dataNode(const std::string& name, const SparseTensor& tensor, bool absentUnknown) {
  return std::make_shared<Node>(makeDataItem(
      name, std::make_shared<const SparseTensor>(tensor.withAbsentUnknown(absentUnknown)),
      {.format = "Python"}));
}

NodePtr fromCells(const std::string& name, const std::vector<ModeParts>& modes,
                  const Array<double>& values, bool borrow) {
  const auto owner = std::make_shared<const Array<double>>(values);
  return withoutGil([&] {
    return dataNode(
        name,
        borrow ? SparseTensor::borrowing(modesFrom(modes), {values.data(), values.size()}, owner)
               : SparseTensor::full(modesFrom(modes), copyOf<double>(values)),
        false);
  });
}

NodePtr fromEntries(const std::string& name, const std::vector<ModeParts>& modes,
                    const std::vector<Positions>& indices, const Array<double>& values,
                    bool absentUnknown) {
  return withoutGil([&] {
    Coordinates entries;
    for (const Positions& column : indices)
      entries.indices.push_back(
          std::visit([](const auto& held) { return copyOf<Index>(held); }, column));
    entries.values = copyOf<double>(values);
    return dataNode(name, SparseTensor(modesFrom(modes), std::move(entries)), absentUnknown);
  });
}

NodePtr fromFactors(const std::string& name, const std::vector<ModeParts>& modes,
                    const std::vector<double>& weights, const std::vector<Array<double>>& factors) {
  CpModel model(modesFrom(modes), weights, {});
  if (weights.empty() || factors.empty() || factors.size() > kMaxOrder ||
      factors.size() != modes.size())
    throw UsageError(
        "A model needs a weight for each component, and a factor for each of 1 to 16 modes.");
  for (const Array<double>& factor : factors) {
    const Index length = model.modes[model.factors.size()].length;
    if (factor.size() != length * weights.size())
      throw UsageError("Each factor needs a column for each weight.");
    model.factors.push_back(Matrix::holding(length, weights.size(), copyOf<double>(factor)));
  }
  return std::make_shared<Node>(
      makeModelItem(name, std::make_shared<const CpModel>(std::move(model))));
}

void addAttribute(Node& node, std::size_t mode, const std::string& name, const Texts& levels,
                  const std::vector<Index>& codes, const std::vector<double>& numbers) {
  const auto isLevel = [&](Index code) { return code < levels.size() || code == UINT32_MAX; };
  if (codes.size() + numbers.size() != node.item.shape.at(mode) ||
      !std::ranges::all_of(codes, isLevel))
    throw UsageError("An attribute needs one value for each label.");
  ModeAttributes added(node.item.shape.size());
  added[mode] = {std::make_shared<const Attribute>(name, levels, codes, numbers)};
  node.item.addAttributes(added);
}

std::vector<Index> labelOrder(const Texts& labels) {
  return table::orderLabels(std::vector<std::string_view>(labels.begin(), labels.end())).sorted;
}

}  // namespace

void bindArrays(nb::module_& module) {
  module.def("from_cells", fromCells)
      .def("from_entries", fromEntries)
      .def("from_factors", fromFactors)
      .def("add_attribute", addAttribute)
      .def("label_order", labelOrder);
}

}  // namespace fibra::python
