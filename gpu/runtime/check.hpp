#pragma once

#include <cuda_runtime.h>

#include <string>
#include <string_view>

#include "fibra/base/error.hpp"

namespace fibra::gpu {

/// `doing` continues "The GPU failed while …".
inline void check(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  throw DeviceFailure("The GPU failed while " + std::string(doing) + ": " +
                      cudaGetErrorString(status) + ".");
}

}  // namespace fibra::gpu
