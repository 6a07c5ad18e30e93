#include "fibra/operations/cp_operation.hpp"

#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"

#include "fibra/decompose/cp_als.hpp"
#include "fibra/operations/read_operation.hpp"

namespace fibra {
namespace {

std::int64_t whole(const Arguments& arguments, std::string_view name) {
  return argument<std::int64_t>(arguments, name).value_or(0);
}

/// All but the starting model, which takes reading.
CpAlsOptions optionsOf(const Arguments& arguments) {
  return {.rank = static_cast<std::size_t>(whole(arguments, "rank")),
          .maxIterations = static_cast<std::size_t>(whole(arguments, "iters")),
          .tolerance = argument<double>(arguments, "tol").value(),
          .seed = static_cast<std::uint64_t>(whole(arguments, "seed")),
          .starts = static_cast<std::size_t>(whole(arguments, "starts")),
          .precision = precisionOf(arguments),
          .memoryLimit = argument<std::int64_t>(arguments, "memory-limit")};
}

CpEstimate placeRun(const Item& data, const Arguments& arguments, const Devices& devices) {
  if (data.dataFacts() == nullptr) {
    throw Error(formatted("\"{}\" is a model. Only a data set can be decomposed.", data.name));
  }
  const Statistics& statistics = data.dataFacts()->statistics;
  checkCpData(data.shape, statistics);
  const CpAlsOptions options = optionsOf(arguments);
  CpEstimate estimate = place(arguments, devices, [&](const Backend& backend) {
    return backend.planCp(
        data.shape, statistics.entries,
        {.rank = options.rank, .precision = options.precision, .memoryLimit = options.memoryLimit});
  });
  warnOfUnknownCells(data, estimate.warnings);
  return estimate;
}

}  // namespace

Parameters cpParameters() {
  using enum ParameterType;
  using Whole = std::int64_t;
  static const std::vector<Parameter> parameters = withDeviceParameters({
      {.name = "rank",
       .type = Integer,
       .label = "Rank",
       .help = "The number of components.",
       .required = true,
       .suggestion = Whole{8},
       .minimum = 1,
       .maximum = 10'000},
      {.name = "method",
       .type = Choice,
       .label = "Method",
       .help = "How the model is fitted.",
       .defaultValue = "als",
       .choices = {{"als", "Least squares (CP-ALS)"}}},
      {.name = "absent",
       .type = Choice,
       .label = "Absent cells are",
       .help = "What a cell without an entry stands for.",
       .defaultValue = "zero",
       .choices = {{"zero", "zero"}}},
      {.name = "iters",
       .type = Integer,
       .label = "Most iterations",
       .help = "Stop after this many iterations.",
       .defaultValue = Whole{500},
       .minimum = 1,
       .maximum = 1e9,
       .advanced = true},
      {.name = "tol",
       .type = Real,
       .label = "Tolerance",
       .help = "Stop when an iteration changes the fit by less. 0 runs every iteration.",
       .defaultValue = 1e-6,
       .minimum = 0,
       .maximum = 1,
       .advanced = true},
      {.name = "seed",
       .type = Integer,
       .label = "Seed",
       .help = "Picks the random start, the same on every device.",
       .defaultValue = Whole{1},
       .minimum = 0,
       .maximum = 4294967295.0,
       .advanced = true},
      {.name = "starts",
       .type = Integer,
       .label = "Starts",
       .help = "Fit from this many starts, and keep the best.",
       .defaultValue = Whole{1},
       .minimum = 1,
       .maximum = 10'000,
       .advanced = true},
      {.name = "init",
       .type = Model,
       .label = "Start from",
       .help = "A model to start from: a ktensor file, or PROJECT.fibra:ITEM.",
       .advanced = true},
  });
  return parameters;
}

CpEstimate estimateCp(const Item& data, const Arguments& arguments, const Devices& devices) {
  return placeRun(data, completeArguments(cpParameters(), arguments), devices);
}

Item runCp(const Item& data, const Arguments& arguments, const Devices& devices, const Job& job,
           const FitObserver& onIteration) {
  const Arguments completed = completeArguments(cpParameters(), arguments);
  const CpEstimate estimate = estimateCp(data, completed, devices);
  Profiler profiler(job);

  CpAlsOptions options = optionsOf(completed);
  options.onIteration = onIteration;
  CpAlsResult result;
  withThreads(threadsOf(completed), [&] {
    if (const auto start = argument<std::string>(completed, "init")) {
      options.initial = loadInput(*start, Wanted::Model, {}, job).model();
    }
    result = cpAls(*estimate.backend, data.tensor(), options, profiler.job());
  });

  Item item = makeModelItem(formatted("CP, rank {}", options.rank),
                            std::make_shared<const CpModel>(std::move(result.model)),
                            std::move(result.run));
  item.parent = data.id;
  item.recipe = {"cp", "", completed};
  item.warnings = estimate.warnings;
  item.warnings.insert(item.warnings.end(), result.warnings.begin(), result.warnings.end());
  recordRun(item, profiler, estimate.device);
  return item;
}

}  // namespace fibra
