#pragma once

#include "fibra/gpu/kernels/gram.cuh"

/// The fused step of ALS: U = M · transform, UᵀU and Σ_i U(i, r) · M(i, r), in one pass over M.
namespace fibra::gpu {

/// A thread block works on a tile of rows, one panel of columns wide, in shared memory.
/// Each thread owns one quad of four rows.
struct UpdateTile {
  unsigned quads;

  FIBRA_HOST_DEVICE unsigned teams() const { return kThreads / quads; }
  FIBRA_HOST_DEVICE unsigned rows() const { return kQuad * teams(); }
  FIBRA_HOST_DEVICE unsigned columns() const { return kQuad * quads; }
  /// An odd number of pairs, so that the same pair of neighbouring rows is in different banks.
  FIBRA_HOST_DEVICE unsigned pitch() const { return columns() + 2; }

  __device__ bool ownsAny() const { return threadIdx.x / quads < teams(); }
  __device__ unsigned quad() const { return threadIdx.x % quads; }
  __device__ unsigned row(unsigned i) const { return threadIdx.x / quads + i * teams(); }
  __device__ unsigned column(unsigned j) const { return quadColumn(quad(), quads, j); }

  template <class Stored, class T>
  __device__ void storeQuad(unsigned i, const Pack<T, kQuad>& values) const {
    Stored* place = sharedMemory<Stored>() + row(i) * pitch();
    store(place + column(0), Pack<Stored, 2>{{values.at[0], values.at[1]}});
    store(place + column(2), Pack<Stored, 2>{{values.at[2], values.at[3]}});
  }
};

/// Copies `rows` rows of one panel of M to the tile, with zeros beyond M's edges.
template <class T>
__device__ void stagePanel(const UpdateArguments<T>& args, UpdateTile tile, const T* result,
                           unsigned rows, unsigned panel) {
  Pack<T, kQuad> values[kQuad] = {};
#pragma unroll
  for (unsigned j = 0; j < kQuad; ++j) {
    const unsigned column = panel * tile.columns() + tile.column(j);
    const unsigned place = resultColumn<T>(column, args.stride);
#pragma unroll
    for (unsigned i = 0; i < kQuad; ++i) {
      if (tile.row(i) < rows && column < args.stride) {
        values[i].at[j] = __ldg(result + (tile.row(i) * args.stride + place));
      }
    }
  }
#pragma unroll
  for (unsigned i = 0; i < kQuad; ++i) tile.storeQuad<T>(i, values[i]);
}

/// Adds the staged panel times its block of the transform, which the L1 cache holds.
template <class T>
__device__ void multiplyPanel(const UpdateArguments<T>& args, UpdateTile tile, unsigned panel,
                              Pack<T, kQuad> (&products)[kQuad]) {
  const unsigned span = gridDim.y * tile.columns();
  const T* weights = args.transform + (std::size_t{panel} * span + blockIdx.y) * tile.columns();
#pragma unroll 1
  for (unsigned k = 0; k < tile.columns(); k += 2, weights += 2 * span) {
    const auto even = loadQuad<true>(weights, tile.quad(), tile.quads);
    const auto odd = loadQuad<true>(weights + span, tile.quad(), tile.quads);
#pragma unroll
    for (unsigned i = 0; i < kQuad; ++i) {
      const auto pair = load<2>(sharedMemory<T>() + tile.row(i) * tile.pitch() + k);
      for (unsigned j = 0; j < kQuad; ++j) {
        products[i].at[j] += pair.at[0] * even.at[j];
        products[i].at[j] += pair.at[1] * odd.at[j];
      }
    }
  }
}

/// Writes the thread's part of U, and multiplies it with the same part of M, which is staged.
template <class Real, class T>
__device__ void writePanel(const UpdateArguments<T>& args, UpdateTile tile, T* factor,
                           unsigned rows, const Pack<T, kQuad> (&products)[kQuad],
                           double (&innerProducts)[kQuad]) {
  Real sums[kQuad] = {};
#pragma unroll
  for (unsigned i = 0; i < kQuad; ++i) {
    if (tile.row(i) >= rows) continue;
    const T* u = products[i].at;
    const auto m =
        loadQuad<false>(sharedMemory<T>() + tile.row(i) * tile.pitch(), tile.quad(), tile.quads);
#pragma unroll
    for (unsigned j = 0; j < kQuad; ++j) {
      sums[j] += static_cast<Real>(u[j]) * static_cast<Real>(m.at[j]);
      const unsigned column = blockIdx.y * tile.columns() + tile.column(j);
      if (j % 2 == 0 && column < args.stride) {
        store(factor + (tile.row(i) * args.stride + column), Pack<T, 2>{{u[j], u[j + 1]}});
      }
    }
  }
#pragma unroll
  for (unsigned j = 0; j < kQuad; ++j) innerProducts[j] += sums[j];
}

/// The grid's x divides the rows, and its y names the panel of U. The Gram needs whole rows of U,
/// so it is fused when there is one panel. Its products, and those of the inner products, are in
/// `Real`.
template <class T, class Real, bool kOnePanel>
__global__ void __launch_bounds__(kThreads, 2)
    updateKernel(const __grid_constant__ UpdateArguments<T> args) {
  const UpdateTile tile{args.panelQuads};
  const unsigned panels = kOnePanel ? 1 : gridDim.y;
  GramSums<Real> gram(tile.quads, 0);
  double innerProducts[kQuad] = {};

  for (unsigned t = blockIdx.x; t < args.tiles; t += gridDim.x) {
    const unsigned first = t * tile.rows();
    const unsigned rows = min(tile.rows(), args.rows - first);
    const std::size_t offset = std::size_t{first} * args.stride;
    Pack<T, kQuad> products[kQuad] = {};

    // Multiply, ending on this block's own panel of M.
    for (unsigned step = 1; step <= panels; ++step) {
      const unsigned panel = (blockIdx.y + step) % panels;
      __syncthreads();
      if (tile.ownsAny()) stagePanel(args, tile, args.result + offset, rows, panel);
      __syncthreads();
      if (tile.ownsAny()) multiplyPanel(args, tile, panel, products);
    }
    if (tile.ownsAny()) {
      writePanel<Real>(args, tile, args.factor + offset, rows, products, innerProducts);
    }

    // U takes M's place in the tile.
    if constexpr (kOnePanel) {
      __syncthreads();
#pragma unroll
      for (unsigned i = 0; i < kQuad; ++i) {
        if (tile.ownsAny()) tile.storeQuad<Real>(i, products[i]);
      }
      __syncthreads();
      gram.template addRows<false>(sharedMemory<Real>(), rows, tile.pitch(), 0, 1);
    }
  }

  if constexpr (kOnePanel) gram.addTo(args.gram);
  sumOverTeams(innerProducts, tile.quads, [&](unsigned quad, unsigned j, double total) {
    const unsigned column = blockIdx.y * tile.columns() + quadColumn(quad, tile.quads, j);
    if (column < args.stride) atomicAdd(args.innerProducts + column, total);
  });
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    scaleColumnsKernel(T* factor, std::uint64_t elements, unsigned stride, const double* scales) {
  const unsigned step = gridDim.x * kThreads;
  const unsigned start = blockIdx.x * kThreads + threadIdx.x;
  unsigned column = start % stride;
  for (std::uint64_t i = start; i < elements; i += step) {
    factor[i] = static_cast<T>(factor[i] * __ldg(scales + column));
    column = (column + step) % stride;
  }
}

}  // namespace fibra::gpu
