#pragma once

#include "fibra/gpu/kernels/gram.cuh"
#include "fibra/gpu/kernels/stage.cuh"

/// Aᵀ · B of row-major matrices, after Ernst: a team of threads covers a tile of the result with
/// 4 × 4 sums each, and the teams of a thread block share the rows that it has staged.
namespace fibra::gpu {

/// The grid's x divides the result into tiles, and its y the operands' rows. `kSymmetric` is for
/// AᵀA in one tile: it reads A once, and writes the upper triangle only.
template <class T, bool kSymmetric>
__global__ void __launch_bounds__(kThreads, 2)
    crossKernel(const __grid_constant__ DenseArguments<T> args) {
  const unsigned rowQuads = args.tileRows / kQuad;
  const unsigned width = kQuad * args.quads;
  T* const a = sharedMemory<T>();
  T* const b = kSymmetric ? a : a + args.chunk * args.tileRows;
  const std::uint64_t firstRow = std::uint64_t{blockIdx.x / args.columnTiles} * args.tileRows;
  const std::uint64_t firstColumn = std::uint64_t{blockIdx.x % args.columnTiles} * width;

  const unsigned members = kSymmetric ? gramTiles(rowQuads) : rowQuads * args.quads;
  const auto quadsOf = [&](unsigned member) -> Pack<unsigned, 2> {
    if constexpr (kSymmetric) {
      const QuadPair pair(member);
      return {{pair.a, pair.b}};
    } else {
      const GridPlace place(member, args.quads, rowQuads % 2 == 0 && args.quads % 2 == 0);
      return {{place.slot, place.quad}};
    }
  };
  const auto own = quadsOf(threadIdx.x % members);
  const unsigned teams = kThreads / members;
  const unsigned team = threadIdx.x / members;

  Stage<T, kSymmetric ? kStageDepth : kStageDepth / 2> left(args.tileRows);
  Stage<T, kStageDepth / 2> right(width);
  const auto fetch = [&](std::uint64_t k) {
    const unsigned rows = partOf(args.inner, k, args.chunk);
    left.fetch(args.a, k * args.aStride + firstRow, args.aStride, rows,
               partOf(args.aStride, firstRow, args.tileRows));
    if (kSymmetric) return;
    right.fetch(args.b, k * args.bStride + firstColumn, args.bStride, rows,
                partOf(args.bStride, firstColumn, width));
  };

  T sums[kQuad * kQuad] = {};
  std::uint64_t k = std::uint64_t{blockIdx.y} * args.chunk;
  fetch(k);
  while (k < args.inner) {
    left.put(a, args.tileRows, args.chunk);
    if (!kSymmetric) right.put(b, width, args.chunk);
    __syncthreads();
    const unsigned rows = team < teams ? partOf(args.inner, k, args.chunk) : 0;
    k += gridDim.y * args.chunk;
    fetch(k);
#pragma unroll 1
    for (unsigned row = team; row < rows; row += teams) {
      const auto x = loadOwnColumns(a + row * args.tileRows, own.at[0], rowQuads);
      const auto y = loadOwnColumns(b + row * width, own.at[1], args.quads);
#pragma unroll
      for (unsigned n = 0; n < kQuad * kQuad; ++n) sums[n] += x.at[n / kQuad] * y.at[n % kQuad];
    }
    __syncthreads();
  }

  double wide[kQuad * kQuad];
#pragma unroll
  for (unsigned n = 0; n < kQuad * kQuad; ++n) wide[n] = sums[n];
  sumOverTeams(wide, members, [&](unsigned member, unsigned n, double total) {
    const auto quads = quadsOf(member);
    const unsigned i = ownColumn<T>(quads.at[0], rowQuads, n / kQuad);
    const unsigned j = ownColumn<T>(quads.at[1], args.quads, n % kQuad);
    if (kSymmetric && quads.at[0] == quads.at[1] && i > j) return;
    const std::uint64_t row = firstRow + (kSymmetric ? min(i, j) : i);
    const std::uint64_t column = firstColumn + (kSymmetric ? max(i, j) : j);
    if (row >= args.rows || column >= args.bStride) return;
    writeResult(args.result + row * args.bStride + column, Pack<T, 1>{{static_cast<T>(total)}},
                args.adds);
  });
}

}  // namespace fibra::gpu
