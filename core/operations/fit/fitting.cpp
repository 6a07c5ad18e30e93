#include "fibra/operations/fit/fitting.hpp"

#include <charconv>
#include <cmath>
#include <ranges>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/decompose/empty_slices.hpp"
#include "fibra/decompose/method.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/devices/device_choice.hpp"

namespace fibra {

Operation fitOperation(const ModelKind& kind, Outcome (*fit)(const Call&, const Context&)) {
  const auto fitOccupied = [fit](const Call& call, const Context& context) {
    try {
      return fit(call, context);
    } catch (const MostlyEmpty&) {
      if (call.inputs[0].source) throw;
    }
    Call smaller = call;
    smaller.inputs[0].source = call.first();
    smaller.inputs[0].operand = run(Call("drop-empty", {call.first()}), context).items.back();
    Outcome outcome = run(smaller, context);
    outcome.items.back().warnings.emplace_back(
        "Nearly all slices are empty, and the model has rows only for the others. Their former "
        "numbers are their labels.");
    outcome.report.warn(outcome.items.back().warnings);
    return outcome;
  };
  return {.key = std::string(kind.key),
          .title = std::string(kind.title),
          .help = formatted("Fit a {} model.", kind.title),
          .made = "fitted",
          .inputs = {{"INPUT"},
                     {.role = "start",
                      .accepts = Accepts::Model,
                      .kept = Kept::AsOperand,
                      .flag = "init",
                      .label = "Started from"}},
          .yield = Yield::Model,
          .model = &kind,
          .beforeReading = [](const Call& call, std::uint64_t bytes,
                              const Devices& devices) { anticipateFit(call, bytes, devices); },
          .resolve =
              [](Call call, const Job& /*job*/) {
                if (call.find("start") != nullptr) call.arguments.erase("init");
                return call;
              },
          .run = fitOccupied};
}

std::vector<Parameter> withFitParameters(std::vector<Parameter> own) {
  using enum ParameterType;
  using Whole = std::int64_t;
  own.insert(
      own.end(),
      {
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
           .help = "Stop when an iteration gains less than this share of what is explained, or of "
                   "what is left if that is less. A plain fit stops when the fit changes by less. "
                   "0 runs every iteration, plain.",
           .defaultValue = 1e-6,
           .minimum = 0,
           .maximum = 1,
           .advanced = true},
          {.name = "seed",
           .type = Integer,
           .label = "Seed",
           .help = "Picks the random starts, the same on every device.",
           .defaultValue = Whole{1},
           .minimum = 0,
           .maximum = 4294967295.0,
           .advanced = true},
          {.name = "starts",
           .type = Integer,
           .label = "Starts",
           .help = "Race this many starts, and keep the best. Unless set: up to 12, as the size "
                   "allows, or 1 if plain or from a model.",
           .minimum = 1,
           .maximum = 10'000,
           .advanced = true},
          {.name = "init",
           .type = Model,
           .label = "Start from",
           .help = "A model to start from: PROJECT.fibra:ITEM, or for CP a file.",
           .advanced = true},
          {.name = "plain",
           .type = Flag,
           .label = "Plain iterations",
           .help =
               "The textbook's iterations from a random start, with no search, no extrapolation "
               "and no chosen ridge. For reproducing other tools, and for timing.",
           .advanced = true},
      });
  return own;
}

Parameter ranksParameter(const char* help, std::optional<Value> suggestion) {
  return {.name = "ranks",
          .type = ParameterType::Text,
          .label = "Ranks",
          .help = help,
          .required = true,
          .suggestion = std::move(suggestion)};
}

Work cpWork(const Shape& shape, std::uint64_t entries, const CpOptions& options,
            std::size_t lowestRank) {
  if (algorithmFor(options).slowness > 1) return {};
  FitSizes sizes{algorithmFor(options).kernel, shape, entries, Shape(shape.size(), options.rank),
                 options.precision};
  Work work = preparingWork(sizes);
  for (std::size_t rank = lowestRank; rank <= options.rank; ++rank) {
    sizes.ranks.assign(shape.size(), rank);
    work += startsWork(sizes, options);
  }
  return work.times(options.splitHalfMode ? 2 : 1);
}

void anticipateFit(const Call& call, std::uint64_t fileBytes, const Devices& devices,
                   std::optional<std::size_t> lowestRank) {
  const Arguments& arguments = call.arguments;
  if (argument<std::string>(arguments, "device").value_or("auto") != "auto") return;
  // A guess of the sizes, on the low side: three modes without an empty cell, and as many bytes as
  // an entry's text.
  constexpr std::uint64_t kEntryBytes = 32;
  constexpr std::int64_t kUsualRank = 8;
  constexpr std::size_t kMostGuessedRank = 200;
  const std::uint64_t entries = fileBytes / kEntryBytes;
  const auto length = static_cast<Index>(std::cbrt(entries) + 1);
  CpOptions options;
  options.rank = argument<std::int64_t>(arguments, "rank").value_or(kUsualRank);
  const Shape ranks =
      parseRanks(argument<std::string>(arguments, "ranks").value_or(""), lowestRank ? '-' : ',')
          .value_or(Shape());
  if (!ranks.empty()) options.rank = std::min<std::size_t>(ranks.back(), kMostGuessedRank);
  options.maxIterations =
      argument<std::int64_t>(arguments, "iters").value_or(options.maxIterations);
  options.tolerance = argument<double>(arguments, "tol").value_or(options.tolerance);
  options.starts = argument<std::int64_t>(arguments, "starts");
  options.plain = argument<bool>(arguments, "plain").value_or(false);
  options.method = argument<std::string>(arguments, "method").value_or(options.method);
  options.absentUnknown = argument<std::string>(arguments, "absent") == "unknown";
  const Work work = cpWork(Shape(3, length), entries, options, lowestRank.value_or(options.rank));
  if (mayGainFromGpu(devices, work)) devices.openGpuMeanwhile(true);
}

std::optional<Item> startOf(const Call& call, const Job& job) {
  if (const Item* given = call.find("start")) return *given;
  const auto name = argument<std::string>(call.arguments, "init");
  return name ? std::optional(loadInput(*name, Wanted::Model, {}, job)) : std::nullopt;
}

std::optional<Shape> parseRanks(std::string_view text, char separator) {
  Shape ranks;
  for (const auto part : std::views::split(text, separator)) {
    const std::string_view word = trimmed({part.begin(), part.end()});
    Index& rank = ranks.emplace_back();
    const auto [end, status] = std::from_chars(word.data(), word.data() + word.size(), rank);
    if (status != std::errc() || end != word.data() + word.size() || rank == 0) return std::nullopt;
  }
  return ranks;
}

std::string_view methodName(const Model& model, const FitRun& run) {
  return &model.kind() == &CpModel::kKind ? findMethod(run.method).name : model.kind().title;
}

Item fittedItem(const ModelPtr& model, FitRun run) {
  std::string name = formatted("{}, rank {}", methodName(*model, run), model->ranks().front());
  return makeModelItem(std::move(name), model, std::move(run));
}

void recordFit(Item& model, const Placement& placement, const std::vector<std::string>& warnings,
               Profiler& profiler) {
  model.warnings = placement.warnings;
  model.warnings.insert(model.warnings.end(), warnings.begin(), warnings.end());
  recordRun(model, profiler, placement.device, placement.reason);
}

}  // namespace fibra
