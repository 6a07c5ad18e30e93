#pragma once

#include "fibra/base/profile.hpp"
#include "fibra/gpu/runtime/device.hpp"

namespace fibra::gpu {

/// Each is the median of a few runs. Throws `DoesNotFit`.
Ceilings measureCeilings(const Device& device);

}  // namespace fibra::gpu
