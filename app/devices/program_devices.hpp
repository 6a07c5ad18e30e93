#pragma once

#include <memory>

#include "fibra/operations/devices/devices.hpp"

namespace fibra {

/// The tuned CPU back end, and the GPU back end that this program is linked with.
std::shared_ptr<const Devices> programDevices();

}  // namespace fibra
