#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/models/tables.hpp"

namespace fibra {

std::vector<std::uint64_t> listedUnknownCells(const SparseTensor& tensor) {
  constexpr std::uint64_t kMostForEachEntry = 3;
  if (!tensor.hasUnknownCells()) return {};
  const std::uint64_t unknown = cellsOf(tensor.shape()) - tensor.entryCount();
  const std::uint64_t most = unknown <= kMostForEachEntry * tensor.entryCount() ? unknown : 1;
  std::vector<std::uint64_t> absent;
  std::uint64_t next = 0;
  for (std::size_t e = 0; e < tensor.entryCount() && absent.size() < most; ++e, ++next) {
    std::uint64_t cell = 0;
    for (std::size_t n = 0; n < tensor.order(); ++n) {
      const Index index = tensor.indices(n)[e];
      cell = std::min(saturatedProduct(cell, tensor.length(n)), UINT64_MAX - index) + index;
    }
    while (next < cell && absent.size() < most) absent.push_back(next++);
  }
  while (absent.size() < most) absent.push_back(next++);
  return absent;
}

Table cellTable(const TensorPtr& tensor) {
  const auto unknown =
      std::make_shared<const std::vector<std::uint64_t>>(listedUnknownCells(*tensor));
  const std::size_t entries = tensor->entryCount();
  Table table{entries + unknown->size()};
  // The value's key is taken first, so that no mode gets it.
  table.add({"value", "Value", Column::Type::Exact, [tensor, entries](std::size_t row) {
               return row < entries ? Datum(tensor->values()[row]) : Datum();
             }});
  const Shape shape = tensor->shape();
  for (std::size_t n = 0; n < shape.size(); ++n) {
    const std::uint64_t after =
        cellsOf(Shape(shape.begin() + static_cast<std::ptrdiff_t>(n) + 1, shape.end()));
    table.addLabels(tensor->modes()[n], n, [=](std::size_t row) {
      return row < entries
                 ? tensor->indices(n)[row]
                 : static_cast<Index>((*unknown)[row - entries] / after % tensor->length(n));
    });
  }
  std::ranges::rotate(table.columns, table.columns.begin() + 1);
  return table;
}

std::vector<Table> modelTables(const ModelPtr& model, std::span<const std::string> componentNames) {
  const auto nameOf = [&](std::size_t r) {
    return r < componentNames.size() && !componentNames[r].empty()
               ? componentNames[r]
               : formatted("component {}", r + 1);
  };
  std::vector<Table> tables;
  for (std::size_t n = 0; n < model->order(); ++n) {
    Table& table = tables.emplace_back(
        Table{.rows = model->modes[n].length, .caption = model->modes[n].title(n)});
    table.addLabels(model->modes[n], n, [](std::size_t row) { return static_cast<Index>(row); });
    for (std::size_t r = 0; r < model->factors[n].columns(); ++r)
      table.add({nameOf(r), nameOf(r), Column::Type::Real,
                 [model, n, r](std::size_t row) { return model->factors[n](row, r); }});
  }
  const std::vector<ModelPart> parts = model->parts();
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const Shape& shape = parts[k].shape;
    Table& table = tables.emplace_back(Table{.rows = cellsOf(shape), .caption = parts[k].name});
    std::size_t after = table.rows;
    for (std::size_t n = 0; n < shape.size(); ++n) {
      const std::string key = !parts[k].axes.empty() ? parts[k].axes[n]
                              : shape.size() == 1    ? "component"
                                                     : model->modes[n].title(n);
      after /= shape[n];
      table.add({key, key, Column::Type::Count, [after, length = shape[n]](std::size_t row) {
                   return static_cast<double>(row / after % length + 1);
                 }});
    }
    table.add({"value", "Value", Column::Type::Real,
               [model, k](std::size_t row) { return model->partValues()[k][row]; }});
  }
  return tables;
}

}  // namespace fibra
