#include "fibra/operations/fit/tucker_operation.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/decompose/empty_slices.hpp"
#include "fibra/decompose/start_rows.hpp"
#include "fibra/decompose/tucker.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/fit/fitting.hpp"

namespace fibra {
namespace {

TuckerOptions tuckerOptions(const Item& data, const Arguments& arguments) {
  const std::string text = argument<std::string>(arguments, "ranks").value();
  const std::optional<Shape> ranks = parseRanks(text, ',');
  if (!ranks) {
    throw UsageError(
        formatted("Ranks (--ranks) must be a whole number from 1 for each mode, such as "
                  "3,3,3, but is \"{}\".",
                  text));
  }
  TuckerOptions options{*ranks};
  setFitOptions(options, arguments);
  const auto absent = argument<std::string>(arguments, "absent");
  options.absentUnknown = (absent ? absent == "unknown" : data.dataFacts()->absentUnknown) &&
                          !fillsShape(data.shape, data.dataFacts()->statistics.entries);
  return options;
}

Estimate estimateTucker(const Call& call, const Context& context) {
  const Item& data = call.first();
  const TuckerOptions options = tuckerOptions(data, call.arguments);
  const Statistics& statistics = data.dataFacts()->statistics;
  if (const Item* start = call.find("start");
      start != nullptr &&
      shapeOf(startAlong(start->modelAs<TuckerModel>(), data.modes())->modes) != data.shape)
    throw Error("The starting model is " + formatShape(start->shape) + ", but the data is " +
                formatShape(data.shape) + '.');
  const auto plan = [&](const Backend& backend) {
    return planTucker(backend, data.shape, statistics, options);
  };
  return {place(call.arguments, context.devices, plan, [&] {
    if (options.absentUnknown) return Work();
    const FitSizes sizes{FitKernel::Ttmc,
                         plannedShape(data.shape, statistics.entries, options.ranks),
                         statistics.entries, options.ranks, options.precision};
    return preparingWork(sizes) += startsWork(sizes, options);
  })};
}

Outcome fitRanksByMode(const Call& call, const Context& context) {
  const Item& data = call.first();
  Estimate placement = estimateTucker(call, context);
  Profiler profiler(context.job);
  TuckerOptions options = tuckerOptions(data, call.arguments);
  options.onIteration = context.onIteration;
  if (const auto start = startOf(call, context.job))
    options.initial = start->modelAs<TuckerModel>();
  const TensorPtr tensor = withAbsentUnknown(data.tensor(context.job), options.absentUnknown);
  TuckerResult result;
  runPlaced(placement, [&](const Backend& backend) {
    result = fitTucker(backend, tensor, options, profiler.job());
  });
  Item item = makeModelItem("Tucker, " + formatShape(options.ranks),
                            std::make_shared<const TuckerModel>(std::move(result.model)),
                            std::move(result.run));
  recordFit(item, placement, result.warnings, profiler);
  return {{item}};
}

}  // namespace

Operation tuckerOperation() {
  Operation tucker = fitOperation(TuckerModel::kKind, fitRanksByMode);
  tucker.advice =
      "Each mode gets its own components, and a core says how they combine. It compresses well, "
      "but is harder to read.";
  tucker.parameters = [](const Arguments& /*arguments*/) {
    return withDeviceParameters(
        withFitParameters({ranksParameter("The number of components of each mode, such as 3,3,3."),
                           absentParameter()}));
  };
  tucker.jobTitle = [](const Call& call) {
    return "Tucker, ranks " + argument<std::string>(call.arguments, "ranks").value_or("");
  };
  tucker.estimate = estimateTucker;
  return tucker;
}

}  // namespace fibra
