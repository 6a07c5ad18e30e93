#include "fibra/expression/evaluate.hpp"

#include <algorithm>
#include <atomic>

#include "fibra/base/error_text.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/recycler.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/expression/language/syntax.hpp"
#include "fibra/expression/planning/description.hpp"
#include "fibra/expression/planning/planner.hpp"
#include "fibra/expression/running/kernels.hpp"

namespace fibra::expression {
namespace {

/// A size that is off by this factor, and by this many entries, calls for a new plan.
constexpr double kFarOff = 4;
constexpr double kFewEntries = 100;
constexpr std::size_t kMostReplans = 8;

bool holdsNan(std::span<const double> values) {
  std::atomic<bool> found = false;
  parallelBlocks(values.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
    if (std::any_of(&values[begin], values.data() + end, [](double v) { return std::isnan(v); }))
      found = true;
  });
  return found;
}

class Run {
 public:
  Run(const Program& program, const Options& options, Lineage& lineage, const Job& job)
      : program_(program),
        options_(options),
        machine_(options_),
        job_(job),
        // A result from another device or precision has other bits, and is not what was asked for.
        salt_(mixed(
            static_cast<Key>(options.setup.precision),
            static_cast<Key>(options.onlyGpu) + (options.gpu || options.chooseDevice ? 1 : 0))),
        knowledge_{lineage.store(), [this](Key key) { return resultsOf(key); }},
        description_(program, options_) {}

  ExpressionRun explain() {
    description_.addAll(plan());
    return description_.finish();
  }

  Evaluation evaluate() {
    TensorPtr tensor;
    while (!tensor) {
      const Schedule schedule = plan();
      if (schedule.refusedStep) {
        description_.addAll(schedule);
        throw DoesNotFit(description_.run().refusal);
      }
      const Stopwatch watch;
      tensor = follow(schedule);
      description_.run().computeSeconds += watch.seconds();
    }
    const Definition& result = program_.statements.back();
    return {shared(tensor->withModes(result.left.empty() ? storedModes({}) : result.modes)),
            description_.finish(), std::move(warnings_)};
  }

 private:
  std::vector<Result> resultsOf(Key key) const {
    std::vector<Result> results;
    std::ranges::copy_if(done_, std::back_inserter(results),
                         [key](const Result& result) { return result.key == key; });
    if (!program_.optimized) return results;
    std::ranges::move(knowledge_.store.results(mixed(key, salt_)), std::back_inserter(results));
    return results;
  }

  Schedule plan() {
    job_.report({"Planning"});
    const Stopwatch watch;
    const TraceScope scope(job_.trace, {.name = "Plan"});
    const auto search = [&] {
      return machine_.schedule(planProgram(program_, machine_, knowledge_, job_));
    };
    Schedule schedule = search();
    if (options_.chooseDevice && takesGpu(schedule)) {
      if (Schedule other = search(); keepsGpu(other)) schedule = std::move(other);
    }
    done_.clear();
    ExpressionRun& run = description_.run();
    run.peakBytes = std::max(run.peakBytes, schedule.peakBytes);
    run.planSeconds += watch.seconds();
    return schedule;
  }

  /// Asks for a device, once, with the plan that the CPU alone would follow.
  bool takesGpu(const Schedule& onCpu) {
    std::vector<Work> products;
    for (const PlacedStep& placed : onCpu.steps) {
      if (const std::optional<Work>& work = placed.step->work) products.push_back(*work);
    }
    // With a GPU, the limit no longer binds main memory.
    const bool forced = onCpu.refusedStep && options_.setup.memoryLimit && !products.empty();
    if (forced) products.front().cpuSeconds = HUGE_VAL;
    const DeviceChoice choice = std::exchange(options_.chooseDevice, nullptr)(products);
    description_.run().deviceReason = choice.reason;
    options_.gpu = choice.gpu;
    options_.card = choice.card;
    options_.onlyGpu = forced && choice.gpu;
    return choice.gpu != nullptr;
  }

  /// Goes back to the CPU's plan if this one has no step on the GPU after all.
  bool keepsGpu(const Schedule& schedule) {
    if (std::ranges::any_of(schedule.steps, &PlacedStep::onGpu)) return true;
    options_.gpu = nullptr;
    options_.onlyGpu = false;
    DeviceReason& reason = description_.run().deviceReason;
    reason.text = "the GPU would be no quicker";
    if (schedule.gpuRefusal) noteGpuRefusal(*schedule.gpuRefusal, reason, warnings_);
    return false;
  }

  /// Null if it must plan again. The results that later steps would have read are then in `done_`.
  TensorPtr follow(const Schedule& schedule) {
    const std::vector<PlacedStep>& steps = schedule.steps;
    const Recycler recycler;
    std::unordered_map<const Step*, TensorPtr> live;
    Products products(steps);
    double total = 0;
    for (const PlacedStep& placed : steps) total += placed.seconds;
    double before = 0;
    for (std::size_t n = 0; n < steps.size(); before += steps[n++].seconds) {
      const Step& step = *steps[n].step;
      const bool isResult = n + 1 == steps.size();
      std::vector<TensorPtr> inputs;
      inputs.reserve(step.inputs.size());
      for (const Value& input : step.inputs) inputs.push_back(live.at(input.step.get()));
      const Job part = jobFor(step, before / total, steps[n].seconds / total);
      TensorPtr tensor = take(products, steps[n], inputs, isResult, part);
      if (tensor && isResult) return tensor;
      if (tensor) {
        live[&step] = tensor;
        for (const PlacedStep& placed : steps) {
          if (placed.lastUse == n) live.erase(placed.step);
        }
        const bool settles = schedule.doubtful && step.sketch.basis != Basis::Exact;
        if (!surprises(step, *tensor, settles)) continue;
      }
      for (const PlacedStep& placed : steps) {
        if (const auto held = live.find(placed.step); held != live.end())
          done_.push_back({placed.step->key, placed.step->order, held->second});
      }
      return nullptr;
    }
    return nullptr;
  }

  /// A step's job, whose progress is a share of the whole.
  Job jobFor(const Step& step, double start, double share) const {
    Job part{job_.stop, {}, job_.trace};
    if (!job_.onProgress || step.method == Method::Known) return part;
    part.onProgress = [this, &step, start, share](const Progress& progress) {
      job_.report({step.kernel, start + share * progress.fraction.value_or(0)});
    };
    part.report({});
    return part;
  }

  /// Runs a step and writes it down. Null if its kernel may have taken 0 · ∞ for NaN.
  TensorPtr take(Products& products, PlacedStep placed, Tensors inputs, bool isResult,
                 const Job& job) {
    const Step& step = *placed.step;
    if (step.method == Method::Known) {
      description_.add(placed, isResult);
      return step.known;
    }
    job.throwIfStopped();
    const Stopwatch watch;
    TensorPtr tensor;
    try {
      tensor = compute(products, placed, inputs, job);
    } catch (const DoesNotFit& error) {
      throw DoesNotFit(titleOf(description_.add(placed, isResult)) + " cannot run. " +
                       error.what());
    }
    if (isSuspect(step) && holdsNan(tensor->values())) {
      knowledge_.careful = true;
      description_.run().replans.push_back(
          formatted("{} gave NaN, which a zero times an infinity or a NaN must not.", step.kernel));
      return nullptr;
    }
    // A mask's entries that no term reaches are absent, as they are in any other product.
    if (isResult && step.method == Method::Masked) tensor = withoutZeros(tensor);
    const double seconds = watch.seconds();

    PlanStep& record = description_.add(placed, isResult);
    const auto entries = static_cast<double>(tensor->entryCount());
    const bool sharesPositions = !inputs.empty() && tensor->sharesPositionsWith(*inputs[0]);
    record.real = {entries, sharesPositions ? entries * sizeof(double) : storageBytes(*tensor),
                   seconds};
    record.streamed = step.work && products.streamed();
    double whole = seconds;
    for (const std::size_t input : record.inputs) whole += secondsToMake_[input];
    secondsToMake_[description_.run().steps.size() - 1] = whole;
    if (program_.optimized && step.method != Method::Union)
      knowledge_.store.keep({mixed(step.key, salt_), step.order, tensor}, whole);
    return tensor;
  }

  /// Moves the step to the CPU if the GPU fails, or has failed before.
  TensorPtr compute(Products& products, PlacedStep& placed, Tensors inputs, const Job& job) {
    const Step& step = *placed.step;
    if (!step.work) {
      const StopScope stoppable(job.stop);
      return (step.method == Method::Pass ? runPass : runStructural)(step, inputs, job);
    }
    const auto runOn = [&](bool onGpu) {
      placed.onGpu = onGpu;
      return products.run(step, inputs, machine_.backend(onGpu), machine_.setup(onGpu), job);
    };
    if (!placed.onGpu || options_.onlyGpu) return runOn(placed.onGpu);
    if (gpuFailed_) return runOn(false);
    TensorPtr tensor;
    const auto failure = deviceFailureOf([&] { tensor = runOn(true); });
    if (!failure) return tensor;
    gpuFailed_ = true;
    products.leaveDevice();
    noteGpuFailure(*failure, description_.run().deviceReason, warnings_);
    return runOn(false);
  }

  static bool isSuspect(const Step& step) {
    return step.work && step.method != Method::SparseBySparse &&
           std::ranges::any_of(
               step.inputs, [](const Value& input) { return !input.step->sketch.bounds.finite(); });
  }

  /// With `settles`, any real size calls for a new plan.
  bool surprises(const Step& step, const SparseTensor& tensor, bool settles) {
    std::vector<std::string>& replans = description_.run().replans;
    const auto real = static_cast<double>(tensor.entryCount());
    const auto [low, high] = std::minmax(real, step.sketch.entries);
    const bool farOff =
        program_.optimized && step.method != Method::Union && high >= kFarOff * low + kFewEntries;
    if (replans.size() >= (settles ? kMostOperands : farOff ? kMostReplans : 0)) return false;
    replans.push_back(formatted("{} has {}, where about {} were expected.",
                                description_.run().steps.back().name,
                                formatCount(tensor.entryCount(), "entry", "entries"),
                                formatNumber(std::round(step.sketch.entries))));
    return true;
  }

  const Program& program_;
  Options options_;
  Machine machine_;
  const Job& job_;
  Key salt_;
  Knowledge knowledge_;
  Description description_;
  bool gpuFailed_ = false;
  std::vector<std::string> warnings_;
  std::vector<Result> done_;
  std::map<std::size_t, double> secondsToMake_;  ///< By record, with all that it needed.
};

}  // namespace

ExpressionRun explain(const Program& program, const Options& options, Lineage& lineage,
                      const Job& job) {
  return Run(program, options, lineage, job).explain();
}

Evaluation evaluate(const Program& program, const Options& options, Lineage& lineage,
                    const Job& job) {
  Evaluation result = Run(program, options, lineage, job).evaluate();
  const std::optional<Mask>& known = program.statements.back().known;
  if (!known) return result;
  Program ofMask = program;
  ofMask.statements.back().node = known->node;
  const TensorPtr mask = Run(ofMask, {options.cpu}, lineage, job).evaluate().tensor;
  const StopScope stoppable(job.stop);
  result.tensor = atKnownCells(result.tensor, mask);
  return result;
}

}  // namespace fibra::expression
