#pragma once

#include "fibra/gpu/kernels/entry_model.cuh"

/// The steps of CP-APR. A mode's marks have a byte for each pack of its factor, with a bit for each
/// element whose last Φ was above 1.
namespace fibra::gpu {

inline __device__ bool isShut(Gate gate) {
  return gate.violation != nullptr && __ldg(gate.violation) < gate.tolerance;
}

/// Adds a piece's share to Φ, which starts as zeros. A team sums a row in registers. Only the first
/// and the last row of its run can have entries elsewhere, so only they need atomics.
template <class T>
__global__ void __launch_bounds__(kThreads, 2)
    phiKernel(const __grid_constant__ SortedView<T> piece, EntryTeams teams, Gate gate, T floor,
              T* phi) {
  constexpr unsigned kNone = ~0U;
  if (isShut(gate)) return;
  const Team team(teams, piece.entries);
  const unsigned quad = blockIdx.y * kWarpSize + team.member;
  const unsigned firstRow = team.begin < team.end ? __ldg(piece.indices + team.begin) : kNone;
  unsigned row = firstRow;
  Pack<T, kQuad> sum{};
  const auto write = [&](bool adds) {
    if (quad >= piece.quads()) return;
    writeOwnColumns(phi + std::size_t{row} * (kQuad * piece.quads()), quad, piece.quads(), sum,
                    adds);
  };

  for (unsigned first = team.begin; first < team.end; first += kQuad) {
    Pack<T, kQuad> products[kQuad] = {};
    const auto rows = loadConstant<kQuad>(piece.indices + first);
    const T value = __ldg(piece.values + first + team.member % kQuad);
    const T model = modelAt<false, T>(piece, team, first, rows, nullptr, products);
    const T ownRatio = value / (model < floor ? floor : model);
#pragma unroll
    for (unsigned e = 0; e < kQuad; ++e) {
      const T ratio = __shfl_sync(team.mask, ownRatio, threadIdx.x % kWarpSize - team.member + e);
      if (rows.at[e] != row) {
        write(row == firstRow);
        row = rows.at[e];
        sum = {};
      }
      for (unsigned j = 0; j < kQuad; ++j) sum.at[j] += ratio * products[e].at[j];
    }
  }

  // Within a heavy row all teams of a warp end on that row, and merge first.
  const unsigned leadersRow = __shfl_sync(kAllLanes, row, 0);
  const bool merges = __ballot_sync(kAllLanes, row == leadersRow) == kAllLanes;
  if (row == kNone) return;
  for (unsigned distance = team.width; merges && distance < kWarpSize; distance *= 2) {
    for (T& part : sum.at) part += __shfl_xor_sync(kAllLanes, part, distance);
  }
  if (!merges || threadIdx.x % kWarpSize < team.width) write(true);
}

/// Lifts the marked elements that are stuck.
template <class T>
__global__ void __launch_bounds__(kThreads)
    liftKernel(T* factor, const std::uint8_t* marks, std::uint64_t packs, double stuckBelow,
               double lift) {
  forOwnItems(packs, [&](std::uint64_t pack) {
    const unsigned bits = __ldg(marks + pack);
    if (bits == 0) return;
    auto b = load<kPackSize<T>>(factor + pack * kPackSize<T>);
    for (unsigned j = 0; j < kPackSize<T>; ++j) {
      if ((bits >> j & 1) != 0 && b.at[j] < stuckBelow) b.at[j] = static_cast<T>(b.at[j] + lift);
    }
    store(factor + pack * kPackSize<T>, b);
  });
}

/// Raises `violation` to the largest |min(B / valueScale, 1 − Φ)|, and sets the marks.
template <class T>
__global__ void __launch_bounds__(kThreads)
    violationKernel(const T* factor, const T* phi, std::uint64_t packs, Gate gate, T inverseScale,
                    std::uint8_t* marks, double* violation) {
  if (isShut(gate)) return;
  T own = 0;
  forOwnItems(packs, [&](std::uint64_t pack) {
    const auto b = loadConstant<kPackSize<T>>(factor + pack * kPackSize<T>);
    const auto ratios = loadConstant<kPackSize<T>>(phi + pack * kPackSize<T>);
    unsigned bits = 0;
    for (unsigned j = 0; j < kPackSize<T>; ++j) {
      const T scaled = b.at[j] * inverseScale;
      const T least = scaled < 1 - ratios.at[j] ? scaled : 1 - ratios.at[j];
      const T size = least < 0 ? -least : least;
      own = size > own ? size : own;
      if (ratios.at[j] > 1) bits |= 1U << j;
    }
    marks[pack] = bits;
  });
  double largest = own;
  for (unsigned distance = 1; distance < kWarpSize; distance *= 2) {
    largest = fmax(largest, __shfl_xor_sync(kAllLanes, largest, distance));
  }
  // Doubles that are not negative are ordered as their bits are.
  if (threadIdx.x % kWarpSize == 0) {
    atomicMax(reinterpret_cast<unsigned long long*>(violation),
              static_cast<unsigned long long>(__double_as_longlong(largest)));
  }
}

/// B = B ∘ Φ, and Φ is cleared for the next iteration.
template <class T>
__global__ void __launch_bounds__(kThreads)
    applyPhiKernel(T* factor, T* phi, std::uint64_t packs, Gate gate) {
  if (isShut(gate)) return;
  forOwnItems(packs, [&](std::uint64_t pack) {
    auto b = load<kPackSize<T>>(factor + pack * kPackSize<T>);
    const auto ratios = load<kPackSize<T>>(phi + pack * kPackSize<T>);
    for (unsigned j = 0; j < kPackSize<T>; ++j) b.at[j] *= ratios.at[j];
    store(factor + pack * kPackSize<T>, b);
    store(phi + pack * kPackSize<T>, Pack<T, kPackSize<T>>{});
  });
}

}  // namespace fibra::gpu
