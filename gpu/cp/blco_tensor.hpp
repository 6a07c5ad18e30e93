#pragma once

#include <memory>

#include "fibra/gpu/cp/device_tensor.hpp"
#include "fibra/gpu/cp/plan.hpp"

namespace fibra::gpu {

/// Allocates room for BLCO pieces: those that the plan keeps resident, and slots for the others.
template <class T>
std::unique_ptr<DeviceTensor<T>> makeBlcoTensor(const Plan& plan, const Device& device,
                                                Trace* trace);

}  // namespace fibra::gpu
