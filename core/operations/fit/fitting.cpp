#include "fibra/operations/fit/fitting.hpp"

#include <charconv>
#include <cmath>
#include <ranges>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/devices/device_choice.hpp"

namespace fibra {

const DataFacts& factsToFit(const Item& data) {
  if (data.dataFacts() == nullptr)
    throw Error(formatted("\"{}\" is a model. Only a data set can be decomposed.", data.name));
  return *data.dataFacts();
}

Work cpWork(const Shape& shape, std::uint64_t entries, const CpOptions& options,
            std::size_t lowestRank) {
  FitSizes sizes{options.method == CpMethod::Poisson ? FitKernel::Poisson
                 : options.absentUnknown             ? FitKernel::RowSolves
                                                     : FitKernel::Mttkrp,
                 shape, entries, Shape(shape.size(), options.rank), options.precision};
  Work work = preparingWork(sizes);
  for (std::size_t rank = lowestRank; rank <= options.rank; ++rank) {
    sizes.ranks.assign(shape.size(), rank);
    work += startWork(sizes, options.maxIterations, options.tolerance)
                .times(static_cast<double>(options.starts));
  }
  return work.times(options.splitHalfMode ? 2 : 1);
}

void anticipateFit(std::string_view operation, const Arguments& arguments, std::uint64_t fileBytes,
                   const Devices& devices) {
  // A guess of the sizes, on the low side: three modes without an empty cell, and as many bytes as
  // an entry's text.
  constexpr std::uint64_t kEntryBytes = 32;
  constexpr std::int64_t kUsualRank = 8;
  constexpr std::size_t kMostGuessedRank = 200;
  const std::uint64_t entries = fileBytes / kEntryBytes;
  const auto length = static_cast<Index>(std::cbrt(entries) + 1);
  CpOptions options;
  options.rank = argument<std::int64_t>(arguments, "rank").value_or(kUsualRank);
  const Shape ranks = parseRanks(argument<std::string>(arguments, "ranks").value_or(""),
                                 operation == "sweep" ? '-' : ',')
                          .value_or(Shape());
  if (!ranks.empty()) options.rank = std::min<std::size_t>(ranks.back(), kMostGuessedRank);
  options.maxIterations =
      argument<std::int64_t>(arguments, "iters").value_or(options.maxIterations);
  options.tolerance = argument<double>(arguments, "tol").value_or(options.tolerance);
  options.starts = argument<std::int64_t>(arguments, "starts").value_or(1);
  options.absentUnknown = argument<std::string>(arguments, "absent") == "unknown";
  if (argument<std::string>(arguments, "method") == keyOf(CpMethod::Poisson))
    options.method = CpMethod::Poisson;
  const Work work =
      cpWork(Shape(3, length), entries, options, operation == "sweep" ? 1 : options.rank);
  if (mayGainFromGpu(devices, work)) devices.openGpuMeanwhile(true);
}

std::optional<Item> startOf(const Item* given, const Arguments& arguments, const Job& job) {
  if (given != nullptr) return *given;
  const auto name = argument<std::string>(arguments, "init");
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

void recordFit(Item& model, const Item& data, const Item* start, Recipe recipe,
               const Placement& placement, const std::vector<std::string>& warnings,
               Profiler& profiler) {
  model.parent = data.id;
  model.recipe = std::move(recipe);
  if (start != nullptr) {
    model.recipe.arguments.erase("init");
    model.recipe.operands = {{start->id, start->name}};
  }
  model.warnings = placement.warnings;
  model.warnings.insert(model.warnings.end(), warnings.begin(), warnings.end());
  recordRun(model, profiler, placement.device, placement.reason);
}

}  // namespace fibra
