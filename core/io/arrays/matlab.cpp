#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/arrays/containers.hpp"
#include "fibra/io/arrays/layouts.hpp"
#include "fibra/io/arrays/stored_labels.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/io/text/unicode.hpp"

// What MATLAB's variables mean, in any version of the file.
namespace fibra::io {
namespace {

using Kind = StoredArray::Kind;
using Rank = Catalogue::Rank;

std::string classOf(const StoredArray& array) {
  const auto found = array.textAttributes.find("MATLAB_class");
  return found == array.textAttributes.end() ? "" : found->second;
}

/// Labels are fields of a struct, or lie beside it.
Modes modesOfVariable(const Catalogue& catalogue, const std::string& name, const Shape& shape) {
  const bool inside =
      catalogue.find(name, "labels") != nullptr || catalogue.find(name, "mode_names") != nullptr;
  return modesIn(catalogue, inside ? name : groupOf(name), shape);
}

void addSparseMatrix(Catalogue& catalogue, const StoredArray& group, double rows) {
  const StoredArray* offsets = catalogue.find(group.name, "jc");
  const StoredArray* indices = catalogue.find(group.name, "ir");
  const StoredArray* values = catalogue.find(group.name, "data");
  const double columns = offsets == nullptr ? 0 : static_cast<double>(offsets->count()) - 1;
  catalogue.add(
      {group.name,
       formatted("sparse, {} × {}", formatNumber(rows), formatNumber(columns)),
       Rank::Tensor,
       {offsets, indices, values},
       [=, &catalogue, &group] {
         // Version 7.3 leaves out the arrays of an empty matrix.
         const StoredArray none{.kind = Kind::Numbers, .name = group.name, .sizes = {0}};
         const Shape shape = checkedShape(std::array{rows, columns});
         ArrayReader& reader = catalogue.reader();
         Coordinates entries =
             readCompressed(reader,
                            {catalogue.need(group.name, "jc"), indices != nullptr ? *indices : none,
                             values != nullptr ? *values : none, true},
                            shape);
         reader.report().format = "MATLAB, sparse";
         reader.finishSparse(modesOfVariable(catalogue, group.name, shape), std::move(entries));
       }});
}

void addSptensor(Catalogue& catalogue, const std::string& group, const StoredArray& size) {
  const StoredArray* subs = catalogue.find(group, "subs");
  const StoredArray* values = catalogue.find(group, "vals");
  if (subs == nullptr || values == nullptr) return;
  ArrayReader& reader = catalogue.reader();
  catalogue.add({group,
                 describeSparse(reader, size),
                 Rank::Tensor,
                 {subs, values, &size},
                 [=, &catalogue, &reader, &size] {
                   const Shape shape = reader.shapeIn(size);
                   reader.report() = {.format = "MATLAB, sptensor",
                                      .indexBase = reader.options().indexBase.value_or(1)};
                   Coordinates entries;
                   entries.values = reader.values(*values);
                   entries.indices =
                       reader.indexColumns(*subs, 1, shape.size(), reader.report().indexBase);
                   const StoredArray* type = catalogue.find(group, "type");
                   const bool incomplete =
                       type != nullptr && type->kind == Kind::Texts &&
                       reader.texts(*type) == std::vector<std::string>{"incomplete"};
                   reader.finishSparse(modesOfVariable(catalogue, group, shape), std::move(entries),
                                       incomplete ? NAN : 0);
                 }});
}

void addTensor(Catalogue& catalogue, const StoredArray& group, const StoredArray& size) {
  const StoredArray* data = catalogue.find(group.name, "data");
  if (data == nullptr) return;
  ArrayReader& reader = catalogue.reader();
  Shape shape;
  try {
    shape = reader.shapeIn(size);
  } catch (const BadLine&) {
    return;  // Fields of these names can mean something else, and `data` is then an array as any.
  }
  if (cellsOf(shape) != data->count()) return;
  catalogue.add({group.name,
                 "dense, " + formatShape(shape),
                 Rank::Tensor,
                 {data, &size},
                 [=, &catalogue, &reader, &group] {
                   Buffer<double> values = reader.values(*data);
                   reader.report().format = "MATLAB, tensor";
                   reader.finishDense(modesOfVariable(catalogue, group.name, shape),
                                      std::move(values), true);
                 }});
}

}  // namespace

void catalogueMatlab(Catalogue& catalogue) {
  const auto modesFor = [&](const std::string& name, const Shape& shape) {
    return modesOfVariable(catalogue, name, shape);
  };
  for (const auto& [name, group] : catalogue.arrays()) {
    if (group.kind != Kind::Group) continue;
    if (const auto rows = group.numberAttributes.find("MATLAB_sparse");
        rows != group.numberAttributes.end()) {
      addSparseMatrix(catalogue, group, rows->second.front());
      continue;
    }
    if (const StoredArray* size = catalogue.find(name, "size")) {
      addSptensor(catalogue, name, *size);
      addTensor(catalogue, group, *size);
    }
    const char* factors = catalogue.find(name, "u") != nullptr ? "u" : "U";
    addModel(
        catalogue, name, catalogue.find(name, "lambda"),
        [=](std::size_t n) { return formatted("{}/{}", factors, n + 1); }, "MATLAB, ktensor",
        modesFor);
  }
  catalogueDataSetObjects(catalogue);
  catalogue.addDenseArrays("MATLAB", modesFor);
}

void interpretAsMatlab(ArrayReader& reader, StoredArray& dataset) {
  if (dataset.kind != Kind::Numbers) return;
  std::ranges::reverse(dataset.sizes);
  dataset.firstModeFastest = true;
  const auto decode = dataset.numberAttributes.find("MATLAB_object_decode");
  if (decode != dataset.numberAttributes.end() && decode->second.front() != 2) {
    dataset = {.kind = Kind::Unreadable,
               .name = dataset.name,
               .problem = std::string(kMatlabObjectAdvice)};
    return;
  }
  // The dataset of an empty array holds its sizes.
  if (dataset.numberAttributes.contains("MATLAB_empty")) {
    const Shape shape = reader.shapeIn(dataset);
    dataset.sizes = cellsOf(shape) == 0 ? Sizes(shape.begin(), shape.end()) : Sizes{0, 0};
  }
  const std::string type = classOf(dataset);
  if (!type.empty()) dataset.type = asUtf8(type);
  if (type != "char") return;
  const std::uint64_t rows = dataset.count() == 0 || dataset.sizes.empty() ? 1 : dataset.sizes[0];
  dataset.texts = [&reader, rows, units = dataset](const TextSink& sink) {
    for (std::string& row : characterRows(reader.values(units), rows)) sink(std::move(row));
  };
  dataset.kind = Kind::Texts;
  dataset.sizes = {rows};
}

std::vector<std::string> characterRows(std::span<const double> units, std::uint64_t rows) {
  if (rows == 0 || rows > units.size()) rows = 1;
  std::vector<std::string> texts;
  const bool wide = std::ranges::any_of(units, [](double unit) { return unit > 0xFFFF; });
  for (std::uint64_t row = 0; row < rows; ++row) {
    std::string bytes;
    for (std::uint64_t k = row; k < units.size(); k += rows) {
      const auto unit =
          static_cast<std::uint32_t>(units[k] >= 0 && units[k] <= 0x10FFFF ? units[k] : 0xFFFD);
      bytes.append(reinterpret_cast<const char*>(&unit), wide ? 4 : 2);
    }
    std::string& text = texts.emplace_back(utf8From(bytes, wide ? 4 : 2));
    if (rows > 1) text.erase(text.find_last_not_of(' ') + 1);  // Padding.
  }
  return texts;
}

void holdTexts(StoredArray& array, std::vector<std::string> texts) {
  array.kind = Kind::Texts;
  array.sizes = {texts.size()};
  array.texts = [held = std::move(texts)](const TextSink& sink) {
    std::ranges::for_each(held, sink);
  };
}

}  // namespace fibra::io
