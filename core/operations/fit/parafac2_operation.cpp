#include "fibra/operations/fit/parafac2_operation.hpp"

#include "fibra/base/error_text.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/decompose/parafac2.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/findings/attributes.hpp"
#include "fibra/operations/findings/findings.hpp"
#include "fibra/operations/fit/cp_parameters.hpp"
#include "fibra/operations/fit/fitting.hpp"
#include "fibra/operations/fit/rank_sweep.hpp"
#include "fibra/operations/models/beside_data.hpp"
#include "fibra/prepare/selection.hpp"
#include "fibra/project/project.hpp"

namespace fibra {
namespace {

Parafac2Options parafac2Options(const Call& call) {
  Parafac2Options options{rankRangeOf(call.arguments).second};
  setFitOptions(options, call.arguments);
  const Modes modes = call.first().modes();
  const auto modeOf = [&](const char* name) {
    const std::optional given = argument<std::string>(call.arguments, name);
    return given ? std::optional(prepare::findMode(modes, *given)) : std::nullopt;
  };
  options.slices = modeOf("slices").value_or(modeOf("varying") == 0U ? 1 : 0);
  options.varying = modeOf("varying").value_or(options.slices == 1 ? 0 : 1);
  options.nonNegative = argument<bool>(call.arguments, "nonneg").value();
  return options;
}

Estimate estimateParafac2(const Call& call, const Context& context) {
  const Item& data = call.first();
  const Parafac2Options options = parafac2Options(call);
  const Statistics& statistics = data.dataFacts()->statistics;
  const auto plan = [&](const Backend& backend) {
    return planParafac2(backend, data.shape, statistics, options);
  };
  // Each product's result goes to the host and back, which takes what a GPU would save.
  return {place(call.arguments, context.devices, plan, [] { return Work(); })};
}

Outcome fitSlices(const Call& call, const Context& context) {
  Estimate placement = estimateParafac2(call, context);
  Profiler profiler(context.job);
  Parafac2Options options = parafac2Options(call);
  options.onIteration = context.onIteration;
  if (const auto start = startOf(call, context.job))
    options.initial = start->modelAs<Parafac2Model>();
  const TensorPtr tensor =
      withAbsentAsAsked(call.first(), call.arguments, context.job).tensor(context.job);
  if (call.arguments.contains("ranks")) {
    Parafac2Sweep sweep;
    runPlaced(placement, [&](const Backend& backend) {
      sweep = sweepParafac2(backend, *tensor, rankRangeOf(call.arguments).first, options,
                            profiler.job());
    });
    return {{sweepItem(std::move(sweep.run), std::move(sweep.models), placement, profiler)}};
  }
  Parafac2Result result;
  runPlaced(placement, [&](const Backend& backend) {
    result = fitParafac2(backend, *tensor, options, profiler.job());
  });
  Item item = fittedItem(result.model, std::move(result.run));
  recordFit(item, placement, result.warnings, profiler);
  return {{item}};
}

/// A matrix is first split by the attribute that `slices` names.
Call splitMatrix(Call call, const Job& job) {
  if (call.find("start") != nullptr) call.arguments.erase("init");
  const Item data = call.first();
  const std::optional name = argument<std::string>(call.arguments, "slices");
  if (data.shape.size() != 2 || !name) return call;
  const Modes modes = data.modes();
  const ModeAttributes attributes = attributesOf(call, modes);
  const std::optional varying = argument<std::string>(call.arguments, "varying");
  const std::size_t mode =
      varying ? prepare::findMode(modes, *varying)
      : !findAttribute(attributes[0], *name) && findAttribute(attributes[1], *name) ? 1
                                                                                    : 0;
  Call split("split", {data}, {{"mode", prepare::modeKey(modes, mode)}, {"attribute", *name}});
  split.project = call.project;
  const Devices none(nullptr, {});
  call.inputs[0].operand = run(split, {none, job}).items.back();
  call.inputs[0].source = data;
  call.arguments["slices"] = "1";
  call.arguments["varying"] = std::to_string(mode + 2);
  return call;
}

}  // namespace

Operation parafac2Operation() {
  Operation parafac2 = fitOperation(Parafac2Model::kKind, fitSlices);
  parafac2.advice =
      "For slices whose profiles shift or differ in length, such as chromatograms, or the stations "
      "of several cities.";
  parafac2.parameters = [](const Arguments& /*arguments*/) {
    return withDeviceParameters(
        withFitParameters({cpParameters().front(),
                           {"slices", ParameterType::Mode, "Slices",
                            "The mode whose labels have profiles of their own, or for a matrix an "
                            "attribute of its rows. Unless set: the first."},
                           {"varying", ParameterType::Mode, "Profiles along",
                            "The mode along which those profiles run. Unless set: the second."},
                           {"nonneg", ParameterType::Flag, "Non-negative",
                            "Keep the loadings of the other two modes non-negative.", false},
                           absentParameter()}));
  };
  parafac2.jobTitle = [](const Call& call) {
    return formatted("PARAFAC2, rank {}",
                     argument<std::int64_t>(call.arguments, "rank").value_or(0));
  };
  parafac2.resolve = splitMatrix;
  parafac2.estimate = estimateParafac2;
  return parafac2;
}

Operation parafac2SweepOperation() {
  Operation sweep = asSweep(parafac2Operation(), "parafac2-sweep", "Rank sweep of PARAFAC2");
  sweep.parameters = [ofOneRank = sweep.parameters](const Arguments& arguments) {
    std::vector<Parameter> table = ofOneRank(arguments);
    table.front() = rankRangeParameter();
    std::erase_if(table, [](const Parameter& row) { return row.name == "init"; });
    return table;
  };
  return sweep;
}

Operation profilesOperation() {
  return {
      .key = "profiles",
      .title = "Profiles",
      .help = "List each slice's own loadings in a PARAFAC2 model.",
      .inputs = {modelInput()},
      .yield = Yield::Table,
      .keys = {{"rows", "The labels of the slice and of the row, and each component's loading"}},
      .run = [](const Call& call, const Context& /*context*/) {
        return Outcome{.table = profileTable(call.first().modelAs<Parafac2Model>(),
                                             componentTitles(call.first(), 0))};
      }};
}

}  // namespace fibra
