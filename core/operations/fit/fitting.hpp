#pragma once

#include "fibra/decompose/cp_als.hpp"
#include "fibra/decompose/effort.hpp"
#include "fibra/operations/operation.hpp"

/// What the operations that fit a model have in common.
namespace fibra {

/// The parts of a row that every fit has: its inputs, and what it yields. Where a model with a row
/// for each index would be vast, `fit` runs on the data without its empty slices.
Operation fitOperation(const ModelKind& kind, Outcome (*fit)(const Call&, const Context&));

/// `own`, and then iters, tol, seed, starts, init and plain.
std::vector<Parameter> withFitParameters(std::vector<Parameter> own);
Parameter ranksParameter(const char* help, std::optional<Value> suggestion = {});

/// Sets the members that all fits' options share, from completed arguments.
template <class Options>
void setFitOptions(Options& options, const Arguments& arguments) {
  options.maxIterations = argument<std::int64_t>(arguments, "iters").value();
  options.tolerance = argument<double>(arguments, "tol").value();
  options.seed = argument<std::int64_t>(arguments, "seed").value();
  options.starts = argument<std::int64_t>(arguments, "starts");
  options.plain = argument<bool>(arguments, "plain").value_or(false);
  options.precision = precisionOf(arguments);
  options.memoryLimit = argument<std::int64_t>(arguments, "memory-limit");
}

/// Of all the starts at one rank.
template <class Options>
Work startsWork(const FitSizes& sizes, const Options& options) {
  Work work = startWork(sizes, options.maxIterations, options.tolerance)
                  .times(static_cast<double>(options.starts.value_or(1)));
  // A search often ends early.
  if (!options.isPlain() && !options.starts)
    work += startWork(sizes, searchBudget(sizes, options.maxIterations) / 4, 0);
  return work;
}

/// Of fitting each rank from `lowestRank` to the options'.
Work cpWork(const Shape& shape, std::uint64_t entries, const CpOptions& options,
            std::size_t lowestRank);

/// For a fit whose file of so many bytes is about to be read: starts opening the GPU, if the fit
/// is likely to go there. It fits each rank from `lowestRank`, or else only its highest.
void anticipateFit(const Call& call, std::uint64_t fileBytes, const Devices& devices,
                   std::optional<std::size_t> lowestRank = {});

/// The model that is given as the start, or else the one that `init` names.
std::optional<Item> startOf(const Call& call, const Job& job);

/// Numbers from 1, parted by `separator`. Nothing if the text is anything else.
std::optional<Shape> parseRanks(std::string_view text, char separator);

/// "Poisson CP", or the title of another kind of model.
std::string_view methodName(const Model& model, const FitRun& run);
/// Of a model whose modes share their components, named after its method and rank.
Item fittedItem(const ModelPtr& model, FitRun run);

/// Gives a model its warnings and its profile.
void recordFit(Item& model, const Placement& placement, const std::vector<std::string>& warnings,
               Profiler& profiler);

}  // namespace fibra
