#include "fibra/operations/fit/tucker_operation.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/decompose/empty_slices.hpp"
#include "fibra/decompose/tucker.hpp"
#include "fibra/operations/fit/fitting.hpp"

namespace fibra {
namespace {

TuckerOptions optionsOf(const Item& data, const Arguments& arguments) {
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
  options.absentUnknown = (absent ? absent == "unknown" : factsToFit(data).absentUnknown) &&
                          !fillsShape(data.shape, factsToFit(data).statistics.entries);
  return options;
}

Item fit(const Item* given, const Item& data, const Arguments& arguments, const Devices& devices,
         const Job& job, const FitObserver& onIteration) {
  const Arguments completed = completeArguments(tuckerParameters(), arguments);
  Placement placement = estimateTucker(data, completed, devices);
  Profiler profiler(job);
  TuckerOptions options = optionsOf(data, completed);
  options.onIteration = onIteration;
  TuckerResult result;
  withThreads(threadsOf(completed), [&] {
    if (const auto start = startOf(given, completed, job)) options.initial = start->tuckerModel();
    const TensorPtr tensor = withAbsentUnknown(data.loadTensor(job), options.absentUnknown);
    runPlaced(placement, [&](const Backend& backend) {
      result = fitTucker(backend, tensor, options, profiler.job());
    });
  });

  Item item = makeTuckerItem("Tucker, " + formatShape(options.ranks),
                             std::make_shared<const TuckerModel>(std::move(result.model)),
                             std::move(result.run));
  recordFit(item, data, given, {"tucker", "", completed}, placement, result.warnings, profiler);
  return item;
}

}  // namespace

Placement estimateTucker(const Item& data, const Arguments& arguments, const Devices& devices) {
  const Arguments completed = completeArguments(tuckerParameters(), arguments);
  const TuckerOptions options = optionsOf(data, completed);
  const Statistics& statistics = factsToFit(data).statistics;
  const auto plan = [&](const Backend& backend) {
    return planTucker(backend, data.shape, statistics, options);
  };
  return place(completed, devices, plan, [&] {
    if (options.absentUnknown) return Work();
    const FitSizes sizes{FitKernel::Ttmc,
                         plannedShape(data.shape, statistics.entries, options.ranks),
                         statistics.entries, options.ranks, options.precision};
    return preparingWork(sizes) += startWork(sizes, options.maxIterations, options.tolerance)
                                       .times(static_cast<double>(options.starts));
  });
}

Item runTucker(const Item& data, const Arguments& arguments, const Devices& devices, const Job& job,
               const FitObserver& onIteration) {
  return fit(nullptr, data, arguments, devices, job, onIteration);
}

Item runTuckerFrom(const Item& start, const Item& data, const Arguments& arguments,
                   const Devices& devices, const Job& job, const FitObserver& onIteration) {
  return fit(&start, data, arguments, devices, job, onIteration);
}

}  // namespace fibra
