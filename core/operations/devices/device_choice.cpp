#include "fibra/operations/devices/device_choice.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"

namespace fibra {
namespace {

/// The estimates are rough, and the CPU's results repeat to the bit, so a GPU must gain this much.
constexpr double kLeastGain = 1.1;
/// A job that takes so many start-ups looks at the card whatever is remembered, as it may be new.
constexpr double kStartUpsOfLongJob = 20;

struct Forecast {
  double cpuSeconds = 0;
  double bestSeconds = 0;  ///< With the start-up, and each step where it is quicker.
  GpuSeconds allOnGpu;
  Precision precision = Precision::Float64;

  Forecast(std::span<const Work> steps, const Card& card, double startUp) : bestSeconds(startUp) {
    for (const Work& step : steps) {
      const GpuSeconds gpu = secondsOnGpu(step, card);
      cpuSeconds += secondsOnCpu(step);
      bestSeconds += std::min(secondsOnCpu(step), gpu.total());
      for (const auto part : {&GpuSeconds::memory, &GpuSeconds::arithmetic, &GpuSeconds::moving,
                              &GpuSeconds::waiting})
        allOnGpu.*part += gpu.*part;
      precision = step.precision;
    }
    gpuSeconds_ = steps.size() == 1 ? startUp + allOnGpu.total() : bestSeconds;
  }

  bool gains() const { return bestSeconds * kLeastGain < cpuSeconds; }

  DeviceReason reason() const {
    if (std::isinf(cpuSeconds)) return {"it does not fit the CPU's memory", {}, gpuSeconds_};
    return {gains() ? formatted("estimated at {}, against {} on the CPU",
                                formatDuration(gpuSeconds_), formatDuration(cpuSeconds))
                    : whyNotGpu(),
            cpuSeconds, gpuSeconds_};
  }

 private:
  const char* whyNotGpu() const {
    if (cpuSeconds == 0) return "a GPU would get little of the work";
    if (allOnGpu.total() * kLeastGain < cpuSeconds ||
        allOnGpu.waiting >= std::max(allOnGpu.moving, allOnGpu.kernels()))
      return "too small to gain from a GPU";
    if (allOnGpu.moving >= allOnGpu.kernels())
      return "moving the data to a GPU would cost more than it saves";
    return precision == Precision::Float64 && allOnGpu.arithmetic > allOnGpu.memory
               ? "the GPU is slow in double precision"
               : "the GPU would be no quicker";
  }

  double gpuSeconds_ = 0;
};

Card within(Card card, std::optional<std::uint64_t> memoryLimit) {
  card.memoryBytes = std::min(card.memoryBytes, memoryLimit.value_or(card.memoryBytes));
  return card;
}

/// For the best of the cards that may be there, without a look at any.
Forecast bestForecast(const Devices& devices, std::span<const Work> steps,
                      std::optional<std::uint64_t> memoryLimit) {
  const double startUp = devices.startUpSeconds();
  const Forecast fastest(steps, within(kFastCard, memoryLimit), startUp);
  std::vector<Forecast> forecasts;
  for (const Card& card : devices.knownCards())
    forecasts.emplace_back(steps, within(card, memoryLimit), startUp);
  if (forecasts.empty() || fastest.cpuSeconds > kStartUpsOfLongJob * startUp)
    forecasts.push_back(fastest);
  return std::ranges::min(forecasts, {}, &Forecast::bestSeconds);
}

}  // namespace

DeviceChoice chooseDevice(const Devices& devices, std::span<const Work> steps,
                          std::optional<std::uint64_t> memoryLimit,
                          std::vector<std::string>& warnings) {
  const Forecast hope = bestForecast(devices, steps, memoryLimit);
  if (!hope.gains()) return {nullptr, {}, hope.reason()};

  const GpuStatus gpu = devices.gpu();
  const std::optional<Card> card = gpu.backend ? devices.card() : std::nullopt;
  if (!card) {
    if (gpu.failedSelfTest || gpu.busy)
      warnings.push_back(formatted("Computing on the CPU: {}.", gpu.problem));
    return {nullptr,
            {},
            {gpu.backend          ? "the GPU's speed could not be measured"
             : gpu.failedSelfTest ? "the GPU failed its self-test"
                                  : gpu.problem,
             hope.reason().cpuSeconds}};
  }
  const Card usable = within(*card, memoryLimit);
  const Forecast forecast(steps, usable, 0);
  return {forecast.gains() ? gpu.backend : nullptr, usable, forecast.reason()};
}

BackendPtr requireGpu(const Devices& devices) {
  const GpuStatus gpu = devices.gpu();
  if (!gpu.backend) throw Error(formatted("Cannot compute on a GPU: {}.", gpu.problem));
  return gpu.backend;
}

bool mayGainFromGpu(const Devices& devices, const Work& work) {
  return bestForecast(devices, {&work, 1}, {}).gains();
}

}  // namespace fibra
