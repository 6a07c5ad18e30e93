#pragma once

#include "fibra/compute/factor_set.hpp"
#include "fibra/compute/lookahead.hpp"
#include "fibra/gpu/kernels/gram.cuh"

/// Passes over the columns of a factor.
namespace fibra::gpu {

/// Calls `visit(row, column)` for this thread's share of the elements.
template <class Visit>
__device__ void forOwnElements(unsigned rows, unsigned columns, Visit visit) {
  forOwnItems(std::uint64_t{rows} * columns,
              [&](std::uint64_t k) { visit(k / columns, static_cast<unsigned>(k % columns)); });
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    drawKernel(T* factor, unsigned rows, unsigned stride, RandomColumns drawn) {
  forOwnElements(rows, drawn.count, [&](std::uint64_t row, unsigned column) {
    factor[row * stride + drawn.first + column] = static_cast<T>(
        drawn.low + (1 - drawn.low) * drawn.random.uniformAt(row * drawn.count + column));
  });
}

/// `Lookahead::advance`. The padding of the rows stays zero.
template <class T>
__global__ void __launch_bounds__(kThreads)
    extrapolateKernel(T* factor, T* copy, unsigned rows, unsigned stride, const double* scales,
                      Extrapolation how) {
  forOwnElements(rows, stride, [&](std::uint64_t row, unsigned column) {
    const std::uint64_t k = row * stride + column;
    const T now = factor[k];
    const T beyond = how.beyond(copy[k] * static_cast<T>(__ldg(scales + column)), now);
    factor[k] = beyond;
    copy[k] = how.copiesResult ? beyond : now;
  });
}

/// Adds to the sketch, whose rows are as long as the factor's.
template <class T>
__global__ void __launch_bounds__(kThreads)
    sketchKernel(const T* factor, unsigned rows, unsigned stride, T* sketch) {
  forOwnElements(rows, stride, [&](std::uint64_t row, unsigned column) {
    const SketchPlace place(row);
    const T value = __ldg(factor + row * stride + column);
    atomicAdd(sketch + std::size_t{place.row} * stride + column, place.negated ? -value : value);
  });
}

/// Adds each column's Σ x and, with three sums, its Σ x² and Σ x|x|, to as many padded rows of
/// `totals`. The grid's x divides the rows, and its y the packs of a row.
template <class T, unsigned kSums>
__global__ void __launch_bounds__(kThreads)
    columnSumsKernel(const T* factor, unsigned rows, unsigned stride, double* totals) {
  constexpr unsigned kSize = kPackSize<T>;
  const unsigned firstPack = blockIdx.y * kThreads;
  const unsigned members = min(kThreads, stride / kSize - firstPack);
  const unsigned teams = kThreads / members;
  const T* own = factor + (firstPack + threadIdx.x % members) * kSize;
  double sums[kSums * kSize] = {};
#pragma unroll 4
  for (std::uint64_t row = blockIdx.x * teams + threadIdx.x / members; row < rows;
       row += gridDim.x * teams) {
    const auto pack = loadConstant<kSize>(own + row * stride);
    for (unsigned j = 0; j < kSize; ++j) {
      const double value = pack.at[j];
      sums[j] += value;
      if constexpr (kSums == 3) {
        sums[kSize + j] += value * value;
        sums[2 * kSize + j] += value * fabs(value);
      }
    }
  }
  sumOverTeams(sums, members, [&](unsigned member, unsigned n, double total) {
    atomicAdd(totals + n / kSize * stride + (firstPack + member) * kSize + n % kSize, total);
  });
}

}  // namespace fibra::gpu
