#include "fibra/project/manifest.hpp"

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "fibra/base/formatted.hpp"
#include "fibra/base/system.hpp"
#include "fibra/project/item_content.hpp"
#include "fibra/project/record_json.hpp"
#include "fibra/records/bench_run.hpp"
#include "fibra/records/cluster_run.hpp"
#include "fibra/records/expression_run.hpp"

namespace fibra {
namespace {

using Json = nlohmann::json;

/// JSON has no infinity, and writes null for it. A sum of finite values can be infinite.
double realOf(const Json& json, double sign = 1) {
  return json.is_null() ? std::copysign(std::numeric_limits<double>::infinity(), sign)
                        : json.get<double>();
}

Json viewJson(const std::string& state) { return state.empty() ? Json() : Json::parse(state); }
std::string viewOf(const Json& json) { return json.is_null() ? "" : json.dump(); }

Json factsJson(const DataFacts& facts) {
  const auto& [statistics, report, absentUnknown] = facts;
  return {{"entries", statistics.entries},
          {"sum", statistics.sum},
          {"norm", statistics.norm},
          {"minimum", statistics.minimum},
          {"maximum", statistics.maximum},
          {"whole_numbers", statistics.wholeNumbers},
          {"format", report.format},
          {"entries_read", report.entriesRead},
          {"duplicates", report.duplicates},
          {"index_base", report.indexBase},
          {"absent_unknown", absentUnknown},
          {"non_finite", statistics.nonFinite},
          {"sum_sign", std::isnan(statistics.sum) ? 0.0 : std::copysign(1.0, statistics.sum)},
          {"holds_nan", std::isnan(statistics.norm)}};
}

DataFacts parseDataFacts(const Json& json) {
  const double minimum = realOf(json.at("minimum"), -1);
  const double maximum = realOf(json.at("maximum"));
  // Format 1 has finite values only, and no keys to say otherwise.
  const double sign = json.value("sum_sign", std::copysign(1.0, minimum + maximum));
  return {
      {json.at("entries"), sign == 0 ? NAN : realOf(json.at("sum"), sign),
       json.value("holds_nan", false) ? NAN : realOf(json.at("norm")), minimum, maximum,
       json.at("whole_numbers"), json.value("non_finite", std::uint64_t{0})},
      {json.at("format"), json.at("entries_read"), json.at("duplicates"), json.at("index_base")},
      json.value("absent_unknown", false)};
}

/// Null for a record that the item lacks.
template <class Holder>
Json recordJson(const Holder& record) {
  return record ? toJson(*record) : Json();
}

template <class Record>
void parseRecord(const Json& json, const char* key, std::optional<Record>& record) {
  if (json.contains(key) && !json.at(key).is_null()) record = fromJson<Record>(json.at(key));
}

template <class Record>
void parseRecord(const Json& json, const char* key, std::shared_ptr<const Record>& record) {
  std::optional<Record> parsed;
  parseRecord(json, key, parsed);
  if (parsed) record = std::make_shared<const Record>(std::move(*parsed));
}

Json factsJson(const ModelFacts& facts) {
  return {{"weights", facts.weights}, {"run", recordJson(facts.run)}};
}

ModelFacts parseModelFacts(const Json& item, std::size_t order) {
  ModelFacts facts{&findModelKind(item.at("kind").get<std::string>())};
  item.at("facts").at("weights").get_to(facts.weights);
  parseRecord(item.at("facts"), "run", facts.run);
  facts.ranks = facts.kind->sharesComponents ? Shape(order, facts.weights.size())
                                             : item.at("ranks").get<Shape>();
  if (facts.ranks.size() != order || order == 0) throw Error("a model lacks a rank for each mode");
  if (const Json fit = item.value("fit_to_data", Json()); !fit.is_null())
    facts.fitToData = fit.get<double>();
  return facts;
}

/// Format 1 kept a profile only as the totals of a decomposition.
std::optional<Profile> migratedProfile(const Item& item) {
  const ModelFacts* model = item.modelFacts();
  if (model == nullptr || !model->run) return std::nullopt;
  const auto precision = item.recipe.arguments.find("precision");
  return Profile{model->run->device,
                 precision != item.recipe.arguments.end() && precision->second == Value("f32"),
                 model->run->prepareSeconds + model->run->computeSeconds,
                 model->run->profile,
                 {},
                 {}};
}

Json itemJson(const Item& item) {
  const ModelFacts* model = item.modelFacts();
  const Record& record = item.record;
  Json json{
      {"id", item.id},
      {"parent", item.parent},
      {"name", item.name},
      {"kind", kindOf(item)},
      {"shape", item.shape},
      {"facts", std::visit([](const auto& facts) { return factsJson(facts); }, item.facts)},
      {"fit_to_data", model != nullptr && model->fitToData ? Json(*model->fitToData) : Json()},
      {"ranks", model != nullptr && !model->kind->sharesComponents ? model->ranks : Shape()},
      {"recipe", toJson(item.recipe)},
      {"warnings", item.warnings},
      {"view", viewJson(item.viewState)},
      {"credit", item.annotations.credit},
      {"component_names", item.annotations.componentNames},
      {"attributes", item.annotations.attributes != nullptr},
      {"validation", item.annotations.validation != nullptr},
      {"profile", recordJson(record.profile)},
      {"timeline", record.timeline != nullptr},
      {"table", recordJson(record.table)},
      {"product", recordJson(record.product)},
      {"expression", recordJson(record.expression)},
      {"cluster", recordJson(record.cluster)},

      {"sweep", recordJson(record.sweep)}};
  for (const Recipe& step : item.annotations.amendments) json["amendments"].push_back(toJson(step));
  if (record.bench) json["bench"] = toJson(*record.bench);
  return json;
}

Item parseItem(const Json& json) {
  Item item;
  json.at("id").get_to(item.id);
  json.at("parent").get_to(item.parent);
  json.at("name").get_to(item.name);
  json.at("shape").get_to(item.shape);
  if (json.at("kind") == "tensor") {
    item.facts = parseDataFacts(json.at("facts"));
  } else {
    item.facts = parseModelFacts(json, item.shape.size());
  }
  item.recipe = fromJson<Recipe>(json.at("recipe"));
  json.at("warnings").get_to(item.warnings);
  item.viewState = viewOf(json.at("view"));
  item.annotations = {json.value("component_names", std::vector<std::string>()), json.at("credit")};
  for (const Json& step : json.value("amendments", Json::array()))
    item.annotations.amendments.push_back(fromJson<Recipe>(step));
  Record& record = item.record;
  parseRecord(json, "profile", record.profile);
  if (!record.profile) record.profile = migratedProfile(item);
  parseRecord(json, "table", record.table);
  parseRecord(json, "product", record.product);
  parseRecord(json, "expression", record.expression);
  parseRecord(json, "cluster", record.cluster);
  parseRecord(json, "bench", record.bench);
  if (item.kind() != nullptr && item.kind()->sharesComponents)
    parseRecord(json, "sweep", record.sweep);
  return item;
}

}  // namespace

std::string printManifest(const Project& project) {
  Json items = Json::array();
  for (const Item& item : project.items()) items.push_back(itemJson(item));
  const Json manifest{
      {"saved_by", version()}, {"items", items}, {"view", viewJson(project.viewState)}};
  // A file's name need not be UTF-8.
  return manifest.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string groupOf(std::string_view kind, ItemId id) { return formatted("/{}/{}", kind, id); }

Project parseManifest(const std::string& manifest,
                      const std::shared_ptr<const io::Hdf5File>& file) {
  try {
    const Json json = Json::parse(manifest);
    Project project;
    project.viewState = viewOf(json.at("view"));
    for (const Json& entry : json.at("items")) {
      Item item = parseItem(entry);
      const auto attach = [&]<class Content>(std::shared_ptr<const Content>& content,
                                             const char* kind) {
        content = std::make_shared<const Content>(file, groupOf(kind, item.id));
      };
      attach(item.content, "items");
      if (entry.value("timeline", false)) attach(item.record.timeline, "timelines");
      if (item.record.sweep) attach(item.record.sweptModels, "sweeps");
      if (entry.value("attributes", false)) attach(item.annotations.attributes, "attributes");
      if (entry.value("validation", false) && item.isCpModel())
        attach(item.annotations.validation, "validations");
      project.restore(std::move(item));
    }
    return project;
  } catch (const Json::exception& error) {
    throw Error(error.what());
  }
}

}  // namespace fibra
