#pragma once

#include "fibra/gpu/kernels/pack.cuh"

/// Copies within the device, between a kept array and the form in which a product reads it.
namespace fibra::gpu {

/// Rows are cut, or padded with zeros, to the other stride.
template <class T>
__global__ void __launch_bounds__(kThreads)
    copyRowsKernel(T* to, std::uint64_t toStride, const T* from, std::uint64_t fromStride,
                   std::uint64_t rows) {
  forOwnItems(rows * toStride, [&](std::uint64_t k) {
    const std::uint64_t column = k % toStride;
    to[k] = column < fromStride ? __ldg(from + k / toStride * fromStride + column) : T{0};
  });
}

/// Adds `shift`, modulo 2⁶⁴.
template <class T>
__global__ void __launch_bounds__(kThreads)
    copyShiftedKernel(T* to, const T* from, std::uint64_t count, T shift) {
  forOwnItems(count, [&](std::uint64_t k) { to[k] = __ldg(from + k) + shift; });
}

}  // namespace fibra::gpu
