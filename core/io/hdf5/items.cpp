#include "fibra/io/hdf5/items.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "fibra/base/packed_texts.hpp"

namespace fibra::io {
namespace {

std::string member(const std::string& group, const char* stem, std::size_t mode) {
  return group + "/" + stem + "_" + std::to_string(mode);
}

int indexBits(Index length) {
  if (length <= 1 << 8) return 8;
  return length <= 1 << 16 ? 16 : 32;
}

std::string binsparseDescriptor(const Shape& shape, std::size_t entries, bool array, bool hasFill) {
  const std::array formats = array ? std::array{"DVEC", "DMATR"} : std::array{"CVEC", "COOR"};
  nlohmann::json descriptor{{"version", "0.1"},
                            {"format", shape.size() > 2 ? "custom" : formats[shape.size() - 1]},
                            {"shape", shape},
                            {"number_of_stored_values", entries},
                            {"data_types", {{"values", "float64"}}}};
  for (std::size_t n = 0; !array && n < shape.size(); ++n) {
    descriptor["data_types"]["indices_" + std::to_string(n)] =
        "uint" + std::to_string(indexBits(shape[n]));
  }
  if (hasFill) {
    descriptor["fill"] = true;
    descriptor["data_types"]["fill_value"] = "float64";
  }
  if (shape.size() > 2) {
    descriptor["custom"]["level"] = {{"level_desc", array ? "dense" : "sparse"},
                                     {"rank", shape.size()},
                                     {"level", {{"level_desc", "element"}}}};
  }
  return nlohmann::json{{"binsparse", descriptor}}.dump();
}

void writeModes(Hdf5File& file, const std::string& group, const Modes& modes) {
  std::vector<std::string> names;
  for (std::size_t n = 0; n < modes.size(); ++n) {
    names.push_back(modes[n].name);
    if (modes[n].labels) writeLabels(file, member(group, "labels", n), *modes[n].labels);
  }
  file.writeStrings(group + "/mode_names", names);
  std::vector<std::string> kinds;
  std::vector<std::string> units;
  for (const Mode& mode : modes) {
    kinds.emplace_back(kLabelKindKeys[static_cast<std::size_t>(mode.kind)]);
    units.push_back(mode.unit);
  }
  const std::vector<std::string> none(modes.size());
  if (kinds != none) file.writeStrings(group + "/mode_kinds", kinds);
  if (units != none) file.writeStrings(group + "/mode_units", units);
}

void writeArrays(Hdf5File& file, const std::string& group, const Model& model, const Job& job) {
  const std::vector<ModelPart> parts = model.parts();
  for (std::size_t k = 0; const std::span<const double> values : model.partValues())
    file.writeReals(group + '/' + parts[k++].name, values, {values.size()}, job);
  for (std::size_t n = 0; n < model.order(); ++n) {
    const Matrix& factor = model.factors[n];
    file.writeReals(member(group, "factor", n), factor.values(), {factor.rows(), factor.columns()},
                    job);
  }
}

ModelPtr readArrays(const Hdf5File& file, const std::string& group, const ModelKind& kind,
                    const Modes& modes, const Shape& ranks) {
  const Shape shape = shapeOf(modes);
  std::vector<Matrix> factors;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    const std::string name = member(group, "factor", n);
    file.checkSizes(name, {shape[n], ranks[n]});
    factors.push_back(Matrix::uninitialized(shape[n], ranks[n]));
    file.readReals(name, factors[n].values(), {shape[n], ranks[n]});
  }
  std::vector<Buffer<double>> parts;
  for (const ModelPart& part : kind.parts(shape, ranks)) {
    const std::size_t count =
        part.shape.at(0) == 0 ? file.rows(group + '/' + part.name) : cellsOf(part.shape);
    file.checkSizes(group + '/' + part.name, {count});
    file.readReals(group + '/' + part.name, parts.emplace_back(count), {count});
  }
  return kind.assemble(modes, std::move(factors), std::move(parts));
}

}  // namespace

void writeLabels(Hdf5File& file, const std::string& name, std::span<const std::string> labels) {
  if (!needsPacking(labels)) return file.writeStrings(name, labels);
  const PackedTexts packed = packTexts(labels);
  file.writeBytes(name + "_text", packed.bytes, {});
  file.writeIndices(name + "_lengths", packed.lengths, 32, {});
}

std::shared_ptr<const std::vector<std::string>> readLabels(const Hdf5File& file,
                                                           const std::string& name, Index count) {
  using Texts = const std::vector<std::string>;
  if (file.has(name)) return std::make_shared<Texts>(file.readStrings(name, count));
  if (!file.has(name + "_text")) return nullptr;
  file.checkSizes(name + "_lengths", {count});
  std::vector<Index> lengths(count);
  file.readIndices(name + "_lengths", lengths);
  const std::size_t bytes = std::accumulate(lengths.begin(), lengths.end(), std::size_t{0});
  return std::make_shared<Texts>(unpackTexts(file.readBytes(name + "_text", bytes), lengths));
}

Modes readModes(const Hdf5File& file, const std::string& group, const Shape& shape) {
  Modes modes = unlabelledModes(shape);
  const std::vector<std::string> names = file.readStrings(group + "/mode_names", shape.size());
  const auto optional = [&](const std::string& name) {
    return file.has(name) ? file.readStrings(name, shape.size())
                          : std::vector<std::string>(shape.size());
  };
  const std::vector<std::string> kinds = optional(group + "/mode_kinds");
  const std::vector<std::string> units = optional(group + "/mode_units");
  for (std::size_t n = 0; n < modes.size(); ++n) {
    modes[n].name = names[n];
    modes[n].kind = labelKindOf(kinds[n]);
    modes[n].unit = units[n];
    modes[n].labels = readLabels(file, member(group, "labels", n), shape[n]);
  }
  return modes;
}

void writeTensorGroup(Hdf5File& file, const std::string& group, const SparseTensor& tensor,
                      const Job& job) {
  for (std::size_t n = 0; !tensor.isArray() && n < tensor.order(); ++n) {
    file.writeIndices(member(group, "indices", n), tensor.indices(n), indexBits(tensor.length(n)),
                      job);
  }
  file.writeReals(group + "/values", tensor.values(), {tensor.entryCount()}, job);
  if (tensor.absentUnknown())
    file.writeReals(group + "/fill_value", std::array<double, 1>{NAN}, {1}, job);
  file.writeAttribute(group, "binsparse",
                      binsparseDescriptor(tensor.shape(), tensor.entryCount(), tensor.isArray(),
                                          tensor.absentUnknown()));
  writeModes(file, group, tensor.modes());
}

TensorPtr readTensorGroup(const Hdf5File& file, const std::string& group, const Shape& shape,
                          std::size_t entries) {
  file.checkSizes(group + "/values", {entries});
  Coordinates coordinates(shape.size());
  coordinates.values.resize(entries);
  file.readReals(group + "/values", coordinates.values, {entries});
  if (fillsShape(shape, entries) && !file.has(member(group, "indices", 0))) {
    return std::make_shared<const SparseTensor>(
        SparseTensor::full(readModes(file, group, shape), std::move(coordinates.values)));
  }
  for (std::size_t n = 0; n < shape.size(); ++n) {
    coordinates.indices[n].resize(entries);
    file.readIndices(member(group, "indices", n), coordinates.indices[n]);
  }
  return std::make_shared<const SparseTensor>(readModes(file, group, shape),
                                              std::move(coordinates));
}

void copyTensorGroup(Hdf5File& file, const std::string& group, const Hdf5File& source,
                     const std::string& from, const Shape& shape, std::size_t entries) {
  file.copy(source, from, group);
  file.writeAttribute(group, "binsparse",
                      binsparseDescriptor(shape, entries, !file.has(member(group, "indices", 0)),
                                          file.has(group + "/fill_value")));
}

void beginTensorGroup(Hdf5File& file, const std::string& group, const Modes& modes,
                      std::size_t entries, bool array) {
  for (std::size_t n = 0; !array && n < modes.size(); ++n)
    file.createIndices(member(group, "indices", n), entries, indexBits(modes[n].length));
  file.createReals(group + "/values", entries);
  file.writeAttribute(group, "binsparse",
                      binsparseDescriptor(shapeOf(modes), entries, array, false));
  writeModes(file, group, modes);
}

void writeTensorRange(Hdf5File& file, const std::string& group, std::size_t first,
                      const Coordinates& entries) {
  for (std::size_t n = 0; n < entries.indices.size(); ++n)
    file.writeRange(member(group, "indices", n), first, entries.indices[n]);
  file.writeRange(group + "/values", first, entries.values);
}

Coordinates readTensorRange(const Hdf5File& file, const std::string& group, const Shape& shape,
                            std::size_t entries, std::size_t first, std::size_t count) {
  file.checkSizes(group + "/values", {entries});
  Coordinates range(fillsShape(shape, entries) ? 0 : shape.size());
  range.values.resize(count);
  file.readRange(group + "/values", first, range.values);
  for (std::size_t n = 0; n < range.indices.size(); ++n) {
    file.checkSizes(member(group, "indices", n), {entries});
    range.indices[n].resize(count);
    file.readRange(member(group, "indices", n), first, range.indices[n]);
  }
  return range;
}

void writeModelGroup(Hdf5File& file, const std::string& group, const Model& model, const Job& job) {
  writeArrays(file, group, model, job);
  writeModes(file, group, model.modes);
}

ModelPtr readModelGroup(const Hdf5File& file, const std::string& group, const ModelKind& kind,
                        const Shape& shape, const Shape& ranks) {
  return readArrays(file, group, kind, readModes(file, group, shape), ranks);
}

void writeModelsGroup(Hdf5File& file, const std::string& group, std::span<const ModelPtr> models,
                      const Job& job) {
  for (const ModelPtr& model : models)
    writeArrays(file, member(group, "rank", model->ranks().front()), *model, job);
  writeModes(file, group, models.front()->modes);
}

std::vector<ModelPtr> readModelsGroup(const Hdf5File& file, const std::string& group,
                                      const ModelKind& kind, const Shape& shape,
                                      const Shape& ranks) {
  const Modes modes = readModes(file, group, shape);
  std::vector<ModelPtr> models;
  for (const Index rank : ranks)
    models.push_back(
        readArrays(file, member(group, "rank", rank), kind, modes, Shape(shape.size(), rank)));
  return models;
}

}  // namespace fibra::io
