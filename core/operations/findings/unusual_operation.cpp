#include "fibra/base/list_text.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/operations/findings/attributes.hpp"
#include "fibra/operations/findings/findings.hpp"
#include "fibra/operations/models/beside_data.hpp"
#include "fibra/prepare/selection.hpp"

namespace fibra {
namespace {

SliceMeasures measure(const Described& described, std::size_t mode, const Job& job) {
  const auto& [model, data] = described;
  model.expect(CpModel::kKind);
  if (data) return measureSlices(fittedModel(model, *data), data->tensor(job), mode, job);
  return measureSlices({model.model()}, nullptr, mode, job);
}

Described describedIn(const Item& model, const Project* project) {
  const Item* data = project != nullptr ? project->find(model.parent) : nullptr;
  if (data == nullptr || data->dataFacts() == nullptr || data->shape != model.shape) return {model};
  return {model, *data};
}

std::string modesBut(const Modes& modes, std::size_t mode) {
  std::vector<std::string> others;
  for (std::size_t n = 0; n < modes.size(); ++n) {
    if (n != mode) others.push_back(std::to_string(n + 1));
  }
  return joinList(others);
}

Outcome listUnusual(const Call& call, const Context& context) {
  const Item& model = call.first();
  const std::size_t mode = sliceModeOf(call, model.modes());
  Outcome outcome;
  Described judged = describedIn(model, call.project.get());
  std::optional<Described> original =
      call.project ? appliedFrom(model, *call.project) : std::nullopt;
  std::vector<Item> lineage = call.project ? call.project->lineageOf(model) : std::vector{model};
  if (const Item* data = call.find("data")) {
    const Item applied =
        run(Call("apply", {model, *data}, {{"fixed", modesBut(model.modes(), mode)}}),
            {context.devices, context.job})
            .items.back();
    context.job.throwIfStopped();
    outcome.report.warn(applied.warnings);
    original = std::exchange(judged, {applied, *data});
    lineage = {*data};
  }
  const auto unusual =
      std::make_shared<const Unusual>(findUnusual(judged, original, mode, context.job));
  outcome.table = unusualTable(unusual, attributesOf(lineage, unusual->measures.model->modes)[mode],
                               componentTitles(model, mode));
  FactWriter{outcome.report}.keys({{"limit", unusual->limit}});
  if (!judged.data)
    outcome.report.warn(
        {"The model does not lie beneath its data, so only its loadings were judged."});
  return outcome;
}

}  // namespace

std::optional<Described> appliedFrom(const Item& model, const Project& project) {
  const Item* start = model.recipe.arguments.contains("fixed") && !model.recipe.operands.empty()
                          ? project.find(model.recipe.operands[0].id)
                          : nullptr;
  if (start == nullptr || !start->isCpModel() || !model.isCpModel() ||
      start->modelFacts()->ranks != model.modelFacts()->ranks)
    return std::nullopt;
  return describedIn(*start, &project);
}

Unusual findUnusual(const Described& judged, const std::optional<Described>& original,
                    std::size_t mode, const Job& job) {
  const SliceMeasures measures = measure(judged, mode, job);
  const Modes& modes = measures.model->modes;
  const std::string fixed =
      argument<std::string>(judged.model.recipe.arguments, "fixed").value_or("");
  bool comparable = original.has_value();
  for (std::size_t n = 0; comparable && n < modes.size(); ++n)
    comparable = prepare::listsMode(fixed, modes, n) == (n != mode);
  if (!comparable || !original) return judgeSlices(measures, nullptr, job);
  // The loss of a model that was read from a file is that by which it was applied.
  SliceMeasures own = measure(*original, mode, job);
  if (std::exchange(own.counts, measures.counts) != measures.counts) own.data.reset();
  return judgeSlices(own, &measures, job);
}

Operation unusualOperation() {
  return {.key = "unusual",
          .title = "Unusual",
          .help = "Rank the slices of a mode by how far they lie from their like, and say why.",
          .inputs = {modelInput(),
                     {.role = "data",
                      .help = "New data, whose slices are judged against the model's own.",
                      .kept = Kept::Not,
                      .flag = "data"}},
          .parameters =
              [](const Arguments&) {
                return std::vector{sliceModeParameter("Whose slices are judged, such as the days."),
                                   threadsParameter()};
              },
          .yield = Yield::Table,
          .keys = {{"rows",
                    "`label`, `score` in robust standard deviations, `reason`, and its attributes"},
                   {"limit", "The score above which a slice stands out"}},
          .run = listUnusual};
}

}  // namespace fibra
