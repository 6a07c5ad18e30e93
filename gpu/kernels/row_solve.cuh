#pragma once

#include "fibra/gpu/kernels/entry_model.cuh"

/// Least squares over the stored entries of each row. A group of lanes sums a part's normal
/// equations in FP64 and, if the part is the whole row, solves them in shared memory. Lane r owns
/// unknown r.
namespace fibra::gpu {

/// Part of a warp, or else the whole thread block, with its shared memory.
struct SolveGroup {
  unsigned lanes;
  unsigned lane;
  unsigned rank;
  double* equations;
  double* stage;

  __device__ SolveGroup(unsigned size, unsigned unknowns)
      : lanes(size),
        lane(threadIdx.x % size),
        rank(unknowns),
        equations(sharedMemory<double>() + threadIdx.x / size * solveCells(rank)),
        stage(equations + (equationCells(rank) + 1) / 2 * 2) {}

  __device__ void meet() const {
    if (lanes > kWarpSize) {
      __syncthreads();
    } else {
      __syncwarp(lanesAround(lanes));
    }
  }
  /// Row `rank` is b.
  __device__ double* row(unsigned i) const { return equations + i * (i + 1) / 2; }
  __device__ double& cell(unsigned i, unsigned j) const { return row(max(i, j))[min(i, j)]; }
};

/// Stages π, and the value behind it, for the entries from the aligned `first` up to `end`.
template <class T>
__device__ void stageEntries(const SortedView<T>& piece, const SolveGroup& group, unsigned first,
                             unsigned end) {
  static_assert(kSolveChunk == kQuad * kQuad, "The lanes are at least four for each quad");
  const unsigned quads = piece.quads();
  const unsigned quad = group.lane % quads;
  const unsigned offset = group.lane / quads * kQuad;
  if (offset >= kSolveChunk || first + offset >= end) return;
  Pack<T, kQuad> products[kQuad];
  gatherProducts(piece, first + offset, quad, products);
#pragma unroll
  for (unsigned e = 0; e < kQuad; ++e) {
    double* staged = group.stage + (offset + e) * (kQuad * quads + 2);
    for (unsigned j = 0; j < kQuad; j += 2) {
      store(staged + ownColumn<T>(quad, quads, j),
            Pack<double, 2>{{products[e].at[j], products[e].at[j + 1]}});
    }
    if (quad == 0) staged[kQuad * quads] = __ldg(piece.values + first + offset + e);
  }
}

/// Writes the part's Σ ππᵀ and Σ xπ to the group's equations. A lane keeps a 4 × 4 tile in
/// registers; where the tiles outnumber the lanes, the entries pass again.
template <class T>
__device__ void sumEquations(const SortedView<T>& piece, const SolveGroup& group, RowPart part) {
  const unsigned quads = piece.quads();
  const unsigned end = part.begin + part.length;
  for (unsigned firstTile = 0; firstTile < gramTiles(quads); firstTile += group.lanes) {
    const bool hasTile = firstTile + group.lane < gramTiles(quads);
    const QuadPair pair(hasTile ? firstTile + group.lane : 0);
    const unsigned column = min(group.lane, group.rank - 1);
    double sums[kQuad * kQuad] = {};
    double right = 0;
    for (unsigned first = part.begin / kQuad * kQuad; first < end; first += kSolveChunk) {
      stageEntries(piece, group, first, end);
      group.meet();
#pragma unroll 1
      for (unsigned e = max(first, part.begin); e < min(first + kSolveChunk, end); ++e) {
        const double* staged = group.stage + (e - first) * (kQuad * quads + 2);
        const auto a = loadQuad<false>(staged, pair.a, quads);
        const auto b = loadQuad<false>(staged, pair.b, quads);
#pragma unroll
        for (unsigned n = 0; n < kQuad * kQuad; ++n) sums[n] += a.at[n / kQuad] * b.at[n % kQuad];
        right += staged[kQuad * quads] * staged[column];
      }
      group.meet();
    }
#pragma unroll
    for (unsigned n = 0; n < kQuad * kQuad; ++n) {
      const unsigned i = quadColumn(pair.a, quads, n / kQuad);
      const unsigned j = quadColumn(pair.b, quads, n % kQuad);
      if (hasTile && max(i, j) < group.rank) group.cell(i, j) = sums[n];
    }
    if (group.lane < group.rank) group.row(group.rank)[group.lane] = right;
  }
}

/// Cholesky of G + ρI, column by column. With b as one more row it also solves Ly = b. Each lane
/// works out the pivot for itself, so a column takes one barrier. A pivot that rounding has left at
/// or below zero drops its unknown.
inline __device__ double solveByCholesky(const SolveGroup& group, double ridge) {
  double inversePivot = 0;
  for (unsigned k = 0; k < group.rank; ++k) {
    if (group.lane >= k && group.lane < group.rank) {
      const double* above = group.row(k);
      double* own = group.row(group.lane + 1);
      double pivot = above[k] + ridge;
      double sum = own[k];
      for (unsigned j = 0; j < k; ++j) {
        pivot -= above[j] * above[j];
        sum -= above[j] * own[j];
      }
      inversePivot = pivot > 0 ? rsqrt(pivot) : 0;  // A lane's last is that of its own unknown.
      own[k] = sum * inversePivot;
    }
    group.meet();
  }

  double u = group.lane < group.rank ? group.row(group.rank)[group.lane] : 0;
  for (unsigned k = group.rank; k-- > 0;) {
    if (group.lane == k) group.stage[k] = u *= inversePivot;
    group.meet();
    if (group.lane < k) u -= group.row(k)[group.lane] * group.stage[k];
  }
  return u;
}

/// Coordinate descent from `u`. A lane keeps b less the other unknowns' terms.
inline __device__ double solveByDescent(const SolveGroup& group, double ridge, std::uint64_t sweeps,
                                        double u) {
  const bool owns = group.lane < group.rank;
  const double diagonal = owns ? group.cell(group.lane, group.lane) + ridge : 0;
  const double inverse = diagonal > 0 ? 1 / diagonal : 0;
  double rest = owns ? group.row(group.rank)[group.lane] : 0;
  // Sweep 0 only announces the start.
  for (std::uint64_t sweep = 0; sweep <= sweeps; ++sweep) {
    for (unsigned r = 0; r < group.rank; ++r) {
      if (group.lane == r) {
        const double before = sweep == 0 ? 0 : u;
        if (sweep > 0) u = fmax(0.0, rest * inverse);
        group.stage[r] = u - before;
      }
      group.meet();
      if (owns && group.lane != r) rest -= group.cell(group.lane, r) * group.stage[r];
    }
  }
  return u;
}

/// The parts of a longer row add to its slot. A later launch, on the row's end, solves it.
template <class T>
__global__ void __launch_bounds__(kThreads, 2)
    solveRowsKernel(const __grid_constant__ SolveArguments<T> args) {
  const unsigned item = blockIdx.x * (blockDim.x / args.lanes) + threadIdx.x / args.lanes;
  if (item >= args.count) return;
  const SolveGroup group(args.lanes, args.piece.ranks[0]);
  const RowPart part = args.parts[item];
  if (part.length > 0) sumEquations(args.piece, group, part);
  group.meet();

  if (part.shared != 0) {
    const unsigned cells = equationCells(group.rank);
    double* const slot = args.pending + std::size_t{part.shared - 1U} * cells;
    for (unsigned c = group.lane; c < cells; c += group.lanes) {
      if (part.length > 0) {
        atomicAdd(slot + c, group.equations[c]);
      } else {
        group.equations[c] = slot[c];
        slot[c] = 0;
      }
    }
    if (part.length > 0) return;
    group.meet();
  }

  double trace = 0;
  for (unsigned r = 0; r < group.rank; ++r) trace += group.cell(r, r);
  const double ridge = args.ridge + args.jitter * trace;
  const unsigned stride = kQuad * args.piece.quads();
  T* const row = args.factor + std::size_t{__ldg(args.piece.indices + part.begin)} * stride;
  double u = 0;
  if (trace != 0 && args.sweeps == 0) {
    u = solveByCholesky(group, ridge);
  } else if (trace != 0) {
    u = solveByDescent(group, ridge, args.sweeps, group.lane < group.rank ? row[group.lane] : 0);
  }
  if (group.lane < group.rank) row[group.lane] = static_cast<T>(u);
}

/// Zeroes the rows whose bit in `used` is not set.
template <class T>
__global__ void __launch_bounds__(kThreads)
    clearUnusedRowsKernel(T* factor, const unsigned* used, unsigned rows, unsigned stride) {
  // Four lanes write a row, 64 bytes at a time.
  const std::uint64_t row = (std::uint64_t{blockIdx.x} * kThreads + threadIdx.x) / kQuad;
  if (row >= rows || (__ldg(used + row / kWarpSize) >> row % kWarpSize & 1) != 0) return;
  for (unsigned column = threadIdx.x % kQuad * kPackSize<T>; column < stride;
       column += kQuad * kPackSize<T>) {
    store(factor + row * stride + column, Pack<T, kPackSize<T>>{});
  }
}

}  // namespace fibra::gpu
