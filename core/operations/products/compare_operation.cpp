#include "fibra/operations/products/compare_operation.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/error_text.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/compute/compare_methods.hpp"
#include "fibra/compute/compare_products.hpp"
#include "fibra/operations/cluster/parameters.hpp"
#include "fibra/operations/cp_operation.hpp"

namespace fibra {
namespace {

/// A run is repeated for its median while all of them have taken less than this.
constexpr double kRepeatSeconds = 1.5;
constexpr std::size_t kMostRepeats = 5;

/// The fit's own rounding, near 1, is about 1e-7 in FP64 and 1e-3 in FP32.
double fitTolerance(Precision precision) { return precision == Precision::Float64 ? 1e-6 : 3e-3; }

const FitRun& runOf(const Item& model) { return model.modelFacts()->run.value(); }

/// The difference of two results, and how large rounding may make it.
std::pair<double, double> differenceOf(const Item& result, const Item& first, Precision precision,
                                       double leastScale) {
  if (result.modelFacts() != nullptr) {
    const std::vector<double>& fits = runOf(result).fits;
    double difference = fits.size() == runOf(first).fits.size() ? 0 : INFINITY;
    for (std::size_t k = 0; difference != INFINITY && k < fits.size(); ++k) {
      difference = std::max(difference, std::abs(fits[k] - runOf(first).fits[k]));
    }
    return {difference, fitTolerance(precision)};
  }
  const SparseTensor& actual = *result.tensor();
  const SparseTensor& expected = *first.tensor();
  const std::size_t last = actual.order() - 1;
  const bool samePlaces =
      actual.isFull() || std::ranges::equal(actual.indices(last), expected.indices(last));
  return {samePlaces ? productDifference(actual.values(), expected.values(), leastScale) : INFINITY,
          productTolerance(precision)};
}

class Comparison {
 public:
  Comparison(const Recipe& recipe, std::span<const Operand> operands) : recipe_(recipe) {
    for (const Operand& operand : operands) operands_.emplace_back(itemOf(operand));
    // Each run is given its back end in the CPU's place.
    recipe_.arguments["device"] = "cpu";
    std::erase_if(recipe_.arguments,
                  [](const auto& each) { return isClusterParameter(each.first); });
    if (recipe.operation == "cp" && operands.size() == 1) {
      recipe_.arguments["iters"] = kComparedIterations;
      recipe_.arguments["tol"] = 0.0;
      recipe_.arguments.erase("split-half");
      recipe_.arguments["starts"] = std::int64_t{1};
    } else if (recipe.operation == "multiply" || recipe.operation == "sddmm") {
      product_ = productKindOf(recipe.operation);
    } else {
      throw Error("Only a CP model or a product can be compared.");
    }
  }

  /// Returns the kernel whose variants are to be run.
  Kernel prepare(const Devices& devices, const Job& job) {
    if (!product_) return Kernel::Mttkrp;
    Arguments arguments = argumentsFor(DeviceKind::Cpu);
    arguments["precision"] = "f64";
    const auto isSigned = [](const Operand& operand) {
      return std::get<Item>(operand).dataFacts()->statistics.minimum < 0;
    };
    const Kernel kernel = estimateProduct(*product_, operands_, arguments, devices, job).method;
    if (std::ranges::none_of(operands_, isSigned)) return kernel;
    // Rounding follows the size of the terms, |A| · |B|, even where their sums cancel.
    std::vector<Operand> magnitudes(operands_.size());
    std::ranges::transform(operands_, magnitudes.begin(), [](const Operand& operand) {
      const Item& item = std::get<Item>(operand);
      return makeDataItem(item.name, magnitudesOf(*item.tensor()));
    });
    termScale_ =
        runProduct(*product_, magnitudes, arguments, devices, job).dataFacts()->statistics.maximum;
    return kernel;
  }

  /// Fills in what follows the run's variant.
  void measure(ComparedRun& run, const BackendPtr& backend, const Job& job) {
    Arguments arguments = argumentsFor(run.device);
    arguments["precision"] = run.precision == Precision::Float64 ? "f64" : "f32";
    const Devices only(backend, {});
    std::vector<ComparedRun> repeats;
    for (const Stopwatch watch; repeats.size() < kMostRepeats;) {
      const Item result = product_ ? runProduct(*product_, operands_, arguments, only, job)
                                   : runCp(std::get<Item>(operands_[0]), arguments, only, job);
      job.throwIfStopped();
      if (!first_) first_ = result;
      repeats.push_back(describe(run, result));
      if (watch.seconds() > kRepeatSeconds || !repeats.back().agrees) break;
    }
    if (repeats.back().agrees) std::ranges::sort(repeats, {}, &ComparedRun::computeSeconds);
    run = repeats.back().agrees ? repeats[(repeats.size() - 1) / 2] : repeats.back();
  }

 private:
  /// A limit that was set for a GPU to stream under would only make the CPU refuse.
  Arguments argumentsFor(DeviceKind device) const {
    Arguments arguments = recipe_.arguments;
    if (device == DeviceKind::Cpu) arguments.erase("memory-limit");
    return arguments;
  }

  ComparedRun describe(ComparedRun run, const Item& result) const {
    run.prepareSeconds =
        result.product ? result.product->prepareSeconds : runOf(result).prepareSeconds;
    run.computeSeconds =
        result.product ? result.product->computeSeconds : runOf(result).computeSeconds;
    const auto [difference, tolerance] =
        differenceOf(result, first_.value(), run.precision, termScale_);
    run.difference = difference;
    run.agrees = difference <= tolerance;
    run.profile = result.profile.value();
    run.timeline = result.timeline();
    return run;
  }

  Recipe recipe_;
  std::vector<Operand> operands_;
  std::optional<ProductKind> product_;
  std::optional<Item> first_;
  double termScale_ = 0;
};

}  // namespace

std::string ComparedRun::title() const {
  return formatted("{}, {}, {}", device == DeviceKind::Cpu ? "CPU" : "GPU",
                   precision == Precision::Float64 ? "FP64" : "FP32", variant);
}

std::vector<ComparedRun> compareRuns(const Recipe& recipe, std::span<const Operand> operands,
                                     const Devices& devices, const Job& job) {
  const Job quiet{.stop = job.stop, .trace = job.trace};
  Comparison comparison(recipe, operands);
  const Kernel kernel = comparison.prepare(devices, quiet);

  std::vector<ComparedRun> runs;
  std::vector<BackendPtr> backends;
  for (const BackendPtr& device : {devices.cpu(), devices.gpu().backend}) {
    if (!device) continue;
    std::vector<BackendVariant> variants = device->variants(kernel);
    variants.insert(variants.begin(), {"automatic", device});
    for (const Precision precision : {Precision::Float64, Precision::Float32}) {
      for (const auto& [name, backend] : variants) {
        ComparedRun& run = runs.emplace_back();
        run.device = device->kind();
        run.precision = precision;
        run.variant = name;
        backends.push_back(backend);
      }
    }
  }
  for (std::size_t k = 0; k < runs.size(); ++k) {
    job.report({runs[k].title(), static_cast<double>(k) / static_cast<double>(runs.size())});
    const auto measure = [&] { comparison.measure(runs[k], backends[k], quiet); };
    // The others are compared with the first.
    if (k == 0) {
      measure();
    } else if (const auto failure = failureOf(measure)) {
      runs[k].problem = *failure;
    }
  }
  return runs;
}

}  // namespace fibra
