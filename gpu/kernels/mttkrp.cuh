#pragma once

#include "fibra/gpu/kernels/tile_sort.cuh"

/// The arithmetic half of MTTKRP. A team of lanes walks its share of a sorted tile; each lane holds
/// one pack of columns, sums in registers while the row stays the same, and then adds atomically.
namespace fibra::gpu {

/// Entries whose factor rows are in flight together.
inline constexpr unsigned kStep = 4;

/// One lane's columns of the row that it is summing.
template <class T>
struct RowSum {
  unsigned row = kNoRow;
  Pack<T, kPackSize<T>> sum{};
};

/// Where sums go: this thread block's copy of the result, or its cache of the first rows.
template <class T, bool kHierarchical>
struct RowSink {
  T* copy;
  T* cache;

  __device__ void add(const MttkrpArguments<T>& args, const RowSum<T>& run, unsigned pack) const {
    if (run.row == kNoRow) return;
    // Two branches, so that each atomic knows its address space.
    if (kHierarchical && run.row < args.cachedRows) {
      addPack(args, cache + run.row * args.stride, run, pack);
    } else {
      addPack(args, copy + std::size_t{run.row} * args.stride, run, pack);
    }
  }

  static __device__ void addPack(const MttkrpArguments<T>& args, T* row, const RowSum<T>& run,
                                 unsigned pack) {
    const unsigned plane = args.stride / kPackSize<T>;
#pragma unroll
    for (unsigned j = 0; j < kPackSize<T>; ++j) {
      if (pack * kPackSize<T> + j < args.rank) atomicAdd(row + (j * plane + pack), run.sum.at[j]);
    }
  }
};

/// products[k] = value · Π over the modes from `firstMode` of their rows, for the entries from
/// `slot`.
template <class T>
__device__ void multiplyRows(const MttkrpArguments<T>& args, const Tile<T>& tile, unsigned slot,
                             unsigned pack, Pack<T, kPackSize<T>> (&products)[kStep],
                             unsigned firstMode = 1) {
  constexpr unsigned kSize = kPackSize<T>;
#pragma unroll
  for (unsigned k = 0; k < kStep; k += kSize) {
    const auto values = load<kSize>(tile.values + slot + k);
    for (unsigned i = 0; i < kSize; ++i) {
      for (T& product : products[k + i].at) product = values.at[i];
    }
  }
#pragma unroll 1
  for (unsigned mode = firstMode; mode < args.order; ++mode) {
    const auto indices = load<kStep>(tile.indices + mode * kTileEntries + slot);
    const T* columns = args.modes[mode].factor + pack * kSize;
#pragma unroll
    for (unsigned k = 0; k < kStep; ++k) {
      const auto row = loadConstant<kSize>(columns + std::size_t{indices.at[k]} * args.stride);
      for (unsigned j = 0; j < kSize; ++j) products[k].at[j] *= row.at[j];
    }
  }
}

/// Neighbouring teams that ended on the same row hand their sums to the first of them, and are left
/// with no row. A long run then costs a warp one atomic, however narrow its teams are.
template <class T>
__device__ void mergeTeams(RowSum<T>& run, unsigned teamWidth) {
  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned member = lane % teamWidth;
  const unsigned rowBefore = __shfl_up_sync(kAllLanes, run.row, teamWidth);
  const bool leads = lane < teamWidth || rowBefore != run.row;
  // A team's first lane speaks for it: the others may have no columns in this round.
  const unsigned laterLeaders = __ballot_sync(kAllLanes, leads && member == 0) >> lane >> 1;
  const unsigned reach = laterLeaders == 0 ? kWarpSize - lane : __ffs(laterLeaders);
  for (unsigned distance = teamWidth; distance < kWarpSize; distance *= 2) {
    for (T& sum : run.sum.at) {
      const T later = __shfl_down_sync(kAllLanes, sum, distance);
      if (distance < reach) sum += later;
    }
  }
  if (!leads) run.row = kNoRow;
}

/// The slots of a tile that this thread's team sums. A lane that is left over has none.
struct TeamShare {
  unsigned begin;
  unsigned end;

  __device__ TeamShare(unsigned teamWidth, unsigned count) {
    const unsigned inWarp = threadIdx.x % kWarpSize / teamWidth;
    const unsigned teamsPerWarp = kWarpSize / teamWidth;
    const unsigned team = threadIdx.x / kWarpSize * teamsPerWarp + inWarp;
    const unsigned steps = (count + kStep - 1) / kStep;
    begin = team * steps / (kWarps * teamsPerWarp) * kStep;
    end = inWarp < teamsPerWarp ? (team + 1) * steps / (kWarps * teamsPerWarp) * kStep : begin;
  }
};

template <class T, bool kHierarchical>
__device__ void sumTile(const MttkrpArguments<T>& args, const Tile<T>& tile, unsigned count,
                        const RowSink<T, kHierarchical>& sink) {
  const unsigned lane = threadIdx.x % kWarpSize;
  const TeamShare share(args.teamWidth, count);
  const unsigned packs = (args.rank + kPackSize<T> - 1) / kPackSize<T>;

  for (unsigned firstPack = 0; firstPack < packs; firstPack += args.teamWidth) {
    const unsigned pack = firstPack + lane % args.teamWidth;
    RowSum<T> run;
    for (unsigned slot = share.begin; pack < packs && slot < share.end; slot += kStep) {
      Pack<T, kPackSize<T>> products[kStep];
      multiplyRows(args, tile, slot, pack, products);
      const auto rows = load<kStep>(tile.indices + slot);
#pragma unroll
      for (unsigned k = 0; k < kStep; ++k) {
        if (rows.at[k] != run.row) {
          sink.add(args, run, pack);
          run = {rows.at[k], {}};
        }
        for (unsigned j = 0; j < kPackSize<T>; ++j) run.sum.at[j] += products[k].at[j];
      }
    }
    mergeTeams(run, args.teamWidth);
    sink.add(args, run, pack);
  }
}

/// Adds a piece's share to the result. Other launches may be adding to it at the same time.
template <class T, bool kHierarchical>
__global__ void __launch_bounds__(kThreads, 4)
    mttkrpKernel(const __grid_constant__ MttkrpArguments<T> args) {
  const Tile<T> tile;
  RowSink<T, kHierarchical> sink{args.result, nullptr};
  const unsigned cachedElements = args.cachedRows * args.stride;
  if constexpr (kHierarchical) {
    sink.copy += blockIdx.x % args.copies * args.copyElements;
    sink.cache = reinterpret_cast<T*>(sharedBytes + tileBytes(args.order, sizeof(T)));
    for (unsigned i = threadIdx.x; i < cachedElements; i += kThreads) sink.cache[i] = 0;
  }

  const unsigned entries = args.piece.entries;
  for (unsigned first = blockIdx.x * kTileEntries; first < entries;
       first += gridDim.x * kTileEntries) {
    const unsigned count = min(kTileEntries, entries - first);
    sortTile(args, tile, first, count);
    sumTile(args, tile, count, sink);
  }

  if constexpr (kHierarchical) {
    __syncthreads();
    for (unsigned i = threadIdx.x; i < cachedElements; i += kThreads) {
      if (sink.cache[i] != 0) atomicAdd(sink.copy + i, sink.cache[i]);
    }
  }
}

/// Adds the later copies to the first.
template <class T>
__global__ void __launch_bounds__(kThreads)
    addCopiesKernel(T* result, std::uint64_t copyElements, unsigned copies) {
  for (std::uint64_t i = std::uint64_t{blockIdx.x} * kThreads + threadIdx.x; i < copyElements;
       i += std::uint64_t{gridDim.x} * kThreads) {
    double sum = 0;
    for (unsigned copy = 0; copy < copies; ++copy) sum += result[copy * copyElements + i];
    result[i] = static_cast<T>(sum);
  }
}

}  // namespace fibra::gpu
