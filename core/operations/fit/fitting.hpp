#pragma once

#include "fibra/decompose/cp_als.hpp"
#include "fibra/operations/cp_operation.hpp"

/// What the operations that fit a model have in common.
namespace fibra {

/// Throws for a model.
const DataFacts& factsToFit(const Item& data);

/// Sets the members that `CpOptions` and `TuckerOptions` share, from completed arguments.
template <class Options>
void setFitOptions(Options& options, const Arguments& arguments) {
  options.maxIterations = argument<std::int64_t>(arguments, "iters").value();
  options.tolerance = argument<double>(arguments, "tol").value();
  options.seed = argument<std::int64_t>(arguments, "seed").value();
  options.starts = argument<std::int64_t>(arguments, "starts").value();
  options.precision = precisionOf(arguments);
  options.memoryLimit = argument<std::int64_t>(arguments, "memory-limit");
}

/// Of fitting each rank from `lowestRank` to the options'.
Work cpWork(const Shape& shape, std::uint64_t entries, const CpOptions& options,
            std::size_t lowestRank);

/// For a `cp`, `sweep` or `tucker` whose file of so many bytes is about to be read: starts opening
/// the GPU, if the fit is likely to go there.
void anticipateFit(std::string_view operation, const Arguments& arguments, std::uint64_t fileBytes,
                   const Devices& devices);

/// The item that is given, or else the one that `init` names.
std::optional<Item> startOf(const Item* given, const Arguments& arguments, const Job& job);

/// Numbers from 1, parted by `separator`. Nothing if the text is anything else.
std::optional<Shape> parseRanks(std::string_view text, char separator);

/// Puts a model beneath its data, with its recipe, warnings and profile.
void recordFit(Item& model, const Item& data, const Item* start, Recipe recipe,
               const Placement& placement, const std::vector<std::string>& warnings,
               Profiler& profiler);

}  // namespace fibra
