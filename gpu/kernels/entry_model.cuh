#pragma once

#include "fibra/gpu/kernels/gram.cuh"
#include "fibra/gpu/kernels/method_arguments.hpp"
#include "fibra/gpu/kernels/stage.cuh"
#include "fibra/gpu/kernels/transposing_sum.cuh"

/// A CP model at stored entries. A team of lanes takes four entries a step, and each lane a quad of
/// their columns.
namespace fibra::gpu {

/// A lane's columns of a row of the view's factor k.
template <class T>
__device__ Pack<T, kQuad> gatherQuad(const SortedView<T>& piece, unsigned k, unsigned row,
                                     unsigned quad) {
  const unsigned quads = piece.quads(k);
  return loadOwnColumns<true>(piece.factors[k] + std::size_t{row} * (kQuad * quads), quad, quads);
}

/// π, the product of the other modes' rows, for the four entries from the aligned `first`.
template <class T>
__device__ void gatherProducts(const SortedView<T>& piece, unsigned first, unsigned quad,
                               Pack<T, kQuad> (&products)[kQuad]) {
  const auto second = loadConstant<kQuad>(piece.indices + piece.pitch() + first);
#pragma unroll
  for (unsigned e = 0; e < kQuad; ++e) products[e] = gatherQuad(piece, 1, second.at[e], quad);
#pragma unroll 1
  for (unsigned k = 2; k < piece.order; ++k) {
    const auto indices = loadConstant<kQuad>(piece.indices + k * piece.pitch() + first);
#pragma unroll
    for (unsigned e = 0; e < kQuad; ++e) {
      const auto row = gatherQuad(piece, k, indices.at[e], quad);
      for (unsigned j = 0; j < kQuad; ++j) products[e].at[j] *= row.at[j];
    }
  }
}

/// A lane's place in its team, and the team's entries.
struct Team {
  unsigned width;
  unsigned member;
  unsigned mask;
  unsigned begin;
  unsigned end;

  __device__ Team(EntryTeams teams, unsigned entries)
      : width(teams.width),
        member(threadIdx.x % width),
        mask(lanesAround(width)),
        begin((blockIdx.x * kThreads + threadIdx.x) / width * teams.runEntries),
        end(min(begin + teams.runEntries, entries)) {}
};

/// The model at entry `first` + `member` % 4, whose rows of the target are `rows`. A rank beyond
/// the team goes in rounds that end on the grid's y, and `products` is left with that round's π.
template <bool kWeighted, class T>
__device__ T modelAt(const SortedView<T>& piece, const Team& team, unsigned first,
                     const Pack<unsigned, kQuad>& rows, const T* weights,
                     Pack<T, kQuad> (&products)[kQuad]) {
  const unsigned rounds = (piece.quads() + kWarpSize - 1) / kWarpSize;
  T dots[kQuad] = {};
#pragma unroll 1
  for (unsigned step = 1; step <= rounds; ++step) {
    const unsigned round =
        blockIdx.y + step < rounds ? blockIdx.y + step : blockIdx.y + step - rounds;
    const unsigned quad = round * kWarpSize + team.member;
    if (quad >= piece.quads()) continue;
    gatherProducts(piece, first, quad, products);
    Pack<T, kQuad> own{};
#pragma unroll
    for (unsigned e = 0; e < kQuad; ++e) {
      if (e == 0 || rows.at[e] != rows.at[(e + kQuad - 1) % kQuad]) {
        own = gatherQuad(piece, 0, rows.at[e], quad);
        if constexpr (kWeighted) {
          const auto scales = loadOwnColumns<true>(weights, quad, piece.quads());
          for (unsigned j = 0; j < kQuad; ++j) own.at[j] *= scales.at[j];
        }
      }
      for (unsigned j = 0; j < kQuad; ++j) dots[e] += own.at[j] * products[e].at[j];
    }
  }
  T model = transposeAndAdd(dots, team.member, team.mask);
  for (unsigned distance = kQuad; distance < team.width; distance *= 2) {
    model += __shfl_xor_sync(team.mask, model, distance);
  }
  return model;
}

inline constexpr unsigned kEntrySumCount = 3;

/// Adds Σ x m, Σ (x − m)² and, if `withLog`, Σ x log max(m, `floor`) to `totals`.
template <class T>
__global__ void __launch_bounds__(kThreads, 2)
    entrySumsKernel(const __grid_constant__ SortedView<T> piece, EntryTeams teams, const T* weights,
                    double floor, bool withLog, double* totals) {
  const Team team(teams, piece.entries);
  double sums[kEntrySumCount] = {};
  for (unsigned first = team.begin; first < team.end; first += kQuad) {
    Pack<T, kQuad> products[kQuad] = {};
    const auto rows = loadConstant<kQuad>(piece.indices + first);
    const double model = modelAt<true>(piece, team, first, rows, weights, products);
    if (team.member >= kQuad || first + team.member >= team.end) continue;
    const double value = __ldg(piece.values + first + team.member);
    sums[0] += value * model;
    sums[1] += (value - model) * (value - model);
    if (withLog) sums[2] += value * log(fmax(model, floor));
  }
  // In two steps, so that no thread adds up all the others.
  for (unsigned distance = 1; distance < kWarpSize; distance *= 2) {
    for (double& sum : sums) sum += __shfl_xor_sync(kAllLanes, sum, distance);
  }
  auto* const ofWarps = sharedMemory<double>();
#pragma unroll
  for (unsigned n = 0; n < kEntrySumCount; ++n) {
    if (threadIdx.x % kWarpSize == 0) ofWarps[n * kWarps + threadIdx.x / kWarpSize] = sums[n];
  }
  __syncthreads();
  if (threadIdx.x >= kEntrySumCount) return;
  double total = 0;
  for (unsigned warp = 0; warp < kWarps; ++warp) total += ofWarps[threadIdx.x * kWarps + warp];
  atomicAdd(totals + threadIdx.x, total);
}

}  // namespace fibra::gpu
