#pragma once

#include <limits>

#include "fibra/gpu/kernels/entry_model.cuh"

/// Least squares over the stored entries of each row. A group of lanes sums a part's normal
/// equations and, if the part is the whole row, solves them in shared memory. Lane r owns unknown
/// r.
///
/// For FP32 factors it does so in FP32, and for the correction to the present row, with the
/// entries' residuals on the right. That is a step of iterative refinement: what the squared
/// condition magnifies is the rounding of the correction, which shrinks from sweep to sweep.
/// Equations whose pivots are too small for that are summed and solved again in FP64.
namespace fibra::gpu {

/// Part of a warp, or else the whole thread block, with its shared memory.
template <class Real>
struct SolveGroup {
  unsigned lanes;
  unsigned lane;
  unsigned rank;
  Real* equations;
  Real* stage;

  __device__ SolveGroup(unsigned size, unsigned unknowns)
      : lanes(size),
        lane(threadIdx.x % size),
        rank(unknowns),
        equations(reinterpret_cast<Real*>(sharedMemory<double>() +
                                          threadIdx.x / size * solveCells(rank))),
        stage(equations + (equationCells(rank) + 1) / 2 * 2) {}

  __device__ void meet() const {
    if (lanes > kWarpSize) {
      __syncthreads();
    } else {
      __syncwarp(lanesAround(lanes));
    }
  }
  /// Row `rank` is b.
  __device__ Real* row(unsigned i) const { return equations + i * (i + 1) / 2; }
  __device__ Real& cell(unsigned i, unsigned j) const { return row(max(i, j))[min(i, j)]; }
  /// The present row. Only FP32, which leaves half of the group's memory free, has room for it.
  __device__ Real* present() const { return equations + solveCells(rank); }
};

/// Stages π, and the value behind it, for the entries from the aligned `first` up to `end`.
template <class T, class Real>
__device__ void stageEntries(const SortedView<T>& piece, const SolveGroup<Real>& group,
                             unsigned first, unsigned end) {
  static_assert(kSolveChunk == kQuad * kQuad, "The lanes are at least four for each quad");
  const unsigned quads = piece.quads();
  const unsigned quad = group.lane % quads;
  const unsigned offset = group.lane / quads * kQuad;
  if (offset >= min(kSolveChunk, end - first)) return;
  Pack<T, kQuad> products[kQuad];
  gatherProducts(piece, first + offset, quad, products);
#pragma unroll
  for (unsigned e = 0; e < kQuad; ++e) {
    Real* staged = group.stage + (offset + e) * (kQuad * quads + 2);
    for (unsigned j = 0; j < kQuad; j += 2) {
      store(staged + ownColumn<T>(quad, quads, j),
            Pack<Real, 2>{{products[e].at[j], products[e].at[j + 1]}});
    }
    if (quad == 0) staged[kQuad * quads] = __ldg(piece.values + first + offset + e);
  }
}

/// Takes the present row's model from the values of so many staged entries.
template <class Real>
__device__ void stageResiduals(const SolveGroup<Real>& group, unsigned stride, unsigned count) {
  for (unsigned e = group.lane; e < count; e += group.lanes) {
    Real* staged = group.stage + e * (stride + 2);
    Real residual = staged[stride];
    for (unsigned r = 0; r < group.rank; ++r) residual -= staged[r] * group.present()[r];
    staged[stride] = residual;
  }
  group.meet();
}

/// Writes the part's Σ ππᵀ and Σ xπ to the group's equations. A lane keeps a 4 × 4 tile in
/// registers; where the tiles outnumber the lanes, the entries pass again. With `corrects`, x is
/// the residual.
template <class T, class Real>
__device__ void sumEquations(const SortedView<T>& piece, const SolveGroup<Real>& group,
                             RowPart part, bool corrects) {
  const unsigned quads = piece.quads();
  const unsigned end = part.begin + part.length;
  for (unsigned firstTile = 0; firstTile < gramTiles(quads); firstTile += group.lanes) {
    const bool hasTile = firstTile + group.lane < gramTiles(quads);
    const QuadPair pair(hasTile ? firstTile + group.lane : 0);
    const unsigned column = min(group.lane, group.rank - 1);
    Real sums[kQuad * kQuad] = {};
    Real right = 0;
    for (unsigned first = part.begin / kQuad * kQuad; first < end; first += kSolveChunk) {
      stageEntries(piece, group, first, end);
      group.meet();
      if (corrects) stageResiduals(group, kQuad * quads, min(kSolveChunk, end - first));
#pragma unroll 1
      for (unsigned e = max(first, part.begin); e < min(first + kSolveChunk, end); ++e) {
        const Real* staged = group.stage + (e - first) * (kQuad * quads + 2);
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
  group.meet();
}

inline __device__ float inverseRoot(float value) { return rsqrtf(value); }
inline __device__ double inverseRoot(double value) { return rsqrt(value); }

/// Sums from FP32 are trusted if no pivot falls below this share of its diagonal, or near
/// underflow.
inline constexpr float kLeastPivotShare = 1e-3F;
inline constexpr float kLeastPivot = 1e-25F;

/// Cholesky of G + ρI, column by column. With b as one more row it also solves Ly = b. Each lane
/// works out the pivot for itself, so a column takes one barrier. A pivot that rounding has left at
/// or below zero drops its unknown. With `wary`, one that is not to be trusted makes all unknowns
/// NaN. The solution is left in the stage too.
template <class Real>
__device__ Real solveByCholesky(const SolveGroup<Real>& group, Real ridge, bool wary) {
  Real inversePivot = 0;
  bool trusted = true;
  for (unsigned k = 0; k < group.rank; ++k) {
    if (group.lane >= k && group.lane < group.rank) {
      const Real* above = group.row(k);
      Real* own = group.row(group.lane + 1);
      Real pivot = above[k] + ridge;
      const Real least = kLeastPivotShare * pivot + kLeastPivot;
      Real sum = own[k];
      for (unsigned j = 0; j < k; ++j) {
        pivot -= above[j] * above[j];
        sum -= above[j] * own[j];
      }
      trusted = trusted && pivot > least;
      inversePivot =
          pivot > 0 ? inverseRoot(pivot) : 0;  // A lane's last is that of its own unknown.
      own[k] = sum * inversePivot;
    }
    group.meet();
  }
  if (wary && !trusted) inversePivot = std::numeric_limits<Real>::quiet_NaN();

  Real u = group.lane < group.rank ? group.row(group.rank)[group.lane] : 0;
  for (unsigned k = group.rank; k-- > 0;) {
    if (group.lane == k) group.stage[k] = u *= inversePivot;
    group.meet();
    if (group.lane < k) u -= group.row(k)[group.lane] * group.stage[k];
  }
  return u;
}

/// Coordinate descent from `u`. A lane keeps b less the other unknowns' terms.
template <class Real>
__device__ Real solveByDescent(const SolveGroup<Real>& group, Real ridge, std::uint64_t sweeps,
                               Real u) {
  const bool owns = group.lane < group.rank;
  const Real diagonal = owns ? group.cell(group.lane, group.lane) + ridge : 0;
  const Real inverse = diagonal >= std::numeric_limits<Real>::min() ? 1 / diagonal : 0;
  Real rest = owns ? group.row(group.rank)[group.lane] : 0;
  // Sweep 0 only announces the start.
  for (std::uint64_t sweep = 0; sweep <= sweeps; ++sweep) {
    for (unsigned r = 0; r < group.rank; ++r) {
      if (group.lane == r) {
        const Real before = sweep == 0 ? 0 : u;
        if (sweep > 0) u = rest * inverse > 0 ? rest * inverse : 0;
        group.stage[r] = u - before;
      }
      group.meet();
      if (owns && group.lane != r) rest -= group.cell(group.lane, r) * group.stage[r];
    }
  }
  return u;
}

/// Writes the row from the group's equations. With `corrects` those are for a correction to it, and
/// if they are not to be trusted, all lanes return false and the row stays.
template <class T, class Real>
__device__ bool solveRow(const SolveArguments<T>& args, const SolveGroup<Real>& group, T* row,
                         bool corrects) {
  const bool owns = group.lane < group.rank;
  Real trace = 0;
  for (unsigned r = 0; r < group.rank; ++r) trace += group.cell(r, r);
  const Real ridge = static_cast<Real>(args.ridge) + static_cast<Real>(args.jitter) * trace;
  const Real present = owns && (corrects || args.sweeps > 0) ? row[group.lane] : 0;
  Real u = 0;
  if (trace == 0) {
    if (corrects) return false;
  } else if (args.sweeps > 0) {
    u = solveByDescent(group, ridge, args.sweeps, present);
  } else {
    if (corrects && owns) group.row(group.rank)[group.lane] -= ridge * present;
    if (corrects) group.meet();
    u = present + solveByCholesky(group, ridge, corrects);
    // The first unknown is solved last, from all the others.
    const Real first = group.stage[0];
    const Real most = std::numeric_limits<Real>::max();
    if (corrects && !(first >= -most && first <= most)) return false;
  }
  if (owns) row[group.lane] = static_cast<T>(u);
  return true;
}

/// Where the parts of a long row meet.
template <class T>
__device__ double* slotOf(const SolveArguments<T>& args, RowPart part) {
  return args.pending + std::size_t{part.shared - 1U} * equationCells(args.piece.ranks[0]);
}

template <class T, class Real>
__device__ void addToSlot(const SolveArguments<T>& args, const SolveGroup<Real>& group,
                          RowPart part) {
  double* const slot = slotOf(args, part);
  for (unsigned c = group.lane; c < equationCells(group.rank); c += group.lanes)
    atomicAdd(slot + c, static_cast<double>(group.equations[c]));
}

template <class T>
__device__ T* rowOf(const SolveArguments<T>& args, RowPart part) {
  return args.factor +
         std::size_t{__ldg(args.piece.indices + part.begin)} * (kQuad * args.piece.quads());
}

/// Returns false if the part is to be taken in FP64.
inline __device__ bool takeInFp32(const SolveArguments<float>& args, RowPart part) {
  if (part.length == 0 || (part.shared != 0 && args.unsafe == nullptr)) return false;
  const SolveGroup<float> group(args.lanes, args.piece.ranks[0]);
  if (group.lane < group.rank) group.present()[group.lane] = rowOf(args, part)[group.lane];
  sumEquations(args.piece, group, part, args.sweeps == 0);
  if (part.shared != 0) {
    addToSlot(args, group, part);
    return true;
  }
  if (solveRow(args, group, rowOf(args, part), args.sweeps == 0)) return true;
  group.meet();
  return false;
}

/// The parts of a longer row add to its slot. A later launch, on the row's end, solves it.
template <class T>
__global__ void __launch_bounds__(kThreads, 2)
    solveRowsKernel(const __grid_constant__ SolveArguments<T> args) {
  constexpr bool kNarrow = sizeof(T) == sizeof(float);
  const unsigned item = blockIdx.x * (blockDim.x / args.lanes) + threadIdx.x / args.lanes;
  if (item >= args.count) return;
  const RowPart part = args.parts[item];
  if constexpr (kNarrow) {
    if (takeInFp32(args, part)) return;
  }
  const SolveGroup<double> group(args.lanes, args.piece.ranks[0]);
  if (part.length > 0) {
    sumEquations(args.piece, group, part, false);
    if (part.shared != 0) return addToSlot(args, group, part);
  } else {
    double* const slot = slotOf(args, part);
    for (unsigned c = group.lane; c < equationCells(group.rank); c += group.lanes) {
      group.equations[c] = slot[c];
      slot[c] = 0;
    }
    group.meet();
  }
  const bool corrects = kNarrow && part.length == 0 && args.unsafe != nullptr && args.sweeps == 0;
  if (!solveRow(args, group, rowOf(args, part), corrects)) atomicMax(args.unsafe, 1U);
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
