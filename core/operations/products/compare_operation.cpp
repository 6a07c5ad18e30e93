#include "fibra/operations/products/compare_operation.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/error_text.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/compute/compare_methods.hpp"
#include "fibra/compute/compare_products.hpp"
#include "fibra/operations/cluster/parameters.hpp"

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
  explicit Comparison(Call call) : call_(std::move(call)) {
    if (!call_.operation->comparable) throw Error("Only a CP model or a product can be compared.");
    for (Given& given : call_.inputs) given = {given.role, itemOf(given.operand)};
    Arguments& arguments = call_.arguments;
    // Each run is given its back end in the CPU's place.
    arguments["device"] = "cpu";
    std::erase_if(arguments, [](const auto& each) { return isClusterParameter(each.first); });
    if (call_.operation->model == nullptr) return;
    arguments["iters"] = kComparedIterations;
    arguments["tol"] = 0.0;
    arguments.erase("split-half");
    arguments["starts"] = std::int64_t{1};
  }

  /// Returns the kernel whose variants are to be run.
  Kernel prepare(const Devices& devices, const Job& job) {
    Call call = callFor(DeviceKind::Cpu, Precision::Float64);
    const Kernel kernel = estimate(call, {devices, job}).method;
    const auto isSigned = [](const Given& given) {
      return std::get<Item>(given.operand).dataFacts()->statistics.minimum < 0;
    };
    if (call.operation->model != nullptr || std::ranges::none_of(call.inputs, isSigned))
      return kernel;
    // Rounding follows the size of the terms, |A| · |B|, even where their sums cancel.
    for (Given& given : call.inputs) {
      Item& item = std::get<Item>(given.operand);
      item = makeDataItem(item.name, magnitudesOf(*item.tensor()));
    }
    termScale_ = fibra::run(call, {devices, job}).items.back().dataFacts()->statistics.maximum;
    return kernel;
  }

  /// Fills in what follows the run's variant.
  void measure(ComparedRun& run, const BackendPtr& backend, const Job& job) {
    const Call call = callFor(run.device, run.precision);
    const Devices only(backend, {});
    std::vector<ComparedRun> repeats;
    for (const Stopwatch watch; repeats.size() < kMostRepeats;) {
      const Outcome outcome = fibra::run(call, {only, job});
      const Item& result = outcome.items.back();
      job.throwIfStopped();
      if (!first_) first_ = result;
      repeats.push_back(describe(run, outcome));
      if (watch.seconds() > kRepeatSeconds || !repeats.back().agrees) break;
    }
    if (repeats.back().agrees) std::ranges::sort(repeats, {}, &ComparedRun::computeSeconds);
    run = repeats.back().agrees ? repeats[(repeats.size() - 1) / 2] : repeats.back();
  }

 private:
  /// A limit that was set for a GPU to stream under would only make the CPU refuse.
  Call callFor(DeviceKind device, Precision precision) const {
    Call call = call_;
    if (device == DeviceKind::Cpu) call.arguments.erase("memory-limit");
    call.arguments["precision"] = precision == Precision::Float64 ? "f64" : "f32";
    return call;
  }

  ComparedRun describe(ComparedRun run, const Outcome& outcome) const {
    const Item& result = outcome.items.back();
    run.prepareSeconds = outcome.seconds.value().prepare;
    run.computeSeconds = outcome.seconds.value().compute;
    const auto [difference, tolerance] =
        differenceOf(result, first_.value(), run.precision, termScale_);
    run.difference = difference;
    run.agrees = difference <= tolerance;
    run.profile = result.record.profile.value();
    run.timeline = result.timeline();
    return run;
  }

  Call call_;
  std::optional<Item> first_;
  double termScale_ = 0;
};

}  // namespace

std::string ComparedRun::title() const {
  return formatted("{}, {}, {}", device == DeviceKind::Cpu ? "CPU" : "GPU",
                   precision == Precision::Float64 ? "FP64" : "FP32", variant);
}

std::vector<ComparedRun> compareRuns(const Call& call, const Devices& devices, const Job& job) {
  const Job quiet{.stop = job.stop, .trace = job.trace};
  Comparison comparison(call);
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
