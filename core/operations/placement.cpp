#include "fibra/operations/placement.hpp"

#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"

namespace fibra {
namespace {

Placement choose(const std::string& device, const Devices& devices,
                 const std::function<MemoryPlan(const Backend&)>& plan) {
  std::vector<std::string> warnings;
  const auto placeOn = [&](const BackendPtr& backend) {
    return Placement{backend, backend->description(), plan(*backend), warnings};
  };
  if (device == "cpu") return placeOn(devices.cpu());
  const GpuStatus& gpu = devices.gpu();
  if (device == "gpu") {
    if (!gpu.backend) throw Error(formatted("Cannot compute on a GPU: {}.", gpu.problem));
    return placeOn(gpu.backend);
  }
  if (gpu.failedSelfTest) warnings.push_back(formatted("Computing on the CPU: {}.", gpu.problem));
  try {
    if (gpu.backend) return placeOn(gpu.backend);
  } catch (const DoesNotFit& error) {
    warnings.push_back(
        formatted("Computing on the CPU, as the run does not fit the GPU. {}", error.what()));
  }
  return placeOn(devices.cpu());
}

}  // namespace

std::vector<Parameter> withDeviceParameters(std::vector<Parameter> own) {
  using enum ParameterType;
  own.insert(own.end(),
             {{.name = "device",
               .type = Choice,
               .label = "Device",
               .help = "Automatic takes a GPU if one works and the run fits it.",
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

Placement place(const Arguments& arguments, const Devices& devices,
                const std::function<MemoryPlan(const Backend&)>& plan) {
  Placement placement;
  withThreads(threadsOf(arguments), [&] {
    placement = choose(argument<std::string>(arguments, "device").value(), devices, plan);
  });
  return placement;
}

void warnOfUnknownCells(const Item& data, std::vector<std::string>& warnings) {
  if (data.dataFacts()->report.absentUnknown)
    warnings.push_back("The unknown cells of \"" + data.name + "\" are counted as zeros.");
}

void recordRun(Item& result, Profiler& profiler, const std::string& device) {
  TimelinePtr timeline = profiler.timeline();
  Profile profile = profiler.profile();
  profile.device = device;
  profile.singlePrecision = precisionOf(result.recipe.arguments) == Precision::Float32;
  result.setProfile(std::move(profile), std::move(timeline));
}

}  // namespace fibra
