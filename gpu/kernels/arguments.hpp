#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define FIBRA_HOST_DEVICE __host__ __device__
#else
#define FIBRA_HOST_DEVICE
#endif

/// What the host and the kernels must agree on: tuning numbers, layouts and arguments.
namespace fibra::gpu {

inline constexpr unsigned kWarpSize = 32;
inline constexpr unsigned kThreads = 256;  ///< In a thread block, for every kernel.
inline constexpr unsigned kWarps = kThreads / kWarpSize;
inline constexpr unsigned kMaxModes = 8;

inline constexpr unsigned kEntriesPerThread = 4;
/// The entries that a thread block groups by output row at a time.
inline constexpr unsigned kTileEntries = kThreads * kEntriesPerThread;
inline constexpr unsigned kMaxTeamWidth = 16;         ///< Lanes that share one entry.
inline constexpr unsigned kRowCacheBytes = 24 << 10;  ///< Output rows kept in shared memory.
inline constexpr unsigned kMaxPrivateCopies = 8;

/// The dense kernels keep 4 × 4 sums in a thread. Four columns are a quad.
inline constexpr unsigned kQuad = 4;
inline constexpr unsigned kMaxPanelQuads = 16;  ///< A wider update is cut into panels of columns.

/// The numbers in one 16-byte load.
template <class T>
inline constexpr unsigned kPackSize = 16 / sizeof(T);

/// Where a column lies in a row of an MTTKRP result. A lane sums one pack of columns and adds them
/// one at a time, so element j of all packs lies together and a team's atomics fill whole sectors.
template <class T>
FIBRA_HOST_DEVICE constexpr unsigned resultColumn(unsigned column, unsigned stride) {
  return column % kPackSize<T> * (stride / kPackSize<T>)+column / kPackSize<T>;
}

/// The mode in place k of a copy that is sorted by `target`, which comes first.
FIBRA_HOST_DEVICE constexpr unsigned modeInPlace(unsigned k, unsigned target) {
  return k == 0 ? target : k - (k <= target ? 1 : 0);
}

/// The BLCO blocks of 32 consecutive entries: entry j is in block
/// `blockBefore` + the number of bits of `starts` from 0 to j, modulo 2³².
struct alignas(8) BlockMarks {
  std::uint32_t blockBefore;
  std::uint32_t starts;
};

/// A run of BLCO entries on the device.
template <class T>
struct PieceView {
  const std::uint64_t* words;
  const T* values;
  const BlockMarks* marks;     ///< Null when the keys fit a word; so is `bases`.
  const std::uint32_t* bases;  ///< For each block, the high bits of each mode.
  std::uint32_t entries;
};

/// index = (word >> shift) & mask | the block's base at `position`
template <class T>
struct ModeView {
  const T* factor;
  std::uint32_t position;
  std::uint32_t shift;
  std::uint32_t mask;
};

template <class T>
struct MttkrpArguments {
  PieceView<T> piece;
  ModeView<T> modes[kMaxModes];  ///< The target comes first.
  T* result;                     ///< `copies` of `copyElements` each, laid out by `resultColumn`.
  std::uint64_t copyElements;
  std::uint32_t copies;
  std::uint32_t cachedRows;  ///< The first rows are summed in shared memory.
  std::uint32_t order;
  std::uint32_t rank;
  std::uint32_t stride;  ///< Between rows: the rank, padded with zeros to whole quads.
  std::uint32_t teamWidth;
};

/// Shared memory for a tile: values, indices, a counter for each bucket and a total for each warp.
FIBRA_HOST_DEVICE constexpr unsigned tileBytes(unsigned order, unsigned valueBytes) {
  return kTileEntries * (valueBytes + 4 * order + 4) + 4 * kWarps;
}

template <class T>
struct UpdateArguments {
  const T* result;
  const T* transform;  ///< Square, padded with zeros to whole panels.
  T* factor;
  double* gram;  ///< stride × stride; the upper triangle is added to.
  double* innerProducts;
  std::uint32_t rows;
  std::uint32_t tiles;  ///< Of rows.
  std::uint32_t stride;
  std::uint32_t panelQuads;
};

}  // namespace fibra::gpu
