#pragma once

#include "fibra/gpu/kernels/entry_model.cuh"

/// The tensor times a chain of matrices, for Tucker. A thread sums a 4 × 4 tile of one row of Y
/// over a part of that row: a quad of each of the last two modes, and one column of each before.
namespace fibra::gpu {

/// Neighbouring threads take neighbouring tiles, so they read whole rows of the factors.
template <class T>
__global__ void __launch_bounds__(kThreads, 2)
    ttmcKernel(const __grid_constant__ TtmcArguments<T> args) {
  constexpr unsigned kMostOuterModes = kMaxModes - 3;
  const SortedView<T>& piece = args.piece;
  const std::uint64_t item = std::uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (item / args.tiles >= args.count) return;
  const RowPart part = args.parts[item / args.tiles];
  const auto tile = static_cast<unsigned>(item % args.tiles);

  // A matrix has no mode a. It acts as one of rank 1 whose factor is 1.
  const unsigned b = piece.order - 1;
  const unsigned a = b - 1;
  const unsigned rankA = a > 0 ? piece.ranks[a] : 1;
  const unsigned quadsA = a > 0 ? piece.quads(a) : 1;
  const unsigned quadB = tile % piece.quads(b);
  const unsigned quadA = tile / piece.quads(b) % quadsA;
  const unsigned outer = tile / piece.quads(b) / quadsA;
  unsigned columns[kMostOuterModes] = {};
  unsigned rest = outer;
#pragma unroll
  for (unsigned k = kMostOuterModes; k > 0; --k) {
    if (k >= a) continue;
    columns[k - 1] = rest % piece.ranks[k];
    rest /= piece.ranks[k];
  }

  const auto indexOf = [&](unsigned k, unsigned e) {
    return __ldg(piece.indices + (k * piece.pitch() + e));
  };
  const unsigned last = part.begin + part.length - 1;
  unsigned rowA = indexOf(a, part.begin);
  unsigned rowB = indexOf(b, part.begin);
  Pack<T, kQuad> sums[kQuad] = {};
#pragma unroll 1
  for (unsigned e = part.begin; e <= last; ++e) {
    const auto right = gatherQuad(piece, b, rowB, quadB);
    const auto left = a > 0 ? gatherQuad(piece, a, rowA, quadA) : Pack<T, kQuad>{{1}};
    T scale = __ldg(piece.values + e);
    rowA = indexOf(a, min(e + 1, last));
    rowB = indexOf(b, min(e + 1, last));
#pragma unroll
    for (unsigned k = 1; k <= kMostOuterModes; ++k) {
      if (k >= a) break;
      scale *= __ldg(piece.factors[k] + std::size_t{indexOf(k, e)} * (kQuad * piece.quads(k)) +
                     columns[k - 1]);
    }
#pragma unroll
    for (unsigned i = 0; i < kQuad; ++i) {
      const T scaled = scale * left.at[i];
      for (unsigned j = 0; j < kQuad; ++j) sums[i].at[j] += scaled * right.at[j];
    }
  }

  T* const row = args.panel + (indexOf(0, last) - args.firstRow) * args.width;
#pragma unroll
  for (unsigned i = 0; i < kQuad; ++i) {
    const unsigned columnA = ownColumn<T>(quadA, quadsA, i);
    if (columnA >= rankA) continue;
    writeOwnColumns(row + (outer * rankA + columnA) * (kQuad * piece.quads(b)), quadB,
                    piece.quads(b), sums[i], part.shared != 0);
  }
}

/// Adds a panel's share of a sum over rows to the total, which is kept in FP64.
template <class T>
__global__ void __launch_bounds__(kThreads)
    addShareKernel(const T* share, std::uint64_t count, double* total) {
  const std::uint64_t i = std::uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i < count) total[i] += __ldg(share + i);
}

}  // namespace fibra::gpu
