#pragma once

#include "fibra/gpu/kernels/decode.cuh"
#include "fibra/gpu/kernels/scan.cuh"

/// The scheduling half of MTTKRP: a thread block decodes a tile and groups it by output row.
namespace fibra::gpu {

/// The row of the entries that pad a tile. No index reaches it.
inline constexpr unsigned kNoRow = 0xffffffffU;

/// A view of shared memory, `tileBytes` long.
template <class T>
struct Tile {
  T* values;
  unsigned* counters;
  unsigned* warpTotals;
  unsigned* indices;  ///< `kTileEntries` for each of the arguments' modes, the rows first.

  __device__ Tile()
      : values(sharedMemory<T>()),
        counters(reinterpret_cast<unsigned*>(values + kTileEntries)),
        warpTotals(counters + kTileEntries),
        indices(warpTotals + kWarps) {}
};

/// Replaces each counter by the sum of those before it.
template <class T>
__device__ void scanCounters(const Tile<T>& tile) {
  unsigned* mine = tile.counters + kEntriesPerThread * threadIdx.x;
  const auto counts = load<kEntriesPerThread>(mine);
  const unsigned total = counts.at[0] + counts.at[1] + counts.at[2] + counts.at[3];
  unsigned running = sumBefore(total, tile.warpTotals);
  Pack<unsigned, kEntriesPerThread> starts;
  for (unsigned k = 0; k < kEntriesPerThread; ++k) {
    starts.at[k] = running;
    running += counts.at[k];
  }
  store(mine, starts);
}

/// Fills the tile with `count` entries from `first`, by a counting sort on the row's low bits.
/// Neighbours in BLCO's order have nearby rows, so a bucket seldom holds two rows; when it does,
/// their entries mingle, which costs atomics and is still right.
template <class T>
__device__ void sortTile(const MttkrpArguments<T>& args, const Tile<T>& tile, unsigned first,
                         unsigned count) {
  PackedEntry entries[kEntriesPerThread] = {};
  T values[kEntriesPerThread] = {};
  unsigned rows[kEntriesPerThread];
  unsigned slots[kEntriesPerThread];

  // Load. Padding keeps its own slot, behind the real entries.
  store(tile.counters + kEntriesPerThread * threadIdx.x, Pack<unsigned, kEntriesPerThread>{});
#pragma unroll
  for (unsigned k = 0; k < kEntriesPerThread; ++k) {
    slots[k] = k * kThreads + threadIdx.x;
    if (slots[k] < count) {
      entries[k] = loadEntry(args.piece, first + slots[k]);
      values[k] = __ldcs(args.piece.values + first + slots[k]);
    }
  }
  __syncthreads();  // Also: everyone has finished with the previous tile.

  // Count, and take a place within the bucket.
#pragma unroll
  for (unsigned k = 0; k < kEntriesPerThread; ++k) {
    rows[k] = slots[k] < count ? decodeIndex(args, entries[k], 0) : kNoRow;
    if (rows[k] != kNoRow) slots[k] = atomicAdd(tile.counters + rows[k] % kTileEntries, 1U);
  }
  __syncthreads();
  scanCounters(tile);
  __syncthreads();

  // Scatter. Padding decodes to the first block's base, which lies within the factors.
#pragma unroll
  for (unsigned k = 0; k < kEntriesPerThread; ++k) {
    if (rows[k] != kNoRow) slots[k] += tile.counters[rows[k] % kTileEntries];
    tile.values[slots[k]] = values[k];
    tile.indices[slots[k]] = rows[k];
  }
#pragma unroll 1
  for (unsigned mode = 1; mode < args.order; ++mode) {
#pragma unroll
    for (unsigned k = 0; k < kEntriesPerThread; ++k) {
      tile.indices[mode * kTileEntries + slots[k]] = decodeIndex(args, entries[k], mode);
    }
  }
  __syncthreads();
}

}  // namespace fibra::gpu
