#include "fibra/operations/models/queries.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/decompose/diagnostics/match.hpp"
#include "fibra/io/write.hpp"
#include "fibra/models/tables.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/data/prepare_operation.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/models/beside_data.hpp"
#include "fibra/operations/models/cells.hpp"
#include "fibra/prepare/selection.hpp"

namespace fibra {
namespace {

Item dataWithEntriesAt(const Modes& modes, const std::vector<Cell>& cells) {
  Coordinates entries(modes.size());
  for (const Cell& cell : cells) entries.add(cell, 1);
  return makeDataItem("chosen cells",
                      std::make_shared<const SparseTensor>(modes, std::move(entries)));
}

/// A format that lists cells gets those that were asked for. Any other marks the rest as unknown.
std::vector<std::string> exportPredictions(const Item& predicted, const std::filesystem::path& path,
                                           const Job& job) {
  const std::string name = lowerCase(path.string());
  const auto asList = [&] {
    return exportItem(withAbsentCells(predicted, false, job), path, {}, job);
  };
  if (name.ends_with(".csv") || name.ends_with(".csv.gz") || name.ends_with(".xlsx") ||
      name.ends_with(".parquet"))
    return asList();
  try {
    return exportItem(predicted, path, {}, job);
  } catch (const UnknownCellsLost&) {
    return asList();
  }
}

/// The call's model, with its rows along the data's labels.
Item modelAlong(const Call& call, const Item& data, const Job& job, Outcome& outcome) {
  if (call.find("data") == nullptr && call.first().shape == data.shape) return call.first();
  Item model = besideData(call.first(), data, job);
  outcome.report.warn(model.warnings);
  return model;
}

Outcome listEntries(const Call& call, const Context& context) {
  Outcome outcome;
  if (call.first().dataFacts() != nullptr && !call.arguments.contains("component")) {
    outcome.table = entryTable(call.first().tensor(context.job));
    return outcome;
  }
  const std::size_t component = componentOf(call);
  const Item& data = dataOfModel(call);
  outcome.table =
      componentTable(data.tensor(context.job),
                     modelAlong(call, data, context.job, outcome).modelAs<CpModel>(), component);
  return outcome;
}

Outcome listResiduals(const Call& call, const Context& context) {
  Outcome outcome;
  const Item& data = dataOfModel(call);
  const TensorPtr tensor = data.tensor(context.job);
  const FittedModel fitted = fittedModel(modelAlong(call, data, context.job, outcome), data);
  if (const auto name = argument<std::string>(call.arguments, "mode")) {
    const std::size_t mode = prepare::findMode(fitted.model->modes, *name);
    outcome.table = sliceTable(
        fitted, mode,
        std::make_shared<const SliceResiduals>(sliceResiduals(*tensor, fitted, mode, context.job)));
  } else {
    outcome.table = residualTable(tensor, fitted);
  }
  return outcome;
}

Parameter unitsParameter() {
  return {"original-units", ParameterType::Flag, "In the original units",
          "Undo the logarithms, centring and scaling by which the model's data was prepared.",
          false};
}

/// Leaves a value as it is, unless the call asks for the original units.
std::function<double(std::span<const Index>, double)> unitsOf(const Call& call, const Job& job) {
  if (!argument<bool>(call.arguments, "original-units").value())
    return [](std::span<const Index> /*cell*/, double value) { return value; };
  const Item* data = call.project ? call.project->find(call.first().parent) : nullptr;
  if (data == nullptr || data->shape != call.first().shape || call.find("data") != nullptr)
    throw Error(
        "The original units are known only of a model in the project in which its data was "
        "prepared.");
  return OriginalUnits(*data, *call.project, job);
}

Outcome predictCells(const Call& call, const Context& context) {
  const std::span texts = call.list("cell");
  const Item* at = call.find("at");
  if ((at == nullptr) == texts.empty())
    throw UsageError("Name the cells, with either --cell or --at.");
  const Item& model = call.first();
  const Modes modes = model.modes();
  const std::vector<Cell> cells = parseCells(modes, texts);
  Outcome outcome{
      {predictAt(model, at != nullptr ? *at : dataWithEntriesAt(modes, cells), context.job)}};
  const auto inUnits = unitsOf(call, context.job);
  Item& predicted = outcome.items[0];
  const TensorPtr tensor = predicted.tensor();
  Buffer<double> values(tensor->entryCount());
  for (std::size_t e = 0; e < values.size(); ++e)
    values[e] = inUnits(std::span<const Index>(tensor->position(e)).first(modes.size()),
                        tensor->values()[e]);
  predicted = makeDataItem(
      predicted.name, std::make_shared<const SparseTensor>(tensor->withValues(std::move(values))),
      predicted.dataFacts()->report);
  if (at != nullptr) return outcome;
  outcome.describesResult = false;
  const FactWriter out{outcome.report};
  Json predictions;
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const double value = inUnits(cells[k], model.model()->valueAt(cells[k]));
    predictions.push_back({{"cell", texts[k]}, {"value", value}});
    out.row(texts[k], formatNumber(value));
  }
  out.keys({{"predictions", predictions}});
  return outcome;
}

Outcome listPredictions(const Call& call, const Context& context) {
  Outcome outcome;
  const bool absentOnly = argument<bool>(call.arguments, "absent-only").value();
  const Item* data = absentOnly ? &dataOfModel(call) : findDataOfModel(call);
  const ModelPtr model =
      (data != nullptr ? modelAlong(call, *data, context.job, outcome) : call.first()).model();
  const TensorPtr tensor = data != nullptr ? data->tensor(context.job) : nullptr;
  outcome.table = predictionTable(
      model, cellsIn(shapeOf(model->modes), parseSlices(model->modes, call.list("in"))), tensor,
      absentOnly, unitsOf(call, context.job));
  return outcome;
}

Outcome matchComponents(const Call& call, const Context& context) {
  const Item& first = call.first();
  const Item& second = *call.find("OTHER");
  const ModelMatch match =
      matchModels(*first.modelAs<CpModel>(), *second.modelAs<CpModel>(), {}, context.job);
  Outcome outcome;
  const FactWriter out{outcome.report};
  out.fact("score", match.score, "Match score", formatted("{:.4f}", match.score));
  Json pairs;
  for (const MatchedPair& pair : match.pairs) {
    Json cosines = Json::array();
    for (const auto& cosine : pair.cosines) cosines.push_back(orNull(cosine));
    pairs.push_back({{"first", pair.first + 1},
                     {"second", pair.second + 1},
                     {"score", pair.score},
                     {"cosines", cosines}});
    out.row(first.componentTitle(pair.first),
            formatted("{:.4f} with {}", pair.score, second.componentTitle(pair.second)));
  }
  out.keys({{"weighted", match.weighted}, {"pairs", pairs}});
  for (std::size_t n = 0; n < first.shape.size(); ++n) {
    if (match.pairs.front().cosines[n]) continue;
    outcome.report.warnings.push_back(formatted(
        "The models have no rows of {} in common, so that mode and the weights were left out.",
        first.model()->modes[n].title(n)));
  }
  return outcome;
}

}  // namespace

Parameter componentParameter(const char* help) {
  return {.name = "component",
          .type = ParameterType::Integer,
          .label = "Component",
          .help = help,
          .minimum = 1,
          .maximum = 10'000};
}

std::size_t componentOf(const Call& call) {
  const Item& model = call.first();
  model.expect(CpModel::kKind);
  const auto number = argument<std::int64_t>(call.arguments, "component");
  if (number && *number <= std::ssize(model.modelFacts()->weights)) return *number - 1;
  throw UsageError(formatted("Name one of the {} components of \"{}\" with --component.",
                             model.modelFacts()->weights.size(), model.name));
}

Words slicesList(const char* help) { return {"in", "MODE=LABEL", help}; }

Operation entriesOperation() {
  return {
      .key = "entries",
      .title = "Entries",
      .help = "List a data set's entries, or those behind a component of a CP model.",
      .inputs = {{.role = "INPUT", .accepts = Accepts::Any}, dataBesideModel()},
      .parameters =
          [](const Arguments&) {
            return std::vector{
                componentParameter("Of a model: the entries that it gives the most come first."),
                threadsParameter()};
          },
      .yield = Yield::Table,
      .keys = {{"rows",
                "A label under each mode's name, and `value`. For a component also `model`, and "
                "`component`, its part of that"}},
      .run = listEntries};
}

Operation residualsOperation() {
  return {.key = "residuals",
          .title = "Residuals",
          .help = "List the entries, or the slices of a mode, by how far a model misses them.",
          .inputs = {modelInput(), dataBesideModel()},
          .parameters =
              [](const Arguments&) {
                return std::vector<Parameter>{
                    {"mode", ParameterType::Mode, "Mode",
                     "List all the slices of this mode. Unless set: the entries."},
                    threadsParameter()};
              },
          .yield = Yield::Table,
          .keys = {{"rows",
                    "For an entry: a label under each mode's name, `value`, `model` and "
                    "`residual`. For a slice: "
                    "`label`, `entries`, `misfit` (its squared error or deviance), `share` of all "
                    "misfit, `per_entry` and `leverage`"}},
          .run = listResiduals};
}

Operation predictOperation() {
  return {.key = "predict",
          .title = "Predict",
          .help = "Give a model's values at chosen cells.",
          .inputs = {modelInput(),
                     {.role = "at",
                      .help = "The cells where this data set has an entry.",
                      .kept = Kept::Not,
                      .flag = "at"}},
          .lists = {{"cell", "LABELS",
                     "A label for each mode, or an index where it has none, parted by commas. It "
                     "can be repeated."}},
          .parameters =
              [](const Arguments&) { return std::vector{unitsParameter(), threadsParameter()}; },
          .yield = Yield::Data,
          .keys = {{"predictions", "With `--cell`: each `cell` and its `value`"}},
          .run = predictCells,
          .write = exportPredictions};
}

Operation predictionsOperation() {
  return {.key = "predictions",
          .title = "Predictions",
          .help = "List a model's values in all the cells of some slices, the highest first.",
          .inputs = {modelInput(), dataBesideModel()},
          .lists = {slicesList("Keep to this slice. It can be repeated for other modes.")},
          .parameters =
              [](const Arguments&) {
                return std::vector<Parameter>{
                    {"absent-only", ParameterType::Flag, "Absent cells only",
                     "Leave out the cells in which the data has an entry.", false},
                    unitsParameter(),
                    threadsParameter()};
              },
          .yield = Yield::Table,
          .keys = {{"rows",
                    "A label under each mode's name, `model`, and `data`, which is null for an "
                    "absent cell"}},
          .run = listPredictions};
}

Operation matchOperation() {
  return {
      .key = "match",
      .title = "Match",
      .help = "Pair the components of two CP models, and score them.",
      .inputs = {modelInput(), {.role = "OTHER", .accepts = Accepts::Model, .kept = Kept::Not}},
      .keys =
          {{"score", "The mean of the pairs' scores"},
           {"weighted", "Whether the weights counted"},
           {"pairs",
            "Each has `first` and `second`, from 1, its `score`, and the `cosines` of each mode"}},
      .run = matchComponents};
}

}  // namespace fibra
