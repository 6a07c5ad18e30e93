#include <algorithm>
#include <cmath>
#include <map>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/arrays/containers.hpp"
#include "fibra/io/arrays/layouts.hpp"
#include "fibra/io/arrays/netcdf_modes.hpp"
#include "fibra/io/arrays/stored_labels.hpp"
#include "fibra/io/labels/tenx_labels.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/io/text/unicode.hpp"
#include "fibra/tensor/subset.hpp"

// The single-cell formats: AnnData, with cells as rows, and 10x, with cells as columns.
namespace fibra::io {
namespace {

using Kind = StoredArray::Kind;
using Rank = Catalogue::Rank;

/// The attribute by its present name, or by that of before AnnData 0.7. Empty if there is none.
template <class Attributes>
typename Attributes::mapped_type either(const Attributes& attributes, const char* name,
                                        const char* older) {
  auto found = attributes.find(name);
  if (found == attributes.end()) found = attributes.find(older);
  return found == attributes.end() ? typename Attributes::mapped_type() : found->second;
}

/// A group of `categories`, and `codes` that pick among them. A code of −1 picks none.
StoredArray categorical(const Catalogue& catalogue, const StoredArray& codes,
                        const StoredArray& categories) {
  return {.kind = categories.kind,
          .name = codes.name,
          .sizes = codes.sizes,
          .problem = categories.problem,
          .texts = [&](const TextSink& sink) {
            const std::vector<std::string> texts = catalogue.reader().texts(categories);
            for (const double code : catalogue.reader().values(codes))
              sink(code >= 0 && code < static_cast<double>(texts.size())
                       ? texts[static_cast<std::size_t>(code)]
                       : "");
          }};
}

/// A data frame's index: a dataset, a nullable or categorical array, or a field of its records.
void attachIndex(const Catalogue& catalogue, const std::string& frame, Mode& mode) {
  const StoredArray* index = catalogue.find("", frame);
  if (index != nullptr && index->kind == Kind::Group) {
    const std::string member = either(index->textAttributes, "_index", "");
    index = catalogue.find(frame, member.empty() ? "_index" : member);
  }
  if (index == nullptr || index->kind != Kind::Group)
    return attachLabels(catalogue.reader(), mode, index);
  const StoredArray* codes = catalogue.find(index->name, "codes");
  if (codes == nullptr)
    return attachLabels(catalogue.reader(), mode, catalogue.find(index->name, "values"));
  const StoredArray labels =
      categorical(catalogue, *codes, catalogue.need(index->name, "categories"));
  attachLabels(catalogue.reader(), mode, &labels);
}

void nameFeatures(ArrayReader& reader, Mode& mode, const std::vector<std::string>& identifiers) {
  const auto labels = featureLabels(*mode.labels, identifiers);
  if (*labels != *mode.labels)
    reader.warn("Names of features that repeat are followed by their identifiers.");
  mode.labels = labels;
}

/// Of numbers, of texts, or of codes that pick among categories. Nothing for any other member.
std::optional<Attribute> frameColumn(const Catalogue& catalogue, const std::string& frame,
                                     const std::string& name, Index length) {
  ArrayReader& reader = catalogue.reader();
  const std::string path = childName(frame, name);
  const StoredArray* values = catalogue.find(frame, name);
  const StoredArray* categories = catalogue.find(path, "categories");
  if (categories == nullptr) categories = catalogue.find(frame, "__categories/" + name);
  if (values->kind == Kind::Group)
    values = catalogue.find(path, categories != nullptr ? "codes" : "values");
  if (values == nullptr || values->sizes != Sizes{length} || values->complex ||
      (values->kind != Kind::Numbers && values->kind != Kind::Texts))
    return std::nullopt;
  Attribute column{name};
  if (values->kind == Kind::Numbers && (categories == nullptr || categories->kind != Kind::Texts)) {
    const Buffer<double> numbers = reader.values(*values);
    const StoredArray* mask = catalogue.find(path, "mask");
    const Buffer<double> masked = mask != nullptr ? reader.values(*mask) : Buffer<double>();
    const Buffer<double> picked =
        categories != nullptr ? reader.values(*categories) : Buffer<double>();
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const double x = numbers[i];
      const bool isCode = x >= 0 && x < static_cast<double>(picked.size());
      column.numbers.push_back(isCode ? picked[static_cast<std::size_t>(x)]
                               : categories != nullptr || (i < masked.size() && masked[i] != 0)
                                   ? NAN
                                   : x);
    }
    return categories != nullptr ? asCategory(column) : column;
  }
  const std::vector<std::string> texts =
      reader.texts(categories != nullptr ? categorical(catalogue, *values, *categories) : *values);
  column.levels = texts;
  std::ranges::sort(column.levels);
  column.levels.erase(std::ranges::unique(column.levels).begin(), column.levels.end());
  std::erase_if(column.levels,
                [](const std::string& text) { return text.empty() || !isUtf8(text); });
  for (const std::string& text : texts) {
    const auto level = std::ranges::lower_bound(column.levels, text);
    column.codes.push_back(level != column.levels.end() && *level == text
                               ? static_cast<Index>(level - column.levels.begin())
                               : kNoIndex);
  }
  return column;
}

/// A column that cannot be read is passed over with a warning.
AttributeList frameColumns(const Catalogue& catalogue, const std::string& frame, Index length) {
  const StoredArray* group = catalogue.find("", frame);
  AttributeList columns;
  for (const auto& [path, array] : catalogue.arrays()) {
    if (group == nullptr || groupOf(path) != frame) continue;
    const std::string name = path.substr(frame.size() + 1);
    if (name == "_index" || name == either(group->textAttributes, "_index", "")) continue;
    try {
      if (auto column = frameColumn(catalogue, frame, name, length))
        columns.push_back(std::make_shared<const Attribute>(std::move(*column)));
    } catch (const BadLine& problem) {
      catalogue.reader().warn(
          formatted("{} was not taken as an attribute: {}", path, problem.what()));
    }
  }
  return columns;
}

Modes annDataModes(const Catalogue& catalogue, const std::string& name, const Shape& shape) {
  using Frames = std::array<std::string, 2>;
  static const std::map<std::string, Frames> kFrames{
      {"X", {"obs", "var"}},         {"layers", {"obs", "var"}}, {"raw/X", {"obs", "raw/var"}},
      {"raw.X", {"obs", "raw.var"}}, {"obs", {"obs", ""}},       {"var", {"var", ""}},
      {"obsm", {"obs", ""}},         {"varm", {"var", ""}},      {"obsp", {"obs", "obs"}},
      {"varp", {"var", "var"}}};
  Modes modes = unlabelledModes(shape);
  const auto frames = kFrames.find(kFrames.contains(name) ? name : groupOf(name));
  for (std::size_t n = 0; frames != kFrames.end() && n < std::min<std::size_t>(modes.size(), 2);
       ++n) {
    const std::string& frame = frames->second[n];
    if (frame.empty()) continue;
    modes[n].name = frame.ends_with("obs") ? "obs" : "var";
    if (n == 1 && frame == frames->second[0]) modes[n].name += " 2";
    attachIndex(catalogue, frame, modes[n]);
    ModeAttributes& attributes = catalogue.reader().result().attributes;
    attributes.resize(shape.size());
    attributes[n] = frameColumns(catalogue, frame, shape[n]);
    const StoredArray* genes = catalogue.find(frame, "gene_ids");
    if (!modes[n].labels || genes == nullptr || genes->kind != Kind::Texts) continue;
    Mode identifiers{modes[n].length};
    attachLabels(catalogue.reader(), identifiers, genes);
    if (identifiers.labels) nameFeatures(catalogue.reader(), modes[n], *identifiers.labels);
  }
  return modes;
}

Modes tenXModes(const Catalogue& catalogue, const std::string& group, const Shape& shape) {
  const bool third = catalogue.find(group, "features") != nullptr;
  Modes modes{{shape[0], "feature"}, {shape[1], "barcode"}};
  Mode identifiers = modes[0];
  attachLabels(catalogue.reader(), identifiers,
               catalogue.find(group, third ? "features/id" : "genes"));
  attachLabels(catalogue.reader(), modes[0],
               catalogue.find(group, third ? "features/name" : "gene_names"));
  attachLabels(catalogue.reader(), modes[1], catalogue.find(group, "barcodes"));
  if (!modes[0].labels) {
    modes[0] = identifiers;
  } else if (identifiers.labels) {
    nameFeatures(catalogue.reader(), modes[0], *identifiers.labels);
  }
  return modes;
}

struct SparseGroup {
  std::string name;
  std::string format;
  std::string description;
  bool byColumns;
  std::function<Shape()> shape;
  Catalogue::Labeller modesFor;
};

void addCompressed(Catalogue& catalogue, const SparseGroup& group) {
  const auto find = [&](const char* member) { return catalogue.find(group.name, member); };
  catalogue.add({group.name,
                 group.description,
                 group.name == "X" ? Rank::Main : Rank::Tensor,
                 {find("indptr"), find("indices"), find("data"), find("shape")},
                 [&catalogue, group] {
                   const auto need = [&](const char* member) -> const StoredArray& {
                     return catalogue.need(group.name, member);
                   };
                   ArrayReader& reader = catalogue.reader();
                   const Shape shape = group.shape();
                   Coordinates entries = readCompressed(
                       reader, {need("indptr"), need("indices"), need("data"), group.byColumns},
                       shape);
                   reader.report().format = group.format;
                   reader.finishSparse(group.modesFor(group.name, shape), std::move(entries));
                 }});
}

}  // namespace

void catalogueHdf5(Catalogue& catalogue) {
  const bool annData =
      catalogue.find("", "obs") != nullptr && catalogue.find("", "var") != nullptr &&
      (catalogue.find("", "X") != nullptr || catalogue.find("", "layers") != nullptr);
  const auto modesFor = [&catalogue, annData](const std::string& name, const Shape& shape) {
    const StoredArray* array = catalogue.find("", name);
    if (array != nullptr && !array->dimensions.empty())
      return modesOfDimensions(catalogue, name, shape);
    return annData ? annDataModes(catalogue, name, shape)
                   : modesIn(catalogue, groupOf(name), shape);
  };
  for (const auto& [name, group] : catalogue.arrays()) {
    if (group.kind != Kind::Group) continue;
    const std::string layout =
        either(group.textAttributes, "encoding-type", "h5sparse_format").substr(0, 3);
    const StoredArray* shape = catalogue.find(name, "shape");
    if (layout == "csr" || layout == "csc") {
      const auto lengths = either(group.numberAttributes, "shape", "h5sparse_shape");
      std::string description = "sparse";
      if (lengths.size() == 2)
        description += formatted(", {} × {}", formatNumber(lengths[0]), formatNumber(lengths[1]));
      addCompressed(catalogue, {name, "AnnData, " + layout, description, layout == "csc",
                                [lengths] { return checkedShape(lengths); }, modesFor});
    } else if (shape != nullptr && catalogue.find(name, "barcodes") != nullptr) {
      addCompressed(catalogue, {name, "10x HDF5", describeSparse(catalogue.reader(), *shape), true,
                                [&catalogue, shape] { return catalogue.reader().shapeIn(*shape); },
                                [&catalogue](const std::string& owner, const Shape& lengths) {
                                  return tenXModes(catalogue, owner, lengths);
                                }});
    }
  }
  catalogue.addDenseArrays(annData ? "AnnData" : "HDF5", modesFor, annData ? "X" : "");
}

}  // namespace fibra::io
