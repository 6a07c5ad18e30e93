#include "fibra/io/hdf5/annotations.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "fibra/base/formatted.hpp"
#include "fibra/io/hdf5/items.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra::io {
namespace {

nlohmann::json readContents(const Hdf5File& file, const std::string& group) {
  return nlohmann::json::parse(file.readStrings(group + "/contents", 1).front());
}

void writeContents(Hdf5File& file, const std::string& group, const nlohmann::json& contents) {
  file.writeStrings(
      group + "/contents",
      std::array{contents.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)});
}

Attribute readAttribute(const Hdf5File& file, const std::string& stem, const nlohmann::json& entry,
                        Index length) {
  Attribute attribute{entry.at("name")};
  if (entry.at("levels").is_null()) {
    file.checkSizes(stem, {length});
    attribute.numbers.resize(length);
    file.readReals(stem, attribute.numbers, {length});
    return attribute;
  }
  if (const auto levels = readLabels(file, stem + "_levels", entry.at("levels")))
    attribute.levels = *levels;
  file.checkSizes(stem, {length});
  attribute.codes.resize(length);
  file.readIndices(stem, attribute.codes);
  if (std::ranges::any_of(attribute.codes, [&](Index code) {
        return code != kNoIndex && code >= attribute.levels.size();
      }))
    throw Hdf5Error("an attribute has a code without a level");
  return attribute;
}

}  // namespace

void writeAttributesGroup(Hdf5File& file, const std::string& group,
                          const ModeAttributes& attributes, const Job& job) {
  nlohmann::json contents = nlohmann::json::array();
  for (std::size_t n = 0; n < attributes.size(); ++n) {
    for (const AttributePtr& each : attributes[n]) {
      const std::string stem = formatted("{}/attribute_{}", group, contents.size());
      contents.push_back({{"mode", n}, {"name", each->name}, {"levels", nullptr}});
      if (each->isNumber()) {
        file.writeReals(stem, each->numbers, {each->numbers.size()}, job);
        continue;
      }
      contents.back()["levels"] = each->levels.size();
      if (!each->levels.empty()) writeLabels(file, stem + "_levels", each->levels);
      file.writeIndices(stem, each->codes, 32, job);
    }
  }
  writeContents(file, group, contents);
}

ModeAttributes readAttributesGroup(const Hdf5File& file, const std::string& group,
                                   const Shape& shape) try {
  ModeAttributes attributes(shape.size());
  for (std::size_t k = 0; const nlohmann::json& entry : readContents(file, group)) {
    const std::size_t mode = entry.at("mode");
    if (mode >= shape.size()) throw Hdf5Error("an attribute has no mode");
    attributes[mode].push_back(std::make_shared<const Attribute>(
        readAttribute(file, formatted("{}/attribute_{}", group, k++), entry, shape[mode])));
  }
  return attributes;
} catch (const nlohmann::json::exception& error) {
  throw Hdf5Error(error.what());
}

void writeValidationGroup(Hdf5File& file, const std::string& group, const Validation& validation,
                          const Job& job) {
  writeContents(file, group,
                {{"mode", validation.mode},
                 {"limit", validation.limit},
                 {"splits", validation.splits},
                 {"resamples", validation.resamples}});
  const auto write = [&](const std::string& name, const Loadings& loadings) {
    for (std::size_t n = 0; n < loadings.size(); ++n) {
      if (n != validation.mode)
        file.writeReals(formatted("{}/{}/factor_{}", group, name, n), loadings[n].values(),
                        {loadings[n].rows(), loadings[n].columns()}, job);
    }
  };
  for (std::size_t k = 0; k < validation.halves.size(); ++k)
    write(formatted("half_{}", k), validation.halves[k]);
  write("low", validation.band[0]);
  write("high", validation.band[1]);
}

Validation readValidationGroup(const Hdf5File& file, const std::string& group, const Shape& shape,
                               std::size_t rank) try {
  const nlohmann::json contents = readContents(file, group);
  Validation validation{contents.at("mode"),
                        contents.at("limit"),
                        contents.at("splits"),
                        {},
                        contents.at("resamples")};
  if (validation.mode >= shape.size()) throw Hdf5Error("a validation has no mode");
  const auto read = [&](const std::string& name) {
    Loadings loadings(shape.size());
    for (std::size_t n = 0; n < shape.size(); ++n) {
      if (n == validation.mode) continue;
      const std::string factor = formatted("{}/{}/factor_{}", group, name, n);
      file.checkSizes(factor, {shape[n], rank});
      loadings[n] = Matrix::uninitialized(shape[n], rank);
      file.readReals(factor, loadings[n].values(), {shape[n], rank});
    }
    return loadings;
  };
  for (std::size_t k = 0; k < 2 * validation.splits.size(); ++k)
    validation.halves.push_back(read(formatted("half_{}", k)));
  if (validation.resamples > 0) validation.band = {read("low"), read("high")};
  return validation;
} catch (const nlohmann::json::exception& error) {
  throw Hdf5Error(error.what());
}

}  // namespace fibra::io
