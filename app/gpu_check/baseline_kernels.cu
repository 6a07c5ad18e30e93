#include "fibra/gpu/kernels/decode.cuh"
#include "fibra/gpu/runtime/launch.cuh"
#include "fibra/gpu_check/baseline_kernels.hpp"

namespace fibra::gpu {
namespace {

using Arguments = MttkrpArguments<double>;

/// Consecutive entries that a warp of the published kernel takes, 32 at a time.
constexpr unsigned kWarpEntries = 8 * kWarpSize;
constexpr unsigned kEmpty = 0xffffffffU;

__device__ double gather(const Arguments& args, unsigned mode, unsigned index, unsigned column) {
  return __ldg(args.modes[mode].factor + std::size_t{index} * args.stride + column);
}

__device__ void scatter(const Arguments& args, double* result, unsigned row, unsigned column,
                        double sum) {
  atomicAdd(result + std::size_t{row} * args.stride + resultColumn<double>(column, args.stride),
            sum);
}

/// A warp takes an entry, and its lanes the columns.
__global__ void __launch_bounds__(kThreads)
    plainAtomicKernel(const __grid_constant__ Arguments args, CoordinateView tensor) {
  for (std::uint64_t entry = std::uint64_t{blockIdx.x} * kWarps + threadIdx.x / kWarpSize;
       entry < tensor.entries; entry += std::uint64_t{gridDim.x} * kWarps) {
    const auto indexIn = [&](unsigned mode) {
      return __ldg(tensor.indices + args.modes[mode].position * tensor.entries + entry);
    };
    for (unsigned column = threadIdx.x % kWarpSize; column < args.rank; column += kWarpSize) {
      double product = __ldg(tensor.values + entry);
      for (unsigned mode = 1; mode < args.order; ++mode) {
        product *= gather(args, mode, indexIn(mode), column);
      }
      scatter(args, args.result, indexIn(0), column, product);
    }
  }
}

/// The shared memory of a block of one warp. The cache's rows follow it.
struct WarpMemory {
  double values[kWarpSize];
  unsigned indices[kMaxModes][kWarpSize];
  unsigned cachedRow[kWarpSize];
};

/// A lane decodes an entry; lanes with one output row find each other, and take adjacent slots.
__device__ void groupByRow(const Arguments& args, unsigned order, unsigned first, unsigned count) {
  WarpMemory& memory = *sharedMemory<WarpMemory>();
  const unsigned lane = threadIdx.x;
  const bool real = lane < count;
  const PackedEntry entry = real ? loadEntry(args.piece, first + lane) : PackedEntry{};
  const unsigned row = real ? decodeIndex(args, entry, 0) : kEmpty;
  const unsigned peers = __match_any_sync(kAllLanes, row);
  const unsigned leader = __ffs(peers) - 1;
  const unsigned size = __popc(peers);

  unsigned end = lane == leader ? size : 0;
  for (unsigned distance = 1; distance < kWarpSize; distance *= 2) {
    const unsigned below = __shfl_up_sync(kAllLanes, end, distance);
    end += lane >= distance ? below : 0;
  }
  const unsigned slot =
      __shfl_sync(kAllLanes, end, leader) - size + __popc(peers & ((1U << lane) - 1));
  if (!real) return;
  memory.values[slot] = __ldcs(args.piece.values + first + lane);
  memory.indices[0][slot] = row;
  for (unsigned mode = 1; mode < order; ++mode) {
    memory.indices[mode][slot] = decodeIndex(args, entry, mode);
  }
}

/// Moves a line of the cache to the private copy, and gives the line to `row`.
__device__ void replaceLine(const Arguments& args, double* copy, unsigned line, unsigned row) {
  auto* memory = sharedMemory<WarpMemory>();
  double* sums = reinterpret_cast<double*>(memory + 1) + line * args.rank;
  const unsigned old = memory->cachedRow[line];
  if (old == row) return;
  for (unsigned column = threadIdx.x; column < args.rank; column += kWarpSize) {
    if (old != kEmpty) scatter(args, copy, old, column, sums[column]);
    sums[column] = 0;
  }
  __syncwarp();
  if (threadIdx.x == 0) memory->cachedRow[line] = row;
  __syncwarp();
}

/// A lane takes a column, and sums each group in a register.
template <bool kHierarchical>
__device__ void sumGroups(const Arguments& args, unsigned order, unsigned count, double* copy) {
  auto* memory = sharedMemory<WarpMemory>();
  auto* cache = reinterpret_cast<double*>(memory + 1);
  for (unsigned begin = 0, end = 0; begin < count; begin = end) {
    const unsigned row = memory->indices[0][begin];
    while (end < count && memory->indices[0][end] == row) ++end;
    const unsigned line = kHierarchical ? row % args.cachedRows : 0;
    if constexpr (kHierarchical) replaceLine(args, copy, line, row);

    for (unsigned column = threadIdx.x; column < args.rank; column += kWarpSize) {
      double sum = 0;
      for (unsigned slot = begin; slot < end; ++slot) {
        double product = memory->values[slot];
        for (unsigned mode = 1; mode < order; ++mode) {
          product *= gather(args, mode, memory->indices[mode][slot], column);
        }
        sum += product;
      }
      if constexpr (kHierarchical) {
        cache[line * args.rank + column] += sum;
      } else {
        scatter(args, copy, row, column, sum);
      }
    }
  }
}

/// `kOrder` is 0 for the orders that have no kernel of their own.
template <unsigned kOrder, bool kHierarchical>
__global__ void __launch_bounds__(kWarpSize)
    publishedBlcoKernel(const __grid_constant__ Arguments args) {
  const unsigned order = kOrder == 0 ? args.order : kOrder;
  double* copy = args.result + blockIdx.x % args.copies * args.copyElements;
  sharedMemory<WarpMemory>()->cachedRow[threadIdx.x] = kEmpty;

  const unsigned entries = args.piece.entries;
  for (unsigned run = blockIdx.x * kWarpEntries; run < entries; run += gridDim.x * kWarpEntries) {
    for (unsigned first = run; first < min(run + kWarpEntries, entries); first += kWarpSize) {
      const unsigned count = min(kWarpSize, entries - first);
      groupByRow(args, order, first, count);
      __syncwarp();
      sumGroups<kHierarchical>(args, order, count, copy);
      __syncwarp();
    }
  }
  for (unsigned line = 0; kHierarchical && line < args.cachedRows; ++line) {
    replaceLine(args, copy, line, kEmpty);
  }
}

template <bool kHierarchical>
auto publishedKernelFor(unsigned order) {
  if (order == 3) return publishedBlcoKernel<3, kHierarchical>;
  if (order == 4) return publishedBlcoKernel<4, kHierarchical>;
  return publishedBlcoKernel<0, kHierarchical>;
}

/// A stream times only the launches that state their work.
std::uint64_t flopsOf(const Arguments& arguments, std::uint64_t entries) {
  return entries * arguments.order * arguments.rank;
}

}  // namespace

void launchPlainAtomic(Stream& stream, const Arguments& arguments, CoordinateView tensor) {
  launch(stream, {.name = "MTTKRP (plain atomic)", .flops = flopsOf(arguments, tensor.entries)},
         {.blocks = divideUp(tensor.entries, kWarps), .persistent = true}, plainAtomicKernel,
         arguments, tensor);
}

void launchPublishedBlco(Stream& stream, const Arguments& arguments) {
  const bool hierarchical = arguments.cachedRows > 0;
  const unsigned cacheBytes = sizeof(double) * arguments.cachedRows * arguments.rank;
  launch(stream,
         {.name = "MTTKRP (published BLCO)", .flops = flopsOf(arguments, arguments.piece.entries)},
         {.blocks = divideUp(arguments.piece.entries, kWarpEntries),
          .threads = kWarpSize,
          .sharedBytes = unsigned{sizeof(WarpMemory)} + cacheBytes,
          .persistent = hierarchical},
         hierarchical ? publishedKernelFor<true>(arguments.order)
                      : publishedKernelFor<false>(arguments.order),
         arguments);
}

}  // namespace fibra::gpu
