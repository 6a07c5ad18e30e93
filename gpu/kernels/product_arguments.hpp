#pragma once

#include "fibra/gpu/kernels/arguments.hpp"

/// What the host and the kernels of the matrix products must agree on.
namespace fibra::gpu {

/// What one group of lanes takes of a row: a segment of its regular part, the last with the
/// residue, or all of a short row.
struct alignas(16) Segment {
  std::uint64_t begin;
  std::uint32_t row;
  std::uint16_t length;
  std::uint16_t shared;  ///< 1 if the row has other segments.
};

/// Sparse rows on the device. The indices and values are padded to a multiple of four.
template <class T>
struct RowsView {
  const std::uint64_t* offsets;
  const std::uint32_t* indices;
  const T* values;
};

/// For SpMM and SDDMM. Dense rows are `stride` apart, and padded with zeros.
template <class T>
struct SparseArguments {
  RowsView<T> matrix;
  const Segment* segments;
  const std::uint32_t* sharedRows;
  const T* left;   ///< X
  const T* right;  ///< B or Y
  T* result;
  std::uint64_t items;  ///< Segments or rows, as the kernel takes them.
  std::uint32_t stride;
  std::uint8_t teamShift;   ///< 2 to this power of lanes share an entry, each with its columns.
  std::uint8_t groupShift;  ///< 2 to this power of lanes, in teams, share a segment or a row.
  bool adds;                ///< SpMM adds to the result.
  bool scales;              ///< SDDMM multiplies by the matrix's values.
  bool wholeRows;           ///< There are no segments: the residue kernel takes every row.
};

/// Consecutive rows that a group takes where rows are very short.
inline constexpr unsigned kShortRowsPerGroup = 4;

/// The packs of a dense tile that a thread holds in registers on their way to shared memory.
inline constexpr unsigned kStageDepth = 8;
/// The packs of each row of A that TSM2 and the tiled kernel take at a time.
inline constexpr unsigned kChunkPacks = 16;

/// Rows are padded with zeros to whole packs. Those of the result are as long as those of B.
template <class T>
struct DenseArguments {
  const T* a;
  const T* b;
  T* result;
  std::uint64_t rows;  ///< Of the result.
  std::uint64_t inner;
  std::uint64_t aStride;
  std::uint64_t bStride;
  std::uint32_t tileRows;     ///< Of a thread block's tile of the result.
  std::uint32_t quads;        ///< The tile's columns, in fours.
  std::uint32_t columnTiles;  ///< Across the result.
  std::uint32_t chunk;        ///< The part of the inner dimension that is staged at a time.
  bool adds;                  ///< To the result, atomically.
};

/// Between the rows of A in shared memory: an odd number of packs, so that rows differ in banks.
template <class T>
FIBRA_HOST_DEVICE constexpr unsigned sharedPitch(unsigned columns) {
  return (columns / kPackSize<T> | 1) * kPackSize<T>;
}

/// For the rows of one bin of an SpGEMM. The symbolic pass reads no values.
template <class T>
struct SpgemmArguments {
  RowsView<T> a;
  RowsView<T> b;
  const std::uint32_t* rows;
  std::uint64_t rowCount;
  std::uint32_t* counts;  ///< What the symbolic pass adds to.
  const std::uint64_t* offsets;
  std::uint32_t* indices;
  T* values;
  std::uint32_t tableSize;  ///< The slots of a row's hash table, or the words of its bitmap.
  std::uint32_t lanes;      ///< Threads that share a row.
  std::uint32_t teamWidth;  ///< Of those, the fewest that share a row of B.
};

/// An entry of a masked SpGEMM's mask: a row of X and a row of Y.
struct alignas(8) RowPair {
  std::uint32_t left;
  std::uint32_t right;
};

template <class T>
struct MaskedArguments {
  RowsView<T> x;
  RowsView<T> y;
  const RowPair* pairs;
  /// For each pair. Only rows that share no column give −0, which adding to another sum leaves it
  /// as it is. So parts of rows can be added up, and still tell whether there was a term.
  T* sums;
  std::uint64_t pairCount;
  std::uint32_t lanes;  ///< Threads that share a pair: a power of two, up to a warp.
};

}  // namespace fibra::gpu
