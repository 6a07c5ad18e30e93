#pragma once

#include "fibra/gpu/kernels/pack.cuh"
#include "fibra/gpu/kernels/product_arguments.hpp"

/// SpGEMM for short and medium rows: a group of threads sums a row in a hash table in shared
/// memory. The host's bins keep every table under three quarters full.
namespace fibra::gpu {

/// Sorts behind every column. A matrix that has this column goes to the bitmap kernel.
inline constexpr unsigned kFreeSlot = 0xffffffffU;

/// Calls `visit(entry of A, row of B, member, team width)` for the entries of the row that fall to
/// this lane's team. Teams are wider where the row has too few entries to occupy them all.
template <class T, class Visit>
__device__ void forEachRowOfB(const SpgemmArguments<T>& args, unsigned row, unsigned lane,
                              Visit visit) {
  const std::uint64_t begin = __ldg(args.a.offsets + row);
  const std::uint64_t end = __ldg(args.a.offsets + row + 1);
  unsigned width = args.teamWidth;
  while (width < args.lanes && (end - begin) * 2 * width <= args.lanes) width *= 2;
  for (std::uint64_t e = begin + lane / width; e < end; e += args.lanes / width) {
    visit(e, std::uint64_t{__ldg(args.a.indices + e)}, lane % width, width);
  }
}

/// A group is the whole thread block, or up to a warp of it.
inline __device__ void syncGroup(unsigned lanes) {
  if (lanes > kWarpSize) return __syncthreads();
  __syncwarp(lanesAround(lanes));
}

/// Adds up the group's counts in the row's, with one atomic for each warp.
inline __device__ void addCount(std::uint32_t* total, unsigned count, unsigned lanes) {
  const unsigned width = min(lanes, kWarpSize);
  for (unsigned distance = 1; distance < width; distance *= 2) {
    count += __shfl_xor_sync(lanesAround(width), count, distance);
  }
  if (threadIdx.x % width == 0) atomicAdd(total, count);
}

/// Bitonic, by column. `slots` is a power of two.
template <class T>
__device__ void sortTable(unsigned* keys, T* sums, unsigned slots, unsigned lane, unsigned lanes) {
  for (unsigned size = 2; size <= slots; size *= 2) {
    for (unsigned distance = size / 2; distance > 0; distance /= 2) {
      for (unsigned pair = lane; pair < slots / 2; pair += lanes) {
        const unsigned low = 2 * pair - (pair & (distance - 1));
        const unsigned high = low + distance;
        const unsigned lowKey = keys[low];
        const unsigned highKey = keys[high];
        if (lowKey == highKey || (lowKey < highKey) == ((low & size) == 0)) continue;
        const T lowSum = sums[low];
        keys[low] = highKey;
        keys[high] = lowKey;
        sums[low] = sums[high];
        sums[high] = lowSum;
      }
      syncGroup(lanes);
    }
  }
}

template <class T, bool kNumeric>
__global__ void __launch_bounds__(kThreads)
    hashRowsKernel(const __grid_constant__ SpgemmArguments<T> args) {
  const unsigned groups = blockDim.x / args.lanes;
  const unsigned group = threadIdx.x / args.lanes;
  const unsigned lane = threadIdx.x % args.lanes;
  const std::uint64_t item = std::uint64_t{blockIdx.x} * groups + group;
  if (item >= args.rowCount) return;
  const unsigned row = __ldg(args.rows + item);
  unsigned* const keys = sharedMemory<unsigned>() + group * args.tableSize;
  T* const sums = reinterpret_cast<T*>(sharedMemory<unsigned>() + groups * args.tableSize) +
                  group * args.tableSize;

  for (unsigned slot = lane; slot < args.tableSize; slot += args.lanes) {
    keys[slot] = kFreeSlot;
    if (kNumeric) sums[slot] = 0;
  }
  syncGroup(args.lanes);

  // The top bits of a product with 2³² / the golden ratio scatter any stride of columns.
  const unsigned shift = 33 - __ffs(args.tableSize);
  unsigned count = 0;
  forEachRowOfB(args, row, lane,
                [&](std::uint64_t e, std::uint64_t k, unsigned member, unsigned width) {
                  const T scale = kNumeric ? __ldg(args.a.values + e) : 0;
                  const std::uint64_t end = __ldg(args.b.offsets + k + 1);
                  for (std::uint64_t f = __ldg(args.b.offsets + k) + member; f < end; f += width) {
                    const unsigned column = __ldg(args.b.indices + f);
                    const T product = kNumeric ? scale * __ldg(args.b.values + f) : 0;
                    unsigned slot = column * 0x9e3779b1U >> shift;
                    unsigned found = atomicCAS(keys + slot, kFreeSlot, column);
                    while (found != kFreeSlot && found != column) {
                      slot = (slot + 1) & (args.tableSize - 1);
                      found = atomicCAS(keys + slot, kFreeSlot, column);
                    }
                    count += found == kFreeSlot ? 1 : 0;
                    if (kNumeric) atomicAdd(sums + slot, product);
                  }
                });
  if constexpr (kNumeric) {
    syncGroup(args.lanes);
    sortTable(keys, sums, args.tableSize, lane, args.lanes);
    const std::uint64_t first = __ldg(args.offsets + row);
    const auto length = static_cast<unsigned>(__ldg(args.offsets + row + 1) - first);
    for (unsigned slot = lane; slot < length; slot += args.lanes) {
      args.indices[first + slot] = keys[slot];
      args.values[first + slot] = sums[slot];
    }
  } else {
    addCount(args.counts + row, count, args.lanes);
  }
}

}  // namespace fibra::gpu
