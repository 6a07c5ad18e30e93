#include "fibra/operations/cp_operation.hpp"

#include <array>
#include <tuple>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/decompose/cp/checks.hpp"
#include "fibra/decompose/cp_als.hpp"
#include "fibra/decompose/diagnostics/rank_choice.hpp"
#include "fibra/decompose/empty_slices.hpp"
#include "fibra/decompose/method.hpp"
#include "fibra/decompose/start_rows.hpp"
#include "fibra/operations/cluster/parameters.hpp"
#include "fibra/operations/cluster/processes.hpp"
#include "fibra/operations/fit/fitting.hpp"
#include "fibra/operations/fit/rank_sweep.hpp"
#include "fibra/operations/fit/structure_options.hpp"
#include "fibra/prepare/selection.hpp"

namespace fibra {
namespace {

/// A loss stands for its method.
void settleLoss(Arguments& arguments) {
  const std::optional loss = argument<std::string>(arguments, "loss");
  if (!loss) return;
  const std::string method = argument<std::string>(arguments, "method").value_or(*loss);
  if (method != *loss && method != "als" && method != "nonneg")
    throw UsageError(formatted("--loss {} excludes --method {}.", *loss, method));
  arguments["method"] = *loss == "huber" && method == "nonneg" ? "nonneg-huber" : *loss;
  arguments.erase("loss");
}

/// Data with unknown cells is fitted over the others, unless the call says otherwise.
Call settleAbsent(Call call, const Job& /*job*/) {
  const Item& data = call.first();
  if (call.find("start") != nullptr) call.arguments.erase("init");
  call.lists.erase("absent");
  settleLoss(call.arguments);
  // A fixed mode can have labels that the data lacks.
  if (!data.dataFacts()->absentUnknown ||
      (!data.hasUnknownCells() && !call.arguments.contains("fixed")))
    return call;
  // A command must say "zero", though it is the default.
  if (call.arguments.try_emplace("absent", "unknown").first->second == Value("zero"))
    call.lists["absent"] = {"zero"};
  return call;
}

/// The options of a call of `cp` or `sweep`.
class CpRequest {
 public:
  CpRequest(const Call& call, const Job& job) : data_(call.first()), arguments_(call.arguments) {
    const Arguments& arguments = arguments_;
    setFitOptions(options, arguments);
    options.method = argument<std::string>(arguments, "method").value();
    options.absentUnknown = argument<std::string>(arguments, "absent") == "unknown";
    options.innerIterations = argument<std::int64_t>(arguments, "inner-iters");
    options.dispersion = argument<double>(arguments, "dispersion");
    options.constraints = constraintsOf(call);
    options.coupled = coupledDataOf(call, warnings_, job);
    if (options.absentUnknown && !findMethod(options.method).generalised) {
      options.ridge = argument<double>(arguments, "ridge");
      options.holdout = argument<double>(arguments, "holdout").value_or(0);
    }
    options.fixedModes = modesIn("fixed");
    options.nonNegativeModes = modesIn("nonneg-modes");
    if (const auto mode = argument<std::string>(arguments, "split-half"))
      options.splitHalfMode = prepare::findMode(data_.modes(), *mode);
    std::tie(lowestRank, options.rank) = rankRangeOf(arguments);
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
    Placement placement = processesOf(arguments_) > 0 ? placedInShares(devices)
                                                      : place(arguments_, devices, plan, work);
    if (!options.absentUnknown && data_.hasUnknownCells())
      placement.warnings.push_back("The unknown cells of \"" + data_.name +
                                   "\" are counted as zeros.");
    placement.warnings.insert(placement.warnings.end(), warnings_.begin(), warnings_.end());
    return placement;
  }

  CpOptions options;
  std::size_t lowestRank = 1;

 private:
  Placement placedInShares(const Devices& devices) const {
    const char* refused = options.method != "als"       ? "another method"
                          : options.isStructured()      ? "constraints or coupled data"
                          : options.absentUnknown       ? "unknown cells"
                          : !options.fixedModes.empty() ? "fixed modes"
                          : options.splitHalfMode       ? "split-half"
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
    return placeOnProcesses(arguments_, devices, bytes);
  }

  std::vector<std::size_t> modesIn(const char* parameter) const {
    std::vector<std::size_t> modes;
    if (const auto list = argument<std::string>(arguments_, parameter)) {
      for (const std::string& name : splitList(*list))
        modes.push_back(prepare::findMode(data_.modes(), name));
    }
    return modes;
  }

  const Item& data_;
  const Arguments& arguments_;
  std::vector<std::string> warnings_;
};

Estimate estimateCp(const Call& call, const Context& context) {
  CpRequest request(call, context.job);
  Estimate estimate{request.placed(context.devices)};
  if (const Item* start = call.find("start")) {
    CpOptions& options = request.options;
    const Modes modes = call.first().modes();
    options.initial = start->modelAs<CpModel>();
    if (options.fixedModes.empty()) options.initial = startAlong(options.initial, modes);
    checkStart(modes, options);
  }
  return estimate;
}

Outcome fitOneRank(const Call& call, const Context& context) {
  const Item& data = call.first();
  CpRequest request(call, context.job);
  Placement placement = request.placed(context.devices);
  Profiler profiler(context.job);
  CpOptions& options = request.options;
  options.onIteration = context.onIteration;
  const std::optional<Item> start = startOf(call, context.job);
  if (start) options.initial = start->modelAs<CpModel>();
  CpResult result;
  std::shared_ptr<const ClusterRun> cluster;
  if (processesOf(call.arguments) == 0) {
    const TensorPtr tensor = withAbsentUnknown(data.tensor(context.job), options.absentUnknown);
    runPlaced(placement, [&](const Backend& backend) {
      options.standby = placement.standby;
      result = fitCp(backend, tensor, options, profiler.job());
    });
  } else {
    options.initial = startAlong(options.initial, data.modes());
    checkStart(data.modes(), options);
    const Item fitted =
        runOnProcesses(call, std::array{Operand(data)}, options.initial, context, profiler.job());
    result = {*fitted.modelAs<CpModel>(), fitted.modelFacts()->run.value(), fitted.warnings};
    result.run.profile = profiler.job().trace->totals();
    placement.device = result.run.device;
    placement.reason = fitted.record.profile.value().deviceReason;
    cluster = fitted.record.cluster;
  }

  auto companions = companionsOf(call, result);
  Item item = fittedItem(std::make_shared<const CpModel>(std::move(result.model)), result.run);
  if (start && !options.fixedModes.empty())
    item.annotations.componentNames = start->annotations.componentNames;
  item.record.cluster = std::move(cluster);
  recordFit(item, placement, result.warnings, profiler);
  return {.items = {item}, .companions = std::move(companions)};
}

Outcome fitEachRank(const Call& call, const Context& context) {
  const Item& data = call.first();
  CpRequest request(call, context.job);
  Placement placement = request.placed(context.devices);
  Profiler profiler(context.job);
  request.options.onIteration = context.onIteration;
  const TensorPtr tensor =
      withAbsentUnknown(data.tensor(context.job), request.options.absentUnknown);
  std::vector<CpResult> results;
  runPlaced(placement, [&](const Backend& backend) {
    request.options.standby = placement.standby;
    results = sweepRanks(backend, tensor, request.lowestRank, request.options, profiler.job());
  });
  std::vector<SweptRank> ranks;
  std::vector<ModelPtr> models;
  std::vector<std::vector<std::pair<Item, Item>>> companions;
  for (CpResult& result : results) {
    companions.push_back(companionsOf(call, result));
    auto& [model, run, warnings, coupled] = result;
    ranks.push_back({model.weights, std::move(run), std::move(warnings)});
    models.push_back(std::make_shared<const CpModel>(std::move(model)));
  }

  const Item item =
      sweepItem(suggestRank(std::move(ranks), data.shape, data.dataFacts()->statistics),
                std::move(models), placement, profiler);
  return {
      .items = {item},
      .companions = std::move(companions[item.modelFacts()->weights.size() - request.lowestRank])};
}

}  // namespace

Operation cpOperation() {
  Operation cp = fitOperation(CpModel::kKind, fitOneRank);
  cp.parameters = cpParameters;
  cp.inputs.push_back(coupledInput());
  cp.comparable = true;
  cp.jobTitle = [](const Call& call) {
    return formatted(
        "{}, rank {}",
        findMethod(argument<std::string>(call.arguments, "method").value_or("als")).name,
        argument<std::int64_t>(call.arguments, "rank").value_or(0));
  };
  cp.resolve = settleAbsent;
  cp.estimate = estimateCp;
  return cp;
}

Operation sweepOperation() {
  Operation sweep = asSweep(fitOperation(CpModel::kKind, fitEachRank), "sweep", "Rank sweep");
  sweep.inputs.push_back(coupledInput());
  sweep.parameters = sweepParameters;
  sweep.beforeReading = [](const Call& call, std::uint64_t bytes, const Devices& devices) {
    anticipateFit(call, bytes, devices, 1);
  };
  sweep.resolve = settleAbsent;
  sweep.estimate = estimateCp;
  return sweep;
}

}  // namespace fibra
