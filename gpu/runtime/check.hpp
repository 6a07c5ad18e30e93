#pragma once

#include <cuda_runtime.h>

#include <string>
#include <string_view>

#include "fibra/base/error.hpp"

namespace fibra::gpu {

/// `doing` continues "The GPU failed while …".
inline void check(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  const std::string text =
      "The GPU failed while " + std::string(doing) + ": " + cudaGetErrorString(status) + ".";
  // Loading a kernel and making a stream take memory too, and a full card is not a faulty one.
  if (status == cudaErrorMemoryAllocation) throw DoesNotFit(text);
  throw DeviceFailure(text);
}

}  // namespace fibra::gpu
