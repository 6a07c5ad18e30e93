#pragma once

#include <span>

#include "fibra/compute/device_choice.hpp"
#include "fibra/operations/devices/devices.hpp"

/// What `--device` does.
namespace fibra {

/// The GPU, if it would end sooner when each of the steps runs where it is quicker. It is opened
/// only if some card could, with its start-up counted. A GPU that fails adds to the warnings.
DeviceChoice chooseDevice(const Devices& devices, std::span<const Work> steps,
                          std::optional<std::uint64_t> memoryLimit,
                          std::vector<std::string>& warnings);

/// For `--device gpu`. Throws an `Error` that says why there is none.
BackendPtr requireGpu(const Devices& devices);

/// Whether `chooseDevice` would open the GPU.
bool mayGainFromGpu(const Devices& devices, const Work& work);

}  // namespace fibra
