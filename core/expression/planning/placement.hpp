#pragma once

#include "fibra/expression/options.hpp"
#include "fibra/expression/planning/step.hpp"

namespace fibra::expression {

struct PlacedStep {
  const Step* step = nullptr;
  bool onGpu = false;
  bool streamed = false;
  double seconds = 0;
  std::size_t lastUse = 0;  ///< The last step that reads its result.
};

struct Schedule {
  StepPtr result;
  std::vector<PlacedStep> steps;  ///< Each after its inputs.
  double peakBytes = 0;
  /// The first step that cannot run, and why: the end of a sentence that starts with the step.
  std::optional<std::size_t> refusedStep;
  std::string refusal;
  /// A step might not fit, by an estimate that rests on another. That shows once its inputs exist.
  bool doubtful = false;
  std::optional<std::string> gpuRefusal{};  ///< Why it turned down a step that would gain there.
};

/// The devices of one run: what a step costs on them, and where it goes.
class Machine {
 public:
  explicit Machine(const Options& options);

  const Options& options() const { return options_; }
  const Backend& backend(bool onGpu) const { return onGpu ? *options_.gpu : *options_.cpu; }
  ProductSetup setup(bool onGpu) const;

  /// On the device that is quicker, counting the transfers. Vast for a step that cannot run.
  double cost(const Step& step) const;
  /// Asks the GPU what fits it, and follows main memory from step to step.
  Schedule schedule(StepPtr result) const;

 private:
  double roomBytes() const;
  double timeOnHost(const Step& step) const;
  GpuSeconds kernelOnGpu(const Step& step) const;
  double timeOnCpu(const Step& step) const;
  double timeOnGpu(const Step& step) const;
  bool prefersGpu(const Step& step) const;
  MemoryPlan planOnGpu(const Step& step) const;
  /// Empty if the step can run beside `heldBytes`.
  std::string obstacle(const Step& step, double heldBytes) const;

  const Options& options_;
  double speedup_;
  double freeBytes_;
};

}  // namespace fibra::expression
