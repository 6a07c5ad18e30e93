#include "fibra/operations/devices/placement.hpp"

#include <cmath>

#include "fibra/base/error_text.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/operations/devices/device_choice.hpp"

namespace fibra {
namespace {

using Planner = std::function<MemoryPlan(const Backend&)>;

Placement placeOn(const BackendPtr& backend, const Planner& plan) {
  return {backend, backend->description(), plan(*backend), {}, {kAskedFor}};
}

Placement placeByCost(const Devices& devices, std::optional<std::uint64_t> memoryLimit,
                      const Planner& plan, const std::function<Work()>& workOf) {
  Placement placement;
  const auto tooLarge = deviceFailureOf([&] { placement = placeOn(devices.cpu(), plan); });
  Work work = workOf();
  if (tooLarge) work.cpuSeconds = HUGE_VAL;
  std::vector<std::string> warnings;
  DeviceChoice choice = chooseDevice(devices, {&work, 1}, memoryLimit, warnings);
  if (choice.gpu) {
    if (const auto failure = deviceFailureOf([&] { placement = placeOn(choice.gpu, plan); })) {
      noteGpuRefusal(*failure, choice.reason, warnings);
    } else if (!tooLarge) {
      placement.standby = devices.cpu();
    }
  }
  if (tooLarge && !placement.backend) throw DoesNotFit(*tooLarge);
  placement.warnings = std::move(warnings);
  placement.reason = std::move(choice.reason);
  return placement;
}

}  // namespace

std::vector<Parameter> withDeviceParameters(std::vector<Parameter> own) {
  using enum ParameterType;
  own.insert(own.end(),
             {{.name = "device",
               .type = Choice,
               .label = "Device",
               .help = "Automatic takes the one that is expected to finish first.",
               .defaultValue = "auto",
               .choices = {{"auto", "Automatic"}, {"cpu", "CPU"}, {"gpu", "GPU"}},
               .advanced = true},
              {.name = "precision",
               .type = Choice,
               .label = "Precision",
               .help = "Single precision keeps 7 digits, not 16, in half the device's memory.",
               .defaultValue = "f64",
               .choices = {{"f64", "Double (FP64)"}, {"f32", "Single (FP32)"}},
               .advanced = true},
              threadsParameter(),
              {.name = "memory-limit",
               .type = Size,
               .label = "Memory limit",
               .help = "Of the computing device, such as 512M or 4G. A GPU streams what exceeds "
                       "it; the CPU takes a leaner layout.",
               .minimum = 1,
               .maximum = 0x1p63,
               .advanced = true}});
  return own;
}

Precision precisionOf(const Arguments& arguments) {
  return argument<std::string>(arguments, "precision") == "f32" ? Precision::Float32
                                                                : Precision::Float64;
}

std::string withReason(const std::string& device, const DeviceReason& reason) {
  return reason.text.empty() || reason.text == kAskedFor ? device
                                                         : device + " (" + reason.text + ')';
}

Placement place(const Arguments& arguments, const Devices& devices, const Planner& plan,
                const std::function<Work()>& work) {
  const std::string device = argument<std::string>(arguments, "device").value();
  Placement placement;
  withThreads(threadsOf(arguments), [&] {
    placement =
        device == "auto"
            ? placeByCost(devices, argument<std::int64_t>(arguments, "memory-limit"), plan, work)
            : placeOn(device == "gpu" ? requireGpu(devices) : devices.cpu(), plan);
  });
  return placement;
}

void runPlaced(Placement& placement, const std::function<void(const Backend&)>& run) {
  if (!placement.standby) return run(*placement.backend);
  const auto failure = deviceFailureOf([&] { run(*placement.backend); });
  if (!failure) return;
  placement.backend = std::exchange(placement.standby, nullptr);
  placement.device = placement.backend->description();
  noteGpuFailure(*failure, placement.reason, placement.warnings);
  run(*placement.backend);
}

void recordRun(Item& result, Profiler& profiler, const std::string& device,
               const DeviceReason& reason) {
  // About 2 MB of a project.
  constexpr std::size_t kMostKeptEvents = 50'000;
  TimelinePtr timeline = firstEvents(profiler.timeline(), kMostKeptEvents);
  Profile profile = profiler.profile();
  profile.device = device;
  profile.deviceReason = reason;
  result.setProfile(std::move(profile), std::move(timeline));
}

}  // namespace fibra
