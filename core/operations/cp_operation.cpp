#include "fibra/operations/cp_operation.hpp"

#include <algorithm>
#include <array>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/decompose/cp/checks.hpp"
#include "fibra/decompose/cp_als.hpp"
#include "fibra/decompose/diagnostics/rank_choice.hpp"
#include "fibra/decompose/empty_slices.hpp"
#include "fibra/decompose/start_rows.hpp"
#include "fibra/operations/cluster/parameters.hpp"
#include "fibra/operations/cluster/processes.hpp"
#include "fibra/operations/fit/fitting.hpp"
#include "fibra/operations/models/cells.hpp"
#include "fibra/prepare/selection.hpp"

namespace fibra {
namespace {

constexpr std::size_t kMostSweptRanks = 200;

/// What `cp` or `sweep` is asked for.
class Request {
 public:
  Request(const char* operation, const Item& data, Arguments given) : data_(data) {
    // A fixed mode can have labels that the data lacks.
    const bool unknown =
        factsToFit(data).absentUnknown && (data.hasUnknownCells() || given.contains("fixed"));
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
      options.splitHalfMode = prepare::findMode(modesOf(data), *mode);
    if (sweeping) {
      setRanks(argument<std::string>(arguments, "ranks").value());
    } else {
      lowestRank = options.rank = argument<std::int64_t>(arguments, "rank").value();
    }
  }

  Placement placed(const Devices& devices) const {
    const auto plan = [&](const Backend& backend) {
      return planCp(backend, data_.shape, data_.dataFacts()->statistics, options);
    };
    const auto work = [&] {
      const std::uint64_t entries = data_.dataFacts()->statistics.entries;
      return cpWork(plannedShape(data_.shape, entries, Shape(data_.shape.size(), options.rank)),
                    entries, options, lowestRank);
    };
    Placement placement = processesOf(recipe.arguments) > 0
                              ? placedInShares(devices)
                              : place(recipe.arguments, devices, plan, work);
    if (!options.absentUnknown && data_.hasUnknownCells())
      placement.warnings.push_back("The unknown cells of \"" + data_.name +
                                   "\" are counted as zeros.");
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
  Placement placedInShares(const Devices& devices) const {
    const char* refused = options.method != CpMethod::LeastSquares ? "another method"
                          : options.absentUnknown                  ? "unknown cells"
                          : !options.fixedModes.empty()            ? "fixed modes"
                          : options.splitHalfMode                  ? "split-half"
                                                                   : nullptr;
    if (refused != nullptr) {
      throw Error(formatted(
          "Several processes fit CP by least squares, with absent cells as zero. For {}, run it in "
          "one process.",
          refused));
    }
    const Statistics& statistics = data_.dataFacts()->statistics;
    checkCpData(data_.shape, statistics);
    // The entries and a back end's copy of them; the factors in blocks, in use, and whole.
    std::uint64_t bytes =
        2 * statistics.entries * (sizeof(double) + data_.shape.size() * sizeof(Index));
    for (const Index length : data_.shape) bytes += 3 * sizeof(double) * options.rank * length;
    return placeOnProcesses(recipe.arguments, devices, bytes);
  }

  std::vector<std::size_t> modesIn(const char* parameter) const {
    std::vector<std::size_t> modes;
    if (const auto list = argument<std::string>(recipe.arguments, parameter)) {
      for (const std::string& name : splitList(*list))
        modes.push_back(prepare::findMode(modesOf(data_), name));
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
std::string shortTitle(const FitRun& run) {
  if (run.method == CpMethod::LeastSquares) return "CP";
  return run.method == CpMethod::Poisson ? "Poisson CP" : "Non-negative CP";
}

Item itemOf(const CpPtr& model, const FitRun& run) {
  return makeModelItem(formatted("{}, rank {}", shortTitle(run), model->rank()), model, run);
}

Item fit(const Item* given, const Item& data, const Arguments& arguments, const Devices& devices,
         const Job& job, const FitObserver& onIteration, const Launch& launch = {}) {
  Request request("cp", data, arguments);
  Placement placement = request.placed(devices);
  Profiler profiler(job);
  CpOptions& options = request.options;
  options.onIteration = onIteration;
  CpResult result;
  std::vector<std::string> names;
  std::shared_ptr<const ClusterRun> cluster;
  withThreads(threadsOf(arguments), [&] {
    if (const auto start = startOf(given, arguments, job)) {
      options.initial = start->model();
      if (!options.fixedModes.empty()) names = start->componentNames;
    }
    if (processesOf(request.recipe.arguments) == 0) {
      const TensorPtr tensor =
          withAbsentUnknown(data.loadTensor(job), request.options.absentUnknown);
      return runPlaced(placement, [&](const Backend& backend) {
        options.standby = placement.standby;
        result = fitCp(backend, tensor, options, profiler.job());
      });
    }
    options.initial = startAlong(options.initial, modesOf(data));
    checkStart(modesOf(data), options);
    const Item fitted =
        runOnProcesses(launch, "cp", std::array{Operand(data)}, options.initial,
                       request.recipe.arguments, devices, profiler.job(), onIteration);
    result = {*fitted.model(), fitted.modelFacts()->run.value(), fitted.warnings};
    result.run.profile = profiler.job().trace->totals();
    placement.device = result.run.device;
    placement.reason = fitted.profile.value().deviceReason;
    cluster = fitted.cluster;
  });

  Item item = itemOf(std::make_shared<const CpModel>(std::move(result.model)), result.run);
  item.componentNames = std::move(names);
  item.cluster = std::move(cluster);
  recordFit(item, data, given, request.recipe, placement, result.warnings, profiler);
  return item;
}

}  // namespace

Placement estimateCp(const Item& data, const Arguments& arguments, const Devices& devices) {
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

Item runCpBy(const Launch& launch, const Item& data, const Arguments& arguments,
             const Devices& devices, const Job& job) {
  return fit(nullptr, data, arguments, devices, job, {}, launch);
}

Placement estimateSweep(const Item& data, const Arguments& arguments, const Devices& devices) {
  return Request("sweep", data, arguments).placed(devices);
}

Item runSweep(const Item& data, const Arguments& arguments, const Devices& devices, const Job& job,
              const FitObserver& onIteration) {
  Request request("sweep", data, arguments);
  Placement placement = request.placed(devices);
  Profiler profiler(job);
  request.options.onIteration = onIteration;
  std::vector<SweptRank> ranks;
  std::vector<CpPtr> models;
  withThreads(threadsOf(arguments), [&] {
    const TensorPtr tensor = withAbsentUnknown(data.loadTensor(job), request.options.absentUnknown);
    std::vector<CpResult> results;
    runPlaced(placement, [&](const Backend& backend) {
      request.options.standby = placement.standby;
      results = sweepRanks(backend, tensor, request.lowestRank, request.options, profiler.job());
    });
    for (auto& [model, run, warnings] : results) {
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
  const std::vector<CpPtr> models = sweep.sweptModels();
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
