#pragma once

#include "fibra/gpu/kernels/method_arguments.hpp"
#include "fibra/gpu/kernels/stage.cuh"

/// HALS on tiles of rows in shared memory. A thread owns a row, and solves four columns at a time.
namespace fibra::gpu {

/// Four consecutive numbers.
template <bool kConstant, class T>
__device__ Pack<T, kQuad> loadFour(const T* address) {
  return loadOwnColumns<kConstant>(address, 0, 1);
}

/// Updates u's four columns from `first`. The whole warp reads the same couplings.
template <class T>
__device__ void descendFour(const HalsArguments<T>& args, T* u, const T* m, unsigned first) {
  const auto couplingsTo = [&](unsigned q) {
    return loadFour<true>(args.coupling + (q * args.stride + first));
  };
  auto best = loadFour<false>(m + first);
#pragma unroll
  for (unsigned j = 0; j < kQuad; ++j) {
    best.at[j] *= __ldg(args.scales + args.stride + first + j);
  }
#pragma unroll 1
  for (unsigned q = 0; q < args.stride; q += kQuad) {
    const auto others = loadFour<false>(u + q);
#pragma unroll
    for (unsigned i = 0; i < kQuad; ++i) {
      const auto couplings = couplingsTo(q + i);
      // Among the four, a column's present value counts only for those before it.
      for (unsigned j = 0; j < kQuad; ++j) {
        if (j < i || q != first) best.at[j] -= others.at[i] * couplings.at[j];
      }
    }
  }
#pragma unroll
  for (unsigned i = 0; i < kQuad; ++i) {
    const T value = best.at[i] > 0 ? best.at[i] : T{0};
    u[first + i] = value;
    const auto couplings = couplingsTo(first + i);
    for (unsigned j = i + 1; j < kQuad; ++j) best.at[j] -= value * couplings.at[j];
  }
}

/// Shared memory holds the tiles of U and M, and a sum for each thread or column.
template <class T>
__global__ void __launch_bounds__(kThreads, 2)
    halsKernel(const __grid_constant__ HalsArguments<T> args) {
  const unsigned pitch = sharedPitch<T>(args.stride);
  T* const u = sharedMemory<T>();
  T* const m = u + args.tileRows * pitch;
  auto* const products = reinterpret_cast<double*>(m + args.tileRows * pitch);

  // An item is a column of every `rowStep`-th row. One thread brings it, and takes it away.
  const unsigned rowStep = max(1U, blockDim.x / args.stride);
  const unsigned items = rowStep * args.stride;
  for (unsigned item = threadIdx.x; item < items; item += blockDim.x) products[item] = 0;

  for (std::uint64_t first = std::uint64_t{blockIdx.x} * args.tileRows; first < args.rows;
       first += std::uint64_t{gridDim.x} * args.tileRows) {
    const unsigned rows = min(args.tileRows, static_cast<unsigned>(args.rows - first));
    T* const factor = args.factor + first * args.stride;
    for (unsigned item = threadIdx.x; item < items; item += blockDim.x) {
      const unsigned column = item % args.stride;
      const T scale = __ldg(args.scales + column);
      const T* result = args.result + first * args.stride + resultColumn<T>(column, args.stride);
#pragma unroll 4
      for (unsigned row = item / args.stride; row < rows; row += rowStep) {
        u[row * pitch + column] = factor[row * args.stride + column] * scale;
        m[row * pitch + column] = __ldg(result + row * args.stride);
      }
    }
    __syncthreads();

    for (std::uint64_t sweep = 0; threadIdx.x < rows && sweep < args.sweeps; ++sweep) {
      for (unsigned column = 0; column < args.stride; column += kQuad) {
        descendFour(args, u + threadIdx.x * pitch, m + threadIdx.x * pitch, column);
      }
    }
    __syncthreads();

    for (unsigned item = threadIdx.x; item < items; item += blockDim.x) {
      const unsigned column = item % args.stride;
      T sum = 0;
      for (unsigned row = item / args.stride; row < rows; row += rowStep) {
        const T value = u[row * pitch + column];
        factor[row * args.stride + column] = value;
        sum += value * m[row * pitch + column];
      }
      products[item] += sum;
    }
  }

  __syncthreads();
  for (unsigned column = threadIdx.x; column < args.stride; column += blockDim.x) {
    double total = 0;
    for (unsigned item = column; item < items; item += args.stride) total += products[item];
    atomicAdd(args.innerProducts + column, total);
  }
}

}  // namespace fibra::gpu
