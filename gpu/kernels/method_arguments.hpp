#pragma once

#include "fibra/gpu/kernels/arguments.hpp"

/// What the host and the kernels of non-negative CP, Poisson CP, the row solves and Tucker must
/// agree on.
namespace fibra::gpu {

/// The most entries in a part of a row, for the row solves and for Tucker.
inline constexpr unsigned kSolvePartEntries = 512;
inline constexpr unsigned kTuckerPartEntries = 128;

/// Entries of one row, within a piece.
struct alignas(8) RowPart {
  std::uint32_t begin;
  std::uint16_t length;  ///< With 0 it stands for the end of a row of several parts.
  std::uint16_t shared;  ///< 0 if it is the whole row. Else 1 + the slot where the row's sums meet.
};

/// A run of entries, sorted by the target mode, with the factors. The target comes first, and then
/// the other modes in their order.
template <class T>
struct SortedView {
  const T* values;               ///< Padded to `pitch` with zeros.
  const std::uint32_t* indices;  ///< For each mode `pitch` of them, padded with the last.
  const T* factors[kMaxModes];
  std::uint32_t ranks[kMaxModes];
  std::uint32_t entries;
  std::uint32_t rows;  ///< Of the target, that have entries here.
  std::uint32_t order;

  FIBRA_HOST_DEVICE unsigned pitch() const { return (entries + kQuad - 1) / kQuad * kQuad; }
  FIBRA_HOST_DEVICE unsigned quads(unsigned k = 0) const { return (ranks[k] + kQuad - 1) / kQuad; }
};

/// How the kernels that evaluate the model divide a piece.
struct EntryTeams {
  std::uint32_t width;       ///< Lanes that share an entry: a power of two from 4 to 32.
  std::uint32_t runEntries;  ///< Consecutive entries for each team; a multiple of four.
};

/// One of CP-APR's inner iterations does nothing if the violation before it met the tolerance.
struct Gate {
  const double* violation = nullptr;  ///< Null lets it run.
  double tolerance = 0;
};

/// A group of lanes stages so many entries' rows at a time, for a row solve.
inline constexpr unsigned kSolveChunk = 16;

/// A row's normal equations are G's lower triangle, row by row, and then b.
FIBRA_HOST_DEVICE constexpr unsigned equationCells(unsigned rank) { return rank * (rank + 3) / 2; }

/// The doubles of shared memory for a group: the equations, and the staged rows with their values.
FIBRA_HOST_DEVICE constexpr unsigned solveCells(unsigned rank) {
  return (equationCells(rank) + 1) / 2 * 2 + kSolveChunk * ((rank + kQuad - 1) / kQuad * kQuad + 2);
}

template <class T>
struct SolveArguments {
  SortedView<T> piece;
  const RowPart* parts;
  T* factor;
  double* pending;  ///< Slots of `equationCells`. One that no row is using holds zeros.
  double ridge;
  double jitter;
  std::uint64_t sweeps;
  std::uint32_t count;
  std::uint32_t lanes;  ///< In a group: a power of two, and at least the padded rank.
  /// If not null, the parts of a long row are summed in FP32, for a correction to the row. Where
  /// that proves unsafe, the row stays as it is and this is set to 1.
  std::uint32_t* unsafe;
};

/// A row of Y is padded as the last of the other modes' factors is.
template <class T>
struct TtmcArguments {
  SortedView<T> piece;
  const RowPart* parts;
  T* panel;
  std::uint64_t width;
  std::uint32_t firstRow;  ///< Of the panel.
  std::uint32_t count;
  std::uint32_t tiles;  ///< In a row of Y.
};

template <class T>
struct HalsArguments {
  const T* result;
  const T* coupling;  ///< Transposed, and padded to stride × stride.
  const T* scales;    ///< A padded row for the start, and one for the MTTKRP.
  T* factor;
  double* innerProducts;
  std::uint64_t sweeps;
  std::uint32_t rows;
  std::uint32_t stride;
  std::uint32_t tileRows;
};

}  // namespace fibra::gpu
