#pragma once

#include <memory>

#include "fibra/gpu/cp/device_tensor.hpp"
#include "fibra/gpu/cp/plan.hpp"

namespace fibra::gpu {

/// Allocates the lists of `plan.lists`, and the room to sort them, which loading frees.
template <class T>
std::unique_ptr<DeviceTensor<T>> makeListTensor(const Plan& plan, Trace* trace);

}  // namespace fibra::gpu
