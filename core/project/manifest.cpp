#include "fibra/project/manifest.hpp"

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "fibra/base/system.hpp"
#include "fibra/project/cluster_json.hpp"
#include "fibra/project/plan_json.hpp"
#include "fibra/project/profile_json.hpp"
#include "fibra/project/run_json.hpp"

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

Json toJson(const Recipe& recipe) {
  Json arguments = Json::object();
  for (const auto& [name, value] : recipe.arguments) {
    arguments[name] = std::visit([](const auto& held) { return Json(held); }, value);
  }
  Json operands = Json::array();
  for (const auto& [id, name] : recipe.operands) operands.push_back({{"id", id}, {"name", name}});
  return {{"operation", recipe.operation},
          {"input", recipe.input},
          {"arguments", arguments},
          {"operands", operands},
          {"lists", recipe.lists}};
}

Value valueOf(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  return json.get<std::string>();
}

Recipe recipeOf(const Json& json) {
  Recipe recipe{json.at("operation"), json.at("input"), {}};
  for (const auto& [name, value] : json.at("arguments").items())
    recipe.arguments[name] = valueOf(value);
  for (const Json& operand : json.value("operands", Json::array())) {
    recipe.operands.push_back({operand.at("id"), operand.at("name")});
  }
  if (json.contains("lists")) json.at("lists").get_to(recipe.lists);
  return recipe;
}

Json toJson(const DataFacts& facts) {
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

DataFacts dataFactsOf(const Json& json) {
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

Json toJson(const ModelFacts& facts) {
  return {{"weights", facts.weights}, {"run", facts.run ? runJson(*facts.run) : Json()}};
}

ModelFacts modelFactsOf(const Json& json) {
  ModelFacts facts;
  json.at("weights").get_to(facts.weights);
  if (!json.at("run").is_null()) facts.run = runOf(json.at("run"));
  return facts;
}

Json toJson(const ProductRun& run) {
  return {{"kernel", run.kernel},
          {"on_gpu", run.onGpu},
          {"device", run.device},
          {"layout", run.layout},
          {"streamed", run.streamed},
          {"prepare_seconds", run.prepareSeconds},
          {"compute_seconds", run.computeSeconds}};
}

ProductRun productOf(const Json& json) {
  return {json.at("kernel"),         json.at("on_gpu"),   json.at("device"),
          json.at("layout"),         json.at("streamed"), json.at("prepare_seconds"),
          json.at("compute_seconds")};
}

Json toJson(const TableRun& run) {
  Json files = Json::array();
  for (const auto& [path, bytes, modified] : run.files)
    files.push_back({{"path", path}, {"bytes", bytes}, {"modified", modified}});
  Json dropped = Json::array();
  for (const auto& [reason, count, example] : run.dropped)
    dropped.push_back({{"reason", reason}, {"rows", count}, {"example", example}});
  return {{"files", files}, {"rows", run.rows}, {"dropped", dropped}, {"timezone", run.timeZone}};
}

TableRun tableOf(const Json& json) {
  TableRun run{{}, json.at("rows"), {}, json.at("timezone")};
  for (const Json& file : json.at("files"))
    run.files.push_back({file.at("path"), file.at("bytes"), file.at("modified")});
  for (const Json& rows : json.at("dropped"))
    run.dropped.push_back({rows.at("reason"), rows.at("rows"), rows.at("example")});
  return run;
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

Json toJson(const Item& item) {
  return {{"id", item.id},
          {"parent", item.parent},
          {"name", item.name},
          {"kind", kindOf(item)},
          {"shape", item.shape},
          {"facts", std::visit([](const auto& facts) { return toJson(facts); }, item.facts)},
          {"recipe", toJson(item.recipe)},
          {"warnings", item.warnings},
          {"credit", item.credit},
          {"view", viewJson(item.viewState)},
          {"product", item.product ? toJson(*item.product) : Json()},
          {"profile", item.profile ? profileJson(*item.profile) : Json()},
          {"table", item.table ? toJson(*item.table) : Json()},
          {"fit_to_data", item.fitToData ? Json(*item.fitToData) : Json()},
          {"ranks", item.tuckerRanks},
          {"sweep", item.sweep ? sweepJson(*item.sweep) : Json()},
          {"component_names", item.componentNames},
          {"expression", item.expression ? planJson(*item.expression) : Json()},
          {"cluster", item.cluster ? clusterJson(*item.cluster) : Json()},
          {"timeline", item.timelineContent != nullptr}};
}

Item itemOf(const Json& json) {
  Item item;
  json.at("id").get_to(item.id);
  json.at("parent").get_to(item.parent);
  json.at("name").get_to(item.name);
  json.at("shape").get_to(item.shape);
  const std::string kind = json.at("kind");
  if (kind == "tensor") {
    item.facts = dataFactsOf(json.at("facts"));
  } else if (kind == "cp") {
    item.facts = modelFactsOf(json.at("facts"));
  } else if (kind == "tucker") {
    item.facts = modelFactsOf(json.at("facts"));
    json.at("ranks").get_to(item.tuckerRanks);
    if (item.tuckerRanks.size() != item.shape.size() || item.shape.empty())
      throw Error("a Tucker model lacks a rank for each mode");
  } else {
    throw Error("an item is of the unknown kind \"" + kind + "\"");
  }
  item.recipe = recipeOf(json.at("recipe"));
  json.at("warnings").get_to(item.warnings);
  json.at("credit").get_to(item.credit);
  item.viewState = viewOf(json.at("view"));
  if (const Json product = json.value("product", Json()); !product.is_null())
    item.product = productOf(product);
  if (const Json table = json.value("table", Json()); !table.is_null()) item.table = tableOf(table);
  if (const Json fit = json.value("fit_to_data", Json()); !fit.is_null())
    item.fitToData = fit.get<double>();
  if (const Json sweep = json.value("sweep", Json()); !sweep.is_null())
    item.sweep = std::make_shared<const SweepRun>(sweepRunOf(sweep));
  if (const Json plan = json.value("expression", Json()); !plan.is_null())
    item.expression = std::make_shared<const ExpressionRun>(planOf(plan));
  if (const Json cluster = json.value("cluster", Json()); !cluster.is_null())
    item.cluster = std::make_shared<const ClusterRun>(clusterOf(cluster));
  item.componentNames = json.value("component_names", item.componentNames);
  const Json profile = json.value("profile", Json());
  item.profile = profile.is_null() ? migratedProfile(item) : profileOf(profile);
  return item;
}

}  // namespace

std::string printManifest(const Project& project) {
  Json items = Json::array();
  for (const Item& item : project.items()) items.push_back(toJson(item));
  const Json manifest{
      {"saved_by", version()}, {"items", items}, {"view", viewJson(project.viewState)}};
  // A file's name need not be UTF-8.
  return manifest.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Project parseManifest(
    const std::string& manifest,
    const std::function<std::shared_ptr<const ItemContent>(ItemId)>& contentOf,
    const std::function<std::shared_ptr<const TimelineContent>(ItemId)>& timelineOf,
    const std::function<std::shared_ptr<const SweepContent>(ItemId)>& sweepOf) {
  try {
    const Json json = Json::parse(manifest);
    Project project;
    project.viewState = viewOf(json.at("view"));
    for (const Json& entry : json.at("items")) {
      Item item = itemOf(entry);
      item.content = contentOf(item.id);
      if (timelineOf && entry.value("timeline", false)) item.timelineContent = timelineOf(item.id);
      if (sweepOf && item.sweep) item.sweepContent = sweepOf(item.id);
      project.restore(std::move(item));
    }
    return project;
  } catch (const Json::exception& error) {
    throw Error(error.what());
  }
}

}  // namespace fibra
