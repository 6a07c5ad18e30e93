#include "fibra/expression/planning/placement.hpp"

#include <algorithm>
#include <unordered_set>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/system.hpp"
#include "fibra/multiply/multiply.hpp"

namespace fibra::expression {
namespace {

/// More than any step that can run.
constexpr double kImpossible = 1e18;
constexpr double kLargestCount = 1e18;
constexpr double kNanosecondsInSecond = 1e9;

void visit(const Step& step, std::unordered_set<const Step*>& seen,
           std::vector<const Step*>& steps) {
  if (!seen.insert(&step).second) return;
  for (const Value& input : step.inputs) visit(*input.step, seen, steps);
  steps.push_back(&step);
}

std::string countText(double count) {
  return count < kLargestCount ? formatCount(static_cast<std::uint64_t>(count))
                               : formatted("{:.1e}", count);
}

std::string bytesText(double bytes) {
  return bytes < kLargestCount ? formatBytes(static_cast<std::uint64_t>(bytes))
                               : formatted("{:.1e} bytes", bytes);
}

/// An estimate from estimated inputs can be too high by this factor.
constexpr double kMostOverestimate = 4;

bool restsOnEstimates(const Step& step) {
  return step.sketch.basis == Basis::Sketch &&
         std::ranges::any_of(step.inputs, [](const Value& input) {
           return input.step->sketch.basis != Basis::Exact;
         });
}

double newBytes(const Step& step) { return step.method == Method::Known ? 0 : step.resultBytes(); }

}  // namespace

std::vector<const Step*> stepsOf(const Step& result) {
  std::unordered_set<const Step*> seen;
  std::vector<const Step*> steps;
  visit(result, seen, steps);
  return steps;
}

Machine::Machine(const Options& options)
    : options_(options),
      speedup_(speedupOf(availableThreads())),
      freeBytes_(static_cast<double>(availableMemory())) {}

double Machine::roomBytes() const {
  const std::optional<std::uint64_t> limit = setup(false).memoryLimit;
  return limit ? std::min(freeBytes_, static_cast<double>(*limit)) : freeBytes_;
}

ProductSetup Machine::setup(bool onGpu) const {
  return onGpu || !options_.gpu ? options_.setup : ProductSetup{options_.setup.precision};
}

double Machine::timeOnHost(const Step& step) const {
  return step.hostTime + step.resultBytes() * options_.rates.writtenByte;
}

double Machine::timeOnCpu(const Step& step) const {
  if (step.method == Method::Known) return 0;
  return options_.rates.step + timeOnHost(step) +
         (step.work ? 1 + step.work->cpuSeconds * kNanosecondsInSecond : 0);
}

GpuSeconds Machine::kernelOnGpu(const Step& step) const {
  return step.work ? secondsOnGpu(*step.work, options_.card) : GpuSeconds();
}

/// Each operand is taken to cross the link, as only the whole plan tells which are there already.
double Machine::timeOnGpu(const Step& step) const {
  return options_.rates.step + timeOnHost(step) +
         speedup_ * kernelOnGpu(step).total() * kNanosecondsInSecond;
}

bool Machine::prefersGpu(const Step& step) const {
  return options_.gpu && step.work && (options_.onlyGpu || timeOnGpu(step) < timeOnCpu(step));
}

double Machine::cost(const Step& step) const {
  const double bytes = newBytes(step) + step.workBytes;
  if (bytes > roomBytes() || step.variables.size() > kMaxOrder || step.cells > kMostCells)
    return kImpossible + bytes + step.cells;
  if (!prefersGpu(step)) return timeOnCpu(step);
  if (!options_.onlyGpu) return timeOnGpu(step);
  // Who asks for the GPU wants its kernels, even for operands that are too small to gain, and even
  // if the card is slow.
  return timeOnHost(step) + secondsOnGpu(*step.work, kFastCard).kernels() * kNanosecondsInSecond;
}

MemoryPlan Machine::planOnGpu(const Step& step) const {
  const auto entries = static_cast<std::uint64_t>(step.inputs[0].entries());
  const ProductSetup& setup = options_.setup;
  if (step.method == Method::Mttkrp) {
    return options_.gpu->planCp(lengthsOf(step.inputs[0].variables), entries,
                                {step.variables[1]->length, setup.precision, 1, setup.memoryLimit});
  }
  const Multiplier& multiplier = multiplierOf(*options_.gpu);
  return step.method == Method::Masked ? multiplier.planMasked(step.sizes, entries, setup)
                                       : multiplier.plan(step.sizes, setup);
}

std::string Machine::obstacle(const Step& step, double heldBytes) const {
  if (step.variables.size() > kMaxOrder) {
    return formatted("would have {} modes, and a tensor can have {}.", step.variables.size(),
                     kMaxOrder);
  }
  if (const double beside = heldBytes + step.workBytes; newBytes(step) + beside > roomBytes()) {
    return formatted(
        "does not fit in memory. Its result would be {} with {}{} entries, which take {}{}, and "
        "{}.",
        step.variables.empty() ? "a number" : formatShape(lengthsOf(step.variables)),
        step.sketch.basis == Basis::Exact ? "" : "about ", countText(step.sketch.entries),
        bytesText(newBytes(step)),
        newBytes(step) > roomBytes() ? "" : " beside " + bytesText(beside) + " of other work",
        roomBytes() < freeBytes_ ? "the memory limit is " + bytesText(roomBytes())
                                 : bytesText(roomBytes()) + " are free");
  }
  if (step.cells <= kMostCells) return "";
  return formatted("would visit {} cells, and a step can visit {:.0e}.", countText(step.cells),
                   kMostCells);
}

Schedule Machine::schedule(StepPtr result) const {
  Schedule schedule{std::move(result), {}, 0, {}, {}};
  std::vector<PlacedStep>& steps = schedule.steps;
  for (const Step* step : stepsOf(*schedule.result)) {
    for (const Value& input : step->inputs)
      std::ranges::find(steps, input.step.get(), &PlacedStep::step)->lastUse = steps.size();
    steps.push_back({.step = step, .lastUse = SIZE_MAX});
  }
  for (std::size_t n = 0; n < steps.size(); ++n) {
    const Step& step = *steps[n].step;
    double heldBytes = 0;
    for (std::size_t earlier = 0; earlier < n; ++earlier)
      heldBytes += steps[earlier].lastUse >= n ? newBytes(*steps[earlier].step) : 0;
    schedule.peakBytes = std::max(schedule.peakBytes, heldBytes + newBytes(step) + step.workBytes);
    std::string refusal = obstacle(step, heldBytes);
    const double bytes = heldBytes + newBytes(step) + step.workBytes;
    if (bytes > roomBytes() && bytes <= kMostOverestimate * roomBytes() && restsOnEstimates(step)) {
      schedule.doubtful = true;
      refusal.clear();
    }
    try {
      if (refusal.empty() && prefersGpu(step)) {
        steps[n].streamed = planOnGpu(step).streamed;
        steps[n].onGpu = true;
      }
    } catch (const DoesNotFit& error) {
      schedule.gpuRefusal = error.what();
      if (options_.onlyGpu) refusal = formatted("does not fit the GPU. {}", error.what());
    }
    steps[n].seconds =
        (steps[n].onGpu ? timeOnGpu(step) : timeOnCpu(step)) / speedup_ / kNanosecondsInSecond;
    if (!refusal.empty() && !schedule.refusedStep) {
      schedule.refusedStep = n;
      schedule.refusal = refusal;
    }
  }
  return schedule;
}

}  // namespace fibra::expression
