#include "fibra/operations/products/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/error_text.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/recycler.hpp"
#include "fibra/compute/compare_methods.hpp"
#include "fibra/compute/compare_products.hpp"
#include "fibra/operations/cluster/parameters.hpp"

namespace fibra {
namespace {

/// Repeats end early once they have taken this long.
constexpr double kRepeatSeconds = 2;
constexpr std::size_t kRecycledBuffers = 4;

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

  /// Fills in what follows the run's problem. A first pass is checked, and warms the caches and the
  /// memory. Its time counts only if it is long.
  void measure(BenchedRun& run, const BackendPtr& backend, std::size_t most, const Job& job) {
    Call call =
        callFor(backend->kind(), run.singlePrecision ? Precision::Float32 : Precision::Float64);
    call.arguments["threads"] = std::int64_t{run.threads};
    const Devices only(backend, {});
    // What the system takes to hand out pages varies by more than kernels differ.
    const Recycler recycler(kRecycledBuffers);
    if (!first_) first_ = fibra::run(call, {only, job}).items.back();
    std::vector<BenchedRun> repeats;
    for (const Stopwatch watch;
         repeats.size() <= most && (repeats.empty() || watch.seconds() < kRepeatSeconds);) {
      const Outcome outcome = fibra::run(call, {only, job});
      job.throwIfStopped();

      repeats.push_back(describe(run, outcome));
      if (repeats.back().agrees) continue;
      run = repeats.back();
      return;
    }
    const std::span timed = std::span(repeats).subspan(repeats.size() > 1 ? 1 : 0);
    std::ranges::sort(timed, {}, &BenchedRun::seconds);
    run = timed[(timed.size() - 1) / 2];
    const std::size_t quarter = (timed.size() - 1) / 4;
    if (timed.size() > 1 && run.seconds > 0)
      run.spread =
          (timed[timed.size() - 1 - quarter].seconds - timed[quarter].seconds) / run.seconds;
  }

 private:
  /// A limit that was set for a GPU to stream under would only make the CPU refuse.
  Call callFor(DeviceKind device, Precision precision) const {
    Call call = call_;
    if (device == DeviceKind::Cpu) call.arguments.erase("memory-limit");
    call.arguments["precision"] = precision == Precision::Float64 ? "f64" : "f32";
    return call;
  }

  BenchedRun describe(BenchedRun run, const Outcome& outcome) const {
    const Item& result = outcome.items.back();
    run.prepareSeconds = outcome.seconds.value().prepare;
    run.seconds = outcome.seconds.value().compute;
    const auto [difference, tolerance] =
        differenceOf(result, first_.value(),
                     run.singlePrecision ? Precision::Float32 : Precision::Float64, termScale_);
    run.difference = difference;
    run.agrees = difference <= tolerance;
    run.profile = result.record.profile.value();
    return run;
  }

  Call call_;
  std::optional<Item> first_;
  double termScale_ = 0;
};

}  // namespace

std::vector<BenchedRun> compareRuns(const Call& call, const Devices& devices, const Ways& ways,
                                    const Job& job) {
  const Job quiet{.stop = job.stop};
  Comparison comparison(call);
  const Kernel kernel = comparison.prepare(devices, quiet);
  const GpuStatus gpu = ways.device == DeviceKind::Cpu ? GpuStatus() : devices.gpu();
  if (ways.device == DeviceKind::Gpu && !gpu.backend)
    throw Error("There is no GPU: " + gpu.problem + '.');
  const int asked = threadsOf(call.arguments) > 0 ? threadsOf(call.arguments) : availableThreads();

  std::vector<std::pair<BenchedRun, BackendPtr>> planned;
  for (const BackendPtr& device : {devices.cpu(), gpu.backend}) {
    if (!device || ways.device.value_or(device->kind()) != device->kind()) continue;
    std::vector<BackendVariant> variants =
        ways.variants ? device->variants(kernel) : std::vector<BackendVariant>();
    variants.insert(variants.begin(), {"automatic", device});
    for (const int threads : ways.threads) {
      for (const Precision precision : {Precision::Float64, Precision::Float32}) {
        if (ways.precision.value_or(precision) != precision) continue;
        for (const auto& [name, backend] : variants)
          planned.emplace_back(BenchedRun{.input = {},
                                          .onGpu = device->kind() == DeviceKind::Gpu,
                                          .singlePrecision = precision == Precision::Float32,
                                          .variant = name,
                                          .threads = threads > 0 ? threads : asked},
                               backend);
      }
    }
  }
  std::vector<BenchedRun> runs;
  for (auto& [run, backend] : planned) {
    job.report(
        {run.title(), static_cast<double>(runs.size()) / static_cast<double>(planned.size())});
    const auto measure = [&] { comparison.measure(run, backend, ways.repeats, quiet); };
    if (runs.empty()) {
      measure();
    } else if (const auto failure = failureOf(measure)) {
      run.problem = *failure;
    }
    runs.push_back(run);
  }
  return runs;
}

}  // namespace fibra
