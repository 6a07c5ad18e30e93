#include "fibra/operations/cp_operation.hpp"

#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/decompose/cp_als.hpp"
#include "fibra/decompose/rank_choice.hpp"
#include "fibra/operations/fitting.hpp"
#include "fibra/prepare/selection.hpp"

namespace fibra {
namespace {

constexpr std::size_t kMostSweptRanks = 200;

/// What `cp` or `sweep` is asked for.
class Request {
 public:
  Request(const char* operation, const Item& data, Arguments given) : data_(data) {
    const bool unknown = factsToFit(data).report.absentUnknown;
    if (unknown) given.try_emplace("absent", "unknown");
    const bool sweeping = operation == std::string_view("sweep");
    const std::vector<Parameter> table = (sweeping ? sweepParametersFor : cpParametersFor)(given);
    recipe = {operation, "", completeArguments(table, std::move(given))};
    const Arguments& arguments = recipe.arguments;

    setFitOptions(options, arguments);
    for (const CpMethod method : {CpMethod::NonNegative, CpMethod::Poisson}) {
      if (argument<std::string>(arguments, "method") == keyOf(method)) options.method = method;
    }
    options.absentUnknown = argument<std::string>(arguments, "absent") == "unknown";
    options.innerIterations = argument<std::int64_t>(arguments, "inner-iters");
    if (options.absentUnknown) {
      options.ridge = argument<double>(arguments, "ridge").value_or(0);
      options.holdout = argument<double>(arguments, "holdout").value_or(0);
    } else if (unknown) {
      recipe.lists["absent"] = {"zero"};  // A command must then say so, though it is the default.
    }
    options.fixedModes = modesIn("fixed");
    options.nonNegativeModes = modesIn("nonneg-modes");
    if (const auto mode = argument<std::string>(arguments, "split-half"))
      options.splitHalfMode = prepare::findMode(data.tensor()->modes(), *mode);
    if (sweeping) {
      setRanks(argument<std::string>(arguments, "ranks").value());
    } else {
      lowestRank = options.rank = argument<std::int64_t>(arguments, "rank").value();
    }
  }

  Placement placed(const Devices& devices) const {
    Placement placement = place(recipe.arguments, devices, [&](const Backend& backend) {
      return planCp(backend, data_.shape, data_.dataFacts()->statistics, options);
    });
    if (!options.absentUnknown) warnOfUnknownCells(data_, placement.warnings);
    for (const auto& [name, value] : recipe.arguments) {
      if (appliesToCp(name, recipe.arguments)) continue;
      placement.warnings.push_back(formatted("--{} has no effect {}.", name,
                                             name == "ridge" || name == "holdout"
                                                 ? "unless absent cells are unknown"
                                                 : "with this method"));
    }
    return placement;
  }

  Recipe recipe;
  CpOptions options;
  std::size_t lowestRank = 1;

 private:
  std::vector<std::size_t> modesIn(const char* parameter) const {
    std::vector<std::size_t> modes;
    if (const auto list = argument<std::string>(recipe.arguments, parameter)) {
      for (const std::string& name : splitList(*list))
        modes.push_back(prepare::findMode(data_.tensor()->modes(), name));
    }
    return modes;
  }

  void setRanks(std::string text) {
    const std::string given = text;
    if (const std::size_t dash = text.find("–"); dash != std::string::npos)
      text.replace(dash, 3, "-");
    const Shape ends = parseRanks(text, '-').value_or(Shape());
    if (ends.empty() || ends.size() > 2 || ends.front() > ends.back() ||
        ends.back() > cpParameters().front().maximum ||
        ends.back() - ends.front() >= kMostSweptRanks) {
      throw UsageError(
          formatted("Ranks (--ranks) must be the lowest and the highest of up to {} ranks, "
                    "such as 1-8, but is \"{}\".",
                    kMostSweptRanks, given));
    }
    lowestRank = ends.front();
    options.rank = ends.back();
  }

  const Item& data_;
};

/// "CP", "Poisson CP"
std::string shortTitle(const CpRun& run) {
  if (run.method == CpMethod::LeastSquares) return "CP";
  return run.method == CpMethod::Poisson ? "Poisson CP" : "Non-negative CP";
}

Item itemOf(const ModelPtr& model, const CpRun& run) {
  return makeModelItem(formatted("{}, rank {}", shortTitle(run), model->rank()), model, run);
}

Item fit(const Item* given, const Item& data, const Arguments& arguments, const Devices& devices,
         const Job& job, const FitObserver& onIteration) {
  Request request("cp", data, arguments);
  const Placement placement = request.placed(devices);
  Profiler profiler(job);
  CpOptions& options = request.options;
  options.onIteration = onIteration;
  CpResult result;
  std::vector<std::string> names;
  withThreads(threadsOf(arguments), [&] {
    if (const auto start = startOf(given, arguments, job)) {
      options.initial = start->model();
      if (!options.fixedModes.empty()) names = start->componentNames;
    }
    result = fitCp(*placement.backend, data.tensor(), options, profiler.job());
  });

  Item item = itemOf(std::make_shared<const CpModel>(std::move(result.model)), result.run);
  item.componentNames = std::move(names);
  recordFit(item, data, given, request.recipe, placement, result.warnings, profiler);
  return item;
}

}  // namespace

CpEstimate estimateCp(const Item& data, const Arguments& arguments, const Devices& devices) {
  return Request("cp", data, arguments).placed(devices);
}

Item runCp(const Item& data, const Arguments& arguments, const Devices& devices, const Job& job,
           const FitObserver& onIteration) {
  return fit(nullptr, data, arguments, devices, job, onIteration);
}

Item runCpFrom(const Item& start, const Item& data, const Arguments& arguments,
               const Devices& devices, const Job& job, const FitObserver& onIteration) {
  return fit(&start, data, arguments, devices, job, onIteration);
}

CpEstimate estimateSweep(const Item& data, const Arguments& arguments, const Devices& devices) {
  return Request("sweep", data, arguments).placed(devices);
}

Item runSweep(const Item& data, const Arguments& arguments, const Devices& devices, const Job& job,
              const FitObserver& onIteration) {
  Request request("sweep", data, arguments);
  const Placement placement = request.placed(devices);
  Profiler profiler(job);
  request.options.onIteration = onIteration;
  std::vector<SweptRank> ranks;
  std::vector<ModelPtr> models;
  withThreads(threadsOf(arguments), [&] {
    for (auto& [model, run, warnings] :
         sweepRanks(*placement.backend, data.tensor(), request.lowestRank, request.options,
                    profiler.job())) {
      run.profile.clear();  // The kernels' totals are the whole sweep's.
      ranks.push_back({model.weights, std::move(run), std::move(warnings)});
      models.push_back(std::make_shared<const CpModel>(std::move(model)));
    }
  });

  const std::size_t highest = ranks.back().rank();
  const std::string name =
      formatted("{}, ranks {}–{}", shortTitle(ranks.back().run), request.lowestRank, highest);
  SweepRun sweep = suggestRank(std::move(ranks), data.shape, data.dataFacts()->statistics.entries);
  std::vector<std::string> warnings =
      sweep.ranks[sweep.suggestedRank - request.lowestRank].warnings;
  if (job.stop.stop_requested())
    warnings.push_back(formatted("The sweep was stopped, and ends at rank {}.", highest));
  Item item = makeSweepItem(name, std::move(sweep), std::move(models));
  recordFit(item, data, nullptr, request.recipe, placement, warnings, profiler);
  return item;
}

Item modelOfSweep(const Item& sweep, std::size_t rank) {
  const std::vector<ModelPtr> models = sweep.sweptModels();
  const std::vector<SweptRank>& ranks = sweep.sweep->ranks;
  const auto found = std::ranges::find(ranks, rank, &SweptRank::rank);
  if (found == ranks.end())
    throw Error(formatted("\"{}\" has no model of rank {}.", sweep.name, rank));
  Item item = itemOf(models[found - ranks.begin()], found->run);
  item.parent = sweep.parent;
  item.warnings = found->warnings;
  if (rank == sweep.sweep->suggestedRank) item.componentNames = sweep.componentNames;
  item.recipe = sweep.recipe;
  item.recipe.operation = "cp";
  item.recipe.arguments.erase("ranks");
  item.recipe.arguments["rank"] = static_cast<std::int64_t>(rank);
  return item;
}

}  // namespace fibra
