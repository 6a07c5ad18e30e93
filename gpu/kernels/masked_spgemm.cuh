#pragma once

#include "fibra/gpu/kernels/pack.cuh"
#include "fibra/gpu/kernels/product_arguments.hpp"

/// Masked SpGEMM: a group of lanes walks the shorter of two sparse rows, and searches the longer.
namespace fibra::gpu {

/// What is left of a sparse row.
template <class T>
struct RowRest {
  const std::uint32_t* indices;
  const T* values;
  std::uint32_t length;

  __device__ RowRest(const RowsView<T>& matrix, std::uint32_t row) {
    const std::uint64_t first = __ldg(matrix.offsets + row);
    indices = matrix.indices + first;
    values = matrix.values + first;
    length = static_cast<std::uint32_t>(__ldg(matrix.offsets + row + 1) - first);
  }

  __device__ void drop(std::uint32_t count) {
    indices += count;
    values += count;
    length -= count;
  }

  /// Drops the entries before `column`, and tells whether that is the next.
  __device__ bool seek(std::uint32_t column) {
    std::uint32_t low = 0;
    for (std::uint32_t high = length; low < high;) {
      const std::uint32_t middle = low + (high - low) / 2;
      const bool before = __ldg(indices + middle) < column;
      low = before ? middle + 1 : low;
      high = before ? high : middle;
    }
    drop(low);
    return length > 0 && __ldg(indices) == column;
  }
};

template <class T>
__global__ void __launch_bounds__(kThreads)
    maskedDotKernel(const __grid_constant__ MaskedArguments<T> args) {
  const unsigned lane = threadIdx.x % args.lanes;
  const std::uint64_t item =
      std::uint64_t{blockIdx.x} * (kThreads / args.lanes) + threadIdx.x / args.lanes;
  if (item >= args.pairCount) return;
  const RowRest<T> left(args.x, __ldg(&args.pairs[item].left));
  const RowRest<T> right(args.y, __ldg(&args.pairs[item].right));
  const RowRest<T> shorter = left.length <= right.length ? left : right;
  RowRest<T> longer = left.length <= right.length ? right : left;

  // Neighbouring lanes take neighbouring entries, so their searches begin with the same loads.
  T sum = 0;
  bool shared = false;
  for (std::uint64_t e = lane; e < shorter.length && longer.length > 0; e += args.lanes) {
    if (!longer.seek(__ldg(shorter.indices + e))) continue;
    sum += __ldg(shorter.values + e) * __ldg(longer.values);
    shared = true;
  }

  const unsigned group = lanesAround(args.lanes);
  if ((__ballot_sync(group, shared) & group) == 0) {
    sum = -T{0};
  } else {
    for (unsigned distance = 1; distance < args.lanes; distance *= 2) {
      sum += __shfl_xor_sync(group, sum, distance);
    }
    sum += T{0};  // A sum that has underflowed to −0 becomes 0.
  }
  if (lane == 0) __stcs(args.sums + item, sum);
}

}  // namespace fibra::gpu
