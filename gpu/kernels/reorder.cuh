#pragma once

#include "fibra/gpu/kernels/list_arguments.hpp"
#include "fibra/gpu/kernels/pack.cuh"

/// What comes before and after the sort that puts a tensor's entries in another order.
namespace fibra::gpu {

/// keys[k] is the key of entry `order[k]`. With `restart`, the order is first set to the entries'
/// own.
static __global__ void __launch_bounds__(kThreads)
    tupleKeyKernel(const __grid_constant__ TupleKey key, std::uint32_t* order, bool restart,
                   std::uint32_t* keys) {
  const unsigned k = blockIdx.x * kThreads + threadIdx.x;
  if (k >= key.entries) return;
  if (restart) order[k] = k;
  const std::uint32_t* index = key.indices + order[k];
  unsigned tuple = 0;
  for (unsigned mode = 0; mode < key.modes; ++mode, index += key.entries)
    tuple = tuple * key.lengths[mode] + __ldg(index);
  keys[k] = tuple;
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    reorderKernel(const T* from, const std::uint32_t* order, unsigned count, T* to) {
  const unsigned k = blockIdx.x * kThreads + threadIdx.x;
  if (k < count) to[k] = __ldg(from + __ldg(order + k));
}

/// The piece is padded to whole quads with zeros at the last entry's position.
template <class T>
__global__ void __launch_bounds__(kThreads)
    pieceKernel(const __grid_constant__ PieceArguments<T> args) {
  const unsigned pitch = (args.count + kQuad - 1) / kQuad * kQuad;
  const unsigned e = blockIdx.x * kThreads + threadIdx.x;
  if (e >= pitch) return;
  const unsigned source = __ldg(args.order + min(e, args.count - 1));
  args.toValues[e] = e < args.count ? __ldg(args.values + source) : T{0};
  for (unsigned k = 0; k < args.modes; ++k) {
    args.toIndices[k * pitch + e] =
        __ldg(args.indices + std::size_t{modeInPlace(k, args.target)} * args.entries + source);
  }
}

/// starts[row] is the number of the sorted keys that are below `row`, for rows up to `rows`.
static __global__ void __launch_bounds__(kThreads)
    rowStartsKernel(const std::uint32_t* keys, unsigned count, std::uint64_t rows,
                    std::uint32_t* starts) {
  forOwnItems(rows + 1, [&](std::uint64_t row) {
    unsigned low = 0;
    for (unsigned high = count; low < high;) {
      const unsigned middle = low + (high - low) / 2;
      if (__ldg(keys + middle) < row) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    starts[row] = low;
  });
}

}  // namespace fibra::gpu
