#pragma once

#include "fibra/base/profiler.hpp"
#include "fibra/operations/devices/devices.hpp"
#include "fibra/operations/parameter.hpp"
#include "fibra/project/item.hpp"

/// What all operations that compute have in common.
namespace fibra {

/// `own`, and then device, precision, threads and memory-limit.
std::vector<Parameter> withDeviceParameters(std::vector<Parameter> own);
Precision precisionOf(const Arguments& arguments);

/// Where a run would compute, and in how much memory.
struct Placement {
  BackendPtr backend;
  std::string device;  ///< The back end's description, with the threads asked for.
  MemoryPlan memory;
  std::vector<std::string> warnings;  ///< Such as why `auto` passed over the GPU.
  DeviceReason reason{};
  BackendPtr standby{};  ///< The CPU, if it was `auto` that chose the GPU.
};

/// The reason for a device that the arguments name.
inline constexpr const char* kAskedFor = "as asked";
/// The device, and in brackets why `auto` chose it.
std::string withReason(const std::string& device, const DeviceReason& reason);

/// Follows the device argument. `plan` throws `DoesNotFit` for a device that is too small. `work`
/// is called only for `auto`, once `plan` has found no mistake.
Placement place(const Arguments& arguments, const Devices& devices,
                const std::function<MemoryPlan(const Backend&)>& plan,
                const std::function<Work()>& work);

/// Calls `run` with the back end. If that fails where there is a standby, `run` is called again
/// with the standby, and the placement says so.
void runPlaced(Placement& placement, const std::function<void(const Backend&)>& run);

/// Gives a result the profile of its run.
void recordRun(Item& result, Profiler& profiler, const std::string& device,
               const DeviceReason& reason = {});

}  // namespace fibra
